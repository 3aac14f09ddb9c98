"""Separation of talkers who stand still, by a convolutional beamformer for each (after Nakatani et al.). In each bin:

    yₖ(t) = wₖᴴ (x(t) − Gₖᴴ x̄(t))        x̄ stacks the frames before t

G predicts the reverberation, by weighted prediction error (WPE): it minimises Σₜ |x − Gᴴ x̄|² / λ(t) for the talker's
power λ. w is independent vector analysis's, by iterative projection: w = V⁻¹ aₖ, with V the mean of x xᴴ / λₖ, and aₖ
the talker's column of the mixing matrix A = C Wᴴ (W C Wᴴ)⁻¹, for the mixture's covariance C.

Both need a good λ. So one WPE for all comes first, then the masks of `mixture.py`, and MVDR beams from those.
"""

from typing import NamedTuple

import numpy as np

from audioloc_ros.listening.mixture import posteriors
from audioloc_ros.listening.spectra import TINY, adjoint, covariance, loaded, mvdr
from audioloc_ros.listening.tuning import TUNING
from audioloc_ros.magnitudes import squared


class Demixer(NamedTuple):
    """The beamformers, which also serve for later sound while nobody moves."""

    basis: np.ndarray  # (bins, components, channels)
    filters: np.ndarray  # (bins, talkers, taps): on a frame's components, and then on x̄

    def __call__(self, spectra: np.ndarray) -> np.ndarray:
        """y as (bins, talkers, frames)."""
        return self.filters @ _stacked(self.basis @ spectra)


def separate(spectra: np.ndarray, waves: np.ndarray, priors: np.ndarray) -> tuple[Demixer, np.ndarray, np.ndarray]:
    """The beamformers, their outputs, and a mask (bins, frames) that takes more of the others out of the first.

    `waves` and `priors` are as for `posteriors`. Talkers past the number of microphones get no beam; only the mask
    acts on them.
    """
    basis, unbasis = _principal_components(spectra)
    stack, size = _stacked(basis @ spectra), basis.shape[1]
    x, past = stack[:, :size], stack[:, size:]
    dry = x - _prediction(stack, size, squared(x).mean(1)) @ past
    shares = posteriors(dry, basis @ waves, priors)
    mixed, talkers = loaded(covariance(dry), 1e-5), range(min(len(priors), size))
    own = [covariance(dry, shares[:, k]) for k in talkers]
    beams = np.concatenate([mvdr(each, loaded(mixed - each, 1e-3)) for each in own], 1)
    y = beams @ dry

    predictions = [_prediction(stack, size, (_relative(squared(y[:, k])) + _variance(y[:, k])) / 2) for k in talkers]
    drier = [x - prediction @ past for prediction in predictions]
    for k in talkers:
        y[:, k, None] = beams[:, k, None] @ drier[k]
    for k in [*talkers] * TUNING.projection_rounds:
        weighted = loaded(covariance(drier[k], 1 / _floored(_variance(y[:, k]))), 1e-5)
        beam = adjoint(np.linalg.solve(weighted, _mixing(beams, mixed)[..., k, None]))
        beams[:, k, None] = beam / np.sqrt(abs(beam @ mixed @ adjoint(beam)) + TINY**2)
        y[:, k, None] = beams[:, k, None] @ drier[k]

    # Each talker gets the level that they have at the microphones, and the phase that they have at the array's centre.
    columns = unbasis @ _mixing(beams, mixed)
    phases = np.angle((columns * waves[..., : len(talkers)].conj()).sum(1))
    gains = (np.sqrt(squared(columns).mean(1)) * np.exp(1j * phases))[..., None].astype(np.complex64)
    tails = np.concatenate([beams[:, k, None] @ predictions[k] for k in talkers], 1)
    y *= gains
    heard = squared(y)
    mask = np.maximum(heard[:, 0] / (heard.sum(1) + TINY**2), TUNING.mask_floor)
    mask *= np.maximum(shares[:, 0], TUNING.mask_floor)
    return Demixer(basis, gains * np.concatenate([beams, -tails], 2)), y, mask**TUNING.mask_exponent


def _principal_components(spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """To a few components of about unit power, which bounds the cost for a large array; and back."""
    mixed = covariance(spectra)
    scale = np.sqrt(np.einsum("fmm->f", mixed).real + TINY**2)[:, None, None]
    axes = np.eye(spectra.shape[1], dtype=np.complex64)
    if len(axes) > TUNING.components:
        axes = np.linalg.eigh(mixed)[1][..., : -TUNING.components - 1 : -1]
    return adjoint(axes) / scale, axes * scale


def _stacked(x: np.ndarray) -> np.ndarray:
    """x over x̄."""
    lags, frames = TUNING.prediction_taps // x.shape[1], x.shape[2]
    padded = np.pad(x, ((0, 0), (0, 0), (lags, 0)))
    return np.concatenate([padded[..., lags - lag :][..., :frames] for lag in range(lags + 1)], 1)


def _prediction(stack: np.ndarray, size: int, variance: np.ndarray) -> np.ndarray:
    """WPE's Gᴴ."""
    weighted = stack[:, size:].conj()
    weighted *= (1 / _floored(variance))[:, None]
    products = weighted @ stack.swapaxes(1, 2)
    return np.linalg.solve(loaded(products[..., size:], 1e-4), products[..., :size]).swapaxes(1, 2)


def _mixing(beams: np.ndarray, mixed: np.ndarray) -> np.ndarray:
    seen = beams @ mixed
    return adjoint(np.linalg.solve(loaded(seen @ adjoint(beams), 1e-5), seen))


def _variance(y: np.ndarray) -> np.ndarray:
    """λ: mostly the talker's power in the whole band and round the bin, which ties the bins together."""
    own = _relative(squared(y))
    broad = np.sqrt(own.mean(0) * _across_bins(own, TUNING.band_bins))
    return (1 - TUNING.local_share) * broad + TUNING.local_share * own


def _across_bins(values: np.ndarray, width: int) -> np.ndarray:
    sums = np.cumsum(np.pad(values, ((width // 2 + 1, width // 2), (0, 0)), "reflect"), 0)
    return (sums[width:] - sums[:-width]) / width


def _relative(values: np.ndarray) -> np.ndarray:
    return values / (values.mean(1, keepdims=True) + TINY)


def _floored(variance: np.ndarray) -> np.ndarray:
    return _relative(variance) + TUNING.variance_floor
