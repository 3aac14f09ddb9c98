import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audioloc_ros.head.controller import HeadController
from audioloc_ros.head.guard import Goal, Guard, Joint
from audioloc_ros.head.settings import ControlSettings
from audioloc_ros.tracking.tracks import Track, Tracks

DT = 0.01


def tracks(time_s, azimuth, rate=0.0, ambiguous=False, tentative=False):
    ahead = azimuth + 0.2 * rate
    track = Track(1, 0.0, azimuth, 0.0, ahead, rate, 0.02, 1.0, True, ambiguous, tentative)
    return Tracks(time_s, 0.2, [track], track)


def drive(target, seconds, start_rad=0.0, **settings):
    guard, pans = Guard(ControlSettings(**settings)), []
    controller = HeadController(guard.settings, guard.joints[0])
    guard.seat((start_rad, 0.0), 0.0)
    for now in np.arange(0, seconds, DT):
        if (given := target(now)) is not None:
            controller.follow(given, now)
        guard.step(controller.goals(now), now)
        pans.append(guard.angles_rad[0])
    return np.array(pans)


@given(st.lists(st.tuples(st.floats(), st.floats()), min_size=1, max_size=6))
def test_no_target_takes_it_past_a_limit(targets):
    pans = drive(lambda now: tracks(now, *targets[int(3 * now) % len(targets)]), 2, pan_min=-0.4, pan_max=1.0)
    assert -0.4 <= pans.min() <= pans.max() <= 1.0
    assert abs(np.diff(pans)).max() <= 3.0 * DT * 1.001
    assert abs(np.diff(pans, 2)).max() <= 15.0 * DT**2 * 1.001


def test_arrives_with_no_overshoot_and_rests():
    pans = drive(lambda now: tracks(now, 1.0), 1.5)
    assert pans.max() <= 1.0
    assert pans[-50] == pans[-1] == pytest.approx(1.0, abs=0.01)


def test_ignores_errors_within_the_dead_band():
    assert not drive(lambda now: tracks(now, 0.03 * math.sin(9 * now)), 1).any()


@pytest.mark.parametrize("delay", [0.03, 0.3])
def test_leads_by_the_measured_delay(delay):
    pans = drive(lambda now: tracks(now - delay, 0.5 * (now - delay), 0.5), 2, motor_delay=0)
    assert pans[-1] == pytest.approx(0.5 * (2 - DT), abs=0.005)


def test_holds_when_the_target_is_stale():
    pans = drive(lambda now: tracks(now, 0.3 * now, 0.3) if now < 1 else None, 3)
    assert pans[160] == pans[-1] < 0.5
    assert not drive(lambda now: tracks(now - 5, 1.0), 1).any()


def test_a_free_joint_takes_the_short_way_and_a_limited_one_the_long():
    for limit, end in ((1e6, math.tau - 3), (3.1, -3)):
        pans = drive(lambda now: tracks(now, -3.0), 3, 3.0, pan_min=-limit, pan_max=limit)
        assert pans[-1] == pytest.approx(end, abs=0.01)


def test_probes_an_ambiguous_talker_but_not_for_ever():
    pans = drive(lambda now: tracks(now, 0.0, ambiguous=True), 5)
    assert abs(pans).max() == pytest.approx(0.3, abs=0.03)
    assert abs(pans[300:]).max() < 0.01


@pytest.mark.parametrize(("azimuth", "ambiguous"), [(1.0, False), (0.0, True)])
def test_a_tentative_track_is_no_target(azimuth, ambiguous):
    pans = drive(lambda now: tracks(now, azimuth, ambiguous=ambiguous, tentative=now < 2), 3)
    assert not pans[:200].any() and pans.max() > 0.25


def test_a_turn_ends_when_the_attention_passes_to_a_tentative_track():
    tentative = drive(lambda now: tracks(now, 1.5, tentative=now > 0.1), 1)
    nobody = drive(lambda now: Tracks(now, 0.2, [], None) if now > 0.1 else tracks(now, 1.5), 1)
    assert list(tentative) == list(nobody) and 0 < tentative[-1] < 0.3


def test_orders_outrank_the_tracks_and_stay_within_the_limits():
    controller = HeadController(ControlSettings(), Joint(), Joint())
    controller.aim_tilt(9.0)
    controller.aim_pan(-9.0, 0.0)
    controller.follow(tracks(0.1, 1.0), 0.1)
    assert controller.goals(0.1) == (Goal(-1.57), Goal(0.5))


def test_an_ordered_tilt_outranks_the_elevation_until_nan_releases_it():
    controller, raised = HeadController(ControlSettings(), Joint(), Joint()), tracks(0.1, 1.0)
    raised.attended.elevation_in_base_rad = 0.3
    controller.follow(raised, 0.1)
    goals = []
    for order_rad in (-0.2, math.nan):
        controller.aim_tilt(order_rad)
        goals.append(controller.goals(0.1)[1])
    assert goals == [Goal(-0.2), Goal(0.3)]
