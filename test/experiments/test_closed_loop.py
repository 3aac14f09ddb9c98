import math
from dataclasses import replace

import numpy as np
import pytest
from scenes import RATE

from audioloc_ros.angles import wrap
from audioloc_ros.config import Config
from audioloc_ros.experiments.closed_loop import run_closed_loop
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.simulation import paths, sounds
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.world import Emitter, World

LIMITED = Config().changed(azimuth={"mic_spacing": 0.25}, head={"motor": "simulated"})
FREE = LIMITED.changed(head={"pan_min": -1e6, "pan_max": 1e6})


def voice(path, seconds=8, silent_s=0):
    sound = np.r_[sounds.voice(seconds, RATE, np.random.default_rng(2)), np.zeros(silent_s * RATE)]
    return Emitter(sound, path)


def run(emitters, seconds, config=FREE, motor_noise=0.1, **options):
    world = World(Room(rt60_s=0.3), Geometry.pair(0.25), RATE, emitters, motor_noise=motor_noise)
    return list(run_closed_loop(world, config, seconds, **options))


@pytest.mark.parametrize("azimuth", [0, 50, -100, 140, 180])
def test_faces_a_talker_anywhere_round_it_and_then_rests(azimuth):
    ticks = run([voice(paths.standing(math.radians(azimuth)))], 4)
    assert [each.tracks for tick in ticks for each in tick.estimates][-1].attended  # Else 0 is faced by doing nothing.
    assert max(abs(wrap(tick.pan_rad - math.radians(azimuth))) for tick in ticks if tick.time_s > 2) < math.radians(5)
    assert np.ptp([tick.pan_rad for tick in ticks if tick.time_s > 3]) < math.radians(0.5)


def test_a_talker_behind_takes_the_head_to_its_limit_and_no_further():
    pans = [tick.pan_rad for tick in run([voice(paths.standing(math.radians(130)))], 3, LIMITED)]
    assert max(pans) <= 1.57
    assert pans[-1] == pytest.approx(1.57, abs=0.04)


def test_a_standing_talker_stays_still_in_the_track_while_the_base_turns():
    def yaw(time_s):
        return 0.6 * math.sin(1.5 * max(0, time_s - 1.5))

    ticks = run([voice(paths.standing(0.5))], 6, base_yaw=yaw)
    tracks = [each.tracks for tick in ticks for each in tick.estimates if tick.time_s > 1]
    assert len({each.attended.id for each in tracks}) == 1
    assert np.mean([abs(each.attended.azimuth_in_base_rad + yaw(each.time_s) - 0.5) for each in tracks]) < 0.03


def test_does_not_chase_its_own_motor():
    ticks = run([voice(lambda time_s: 0.5 * min(time_s, 2.5), 2.5, silent_s=8)], 7, motor_noise=0.5)
    assert abs(ticks[-1].pan_rad - 1.25) < 0.6  # A chase at the last speed would be 2 rad on by now.
    assert ticks[-1].estimates + ticks[-2].estimates
    assert all(not each.tracks.tracks for tick in ticks[-40:] for each in tick.estimates)


@pytest.mark.parametrize(("delay_s", "loudness"), [(2.5e-4, 0.5), (-2.5e-4, 0.5), (-5e-4, 0.1)])
def test_a_motor_that_is_heard_from_one_side_does_not_lead_the_head_astray(delay_s, loudness):
    delays_s = max(delay_s, 0), max(-delay_s, 0)
    talker = voice(paths.standing(math.radians(-40)))
    world = World(Room(rt60_s=0.3), Geometry.pair(0.25), RATE, [talker], motor_noise=loudness, motor_delays_s=delays_s)
    pans_deg = np.degrees([tick.pan_rad for tick in run_closed_loop(world, LIMITED, 3)])
    assert abs(pans_deg[len(pans_deg) // 2 :] + 40).max() < 5 and abs(np.diff(pans_deg)).sum() < 60


def test_a_known_fan_stays_background_when_the_head_turns():
    fan = Emitter(0.3 * sounds.fan(12, RATE, np.random.default_rng(0)), paths.standing(-0.7))
    speech = voice(paths.standing(0.9), 2, silent_s=10)
    ticks = run([fan, replace(speech, sound=np.roll(speech.sound, 5 * RATE))], 11)
    assert all(abs(tick.pan_rad - 0.9) < 0.1 for tick in ticks if tick.time_s > 6.7)


def test_with_murrays_method_the_head_turns_to_the_predicted_place():
    def lag_s(stepwise):
        config, talker = FREE.changed(tracker={"method": "murray"}), voice(lambda time_s: 0.5 * time_s - 1)

        def target(estimate):
            return estimate.tracks if stepwise else replace(estimate.tracks, stepwise=False)

        ticks = run([talker], 4, config, motor_noise=0, target=target)
        return np.mean([tick.time_s - (1 + tick.pan_rad) / 0.5 for tick in ticks if tick.time_s > 2])

    assert lag_s(True) < lag_s(False) - 0.03
