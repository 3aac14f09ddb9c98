import math
import time
from dataclasses import replace

import numpy as np
import pytest
from audioloc import msg
from audioloc.srv import ForgetContext, FreezeContext, ListContexts, SelfCalibrate
from cerebellum.places import LESSONS_DEG, bank_of, made_up, stage, visit
from std_srvs.srv import Trigger

from audioloc_ros.events import Audio, Lesson
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.io.bank_store import load_bank, update_bank
from audioloc_ros.nodes.head import SWEEP
from audioloc_ros.pose import PoseBuffer
from audioloc_ros.ros import topics
from audioloc_ros.ros.conversions import header, point_message
from audioloc_ros.settings import HEAD_FRAME
from audioloc_ros.simulation import sounds
from audioloc_ros.simulation.paths import standing
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.world import Emitter, World


@pytest.fixture
def bank(tmp_path):
    update_bank(tmp_path / "my.bank", lambda _: bank_of("office"))
    return tmp_path / "my.bank"


def call_with_name(ros, service, kind, name):
    client = ros.node.create_client(kind, f"cerebellum/{service}")
    ros.until(client.service_is_ready)
    answer = client.call_async(kind.Request(name=name))
    ros.until(answer.done)
    return answer.result()


def player(ros):
    """A function that sends percepts, and returns them corrected."""
    corrected, publisher = ros.listen(topics.CORRECTED), ros.advertise(topics.PERCEPT)
    ros.until(lambda: ros.node.count_publishers(f"{ros.namespace}/corrected"))

    def play(percepts):
        corrected.clear()
        for count, percept in enumerate(percepts, 1):
            publisher.publish(percept)
            ros.until(lambda: len(corrected) == count)  # noqa: B023
        return list(corrected)

    return play


def test_the_node_corrects_as_the_stage_does_and_serves_its_bank(ros, bank):
    ros.local("cerebellum", bank=str(bank))
    percepts = visit("office")[0][:120]
    live, offline = player(ros)(percepts), stage(bank_of("office")).correct(percepts)
    assert live[-1].context == "office"
    assert [(p.sources, p.responsibilities) for p in live] == [(p.sources, p.responsibilities) for p in offline]

    update_bank(bank, lambda old: old.taught("yard", [made_up(0)]))
    assert call_with_name(ros, "freeze", FreezeContext, "office").success
    assert not call_with_name(ros, "forget", ForgetContext, "hall").success
    assert ros.call("cerebellum/save", Trigger).success
    listed = ros.call("cerebellum/list_contexts", ListContexts).contexts
    assert [(each.name, each.frozen) for each in listed] == [("office", True), ("yard", False)]
    assert call_with_name(ros, "forget", ForgetContext, "yard").success
    ros.until(lambda: load_bank(bank) == bank_of("office").with_frozen("office", True), "a save")


def test_a_mismatched_bank_is_named_and_left_alone(ros, bank):
    node = ros.local("cerebellum", bank=str(bank))
    percepts = [replace(percept, method="xcorr") for percept in visit("office")[0][60:70]]
    assert all(each.sources for each in percepts)
    assert [each.sources for each in player(ros)(percepts)] == [each.sources for each in percepts]
    ros.says("cerebellum", "my.bank was taught with the method learned")
    ros.remove(node)
    assert load_bank(bank) == bank_of("office")


@pytest.mark.parametrize("save", [True, False])
def test_lessons_are_kept_at_shutdown_even_with_no_bank_set(ros, tmp_path, monkeypatch, save):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    node = ros.local("cerebellum", save=save)
    percepts, labels = visit("office")
    teacher = ros.advertise(topics.TEACHER)
    teacher.publish(point_message(2.0, labels[0][2], HEAD_FRAME))
    player(ros)(percepts[:75])
    ros.remove(node)
    assert [len(load_bank(file).contexts) for file in tmp_path.glob("audioloc/*.bank")] == [1] * save


def test_saving_in_a_new_place_changes_nothing_that_is_learned(ros, bank):
    percepts, labels = visit("hall", LESSONS_DEG, 0)
    percepts = [percept for percept in percepts if percept.time_s < labels[9][0]]
    ros.local("cerebellum", bank=str(bank))
    offline, teacher, play = stage(bank_of("office")), ros.advertise(topics.TEACHER), player(ros)
    for start_s, _, azimuth_rad in labels[:8]:
        teacher.publish(point_message(start_s + 0.5, azimuth_rad, HEAD_FRAME))
        offline.teach(Lesson(start_s + 0.5, azimuth_rad))
    offline.correct(percepts)
    play(percepts[:210])
    assert ros.call("cerebellum/save", Trigger).message.endswith("this place is new: 3")
    assert load_bank(bank) == bank_of("office")
    play(percepts[210:])
    assert ros.call("cerebellum/save", Trigger).success
    saved, unsaved = (
        {name: [trial.checksum for trial in context.trials] for name, context in each.contexts.items()}
        for each in (load_bank(bank), offline.cerebellum.bank)
    )
    assert saved == unsaved
    assert len(saved) == 2


class Rig:
    """A talker, and microphones that are 0.25 m apart on a head that turns at once, faster than real time."""

    def __init__(self, ros, talker_rad, **hearing):
        self.pan_rad, self.talker_rad = 0.0, talker_rad
        talker = Emitter(sounds.voice(5, 16000, np.random.default_rng(0)), standing(talker_rad))
        self._world = World(Room(rt60_s=0.15), Localizer(HearingSettings(mic_spacing=0.25)).geometry, 16000, [talker])
        self._poses = PoseBuffer()
        self._hearing, self._play = Localizer(HearingSettings(**hearing), self._poses), player(ros)

    def step(self):
        audio: Audio = self._world.render(1024, self.pan_rad)
        for time_s in audio.time_s + 0.01, self._world.time_s:
            self._poses.pan.add(time_s, self.pan_rad)
        return self._play(self._hearing.hear(audio))

    def error_deg(self, steps=10):
        heard = [each.sources[0].azimuth_rad for _ in range(steps) for each in self.step() if each.sources]
        return abs(math.degrees(np.median(heard) + self.pan_rad - self.talker_rad))


def test_one_call_sweeps_the_head_and_mends_the_spacing(ros, tmp_path):
    ros.local("cerebellum", bank=str(tmp_path / "new.bank"), sweep_time=15.0)
    rig = Rig(ros, 0.7, mic_spacing=0.32)
    assert "no sound" in ros.call("cerebellum/self_calibrate", SelfCalibrate).message
    assert rig.error_deg() > 7
    pans = ros.listen(SWEEP)
    client = ros.node.create_client(SelfCalibrate, "cerebellum/self_calibrate")
    ros.until(client.service_is_ready)
    answer = client.call_async(SelfCalibrate.Request())
    for _ in range(1000):
        rig.pan_rad = pans[-1] if pans else 0.0
        rig.step()
        if answer.done():
            break
    result = answer.result()
    assert result.success, result.message
    assert result.spacing_m == pytest.approx(0.25, abs=0.01)
    assert result.error_after_rad < result.error_before_rad / 2
    rig.pan_rad = 0.0
    assert rig.error_deg() < 2


def test_the_camera_teaches_a_head_that_follows_its_own_hearing(ros, tmp_path):
    from calibration.pictures import INFO, image, picture

    from audioloc_ros.nodes.camera import CAMERA_INFO, IMAGE

    ros.local("cerebellum", bank=str(tmp_path / "new.bank"))
    ros.local("camera")
    rig, images, lessons = Rig(ros, 0.6, mic_spacing=0.32), ros.advertise(IMAGE), ros.listen(topics.TEACHER)
    ros.advertise(CAMERA_INFO).publish(CAMERA_INFO.type(**INFO))
    errors_deg = []
    for _ in range(3):  # Hear the talker from the side, turn to where that seemed to be, and see what is left.
        rig.pan_rad = 0.0
        heard = [percept for _ in range(16) for percept in rig.step() if percept.sources][-8:]
        rig.pan_rad = float(np.median([percept.sources[0].azimuth_rad for percept in heard]))
        errors_deg.append(abs(math.degrees(rig.pan_rad - rig.talker_rad)))
        seen = IMAGE.type(header=header(heard[0].time_s), **image(picture(rig.talker_rad)))
        lessons.clear()
        ros.until(lambda: lessons, "a lesson", tick=lambda: images.publish(seen))  # noqa: B023
        for _ in range(20):
            rig.step()
    assert errors_deg[-1] < 2 < 6 < errors_deg[0]


def test_sources_alone_are_tracked_from_where_the_head_stands(ros):
    ros.local("cerebellum"), ros.local("tracker")
    tracks, percepts = ros.listen(topics.TRACKS), ros.advertise(topics.PERCEPT).publisher
    joints = ros.advertise(topics.JOINT_STATES, subscribers=0)

    def tick():
        joints.publish(topics.JOINT_STATES.type(header=header(time.time()), name=["pan"], position=[0.5]))
        percepts.publish(msg.Percept(sources=[msg.Source(azimuth_rad=2.0)]))

    def found():
        return tracks and tracks[-1].attended and tracks[-1].attended.azimuth_in_base_rad == pytest.approx(2.5)

    ros.until(found, "a track behind the robot", tick)
    assert tracks[-1].attended.heard and not tracks[-1].attended.ambiguous
