import math
from itertools import groupby

import numpy as np
import pytest
from audioloc.srv import WhoSpoke
from hri_msgs.msg import IdsList
from nodes.feeding import Feed, hears, info
from scenes import RATE, after, hissing, talker
from std_msgs.msg import Bool

import audioloc_ros
from audioloc_ros.ros import topics
from audioloc_ros.ros.conversions import header
from audioloc_ros.ros.speech import MICS, ROBOT_SPEAKING, UTTERANCES

TURNS = hissing(np.concatenate([after(1, talker(30, 1)), after(1, talker(-40, 1, 1)), np.zeros((RATE, 2))]))


def started(ros, samples, *nodes, **azimuth):
    ros.local("azimuth", **azimuth)
    for name in ("cerebellum", "tracker", *nodes):
        ros.local(name)
    ros.advertise(topics.AUDIO_INFO).publish(info(channels=samples.shape[1]))
    for topic in (topics.CORRECTED, topics.TRACKS, MICS) if nodes else ():
        ros.advertise(topic)
    return Feed(ros, samples)


def in_step(ros, feed):
    """A tick that never outruns the chain, so that nothing is skipped on a busy machine."""
    tracks = ros.listen(topics.TRACKS)
    began_s = feed.time_s
    return lambda: feed.time_s - (tracks[-1].time_s if tracks else began_s) < 0.3 and feed()


def test_utterances_are_those_offline_and_who_spoke_turns_the_attention_back(ros):
    utterances, tracks = ros.listen(UTTERANCES), ros.listen(topics.TRACKS)
    feed = started(ros, TURNS, "separator")
    began_s, tick = feed.time_s, in_step(ros, feed)
    ros.until(lambda: len(utterances) == 2, "two utterances", tick, patience_s=60)
    for live, offline in zip(utterances, audioloc_ros.utterances(TURNS, RATE, mic_spacing=0.25), strict=True):
        assert (live.id, live.start_s - began_s) == (offline.id, pytest.approx(offline.start_s, abs=1e-3))
        assert np.corrcoef(live.samples[:RATE], offline.samples[:RATE])[0, 1] > 0.999

    span = {"start": header(began_s + 1.2).stamp, "end": header(began_s + 1.9).stamp}
    answer = ros.call("tracker/who_spoke", WhoSpoke, **span, attend_s=5.0)
    assert (answer.id, math.degrees(answer.azimuth_in_base_rad)) == (utterances[0].id, pytest.approx(30, abs=4))
    tracks.clear()
    ros.until(lambda: len(tracks) > 10, tick=tick)
    assert tracks[-1].attended.id == answer.id
    assert "nobody was heard" in ros.call("tracker/who_spoke", WhoSpoke).message


def test_an_utterance_ends_when_the_audio_stops(ros):
    utterances = ros.listen(UTTERANCES)
    feed = started(ros, TURNS, "separator")
    end_s = feed.time_s + 1.8
    ros.until(lambda: feed.time_s > end_s, tick=in_step(ros, feed))
    assert ros.until(lambda: utterances)[0].end_s == pytest.approx(end_s, abs=0.1)


def test_the_voices_of_ros4hri(ros):
    tracked, frames = ros.listen(topics.Topic("/humans/voices/tracked", IdsList, "")), ros.listen(topics.TF)
    tick = in_step(ros, started(ros, TURNS, "separator", "voices"))
    (name,) = ros.until(lambda: tracked and tracked[-1].ids, "a voice", tick)
    flags = ros.listen(topics.Topic(f"/humans/voices/{name}/is_speaking", Bool, ""))
    audio = ros.listen(topics.Topic(f"/humans/voices/{name}/audio", topics.audio_msgs.AudioData, ""))
    ros.until(
        lambda: len(tracked[-1].ids) == 2 and sum(len(each.data) for each in audio) > 2 * RATE, "speech", tick, 60
    )
    assert [value for value, _ in groupby(flag.data for flag in flags)][:2] == [True, False]
    assert np.concatenate([np.frombuffer(each.data, "<i2") for each in audio]).std() > 0.3 * 32768 * talker(30).std()
    frame = next(each for each in frames[-1].transforms if each.child_frame_id == f"voice_{name}")
    at = frame.transform.translation
    assert (frame.header.frame_id, math.degrees(math.atan2(at.y, at.x))) == ("base_link", pytest.approx(30, abs=4))


def test_the_loudspeaker_is_ignored_while_the_robot_says_that_it_speaks(ros):
    percepts = ros.listen(topics.PERCEPT)
    tick, speaking = in_step(ros, started(ros, talker(30))), ros.advertise(ROBOT_SPEAKING)
    speaking.publish(Bool(data=True))
    ros.spin(0.2)
    ros.until(lambda: len(percepts) > 50, tick=tick)
    assert not any(each.sources for each in percepts)
    speaking.publish(Bool(data=False))
    ros.until(hears(percepts, 30), tick=tick)


def test_the_microphones_are_published_without_the_reference_or_its_echo(ros):
    robot, mics = hissing(after(0.5, talker(30))), ros.listen(MICS)
    feed = started(ros, np.c_[robot, robot[:, 0]], reference_channels=(3,))
    ros.until(lambda: len(mics) > 60, tick=in_step(ros, feed))
    samples = np.frombuffer(b"".join(each.audio.data for each in mics), np.float32)
    assert len(samples) == pytest.approx(2 * 512 * len(mics), abs=1024)
    assert samples[-RATE:].std() < 0.3 * robot.std()
