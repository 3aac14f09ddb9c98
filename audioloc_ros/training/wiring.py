"""What lies between the air and the samples: unequal microphones, filters, and sometimes a lossy codec."""

import numpy as np

from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.training.renderer import Renderer

CODEC_ODDS = 0.04  # for a pair


class Wiring:
    """A random one."""

    def __init__(self, room: Renderer, rng: np.random.Generator) -> None:
        self._rng = rng
        lowest_hz, highest_hz = rng.uniform(0, 250), rng.choice([3900, 8000], p=[0.04, 0.96])
        self.passed = (lowest_hz < FREQUENCIES_HZ) & (highest_hz > FREQUENCIES_HZ)
        unequal = [room.colour(0.4) * 10 ** (rng.normal(0, 1.2) / 20) for _ in range(room.channels)]
        self._gains = (np.array(unequal) * room.colour(2) * np.where(self.passed, 1, 1e-3)).astype(np.float32)

    def record(self, spectra: np.ndarray) -> np.ndarray:
        """Spectra are shaped (frames, channels, bins)."""
        spectra = spectra * self._gains
        return self._point_stereo(spectra) if spectra.shape[1] == 2 and self._rng.random() < CODEC_ODDS else spectra

    def _point_stereo(self, spectra: np.ndarray) -> np.ndarray:
        """Vorbis and others keep each channel's level in the treble, but give both one phase, patch by patch."""
        rng, corner_hz = self._rng, self._rng.uniform(700, 3000)
        share = rng.uniform(0.6, 1) * np.clip(np.log2(FREQUENCIES_HZ / corner_hz) / rng.uniform(0.3, 2), 0, 1)
        patches = rng.random((len(spectra), 1, len(share) // 4)).repeat(4, 2)
        phases = np.angle(spectra.sum(1, keepdims=True)) + rng.normal(0, rng.uniform(0.02, 0.2), spectra.shape)
        return np.where(patches < share, abs(spectra) * np.exp(1j * phases), spectra)
