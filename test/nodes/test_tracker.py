import math
from dataclasses import replace

import pytest
from audioloc.srv import Lock
from nodes.feeding import RATE_HZ, talker

from audioloc_ros.events import Audio
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.percept import Source
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.pose import Pose
from audioloc_ros.ros import topics
from audioloc_ros.ros.conversions import percept_message


@pytest.fixture(scope="module")
def percepts():
    heard = Localizer(HearingSettings(mic_spacing=0.25)).hear(Audio(100.0, RATE_HZ, talker(30)))
    source = Source(math.radians(30), 0.99, math.radians(30), 10.0, 1.0)
    return [replace(percept, spectrum=None, sources=[source]) for percept in heard]


def track(ros, percepts):
    tracks, corrected = ros.listen(topics.TRACKS), ros.advertise(topics.CORRECTED)
    for count, percept in enumerate(percepts, 1):
        corrected.publish(percept)
        ros.until(lambda: len(tracks) == count)  # noqa: B023
    return tracks[-1]


def test_the_target_is_in_the_frame_of_the_base(ros, percepts):
    ros.local("tracker")
    targets, panned = ros.listen(topics.TARGET), Pose(heading_rad=0.5, latest_heading_rad=0.5)
    attended = track(ros, [replace(percept, pose=panned) for percept in percepts]).attended
    assert attended.azimuth_in_head_rad == pytest.approx(math.radians(30), abs=0.05)
    assert attended.azimuth_in_base_rad == pytest.approx(attended.azimuth_in_head_rad + 0.5)
    position = targets[-1].pose.position
    assert math.atan2(position.y, position.x) == pytest.approx(attended.azimuth_in_base_rad, abs=0.02)
    assert targets[-1].header.frame_id == "base_link"


def test_a_silent_talker_stays_put_while_the_base_turns(ros, percepts):
    ros.local("tracker")
    turned = Pose(heading_rad=0.3, latest_heading_rad=0.3, base_yaw_rad=0.3)
    silent = [replace(percept, sources=[], map=0 * percept.map, pose=turned) for percept in percepts[-10:]]
    attended = track(ros, percepts[:-10] + silent).attended
    assert attended.azimuth_in_base_rad == pytest.approx(math.radians(30) - 0.3, abs=0.07)


def test_lock(ros, percepts):
    ros.local("tracker")
    known = track(ros, percepts).attended.id
    assert ros.call("tracker/lock", Lock, id=known).success
    refusal = ros.call("tracker/lock", Lock, id=known + 99)
    assert not refusal.success
    assert str(known + 99) in refusal.message
    assert ros.call("tracker/lock", Lock, id=-1).message == "released"


def test_malformed_percepts_are_refused_and_counted(ros, percepts):
    ros.local("tracker")
    publisher = ros.advertise(topics.CORRECTED).publisher
    publisher.publish(topics.CORRECTED.type(map=[0.0]))
    spoilt = percept_message(percepts[0])
    spoilt.sources[0].azimuth_rad = math.nan
    publisher.publish(spoilt)
    assert ros.says("tracker", "not finite")["corrected refused"] == "2"
    assert track(ros, percepts).attended is not None
