"""The experiment of Baxendale, Pearson, Nibouche, Secco and Pipe, in a simulated arena."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import fftconvolve

from audioloc_ros.calibration.labels import LabelledSound
from audioloc_ros.cerebellum.bank import Bank, Context, Trial
from audioloc_ros.cerebellum.cerebellum import ESTIMATORS, ResponsibilityEstimator
from audioloc_ros.cerebellum.manifold import manifold_of
from audioloc_ros.events import Audio
from audioloc_ros.experiments.apparatus import SOUNDS, Apparatus
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.simulation import sounds
from audioloc_ros.simulation.room import Room

RATE_HZ = 44100
LEAD_IN_S, SOUND_S, GAP_S = 1.5, 1.0, 0.4
ARENA = Apparatus(Room((3.6, 3.2, 2.6), 0.2, (1.6, 1.5, 1.1)), 1.0, cone_m=0.05, screen=True)
NOISE = 0.02  # of the loudspeaker's amplitude straight ahead of it
TEST_DEG = np.arange(-45, 46, 15)
FACINGS_DEG = (135, 90, 45, 0, -45, -90, -135)
UNTAUGHT_DEG = (112.5, 67.5, 22.5, -22.5, -67.5, -112.5)
NAMES = tuple(f"{abs(facing)}° {'left' if facing > 0 else 'right'}" if facing else "facing" for facing in FACINGS_DEG)
METHODS = {  # how each hears, and how it learns
    "the paper's": (HearingSettings("xcorr", array="baxendale"), "baxendale"),
    "ours": (HearingSettings(array="baxendale"), "mosaic"),
}
MANIFOLD = manifold_of(HearingSettings(array="baxendale").positions_m)

Tests = list[list[Trial | None]]  # by orientation and test azimuth; None if nothing was heard


@dataclass
class Outcome:
    """One method's answers for one seed, by orientation and test azimuth. Angles are in degrees."""

    with_teacher: np.ndarray  # the index of the context named, or -1 for none
    without_teacher: np.ndarray
    alone: np.ndarray  # with the teacher, but with no memory of the tests before
    by_model: np.ndarray  # each model's own estimate, on a last axis
    estimates: dict[str, tuple[np.ndarray, np.ndarray]]  # in the taught orientations, and in the untaught ones


def run_seed(
    arena: Apparatus, seed: int, trials: int, reach_deg: int, advance: Callable[[], None]
) -> dict[str, Outcome]:
    """Both methods get the same recordings. `advance` is called after each orientation."""
    rng, arena = np.random.default_rng(seed), replace(arena, room=replace(arena.room, seed=seed))
    lessons: dict[str, list[tuple[Trial, ...]]] = {name: [] for name in METHODS}
    tests: dict[str, Tests] = {name: [] for name in METHODS}
    for facing_deg in FACINGS_DEG + UNTAUGHT_DEG:
        if facing_deg in FACINGS_DEG:
            for name, heard in _present(
                arena, facing_deg, rng.integers(-reach_deg, reach_deg + 1, trials), rng
            ).items():
                lessons[name].append(heard)
        for name, heard in _present(arena, facing_deg, TEST_DEG, rng).items():
            by_azimuth = {round(math.degrees(trial.truth_rad)): trial for trial in heard}
            tests[name].append([by_azimuth.get(azimuth_deg) for azimuth_deg in TEST_DEG.tolist()])
        advance()
    return {name: _examine(method, lessons[name], tests[name], rng) for name, (_, method) in METHODS.items()}


def _present(
    arena: Apparatus, facing_deg: float, azimuths_deg: np.ndarray, rng: sounds.Rng
) -> dict[str, tuple[Trial, ...]]:
    """Play the loudspeaker from each azimuth in turn, and return each method's trials."""
    starts_s = LEAD_IN_S + (SOUND_S + GAP_S) * np.arange(len(azimuths_deg) + 1)
    samples = NOISE * rng.standard_normal((round(starts_s[-1] * RATE_HZ), 2), np.float32)
    labels = [(start_s, start_s + SOUND_S, math.radians(deg)) for start_s, deg in zip(starts_s, azimuths_deg)]  # noqa: B905
    for start_s, _, azimuth_rad in labels:
        response = arena.response(MANIFOLD.geometry, azimuth_rad, math.radians(facing_deg), RATE_HZ)
        played = fftconvolve(SOUNDS[arena.sound](SOUND_S, RATE_HZ, rng)[:, None], response, axes=0)
        samples[round(start_s * RATE_HZ) :][: len(played)] += played
    heard = {}
    for name, (settings, _) in METHODS.items():
        sound = LabelledSound(labels, MANIFOLD)
        for percept in Localizer(settings).hear(Audio(0.0, RATE_HZ, 0.03 * samples)):
            sound.hear(percept)
        heard[name] = sound.trials()
    return heard


def _examine(method: str, lessons: Sequence[tuple[Trial, ...]], tests: Tests, rng: sounds.Rng) -> Outcome:
    """The orientations come in a random order, unannounced, and the seven tests of each follow one another."""
    order = [*rng.permutation(len(NAMES)), *len(NAMES) + rng.permutation(len(UNTAUGHT_DEG))]

    def taught(**contexts: tuple[Trial, ...]) -> ResponsibilityEstimator:
        estimator = ESTIMATORS[method](MANIFOLD)
        estimator.use(Bank({name: Context(trials) for name, trials in contexts.items()}))
        return estimator

    def answers(
        estimator: ResponsibilityEstimator, ask: Callable[[ResponsibilityEstimator, Trial], float], unheard: float = 0.0
    ) -> np.ndarray:
        estimator = copy(estimator)
        found = [[ask(estimator, trial) if trial else unheard for trial in tests[row]] for row in order]
        return np.array(found)[np.argsort(order)]

    def split(estimates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return estimates[: len(NAMES)], estimates[len(NAMES) :]

    everything = [trial for trials in lessons for trial in trials]
    single = taught(all=tuple(everything[index] for index in rng.permutation(len(everything))))
    bank = taught(**dict(zip(NAMES, lessons, strict=True)))
    estimates = {
        "no bank": answers(bank, lambda _, trial: math.degrees(MANIFOLD.uncorrected(trial.tdoa))),
        "one model for all contexts": answers(single, _estimate),
    }
    if method == "mosaic":  # The paper's method cannot use its models before it has been told the answer.
        estimates["a model each, mixed"] = answers(bank, _estimate)
    return Outcome(
        split(answers(bank, _named_with_teacher, -1))[0],
        split(answers(bank, _named_by_ear, -1))[0],
        split(answers(bank, lambda _, trial: _named_with_teacher(copy(bank), trial), -1))[0],
        np.stack([split(answers(taught(one=trials), _estimate))[0] for trials in lessons], -1),
        {name: split(found) for name, found in estimates.items()},
    )


def _estimate(estimator: ResponsibilityEstimator, trial: Trial) -> float:
    return math.degrees(estimator.estimate(trial))


def _named_by_ear(estimator: ResponsibilityEstimator, trial: Trial) -> int:
    estimator.estimate(trial)
    return NAMES.index(estimator.context) if estimator.context else -1


def _named_with_teacher(estimator: ResponsibilityEstimator, trial: Trial) -> int:
    estimator.estimate(trial)
    shares = estimator.attribute(trial).shares
    return NAMES.index(max(shares, key=shares.__getitem__))
