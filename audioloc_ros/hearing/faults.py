"""Broken wiring and bad samples, named in words.

What is beyond doubt is judged step by step: samples that are not finite, a silent channel, an exact copy. The rest is
judged over seconds, from the cross-power C of each span, in the bins where some channel is above its noise:

    coherence of a pair = mean of |C₁₂|² / (P₁ P₂)         in the bass, where sound reaches both microphones alike
    difference          = 1 − Σ (Re C₁₂)² / P₂ / Σ P₁      in the treble, where a room never does
"""

from typing import NamedTuple

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.noise import ABOVE_NOISE, Span
from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.hearing.stft import CrossPower
from audioloc_ros.hearing.tuning import TUNING

CLIPPED = 0.999
ABSURD = 1e5
DEAD_POWER = 1e-4  # of the loudest channel
NOT_FINITE = "the audio holds samples that are not finite"
TINY = 1e-20

_EVERY_BIN = np.ones(len(FREQUENCIES_HZ), np.float32)
_BASS, _TREBLE = slice(2, 40), slice(64, None)  # from 125 to 1300 Hz, and from 2 kHz


class Health(NamedTuple):
    """Of the microphones in one step."""

    fault: str = ""  # why there can be no bearing
    warning: str = ""  # what is wrong, though hearing goes on
    left_out: tuple[int, ...] = ()  # microphones
    doubtful: bool = False  # The bearing may well be the fault's own.


SOUND = Health()


def missing_channel(channels: list[int], present: int) -> str:
    """Why the microphones cannot be picked from the input, if they cannot."""
    if present == 1:
        return f"the audio is mono, but a bearing needs {len(channels)} microphones on one device"
    if max(channels) >= present:
        return f"the audio has {present} channels, but the settings need channel {max(channels) + 1}"
    return ""


def screen_samples(steps: np.ndarray) -> tuple[list[bool], list[bool]]:
    """Which steps clip, and which are not finite. The latter are set to silence in place."""
    if steps.min() > -CLIPPED and steps.max() < CLIPPED:
        return [False] * len(steps), [False] * len(steps)
    flat = steps.reshape(len(steps), -1)
    peaks = np.maximum(flat.max(1), -flat.min(1))
    spoilt = ~(peaks < ABSURD)
    steps[spoilt] = 0
    return ((peaks >= CLIPPED) & ~spoilt).tolist(), spoilt.tolist()


class FaultWatch:
    """Leaves a bad microphone out where the others can still tell every direction that all could."""

    def __init__(self, geometry: Geometry, channels: list[int]) -> None:
        self._geometry, self._numbers = geometry, [channel + 1 for channel in channels]
        self._suspect = True
        self._verdict = SOUND
        self._bass = np.zeros(1 + len(geometry.pairs) + len(channels))  # sums: of bins, of coherences, and of rises
        self._treble = np.zeros((2, len(geometry.pairs)))  # sums: of what differs, and of the power
        self._treble_bins = self._rest = 0

    def check_steps(self, sound: CrossPower, spoilt: list[bool], missing: str) -> list[Health]:
        """What each step shows by itself."""
        levels = sound.power[:, -1] @ _EVERY_BIN
        dead = levels < DEAD_POWER * levels.max(1, keepdims=True)
        sampled = sound.cross[:, -1, :, ::8]
        copied = np.abs(sampled.imag).sum(2) < 1e-6 * np.abs(sampled.real).sum(2)
        found = [SOUND] * len(levels)
        for step, pair in zip(*copied.nonzero(), strict=True):
            problem = "channels {} and {} are identical".format(*self._named(pair))
            found[step] = self._without(self._geometry.pairs[pair], problem)
        for step in np.flatnonzero(dead.any(1)):
            microphones = tuple(np.flatnonzero(dead[step]).tolist())
            found[step] = self._without(microphones, f"channel {self._numbers[microphones[0]]} is dead")
        for step, health in enumerate(found):
            # Sound reaches one microphone first, so one step that looks miswired proves nothing.
            found[step], self._suspect = health if self._suspect else SOUND, health is not SOUND
            if missing or spoilt[step]:
                found[step] = Health(missing or NOT_FINITE)
        return found

    def check_spans(self, steps: list[Health], spans: list[Span]) -> list[Health]:
        """The same, with what the seconds before each step have shown."""
        start, found = 0, []
        for end, span in [*((span.last_step + 1, span) for span in spans), (len(steps), None)]:
            found += [self._verdict if health is SOUND else health for health in steps[start:end]]
            start, self._verdict = end, self._judged(span) if span else self._verdict
        return found

    def _judged(self, span: Span) -> Health:
        """The verdict stands until there is sound to change it."""
        self._rest -= 1
        if self._rest > 0:
            return self._verdict
        power, (first, second) = span.sound.power, self._geometry.pair_channels
        rises = power / (span.noise.power + TINY)
        loud = rises.max(0) > ABOVE_NOISE
        if not (span.noise.power.any() and loud.any()):
            return self._verdict
        bass, treble = loud[_BASS], loud[_TREBLE]
        coherences = np.square(abs(span.sound.cross[:, _BASS])) / (power[first, _BASS] * power[second, _BASS] + TINY)
        self._bass *= 1 - bass.sum() / TUNING.wiring_memory_bins
        sums = np.concatenate([np.ones((1, len(bass))), coherences, np.log(np.maximum(rises[:, _BASS], 1))]) @ bass
        self._bass += sums
        # Wiring that has just shown itself whole is left alone for a while, which saves most of the time.
        whole = (
            self._treble_bins >= TUNING.copy_bins and sums[1 : 1 + len(first)].min() > TUNING.min_coherence * sums[0]
        )
        self._rest = TUNING.resting_spans * (whole and self._verdict is SOUND)
        if self._treble_bins < TUNING.copy_bins or self._verdict.doubtful:  # Channels that once differed are no copies.
            weights = treble / (span.noise.power[first, _TREBLE] + power[first, _TREBLE] / 100 + TINY)
            alike = np.square(span.sound.cross.real[:, _TREBLE]) / (power[second, _TREBLE] + TINY)
            self._treble += [
                ((power[first, _TREBLE] - alike) * weights).sum(1),
                (power[first, _TREBLE] * weights).sum(1),
            ]
            self._treble_bins += treble.sum()
        return self._incoherent() or self._copied() or SOUND

    def _incoherent(self) -> Health | None:
        """A channel that shares nothing with any other, while those share sound, or at least grow louder."""
        count, pairs = self._bass[0], len(self._geometry.pairs)
        if count < TUNING.wiring_memory_bins / 4:
            return None
        coherences, rises = self._bass[1 : 1 + pairs] / count, self._bass[1 + pairs :] / count
        best = np.zeros(len(rises))
        np.maximum.at(best, self._geometry.pair_channels, coherences[None].repeat(2, 0))
        bad = (best < TUNING.min_coherence) & ((best.max() > 2 * TUNING.min_coherence) | (rises < rises.max() / 4))
        if not bad.any():
            return None
        microphones = tuple(np.flatnonzero(bad).tolist())
        return self._without(microphones, f"channel {self._numbers[microphones[0]]} carries only noise of its own")

    def _copied(self) -> Health | None:
        """A talker straight ahead, with no echoes at all, would look the same; so the bearing is only doubted."""
        differences = self._treble[0] / (self._treble[1] + TINY)
        if self._treble_bins < TUNING.copy_bins or differences.min() > TUNING.min_difference:
            return None
        problem = "channels {} and {} seem to carry one signal: the card, or a lossy codec, has mixed them"
        return Health(warning=problem.format(*self._named(differences.argmin())), doubtful=True)

    def _named(self, pair: np.integer) -> list[int]:
        return [self._numbers[microphone] for microphone in self._geometry.pairs[pair]]

    def _without(self, microphones: tuple[int, ...], problem: str) -> Health:
        rest = self._geometry.without(microphones)
        if len(rest.positions_m) < 2 or not np.allclose(rest.grid_rad[0], self._geometry.grid_rad[0], atol=0.01):
            return Health(problem)
        return Health(warning=f"{problem}, and left out", left_out=microphones)
