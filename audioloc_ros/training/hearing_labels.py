"""From a scene's separate sounds to the network's input, and to the answers that only a simulation can know."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from audioloc_ros.hearing.features import Features
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.noise import OPENING_STEPS, NoiseEstimator
from audioloc_ros.hearing.stft import CrossPower, by_step, channel_mean
from audioloc_ros.training.wiring import Wiring

QUANTUM, PHASE_QUANTUM = 1 / 32, 1 / 127  # Features and phases are stored as bytes.
SLOTS = 2  # sources that may be followed at once
HOLD_STEPS = 5  # Any other sound than a voice is followed this long after it was last audible.


class Rank(IntEnum):
    """Which sound is to be followed: the highest."""

    STEADY = 1  # there from the first sample, so a source only until the background is known
    OTHER = 2
    DISTANT_VOICE = 3
    TALKER = 4


class Stem(NamedTuple):
    """Sounds of one kind that follow one another, as they reached the microphones."""

    heard: np.ndarray  # spectra (frames, channels, bins)
    direct: np.ndarray  # power (frames, bins)
    angles_rad: np.ndarray  # (2, steps): the azimuths, then the elevations
    turns: np.ndarray  # by step: the number of the sound that plays, or 0
    rank: Rank


class Example(NamedTuple):
    """Arrays by step."""

    features: np.ndarray
    phases: np.ndarray  # (steps, frames, pairs, 2, bins): the real parts, then the imaginary ones
    speech_share: np.ndarray  # (steps, bins): of the power, in 255ths
    azimuths_deg: np.ndarray  # (steps, SLOTS)
    elevations_deg: np.ndarray  # (steps, SLOTS)
    followed: np.ndarray  # (steps, SLOTS): the belief should be on that source
    audible: np.ndarray  # (steps, SLOTS): and its direct sound stands out in this step
    speech: np.ndarray  # what is followed is a voice
    quiet: np.ndarray  # no source is near to being audible
    importance: np.ndarray


def label(geometry: Geometry, stems: list[Stem], noise: np.ndarray, wiring: Wiring) -> Example:
    """Mix the stems and the noise, and record them through that wiring."""
    mixed = sum((stem.heard for stem in stems), noise)
    spectra = by_step(wiring.record(mixed).astype(np.complex64))
    steps, sound = len(spectra), CrossPower.of(spectra)
    background = NoiseEstimator(geometry).follow(sound, [True] * steps, 12)
    features, whitened, scales = Features(geometry).of(spectra, sound, background)
    phases = whitened * scales

    def power(spectra: np.ndarray) -> np.ndarray:
        return channel_mean(np.square(abs(spectra)))

    floor, passed, index = 1e-4 * power(mixed).mean(1, keepdims=True), wiring.passed, np.arange(steps)
    ranks, azimuths_rad, elevations_rad, counts = np.zeros((4, steps, len(stems) + SLOTS))
    voices, rest = np.zeros_like(floor) + 1e-12, power(noise) + floor
    for slot, stem in enumerate(stems):
        own, is_voice = power(stem.heard), stem.rank >= Rank.DISTANT_VOICE
        voices, rest = (voices + own, rest) if is_voice else (voices, rest + own)
        count = by_step((stem.direct > 1.5 * (power(mixed - stem.heard) + floor) + 0.05 * own) & passed).sum((1, 2))
        count *= (stem.rank != Rank.STEADY) | (index < OPENING_STEPS)
        last = np.maximum.accumulate(np.where(count >= (4 if is_voice else 10), index, -steps))
        # A voice is followed through the pauses of its turn, from when it is first audible.
        in_turn = (stem.turns > 0) & (last >= 0) & (stem.turns[last.clip(0)] == stem.turns)
        followed = in_turn & (index - last < 25) if is_voice else index - last <= HOLD_STEPS
        azimuths_rad[:, slot], elevations_rad[:, slot] = stem.angles_rad[:, index if is_voice else last.clip(0)]
        ranks[:, slot], counts[:, slot] = followed * stem.rank, count
    ranks[ranks == Rank.STEADY] = Rank.OTHER
    top, order = ranks.max(1), np.argsort(-ranks, 1)[:, :SLOTS]
    followed = (np.take_along_axis(ranks, order, 1) == top[:, None]) & (top > 0)[:, None]
    voices, rest = by_step(voices * np.ones_like(rest)).sum(1), by_step(rest).sum(1)
    return Example(
        _bytes(features / QUANTUM),
        _bytes(np.stack([phases.real, phases.imag], 3) / PHASE_QUANTUM),
        (255 * voices / (voices + rest)).astype(np.uint8),
        np.degrees(np.take_along_axis(azimuths_rad, order, 1)).astype(np.float32),
        np.degrees(np.take_along_axis(elevations_rad, order, 1)).astype(np.float32),
        followed,
        followed & (np.take_along_axis(counts, order, 1) >= 4),
        top >= Rank.DISTANT_VOICE,
        counts.max(1) < 2,
        # A recording's first steps are rare in training, and matter in a clip.
        ((1 + 4 * np.exp(-index / 4)) * np.where((top == Rank.TALKER) | (Rank.TALKER not in ranks), 1, 0.4)).astype(
            np.float32
        ),
    )


def _bytes(values: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(values), -127, 127).astype(np.int8)
