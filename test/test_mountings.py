"""Microphones that are turned, tilted, upside down or off the head, through the whole chain."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from calibration.test_sweep import PANS_DEG, swept
from scenes import RATE, hear, talker
from scipy.spatial.transform import Rotation

from audioloc_ros.calibration.sweep import Sweep
from audioloc_ros.cerebellum.manifold import manifold_of
from audioloc_ros.config import Config
from audioloc_ros.events import Audio, Lesson, Pan, Transform
from audioloc_ros.experiments.closed_loop import run_closed_loop
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import STEP_S, Percept, Source
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.pose import PoseBuffer
from audioloc_ros.rigid import Rigid, about_z, toward
from audioloc_ros.settings import FrameSettings
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.sounds import voice
from audioloc_ros.simulation.world import Emitter, World
from audioloc_ros.tracking.tracker import Tracker

FRAMES = {"mic_frame": "mics", "base_frame": "body"}
PAIR = {"mic_spacing": 0.25}


def mounted(*roll_pitch_yaw_deg, time_s=None, origin_m=(0, 0, 0)):
    rotation = tuple(Rotation.from_euler("xyz", roll_pitch_yaw_deg, degrees=True).as_quat().tolist())
    return Transform(time_s or 0, "body", "mics", Rigid(origin_m, rotation), static=time_s is None)


@pytest.mark.parametrize("broadside_rad", [None, 0.0, 0.4])
@pytest.mark.parametrize("angles_deg", [(0, 0, 70), (180, 0, 20), (0, 180, 0), (25, -40, 130), (160, 30, -60)])
def test_a_level_source_is_mapped_to_the_world_and_back(angles_deg, broadside_rad):
    poses = PoseBuffer(FrameSettings(**FRAMES))
    poses.add(mounted(*angles_deg))
    pose, into_mics = poses.at(1.0), Rotation.from_euler("xyz", angles_deg, degrees=True).inv()
    for direction_rad in np.arange(-3, 3, 0.37):
        seen, azimuth_rad = into_mics.apply(toward(direction_rad)), pose.to_mics(direction_rad, broadside_rad)
        if broadside_rad is None:
            assert toward(azimuth_rad)[:2] == pytest.approx(seen[:2] / np.hypot(*seen[:2]))
        else:
            assert math.sin(azimuth_rad - broadside_rad) == pytest.approx(seen @ toward(broadside_rad + math.pi / 2))
        assert toward(pose.to_world(azimuth_rad, broadside_rad)) == pytest.approx(toward(direction_rad), abs=1e-6)


def test_an_array_on_edge_gives_no_bearing_but_a_pair_may_look_up():
    poses = PoseBuffer(FrameSettings(**FRAMES))
    poses.add(mounted(0, 90, 0))
    assert "on edge" in poses.at(1).trouble(None) and not poses.at(1).trouble(0.0)
    assert poses.at(1).to_world(0.5, 0.0) == pytest.approx(0.5)


@pytest.mark.parametrize("roll_deg", [0, 180, 30])
def test_a_turning_base_shows_that_a_talker_is_behind(roll_deg):
    poses, tracker = PoseBuffer(FrameSettings(**FRAMES, fixed_frame="odom")), Tracker(Config().tracker)
    poses.add(mounted(roll_deg, 0, 0))
    for time_s in np.arange(100) * STEP_S:
        yaw_rad = 0.4 * np.clip(time_s - 1, 0, 1.5)
        poses.add(Transform(time_s, "odom", "body", Rigid(rotation=about_z(yaw_rad))))
        heard_rad = math.asin(math.cos(math.radians(roll_deg)) * math.sin(2.8 - yaw_rad))
        sources = [Source(heard_rad, 0.9, heard_rad, 20.0, 1.0)]
        track = tracker.step(Percept(time_s, Geometry.pair(0.25), sources, np.zeros(181), pose=poses.at(time_s)))
    assert track.attended.azimuth_in_base_rad == pytest.approx(2.8 - 0.6, abs=0.02)


def test_a_lesson_from_another_frame_is_seen_from_the_microphones():
    pipeline = Pipeline(Config().changed(azimuth=PAIR | FRAMES))
    lesson = Lesson(1.0, 0.0, "body", (0.5 + math.cos(0.6), math.sin(0.6), 1.0))
    sound = Audio(0.0, RATE, np.pad(talker(-20), ((0, RATE), (0, 0))))
    list(pipeline.run([mounted(180, 0, math.degrees(0.2), origin_m=(0.5, 0, 1)), lesson, sound]))
    pipeline.teachers.finish()
    (context,) = pipeline.teachers.cerebellum.bank.contexts.values()
    assert [trial.truth_rad for trial in context.trials] == pytest.approx([-0.4])


def test_a_sweep_teaches_an_upside_down_pair():
    percepts, poses = hear(swept()[:, ::-1]), PoseBuffer(FrameSettings(**FRAMES))
    sweep = Sweep(manifold_of(percepts[0].geometry.positions_m))
    for percept in percepts:
        stop = int(np.clip((percept.time_s - 1.5) / 0.8, 0, len(PANS_DEG) - 1))
        poses.add(mounted(180, 0, PANS_DEG[stop]))
        percept.pose = poses.at(percept.time_s)
        sweep.hear(percept)
    outcome = sweep.outcome()
    assert outcome.spacing_m == pytest.approx(0.25, abs=0.01)
    assert max(abs(math.sin(trial.truth_rad) - trial.tdoa) for trial in outcome.trials) < 0.05


def test_a_neck_with_no_microphones_on_it_turns_to_the_talker_and_stops():
    emitter = Emitter(voice(8, RATE, np.random.default_rng(0)), lambda _: -0.7)
    world = World(Room(rt60_s=0.2), Geometry.pair(0.25), RATE, [emitter])
    chest = SimpleNamespace(rate_hz=RATE, time_s=0.0)

    def render(count, *_):
        audio = world.render(count, 0.0)
        chest.time_s = world.time_s
        return audio

    chest.render = render
    ticks = run_closed_loop(chest, Config().changed(azimuth=PAIR | {"mics_on_head": False}), 8)
    pans_rad = np.array([tick.pan_rad for tick in ticks if tick.time_s > 6])
    assert abs(pans_rad + 0.7).max() < 0.06 and np.ptp(pans_rad) < 0.01


def test_the_pan_is_not_applied_to_microphones_off_the_head():
    pipeline = Pipeline(Config().changed(azimuth=PAIR | {"mics_on_head": False}))
    pans = [Pan(step / 50, min(step / 50, 0.5)) for step in range(101)]
    estimates = list(pipeline.run([*pans, Audio(0.0, RATE, talker(30))]))
    assert math.degrees(estimates[-1].tracks.attended.azimuth_in_base_rad) == pytest.approx(30, abs=2)
    assert not estimates[5].heard.pose.still
