"""The echo canceller: audio with reference channels in, the same without the robot's own sound out."""

import numpy as np

from audioloc_ros.continuity import Continuity, Stream
from audioloc_ros.events import Audio
from audioloc_ros.hearing.echo.curve import TERMS, Curve
from audioloc_ros.hearing.echo.path import EchoPath
from audioloc_ros.hearing.echo.suppression import Suppressor
from audioloc_ros.hearing.echo.tuning import TUNING
from audioloc_ros.hearing.faults import ABSURD
from audioloc_ros.hearing.percept import STEP_S
from audioloc_ros.magnitudes import squared

BINS = 513  # up to 8 kHz


class EchoCanceller:
    """Channels count from 0. Blocks lie on a fixed grid, so how the audio is cut makes no difference."""

    def __init__(self, microphones: list[int], references: list[int]) -> None:
        self._microphones, self._references = microphones, references
        self._stream, self._silent_blocks, self._deaf_blocks = Stream(), TUNING.partitions + 1, 0

    @property
    def playing(self) -> bool:
        """Whether the references have carried sound whose echo may still be heard."""
        return self._silent_blocks <= TUNING.partitions

    def cancel(self, audio: Audio) -> Audio:
        """The whole blocks that this chunk completes. Audio that lacks one of the channels passes as it is."""
        channels = audio.samples.shape[1]
        if not (self._references and len(audio.samples)) or max(*self._microphones, *self._references) >= channels:
            return audio
        continuity = self._stream.join(audio)
        if continuity is Continuity.RESTART:
            self._restart(32 * round(audio.rate_hz * STEP_S / 32))
        if continuity is not Continuity.SEAMLESS:
            # With half a block of silence first, blocks end where hearing's steps do, and neither waits for the other.
            self._padding = self._block // 2
            self._waiting = np.zeros((self._padding, channels), np.float32)
            self._deaf_blocks = max(self._deaf_blocks, TUNING.gap_blocks * self.playing)
        time_s = audio.time_s - (len(self._waiting) - self._padding) / audio.rate_hz
        samples = np.concatenate([self._waiting, audio.samples], dtype=np.float32)
        whole = len(samples) - len(samples) % self._block
        self._waiting = samples[whole:]
        for block in samples[:whole].reshape(-1, self._block, channels):
            heard, sent = block.T[self._microphones], block.T[self._references]
            if abs(heard).max() < ABSURD:  # Else it is left for hearing to name.
                block[:, self._microphones] = self._cancelled(heard, np.where(abs(sent) < ABSURD, sent, 0)).T
        samples, self._padding = samples[self._padding : whole], 0 if whole else self._padding
        return Audio(time_s, audio.rate_hz, samples)

    def _restart(self, block: int) -> None:
        microphones, references, bins = len(self._microphones), len(self._references), min(BINS, block + 1)
        self._block, self._silent_blocks, self._deaf_blocks = block, TUNING.partitions + 1, TUNING.opening_blocks
        self._path = EchoPath(microphones, TUNING.partitions * references, block, bins)
        self._curve, self._suppressor = Curve(), Suppressor(microphones, block, bins)
        self._terms = np.zeros((TERMS, references, block), np.float32)
        self._played = np.zeros((TERMS, TUNING.partitions * references, bins), np.complex64)  # the newest first

    def _cancelled(self, heard: np.ndarray, sent: np.ndarray) -> np.ndarray:
        self._silent_blocks = self._silent_blocks + 1 if sent.std(1).max() < TUNING.silent else 0
        if not self.playing:
            self._suppressor.watch(heard)
            return heard
        before, self._terms = self._terms, self._curve.terms(sent)
        newest = self._spectra(np.concatenate([before, self._terms], 2))
        self._played = np.concatenate([newest, self._played[:, : -len(sent)]], 1)
        played, weights = np.tensordot(self._curve.factors, self._played, 1), self._path.weights
        # The echo at each microphone, and that of each term at the first.
        spectra = np.concatenate([(weights * played).sum(1), (weights[0] * self._played).sum(1)])
        sounds = np.fft.irfft(spectra, 2 * self._block)
        sounds[:, : self._block] = 0
        errors = sounds[: len(heard), self._block :] = heard - sounds[: len(heard), self._block :]
        error_spectra, echoes = np.split(self._spectra(sounds), [len(heard)])
        expected, echo = self._path.learn(played, error_spectra), squared(self._curve.factors @ echoes)
        if expected.sum() < TUNING.converged * echo.sum():
            self._curve.learn(echoes, error_spectra[0], self._path.near + expected)
        if self._deaf_blocks:
            expected, self._deaf_blocks = expected + 10 * squared(error_spectra).max(0), self._deaf_blocks - 1
        return self._suppressor.suppress(errors, expected, echo, self._path.likeness(error_spectra))

    def _spectra(self, samples: np.ndarray) -> np.ndarray:
        return np.fft.rfft(samples)[..., :BINS].astype(np.complex64, copy=False)
