"""A context's audio-motor map: the TDOA that each true angle gives, fitted so that wrong lessons are outvoted.

TDOA(θ) = ideal(θ) + Σ wᵢ φᵢ(θ),    w = argmin Σ tukey(residual) + σ² |w|²
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from audioloc_ros.cerebellum.bank import Trial
from audioloc_ros.cerebellum.baxendale import coarse_code
from audioloc_ros.cerebellum.manifold import CELL_RAD, ArrayManifold
from audioloc_ros.cerebellum.tuning import TUNING

MIN_SLOPE = 1e-3


@dataclass(frozen=True)
class InverseModel:
    """TDOAs at `manifold.cells_rad`, which never fall; the trials' σ round them; and each trial's weight in the fit."""

    manifold: ArrayManifold
    tdoas: np.ndarray
    sigma: float = TUNING.prior_sigma
    robust_weights: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def at(self, angles_rad: np.ndarray) -> np.ndarray:
        """The TDOAs to expect."""
        cells_rad, ideal = self.manifold.cells_rad, self.manifold.ideal
        period = None if self.manifold.is_line else math.tau
        return ideal(angles_rad) + np.interp(angles_rad, cells_rad, self.tdoas - ideal(cells_rad), period=period)

    def angles(self, tdoas: np.ndarray) -> np.ndarray:
        """The inverse: the angles that those TDOAs stand for."""
        cells_rad = self.manifold.cells_rad
        if self.manifold.is_line:
            return np.interp(tdoas, self.tdoas, cells_rad)
        return tdoas + np.interp(tdoas, self.tdoas, cells_rad - self.tdoas, period=math.tau)

    def symmetric(self) -> "InverseModel":
        """The part that is the same to the left and the right, which is what a head's own shape adds."""
        tdoas = (self.tdoas - self.at(-self.manifold.cells_rad)) / 2
        return InverseModel(self.manifold, tdoas, max(self.sigma, TUNING.prior_sigma))


def fit_inverse_model(trials: Sequence[Trial], manifold: ArrayManifold) -> InverseModel:
    """Far from every lesson the inverse model returns to the ideal one, so that nothing is corrected on a guess."""
    truths_rad, tdoas, shares = np.array([(trial.truth_rad, trial.tdoa, trial.share) for trial in trials]).T
    errors = manifold.gap(tdoas, manifold.ideal(truths_rad))
    residuals = _consensus(truths_rad, tdoas, shares, manifold)
    if not manifold.is_line:  # The errors of a mounting that is turned right round must not straddle the seam.
        errors = residuals + manifold.gap(errors - residuals, 0.0)[0]
    coefficients, weights, sigma = robust_fit(_basis(truths_rad, manifold), errors, shares, residuals)
    away_rad = abs(manifold.gap(manifold.cells_rad[:, None], truths_rad[weights >= weights.max() / 4])).min(1)
    reach_rad = TUNING.reach_rad + 0.15 * CELL_RAD * np.sum(away_rad < TUNING.reach_rad)
    fade = np.clip(2 - away_rad / reach_rad, 0, 1)
    curve = manifold.ideal(manifold.cells_rad) + fade * (_basis(manifold.cells_rad, manifold) @ coefficients)
    fitted = InverseModel(manifold, _rising(curve), sigma, weights)
    # Where echoes mislead most lessons, some curve fits a few of them, and makes the rest worse than they were.
    heard_rad = np.array([fitted.angles(tdoas), manifold.uncorrected(tdoas)])
    after, before = abs(manifold.gap(heard_rad, truths_rad)) @ shares
    if after < TUNING.least_gain * before:
        return fitted
    _, weights, sigma = robust_fit(np.zeros((len(errors), 1)), errors, shares, errors)
    return InverseModel(manifold, manifold.ideal(manifold.cells_rad), sigma, weights)


def robust_fit(
    basis: np.ndarray, values: np.ndarray, shares: np.ndarray, residuals: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Coefficients, each value's weight, and σ, by reweighted least squares from the residuals of a rough fit."""
    narrowest, tolerance = TUNING.tolerances
    for _ in range(8):
        kept = abs(residuals)[abs(residuals) < tolerance]
        squares = len(kept) * (1.48 * float(np.median(kept))) ** 2 if len(kept) else 0.0
        sigma = max(math.sqrt((squares + 2 * TUNING.prior_sigma**2) / (len(kept) + 2)), TUNING.min_sigma)
        weights = shares * agreement(residuals, tolerance) ** 2
        weighted = basis.T * weights
        coefficients = np.linalg.solve(weighted @ basis + sigma**2 * np.eye(len(weighted)), weighted @ values)
        residuals = values - basis @ coefficients
        tolerance = min(max(0.7 * tolerance, 5 * sigma, narrowest), TUNING.tolerances[1])
    return coefficients, weights, sigma


def agreement(residuals: np.ndarray, tolerance: float) -> np.ndarray:
    """From 1 with no residual to 0 at the tolerance. Its square is Tukey's biweight."""
    return np.maximum(1 - (residuals / tolerance) ** 2, 0)


def _consensus(truths_rad: np.ndarray, tdoas: np.ndarray, shares: np.ndarray, manifold: ArrayManifold) -> np.ndarray:
    """The residuals of the turn and the gain that most trials agree with. Echoes can mislead half of them."""
    turns_rad = np.radians(np.arange(-60, 61, 2) if manifold.is_line else np.arange(-180, 180, 2))[:, None, None]
    gains = np.arange(0.5, 1.7, 0.05)[:, None] if manifold.is_line else np.ones((1, 1))
    residuals = manifold.gap(tdoas, gains * manifold.ideal(truths_rad + turns_rad))
    support = agreement(residuals, TUNING.tolerances[0]) @ shares
    support -= (0.3 * abs(turns_rad) + 0.3 * abs(gains - 1))[..., 0]
    return residuals.reshape(-1, len(tdoas))[support.argmax()]


def _basis(angles_rad: np.ndarray, manifold: ArrayManifold) -> np.ndarray:
    """φ: a turned mounting, a wrong spacing and a solid head, then the paper's coarse code for what a room adds."""
    sine, cosine = np.sin(angles_rad), np.cos(angles_rad)
    if manifold.is_line:
        trend = [TUNING.offset * cosine, TUNING.gain * sine, TUNING.bulge * (angles_rad - np.pi / 2 * sine)]
    else:
        trend = [TUNING.offset * np.ones_like(sine), TUNING.bulge * sine * cosine, TUNING.bulge * (cosine**2 - 0.5)]
    return np.column_stack([*trend, TUNING.ripple * coarse_code(angles_rad, manifold)])


def _rising(tdoas: np.ndarray) -> np.ndarray:
    """Flattened wherever it would turn back, working outward from the middle, so that it has an inverse."""
    ramp, middle = MIN_SLOPE * np.arange(len(tdoas)), len(tdoas) // 2
    level = tdoas - ramp
    return np.r_[np.minimum.accumulate(level[middle::-1])[:0:-1], np.maximum.accumulate(level[middle:])] + ramp
