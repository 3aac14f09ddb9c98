"""What the mask network is told about each time-frequency bin. No feature depends on the gain or the sample rate."""

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.leaky import LeakySum
from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.hearing.srp import diffuse_coherence, whiten
from audioloc_ros.hearing.stft import CrossPower, pair_products

FEATURES = 28
SPECTRUM = 6  # the feature that is the log spectrum, relative to the recent level
LIMIT = 4.0  # of the features in training, which only two can pass by much
PAST = 8  # steps
RANGE = 1e-5  # Whatever is this far below the recent level counts as background.
STOPPED = 0.1  # of the background, below which taking that out would leave its negative, as a ghost
USUAL_STEPS, RECENT_STEPS = 192, 16  # the memories of what a bin usually holds, and of its last clear sound
TINY = 1e-12

# The harmonics of each pitch that a voice can have. Higher ones blur as the pitch glides.
_COMBS = np.cos(2 * np.pi * FREQUENCIES_HZ / np.geomspace(80, 380, 80)[:, None]) / (1 + (FREQUENCIES_HZ / 1800) ** 3)
_COMBS = _COMBS.astype(np.float32)


class Features:
    """Turns the two frames of each step into features, remembering the last few steps."""

    def __init__(self, geometry: Geometry) -> None:
        self._pair, self._diffuse = geometry.longest_pair, diffuse_coherence(geometry)
        aperture = 2 * FREQUENCIES_HZ * geometry.longest_lead_s
        self._constants = np.array([np.log(FREQUENCIES_HZ / 1500), np.log(aperture) / 2, np.ones_like(aperture)], "f4")
        self._steps, self._usual, self._recent = 0, LeakySum(), LeakySum()
        self._past: dict[str, np.ndarray] = {}

    def of(self, spectra: np.ndarray, sound: CrossPower, noise: CrossPower) -> tuple[np.ndarray, ...]:
        """The features (steps, FEATURES, bins), each pair's whitened cross-power C less the background, and 1 / |C|."""
        power, noise_power = sound.mean_power, noise.mean_power
        steps, _, bins = power.shape
        pair_power = _pair_power(sound)
        whitened = whiten(sound.cross - noise.cross, pair_power - _pair_power(noise), self._diffuse)
        sizes = np.abs(whitened)
        scales = sizes + TINY
        np.divide((power > STOPPED * noise_power).astype(np.float32)[:, :, None], scales, out=scales)

        levels = self._series("level", np.add.reduce(power.reshape(steps, 1, -1), 2, keepdims=True))
        level = np.maximum(np.maximum(_ago(levels, 0), _ago(levels, 1)), np.maximum(_ago(levels, 2), _ago(levels, 3)))
        level = level * (0.5 / bins) + TINY
        floor = noise_power + RANGE * level
        power = power + floor
        features = np.empty((steps, FEATURES, bins), np.float32)

        # How far the bin stands out: from the background, from its own past, and from its neighbours.
        rises = self._series("rise", np.log(power / floor) * 0.25)
        highest = np.maximum(rises[:, 0], rises[:, 1])
        features[:, 0:2], features[:, 2:4] = _ago(rises, 0), _ago(rises, 1)
        np.maximum(_ago(highest, 2), _ago(highest, 3), out=features[:, 4])
        np.subtract(highest[PAST:], 0.5 * _beside(highest[PAST:]), out=features[:, 5])
        np.add(highest[PAST:], 0.25 * np.log(floor / level)[:, 0], out=features[:, SPECTRUM])
        np.maximum(np.maximum(_ago(highest, 4), _ago(highest, 6)), _ago(highest, 8), out=features[:, 17])
        np.minimum(np.minimum(_ago(highest, 4), _ago(highest, 6)), _ago(highest, 8), out=features[:, 18])

        # Whether one wave made it: then the phase and the balance of the channels agree over time and frequency.
        series = self._series("phase", whitened[:, :, self._pair] * scales[:, :, self._pair])
        both, now = series[:, 0] + series[:, 1], series[PAST:].conj()
        features[:, 7:9] = (now * _frames_ago(series, 1)).real
        np.multiply((now * (_ago(both, 1) + _ago(both, 2))[:, None]).real, 0.25, out=features[:, 9:11])
        np.multiply((now * _beside(series[PAST:])).real, 0.5, out=features[:, 11:13])
        np.divide(sizes[:, :, self._pair], pair_power[:, :, self._pair] + floor, out=features[:, 13:15])
        balance = sound.power[:, :, 0] / power
        np.abs(balance[:, 0] - balance[:, 1], out=features[:, 15])

        # Whether it comes from where the background does, from where the bin's older sound did, or from broadside.
        step = both[PAST:].conj()
        np.divide((step * noise.cross[:, 0, self._pair]).real, floor[:, 0], out=features[:, 16])
        recent = self._recent([1 - 1 / RECENT_STEPS] * steps, (_ago(both, 2) * _ago(highest, 2)).view(np.float32))
        np.multiply((step * recent.view(np.complex64)).real, 0.5 / RECENT_STEPS, out=features[:, 19])
        np.multiply(step.real, 0.5, out=features[:, 20])

        # Whether it is a held note, whose phase advances by the same angle in every frame. A voice's pitch glides.
        first = self._series("spectrum", spectra[:, :, 0] * (1 / np.sqrt(sound.power[:, :, 0] + TINY)))
        before = _frames_ago(first, 1).conj()
        bend = (first[PAST:] * _ago(first, 1) * before * before).real
        np.multiply(bend[:, 0] + bend[:, 1], 0.5, out=features[:, 21])
        pitches = features[:, 5:6] @ _COMBS.T
        np.multiply(_COMBS[pitches[:, 0].argmax(1)], 0.25 * pitches.max(2), out=features[:, 22])

        # Whether it is what has been going on for seconds, such as a television: in its phase, and in its level.
        rates = np.maximum(1 / (self._steps + np.arange(1, steps + 1, dtype=np.float32)), np.float32(1 / USUAL_STEPS))
        amplitude, self._steps = np.sqrt(power[:, 0] + power[:, 1]), self._steps + steps
        usual = self._usual(
            (1 - rates).tolist(), np.hstack([_ago(both, 1).view(np.float32), amplitude]) * rates[:, None]
        )
        features[:, 23] = step.real * usual[:, : 2 * bins : 2] - step.imag * usual[:, 1 : 2 * bins : 2]
        np.multiply(np.log(amplitude / usual[:, -bins:] + 0.003), 0.5, out=features[:, 24])
        features[:, 25:] = self._constants
        np.clip(features[:, 19:23:3], -LIMIT, LIMIT, out=features[:, 19:23:3])
        return features, whitened, scales

    def _series(self, name: str, values: np.ndarray) -> np.ndarray:
        """The values by step, after those of the PAST steps before them."""
        past = self._past[name] if name in self._past else np.zeros((PAST, *values.shape[1:]), values.dtype)
        series = np.concatenate((past, values))
        self._past[name] = series[-PAST:]
        return series


def _pair_power(spectra: CrossPower) -> np.ndarray:
    """√(P₁ P₂), which scales with each microphone's gain as the pair's cross-power does."""
    sizes = np.sqrt(spectra.power)
    return pair_products(sizes, sizes)


def _ago(series: np.ndarray, steps: int) -> np.ndarray:
    return series[PAST - steps : len(series) - steps]


def _frames_ago(series: np.ndarray, frames: int) -> np.ndarray:
    return series.reshape(-1, series.shape[-1])[2 * PAST - frames : -frames].reshape(-1, *series.shape[1:])


def _beside(values: np.ndarray) -> np.ndarray:
    """The sum of the bins two away: the nearest that the window leaves independent."""
    flat = values.reshape(-1)
    total = np.empty_like(values)
    np.add(flat[:-4], flat[4:], out=total.reshape(-1)[2:-2])
    total[..., :2], total[..., -2:] = 2 * values[..., 2:4], 2 * values[..., -4:-2]
    return total
