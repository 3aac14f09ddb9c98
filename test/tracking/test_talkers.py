import math
from dataclasses import replace

import numpy as np
import pytest

from audioloc_ros.errors import InputError
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import STEP_S, Percept, Source
from audioloc_ros.pose import AT_REST, Pose
from audioloc_ros.tracking.settings import TrackerSettings
from audioloc_ros.tracking.tracker import Tracker

PAIR = Geometry.pair(0.25)


class Talk:
    def __init__(self, **settings):
        self.tracker, self.time_s = Tracker(TrackerSettings(method="kalman", **settings)), 0.0

    def hear(self, seconds, *degrees, pose=AT_REST, level_db=-40.0, speech=1.0):
        """The tracks after that much of sources at those azimuths, the first the strongest."""
        for _ in range(round(seconds / STEP_S)):
            self.time_s += STEP_S
            sources = [
                Source(rad, 0.9, rad, 10.0 - 4 * rank, 1.0, speech=speech, level_db=level_db)
                for rank, rad in enumerate(map(math.radians, degrees))
            ]
            tracks = self.tracker.step(Percept(self.time_s, PAIR, sources, np.zeros(181, np.float32), pose=pose))
        return tracks

    def turn(self, azimuth_deg, pause_s=3, **options):
        self.hear(pause_s, **options)
        return self.hear(1, azimuth_deg, **options).attended.id


def test_two_who_take_turns_keep_their_ids_for_a_minute_and_are_gone_between():
    talk = Talk()
    assert [talk.turn(deg) for deg in (30, -20, 33, -22)] == [1, 2, 1, 2]
    silence = talk.hear(60)
    assert (silence.tracks, silence.attended) == ([], None)
    assert [talk.turn(deg) for deg in (28, 60, -20)] == [1, 3, 2]


def test_a_place_is_in_the_world_and_not_on_the_head():
    talk = Talk()
    turned = Pose(heading_rad=0.5, latest_heading_rad=0.5)
    assert [talk.turn(30), talk.turn(30, pose=turned), talk.turn(30 - math.degrees(0.5), pose=turned)] == [1, 2, 1]


def test_a_talker_is_forgotten_after_the_memory_and_a_knock_at_once():
    talk = Talk(talker_memory=10)
    assert [talk.turn(30), talk.turn(30, 8), talk.turn(30, 12)] == [1, 1, 2]
    assert talk.turn(-40, speech=0.0) != talk.turn(-40, speech=0.0)


def test_a_reflection_from_a_silent_talkers_place_is_not_them():
    talk = Talk()
    first = talk.turn(30)
    talk.hear(3)
    tracks = talk.hear(1, -40, 30).tracks
    assert len(tracks) == 2
    assert first not in [track.id for track in tracks]


def test_a_track_that_leaps_to_the_next_seat_takes_that_id():
    talk = Talk(coast_time=4)
    first, second = talk.turn(0), talk.turn(26, 5)
    talk.hear(5)
    assert [talk.turn(0), talk.turn(26, 3.5), talk.turn(0, 3.5)] == [first, second, first]


def test_lock_takes_the_lasting_id():
    talk = Talk()
    first, _, _ = talk.turn(30), talk.turn(-30), talk.turn(30)
    talk.tracker.lock(first)
    assert talk.hear(5, -30).attended.id == first


def test_who_spoke_answers_in_the_present_base_and_attends_to_someone_with_no_track():
    talk = Talk()
    talk.hear(2, -30, level_db=-50)
    word = talk.hear(0.5, 40, -30)
    turned = Pose(heading_rad=0.2, latest_heading_rad=0.2, base_yaw_rad=0.2)
    television = -30 - math.degrees(0.2)
    assert len(talk.hear(4, television, level_db=-50, pose=turned).tracks) == 1
    id_, (azimuth_rad, _), share = talk.tracker.talkers.who_spoke(1.7, 2.8, attend_s=1)
    assert id_ == next(track.id for track in word.tracks if track.azimuth_in_head_rad > 0)
    assert azimuth_rad == pytest.approx(math.radians(40) - 0.2, abs=0.03)
    assert share > 0.8
    held = talk.hear(0.9, television, pose=turned).attended
    assert (held.id, held.heard, held.azimuth_in_base_rad) == (id_, False, pytest.approx(azimuth_rad, abs=0.03))
    assert talk.hear(0.2, television, pose=turned).attended.id != id_


@pytest.mark.parametrize("span", [(2, 3), (1, 0), (math.nan, 1), (0, 1, -1), (0, 1, math.nan)])
def test_who_spoke_refuses_silence_and_nonsense(span):
    talk = Talk()
    talk.hear(1, 30)
    talk.hear(3)
    with pytest.raises(InputError):
        talk.tracker.talkers.who_spoke(*span)


def test_someone_above_another_talker_has_an_id_of_their_own():
    tracker, ids = Tracker(TrackerSettings()), []
    for step in range(600):
        turn, within = divmod(step, 150)
        source = replace(Source.plain(0.4), speech=1.0, elevation_rad=0.6 * (turn % 2), elevation_spread_rad=0.04)
        tracks = tracker.step(Percept.of_sources(step * STEP_S, [source] * (within < 30)))
        ids += [tracks.attended.id] if within == 29 else []
    assert ids[:2] == ids[2:] and ids[0] != ids[1]
