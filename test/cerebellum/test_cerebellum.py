import math
from dataclasses import replace

import numpy as np
import pytest
from cerebellum.places import (
    EXAM_DEG,
    LESSONS_DEG,
    MANIFOLD,
    bank_of,
    during,
    error_deg,
    later,
    made_up,
    posed,
    recording,
    stage,
    trials_of,
    visit,
)
from scenes import after, bearings, hear, talker
from scipy.signal import resample_poly

from audioloc_ros.cerebellum.bank import Bank
from audioloc_ros.cerebellum.inverse_model import fit_inverse_model
from audioloc_ros.config import Config
from audioloc_ros.errors import InputError
from audioloc_ros.evaluation.scoring import compare
from audioloc_ros.evaluation.trace import Tracer
from audioloc_ros.events import Audio, Lesson
from audioloc_ros.io.tables import Label
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.pose import Pose, PoseBuffer
from audioloc_ros.simulation.room import Room


def teach_all(taught, labels, by_s=0.0):
    for start_s, end_s, azimuth_rad in labels:
        for time_s in np.arange(start_s, end_s, 0.1):
            taught.teach(Lesson(time_s + by_s, azimuth_rad))


def trials_in(bank):
    return [trial for context in bank.contexts.values() for trial in context.trials]


def test_with_no_models_the_bearings_pass_through():
    percepts, _ = visit("office")
    corrected = stage().correct(percepts)
    assert len(bearings(corrected)) > 100
    assert [each.sources for each in corrected] == [each.sources for each in percepts]
    assert not any(each.context or each.spectrum for each in corrected)
    assert all(each.spectrum for each in percepts)


def test_each_place_is_named_from_its_first_utterance_and_corrected():
    taught = stage(bank_of("office", "hall", "booth"))
    for number, place in enumerate(["hall", "office", "booth", "hall"]):
        percepts, labels = visit(place)
        corrected = later(taught.correct(later(percepts, 10 * number)), -10 * number)
        last = [during(corrected, label)[-1] for label in labels]
        assert [each.context for each in last] == [place] * len(labels)
        assert 0.9 < last[-1].responsibilities[place] <= sum(last[-1].responsibilities.values()) < 1.0001
        assert error_deg(corrected, labels) < 1.2
    assert error_deg(*visit("office")) > 5


def test_a_place_never_taught_is_left_uncorrected():
    percepts, labels = visit("attic")
    corrected = stage(bank_of("office", "hall")).correct(percepts)
    assert error_deg(corrected, labels) < error_deg(percepts, labels) + 0.1
    assert during(corrected, labels[-1])[-1].context == ""


def test_steps_one_at_a_time_give_the_same_numbers():
    percepts, _ = visit("office")
    live = stage(bank_of("office", "hall"))
    singly = [live.correct([percept])[0].sources for percept in percepts]
    assert singly != [each.sources for each in percepts]
    assert singly == [each.sources for each in stage(bank_of("office", "hall")).correct(percepts)]


@pytest.mark.parametrize(("gain", "rate"), [(0.01, 16000), (1, 48000)])
def test_gain_and_sample_rate_make_no_difference(gain, rate):
    samples, labels = recording("office", EXAM_DEG, 1)
    corrected = stage(bank_of("office", "hall")).correct(hear(gain * resample_poly(samples, rate // 16000, 1), rate))
    assert error_deg(corrected, labels) < 1.2


@pytest.mark.parametrize(
    ("settings", "named"), [({"mic_spacing": 0.2}, "0.25 m.*0.2 m"), ({"method": "xcorr"}, "xcorr")]
)
def test_a_bank_of_other_hearing_is_refused(settings, named):
    with pytest.raises(InputError, match=named):
        stage(bank_of("office")).correct(hear(np.zeros((2000, 2)), **settings))


def test_one_wrong_lesson_in_nine_spoils_nothing():
    percepts, labels = visit("office", LESSONS_DEG, 0)
    labels = [(start, end, truth + 0.5 * (n % 9 == 0)) for n, (start, end, truth) in enumerate(labels)]
    bank = replace(bank_of(), contexts={}).taught("office", trials_of(percepts, labels))
    percepts, labels = visit("office")
    clean_deg = error_deg(stage(bank_of("office")).correct(percepts), labels)
    assert error_deg(stage(bank).correct(percepts), labels) < clean_deg + 0.5 < 1.7


def test_a_planar_array_is_corrected_all_round():
    array = {"array": "respeaker-6-hat"}
    percepts, labels = visit("office", tuple(range(-176, 180, 16)), 0, **array)
    bank = Bank().for_hearing(percepts[0].geometry.positions_m, "learned").taught("office", trials_of(percepts, labels))
    percepts, labels = visit("office", (177, -100, 35), **array)
    assert error_deg(stage(bank).correct(percepts), labels) < 2 < 4 < error_deg(percepts, labels)


def test_three_places_visited_twice_make_three_models_that_are_used_again():
    taught, used, clock_s = stage(), [], 0.0
    for azimuths_deg, seed in (LESSONS_DEG, 0), (EXAM_DEG, 1):
        for place in "office", "hall", "booth":
            percepts, labels = visit(place, azimuths_deg, seed)
            teach_all(taught, labels, clock_s)
            used.append(taught.correct(later(percepts, clock_s))[-1].context)
            clock_s += percepts[-1].time_s + 1
    assert used[:3] == used[3:] == list(taught.cerebellum.bank.contexts)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
@pytest.mark.parametrize("place", ["hall", "booth"])
def test_the_end_teaches_a_new_places_lessons_to_no_old_context(place, count):
    taught, (percepts, labels) = stage(bank_of("office")), visit(place)
    teach_all(taught, labels[:count])
    taught.correct(percepts)
    taught.finish()
    old, *new = taught.cerebellum.bank.contexts.values()
    assert old == bank_of("office").contexts["office"]
    assert [len(context.trials) for context in new] == [count] * (count > 1)
    percepts, labels = visit("office")
    corrected = stage(taught.cerebellum.bank).correct(percepts)
    assert [during(corrected, label)[-1].context for label in labels] == ["office"] * len(labels)
    assert error_deg(corrected, labels) < 1.2


@pytest.mark.parametrize("count", [3, 4])
def test_the_end_drops_wrong_lessons_and_keeps_a_right_one_that_waited_behind_them(count):
    taught, (percepts, labels) = stage(bank_of("office")), visit("office")
    lessons = [(start, end, truth + 0.4 * (n < 3)) for n, (start, end, truth) in enumerate(labels)]
    teach_all(taught, lessons[:count])
    taught.correct(percepts)
    assert taught.cerebellum.bank == bank_of("office")
    taught.finish()
    assert list(taught.cerebellum.bank.contexts) == ["office"]
    assert [trial.truth_rad for trial in trials_in(taught.cerebellum.bank)[len(LESSONS_DEG) :]] == pytest.approx(
        [truth for _, _, truth in labels[3:count]]
    )


def test_a_full_bank_starts_no_context_and_spoils_none():
    taught = stage(bank_of("office"), max_contexts=1)
    percepts, labels = visit("booth", LESSONS_DEG, 0)
    teach_all(taught, labels[:10])
    taught.correct(percepts)
    taught.finish()
    assert taught.cerebellum.bank == bank_of("office")
    assert taught.cerebellum.learner.full


@pytest.mark.parametrize("settings", [{}, {"context": "office"}])
def test_a_frozen_context_does_not_learn(settings):
    frozen = bank_of("office").with_frozen("office", True)
    percepts, labels = visit("office")
    for bank, learns in (frozen, False), (bank_of("office"), True):
        taught = stage(bank, **settings)
        teach_all(taught, labels)
        taught.correct(percepts)
        taught.finish()
        assert (taught.cerebellum.bank != bank) == learns


def test_a_late_lesson_after_a_turn_is_joined_with_the_sound_of_its_moment():
    percepts, labels = visit("booth")
    motion = PoseBuffer()
    for time_s, pan_rad in (0, 0.2), (3, 0.2), (3.3, 1.0), (20, 1.0):
        motion.pan.add(time_s, pan_rad)
    taught = stage()
    taught.correct(posed(percepts, motion))
    taught.teach(Lesson(2.0, math.pi - labels[0][2]))  # The mirror image behind a pair is the same lesson.
    taught.teach(Lesson(0.5, 0.3))  # silence
    (trial,) = trials_in(taught.cerebellum.bank)
    assert trial.truth_rad == pytest.approx(labels[0][2])
    assert math.asin(trial.tdoa) == pytest.approx(labels[0][2], abs=0.03)


def test_nothing_is_learned_over_the_motors_or_from_a_teacher_who_watches_another_source():
    percepts, labels = visit("booth")
    turning = PoseBuffer()
    turning.pan.add(0, 0)
    turning.pan.add(10, 2)
    elsewhere = [(start, end, truth - math.copysign(1.2, truth)) for start, end, truth in labels]
    for motion, lessons, learns in (
        (turning, labels, False),
        (PoseBuffer(), elsewhere, False),
        (PoseBuffer(), labels, True),
    ):
        taught = stage()
        teach_all(taught, lessons)
        taught.correct(posed(percepts, motion))
        taught.finish()
        assert bool(taught.cerebellum.bank.contexts) == learns


def test_a_loop_of_a_bag_repeats_its_results():
    percepts, _ = visit("office")
    taught = stage(bank_of("office", "hall"))
    first, second = (bearings(taught.correct(percepts)).tolist() for _ in range(2))
    assert first == second != bearings(percepts).tolist()


def test_the_papers_method_needs_the_teacher_to_choose():
    percepts, labels = visit("hall")
    taught = stage(bank_of("office", "hall"), method="baxendale", learn=False)
    teach_all(taught, labels[1:2])
    corrected = taught.correct(percepts)
    assert during(corrected, labels[0])[-1].context == ""
    assert corrected[-1].context == "hall"
    assert error_deg(corrected, labels[3:]) < 2.5 < 4 < error_deg(corrected, labels[:1])


def test_the_taught_error_and_the_contexts_named_in_places_that_change_unannounced():
    """Scored as `audioloc evaluate` does it, behind the tracker."""
    pipeline = Pipeline(Config().changed(azimuth={"mic_spacing": 0.25}), bank_of("office", "hall", "booth"))
    parts, labels = [], []
    for place in "hall", "booth", "office":
        samples, own = recording(place, EXAM_DEG, 1)
        from_s = sum(map(len, parts)) / 16000
        labels += [Label(from_s + start_s, from_s + end_s, truth_rad, place) for start_s, end_s, truth_rad in own]
        parts.append(samples)
    audio = Audio(0.0, 16000, np.concatenate(parts))
    trace = Tracer(pipeline.run([audio]), len(audio.samples) / 16000).whole()
    found = compare(trace, labels)
    assert found.heard.mean() > 0.95  # At the other ticks the last talker's bearing stands, whatever was taught.
    assert abs(found.error_deg[found.heard]).mean() < 0.5  # as docs/cerebellum.md has it in the measured rooms
    assert found.contexts == {(place, place): len(EXAM_DEG) for place in ("hall", "booth", "office")}


@pytest.mark.parametrize("method", ["mosaic", "baxendale"])
def test_the_maps_peak_is_corrected_with_the_source(method):
    percepts, labels = visit("office")
    corrected = stage(bank_of("office"), method=method).correct(percepts)
    for label in labels:
        pairs = zip(during(percepts, label), during(corrected, label), strict=True)
        offsets_deg = np.degrees(
            [
                [step.geometry.grid_rad[step.map.argmax()] - step.sources[0].instant_rad for step in pair]
                for pair in pairs
                if pair[0].sources[0].strength > 3
            ]
        )
        assert np.median(abs(offsets_deg), 0) == pytest.approx(0, abs=1)
    assert error_deg(corrected, labels) < error_deg(percepts, labels) - 3  # so a map left alone would be that far off


def test_the_fields_that_are_not_corrected_pass_through():
    percepts = [replace(each, clipping=True, tentative=True, pose=Pose(1.0)) for each in visit("office")[0]]
    for raw, each in zip(percepts, stage(bank_of("office")).correct(percepts), strict=True):
        changed = {name: getattr(each, name) for name in ("sources", "map", "context", "responsibilities")}
        assert replace(raw, spectrum=None, **changed) == each
        assert [replace(source, azimuth_rad=0, instant_rad=0, overshoot=0) for source in raw.sources] == [
            replace(source, azimuth_rad=0, instant_rad=0) for source in each.sources
        ]


def test_a_bank_from_elsewhere_leaves_a_solid_head_its_own_correction():
    percepts = hear(after(1.5, talker(40, room=Room(head_radius_m=0.092), mic_spacing=0.184)))
    untaught, taught = (bearings(stage(bank).correct(percepts), 2.5) for bank in (None, bank_of("attic")))
    assert abs(np.median(untaught) - np.median(bearings(percepts, 2.5))) > 3
    assert taught == pytest.approx(untaught, abs=0.2)


def test_a_fit_that_echoes_have_misled_corrects_nothing():
    truths_deg = range(-57, 58, 3)
    trials = [
        made_up(deg, deg / 2 if number % 5 < 2 else deg + 9 * (-1) ** number) for number, deg in enumerate(truths_deg)
    ]
    tdoas = np.sin(np.radians([-40, 20, 40]))
    assert np.degrees(fit_inverse_model(trials, MANIFOLD).angles(tdoas)) == pytest.approx([-40, 20, 40], abs=1)
