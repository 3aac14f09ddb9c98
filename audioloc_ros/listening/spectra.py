"""The long frames that utterances are processed in, and the small matrix algebra that is done in each of their bins.

Spectra are complex64, shaped (bins, channels, frames). Frame t is centred on sample t · HOP.
"""

import numpy as np

from audioloc_ros.hearing.geometry import Geometry

RATE_HZ = 16000
LONG_FRAME = 1024
HOP = LONG_FRAME // 2  # A quarter separates no better, at twice the cost.
HOP_S = HOP / RATE_HZ
BAND = slice(4, 488)
BAND_HZ = np.arange(BAND.start, BAND.stop) * RATE_HZ / LONG_FRAME
TINY = 1e-10

_WINDOW = np.sin(np.pi * np.arange(LONG_FRAME) / LONG_FRAME).astype(np.float32)


def analysed(samples: np.ndarray) -> np.ndarray:
    """The spectra of (samples, channels)."""
    padded = np.zeros((samples.shape[1], HOP + len(samples) + LONG_FRAME - 1), np.float32)
    padded[:, HOP : HOP + len(samples)] = samples.T
    frames = np.lib.stride_tricks.sliding_window_view(padded, LONG_FRAME, 1)[:, ::HOP]
    spectra = np.empty((len(BAND_HZ), *frames.shape[:2]), np.complex64)
    for channel, own in enumerate(frames):  # One at a time stays in the cache.
        spectra[:, channel] = np.fft.rfft(own * (_WINDOW * LONG_FRAME**0.5), norm="forward")[:, BAND].T
    return spectra


def synthesised(spectrum: np.ndarray) -> np.ndarray:
    """The samples of (bins, frames), from the middle of the first frame to that of the last."""
    whole = np.zeros((spectrum.shape[1], HOP + 1), np.complex64)
    whole[:, BAND] = spectrum.T
    frames = np.fft.irfft(whole) * (_WINDOW * LONG_FRAME**0.5)
    return (frames[:-1, HOP:] + frames[1:, :HOP]).ravel().astype(np.float32, copy=False)


def plane_waves(geometry: Geometry, hertz: np.ndarray, ways: np.ndarray) -> np.ndarray:
    """From the unit vectors (n, 3), in phase at the array's centre: (bins, channels, n)."""
    leads_s = (geometry.points_m - geometry.points_m.mean(0)) @ ways.T / geometry.sound_speed_m_s
    phases = (2 * np.pi * hertz[:, None, None] * leads_s).astype(np.float32)
    return np.cos(phases) + 1j * np.sin(phases)


def adjoint(matrices: np.ndarray) -> np.ndarray:
    """Aᴴ."""
    return matrices.conj().swapaxes(-1, -2)


def trace(matrices: np.ndarray) -> np.ndarray:
    """Its real part, with both axes kept."""
    return np.einsum("...mm->...", matrices).real[..., None, None]


def covariance(spectra: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The mean of m x xᴴ over the frames, for weights m shaped (bins, frames)."""
    weighted = spectra if weights is None else spectra * weights[:, None]
    return weighted @ adjoint(spectra) * np.float32(1 / spectra.shape[2])


def loaded(matrices: np.ndarray, share: float) -> np.ndarray:
    """With that share of the diagonal's mean added to it, so that they can be inverted."""
    size = matrices.shape[-1]
    return matrices + (share / size * trace(matrices) + TINY) * np.eye(size, dtype=np.float32)


def mvdr(wanted: np.ndarray, unwanted: np.ndarray) -> np.ndarray:
    """Souden's beamformer wᴴ, for w = N⁻¹ S u / tr(N⁻¹ S): (bins, 1, channels). u picks the first channel."""
    ratio = np.linalg.solve(unwanted, wanted)
    return adjoint(ratio[..., :1]) / (trace(ratio) + TINY)
