"""The simulator node: it takes the place of the microphones, and closes the loop through the head's joint states."""

from dataclasses import replace
from typing import Any

import numpy as np

from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.percept import STEP_S
from audioloc_ros.ros.audio import AudioOutput
from audioloc_ros.ros.conversions import point_message
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.node import StageNode
from audioloc_ros.ros.topics import TEACHER, TRUTH
from audioloc_ros.simulation.paths import Path, standing, walking
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.settings import CEILING_M, SimulatorSettings
from audioloc_ros.simulation.sounds import voice
from audioloc_ros.simulation.world import Emitter, World

STAND_S = 2.5  # before the talker sets off
WALK_S = 120.0  # and then the same way back
VOICE_S = 12.0
BUFFER_S = 0.022  # A chunk is rendered this late, so that the head has reported its angle at the chunk's end.
MAX_BEHIND_S = 0.25
CHUNKS_PER_LESSON = 8
LOOK_PERIOD_S = 1.0


class SimulatorNode(StageNode[SimulatorSettings]):
    """Renders a talker in a reverberant room, in real time."""

    def __init__(self, **options: Any) -> None:
        super().__init__("simulator", **options)
        settings = self.settings
        geometry, _ = microphones(settings.microphones)
        room = Room(rt60_s=settings.rt60, seed=settings.seed, head_radius_m=settings.head_radius)
        room = replace(room, size_m=(*room.size_m[:2], CEILING_M)) if settings.elevation > 0 else room
        sound = voice(VOICE_S, settings.rate, np.random.default_rng(settings.seed))
        talker = Emitter(sound, lambda time_s: self._path(time_s), settings.distance, None, settings.elevation)
        self._path = _talker_path(settings, 0.0)
        self._world = World(
            room, geometry, settings.rate, [talker], settings.noise, settings.motor_noise, settings.seed
        )
        self._samples = round(STEP_S * settings.rate)
        self._world.render(self._samples)  # The first chunk is slow, so it is not a timed one.
        self._poses = self.follow_poses()
        self._audio, self._truth, self._teacher = AudioOutput(self), self.advertise(TRUTH), self.advertise(TEACHER)
        self._origin_s: float | None = None
        self._chunks, self._behind = 0, False
        self._beside_a_robot: bool | None = None  # unknown until discovery has had time
        self.every(LOOK_PERIOD_S, self._look_for_a_robot)
        self.every(STEP_S, self._render)

    def apply(self, settings: SimulatorSettings) -> None:
        if (settings.azimuth, settings.walk_speed) != (self.settings.azimuth, self.settings.walk_speed):
            self._path = _talker_path(settings, self._world.time_s)

    def _look_for_a_robot(self) -> None:
        self._beside_a_robot = self.shares_namespace_with_a_robot()

    def _render(self) -> None:
        if self._beside_a_robot is not False:
            self._origin_s = None
            return
        world, chunk_s, until_s = self._world, self._samples / self.settings.rate, self.now_s() - BUFFER_S
        if self._origin_s is None or abs(until_s - self._origin_s - world.time_s) > MAX_BEHIND_S:
            self._behind = self._origin_s is not None
            self._origin_s = until_s - chunk_s - world.time_s
        while (end_s := self._origin_s + world.time_s + chunk_s) < until_s + chunk_s / 4:
            pose = self._poses.at(end_s)
            audio = world.render(self._samples, pose.heading_rad, self._poses.tilt.at(end_s)[0])
            audio.time_s += self._origin_s
            self._audio.publish(audio)
            talker_rad = self._path(world.time_s), self.settings.elevation
            self._truth.publish(self._point(end_s, self.settings.base_frame_id, *pose.to_base(*talker_rad)))
            self._chunks += 1
            if self.settings.teach and not self._chunks % CHUNKS_PER_LESSON:
                self._teacher.publish(self._point(end_s, self.settings.mic_frame_id, *pose.seen(*talker_rad)))

    def _point(self, time_s: float, frame: str, azimuth_rad: float, elevation_rad: float) -> Any:
        return point_message(time_s, azimuth_rad, frame, self.settings.distance, elevation_rad)

    def diagnose(self, report: Report) -> None:
        if self._beside_a_robot:
            report.error("silent, since a robot runs in this namespace and its head would follow; choose another")
        report.values["simulated (s)"] = self._world.time_s
        if self._behind:
            report.warn("overloaded: the simulation is slower than real time")
        self._behind = False


def _talker_path(settings: SimulatorSettings, start_s: float) -> Path:
    if not settings.walk_speed:
        return standing(settings.azimuth)
    rng = np.random.default_rng(settings.seed)
    walk = walking(WALK_S, rng, speed_rad_s=settings.walk_speed, start_rad=settings.azimuth)

    def path(time_s: float) -> float:
        walked_s = min(max(time_s - start_s - STAND_S, 0), settings.walk_time or np.inf)
        return walk(WALK_S - abs(walked_s % (2 * WALK_S) - WALK_S))

    return path
