"""Every headline figure, each beside its peers in the same run.

    python benchmarks/headline.py --data FOLDER [--odas CLONE] [--seed N] [--plots FOLDER] [--only PART]

Besides what scenery.py names, the data holds sounds/events, sounds/machines and sounds/music, at 16 kHz. CLONE is one
of ODAS that has been built in its folder build/; without it, ODAS is left out.
"""

import os
import shutil
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import click
import everyday
import hearing
import numpy as np
import peers
import soundfile
import tracking
from charts import bars
from scenery import RATE, RIG, Scenery, scenery_options
from timing import in_turn, quietly

from audioloc_ros import locate
from audioloc_ros.calibration.labels import LabelledSound
from audioloc_ros.cerebellum.bank import Bank
from audioloc_ros.cerebellum.manifold import manifold_of
from audioloc_ros.evaluation.plots import new_figure
from audioloc_ros.evaluation.report import Table
from audioloc_ros.events import Audio
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.settings import as_settings
from audioloc_ros.pipeline import Pipeline

OURS = "audioloc"


def ours(samples, geometry):
    found = locate(samples, RATE, **as_settings(geometry.positions_m))
    return np.c_[found.time_s, found.azimuth_deg, found.elevation_deg][np.isfinite(found.azimuth_deg)]


def estimators(odas):
    found = {f"pyroomacoustics {name}": partial(peers.pyroomacoustics, algorithm=name) for name in ("SRP", "NormMUSIC")}
    return found | ({"ODAS": partial(peers.odas, checkout=odas)} if odas else {}) | {OURS: ours}


def conversations(scenery, odas):
    """The share of speech with a wrong bearing, and on the arrays the error in elevation."""
    wrong, rises = defaultdict(lambda: defaultdict(list)), defaultdict(lambda: defaultdict(list))
    for rig in everyday.RIGS:
        for condition, geometry, sound, truth in everyday.takes(scenery, rig, everyday.BELOW_DB):
            for name, estimate in estimators(odas).items():
                across_deg, up_deg = everyday.misses_deg(estimate(sound, geometry), truth).T
                for group in (condition, "all"):
                    wrong[name][group] += list(100.0 * (across_deg > everyday.WRONG_DEG))
                if geometry.dimensions > 1:
                    rises[name][f"{rig}: azimuth"] += list(across_deg)
                    rises[name][f"{rig}: elevation"] += list(up_deg)
    groups = [*everyday.BELOW_DB, "all"]
    _print("speech with a wrong bearing, %", wrong, groups)
    _print("mean error, °", rises, list(rises[OURS]))
    shares = {name: [np.mean(found[group]) for group in groups] for name, found in wrong.items()}
    return bars(groups, shares, "speech with a wrong bearing (%)")


def lessons(scenery, _):
    """A dummy head is taught 60 places in each measured room; then it is tested in the rooms in turn, unannounced."""
    rng, manifold, rooms = scenery.rng, manifold_of(hearing.PAIR.positions_m), scenery.rooms()
    bank = Bank().for_hearing(hearing.PAIR.positions_m, RIG.azimuth.method)

    def spoken(room, azimuths_deg):
        parts = [
            np.zeros((2 * RATE, 2)),
            *(room.heard(np.pad(scenery.speech(1.2), (0, 9600)), deg) for deg in azimuths_deg),
        ]
        sound, starts_s = np.concatenate(parts), 2 + 1.8 * np.arange(len(azimuths_deg))
        return np.float32(0.03 * (sound / sound.std() + 0.1 * rng.standard_normal(sound.shape))), starts_s

    def errors(found, starts_s, azimuths_deg):
        ticks_s = np.add.outer(starts_s, np.arange(0.2, 1.2, 0.1))
        return hearing.newest(found, ticks_s.ravel())[:, 1].reshape(ticks_s.shape) - np.c_[azimuths_deg]

    peer, table = partial(hearing.classic, method="gcc-phat", window=0.5), defaultdict(list)
    for number, room in enumerate(rooms):
        taught_deg = rng.choice([deg for deg in range(-65, 66, 5) if deg % 15], 60).tolist()
        sound, starts_s = spoken(room, taught_deg)
        labelled = LabelledSound(list(zip(starts_s, starts_s + 1.2, np.radians(taught_deg), strict=True)), manifold)
        for percept in Localizer(RIG.azimuth).hear(Audio(0.0, RATE, sound)):
            labelled.hear(percept)
        bank = bank.taught(str(number), labelled.trials())
        for deg, row in zip(taught_deg, errors(peer(sound), starts_s, taught_deg), strict=True):
            table[deg] += list(deg + row)
    truths_deg = np.concatenate([rng.permutation(range(-60, 61, 15)) for _ in rooms * 3])
    visits = [spoken(room, each.tolist()) for room, each in zip(rooms * 3, truths_deg.reshape(-1, 9), strict=True)]
    sound = np.concatenate([sound for sound, _ in visits])
    starts_s = np.concatenate([each + number * len(part) / RATE for number, (part, each) in enumerate(visits)])
    tracks = [each.tracks for each in Pipeline(RIG, bank).step(Audio(0.0, RATE, sound))]
    heard = [each for each in tracks if each.attended and each.attended.heard]
    raw = peer(sound)
    found = {
        "GCC-PHAT": raw,
        "GCC-PHAT, lookup table": np.c_[
            raw[:, 0], np.interp(raw[:, 1], sorted(map(np.median, table.values())), sorted(table))
        ],
        "audioloc, untaught": hearing.ours(sound),
        "audioloc, taught": np.array([(each.time_s, np.degrees(each.attended.azimuth_in_head_rad)) for each in heard]),
    }
    misses = {name: abs(errors(rows, starts_s, truths_deg)).mean(1) for name, rows in found.items()}
    averages = {name: {"mean": each, "median": np.median(each)} for name, each in misses.items()}
    _print("an utterance's error, °", averages, ["mean", "median"], 2)
    figure, (axes,) = new_figure(width=8, height=3)
    for (name, each), style in zip(misses.items(), ("C1o:", "C1o-", "C0o:", "C0o-"), strict=True):
        places_deg = np.unique(truths_deg)
        axes.plot(places_deg, [each[truths_deg == deg].mean() for deg in places_deg], style, label=name)
    axes.set(xlabel="true azimuth (°)", ylabel="mean error (°)", ylim=(0, None))
    axes.legend(fontsize=8)
    return figure


def walks(scenery, _):
    """The error 200 ms ahead. The peer's Kalman filter is tuned on the answer."""
    walked, lead_s = tracking.walks(scenery, RIG.azimuth, RIG.changed(azimuth={"method": "gcc-phat"}).azimuth), 0.2
    tuned = [tracking.forecasts(walked[1], lead_s, tuning) for tuning in tracking.TUNINGS]
    found = {
        "GCC-PHAT, Kalman filter": min(tuned, key=lambda each: tracking.errors(each, lead_s).mean()),
        OURS: tracking.forecasts(walked[0], lead_s),
    }
    _print("mean error, °", {name: {"all": tracking.errors(each, lead_s)} for name, each in found.items()}, ["all"])
    figure, panels = new_figure(2, width=8, height=4.2, sharex=True)
    times_s = np.arange(0, tracking.WALK_S, 0.1)
    for axes, (path, _), noise in zip(panels, walked[0], ("in quiet", "in noise"), strict=False):
        axes.plot(times_s, np.degrees([path(time_s) for time_s in times_s]), color="0.8", linewidth=6, label="talker")
        for (name, each), colour in zip(found.items(), ("C1", "C0"), strict=True):
            at_s, ahead_rad = np.transpose([(time_s, ahead) for ahead, _, own, time_s in each if own is path])
            axes.plot(at_s + lead_s, np.degrees(ahead_rad), ".", markersize=1.5, color=colour, label=name)
        axes.set(ylabel=f"azimuth {noise} (°)", ylim=(-95, 95))
    panels[0].legend(fontsize=8, markerscale=5, ncol=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    panels[1].set(xlabel="time (s)")
    return figure


def speed(scenery, odas, length_s=600):
    """Whole processes on one core. ODAS separates as it goes, so it is also the peer of `listen --each`."""
    rates = defaultdict(dict)

    def run(words, made):
        shutil.rmtree(made, ignore_errors=True)
        quietly(*words)

    for rig in ("25 cm pair", "flat four"):
        ((_, geometry, sound, _),) = everyday.takes(scenery, rig, ["quiet"])
        sound = np.resize(sound, (length_s * RATE, sound.shape[1]))
        with tempfile.TemporaryDirectory() as scratch:
            take, voices = Path(scratch, "take.wav"), Path(scratch, "voices")
            soundfile.write(take, sound, RATE)
            given = take, f"--mic-positions={np.ravel(geometry.positions_m).tolist()}"
            commands = {"ODAS": peers.odas_command(odas, sound, geometry, Path(scratch))} if odas else {}
            commands["audioloc locate"] = ["audioloc", "locate", *given]
            commands["audioloc listen --each"] = ["audioloc", "listen", *given, "--each", voices]
            calls = {name: partial(run, words, voices) for name, words in commands.items()}
            for name, seconds in in_turn(calls).items():
                rates[name][rig] = length_s / seconds
    _print("times real time", rates, list(rates["audioloc locate"]), 0)


def _print(title, found, columns, decimals=1):
    rows = [[name, *(float(np.mean(each[column])) for column in columns)] for name, each in found.items()]
    print(Table([title, *columns], rows, decimals=decimals).plain(), end="\n\n", flush=True)


PARTS = {part.__name__: part for part in (conversations, lessons, walks, speed)}


@click.command(help=__doc__)
@click.option("--odas", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--plots", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Save PART.png there.")
@click.option("--only", type=click.Choice(list(PARTS)))
@scenery_options
def main(scenery: Scenery, odas, plots, only):
    if not scenery.data:
        raise click.UsageError("give --data")
    for (name, part), seed in zip(PARTS.items(), scenery.rng.integers(1 << 30, size=len(PARTS)), strict=True):
        if only in (None, name) and (figure := part(Scenery(scenery.data, seed), odas)) and plots:
            figure.savefig(plots / f"{name}.png")


if __name__ == "__main__":
    main()
