"""Whether an array's delays can be those of its stated geometry.

If they can, one direction satisfies every pair, so the map peaks as high as the pairs do each at its own best delay:

    fit = max map / Σ over the pairs of max GCC ≈ 1

Two sounds at once spoil the fit too, so the geometry is doubted only when few of the clear steps fit.
"""

import numpy as np

from audioloc_ros.hearing.srp import Srp
from audioloc_ros.hearing.tuning import TUNING

MISFIT = "the delays between the microphones fit no direction; check their positions and the order of the channels"


class GeometryCheck:
    """Microphones stay where they are, so the check ends once they have passed it."""

    def __init__(self, srp: Srp) -> None:
        self._srp = srp
        self._steps = self._fitting = 0
        self._passed = False

    def misfits(self, correlations: np.ndarray, maps: np.ndarray) -> list[str]:
        """What is wrong in each step, if anything."""
        found = [""] * len(maps)
        if self._passed:
            return found
        peaks = zip(maps.max(1).tolist(), self._srp.highest_possible(correlations).tolist(), strict=True)
        for step, (together, apart) in enumerate(peaks):
            if apart > 2 * TUNING.clear_peak:
                self._steps, self._fitting = self._steps + 1, self._fitting + (together > TUNING.min_fit * apart)
            fits = self._fitting >= TUNING.fitting_share * self._steps
            if fits and self._steps > 6 * TUNING.fit_steps:
                self._passed = True
                break
            if not fits and self._steps > TUNING.fit_steps:
                found[step] = MISFIT
        return found
