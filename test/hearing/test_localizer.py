import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import RATE, after, bearings, hear, hissing, placed, rig, sourced, talker
from scipy.signal import fftconvolve, resample_poly

from audioloc_ros.angles import wrap
from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio
from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.settings import ARRAYS, METHODS, HearingSettings
from audioloc_ros.simulation import music, sounds
from audioloc_ros.simulation.room import Room

ANECHOIC = Room(rt60_s=0)


def noise(seconds, seed=0):
    return sounds.hiss(seconds, RATE, np.random.default_rng(seed))


@pytest.mark.parametrize("azimuth", [-60, -12, 33])
def test_finds_a_talker_in_a_room(azimuth):
    found = bearings(hear(talker(azimuth)), 0.2)
    assert len(found) > 45
    assert abs(found - azimuth).mean() < 2.5


@pytest.mark.parametrize("method", METHODS)
def test_a_sound_that_reaches_channel_0_first_is_on_the_left(method):
    sound = noise(0.5)
    found = bearings(hear(0.1 * np.c_[sound[5:], sound[:-5]], method=method), 0.3)
    assert found == pytest.approx(np.degrees(np.arcsin(343.2 * 5 / RATE / 0.25)), abs=0.3)


def test_the_papers_method_gives_whole_samples_and_gcc_phat_what_lies_between():
    samples = hissing(placed(noise(0.5), 12.3, ANECHOIC))
    lags = np.sin(np.radians(bearings(hear(samples, method="xcorr")))) * 0.25 / 343.2 * RATE
    assert lags == pytest.approx(np.round(lags), abs=0.01)
    assert bearings(hear(samples, method="gcc-phat")) == pytest.approx(12.3, abs=0.2)


@pytest.mark.parametrize(("spacing", "tolerance"), [(0.04, 7), (0.12, 2.5), (0.5, 1)])
def test_any_spacing_needs_no_other_setting(spacing, tolerance):
    found = bearings(hear(talker(-40, mic_spacing=spacing), mic_spacing=spacing), 0.3)
    assert np.median(found) == pytest.approx(-40, abs=tolerance)


@pytest.mark.parametrize("rate", [44100, 48000, 96000])
def test_the_sample_rate_makes_no_difference(rate):
    samples = talker(50)
    fast, slow = hear(resample_poly(samples, rate, RATE), rate), hear(samples)
    assert [each.time_s for each in fast] == pytest.approx([each.time_s for each in slow], abs=2e-4)
    assert bearings(fast, 0.2) == pytest.approx(bearings(slow, 0.2), abs=1)


@pytest.mark.parametrize(("gain", "offset"), [(0.01, 0), (1, 0.2), (0.01, [0.1, -0.05])])
def test_gain_and_dc_offset_make_no_difference(gain, offset):
    samples = talker(-25)
    assert bearings(hear(gain * samples + offset), 0.2) == pytest.approx(bearings(hear(samples), 0.2), abs=1)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=6)
@given(sizes=st.lists(st.integers(40, 9000), min_size=1, max_size=5))
def test_how_the_audio_is_cut_changes_no_bit(method, sizes):
    samples, hearing, pieces, start = talker(20), Localizer(rig(method=method)), [], 0
    while start < len(samples):
        sizes = sizes[1:] + sizes[:1]
        pieces += hearing.hear(Audio(start / RATE, RATE, samples[start : start + sizes[0]]))
        start += sizes[0]
    whole = hear(samples, method=method)
    assert len(bearings(whole)) > 10
    assert [(each.sources, each.tentative) for each in pieces] == [(each.sources, each.tentative) for each in whole]
    assert [each.time_s for each in pieces] == pytest.approx([each.time_s for each in whole], abs=1e-9)


@pytest.mark.parametrize("make", [sounds.voice, sounds.hiss, sounds.claps])
def test_a_clip_of_100_ms_gets_a_bearing(make):
    found = bearings(hear(hissing(placed(make(0.1, RATE, np.random.default_rng(3)), 35))))
    assert found[-1] == pytest.approx(35, abs=3)


def test_clips_of_a_drones_buzz_are_placed_about_as_often_as_by_plain_gcc():
    rng, right = np.random.default_rng(0), {"learned": 0, "gcc-phat": 0}
    for azimuth in range(-60, 61):
        clip = placed(music.propeller(1, RATE, rng), azimuth, Room(rt60_s=0.5))[-RATE // 10 :]
        for method in right:
            sources = hear(hissing(clip, clip.std() / 10), method=method)[-1].sources
            right[method] += bool(sources) and abs(np.degrees(sources[0].azimuth_rad) - azimuth) < 5
    assert right["learned"] >= 0.9 * right["gcc-phat"] > 60


@pytest.mark.parametrize("kind", ["hiss", "shared hiss", "fan", "zeros"])
def test_steady_noise_is_no_source(kind):
    rng = np.random.default_rng(5)
    own = rng.standard_normal((12 * RATE, 2))
    samples = {
        "hiss": 0.02 * own,
        "shared hiss": 0.02 * (noise(12)[:, None] + 0.3 * own),
        "fan": hissing(placed(sounds.fan(12, RATE, rng), 40)),
        "zeros": 0 * own,
    }[kind]
    assert not sourced(hear(samples), 3)


@pytest.mark.parametrize(("options", "followed_s"), [({}, 10), ({"background_time": 3}, 2.5)])
def test_a_new_steady_sound_is_followed_and_then_becomes_background(options, followed_s):
    percepts = hear(hissing(after(2, placed(noise(followed_s + 7), -30))), **options)
    followed = [each for each in percepts if 2.1 < each.time_s < 2 + followed_s]
    assert len(bearings(followed)) == len(followed)
    assert bearings(followed) == pytest.approx(-30, abs=2)
    assert not sourced(percepts, followed_s + 7)


@pytest.mark.parametrize("hertz", [300, 1000, 2500, 6000])
@pytest.mark.parametrize("room", [ANECHOIC, Room()])
@pytest.mark.parametrize("start_s", [-1, 2])
def test_a_tone_gives_no_confident_wrong_bearing(hertz, room, start_s):
    times_s = np.arange(6 * RATE) / RATE - 1
    tone = np.sin(2 * np.pi * hertz * times_s) * np.clip((times_s - start_s) / 0.02, 0, 1)
    percepts = hear(hissing(placed(tone, 50, room)[RATE:], 1e-5))
    wrong = [source for each in percepts for source in each.sources if abs(np.degrees(source.azimuth_rad) - 50) > 5]
    assert all(source.confidence < 0.5 for source in wrong)


def test_two_talkers_are_both_found():
    percepts = hear(talker(-35, 4, seed=1) + talker(20, 4, seed=2))
    for azimuth in (-35, 20):
        listed = [any(abs(np.degrees(found.azimuth_rad) - azimuth) < 5 for found in each.sources) for each in percepts]
        assert np.mean(listed) > 0.7


@pytest.mark.parametrize("array", [name for name, (_, places) in ARRAYS.items() if len(places) > 4])
@pytest.mark.parametrize("azimuth", [-120, 180])
def test_planar_presets_hear_all_round_on_their_own_channels(array, azimuth):
    heard = talker(azimuth, 1, array=array)
    samples = np.zeros((len(heard), 8))
    samples[:, np.subtract(ARRAYS[array][0], 1)] = heard
    errors = wrap(np.radians(bearings(hear(samples, array=array), 0.2) - azimuth))
    assert np.degrees(abs(errors)).mean() < 2.5


def test_a_line_that_points_forward_hears_its_own_half():
    places = (0.1, 0, 0, 0, -0.1, 0)
    found = bearings(hear(talker(-60, 1, mic_positions=places), mic_positions=places), 0.2)
    assert abs(found) == pytest.approx(60, abs=2)


@pytest.mark.parametrize("azimuth", [-87, 88])
def test_each_step_of_a_clear_sound_is_placed_near_the_end_of_the_line(azimuth):
    sound = placed(sounds.hiss(0.5, RATE, np.random.default_rng(0)), azimuth, Room(rt60_s=0))
    instants_rad = [each.sources[0].instant_rad for each in hear(hissing(after(1.5, sound))) if each.sources]
    assert np.degrees(np.median(instants_rad)) == pytest.approx(azimuth, abs=1)


def test_the_speed_of_sound_follows_the_temperature():
    samples = hissing(placed(noise(0.5), 60, ANECHOIC, temperature=-30))
    assert bearings(hear(samples, temperature=-30))[-1] == pytest.approx(60, abs=0.5)
    assert bearings(hear(samples))[-1] > 68


def test_no_frame_spans_a_gap_and_time_going_back_starts_afresh():
    samples, hearing = talker(10), Localizer(rig())
    first = hearing.hear(Audio(0.0, RATE, samples[:8100]))
    assert hearing.hear(Audio(0.6, RATE, samples[9600:]))[0].time_s == pytest.approx(0.648)
    again = hearing.hear(Audio(0.0, RATE, samples[:8100]))
    assert len(bearings(first)) > 10
    assert [each.sources for each in again] == [each.sources for each in first]


def test_stamps_that_come_in_bursts_are_not_gaps():
    samples, hearing = talker(10), Localizer(rig())
    chunks = [Audio(index // 4 * 0.04, RATE, samples[index * 160 :][:160]) for index in range(200)]
    assert sum(len(hearing.hear(chunk)) for chunk in chunks) >= 60


@pytest.mark.parametrize(("rate", "channels", "cause"), [(4000, 2, "sample rate"), (RATE, 65, "65 channels")])
def test_input_past_the_limits_is_refused(rate, channels, cause):
    with pytest.raises(InputError, match=cause):
        hear(np.zeros((100, channels)), rate)


def test_a_planar_array_finds_a_talker_well_above_it():
    geometry, _ = microphones(HearingSettings(array="respeaker-4-hat"))
    for seed, azimuth in enumerate(range(-160, 180, 45)):
        response = Room(head_m=(2.7, 2.3, 0.3)).response(geometry, np.radians(azimuth), 1.3, RATE, height_m=1.3)
        voice = sounds.voice(1, RATE, np.random.default_rng(seed))
        samples = hissing(0.03 * fftconvolve(voice[:, None], response, axes=0))
        assert np.median(bearings(hear(samples, array="respeaker-4-hat"))) == pytest.approx(azimuth, abs=3)


def test_a_fan_that_is_switched_off_leaves_no_ghost():
    fan = np.r_[sounds.fan(4, RATE, np.random.default_rng(0)), np.zeros(2 * RATE)]
    percepts = hear(hissing(placed(fan, 40, ANECHOIC)))
    assert bearings(percepts)[0] == pytest.approx(40, abs=3)
    later = [each for each in percepts if each.time_s > 4.1]
    assert all(source.confidence < 0.7 for each in later for source in each.sources)
    assert not sourced(later, 5)


@pytest.mark.parametrize(("snr_db", "bound_deg"), [(20, 1.5), (5, 3.5)])
def test_the_headline_accuracy_holds(snr_db, bound_deg):
    """The bounds are the manual's figures for quiet and for noise, 0.9 and 2.9 degrees, with 0.6 to spare."""
    rng, errors = np.random.default_rng(0), []
    all_round = sum(placed(sounds.hiss(3.5, RATE, rng, 0.3), place) for place in range(-170, 180, 45))
    for azimuth in range(-60, 61, 15):
        voice = placed(sounds.voice(1.5, RATE, rng), azimuth)
        samples = after(2, voice) + all_round * (voice.std() / all_round.std() * 10 ** (-snr_db / 20))
        found = bearings(hear(hissing(samples)), 2.2)
        assert len(found) > 30
        errors += list(abs(found - azimuth))
    assert np.mean(errors) < bound_deg


@pytest.mark.parametrize("azimuth", [-70, 60])
def test_a_delay_beyond_the_stated_spacing_is_measured_and_doubted(azimuth):
    sources = [each.sources[0] for each in sourced(hear(talker(azimuth), mic_spacing=0.175), 0.2)]
    tdoas = [np.sin(source.azimuth_rad) * (1 + source.overshoot) for source in sources]
    assert np.median(tdoas) == pytest.approx(np.sin(np.radians(azimuth)) * 0.25 / 0.175, abs=0.02)
    assert np.mean([source.confidence < 0.5 for source in sources]) > 0.8
