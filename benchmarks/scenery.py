"""Rooms and voices for the accuracy benchmarks: simulated, or measured if a folder of data is given.

The folder holds `speech/*.flac` and `rooms/NAME/+030.wav`: 16 kHz, with each impulse response named by its azimuth.
"""

from functools import cache, wraps
from pathlib import Path

import click
import numpy as np
import soundfile
from scipy.signal import fftconvolve

from audioloc_ros.config import Config
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.simulation import sounds
from audioloc_ros.simulation.room import Room

RATE = 16000
RIG = Config().changed(azimuth={"mic_spacing": 0.25}, head={"motor": "simulated"})


class Place:
    """A room, as its impulse response from each azimuth in degrees."""

    def __init__(self, response):
        self.response = cache(response)

    def heard(self, sound, azimuth_deg):
        return fftconvolve(sound[:, None], self.response(azimuth_deg), axes=0)[: len(sound)]

    def aligned(self, heard, azimuth_deg):
        """With the sound's travel time taken out."""
        return np.roll(heard, -round(abs(self.response(azimuth_deg)).argmax(0).mean()), 0)


class Scenery:
    def __init__(self, data, seed):
        self.data, self.rng = data, np.random.default_rng(seed)
        voices = [soundfile.read(path)[0] for path in sorted(data.glob("speech/*.flac"))] if data else []
        self._voices = [voice for voice in voices if len(voice) > 8 * RATE]

    def room(self, rt60_s):
        size = self.rng.uniform([5, 5, 2.5], [8, 7, 3.3])
        head = (*self.rng.uniform(2, size[:2] - 2), 1.2)
        return Room(tuple(size), rt60_s, head, int(self.rng.integers(1 << 30)))

    def simulated(self, rt60_s, spacing_m=0.25):
        room = self.room(rt60_s)
        return Place(lambda azimuth: room.response(Geometry.pair(spacing_m), np.radians(azimuth), 1.5, RATE))

    def measured(self, name):
        return Place(lambda azimuth: soundfile.read(self.data / f"rooms/{name}/{azimuth:+04d}.wav")[0])

    def rooms(self):
        if not self.data:
            return [self.simulated(rt60_s) for rt60_s in (0.3, 0.5, 0.7)]
        return [
            self.measured(path.name)
            for path in sorted(self.data.glob("rooms/*/"))
            if path.is_dir() and path.name != "anechoic"
        ]

    def speech(self, seconds):
        """Speech of unit power that is under way from its start."""
        if not self._voices:
            return sounds.voice(seconds, RATE, self.rng)
        while True:
            voice = self._voices[self.rng.integers(len(self._voices))]
            piece = np.resize(np.roll(voice, self.rng.integers(len(voice))), round(seconds * RATE))
            if piece[: RATE // 10].std() > voice.std() / 2:
                return piece / piece.std()


def scenery_options(command):
    @click.option("--data", type=click.Path(exists=True, path_type=Path), help="Measured rooms and real speech.")
    @click.option("--seed", default=0)
    @wraps(command)
    def with_scenery(data, seed, **options):
        command(Scenery(data, seed), **options)

    return with_scenery
