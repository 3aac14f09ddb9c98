"""The method of Baxendale, Pearson, Nibouche, Secco and Pipe, as published.

The paper gives no learning rate, fibre count or width. With those below, a model converges within its 60 trials.
"""

import math
from typing import Any

import numpy as np

from audioloc_ros.cerebellum.bank import Bank, Context, Trial
from audioloc_ros.cerebellum.learner import Attribution
from audioloc_ros.cerebellum.manifold import ArrayManifold
from audioloc_ros.cerebellum.segment import Segment

FIBRE_RAD = math.radians(10)  # both the spacing and the width
LEARNING_RATE = 1.0
SIGMA_RAD = math.radians(1)


def coarse_code(angles_rad: Any, manifold: ArrayManifold) -> np.ndarray:
    """The parallel fibres p: the map's peak as seen by Gaussian fields, normalised to sum to 1. 19 for a pair."""
    centres_rad = FIBRE_RAD * (np.arange(-9, 10) if manifold.is_line else np.arange(-18, 18))
    activity = np.exp(-0.5 * (manifold.gap(np.asarray(angles_rad)[..., None], centres_rad) / FIBRE_RAD) ** 2)
    return activity / activity.sum(-1, keepdims=True)


class AdaptiveFilter:
    """One cerebellar model, trained on a context's trials in the order in which they came."""

    def __init__(self, context: Context, manifold: ArrayManifold) -> None:
        self._manifold = manifold
        self.weights = np.zeros_like(coarse_code(0.0, manifold))
        for trial in context.trials:
            self.learn(trial)

    def estimate(self, tdoas: Any) -> Any:
        """The angle heard plus the Purkinje cell's map shift. Equation 1: δθ = Σ wᵢ pᵢ."""
        heard_rad = self._manifold.uncorrected(tdoas)
        return heard_rad + coarse_code(heard_rad, self._manifold) @ self.weights

    def error(self, trial: Trial) -> float:
        """The orient error e, which the climbing fibre carries."""
        return float(self._manifold.gap(self.estimate(trial.tdoa), trial.truth_rad))

    def learn(self, trial: Trial) -> None:
        """The covariance rule. Equation 2: Δwᵢ = −β e pᵢ."""
        fibres = coarse_code(self._manifold.uncorrected(trial.tdoa), self._manifold)
        self.weights -= LEARNING_RATE * self.error(trial) * fibres


def responsibilities(errors_rad: np.ndarray) -> np.ndarray:
    """Equation 3: the softmax of −|θₜ − θᵢ|² / σ², less its largest term, since all would underflow otherwise."""
    exponents = -np.square(errors_rad / SIGMA_RAD)
    likelihoods = np.exp(exponents - exponents.max())
    return likelihoods / likelihoods.sum()


class ParallelModels:
    """The paper's system, with the methods of `Mosaic`. Of several models none is responsible until a teacher says."""

    behind_echo_rad = None

    def __init__(self, manifold: ArrayManifold) -> None:
        self.context = ""
        self.responsibilities: dict[str, float] = {}
        self.models: dict[str, AdaptiveFilter] = {}
        self._manifold = manifold

    def use(self, bank: Bank) -> None:
        self.models = {name: AdaptiveFilter(context, self._manifold) for name, context in bank.contexts.items()}
        if len(self.models) == 1:
            self.responsibilities = dict.fromkeys(self.models, 1.0)
        self._choose({name: self.responsibilities.get(name, 0.0) for name in self.models})

    def observe(self, segment: Segment, head: object = None) -> None:
        """The paper has no responsibility predictor."""

    def angles(self, tdoa: float, instant: float) -> tuple[float, float]:
        correct = self.models[self.context].estimate if self.context else self._manifold.uncorrected
        return tuple(correct(np.array([tdoa, instant])).tolist())

    def estimate(self, trial: Trial) -> float:
        return self.angles(trial.tdoa, trial.tdoa)[0]

    def attribute(self, trial: Trial) -> Attribution:
        shares = responsibilities(np.array([model.error(trial) for model in self.models.values()]))
        self._choose(dict(zip(self.models, shares.tolist(), strict=True)))
        return Attribution({self.context: 1.0}, {self.context: 0.0}, {self.context: 0.0})

    def _choose(self, shares: dict[str, float]) -> None:
        self.responsibilities = shares
        self.context = max(shares, key=shares.__getitem__) if any(shares.values()) else ""
        heard_rad, model = self._manifold.map_rad, self.models.get(self.context)
        self.map_rad = model.estimate(self._manifold.ideal(heard_rad)) if model else heard_rad
