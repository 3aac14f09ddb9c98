"""How much clearer the listener makes a talker, beside delay-and-sum.

    python benchmarks/listening.py [--data FOLDER] [--seed N]

The gain in signal-to-noise ratio is measured by phase inversion (Hagerman and Olofsson): the mixture is run once with
the interference added and once with it subtracted, and the half sum and half difference of the outputs are its parts.
"""

import click
import numpy as np
from pystoi import stoi
from scenery import RATE, RIG, Scenery, scenery_options

from audioloc_ros.evaluation.report import Table
from audioloc_ros.events import Audio
from audioloc_ros.listen_pipeline import listen_to
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.simulation import sounds

BEAMS = {
    "delay-and-sum": {"beam": "delay-and-sum"},
    "MVDR alone": {"suppression": 0},
    "MVDR and Wiener filter (default)": {},
}
INTERFERER_DEG, TALKERS_DEG = 35, (-60, -30, 0, 70)
LEAD_IN_S, TALK_S = 2, 6


def listened(mixture, config):
    pieces = listen_to([Audio(0.0, RATE, mixture.astype(np.float32))], config)
    return np.concatenate([audio.samples[:, 0] for audio, _ in pieces])[: len(mixture)]


def first_track(mixture):
    """The talker's id, from before the second one joins in."""
    opening = Audio(0.0, RATE, mixture[: (LEAD_IN_S + 1) * RATE].astype(np.float32))
    return Pipeline(RIG).step(opening)[-1].tracks.attended.id


def decibels(signal, noise):
    return 10 * np.log10(signal.var(0) / noise.var(0))


@click.command()
@scenery_options
def main(scenery: Scenery):
    talk = slice((LEAD_IN_S + 1) * RATE, None)
    found = {}
    for room in scenery.rooms():
        for azimuth in TALKERS_DEG:
            dry = np.r_[np.zeros(LEAD_IN_S * RATE), scenery.speech(TALK_S)]
            talker = room.heard(dry, azimuth)
            talker *= 0.03 / talker[talk].std()
            rival = np.r_[np.zeros((LEAD_IN_S + 1) * RATE), scenery.speech(TALK_S - 1)]
            fan = sounds.fan(LEAD_IN_S + TALK_S, RATE, scenery.rng)
            for kind, sound, snr_db in (("fan", fan, 5), ("talker", rival, 0)):
                noise = room.heard(sound, INTERFERER_DEG)
                noise = noise / noise[talk].std() + 0.03 * scenery.rng.standard_normal(noise.shape)
                noise *= 0.03 * 10 ** (-snr_db / 20)
                clear = max(
                    stoi(dry[talk], room.aligned(channel, azimuth)[talk], RATE) for channel in (talker + noise).T
                )
                found.setdefault(("the better microphone", kind), []).append(
                    (decibels(talker[talk], noise[talk]).max() - snr_db, clear)
                )
                for name, options in BEAMS.items():
                    chosen = {"track": first_track(talker + noise)} if kind == "talker" else {}
                    config = RIG.changed(listener=options | chosen)
                    plus, minus = (listened(talker + sign * noise, config) for sign in (1, -1))
                    gain = decibels((plus + minus)[talk], (plus - minus)[talk]) - snr_db
                    found.setdefault((name, kind), []).append(
                        (gain, stoi(dry[talk], room.aligned(plus, azimuth)[talk], RATE))
                    )
    rows = [
        [name, *(float(value) for kind in ("fan", "talker") for value in np.mean(found[name, kind], 0))]
        for name in ("the better microphone", *BEAMS)
    ]
    print(Table(["", "fan: gain, dB", "STOI", "second talker: gain, dB", "STOI"], rows, decimals=3).plain())


if __name__ == "__main__":
    main()
