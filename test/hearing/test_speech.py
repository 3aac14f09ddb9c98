"""What a source is said to be: speech or not, how loud, and heard round a head or not."""

import numpy as np
import pytest
import soundfile
from scenes import RATE, after, hear, hissing, placed, sourced, talker
from scipy.signal import fftconvolve

from audioloc_ros import locate
from audioloc_ros.simulation import music, sounds


def foremost(samples, name):
    return np.median([getattr(each.sources[0], name) for each in sourced(hear(samples), 1.5)])


@pytest.mark.parametrize("make", [sounds.claps, sounds.clatter, sounds.fan, music.music, music.propeller])
def test_other_sounds_are_found_and_are_no_speech(make):
    samples = hissing(after(1.5, placed(make(3, RATE, np.random.default_rng(50)), 30)))
    assert np.degrees(foremost(samples, "azimuth_rad")) == pytest.approx(30, abs=3)
    assert foremost(samples, "speech") < 0.5


def test_a_real_voice_is_speech_and_is_followed_through_music(data):
    voice = soundfile.read(sorted((data / "voices").glob("*.*"))[0])[0][: 5 * RATE]
    song = placed(music.music(6.5, RATE, np.random.default_rng(50)), -40)
    found = locate(hissing(after(1.5, placed(voice / voice.std(), 30)) + 0.6 * song), RATE, mic_spacing=0.25)
    at_talker = abs(found.azimuth_deg - 30) < 5
    loud = np.square(voice).reshape(50, -1).mean(1) > voice.var() / 10
    speaking_s = 1.7 + np.flatnonzero(loud[:-2] & loud[1:-1]) / 10
    assert at_talker[np.searchsorted(found.time_s, speaking_s[speaking_s > 2])].mean() > 0.95
    assert np.median(found.speech[at_talker]) > 0.5


@pytest.mark.parametrize("gain", [1, 0.1])
def test_the_level_is_the_sounds_own(gain):
    samples = gain * placed(sounds.hiss(2, RATE, np.random.default_rng(0)), 30)
    level_db = foremost(hissing(after(1.5, samples), 1e-5), "level_db")
    assert level_db == pytest.approx(20 * np.log10(samples.std()), abs=3)


@pytest.mark.parametrize("azimuth", [-45, 30])
def test_a_dummy_head_gets_its_true_angle_untaught(data, azimuth):
    response = soundfile.read(data / f"rooms/room_a/{azimuth:+04d}.wav")[0]
    voice = soundfile.read(data / "speech/150-126107-0000.flac")[0][:64000, None]
    found = locate(hissing(fftconvolve(voice, response, axes=0), 1e-5), RATE, mic_spacing=0.25)
    assert np.nanmedian(found.azimuth_deg) == pytest.approx(azimuth, abs=3)


def test_an_open_pair_with_unequal_microphones_is_no_head():
    percepts = sourced(hear(talker(40, 4) * [1, 0.3]))
    assert percepts and not any(each.solid_head for each in percepts)
