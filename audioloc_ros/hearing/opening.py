"""Until the background is known, only the map can tell a source from noise: its peak must be more than chance gives.

    z(t) = max over θ of Σ λᵃ map(t − a, θ) / √(Σ λ²ᵃ σ²)

The map is plain SRP-PHAT's, since the network's weights favour whatever noise happens to agree, and σ is its standard
deviation for random phases. A lasting source adds up over the steps, and noise does not. Noise gets a new
chance in each step t, so z² must reach z₀² + 8 ln t. Overlapping bins and frames double its variance, so those
chances fall as 1 / t².
"""

import numpy as np

from audioloc_ros.hearing.leaky import LeakySum
from audioloc_ros.hearing.srp import Srp
from audioloc_ros.hearing.tuning import TUNING


class ChanceTest:
    """Holds both sums."""

    def __init__(self, srp: Srp) -> None:
        self._srp, self._maps, self._counts = srp, LeakySum(), LeakySum()
        self.steps = 0

    def support(self, phases: np.ndarray) -> np.ndarray:
        """For each step of unit phases (steps, frames, pairs, bins): from 0 for noise to 1."""
        keep, (steps, frames, *_) = TUNING.chance_forgetting, phases.shape
        maps = self._srp.maps(self._srp.correlations(phases.sum(1))).reshape(steps, -1)
        counts = self._counts([keep * keep] * steps, np.full((steps, 1), frames, np.float32))[:, 0]
        z = self._maps([keep] * steps, maps).max(1) / (self._srp.chance * np.sqrt(counts))
        ages, self.steps = self.steps + np.arange(1, steps + 1, dtype=np.float32), self.steps + steps
        return np.clip(z / np.sqrt(TUNING.chance_sigmas**2 + 8 * np.log(ages)), 0, 1) ** 12
