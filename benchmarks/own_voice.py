"""Bearings while the robot talks 20 dB louder than the people, through a loudspeaker that distorts and is late.

    python benchmarks/own_voice.py [--data FOLDER] [--seed N] [--rooms N]

A bearing is wrong at over 15°, and is judged from 0.3 s into each turn. A lull begins a second after the last speech.
The first 5 s, in which the canceller learns, are left out.
"""

from collections import defaultdict

import click
import numpy as np
from conversations import apart_deg, conversation, recorded, venues
from scenery import RATE, Scenery, scenery_options
from scipy.signal import fftconvolve

from audioloc_ros.evaluation.report import Table
from audioloc_ros.events import Audio
from audioloc_ros.hearing.echo.loudspeaker import Loudspeaker
from audioloc_ros.pipeline import Pipeline

LENGTH_S, LEARNING_S = 40, 5


def bearings(venue, sound, way):
    """Each step's time, and the attended bearing while that is heard."""
    reference = {"reference_channels": (sound.shape[1],)} if way == "reference_channels" else {}
    pipeline, loudspeaker = Pipeline(venue.config.changed(azimuth=reference)), Loudspeaker()
    loudspeaker.speaking = way == "robot_speaking"
    for percept in pipeline.hearing.hear(Audio(0.0, RATE, sound)):
        loudspeaker.screen(percept)
        track = pipeline.tracker.step(percept).attended
        yield percept.time_s, np.degrees(track.azimuth_in_head_rad) if track and track.heard else np.nan


@click.command()
@click.option("--rooms", default=3, help="For each rig.")
@scenery_options
def main(scenery: Scenery, rooms):
    wrong, false = defaultdict(list), defaultdict(list)
    for venue in (each for each in venues(scenery, rooms) if each.own is not None):
        people, ticks_s = conversation(scenery, venue, LENGTH_S)
        sent = np.concatenate([scenery.speech(LENGTH_S / 4) for _ in range(4)])
        played = np.pad(np.tanh(sent / 10), (scenery.rng.integers(RATE // 5), 0))
        echo = fftconvolve(played[:, None], venue.own, axes=0)[: len(sent)]
        sound = np.c_[recorded(people + 10 * echo / echo.std(), scenery.rng) / 2, np.float32(0.04 * sent)]
        spoken_s = np.sort([-np.inf, *np.concatenate(list(ticks_s.values()))])
        for way in ("nothing", "robot_speaking", "reference_channels"):
            times_s, found_deg = np.array(list(bearings(venue, sound, way))).T
            given = np.isfinite(found_deg)
            silent_s = times_s - spoken_s[np.searchsorted(spoken_s, times_s + 0.1) - 1]
            false[way] += list(given[(silent_s > 1) & (times_s > LEARNING_S)])
            for seat, own_s in ticks_s.items():
                own_s = [
                    now for then, now in zip(own_s, own_s[3:], strict=False) if now - then < 0.6 and now > LEARNING_S
                ]
                newest_deg = np.r_[np.nan, found_deg[given]][np.searchsorted(times_s[given], own_s)]
                wrong[way] += list(~(apart_deg(newest_deg, venue.seats_deg[seat]) <= 15))
    rows = [[way, 100 * float(np.mean(wrong[way])), 100 * float(np.mean(false[way]))] for way in wrong]
    print(Table(["with", "speech with a wrong bearing, %", "lulls with a bearing, %"], rows, decimals=1).plain())


if __name__ == "__main__":
    main()
