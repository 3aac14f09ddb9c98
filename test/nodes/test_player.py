from itertools import cycle, pairwise

import numpy as np
import pytest
from rclpy import create_node
from recordings import (
    AZIMUTH_DEG,
    WILD_NUMBERS,
    at,
    audio_messages,
    bursts,
    impossible_angles,
    joints,
    odometry,
    point,
    rows,
    write_bag,
)
from std_srvs.srv import Trigger

from audioloc_ros.config import Config
from audioloc_ros.io.bag.message_types import stamp_ns
from audioloc_ros.nodes.player import CLOCK, PlayerNode
from audioloc_ros.ros import topics


@pytest.fixture
def bag(tmp_path):
    """It starts at rest, since a sound that only ever turns with the head is taken for the motor."""
    turning = [joints(step / 50, 0.3 * np.sin(max(step - 40, 0) / 25), "neck") for step in range(105)]
    base = [odometry(step / 50, max(step - 40, 0) / 500) for step in range(105)]
    return write_bag(tmp_path / "take.bag", audio_messages(bursts(2)) + turning + base, "ROS1")


@pytest.fixture
def unhurried(monkeypatch):
    """Nodes that fall behind drop no sound, so that the machine's speed decides nothing."""
    monkeypatch.setattr("audioloc_ros.ros.endpoints.MAX_BACKLOG_S", np.inf)


def test_a_replay_with_a_pause_gives_the_offline_bearings(ros, bag, unhurried):
    offline = [float(row["predicted_deg"] or "nan") for row in rows(bag, "--pan-joint", "neck", "--mic-spacing", 0.25)]
    live, clock = ros.listen(topics.TRACKS), ros.listen(CLOCK)
    ros.local("azimuth", mic_spacing=0.25), ros.local("cerebellum"), ros.local("tracker")
    ros.local("player", bag=str(bag), delay=0.3, pan_joint="neck", rate=2.0)
    ros.until(lambda: len(live) > 10, "the first tracks")
    assert ros.call("player/pause", Trigger).success
    ticks = len(clock)
    ros.until(lambda: len(clock) > ticks + 20, "the clock")
    assert clock[-1] == clock[-10]
    assert ros.call("player/resume", Trigger).success
    ros.until(lambda: len(live) == len(offline), "the end of the bag")
    assert np.isfinite(offline).sum() > len(offline) / 2
    heard = np.degrees([each.attended.predicted_in_head_rad if each.attended else np.nan for each in live])
    assert heard == pytest.approx(np.array(offline), abs=0.02, nan_ok=True)
    assert clock[-1].clock.sec == at(2) // 10**9


def test_impossible_angles_kill_no_node_and_turn_nothing(ros, tmp_path, unhurried):
    wild = [each for step in range(20) for each in impossible_angles(step / 10)]
    places = [point(topic, step / 10, 0) for topic in ("truth", "teacher") for step in range(20)]
    for (_, _, place), value in zip(places, cycle(WILD_NUMBERS)):
        place.point.x, place.point.y, place.point.z = value, value, value
    bag = write_bag(tmp_path / "take", audio_messages(bursts(2)) + wild + places)
    steps, live = len(rows(bag, "--mic-spacing", 0.25)), ros.listen(topics.TRACKS)
    ros.local("azimuth", mic_spacing=0.25), ros.local("cerebellum", learn=False), ros.local("tracker")
    ros.local("markers")
    ros.local("player", bag=str(bag), delay=0.3, rate=2.0)
    ros.until(lambda: len(live) == steps, "the end of the bag")
    assert np.degrees(live[-1].attended.azimuth_in_base_rad) == pytest.approx(AZIMUTH_DEG, abs=2)


def test_it_finds_a_remapped_chain(ros, bag, monkeypatch):
    monkeypatch.setattr("audioloc_ros.nodes.player.CHAIN_PATIENCE_S", np.inf)
    audio = ros.listen(topics.AUDIO)
    ros.listen(topics.Topic("/raw", topics.PERCEPT.type, "")), ros.listen(topics.CORRECTED)
    config, remap = Config().changed(player={"bag": str(bag), "delay": 0.3}), ["--ros-args", "-r", "percept:=/raw"]
    ros.executor.add_node(PlayerNode(config=config, context=ros.context, namespace=ros.namespace, cli_args=remap))
    ros.until(lambda: audio, "the sound", patience_s=15)


def test_it_loops_but_holds_while_a_head_could_follow(ros, bag):
    audio, clock = ros.listen(topics.AUDIO), ros.listen(CLOCK)
    ros.listen(topics.PERCEPT), ros.listen(topics.CORRECTED)
    head = create_node("head", namespace=ros.namespace, context=ros.context)
    ros.local("player", bag=str(bag), delay=0.3, loop=True, rate=10.0)
    ros.says("player", "a robot runs in this namespace")
    ros.spin(0.5)
    assert not audio
    head.destroy_node()
    ros.until(lambda: any(later.clock.sec < earlier.clock.sec for earlier, later in pairwise(clock)), "a second lap")
    assert ros.set("player", loop=False).successful  # On a busy machine, endless laps overflow the probe's queue.
    ros.until(lambda: len(audio) >= 200, "two laps")
    assert [stamp_ns(chunk) for chunk in audio[:200]] == [at(step / 50) for step in range(100)] * 2
