"""A sound that is there from the first sample gets a bearing, and moves no motor."""

import numpy as np
import pytest
import soundfile
from scenes import RATE, after, hear, hissing, placed, sourced, talker

from audioloc_ros import locate
from audioloc_ros.config import Config
from audioloc_ros.events import Audio
from audioloc_ros.head.controller import HeadController
from audioloc_ros.head.guard import Guard
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.simulation import sounds
from audioloc_ros.simulation.room import Room


def pans_deg(samples, rate=RATE, **azimuth):
    """Where the head is told to go at each step, and how many steps had a bearing. The microphones stay put."""
    config = Config().changed(azimuth=azimuth or {"mic_spacing": 0.25}, head={"probe": 0})
    guard = Guard(config.head)
    controller, pans, bearings = HeadController(config.head, guard.joints[0]), [], 0
    for estimate in Pipeline(config).step(Audio(0.0, rate, np.asarray(samples, np.float32))):
        controller.follow(estimate.tracks, estimate.tracks.time_s)
        guard.step(controller.goals(estimate.tracks.time_s), estimate.tracks.time_s)
        pans.append(guard.angles_rad[0])
        bearings += estimate.tracks.attended is not None
    return np.degrees(pans), bearings


def fan(azimuth_deg, seconds, rng):
    return placed(sounds.fan(seconds + 1, RATE, rng), azimuth_deg)[RATE:]


@pytest.mark.parametrize("kind", ["hiss", "shared hiss", "fan", "fan after a muted start"])
def test_twenty_starts_on_steady_noise(kind):
    bearings = 0
    for rng in map(np.random.default_rng, range(20)):
        own = 0.01 * rng.standard_normal((4 * RATE, 2))
        samples = own if kind == "hiss" else own[:, :1] + 0.3 * own[::-1]
        if "fan" in kind:
            samples = after(0.06 * ("muted" in kind), fan(rng.uniform(-80, 80), 4, rng) + 0.03 * own)
        pans, heard = pans_deg(samples)
        bearings += heard
        assert not pans.any()
    assert bearings or kind == "hiss"  # Hiss of each microphone's own has no direction.


@pytest.mark.parametrize("azimuth", [{"array": "respeaker-4-hat"}, {"mic_spacing": 0.0575}, {"mic_spacing": 0.25}])
def test_real_air_conditioning(data, azimuth):
    pans, _ = pans_deg(*soundfile.read(data / "recordings/respeaker/air_conditioning.wav"), **azimuth)
    assert len(pans) > 50 and not pans.any()


@pytest.mark.parametrize("start_s", [0, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_a_talker_at_the_start_is_faced_before_the_background_is_known(start_s, seed):
    rng = np.random.default_rng(seed)
    voice = after(start_s, placed(sounds.voice(1.3 - start_s, RATE, rng), -30))
    pans, _ = pans_deg(hissing(voice + 0.2 * fan(50, 1.3, rng)))
    assert pans.max() <= 0
    assert pans[-1] < -20


def test_a_talker_beside_the_steady_sound_is_faced():
    rng = np.random.default_rng(0)
    pans, _ = pans_deg(hissing(0.3 * fan(50, 6, rng) + after(4, placed(sounds.voice(2, RATE, rng), 45))))
    assert not pans[:120].any()
    assert pans[-1] == pytest.approx(45, abs=5)


def test_hiss_gives_no_bearing_even_before_it_is_the_background():
    clips = (0.01 * np.random.default_rng(seed).standard_normal((RATE // 2, 2)) for seed in range(30))
    assert sum(bool(sourced(hear(clip))) for clip in clips) <= 1


def test_the_network_rests_in_steady_noise_and_wakes_for_the_first_syllable():
    percepts = hear(hissing(after(4, talker(30, 0.5))))
    assert not any(each.map.any() for each in percepts if 3 < each.time_s < 4)
    assert sourced(percepts, 3)[0].time_s < 4.1


def test_noise_bursts_under_a_shared_hiss_get_a_track():
    rng = np.random.default_rng(0)
    bursts = placed(rng.standard_normal(8 * RATE) * (np.arange(8 * RATE) % 9000 > 4500), 35, Room(rt60_s=0.15))
    found = locate(hissing(bursts + 1.7 * bursts.std() * rng.standard_normal((8 * RATE, 1))), RATE, mic_spacing=0.25)
    assert np.mean(abs(found.azimuth_deg[found.time_s > 3] - 35) < 4) > 0.4
