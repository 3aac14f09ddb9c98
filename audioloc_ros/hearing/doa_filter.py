"""A histogram filter over the map and a few speeds: where is the source to follow, and how does it move?

    belief(t) ∝ [(1 − c) L(t) + c / n] · [(1 − s) (motion * belief(t − 1)) + s · prior / n]

L is the step's likelihood over the n cells. The network gives the probabilities s, that the source has been replaced
by a new one anywhere, and c, that the step's evidence is clutter; so no single step can rule a direction out.
With the speeds, a standing source is averaged for long, and a walking one along its path.
"""

import math
from typing import Any

import numpy as np

from audioloc_ros.hearing.geometry import GRID_STEP_RAD, Geometry
from audioloc_ros.hearing.mask_network import Masks
from audioloc_ros.hearing.tuning import TUNING

REACH, TURN_REACH = 2, 20  # cells that a source can cross in a step, and that a turn can


def _kernels(centres: Any, widths: Any, reach: int) -> np.ndarray:
    """Gaussians, as weights for the cells from `reach` before a cell to as many after it."""
    kernels = np.exp(-0.5 * (np.add.outer(centres, np.arange(-reach, reach + 1)) / np.asarray(widths)[:, None]) ** 2)
    return (kernels / kernels.sum(1, keepdims=True)).astype(np.float32)


def _motion() -> np.ndarray:
    """(new speed, old speed × offset). Speeds change to their neighbours, so that their shares stay the prior's."""
    prior = np.array(TUNING.speed_shares)
    beside = abs(np.subtract.outer(*[np.arange(len(prior))] * 2)) == 1
    changes = beside * TUNING.speed_change * np.minimum(prior[:, None] / prior, 1)
    changes += np.diag(1 - changes.sum(0))
    moves = _kernels(TUNING.speeds, TUNING.speed_widths, REACH)
    return (changes[:, :, None] * moves[:, None]).reshape(len(prior), -1).astype(np.float32)


MOTION, PRIOR = _motion(), np.array(TUNING.speed_shares, np.float32)[:, None]


def likelihoods(xp: Any, maps: Any) -> Any:
    """Each step's map alone, as probabilities over the directions."""
    peaks = maps.max(1, keepdims=True)
    odds = xp.exp(xp.maximum((maps - peaks) / xp.maximum(peaks / TUNING.highest_peak, 1), -30))
    return odds / odds.sum(1, keepdims=True)


def update_terms(likelihood: Any, masks: Masks) -> tuple[Any, Any]:
    """The new belief is proportional to the first times the sum of the moved old belief and the second."""
    cells = likelihood.shape[1]
    clutter, switch = 1e-4 + 0.999 * masks.clutter[:, None], 1e-6 + masks.switch[:, None, None]
    return (1 - clutter) * likelihood + clutter / cells, switch / (1.001 - switch) * (PRIOR / cells)


class DoaFilter:
    """The filter's state."""

    def __init__(self, geometry: Geometry) -> None:
        cells = len(geometry.grid_rad)
        self._padding = np.r_[geometry.around(REACH)[0, :REACH], :cells, geometry.around(REACH)[-1, -REACH:]]
        self._padded = np.zeros((len(PRIOR), len(self._padding)), np.float32)
        self._shifted = np.lib.stride_tricks.sliding_window_view(self._padded, cells, 1)
        self._far = geometry.around(TURN_REACH)
        self._senses = [-1] if geometry.broadside_rad is None else [-1, 1]
        self._belief = np.repeat(PRIOR / cells, cells, 1)
        self._ones = np.ones(self._belief.size, np.float32)

    def update(self, likelihood: np.ndarray, masks: Masks, turns_rad: list[float]) -> np.ndarray:
        """The belief in each direction after each step."""
        evidence, fresh = update_terms(likelihood, masks)
        beliefs = np.empty((len(evidence), *self._belief.shape), np.float32)
        for row, seen, new, turn_rad in zip(beliefs, evidence, fresh, turns_rad, strict=True):
            belief = self._turned(turn_rad / GRID_STEP_RAD) if turn_rad else self._belief
            belief.take(self._padding, 1, self._padded, "clip")
            MOTION.dot(self._shifted.reshape(MOTION.shape[1], -1), row)
            row += new
            row *= seen
            row *= 1 / self._ones.dot(row.ravel())
            self._belief = row
        return np.add.reduce(beliefs, 1)

    def _turned(self, turn: float) -> np.ndarray:
        """A turn moves a source in front one way. To a line, one behind moves the other way."""
        if abs(turn) < 0.1:
            return self._belief
        shifts = np.multiply(self._senses, min(max(turn, -TURN_REACH), TURN_REACH))
        kernel = _kernels(shifts, [math.hypot(0.5, TUNING.turn_doubt * turn)], TURN_REACH).mean(0)
        return self._belief.take(self._far, 1) @ kernel
