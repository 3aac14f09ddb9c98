"""The listening stage: the microphones' audio in, one track's sound out, as mono at 16 kHz."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from audioloc_ros.continuity import Continuity, Stream
from audioloc_ros.events import Audio
from audioloc_ros.hearing.faults import screen_samples
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import BINS, FRAME_S
from audioloc_ros.hearing.stft import SCALE, CrossPower, Framer
from audioloc_ros.listening.beam import Beam
from audioloc_ros.listening.floor import Floor
from audioloc_ros.listening.settings import ListenerSettings
from audioloc_ros.listening.spectra import RATE_HZ
from audioloc_ros.rigid import Vector, toward
from audioloc_ros.tracking.tracks import Track, Tracks

SIZE = round(FRAME_S * RATE_HZ)
HOP = SIZE // 2


class Listener:
    """Frames overlap by half and fade into each other, so no change of the beam can click."""

    def __init__(self, settings: ListenerSettings, geometry: Geometry, channels: list[int]) -> None:
        self.settings, self.geometry, self.channels = settings, geometry, channels
        self._stream, self._beam, self._floor = Stream(), Beam(geometry), Floor()
        self._target: Track | None = None
        self._others: list[Vector] = []
        self._way = toward(0.0)
        self._end: Audio | None = None  # no samples: the time and format at which the input ends
        self._owed = 0.0  # samples of output that the input has yet to become

    @property
    def active(self) -> bool:
        """Whether the track listened to is sounding."""
        return self._target is not None and self._target.heard

    def set_noise(self, noise: CrossPower) -> None:
        """Take the azimuth stage's background."""
        self._beam.set_noise(noise)

    def follow(self, tracks: Tracks) -> None:
        """Aim at the chosen track. While there is none, the beam stays where it was."""
        target = self._floor.holder(tracks)
        if self.settings.track >= 0:
            target = next((track for track in tracks.tracks if track.id == self.settings.track), None)
        if target is not None:
            if self._target is None or target.id != self._target.id:
                self._beam.forget_target()
            self._way = _way(target)
        self._target = target
        self._others = [_way(track) for track in tracks.tracks if track.heard and track is not target]

    def listen(self, audio: Audio) -> Audio | None:
        """The sound that this chunk completes, stamped with the time at which it was heard."""
        continuity = self._stream.join(audio)
        if max(self.channels) >= audio.samples.shape[1]:
            return None  # The azimuth stage names this fault.
        if continuity is not Continuity.SEAMLESS or self._end is None:
            self._framer = Framer(audio.rate_hz, len(self.channels), group=1)
            self._tail, self._owed = np.zeros(HOP, np.float32), 0.0
            self._beam.frequencies_hz, self._synthesis = _synthesis(audio.rate_hz / self._framer.size)
        if continuity is Continuity.RESTART:
            self._beam.forget_target()
        self._owed += len(audio.samples) * RATE_HZ / audio.rate_hz
        self._end = Audio(audio.time_s + len(audio.samples) / audio.rate_hz, audio.rate_hz, audio.samples[:0])
        return self._beamformed(audio)

    def flush(self) -> Audio | None:
        """The sound that is still inside a frame, when the stream ends or breaks off."""
        end, owed, self._end = self._end, round(self._owed), None
        if end is None:
            return None
        silence = np.zeros((round(FRAME_S * end.rate_hz) + 1, end.samples.shape[1]), np.float32)
        mono = self._beamformed(replace(end, samples=silence))
        return mono and replace(mono, samples=mono.samples[:owed])

    def _beamformed(self, audio: Audio) -> Audio | None:
        cut = self._framer.push(audio.samples.T[self.channels])
        if cut is None:
            return None
        screen_samples(cut.frames)
        pieces = [self._overlap_add(self._spectrum(frame.T)) for frame in self._framer.spectra(cut.frames)]
        self._owed -= len(pieces) * HOP
        start = cut.ends[0] - self._framer.size + len(audio.samples) - cut.samples.shape[1]
        return Audio(float(audio.time_s + start / audio.rate_hz), RATE_HZ, np.concatenate(pieces)[:, None])

    def _spectrum(self, frame: np.ndarray) -> np.ndarray:
        if self.settings.beam == "delay-and-sum":
            return self._beam.delay_and_sum(frame, self._way)
        floor = 10 ** (-self.settings.suppression / 20)
        return self._beam.mvdr(frame, self._way, self.active, self._others, floor)

    def _overlap_add(self, spectrum: np.ndarray) -> np.ndarray:
        frame = spectrum.astype(np.complex64).view(np.float32) @ self._synthesis
        piece, self._tail = frame[:HOP] + self._tail, frame[HOP:]
        return piece


def _way(track: Track) -> Vector:
    return toward(track.azimuth_in_head_rad, track.elevation_in_head_rad or 0.0)


@lru_cache(maxsize=1)
def _synthesis(bin_hz: float) -> tuple[np.ndarray, np.ndarray]:
    """The bins' frequencies, and their windowed sinusoids at 16 kHz, whose sum inverts the STFT and resamples."""
    hertz, window = np.arange(BINS.start, BINS.stop) * bin_hz, np.hanning(SIZE + 1)[:-1]
    phases = 2 * np.pi * np.outer(hertz, np.arange(SIZE) / RATE_HZ)
    waves = np.stack([np.cos(phases), -np.sin(phases)], 1).reshape(-1, SIZE)
    return hertz, (2 / SCALE * waves * window / (window**2 + (1 - window) ** 2)).astype(np.float32)
