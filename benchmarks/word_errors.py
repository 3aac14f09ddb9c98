"""Whisper's word errors on a talker's utterances, beside those on the best microphone. Needs torch and transformers.

    python benchmarks/word_errors.py --data FOLDER [--seed N] [--model NAME] [--rooms N] [--plot FILE]

The reference is the same model's transcript of the dry speech. The microphone is the one with the best STOI, cut to the
sentence. The utterances are all that lie within 15° of the talker. A sentence counts for no more errors than words.
"""

import re
from collections import defaultdict

import click
import numpy as np
from charts import bars
from conversations import apart_deg, recorded, venues
from pystoi import stoi
from scenery import RATE, Scenery, scenery_options
from transformers import pipeline

from audioloc_ros.evaluation.report import Table
from audioloc_ros.events import Audio
from audioloc_ros.listen_pipeline import UtterancePipeline

START_S, SENTENCE_S, LENGTH_S = 3, 8, 14
RIVALS = {"quiet": (0.0, 0), "television, 5 dB quieter": (10 ** (-5 / 20), 0), "two at once": (1.0, START_S - 1)}


def between_pauses(speech):
    """From the quietest tenth of a second in its first two seconds to that in its last two, so that no word is cut."""
    tenths = speech.reshape(-1, RATE // 10)
    powers = np.square(tenths).sum(1)
    return tenths[powers[:20].argmin() : len(powers) - 19 + powers[-20:].argmin()].ravel()


def edit_distance(said, heard):
    row = list(range(len(heard) + 1))
    for word in said:
        above, row = row, [row[0] + 1]
        for place, other in enumerate(heard):
            row.append(min(above[place] + (word != other), above[place + 1] + 1, row[-1] + 1))
    return row[-1]


@click.command()
@click.option("--model", default="openai/whisper-base")
@click.option("--rooms", default=4, help="For each rig.")
@click.option("--plot", type=click.Path(dir_okay=False))
@scenery_options
def main(scenery: Scenery, model, rooms, plot):
    if not scenery.data:
        raise click.UsageError("simulated voices have no words; give --data")
    whisper, counts = pipeline("automatic-speech-recognition", model), defaultdict(lambda: np.zeros(3))

    def words(samples):
        limits = {"language": "en", "num_beams": 1, "max_new_tokens": 60}
        return re.findall(r"[a-z']+", whisper(np.float32(samples), generate_kwargs=limits)["text"].lower())

    for venue in venues(scenery, rooms):
        while len(said := words(0.03 * (sentence := between_pauses(scenery.speech(SENTENCE_S + 2))))) < SENTENCE_S:
            pass  # Whisper gave up on the dry speech.
        talker = venue.heard(sentence, 0, START_S, LENGTH_S)
        for condition, (level, from_s) in RIVALS.items():
            rival = venue.heard(scenery.speech(LENGTH_S - from_s), 1, from_s, LENGTH_S)
            sound = recorded(talker + level * rival, scenery.rng)
            raw = venue.place.aligned(sound, int(venue.seats_deg[0]))[START_S * RATE :][: len(sentence)]
            best = max(raw.T, key=lambda channel: stoi(sentence, channel, RATE))
            found = UtterancePipeline(venue.config).run([Audio(0.0, RATE, sound)])
            own = [each for each in found if apart_deg(each.azimuth_deg, venue.seats_deg[0]) < 15]
            heard = words(best), [word for each in own for word in words(each.samples)]
            errors = [min(edit_distance(said, each), len(said)) for each in heard]
            for rig in (venue.name, "all"):
                counts[condition, rig] += len(said), *errors
            click.echo(f"{venue.name}, {condition}: {errors} of {len(said)}", err=True)
    rows = [[*key, int(total), *(100 * np.array(errors) / total)] for key, (total, *errors) in sorted(counts.items())]
    print(Table(["", "rig", "words", "the best microphone, %", "utterances, %"], rows, decimals=1).plain())
    if plot:
        raw, ours = np.transpose([100 * counts[each, "all"][1:] / counts[each, "all"][0] for each in RIVALS])
        bars(list(RIVALS), {"the best microphone": raw, "utterances": ours}, "word errors (%)").savefig(plot)


if __name__ == "__main__":
    main()
