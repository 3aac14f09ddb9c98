"""CPU, memory and latency of the five nodes on 48 kHz stereo: scripts/run python benchmarks/live.py

The capture node plays a looped file: of a quiet room, or of a talker. With the talker ahead the head rests; with the
talker to one side it keeps setting off and never arrives. Latency is from the publication of a chunk to that of the
joint states, which the head node sends just after the command that the chunk's tracks cause.
"""

import argparse
import tempfile
import time
from bisect import bisect_left
from pathlib import Path

import numpy as np
import soundfile
from robot_rig import cpu_s, feeding, memory_mb, rig

from audioloc_ros.config import Config
from audioloc_ros.ros import graph, topics
from audioloc_ros.ros.conversions import stamp_s

RATE_HZ = 48000


def start(ros, together, file):
    settings = {
        "capture": {"file": file, "loop": True},
        "head": {"motor": "simulated", "pan_min": -1e6, "pan_max": 1e6},
    }
    nodes = graph.robot(Config()).nodes
    processes = [ros.start(*nodes, **settings)] if together else [ros.start(n, **settings.get(n, {})) for n in nodes]
    ros.says("tracker", "OK")
    ros.spin(3)
    return processes


def cpu_percent(processes, seconds):
    before = sum(map(cpu_s, processes))
    time.sleep(seconds)
    return 100 * (sum(map(cpu_s, processes)) - before) / seconds


def publications(ros, topic):
    """A list that fills with each message's stamp and the time at which it was published."""
    seen = []

    def note(message, info):
        seen.append((stamp_s(message), info["source_timestamp"] / 1e9))

    ros.node.create_subscription(topic.type, topic.name, note, 1000)
    return seen


def latencies_ms(ros, seconds):
    chunks, tracks, states = (publications(ros, topic) for topic in (topics.AUDIO, topics.TRACKS, topics.JOINT_STATES))
    for _ in range(round(seconds)):
        time.sleep(1)  # A probe that woke for every message would compete with the nodes.
        ros.spin(0.05)
    starts_s, states_s = [stamp for stamp, _ in chunks], [sent for _, sent in states]
    found, gaps_s = [], np.diff(states_s)
    for time_s, sent_s in tracks[30:-30]:
        chunk_s = chunks[bisect_left(starts_s, time_s - 1e-5) - 1][1]
        answer = bisect_left(states_s, sent_s)
        # The head was turning, and went on. At rest it answers nothing, and only reports four times a second.
        if 1 < answer < len(states_s) - 1 and max(sent_s - states_s[answer - 2], gaps_s[answer]) < 0.05:
            found.append(1000 * (states_s[answer] - chunk_s))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="the length of each measurement")
    seconds = parser.parse_args().seconds
    hiss = np.random.default_rng(0).normal(0, 1e-3, (8 * RATE_HZ, 2))
    print("processes  head     CPU (% of a core)  resident (MB)  latency (ms)")
    with tempfile.TemporaryDirectory() as folder:
        for together in (True, False):
            for state, azimuth_deg in (("quiet  ", None), ("resting", 0.5), ("turning", 12)):
                file = Path(folder, f"{state}.wav")
                soundfile.write(
                    file, hiss if azimuth_deg is None else feeding.talker(azimuth_deg, 8.0, RATE_HZ), RATE_HZ
                )
                with rig() as ros:
                    processes = start(ros, together, file)
                    line = f"{len(processes):9}  {state}  {cpu_percent(processes, seconds):17.1f}"
                    line += f"  {sum(map(memory_mb, processes)):13.0f}"
                    if state == "turning":
                        found = latencies_ms(ros, seconds)
                        line += "  median {:.1f}, p99 {:.1f}".format(*np.percentile(found, [50, 99]))
                        line += f" of {len(found)}"
                    print(line, flush=True)


if __name__ == "__main__":
    main()
