"""The microphones' recent sound, to be read back by time."""

from collections import deque

import numpy as np

from audioloc_ros.continuity import Continuity
from audioloc_ros.events import Audio
from audioloc_ros.hearing.faults import ABSURD
from audioloc_ros.hearing.percept import STEP_S
from audioloc_ros.listening.spectra import RATE_HZ


class Tape:
    """Chunks lie end to end, whatever the jitter of their stamps. Gaps, and samples that are no sound, are silent."""

    def __init__(self, length_s: float) -> None:
        self._length_s = length_s
        self._chunks: deque[tuple[int, Audio]] = deque()  # each with the number of its first sample
        self._kept = 0

    @property
    def channels(self) -> int:
        """How many it holds; 0 before any sound."""
        return self._chunks[0][1].samples.shape[1] if self._chunks else 0

    def add(self, audio: Audio, continuity: Continuity) -> None:
        """Take the next chunk."""
        if continuity is Continuity.RESTART:
            self._chunks, self._kept = deque(), 0
        while self._chunks and self._kept - len(self._chunks[0][1].samples) > self._length_s * audio.rate_hz:
            self._kept -= len(self._chunks.popleft()[1].samples)
        first = 0
        if self._chunks:
            first, last = self._chunks[-1]
            gap = continuity is Continuity.GAP
            first += round((audio.time_s - last.time_s) * audio.rate_hz) if gap else len(last.samples)
        self._chunks.append((first, audio))
        self._kept += len(audio.samples)

    def read(self, start_s: float, end_s: float) -> np.ndarray:
        """That span at 16 kHz, as (samples, channels)."""
        samples, rate_hz = self._as_recorded(start_s, end_s)
        if rate_hz == RATE_HZ:
            return samples
        from scipy.signal import resample_poly  # slow to import

        return resample_poly(samples, RATE_HZ, rate_hz)

    def powers(self, start_s: float, steps: int) -> np.ndarray:
        """The first channel's power in each of that many steps."""
        samples, _ = self._as_recorded(start_s, start_s + steps * STEP_S)
        return samples[: len(samples) // steps * steps, 0].reshape(steps, -1).var(1)

    def _as_recorded(self, start_s: float, end_s: float) -> tuple[np.ndarray, int]:
        number, near = next((each for each in reversed(self._chunks) if each[1].time_s <= start_s), self._chunks[0])
        start = number + round((start_s - near.time_s) * near.rate_hz)
        samples = np.zeros((round((end_s - start_s) * near.rate_hz), near.samples.shape[1]), np.float32)
        for first, chunk in self._chunks:
            if -len(chunk.samples) < first - start < len(samples):
                part = chunk.samples[max(start - first, 0) : start + len(samples) - first]
                samples[max(first - start, 0) :][: len(part)] = part
        samples[~(abs(samples) < ABSURD)] = 0
        return samples, near.rate_hz
