import math

import numpy as np
import pytest
import soundfile
from scenes import RATE, after, hear, hissing, placed, talker

from audioloc_ros.errors import InputError
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import SOUND_AGE_S, STEP_S, Percept, Source
from audioloc_ros.simulation import paths, sounds
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.world import Emitter, World
from audioloc_ros.tracking.association import associate
from audioloc_ros.tracking.predictors.elman import MAX_ADAPTATION, Adaptation
from audioloc_ros.tracking.settings import TrackerSettings
from audioloc_ros.tracking.tracker import Tracker

PAIR = Geometry.pair(0.25)


def percept(time_s, *azimuths_deg):
    sources = [Source(math.radians(each), 0.95, math.radians(each), 12.0, 1.0, speech=1.0) for each in azimuths_deg]
    return Percept(time_s, PAIR, sources, np.zeros(181))


def follow(script, seconds, tracker=None, from_s=0.0, **settings):
    """`script` gives the azimuths that sound at each time."""
    tracker = tracker or Tracker(TrackerSettings(**settings))
    return [
        tracker.step(percept(now, *script(now - SOUND_AGE_S))) for now in np.arange(from_s, seconds, STEP_S).tolist()
    ]


def attended_in(samples):
    tracker = Tracker(TrackerSettings())
    return [(tracks.time_s, tracks.attended) for tracks in map(tracker.step, hear(samples)) if tracks.attended]


@pytest.mark.parametrize("method", ["elman", "kalman", "murray"])
@pytest.mark.parametrize("speed", [-30, 30])
def test_predicts_a_steady_walk_in_both_directions(method, speed):
    steps = follow(lambda now: [speed * (now - 1.2)], 2.4, method=method)[30:]
    errors = [math.degrees(each.attended.predicted_in_head_rad) - speed * (each.time_s - 1) for each in steps]
    assert np.mean(np.abs(errors)) < (4.5 if method == "murray" else 1.5)  # Not predicting misses by 6.7.


def test_a_walker_is_predicted_200_ms_ahead_through_real_hearing():
    predicted_rad, unpredicted_rad = [], []
    for seed in range(3):
        rng, tracker = np.random.default_rng(seed), Tracker(TrackerSettings(lead=0.2))
        path = paths.walking(9, rng)
        world = World(Room(rt60_s=0.3), PAIR, RATE, [Emitter(sounds.voice(8, RATE, rng), path)], seed=seed)
        steps = hear(np.concatenate([world.render(512).samples for _ in range(250)]))
        for tracks in list(map(tracker.step, steps))[30:]:
            predicted_rad.append(tracks.attended.predicted_in_head_rad - path(tracks.time_s + 0.2))
            unpredicted_rad.append(tracks.attended.azimuth_in_head_rad - path(tracks.time_s + 0.2))
    predicted_deg, unpredicted_deg = np.degrees(np.abs([predicted_rad, unpredicted_rad]).mean(1))
    assert predicted_deg < 2.0  # It is 1.5, and 4.8 with no prediction.
    assert predicted_deg < 0.5 * unpredicted_deg


def test_a_longer_lead_looks_further_and_is_less_sure():
    tracks = [follow(lambda now: [25 * now - 30], 1.5, lead=lead)[-1].attended for lead in (0, 0.3, 0.6, 1)]
    assert (np.diff([track.predicted_in_head_rad for track in tracks]) > 0).all()
    assert (np.diff([track.spread_rad for track in tracks]) > 0).all()


def test_in_silence_a_track_coasts_fades_and_ends():
    steps = follow(lambda now: [25 * now - 30] * (now < 1.5), 4)
    coasting = [each.attended for each in steps if each.time_s > 1.6 and each.attended]
    assert not any(track.heard for track in coasting)
    assert coasting[10].azimuth_in_head_rad > coasting[0].azimuth_in_head_rad + math.radians(3)
    assert (np.diff([track.confidence for track in coasting]) < 0).all()
    assert len(coasting) * STEP_S == pytest.approx(1.9, abs=0.1)
    assert not steps[-1].tracks


def test_a_talker_who_stands_and_falls_silent_does_not_drift():
    last = follow(lambda now: [40] * (now < 3), 4.9)[-1].attended
    assert math.degrees(last.predicted_in_head_rad) == pytest.approx(40, abs=1)


def test_a_new_talker_is_not_a_jump_of_the_old_one():
    steps = follow(lambda now: [-20] * (now < 2) + [15] * (now > 2.4), 3)
    assert steps[-1].attended.id != steps[0].attended.id
    assert abs(steps[-1].attended.rate_in_base_rad_s) < 0.05
    assert {round(math.degrees(each.attended.azimuth_in_head_rad) / 5) for each in steps} == {-4, 3}


def test_a_source_whose_nearest_track_is_taken_goes_to_the_next():
    steps = follow(lambda now: [0, 14] if now < 1 else [0, 6], 1.06)
    assert [(track.id, track.heard) for track in steps[-1].tracks] == [(1, True), (2, True)]
    assert np.degrees([track.azimuth_in_head_rad for track in steps[-1].tracks]) == pytest.approx([0, 6])


def test_association_gives_no_track_twice_and_serves_the_foremost_source_first():
    assert associate([{"a": 0.2, "b": 0.5}, {"a": 0.1, "b": 0.9}, {"a": 0.0}, {}]) == ["a", "b", None, None]
    assert associate([{"a": 0.2, "b": 0.2}, {"a": 0.1}]) == ["b", "a"]


@pytest.mark.parametrize(("jitter_deg", "span_deg"), [(0, (0.999, 1.001)), (2, (0, 0.2))])
def test_a_bearing_is_smoothed_only_within_its_jitter(jitter_deg, span_deg):
    tracker, bearings = Tracker(TrackerSettings()), []
    for step in range(40):
        heard = percept(step * STEP_S, 20 + step % 2)
        heard.sources[0].jitter_rad = math.radians(jitter_deg)
        bearings.append(math.degrees(tracker.step(heard).attended.azimuth_in_head_rad))
    assert span_deg[0] < np.ptp(bearings[20:]) < span_deg[1]


def test_two_talkers_keep_their_ids_and_the_attention_does_not_flick():
    steps = attended_in(talker(-35, 8, seed=1) + after(1, talker(20, 7, seed=2)))
    ids = [track.id for _, track in steps]
    assert len(ids) * STEP_S > 7
    assert set(ids) <= {1, 2}
    assert np.median([abs(math.degrees(track.azimuth_in_head_rad) - (-35, 20)[track.id - 1]) for _, track in steps]) < 3
    assert np.count_nonzero(np.diff(ids)) <= 1


@pytest.mark.parametrize("seed", range(4))
def test_a_dropped_plate_does_not_take_the_attention_from_a_talker(seed):
    speech = np.pad(after(1.5, talker(-30, 2)), ((0, int(1.5 * RATE)), (0, 0)))
    plate = after(4, placed(2 * sounds.clatter(1, RATE, np.random.default_rng(seed), per_second=0), 45))
    steps = attended_in(hissing(speech + plate))
    assert steps[-1][0] > 4.5
    assert all(track.azimuth_in_head_rad < 0 for _, track in steps)


def test_claps_are_attended_when_nobody_talks():
    claps = sounds.claps(2, RATE, np.random.default_rng(0))
    steps = attended_in(hissing(np.r_[after(1.5, placed(claps, 45)), placed(claps, -20)]))
    for start_s, azimuth in ((1.7, 45), (3.7, -20)):
        heard = [track.azimuth_in_head_rad for now, track in steps if 0 < now - start_s < 1.7 and track.heard]
        assert np.degrees(heard) == pytest.approx(azimuth, abs=3)
        assert heard


def test_a_lock_holds_through_silence_and_other_talkers():
    tracker = Tracker(TrackerSettings())
    second = follow(lambda _: [-20, 30], 1, tracker)[-1].tracks[1]
    tracker.lock(second.id)
    assert follow(lambda _: [-20], 6, tracker, 1)[-1].attended.id == second.id
    tracker.lock(None)
    assert follow(lambda _: [-20], 6.2, tracker, 6)[-1].attended.azimuth_in_head_rad < 0
    with pytest.raises(InputError, match="no track 99"):
        tracker.lock(99)


def test_time_going_back_or_far_ahead_ends_the_tracks():
    for jump_s in (-100, 1e9):
        tracker = Tracker(TrackerSettings())
        assert follow(lambda _: [10], 101, tracker, 100)[-1].tracks
        assert not tracker.step(percept(101 + jump_s)).tracks


def test_online_training_learns_a_habit():
    def errors(learn):
        steps = follow(lambda now: [25 * math.sin(2.5 * now)], 90, learn=learn)[-500:]
        truth = 25 * np.sin(2.5 * (np.array([each.time_s for each in steps]) + 0.2))
        return abs(np.degrees([each.attended.predicted_in_head_rad for each in steps]) - truth).mean()

    assert errors(True) < 0.8 * errors(False)


def test_online_training_cannot_diverge():
    adaptation, rng = Adaptation(), np.random.default_rng(0)
    for _ in range(5000):
        hidden = np.sign(rng.normal(size=adaptation.weights.shape))
        adaptation.learn(hidden, 1e9 * hidden[0])
    assert np.linalg.norm(adaptation.weights) <= MAX_ADAPTATION * 1.001


def test_a_real_talkers_echo_does_not_hold_the_attention(data):
    samples = np.transpose([soundfile.read(data / f"recordings/walking_talker/mic{n}.wav")[0] for n in (1, 5)])
    tracker, astray = Tracker(TrackerSettings()), []
    for each in hear(samples, mic_spacing=0.2):
        attended = tracker.step(each).attended
        if each.sources and each.sources[0].confidence > 0.9 and attended:
            astray.append(abs(attended.azimuth_in_head_rad - each.sources[0].azimuth_rad) > math.radians(15))
    assert np.mean(astray) < 0.11


def test_a_television_that_was_drowned_still_yields_to_a_talker():
    def attended_deg(before):
        def script(now):
            return [30] * (now < 30 and before) + [30, -40][: 2 if now > 34 else 1] * (now > 33)

        return round(math.degrees(follow(script, 35)[-1].attended.azimuth_in_head_rad))

    assert (attended_deg(before=False), attended_deg(before=True)) == (30, -40)
