"""How well each hypothesis h explains a segment's parallel fibres x, and where each puts its source.

    p(x | h) = ∫ p(x | θ, h) p(θ) dθ,    log p(x | θ, h) = −½ T [Σ log σ² + (dof + n) log(1 + d² / dof)]

That is a tempered Student distribution, with d² = Σ (x − μ)² / σ² from the forward model and n effective values.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from audioloc_ros.cerebellum.bank import Trial
from audioloc_ros.cerebellum.forward_model import ForwardModel, sufficient_statistics
from audioloc_ros.cerebellum.manifold import CELL_RAD, ArrayManifold
from audioloc_ros.cerebellum.tuning import TUNING

# For speed, d² is worked out in a window of cells, and interpolated to finer points by the cubic of the nearest four.
_WINDOW, _POINTS = np.arange(7), np.linspace(0, 6, 49)
_UPSAMPLE = np.zeros((len(_WINDOW), len(_POINTS)), np.float32)
for _column, _point in enumerate(_POINTS):
    _nearest = np.clip(int(_point) - 1, 0, len(_WINDOW) - 4) + np.arange(4)
    _UPSAMPLE[_nearest, _column] = np.linalg.solve(np.vander(_nearest - _point).T, [0, 0, 0, 1])


class Evidence(NamedTuple):
    """One entry per hypothesis."""

    log_likelihood: np.ndarray
    angles_rad: np.ndarray  # the source's expected angle
    shifts_rad: np.ndarray  # from where the inverse model puts it
    echo: np.ndarray  # whether that is so far that the TDOA was an echo's
    chi2: np.ndarray  # d² / n: about 1 in the right place
    effective_size: float  # n


class ObservationModel:
    """Weighs sound against a fixed set of forward models."""

    def __init__(self, hypotheses: Sequence[ForwardModel], manifold: ArrayManifold) -> None:
        self._manifold = manifold
        self._tables = np.array([each.table for each in hypotheses])
        self._expected = np.array([each.inverse.angles(manifold.tdoas) for each in hypotheses]).T.copy()
        slopes = np.gradient(self._expected, manifold.tdoas[1] - manifold.tdoas[0], axis=0)
        sigmas = [each.inverse.sigma for each in hypotheses]
        self._spreads = np.clip(slopes * sigmas, TUNING.min_spread_rad, 2 * CELL_RAD)
        shares = np.array([each.echo_share for each in hypotheses])
        self._log_echo_prior = np.log(np.maximum(shares, TUNING.min_echo_share / 4) / TUNING.field_rad)
        self._echoic = np.flatnonzero(shares >= TUNING.min_echo_share)
        self._echo_tables = self._tables[self._echoic].reshape(-1, self._tables.shape[2])
        self._log_taught = np.array([hypotheses[index].log_taught for index in self._echoic.tolist()])
        self._rows = np.r_[np.arange(len(hypotheses)), self._echoic][:, None]

    def as_heard(self, fibres: np.ndarray, tdoa: float) -> Evidence:
        """With p(θ) normal round the inverse model's angle; or, if the place has echoes and that fits better, even."""
        manifold, count, echoic = self._manifold, len(self._tables), self._echoic
        columns, size = sufficient_statistics(fibres)
        expected_rad, spreads_rad = manifold.look_up(self._expected, tdoa), manifold.look_up(self._spreads, tdoa)
        centres_rad = np.concatenate([expected_rad, self._best_anywhere(columns, size) if len(echoic) else []])
        angles_rad, distances, scores = self._around(centres_rad, columns, size)
        scores[:count] += _log_normal(angles_rad[:count] - expected_rad[:, None], spreads_rad[:, None])
        found, echo = _integrated(angles_rad, distances, scores), np.zeros(count, bool)
        if len(echoic):
            found[0, count:] += self._log_echo_prior[echoic]
            elsewhere = abs(manifold.gap(found[1, count:], expected_rad[echoic])) > TUNING.echo_rad
            echo[echoic] = better = elsewhere & (found[0, count:] > found[0, echoic])
            found[:, echo.nonzero()[0]] = found[:, count:][:, better]
        total, angle_rad, distance = found[:, :count]
        return Evidence(total, angle_rad, manifold.gap(angle_rad, expected_rad), echo, distance / max(size, 1), size)

    def as_told(self, trial: Trial) -> Evidence:
        """With p(θ) normal round the teacher's angle, which must then explain the TDOA as well as the sound."""
        manifold, (columns, size) = self._manifold, sufficient_statistics(trial.fibres)
        angles_rad, distances, scores = self._around(np.full(len(self._tables), trial.truth_rad), columns, size)
        scores += _log_normal(angles_rad - trial.truth_rad, TUNING.teacher_rad)
        total, angle_rad, distance = _integrated(angles_rad, distances, scores)
        shifts_rad = manifold.gap(angle_rad, manifold.look_up(self._expected, trial.tdoa))
        direct, echo = _log_normal(shifts_rad, 2 * manifold.look_up(self._spreads, trial.tdoa)), self._log_echo_prior
        total += np.logaddexp(direct, echo)
        return Evidence(total, angle_rad, shifts_rad, echo > direct, distance / max(size, 1), size)

    def _around(self, centres_rad: np.ndarray, columns: np.ndarray, size: float) -> tuple[np.ndarray, ...]:
        """θ, d² and log p(x | θ, h) in a window round each centre: (centres, points)."""
        cells_rad = self._manifold.cells_rad
        first = np.rint((centres_rad - cells_rad[0]) / CELL_RAD).astype(int)[:, None] - len(_WINDOW) // 2
        if self._manifold.is_line:
            first = np.minimum(np.maximum(first, 0), len(cells_rad) - len(_WINDOW))
        rows = self._tables[self._rows[: len(first)], (first + _WINDOW) % len(cells_rad)].reshape(-1, columns.shape[1])
        distances, log_variances = (columns @ rows.T).reshape(2, -1, len(_WINDOW)) @ _UPSAMPLE
        distances = np.maximum(distances, 0)
        scores = log_student(distances, log_variances, size).astype(float)
        return cells_rad[0] + CELL_RAD * (first + _POINTS), distances, scores

    def _best_anywhere(self, columns: np.ndarray, size: float) -> np.ndarray:
        cells_rad = self._manifold.cells_rad
        distances, log_variances = (columns @ self._echo_tables.T).reshape(2, -1, len(cells_rad))
        scores = log_student(np.maximum(distances, 0), log_variances, size)
        return cells_rad[(scores + self._log_taught).argmax(1)]


def log_student(distances: np.ndarray, log_variances: np.ndarray, size: float) -> np.ndarray:
    """log p(x | θ, h), from d² and Σ log σ²."""
    dof = TUNING.student_dof
    return -0.5 * TUNING.temper * (log_variances + (dof + size) * np.log1p(distances / dof))


def _log_normal(errors_rad: np.ndarray, spreads_rad: np.ndarray | float) -> np.ndarray:
    return -0.5 * np.square(errors_rad / spreads_rad) - np.log(spreads_rad * math.sqrt(math.tau))


def _integrated(angles_rad: np.ndarray, distances: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Over each window: the log of the whole likelihood, and the expected θ and d²."""
    peaks = scores.max(1)
    weights = np.exp(scores - peaks[:, None])
    totals = weights.sum(1)
    found = np.array([peaks + np.log(totals), (weights * angles_rad).sum(1), (weights * distances).sum(1)])
    found[1:] /= totals
    return found
