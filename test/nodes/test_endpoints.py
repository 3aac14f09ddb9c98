"""Backlogs, delivery within one process, and the work that must not depend on the diagnostics' timer."""

import threading
import time
from functools import partial

import pytest
from nodes.feeding import Feed, chunk, hears, info, talker
from nodes.following import TALKER
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from audioloc_ros.hearing.percept import STEP_S, Percept
from audioloc_ros.nodes.markers import MARKERS
from audioloc_ros.ros import topics
from audioloc_ros.ros.conversions import header
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.endpoints import Publisher, Subscription
from audioloc_ros.ros.runner import running


class Loop(Node):
    """Hears its own audio, unless `free` holds it up."""

    def __init__(self, config, **options):
        super().__init__("loop", **options)
        self.heard, self.free = [], threading.Event()
        self.output, self.input = Publisher(self, topics.AUDIO), Subscription(self, topics.AUDIO, self._hear)

    def _hear(self, message):
        self.heard.append(message)
        self.free.wait(30)


def test_one_process_passes_the_very_value_and_skips_a_backlog(ros):
    with running([Loop], threading.Event(), namespace=ros.namespace) as (loop,):
        loop.output.publish(first := chunk(time.time(), b""))
        ros.until(lambda: loop.heard)
        ros.spin(0.6)
        backlog = [chunk(time.time() - age_s, b"") for age_s in (2.0, 1.0, 0.2, 0.0)]
        for message in backlog:
            loop.output.publish(message)
        loop.free.set()
        ros.until(lambda: loop.input.received + loop.input.skipped == 5)
        loop.input.diagnose(report := Report(), 1.0)
    assert list(map(id, loop.heard)) == list(map(id, [first, *backlog[2:]]))
    assert report.warnings == ["overloaded: dropping old messages on /audioloc/audio_stamped"]


def test_a_backlog_in_dds_is_skipped_on_the_executor_that_humble_has(ros):
    heard = []
    subscription, audio = Subscription(ros.node, topics.AUDIO, heard.append), ros.advertise(topics.AUDIO)
    time.sleep(0.6)
    backlog = [chunk(time.time() - age_s, b"") for age_s in (3.0, 2.5, 2.0, 1.5, 1.0, 0.2, 0.0)]
    for message in backlog:
        audio.publish(message)
    ros.until(lambda: subscription.received + subscription.skipped == len(backlog))
    assert heard == backlog[-2:]


@pytest.fixture
def unreported(monkeypatch):
    monkeypatch.setattr("audioloc_ros.ros.node.REPORT_PERIOD_S", 1e6)


def test_with_no_reports_the_simulator_starts_and_markers_are_drawn(ros, unreported):
    ros.local("simulator", **TALKER), ros.local("azimuth"), ros.local("markers")
    ros.until(partial(len, ros.listen(MARKERS)), "a drawing")
    assert not ros.statuses


def test_with_no_reports_a_best_effort_publisher_is_matched(ros, unreported):
    ros.local("azimuth")
    ros.advertise(topics.AUDIO_INFO).publish(info())
    feed = Feed(ros, talker(30), ros.node.create_publisher(topics.AUDIO.type, "audio_stamped", qos_profile_sensor_data))
    ros.until(hears(ros.listen(topics.PERCEPT), 30), tick=feed)
    assert not ros.statuses


@pytest.mark.parametrize("topic", [topics.JOINT_STATES, topics.ODOM], ids=lambda topic: topic.name)
def test_no_angle_of_a_backlog_is_skipped_since_the_sound_needs_them_all(ros, topic):
    heard = []
    subscription, angles = Subscription(ros.node, topic, heard.append), ros.advertise(topic)
    time.sleep(0.6)
    backlog = [topic.type(header=header(time.time() - age_s)) for age_s in (5.0, 4.5, 4.0, 3.5, 3.0)]
    for message in backlog:
        angles.publish(message)
    ros.until(lambda: subscription.received + subscription.skipped == len(backlog))
    subscription.diagnose(report := Report(), 1.0)
    assert heard == backlog
    assert "another clock" in report.warnings[0]


@pytest.mark.parametrize("topic", [topics.PERCEPT, topics.CORRECTED], ids=lambda topic: topic.name)
def test_the_steps_of_one_long_chunk_are_no_backlog(ros, topic):
    heard = []
    subscription, steps = Subscription(ros.node, topic, heard.append), ros.advertise(topic.in_frame("mics"))
    time.sleep(0.6)
    start_s = time.time() - 1.5
    for number in range(47):
        steps.publish(Percept.of_sources(start_s + number * STEP_S, []))
    ros.until(lambda: subscription.received + subscription.skipped == 47)
    assert len(heard) == 47
