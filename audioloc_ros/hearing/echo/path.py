"""The echo path, by a partitioned-block frequency-domain Kalman filter (Kuech, Mabande and Enzner). In each bin:

    E = Y − Σₚ Wₚ Xₚ,    R = Σₚ Pₚ |Xₚ|²,    Wₚ ← Wₚ + 2 Pₚ Xₚ* E / (R + 2 Ψ),    Pₚ ← (1 − k Pₚ |Xₚ|² / (R + 2 Ψ)) Pₚ

Xₚ is what was played p blocks ago, P the variance of W, and R / 2 the echo that is expected to be left. Ψ is the power
of E, so learning slows while someone speaks. The microphones share P.

A bin that has had little sound yet is expected to be as strong as the others of its partition, and P is raised to that.
Where the phase of Xₚ* E keeps a trend, W is wrong, and Pₚ is raised by the share of E that this explains. That finds
the delay, and follows a change of volume or a turn of the head.
"""

import numpy as np

from audioloc_ros.hearing.echo.tuning import TUNING
from audioloc_ros.magnitudes import squared

TINY = 1e-15


class EchoPath:
    """From each reference to each microphone. Spectra are of two blocks, by overlap-save."""

    def __init__(self, microphones: int, partitions: int, block: int, bins: int) -> None:
        self.weights = np.zeros((microphones, partitions, bins), np.complex64)
        self.near = np.zeros(bins, np.float32)  # Ψ
        self._block, self._blocks = block, 0
        self._variance = np.zeros((partitions, bins), np.float32)
        self._unlearned = np.ones_like(self._variance)  # the share of its first value to which P would have fallen
        self._trend = np.zeros_like(self.weights[0])
        self._sizes = np.zeros(1 + partitions)  # the mean magnitudes of E and of each Xₚ
        self._energies = np.zeros(2)  # of the microphones and of the reference, at the start

    def learn(self, played: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Take X (partitions, bins) and E (microphones, bins), and give R / 2."""
        loud, error = squared(played), squared(errors).mean(0)
        if self._blocks < TUNING.partitions:
            self._energies += error.sum(), loud[0].sum() + TINY
            self._variance[:] = TUNING.first_variance * self._energies[0] / self._energies[1]
        self._blocks += 1
        self.near += (1 - TUNING.near_forgetting) * (error - self.near)
        shares = self._variance * loud
        left = shares.sum(0)
        scale = 1 / (left + 2 * self.near + TINY)
        self.weights += (self._variance * played.conj()) * (errors * (2 * scale))[:, None]
        kept, known = 1 - shares * (TUNING.learning * scale), squared(self.weights[0])
        self._unlearned *= kept
        self._variance = np.maximum(
            kept * self._variance + TUNING.drift * known,
            self._unlearned * (TUNING.profile_gain * known.mean(1)[:, None]),
        )
        self._follow_trend(played, np.sqrt(loud), errors[0])
        self._constrain(slice(self._blocks % TUNING.constrained_every, None, TUNING.constrained_every))
        return left / 2

    def likeness(self, errors: np.ndarray) -> np.ndarray:
        """|hᴴ E|² / (|h|² |E|²) for the strongest partition h, which is 1 in a bin that holds the loudspeaker alone."""
        direct = self.weights[:, squared(self.weights[0, :, ::8]).sum(1).argmax()]
        return squared((direct.conj() * errors).sum(0)) / (squared(direct).sum(0) * squared(errors).sum(0) + TINY**2)

    def _follow_trend(self, played: np.ndarray, sizes: np.ndarray, error: np.ndarray) -> None:
        size, rate = abs(error), 1 - TUNING.trend_forgetting
        self._trend += rate * (played.conj() * (error / (size + TINY)) * (1 / (sizes + TINY)) - self._trend)
        self._sizes += rate * (np.append(size.sum(), sizes.sum(1)) - self._sizes)
        explained = squared(self._trend).mean(1) - TUNING.chance * rate / (2 - rate)
        least = TUNING.trend_gain * explained * np.square(self._sizes[0] / (self._sizes[1:] + TUNING.silent))
        np.maximum(self._variance, least[:, None], out=self._variance)

    def _constrain(self, some: slice) -> None:
        """A partition is one block long. A few in turn are enough, which saves most of the transforms."""
        taps = np.fft.irfft(self.weights[:, some], 2 * self._block)[..., : self._block]
        self.weights[:, some] = np.fft.rfft(taps, 2 * self._block)[..., : self.weights.shape[2]]
