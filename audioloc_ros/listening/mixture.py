"""Whose each bin is, by a complex angular central Gaussian mixture (Ito, Araki and Nakatani). For z = x / |x|:

    mₖ(f, t) ∝ πₖ(t) / (det Bₖ(f) · qₖᴹ),   qₖ = zᴴ Bₖ⁻¹ z,   Bₖ ∝ Σₜ mₖ z zᴴ / qₖ,   πₖ(t) = the mean of mₖ over f

Each Bₖ starts at its talker's plane wave, and all bins share π. Both keep a class on one talker in every bin.
"""

import numpy as np

from audioloc_ros.listening.spectra import TINY, loaded, trace
from audioloc_ros.listening.tuning import TUNING
from audioloc_ros.magnitudes import squared


def posteriors(spectra: np.ndarray, waves: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """m as (bins, talkers, frames), from plane waves (bins, channels, talkers) and a first π (talkers, frames)."""
    bins, channels, frames = spectra.shape
    outer = _packed_outer(spectra / np.sqrt(squared(spectra).sum(1, keepdims=True) + TINY)).reshape(bins, -1, frames)
    shapes = loaded(np.einsum("fmk,fnk->fkmn", waves, waves.conj()), TUNING.wave_doubt)
    for _ in range(TUNING.mixture_rounds):
        shapes /= trace(shapes)
        inverses = np.linalg.inv(shapes)
        forms = np.maximum((inverses.real + inverses.imag).reshape(bins, len(priors), -1) @ outer, 1)
        shares = priors / (np.linalg.det(shapes).real[..., None] * forms**channels)
        shares /= shares.sum(1, keepdims=True)
        priors = shares.mean(0) + TINY
        packed = ((shares / forms) @ outer.swapaxes(1, 2)).reshape(shapes.shape)
        shapes = loaded((1 + 1j) * packed + (1 - 1j) * packed.swapaxes(2, 3), 1e-3)
    return shares


def _packed_outer(z: np.ndarray) -> np.ndarray:
    """Re + Im of z zᴴ. That holds all of a Hermitian matrix and keeps inner products, so each step is one product."""
    return (z.real + z.imag)[:, :, None] * z.real[:, None] + (z.imag - z.real)[:, :, None] * z.imag[:, None]
