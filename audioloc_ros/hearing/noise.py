"""The steady sound of a place, by minimum statistics (after Martin).

With C(s) the cross-power of span s, P(s) its power, and the minimum taken over the last `memory_s`, in each bin:

    N ← N + (C(s) − N) / n    if P(s) ≤ near_floor · min P,    with n the spans so far, up to `averaged_spans`

So a new steady sound is learned only once it has outlasted the memory, while one that stops is forgotten at once.
"""

from typing import NamedTuple

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import FRAMES_PER_STEP, FREQUENCIES_HZ, STEP_S
from audioloc_ros.hearing.stft import CrossPower
from audioloc_ros.hearing.tuning import TUNING

ABOVE_NOISE = 6.0  # The power ratio at which a bin holds more than noise: e⁻⁶, or 1 in 400, of noise's own bins do.
SPAN_STEPS = TUNING.span_steps
OPENING_STEPS = TUNING.opening_spans * SPAN_STEPS  # until the background is known
_LEAST, _MOST = (np.full(len(FREQUENCIES_HZ), count, np.float32) for count in (1, TUNING.averaged_spans))
_MEAN = np.full(SPAN_STEPS * FRAMES_PER_STEP, 1 / (SPAN_STEPS * FRAMES_PER_STEP), np.float32)


class Span(NamedTuple):
    """The mean of some steps, with the background as it stood before them."""

    last_step: int  # within the block that completed it
    sound: CrossPower
    noise: CrossPower


class NoiseEstimator:
    """`noise` is the present estimate. It is replaced, never changed in place."""

    def __init__(self, geometry: Geometry) -> None:
        bins = len(FREQUENCIES_HZ)
        power = np.zeros((0, FRAMES_PER_STEP, len(geometry.positions_m), bins), np.float32)
        self._waiting = CrossPower(power, np.zeros((0, FRAMES_PER_STEP, len(geometry.pairs), bins), np.complex64))
        self.noise = self._mean = CrossPower(self._waiting.power.sum((0, 1)), self._waiting.cross.sum((0, 1)))
        self.spans: list[Span] = []  # those that the last block completed
        self._spans = 0
        self._levels = np.zeros((0, bins), np.float32)
        self._counts = np.zeros(bins, np.float32)

    def follow(self, sound: CrossPower, usable: list[bool], memory_s: float) -> CrossPower:
        """Learn from the usable steps. Returns the background as it stood before each step, as one frame."""
        self.spans = []
        waited = len(self._waiting.power)
        taken = slice(None) if all(usable) else np.array(usable)
        power, cross = sound.power[taken], sound.cross[taken]
        if waited:
            power, cross = np.concatenate((self._waiting.power, power)), np.concatenate((self._waiting.cross, cross))
        whole = len(power) - len(power) % SPAN_STEPS
        self._waiting, states = CrossPower(power[whole:], cross[whole:]), [self.noise]
        if not whole:
            return CrossPower(self.noise.power[None, None], self.noise.cross[None, None])
        powers = _span_means(power[:whole])
        ends = np.flatnonzero(usable)[SPAN_STEPS - 1 - waited :: SPAN_STEPS].tolist()
        for end, *span in zip(ends, powers, _span_means(cross[:whole]), *self._floors(powers, memory_s), strict=True):
            self.spans.append(Span(end, CrossPower(*span[:2]), self.noise))
            self._learn(*span)
            states.append(self.noise)
        before = (waited + np.cumsum(usable) - usable) // SPAN_STEPS
        power, cross = np.array([each.power for each in states]), np.array([each.cross for each in states])
        return CrossPower(power[before, None], cross[before, None])

    def _floors(self, powers: np.ndarray, memory_s: float) -> tuple[np.ndarray, np.ndarray]:
        """For each span, the highest level that is near the floor, and whether its own level is, as 0 or 1."""
        levels, memory = np.add.reduce(powers, 1), 1 + int(memory_s / (SPAN_STEPS * STEP_S))
        lowest = np.concatenate((self._levels, levels))
        self._levels = lowest[1 - memory :]
        ceilings = TUNING.near_floor * _running_minimum(lowest, memory)[-len(levels) :]
        return ceilings, (levels <= ceilings).astype(np.float32)

    def _learn(self, power: np.ndarray, cross: np.ndarray, ceiling: np.ndarray, near: np.ndarray) -> None:
        old = self._mean
        # A mean that is above the ceiling held a sound that has since stopped, so it starts afresh.
        self._counts = np.minimum(self._counts * (np.add.reduce(old.power) <= ceiling) + near, _MOST)
        rate = near / np.maximum(self._counts, _LEAST)
        kept = _LEAST - rate
        self._mean = CrossPower(old.power * kept + power * rate, old.cross * kept + cross * rate)
        self._spans += 1
        if self._spans >= TUNING.opening_spans:
            self.noise = self._mean


def _span_means(values: np.ndarray) -> np.ndarray:
    """From (steps, frames, ...) to (spans, ...)."""
    means = _MEAN @ values.view(np.float32).reshape(len(values) // SPAN_STEPS, len(_MEAN), -1)
    return means.view(values.dtype).reshape(-1, *values.shape[2:])


def _running_minimum(values: np.ndarray, count: int) -> np.ndarray:
    """Over each row and those just before it. The window doubles each time; importing SciPy's would slow each start."""
    width = 1
    while width < count:
        shift = min(width, count - width)
        values = np.concatenate((values[:shift], np.minimum(values[shift:], values[:-shift])))
        width += shift
    return values
