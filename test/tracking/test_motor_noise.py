import numpy as np
import pytest
from scenes import RATE

from audioloc_ros.config import Config
from audioloc_ros.experiments.closed_loop import run_closed_loop
from audioloc_ros.hearing.geometry import Geometry, microphones
from audioloc_ros.hearing.percept import STEP_S, Percept, Source
from audioloc_ros.pose import Pose
from audioloc_ros.simulation import paths, sounds
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.world import Emitter, World
from audioloc_ros.tracking.motor_noise import MotorNoise


@pytest.mark.parametrize("on_head", [True, False])
def test_the_motor_is_dropped_and_the_talker_kept(on_head):
    motor = MotorNoise()

    def screened(step, pose, *azimuths_rad):
        sources = [Source(at, 1.0, at, 20.0, 1.0) for at in azimuths_rad]
        percept = Percept(step * STEP_S, Geometry.pair(0.25), sources, np.zeros(181), pose=pose)
        return [source.azimuth_rad for source in motor.screen(sources, percept)]

    assert screened(0, Pose(), 1.2, -1.0) == [1.2, -1.0]
    for step in range(1, 25):
        heading_rad = step * STEP_S * on_head
        pose = Pose(heading_rad, float(on_head), heading_rad, neck_turn_rad_s=float(not on_head))
        kept = screened(step, pose, -0.4, 1.2 - heading_rad)
        assert -0.4 not in kept
    assert kept == [1.2 - heading_rad]
    assert screened(50, Pose(heading_rad, 0.0, heading_rad), -0.4) == [-0.4]  # At rest a talker may stand there.


def test_the_flank_of_the_motors_lobe_is_no_source():
    motor, geometry = MotorNoise(), Geometry.pair(0.06)
    lobe = 20 * np.exp(-4 * (geometry.grid_rad + 0.4) ** 2)

    def screened(step, azimuth_rad, evidence):
        source, pose = Source(azimuth_rad, 1.0, azimuth_rad, 20.0, 1.0), Pose(step * STEP_S, 1.0, step * STEP_S)
        return motor.screen([source], Percept(step * STEP_S, geometry, [source], evidence, pose=pose))

    for step in range(25):
        screened(step, -0.4, lobe)
    assert not screened(25, -0.2, lobe)
    assert screened(26, -0.2, np.roll(lobe, 11))


@pytest.mark.parametrize(("motor_deg", "loudness", "seed"), [(37, 1.0, 1), (-155, 0.5, 2)])
def test_a_small_array_comes_to_rest_on_the_talker_despite_its_motor(motor_deg, loudness, seed):
    config = Config().changed(azimuth={"array": "respeaker-usb", "channels": [1, 2, 3, 4]}, head={"motor": "simulated"})
    geometry, _ = microphones(config.azimuth)
    leads_s = geometry.leads_s(np.radians([motor_deg]))[:3, 0]  # of the first microphone over each other
    delays_s = np.r_[0, leads_s] - min(0, *leads_s)
    talker = Emitter(sounds.voice(8, RATE, np.random.default_rng(seed)), paths.standing(np.radians(-40)))
    world = World(Room(rt60_s=0.3), geometry, RATE, [talker], motor_noise=loudness, motor_delays_s=delays_s)
    pans_deg = np.degrees([tick.pan_rad for tick in run_closed_loop(world, config, 4)])
    assert abs(pans_deg[len(pans_deg) // 2 :] + 40).max() < 5 and abs(np.diff(pans_deg)).sum() < 60
