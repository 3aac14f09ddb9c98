"""Utterances in a conversation and in constant overlap, and who spoke a wake word beside a television.

    python benchmarks/utterances.py [--data FOLDER] [--seed N] [--rooms N]

The CPU time of utterances includes hearing and tracking, and is given against that of those two alone.
"""

import time
from collections import defaultdict
from contextlib import suppress

import click
import numpy as np
from conversations import apart_deg, conversation, recorded, venues
from pystoi import stoi
from scenery import RATE, Scenery, scenery_options

from audioloc_ros.errors import InputError
from audioloc_ros.evaluation.report import Table
from audioloc_ros.events import Audio
from audioloc_ros.listen_pipeline import UtterancePipeline
from audioloc_ros.pipeline import Pipeline

WORD_S, WORDS, WORD_PERIOD_S = 0.7, 8, 3


def timed(venue, sound):
    audio, started_s = Audio(0.0, RATE, sound), time.process_time()
    Pipeline(venue.config).step(audio)
    between_s = time.process_time()
    utterances = list(UtterancePipeline(venue.config).run([audio]))
    return utterances, (time.process_time() - between_s) / (between_s - started_s)


def turns(scenery, venue):
    sound, ticks_s = conversation(scenery, venue, 45)
    utterances, cost = timed(venue, recorded(sound, scenery.rng))
    covered = [
        any(
            each.start_s <= tick_s <= each.end_s and apart_deg(each.azimuth_deg, venue.seats_deg[seat]) <= 10
            for each in utterances
        )
        for seat in ticks_s
        for tick_s in ticks_s[seat]
    ]
    return {
        "turns: speech in an utterance within 10°, %": 100 * np.mean(covered),
        "turns: ids for each talker": len({each.id for each in utterances}) / len(ticks_s),
        "turns: CPU": cost,
    }


def overlap(scenery, venue):
    voices = [scenery.speech(12 - seat) for seat in (0, 1)]
    sound = recorded(sum(venue.heard(voices[seat], seat, 2 + seat, 14) for seat in (0, 1)), scenery.rng)
    utterances, cost = timed(venue, sound)
    scores = []
    for seat, voice in enumerate(voices):
        own, seat_deg = np.zeros(len(sound) + RATE), int(venue.seats_deg[seat])
        for each in utterances:
            if apart_deg(each.azimuth_deg, seat_deg) < 15:
                own[round(each.start_s * RATE) :][: len(each.samples)] = each.samples
        channels = venue.place.aligned(np.c_[own[: len(sound)], sound], seat_deg)[-10 * RATE :].T
        ours, *raw = (stoi(voice[-10 * RATE :], channel, RATE) for channel in channels)
        scores.append((max(raw), ours))
    raw, ours = np.mean(scores, 0)
    return {"overlap: STOI of the best microphone": raw, "overlap: STOI": ours, "overlap: CPU": cost}


def wake_words(scenery, venue):
    length_s, starts_s = WORD_PERIOD_S * (WORDS + 1), WORD_PERIOD_S * np.arange(1, WORDS + 1)
    sound = venue.heard(scenery.speech(length_s), 3, 0, length_s) * 10 ** (-10 / 20)
    for number, start_s in enumerate(starts_s):
        sound += venue.heard(scenery.speech(WORD_S), number % 3, start_s, length_s)
    sound, pipeline, right, done = recorded(sound, scenery.rng), Pipeline(venue.config), 0, 0
    for number, start_s in enumerate(starts_s):
        asked = round((start_s + WORD_S + 1) * RATE)
        pipeline.step(Audio(done / RATE, RATE, sound[done:asked]))
        done = asked
        with suppress(InputError):
            _, (azimuth_rad, _), _ = pipeline.tracker.talkers.who_spoke(start_s, start_s + WORD_S)
            right += apart_deg(np.degrees(azimuth_rad), venue.seats_deg[number % 3]) < 15
    return {"wake words beside a television 10 dB quieter: right, %": 100 * right / WORDS}


@click.command()
@click.option("--rooms", default=3, help="For each rig.")
@scenery_options
def main(scenery: Scenery, rooms):
    found = defaultdict(lambda: defaultdict(list))
    for venue in venues(scenery, rooms):
        for trial in (turns, overlap, wake_words):
            for name, value in trial(scenery, venue).items():
                found[name][venue.name].append(value)
    rows = [[name, *(float(np.mean(values)) for values in rigs.values())] for name, rigs in found.items()]
    print(Table(["", *found[rows[0][0]]], rows).plain())


if __name__ == "__main__":
    main()
