"""Speed of the offline commands and the library, small and large, and beside pyroomacoustics in the same run.

scripts/run python benchmarks/speed.py

Commands are timed as whole processes, start-up included; each figure is the best of three.
"""

import os
import subprocess
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import soundfile
from hearing import PAIR, ours, scene
from peers import pyroomacoustics
from scenery import RATE, Scenery
from scipy.signal import fftconvolve, resample_poly
from timing import cpu_s, in_turn

import audioloc_ros
from audioloc_ros.evaluation.report import Table
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import STEP_S

CIRCLE = [round(0.1 * turn(step * np.pi / 4), 4) for step in range(8) for turn in (np.cos, np.sin)]


def command(*words):
    """CPU seconds and peak megabytes. GNU time takes the peak, because a child's starts from its parent's size."""
    peaks_kb = []

    def call():
        for word in words:
            if isinstance(word, Path) and word.stem == "out":
                word.unlink(missing_ok=True)
        line = ["/usr/bin/time", "--format=%M", "audioloc", *map(str, words)]
        done = subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        peaks_kb.append(int(done.stderr.split()[-1]))

    return min(cpu_s(call) for _ in range(3)), max(peaks_kb) / 1000


def on_circle(scenery):
    geometry, room = Geometry(tuple(zip(CIRCLE[::2], CIRCLE[1::2], strict=True))), scenery.room(0.4)
    turns = [
        fftconvolve(scenery.speech(2)[:, None], room.response(geometry, azimuth_rad, 1.5, RATE), axes=0)
        for azimuth_rad in range(6)
    ]
    return 0.03 * np.concatenate(turns) + 1e-3 * scenery.rng.standard_normal((sum(map(len, turns)), 8))


def commands(pair, circle, folder):
    wav, config = folder / "sound.wav", folder / "circle.yaml"
    config.write_text(f"azimuth: {{ros__parameters: {{mic_positions: {[float(each) for each in CIRCLE]}}}}}")
    took_s, peak_mb = command("--help")
    rows = [["--help", "", took_s, None, round(peak_mb)]]
    for verb, samples, rate_hz, seconds in [
        *(("locate", pair, 16000, seconds) for seconds in (1, 60, 600)),
        *(("locate", pair, rate_hz, 600) for rate_hz in (48000, 96000)),
        *(("locate", circle, rate_hz, 60) for rate_hz in (16000, 96000)),
        *(("listen", samples, 16000, 60) for samples in (pair, circle)),
    ]:
        channels = samples.shape[1]
        sound = resample_poly(samples, rate_hz, RATE).astype(np.float32)
        soundfile.write(wav, np.resize(sound, (seconds * rate_hz, channels)), rate_hz)
        more = ["--config", config] if channels > 2 else ["--mic-spacing", 0.25]
        more += ["--output", folder / "out.wav"] * (verb == "listen")
        took_s, peak_mb = command(verb, wav, *more)
        rows.append(
            [verb, f"{seconds} s, {channels} × {rate_hz // 1000} kHz", took_s, round(seconds / took_s), round(peak_mb)]
        )
    print(Table(["command", "input", "CPU, s", "× real time", "peak MB"], rows).plain())


def library(pair):
    seconds = len(pair) / RATE
    calls = {
        "ours": lambda: audioloc_ros.locate(pair, RATE, mic_spacing=0.25),
        "peer": lambda: pyroomacoustics(pair, PAIR, "SRP", every_s=STEP_S),
    }
    our_s, peer_s = in_turn(calls, 3).values()
    print(f"\nThe library: {seconds / our_s:.0f} × real time.")
    print(
        f"pyroomacoustics SRP at the same rate of estimates: {seconds / peer_s:.1f}, a ratio of {peer_s / our_s:.0f}."
    )


def onsets(scenery, count=100):
    """From a sound's arrival to the first bearing within 5°, in audio time."""
    delays_s, rooms = [], [scenery.simulated(rt60_s) for rt60_s in (0.3, 0.5, 0.7)]
    for trial in range(count):
        azimuth, room, start = (
            int(scenery.rng.integers(-70, 71)),
            rooms[trial % 3],
            scenery.rng.integers(RATE * 2, RATE * 3),
        )
        heard = room.heard(np.r_[np.zeros(start), scenery.speech(0.6)], azimuth)
        rows = ours(0.03 * (heard / heard[start:].std() + 0.1 * scenery.rng.standard_normal(heard.shape)))
        since_s = rows[:, 0] - (start + abs(room.response(azimuth)).argmax(0).min()) / RATE
        delays_s.append(min(since_s[(since_s > 0) & (abs(rows[:, 1] - azimuth) <= 5)], default=np.inf))
    print(
        "\nOnset to the first right bearing: median {:.0f} ms, p90 {:.0f} ms.".format(
            *1000 * np.percentile(delays_s, [50, 90])
        )
    )


def main():
    scenery = Scenery(None, 0)
    pair, _ = scene(scenery, scenery.simulated(0.4), "noisy")
    with tempfile.TemporaryDirectory() as folder:
        commands(pair, on_circle(scenery), Path(folder))
    library(pair)
    onsets(scenery)


if __name__ == "__main__":
    main()
