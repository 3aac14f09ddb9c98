from functools import cache

import numpy as np
import pytest
from scenes import RATE, ROOM, after, bearings, hear, hissing, placed, rig, sourced, talker
from scipy.signal import fftconvolve, resample_poly

from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio
from audioloc_ros.hearing.echo.canceller import EchoCanceller
from audioloc_ros.hearing.echo.loudspeaker import Loudspeaker
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import Percept, Source
from audioloc_ros.pose import Pose
from audioloc_ros.simulation import sounds


@cache
def barge_in(delay_s=0.05):
    """The robot talks for 10 s, distorting. Someone at -40° is 20 dB quieter, from 7 s on. Channel 3 is sent."""
    sent = sounds.voice(10, RATE, np.random.default_rng(5))
    played = np.pad(np.tanh(sent / 8), (round(delay_s * RATE), 0))
    echo = fftconvolve(played[:, None], ROOM.response(Geometry.pair(0.25), 0.4, 0.2, RATE), axes=0)[: len(sent)]
    person = 0.2 * placed(sounds.voice(3, RATE, np.random.default_rng(6)), -40)
    return np.c_[hissing(after(7, person) + echo * (10 * person.std() / echo.std()), 1e-4), np.float32(0.05 * sent)]


def cancelled(samples, size=10**9, rate=RATE):
    canceller = EchoCanceller([0, 1], [2])
    return [canceller.cancel(Audio(at / rate, rate, samples[at : at + size])) for at in range(0, len(samples), size)]


@pytest.mark.parametrize(("delay_s", "rate"), [(0.0, 16000), (0.2, 16000), (0.05, 44100)])
def test_hears_the_person_and_never_the_robot(delay_s, rate):
    percepts = hear(resample_poly(barge_in(delay_s), rate, RATE), rate, reference_channels=(3,))
    assert not [each for each in sourced(percepts, 2) if each.time_s < 7]
    found = bearings(percepts, 7.3)
    assert len(found) > 60
    assert np.mean(abs(found + 40) < 8) > 0.9


def test_with_no_reference_that_scene_is_the_robots():
    assert np.mean(abs(bearings(hear(barge_in()), 7.3) + 40) < 8) < 0.5


def test_how_the_audio_is_cut_makes_no_difference_and_no_step_waits():
    samples = barge_in()[: 3 * RATE].copy()
    (whole,), pieces = cancelled(samples), cancelled(samples, 128)
    assert np.array_equal(whole.samples, np.concatenate([each.samples for each in pieces]))
    ends = {round(each.time_s * RATE) + len(each.samples) for each in pieces if len(each.samples)}
    assert {round(each.time_s * RATE) for each in hear(samples)} <= ends
    assert np.array_equal(samples, barge_in()[: 3 * RATE])


def test_a_silent_reference_changes_nothing():
    samples = np.pad(talker(30), ((0, 0), (0, 1)))
    (audio,) = cancelled(samples)
    assert len(audio.samples) > len(samples) - 512
    assert np.array_equal(audio.samples, samples[: len(audio.samples)])


def test_samples_that_are_not_finite_do_not_stay_in_the_filter():
    samples = barge_in().copy()
    samples[2 * RATE, 0], samples[3 * RATE, 2] = np.nan, np.inf
    percepts = hear(samples, reference_channels=(3,))
    assert [each for each in percepts if "not finite" in each.fault]
    assert np.median(bearings(percepts, 7.3)) == pytest.approx(-40, abs=5)


def test_a_reference_must_be_there_and_be_no_microphone_but_a_presets_may_be_absent():
    assert "need channel 3" in hear(talker(30), reference_channels=(3,))[0].fault
    with pytest.raises(InputError, match="channel 2 is a microphone's"):
        rig(reference_channels=(2,))
    preset = {"mic_spacing": 0.0, "array": "respeaker-usb"}
    assert rig(**preset).references == [5]
    five = np.pad(talker(30, **preset), ((0, 0), (1, 0)))
    assert np.median(bearings(hear(five, **preset))) == pytest.approx(30, abs=5)


@pytest.mark.parametrize("on_head", [True, False])
def test_the_loudspeaker_is_ignored_while_the_robot_speaks_wherever_it_is_mounted(on_head):
    loudspeaker = Loudspeaker()

    def passes(azimuth_rad, pan_rad, level_db=-20):
        source = Source(azimuth_rad, 1, azimuth_rad, 10, 1, level_db=level_db)
        percept = Percept(0.0, Geometry.pair(0.25), [source], np.zeros(181), pose=Pose(pan_rad, 0, pan_rad))
        loudspeaker.screen(percept)
        return bool(percept.sources)

    assert passes(0.3, 0)
    loudspeaker.speaking = True
    pans_rad = np.r_[np.zeros(30), np.full(30, 0.8)]
    assert not any(passes(0.3 - pan_rad * (not on_head), pan_rad) for pan_rad in pans_rad)
    assert passes(0.3 - 0.8 * on_head, 0.8, -35)
    loudspeaker.speaking = False
    afterward = [passes(0.3 - 0.8 * (not on_head), 0.8) for _ in range(30)]
    assert (afterward[0], afterward[-1]) == (False, True)
