"""A scene's sound, head angles and truth."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio, Pan
from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.io.sound_file import SoundFile
from audioloc_ros.io.tables import Label
from audioloc_ros.simulation import paths, sounds
from audioloc_ros.simulation.scene import SOUNDS, Scene, TalkerSettings
from audioloc_ros.simulation.world import Emitter, World

CHUNK_S = 0.02
LABEL_S = 0.1  # the length of a label while the source or the head moves
LONGEST_PIECE_S = 20.0
FADE_S = 0.005


class Take:
    """One performance of a scene."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.rate_hz = scene, scene.take.rate_hz
        self._geometry, self._channels = microphones(scene.microphones)
        self.channels = max(self._channels) + 1
        sources = enumerate(scene.talkers + scene.noises)
        self.emitters = [
            self._emitter(source, np.random.default_rng([scene.take.seed, number])) for number, source in sources
        ]

    def pan_rad(self, time_s: float) -> float:
        """Where the head points."""
        head = self.scene.head
        return math.radians(head.sweep_deg) * math.sin(math.tau * time_s / head.period_s)

    def chunks(self) -> Iterator[tuple[Audio, Pan]]:
        """The sound, and the head's angle at the end of each chunk of it."""
        take, size = self.scene.take, round(CHUNK_S * self.rate_hz)
        hiss, motor = 10 ** (take.hiss_db / 20), 10 ** (self.scene.head.motor_db / 20)
        world = World(self.scene.room, self._geometry, self.rate_hz, self.emitters, hiss, motor, take.seed)
        length = round(take.duration_s * self.rate_hz)
        for start in range(0, length, size):
            end = min(start + size, length)
            pan = Pan(end / self.rate_hz, self.pan_rad(end / self.rate_hz))
            audio = world.render(end - start, pan.angle_rad)
            wired = np.zeros((end - start, self.channels), np.float32)
            wired[:, list(self._channels)] = audio.samples
            yield Audio(audio.time_s, self.rate_hz, wired), pan

    def labels(self, short: bool = False) -> list[Label]:
        """Every talker's utterances, in the head's frame: each in short pieces if asked or if anything moves."""
        labels = []
        for talker, emitter in zip(self.scene.talkers, self.emitters, strict=False):
            cut = short or talker.walk_deg or self.scene.head.sweep_deg
            for start_s, end_s in self._utterances(talker):
                edges_s = np.linspace(start_s, end_s, 1 + (round((end_s - start_s) / LABEL_S) if cut else 1))
                for first_s, last_s in pairwise(edges_s.tolist()):
                    middle_s = (first_s + last_s) / 2
                    azimuth_rad = wrap(emitter.path(middle_s) - self.pan_rad(middle_s))
                    labels.append(Label(first_s, last_s, azimuth_rad, self.scene.take.context, emitter.elevation_rad))
        return sorted(labels)

    def _utterances(self, source: TalkerSettings) -> list[tuple[float, float]]:
        duration_s = self.scene.take.duration_s
        starts_s = np.arange(source.start_s, duration_s - 0.099, source.talk_s + source.pause_s).tolist()
        return [(start_s, min(start_s + source.talk_s, duration_s)) for start_s in starts_s]

    def _emitter(self, source: TalkerSettings, rng: np.random.Generator) -> Emitter:
        utterances = self._utterances(source)
        facing_rad = math.radians(source.facing_deg[0]) if source.facing_deg else None
        sound, path = self._sound(source, utterances, rng), self._path(source, utterances, rng)
        return Emitter(sound, path, source.distance_m, facing_rad, math.radians(source.elevation_deg))

    def _path(
        self, source: TalkerSettings, utterances: list[tuple[float, float]], rng: np.random.Generator
    ) -> paths.Path:
        places_rad = np.radians(source.azimuth_deg).tolist()
        if source.walk_deg:
            reach_rad, speed_rad_s = math.radians(source.walk_deg), math.radians(source.speed_deg_s)
            walk = paths.walking(self.scene.take.duration_s, rng, reach_rad, speed_rad_s)
            return lambda time_s: places_rad[0] + walk(time_s)
        moves_s = [start_s - min(CHUNK_S, source.pause_s) for start_s, _ in utterances[1:]]  # once the echo has died
        return lambda time_s: places_rad[bisect_right(moves_s, time_s) % len(places_rad)]

    def _sound(
        self, source: TalkerSettings, utterances: list[tuple[float, float]], rng: np.random.Generator
    ) -> np.ndarray:
        rate_hz, fade = self.rate_hz, np.linspace(0, 1, round(FADE_S * self.rate_hz))
        recorded = None if source.sound in SOUNDS else self._recorded(source.sound)
        sound, played = np.zeros(round(self.scene.take.duration_s * rate_hz), np.float32), 0
        for start_s, end_s in utterances:
            part = sound[round(start_s * rate_hz) : round(end_s * rate_hz)]
            if recorded is None:
                piece = getattr(sounds, source.sound)(min(end_s - start_s, LONGEST_PIECE_S), rate_hz, rng)
            else:
                piece = recorded.take(np.arange(played, played + min(len(part), len(recorded))), mode="wrap")
            part[:] = np.resize(piece, len(part)) * 10 ** (source.level_db / 20)
            part[: len(fade)] *= fade
            part[-len(fade) :] *= fade[::-1]
            played += len(part)
        return sound

    def _recorded(self, name: str) -> np.ndarray:
        """A sound file's first channel, at the scene's rate and unit power."""
        from scipy.signal import resample_poly  # slow to import

        if not (path := self.scene.folder / name).is_file():
            raise InputError(f"the sound {name!r} is none of {', '.join(SOUNDS)}, and there is no file {path}")
        file = SoundFile(path)
        samples = next(file.blocks(self.scene.take.duration_s)).samples[:, 0]
        return resample_poly(samples / (samples.std() or 1), self.rate_hz, file.rate_hz)
