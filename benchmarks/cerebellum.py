"""The cerebellum's cost: `calibrate` on sixty lessons, and `locate` with no bank, 7 contexts and 30.

python benchmarks/cerebellum.py [--minutes 5] [--array respeaker-6-hat]
"""

import argparse
import math
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import fftconvolve
from timing import cpu_s, in_turn, quietly

from audioloc_ros.cerebellum.bank import Bank
from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.percept import STEP_S
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.io.bank_store import load_bank, update_bank
from audioloc_ros.io.tables import Label, write_labels
from audioloc_ros.simulation import sounds
from audioloc_ros.simulation.room import Room

RATE_HZ, LESSONS, SOUND_S, GAP_S = 16000, 60, 1.2, 0.6
CALIBRATE_LIMIT_S = 3.0
AUDIOLOC = sys.executable, "-c", "from audioloc_ros.cli.main import main; main()"


def lessons(settings: HearingSettings, seed: int) -> tuple[np.ndarray, list[Label]]:
    """Sixty utterances in a room of its own."""
    rng, (geometry, channels) = np.random.default_rng(seed), microphones(settings)
    room = Room(tuple(rng.uniform([5, 5, 2.5], [8, 7, 3.5])), rng.uniform(0.2, 0.5), (2.2, 2.4, 1.2), seed)
    starts_s = 2 + (SOUND_S + GAP_S) * np.arange(LESSONS)
    samples = 3e-4 * rng.standard_normal((math.ceil(starts_s[-1] + 2) * RATE_HZ, max(channels) + 1))
    labels = [Label(start_s, start_s + SOUND_S, rng.uniform(-1, 1)) for start_s in starts_s]
    for label in labels:
        response = room.response(geometry, label.azimuth_rad, 1.5, RATE_HZ)
        heard = fftconvolve(sounds.voice(SOUND_S, RATE_HZ, rng)[:, None], response, axes=0)
        samples[round(label.start_s * RATE_HZ) :][: len(heard), channels] += 0.03 * heard
    return samples, labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--array", default="baxendale")
    options = parser.parse_args()
    array, duration_s = ("--array", options.array), 60 * options.minutes
    with tempfile.TemporaryDirectory() as scratch:
        wav, csv, seven, thirty = (Path(scratch, name) for name in ("sound.wav", "labels.csv", "7.bank", "30.bank"))
        taught_s = []
        for seed in range(7):
            samples, labels = lessons(HearingSettings(array=options.array), seed)
            soundfile.write(wav, samples, RATE_HZ)
            csv.unlink(missing_ok=True)
            write_labels(csv, labels)
            words = "calibrate", wav, "--labels", csv, "--context", seed, "--bank", seven, *array
            taught_s.append(cpu_s(partial(quietly, *AUDIOLOC, *words)))
        print(f"calibrate, {LESSONS} lessons: median {np.median(taught_s):.2f} s, worst {max(taught_s):.2f} s")

        bank = load_bank(seven)
        copies = {str(number): bank.contexts[str(number % 7)] for number in range(30)}  # A copy costs as much.
        update_bank(thirty, lambda _: Bank(copies, bank.positions_m, bank.method))
        soundfile.write(wav, np.resize(samples, (round(duration_s * RATE_HZ), samples.shape[1])), RATE_HZ)
        banks = {0: "none", 7: seven, 30: thirty}
        took_s = in_turn({n: partial(quietly, *AUDIOLOC, "locate", wav, "--bank", banks[n], *array) for n in banks})
    print("| contexts | × real time | added µs a step, loading included |\n| --- | --- | --- |")
    for contexts, seconds in took_s.items():
        print(f"| {contexts} | {duration_s / seconds:.0f} | {1e6 * (seconds - took_s[0]) * STEP_S / duration_s:.0f} |")
    if np.median(taught_s) > CALIBRATE_LIMIT_S:
        sys.exit(f"calibrate is over its limit of {CALIBRATE_LIMIT_S} s")


if __name__ == "__main__":
    main()
