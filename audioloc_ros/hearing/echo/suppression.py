"""What is left of the echo is turned down, by one gain for all microphones, which keeps their delays:

    G = 1 − (m₀ + m₁ cⁿ) L / |E|²,    L = (R + spread · mean R) / 2 + leak · (|Ŷ|² + mean |Ŷ|²)

The means are over the bins, since distortion and each change of the path's filter spread over all of them.
c is how far E looks like the loudspeaker's sound across the microphones. G is applied as a minimum-phase filter, which
needs no later sound. Noise with no direction fills in what it takes of the background, so that the robot's speech
leaves no holes whose ends hearing would take for onsets.
"""

import numpy as np

from audioloc_ros.hearing.echo.path import TINY
from audioloc_ros.hearing.echo.tuning import TUNING
from audioloc_ros.magnitudes import squared

SETTLING_BLOCKS = 4
SUBSONIC = 5  # bins, up to 78 Hz
_KERNEL = np.array([1, 2, 3, 2, 1], np.float32) / 9


class Suppressor:
    """Works on blocks (microphones, samples), each together with the one before."""

    def __init__(self, microphones: int, block: int, bins: int) -> None:
        self._block, self._blocks, self._rng = block, 0, np.random.default_rng(0)
        self._errors = np.zeros((microphones, 2 * block), np.float32)
        self._hiss: np.ndarray = np.zeros_like(self._errors)
        self._filter = np.ones(block + 1, np.complex64)
        self._left, self._level, self._noise = np.zeros((3, bins), np.float32)
        time = np.arange(2 * block, dtype=np.float32) / block
        self._fade, self._overlap = np.minimum(8 * time[:block], 1), np.sin(np.pi / 2 * time)
        window = np.sin(np.pi / 2 * np.clip(np.minimum((time - 0.5) / 1.25, 4 * (2 - time)), 0, 1)) ** 2
        self._window = window / np.sqrt(window @ window / block)  # one block's energy, most of it in the newest
        self._causal = np.r_[1, np.full(block - 1, 2), 1, np.zeros(block - 1)].astype(np.float32)  # folds a cepstrum
        self._taper = np.sin(np.pi / 2 * np.clip(2 - 2 * time, 0, 1)) ** 2

    def watch(self, errors: np.ndarray, rise: float = TUNING.noise_rise) -> np.ndarray:
        """Take a block into the background, and give its power."""
        self._errors, self._blocks = np.concatenate([self._errors[:, self._block :], errors], 1), self._blocks + 1
        power = squared(np.fft.rfft(self._errors * self._window)[:, : len(self._left)]).mean(0)
        self._level += max(1 / self._blocks, 1 / SETTLING_BLOCKS) * (power - self._level)
        self._noise = np.minimum(self._noise * rise + TINY if self._blocks > SETTLING_BLOCKS else np.inf, self._level)
        return power

    def suppress(self, errors: np.ndarray, expected: np.ndarray, echo: np.ndarray, likeness: np.ndarray) -> np.ndarray:
        """From R / 2, |Ŷ|² and c."""
        power = _smoothed(self.watch(errors, TUNING.playing_rise))
        left = expected + TUNING.spread * expected.mean() + TUNING.leak * (echo + echo.mean())
        self._left = np.maximum(_smoothed(left), TUNING.decay * self._left)
        margin = TUNING.margin + TUNING.alike_margin * _smoothed(_smoothed(likeness)) ** TUNING.alike_power
        gain = np.maximum(1 - margin * self._left / (power + TINY), 0)
        gain = np.maximum(gain * min(gain.mean() / TUNING.least_breadth, 1) ** 2, TUNING.least_gain)
        gain[:SUBSONIC] = gain[SUBSONIC]  # Distortion alone is down there, and would open the filter's skirt.
        return self._filtered(gain) + self._comfort(TUNING.over_noise * _smoothed(self._noise) * (1 - gain * gain))

    def _filtered(self, gain: np.ndarray) -> np.ndarray:
        logs = np.log(np.append(gain, np.full(self._block + 1 - len(gain), gain[-1])))
        taps = np.fft.irfft(np.exp(np.fft.rfft(np.fft.irfft(logs) * self._causal)))
        filters = np.array([self._filter, np.fft.rfft(taps * self._taper)], np.complex64)
        self._filter = filters[1]
        before, after = np.fft.irfft(np.fft.rfft(self._errors) * filters[:, None])[..., self._block :]
        return before + self._fade * (after - before)

    def _comfort(self, power: np.ndarray) -> np.ndarray:
        white = self._rng.standard_normal((len(self._hiss), 2 * len(power)), np.float32).view(np.complex64)
        before, self._hiss = self._hiss, np.fft.irfft(white * np.sqrt(power), 2 * self._block) * self._overlap
        return before[:, self._block :] + self._hiss[:, : self._block]


def _smoothed(values: np.ndarray) -> np.ndarray:
    return np.convolve(np.concatenate([values[2:0:-1], values, values[-2:-4:-1]]), _KERNEL, "valid")
