"""CPU time, of this process and its children."""

import os
import subprocess
from statistics import median


def cpu_s(call):
    """Of one call."""
    before = sum(os.times()[:4])
    call()
    return sum(os.times()[:4]) - before


def in_turn(calls, rounds=5):
    """The median time of each call, by name. They take turns, so that a drift in the machine's speed hits all alike."""
    taken_s = [[cpu_s(call) for call in calls.values()] for _ in range(rounds)]
    return dict(zip(calls, map(median, zip(*taken_s, strict=True)), strict=True))


def quietly(*words):
    """Run a command with no output."""
    subprocess.run(list(map(str, words)), stdout=subprocess.DEVNULL, check=True)
