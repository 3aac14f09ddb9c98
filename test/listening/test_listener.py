import numpy as np
import pytest
from scenes import RATE, after, hissing, placed
from scipy.signal import resample_poly

from audioloc_ros.config import Config
from audioloc_ros.events import Audio
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.stft import CrossPower
from audioloc_ros.listen_pipeline import listen_to
from audioloc_ros.listening.floor import Floor
from audioloc_ros.listening.listener import Listener
from audioloc_ros.listening.settings import ListenerSettings
from audioloc_ros.simulation import sounds
from audioloc_ros.tracking.tracks import Track, Tracks

PAIR = Config().changed(azimuth={"mic_spacing": 0.25})


def listened(samples, **settings):
    pieces = list(listen_to([Audio(0.0, RATE, samples.astype(np.float32))], PAIR.changed(listener=settings)))
    mono = np.concatenate([audio.samples[:, 0] for audio, _ in pieces])
    return mono[: len(samples)], np.array([(audio.time_s, active) for audio, active in pieces])


def gain_db(wanted, unwanted, **settings):
    plus, minus = (listened(wanted + sign * unwanted, **settings)[0][3 * RATE :] for sign in (1, -1))
    return 10 * np.log10(
        (plus + minus).var() / (plus - minus).var() * unwanted[3 * RATE :].var() / wanted[3 * RATE :].var()
    )


def test_beats_delay_and_sum_against_a_fan_and_flags_the_talker():
    rng = np.random.default_rng(0)
    talker = after(2.5, placed(sounds.voice(2.5, RATE, rng), -30))
    fan = hissing(placed(0.5 * sounds.fan(5, RATE, rng), 35))
    assert gain_db(talker, fan) > max(6, 2 * gain_db(talker, fan, beam="delay-and-sum"))
    times_s, active = listened(talker + fan)[1].T
    assert not active[(times_s > 2) & (times_s < 2.4)].any()
    assert active[times_s > 2.7].mean() > 0.9


@pytest.mark.parametrize("rate", [16000, 44100, 48000])
def test_passes_a_sound_unchanged_in_step_and_within_50_ms(rate):
    sound = sum(0.1 * np.sin(2 * np.pi * hertz * np.arange(RATE) / RATE) for hertz in (310, 1720))
    samples = np.tile(resample_poly(sound, rate, RATE)[:, None], 2).astype(np.float32)
    listener, pieces = Listener(ListenerSettings(), Geometry.pair(0.25), [0, 1]), []
    for start in range(0, rate, rate // 100):
        if mono := listener.listen(Audio(start / rate, rate, samples[start : start + rate // 100])):
            pieces.append(mono.samples[:, 0])
            assert start / rate + 0.01 - mono.time_s < 0.05
    assert np.concatenate(pieces)[800:15000] == pytest.approx(sound[800:15000], abs=0.012)


@pytest.mark.parametrize("beam", ["mvdr", "delay-and-sum"])
def test_no_click_when_the_target_leaps(beam):
    tone = np.tile(0.3 * np.sin(2 * np.pi * 500 * np.arange(RATE) / RATE)[:, None], 2).astype(np.float32)
    listener, pieces = Listener(ListenerSettings(beam=beam), Geometry.pair(0.25), [0, 1]), []
    listener.set_noise(CrossPower(np.full((2, 224), 1e5), np.zeros((1, 224), complex)))
    for step in range(30):
        track = Track(step // 3, 1.4 * (step // 3 % 2), 0, 0, 0, 0, 0, 1, True, False)
        listener.follow(Tracks(0.0, 0.0, [track], track))
        pieces.append(listener.listen(Audio(step * 0.032, RATE, tone[step * 512 :][:512])).samples[:, 0])
    mono = np.concatenate(pieces)[1024:]
    assert np.ptp(abs(mono[:12800]).reshape(-1, 64).max(1)) > 0.02  # The beam did move.
    assert abs(np.diff(mono, 2)).max() < 1.3 * abs(np.diff(tone[:, 0], 2)).max()


def test_listens_to_a_track_by_id():
    rng = np.random.default_rng(1)
    first = placed(np.r_[np.zeros(RATE // 2), sounds.voice(5.5, RATE, rng)], -40)
    second = after(2, placed(sounds.voice(4, RATE, rng), 30))
    hiss = hissing(0 * first)
    assert gain_db(first + hiss, second, track=1) > 2
    assert gain_db(first + hiss, second, track=2) < -1


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("second_s", [0.6, -9.0])
def test_the_last_samples_before_a_break_come_out(rate, second_s):
    tone = np.tile(0.1 * np.sin(2 * np.pi * 500 * np.arange(rate // 2) / rate)[:, None], 2).astype(np.float32)
    events = [Audio(0.0, rate, tone), Audio(second_s, rate, tone)]
    pieces = listen_to(events, PAIR.changed(listener={"suppression": 0.0}))
    halves = np.concatenate([audio.samples[:, 0] for audio, _ in pieces]).reshape(2, RATE // 2)
    assert halves[:, -160:].std(1) == pytest.approx([tone.std()] * 2, rel=0.2)


def test_a_talker_finishes_before_the_stream_moves_on_but_a_television_does_not():
    def holders(first_speaks_s):
        floor, ids = Floor(), []
        for step in range(200):
            first = Track(1, 0.5, 0, 0, 0, 0, 0, 1, step / 10 < first_speaks_s, False, speech=1.0)
            second = Track(2, -0.5, 0, 0, 0, 0, 0, 1, True, False, speech=1.0)
            ids.append(floor.holder(Tracks(step / 10, 0.0, [first, second], second if step > 10 else first)).id)
        return ids.index(2) / 10

    assert holders(5) == pytest.approx(5.15, abs=0.11)
    assert holders(20) == pytest.approx(12, abs=0.11)
