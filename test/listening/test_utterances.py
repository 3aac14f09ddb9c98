from functools import cache

import numpy as np
import pytest
from scenes import RATE, hissing, placed
from scipy.signal import resample_poly, stft

import audioloc_ros
from audioloc_ros.angles import unit_vectors
from audioloc_ros.config import Config
from audioloc_ros.events import Audio, Pan
from audioloc_ros.hearing.geometry import Geometry, microphones
from audioloc_ros.listen_pipeline import UtterancePipeline
from audioloc_ros.listening.extraction import Seating, alone, among_others
from audioloc_ros.listening.spectra import analysed
from audioloc_ros.simulation import sounds
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.world import Emitter, World

PAIR = Config().changed(azimuth={"mic_spacing": 0.25})
CIRCLE = {"mic_spacing": 0.0, "mic_positions": tuple(np.ravel([(np.cos(a), np.sin(a)) for a in range(6)]) / 20)}


def spoken(start_s, end_s, length_s, seed):
    sound = sounds.voice(end_s - start_s, RATE, np.random.default_rng(seed))
    return np.pad(sound, (round(start_s * RATE), round(length_s * RATE)))[: round(length_s * RATE)]


@cache
def turns():
    """A, then B at once, then A after a lull."""
    spans = ((1.5, 3, 40), (3.2, 4.7, -30), (8, 9.5, 40))
    return hissing(sum(placed(spoken(*span, 11, seed), deg) for seed, (*span, deg) in enumerate(spans))), spans


def found(samples, config=PAIR, size=10**9, rate=RATE):
    chunks = [Audio(at / rate, rate, samples[at : at + size]) for at in range(0, len(samples), size)]
    return list(UtterancePipeline(config).run(chunks))


def preference_db(utterance, wanted, unwanted):
    """Its power in the bins that are the wanted talker's, over that in the other's, against the dry mixture's."""
    span = slice(round(utterance.start_s * RATE), round(utterance.end_s * RATE))
    heard, own, other = (
        abs(stft(each, nperseg=1024)[2]) ** 2 for each in (utterance.samples, wanted[span], unwanted[span])
    )
    bins = own > 10 * other, other > 10 * own
    return 10 * np.log10(heard[bins[0]].sum() / own[bins[0]].sum() * other[bins[1]].sum() / heard[bins[1]].sum())


@pytest.mark.parametrize("rate", [16000, 44100])
def test_each_turn_is_one_whole_utterance_within_a_second_of_its_end(rate):
    samples, spans = turns()
    utterances = found(resample_poly(samples, rate, RATE).astype(np.float32), rate=rate)
    assert [each.id for each in utterances] == [utterances[0].id, utterances[1].id, utterances[0].id]
    assert utterances[0].id != utterances[1].id
    for each, (start_s, end_s, azimuth_deg) in zip(utterances, spans, strict=True):
        assert start_s - 0.35 < each.start_s < start_s - 0.02
        assert end_s - 0.05 < each.end_s < each.time_s < end_s + 0.8
        assert (each.azimuth_deg, each.overlapped) == (pytest.approx(azimuth_deg, abs=4), False)
        raw = samples[round(each.start_s * RATE) :][: len(each.samples), 0]
        assert np.corrcoef(raw, each.samples)[0, 1] > 0.8
        assert 0.7 < each.samples.std() / raw.std() < 1.2


def test_a_quick_answer_between_two_turns_overlaps_neither():
    spans = ((1.5, 3, 40), (3.4, 5.4, -30), (5.7, 7, 40))
    room = Room(rt60_s=0.25)
    samples = hissing(sum(placed(spoken(*span, 8, seed), deg, room) for seed, (*span, deg) in enumerate(spans)))
    assert [each.overlapped for each in found(samples)] == [False] * 3


def test_how_the_audio_is_cut_makes_no_difference():
    whole, pieces = found(turns()[0]), found(turns()[0], size=333)
    assert len(whole) == len(pieces) == 3
    for one, other in zip(whole, pieces, strict=True):
        assert one.start_s == pytest.approx(other.start_s)
        assert one.samples == pytest.approx(other.samples, abs=1e-6)


@pytest.mark.parametrize("rig", [{"mic_spacing": 0.25}, CIRCLE], ids=["pair", "six"])
def test_two_who_speak_at_once_come_out_apart(rig):
    voices = {45: spoken(1.5, 7, 8, 3), -35: spoken(2.5, 7, 8, 4)}
    samples = hissing(sum(placed(voice, deg, **rig) for deg, voice in voices.items()))
    utterances = list(audioloc_ros.utterances(samples, RATE, **rig))
    assert len({each.id for each in utterances}) == 2
    for deg, other in ((45, -35), (-35, 45)):
        own = max((each for each in utterances if abs(each.azimuth_deg - deg) < 10), key=lambda each: len(each.samples))
        assert own.overlapped
        assert own.end_s - own.start_s > 4
        assert preference_db(own, voices[deg], voices[other]) > 8


def test_a_talker_is_separated_though_the_head_turns_to_them():
    config, voices = PAIR.changed(azimuth=CIRCLE), [spoken(2, 7, 8, 3), spoken(0.5, 8, 8, 4)]
    emitters = [Emitter(voices[0], lambda _: 0.7), Emitter(0.7 * voices[1], lambda _: -0.4)]
    world, events = World(Room(), microphones(config.azimuth)[0], RATE, emitters), []
    for step in range(125):
        pan_rad = float(np.interp(step * 0.064, [2.4, 2.9], [0, 0.7]))
        events += [Pan((step + 1) * 0.064, pan_rad), world.render(1024, pan_rad)]
    own = [each for each in UtterancePipeline(config).run(events) if abs(each.azimuth_in_base_rad - 0.7) < 0.15]
    assert sum(len(each.samples) for each in own) > 4.5 * RATE
    assert preference_db(max(own, key=lambda each: len(each.samples)), *voices) > 8


def test_speech_with_no_pause_is_cut_and_none_of_it_is_lost():
    utterances = found(hissing(placed(spoken(1, 11, 12, 0), 20)), PAIR.changed(separator={"longest": 4}))
    spans_s = np.array([(each.start_s, each.end_s) for each in utterances])
    assert np.diff(spans_s).max() < 4.4
    assert spans_s[1:, 0] == pytest.approx(spans_s[:-1, 1], abs=0.001)
    assert (spans_s[0, 0] < 1, spans_s[-1, 1] > 11) == (True, True)


def test_a_lone_talker_is_cleared_of_a_fan_which_is_no_utterance():
    fan = hissing(placed(0.5 * sounds.fan(6, RATE, np.random.default_rng(0)), 35, Room(rt60_s=0.2)))
    talker = placed(spoken(3, 5, 6, 1), -30, Room(rt60_s=0.2))
    (utterance,) = found((talker + fan).astype(np.float32))
    lead_in = utterance.samples[160 : round((2.95 - utterance.start_s) * RATE)]
    assert lead_in.std() / utterance.samples.std() < 0.6 * fan.std() / (talker + fan)[3 * RATE : 5 * RATE].std()


@pytest.mark.parametrize("second_s", [600.0, -600.0])
def test_a_step_of_the_clock_ends_the_utterance_and_loses_none(second_s):
    part = turns()[0][: round(2.8 * RATE)]
    utterances = list(UtterancePipeline(PAIR).run([Audio(0.0, RATE, part), Audio(second_s, RATE, part)]))
    assert [each.end_s for each in utterances] == pytest.approx([2.8, second_s + 2.8], abs=0.1)
    assert min(each.samples.std() for each in utterances) > 0.5 * part[24000:].std()


@pytest.mark.parametrize("gains", [(0, 0), (1, 0), (1, 1), (1e-9, 1e-9), (1e4, 1e4)])
@pytest.mark.parametrize("talkers", [2, 3])
def test_silent_dead_and_copied_microphones_give_finite_sound(gains, talkers):
    spectra = analysed(spoken(0.5, 2, 2, 0)[:, None] * np.float32(gains))
    frames = spectra.shape[2]
    azimuths_rad = np.tile(np.arange(talkers)[:, None] / 2, frames)
    seating = Seating(
        [1, 2, 3][:talkers],
        Geometry.pair(0.25),
        np.zeros((frames, 2)),
        unit_vectors(azimuths_rad.T, 0.0).T,
        azimuths_rad == 0,
    )
    for voice in (alone(spectra), among_others(spectra, seating, 0)[0]):
        assert np.linalg.norm(voice) <= 2 * np.linalg.norm(spectra)
