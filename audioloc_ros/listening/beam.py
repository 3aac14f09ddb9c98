"""A minimum-variance distortionless response (MVDR) beamformer with a Wiener post-filter. In each bin of a frame x:

    y = G wᴴ x,   w = R⁻¹ h / (hᴴ R⁻¹ h),   G = ξ / (1 + ξ)

The interference covariance R is the azimuth stage's background plus that of the other tracks. The relative transfer
function h is the principal eigenvector of the target's covariance, which takes in a head's shadow and the nearest
reflections. It is kept relative to the plane wave from the bearing, so it follows the target and the head. Both
covariances are recursive means, Φ ← λ Φ + (1 − λ) m x xᴴ, with a forgetting factor λ and a mask m.
"""

from dataclasses import dataclass

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.noise import ABOVE_NOISE
from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.hearing.stft import CrossPower
from audioloc_ros.listening.spectra import plane_waves
from audioloc_ros.rigid import Vector

TINY = 1e-12


@dataclass(frozen=True)
class BeamTuning:
    """Set by trial; benchmarks/listening.py measures them."""

    target_forgetting: float = 0.985  # λ, per frame
    interference_forgetting: float = 0.98
    plane_wave_prior: float = 0.5  # its pull on h, in units of the background
    diagonal_loading: float = 1e-3  # of the trace of R
    snr_forgetting: float = 0.85  # α of the decision-directed ξ


TUNING = BeamTuning()


class Beam:
    """Works on one frame (bins, microphones) at a time."""

    def __init__(self, geometry: Geometry) -> None:
        self.frequencies_hz, self._geometry = FREQUENCIES_HZ, geometry
        shape = (len(FREQUENCIES_HZ), len(geometry.positions_m), len(geometry.positions_m))
        self._noise, self._interference, self._target = np.zeros((3, *shape), complex)
        self._rtf, self._speech = np.ones(shape[:2], complex), np.zeros(shape[0])

    def set_noise(self, noise: CrossPower) -> None:
        """Take a new background."""
        first, second = self._geometry.pair_channels
        each = np.arange(len(noise.power))
        self._noise[:, first, second], self._noise[:, second, first] = noise.cross.T, noise.cross.T.conj()
        self._noise[:, each, each] = noise.power.T

    def forget_target(self) -> None:
        """The target is now someone else, who until now was interference."""
        self._target[:], self._interference[:], self._rtf[:] = 0, 0, 1

    def delay_and_sum(self, frame: np.ndarray, way: Vector) -> np.ndarray:
        """The channels' mean, once aligned on that direction."""
        return (frame * self._plane_wave(way).conj()).mean(1)

    def mvdr(self, x: np.ndarray, way: Vector, heard: bool, others: list[Vector], floor: float) -> np.ndarray:
        """The target's spectrum y. `floor` is the least G."""
        wave, power = self._plane_wave(way), np.mean(abs(x) ** 2, 1)
        background = np.einsum("fmm->f", self._noise).real / x.shape[1]
        above = np.maximum(1 - ABOVE_NOISE * background / (power + TINY), 0)
        mask = self._target_mask(x, wave, others, above) if heard else np.zeros(len(x))
        _average(self._target, TUNING.target_forgetting**heard, x * wave.conj(), mask * above)
        _average(self._interference, TUNING.interference_forgetting, x, (1 - mask) ** 2 * above * bool(others))
        h = self._update_rtf(background) * wave

        r = self._noise + self._interference
        loading = TUNING.diagonal_loading * np.einsum("fmm->f", r).real + 1e-5 * power.mean() + TINY
        w = np.linalg.solve(r + loading[:, None, None] * np.eye(x.shape[1]), h[..., None])[..., 0]
        w /= np.maximum((h.conj() * w).sum(1, keepdims=True).real, TINY**2)
        beamed = (w.conj() * x).sum(1)
        return beamed * np.maximum(self._wiener_gain(abs(beamed) ** 2, w), floor)

    def _update_rtf(self, background: np.ndarray) -> np.ndarray:
        """One power iteration, pulled toward the plane wave where the data is weak, and turned into its phase."""
        h = np.einsum("fmn,fn->fm", self._target, self._rtf) + (TUNING.plane_wave_prior * background + TINY)[:, None]
        h *= h.sum(1, keepdims=True).conj()
        self._rtf = h / (np.sqrt(np.mean(abs(h) ** 2, 1, keepdims=True)) + TINY**4)
        return self._rtf

    def _wiener_gain(self, power: np.ndarray, w: np.ndarray) -> np.ndarray:
        """G, for ξ = α G' P' / N + (1 − α) max(P / N − 1, 0). N is the noise that w passes; ' is the last frame."""
        noise, alpha = np.einsum("fm,fmn,fn->f", w.conj(), self._noise, w).real + TINY, TUNING.snr_forgetting
        snr = alpha * self._speech / noise + (1 - alpha) * np.maximum(power / noise - 1, 0)
        gain = snr / (1 + snr)
        self._speech = gain * power
        return gain

    def _plane_wave(self, way: Vector) -> np.ndarray:
        return plane_waves(self._geometry, self.frequencies_hz, np.array([way]))[..., 0]

    def _target_mask(self, x: np.ndarray, wave: np.ndarray, others: list[Vector], above: np.ndarray) -> np.ndarray:
        """How likely each bin is the target's: by which direction fits it, and its neighbours, best."""
        if not others:
            return np.ones(len(x))
        waves = np.array([wave, *map(self._plane_wave, others)])
        fits = abs((x / (abs(x) + TINY) * waves.conj()).mean(2)) ** 2
        margin = (fits[0] - fits[1:].max(0)) * above
        around = np.convolve(margin, np.hanning(33) / 16, "same")
        return 0.5 + 0.5 * np.tanh(1.5 * margin + 3 * around + 3 * margin.mean())


def _average(covariance: np.ndarray, forgetting: float, x: np.ndarray, mask: np.ndarray) -> None:
    covariance *= forgetting
    if mask.any():
        covariance += (x * ((1 - forgetting) * mask)[:, None])[:, :, None] * x.conj()[:, None, :]
