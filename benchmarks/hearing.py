"""Accuracy of the bearing, beside the papers' method, GCC-PHAT and pyroomacoustics. It needs no outside data.

    python benchmarks/hearing.py [--data FOLDER] [--seed N]

Talkers take turns from random directions. Every 100 ms of speech, from 200 ms after its onset, the newest bearing is
compared with the truth. With --data the voices are real and the two-talker test uses the measured rooms.
"""

import click
import numpy as np
import soundfile
from peers import pyroomacoustics
from scenery import RATE, RIG, Scenery, scenery_options

from audioloc_ros import locate
from audioloc_ros.evaluation.report import Table
from audioloc_ros.events import Audio
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.simulation import music, sounds

SNRS_DB = {"quiet": 20, "noisy": 5, "clatter": 10, "fan": 5}
TURNS = 12
PAIR = Geometry.pair(0.25)


def run(samples, **settings):
    return Pipeline(RIG.changed(azimuth=settings)).step(Audio(0.0, RATE, samples.astype(np.float32)))


def ours(samples, **settings):
    """Rows of time, azimuth and confidence, as `audioloc locate` prints them."""
    found = locate(samples, RATE, **{"mic_spacing": 0.25} | settings)
    return np.c_[found.time_s, found.azimuth_deg, found.confidence][np.isfinite(found.azimuth_deg)]


def classic(samples, **settings):
    percepts = (each.heard for each in run(samples, **settings))
    return np.array([(each.time_s, np.degrees(each.sources[0].azimuth_rad)) for each in percepts if each.sources])


METHODS = {
    "cross-correlation, 200 ms (both papers)": lambda samples: classic(samples, method="xcorr"),
    "GCC-PHAT, 500 ms": lambda samples: classic(samples, method="gcc-phat", window=0.5),
    "pyroomacoustics SRP, 500 ms": lambda samples: pyroomacoustics(samples, PAIR, "SRP"),
    "pyroomacoustics NormMUSIC, 500 ms": lambda samples: pyroomacoustics(samples, PAIR, "NormMUSIC"),
    "audioloc": ours,
}


def scene(scenery, room, kind):
    """The sound, and rows of time and true azimuth."""
    rng, pieces, truth, now_s = scenery.rng, [np.zeros((3 * RATE, 2))], [], 3.0
    for azimuth in rng.integers(-70, 71, TURNS).tolist():
        talk_s, pause_s = rng.integers(8, 20) / 10, rng.integers(4, 10) / 10
        heard = room.heard(np.r_[scenery.speech(talk_s), np.zeros(round(pause_s * RATE))], azimuth)
        pieces.append(heard / heard[: round(talk_s * RATE)].std())
        truth += [(now_s + since_s, azimuth) for since_s in np.arange(0.2, talk_s, 0.1)]
        now_s += talk_s + pause_s
    speech = np.concatenate(pieces)
    make = {"fan": sounds.fan, "clatter": sounds.clatter}.get(kind, lambda *given: sounds.hiss(*given, 0.3))
    places = rng.integers(-180, 180, 1 if kind == "fan" else 8).tolist()
    noise = sum(room.heard(make(len(speech) / RATE, RATE, rng), place) for place in places)
    noise = noise / noise.std() + 0.03 * rng.standard_normal(noise.shape)
    return 0.03 * (speech + noise * 10 ** (-SNRS_DB[kind] / 20)), np.array(truth)


def newest(rows, times_s):
    return np.vstack([np.zeros(rows.shape[1]), rows])[np.searchsorted(rows[:, 0], times_s + 1e-4)]


def accuracy(scenery):
    rooms = [scenery.simulated(rt60_s) for rt60_s in (0.3, 0.5, 0.7)]
    scenes = {kind: [scene(scenery, room, kind) for room in rooms] for kind in SNRS_DB}
    table = []
    for name, method in METHODS.items():
        found = {
            kind: np.vstack([np.c_[truth[:, 1], newest(method(audio), truth[:, 0])] for audio, truth in made])
            for kind, made in scenes.items()
        }
        every = np.vstack(list(found.values()))
        errors = abs(every[:, 0] - every[:, 2])
        means = [float(abs(rows[:, 0] - rows[:, 2]).mean()) for rows in found.values()]
        table.append([name, *means, float(errors.mean()), float(100 * np.mean(errors > 5))])
    print(Table(["mean error, °", *SNRS_DB, "all", "over 5°, %"], table, decimals=1).plain())
    sure = every[:, 3] >= 0.9
    print(f"\nOur bearings with confidence 0.9 or more: {sure.mean():.0%}")
    print(f"Of those, within 5°: {np.mean(errors[sure] <= 5):.1%}")


def spacings(scenery):
    table = []
    for spacing_m in (0.04, 0.06, 0.1, 0.25, 0.5):
        scenes = [scene(scenery, scenery.simulated(rt60_s, spacing_m), "quiet") for rt60_s in (0.3, 0.5) * 6]
        errors = [
            newest(ours(audio, mic_spacing=spacing_m), truth[:, 0])[:, 1] - truth[:, 1] for audio, truth in scenes
        ]
        table.append([f"{100 * spacing_m:.0f} cm", float(abs(np.concatenate(errors)).mean())])
    print("\n" + Table(["spacing", "mean error in quiet, °"], table, decimals=1).plain())


def two_talkers(scenery):
    """A talker's true place is where they are heard alone, since no two heads bend the map alike."""
    both = []
    for room in scenery.rooms():
        for _ in range(6):
            first = 5 * int(scenery.rng.integers(-12, 1))
            pair = [
                room.heard(scenery.speech(8), place) for place in (first, first + 5 * int(scenery.rng.integers(6, 13)))
            ]
            hiss = 1e-3 * scenery.rng.standard_normal(pair[0].shape)
            pair = [0.03 * each / each.std() for each in pair]
            places = [np.median(ours(each + hiss)[:, 1]) for each in pair]
            percepts = [each.corrected for each in run(sum(pair) + hiss)]
            listed = np.array(
                [
                    [
                        any(abs(np.degrees(source.azimuth_rad) - place) <= 5 for source in each.sources)
                        for place in places
                    ]
                    for each in percepts
                ]
            )
            seconds = np.array([int(each.time_s) for each in percepts])
            powers = np.array([np.square(each).reshape(8, -1).mean(1) / each.var() for each in pair])
            both += [listed[seconds == second].all(1).mean() for second in np.flatnonzero(powers.min(0) > 0.25)]
    print("\nTwo talkers 30° to 60° apart are both listed, at once and within 5°, while both speak:")
    print(f"in {np.mean(np.array(both) > 0):.0%} of the seconds, and in {np.mean(both):.0%} of the steps")


def clips(scenery):
    """Sounds with no onset, 20 dB above the hiss. No bearing counts as one straight ahead."""
    rng, table = scenery.rng, []
    machines = (
        [soundfile.read(path)[0] for path in sorted(scenery.data.glob("sounds/machines/*"))] if scenery.data else []
    )
    makers = {"a synthetic drone": lambda: music.propeller(1, RATE, rng)}
    if machines:
        makers["recorded machines"] = lambda: np.roll(machines[rng.integers(len(machines))], rng.integers(RATE))[:RATE]
    for name, make in makers.items():
        errors = []
        for spacing_m, azimuth in zip([0.1, 0.25] * 50, rng.integers(-60, 61, 100).tolist(), strict=True):
            clip = scenery.simulated(rng.uniform(0.15, 0.6), spacing_m).heard(make(), azimuth)[-RATE // 10 :]
            clip = 0.03 * (clip / clip.std() + 0.1 * rng.standard_normal(clip.shape))
            plain = pyroomacoustics(np.pad(clip, ((0, 256), (0, 0))), Geometry.pair(spacing_m), "SRP", window_s=0.1)
            errors.append(
                [newest(rows, np.ones(1))[0, 1] - azimuth for rows in (ours(clip, mic_spacing=spacing_m), plain)]
            )
        table.append([name, *np.abs(errors).mean(0).tolist()])
    print("\n" + Table(["100 ms clips, mean error, °", "audioloc", "pyroomacoustics SRP"], table, decimals=1).plain())


@click.command()
@scenery_options
def main(scenery: Scenery):
    accuracy(scenery)
    spacings(scenery)
    two_talkers(scenery)
    clips(scenery)


if __name__ == "__main__":
    main()
