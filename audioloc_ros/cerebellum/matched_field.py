"""Matched-field processing: where a place's echoes mislead the hearing, their pattern tells where the source is.

    x ← e^(−Δt / τ) x + the step's fibres,    θ̂ = argmax p(x | θ) over the taught angles

θ̂ overrules the bearing θ if it lies elsewhere and p(x | θ̂) · P(echo) > p(x | θ). P(echo) is the lessons' share of them.
"""

import math

import numpy as np

from audioloc_ros.cerebellum.forward_model import ForwardModel, sufficient_statistics
from audioloc_ros.cerebellum.manifold import CELL_RAD
from audioloc_ros.cerebellum.observation_model import log_student
from audioloc_ros.cerebellum.segment import Segment
from audioloc_ros.cerebellum.tuning import TUNING
from audioloc_ros.hearing.classic import parabolic_offset


class RecentFibres:
    """The fibres x of the last syllables, across segments, since each echo that takes the lead starts a new one."""

    def __init__(self) -> None:
        self._segment: Segment | None = None
        self._time_s = 0.0
        self._taken = self._fibres = np.zeros(1, np.float32)

    def after(self, segment: Segment) -> np.ndarray:
        """With whatever that segment has gained."""
        fibres, kept = segment.fibres(), math.exp(-abs(segment.end_s - self._time_s) / TUNING.echo_memory_s)
        self._fibres = kept * self._fibres + (fibres - self._taken if segment is self._segment else fibres)
        self._segment, self._taken, self._time_s = segment, fibres, segment.end_s
        return self._fibres


def behind_echo(model: ForwardModel, fibres: np.ndarray, heard_rad: float) -> float | None:
    """The source's angle, if the one heard is an echo's."""
    manifold = model.inverse.manifold
    columns, size = sufficient_statistics(fibres)
    if size < TUNING.echo_size:
        return None
    distances, log_variances = columns @ model.table.T
    scores = log_student(np.maximum(distances, 0), log_variances, size)
    best, away_rad = int((scores + model.log_taught).argmax()), abs(manifold.gap(manifold.cells_rad, heard_rad))
    if away_rad[best] < TUNING.echo_rad or scores[best] + math.log(model.echo_share) < scores[away_rad.argmin()]:
        return None
    around = scores.take([best - 1, best, best + 1], mode="clip" if manifold.is_line else "wrap")
    return manifold.cells_rad.item(best) + CELL_RAD * min(max(parabolic_offset(*around.tolist()), -0.5), 0.5)
