import math
import shutil

import numpy as np
import pytest
import yaml
from recordings import (
    audio_messages,
    bursts,
    events,
    impossible_angles,
    joints,
    odometry,
    point,
    rows,
    samples,
    write_bag,
)

from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio, Lesson, Pan, Yaw
from audioloc_ros.io.recording import open_recording
from audioloc_ros.io.settings import ReadOptions

SOUND = bursts(3)
FORMAT = ReadOptions(sample_rate=16000, channel_count=2)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("MCAP", mode) for mode in ("NONE", "STORAGE", "FILE", "MESSAGE")]
    + [("SQLITE3", mode) for mode in ("NONE", "FILE", "MESSAGE")]
    + [("ROS1", mode) for mode in ("NONE", "BZ2", "LZ4")],
)
def test_every_kind_of_bag(tmp_path, storage, compression):
    path = tmp_path / ("take.bag" if storage == "ROS1" else "take")
    write_bag(path, [*audio_messages(SOUND), joints(1.5, 0.25)], storage, compression)
    assert np.array_equal(samples(path), SOUND)
    assert events(path, Pan) == [Pan(1.5, 0.25)]
    assert open_recording(path).duration_s == 3


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_split_bag_with_and_without_its_metadata(tmp_path, storage):
    messages, whole, names = audio_messages(SOUND), tmp_path / "take", []
    write_bag(whole, messages, storage)
    (unsplit,) = whole.glob("take.*")
    unsplit.unlink()
    for number in range(11):
        part = write_bag(tmp_path / f"take_{number}", messages[14 * number : 14 * number + 14], storage)
        names.append(part.name + unsplit.suffix)
        shutil.move(part / names[-1], whole)
    metadata = yaml.safe_load((whole / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"]["relative_file_paths"] = names
    (whole / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    assert np.array_equal(samples(whole), SOUND)
    (whole / "metadata.yaml").unlink()
    assert np.array_equal(samples(whole), SOUND)


def test_angles_come_before_their_audio_and_lessons_when_they_arrived(tmp_path):
    others = [joints(step / 10, step / 100) for step in range(32)] + [
        odometry(1.0, -2.0),
        point("teacher", 0.5, 0.3, 0.51),
    ]
    path = write_bag(tmp_path / "take", audio_messages(SOUND) + others)
    heard_s = known_s = 0
    for event in open_recording(path).events():
        if isinstance(event, Pan):
            known_s = event.time_s
        elif isinstance(event, Audio):
            heard_s = event.time_s + len(event.samples) / event.rate_hz
            assert known_s >= heard_s
        elif isinstance(event, Lesson):
            assert heard_s == pytest.approx(1.0)
    assert events(path, Yaw) == [Yaw(1.0, pytest.approx(-2.0))]
    assert [(each.time_s, each.azimuth_rad) for each in events(path, Lesson)] == [(0.5, pytest.approx(0.3))]


def test_impossible_angles_are_left_out_and_named(tmp_path, caplog):
    on_end = odometry(1.7, 0)
    on_end[2].pose.pose.orientation.y = on_end[2].pose.pose.orientation.w = math.sqrt(0.5)
    angles = [*impossible_angles(1.5), on_end, joints(2, 0.5), odometry(2, 1.0)]
    path = write_bag(tmp_path / "take", audio_messages(SOUND) + angles)
    assert events(path, Pan | Yaw, ReadOptions(pan_joint="pan")) == [Yaw(2, pytest.approx(1.0)), Pan(2, 0.5)]
    assert "no heading" in caplog.text
    assert "no possible position" in caplog.text


def test_a_lesson_in_another_frame_is_left_out(tmp_path, caplog):
    lesson = point("teacher", 1, 0.3)
    lesson[2].header.frame_id = "map"
    assert rows(write_bag(tmp_path / "take", [*audio_messages(SOUND), lesson]), "--mic-spacing", 0.25)
    assert "left out: a lesson must be in the frame head_link, not 'map'" in caplog.text


def test_a_gap_stays_a_gap(tmp_path):
    messages = audio_messages(SOUND)
    path = write_bag(tmp_path / "take", messages[:51] + messages[76:])
    assert [(audio.time_s, len(audio.samples)) for audio in events(path, Audio)] == [(0, 16000), (1.5, 24000)]


def test_truth_is_turned_into_the_frame_of_the_head(tmp_path):
    others = [joints(0, 0), joints(2, 1.0), *(point("truth", 1 + step / 50, 0.7) for step in range(10))]
    labels = list(open_recording(write_bag(tmp_path / "take", audio_messages(SOUND) + others)).truth())
    assert np.array([label[:3] for label in labels]) == pytest.approx(np.array([[0.95, 1.05, 0.2], [1.05, 1.15, 0.15]]))


def test_several_audio_topics_are_listed_and_each_robot_keeps_its_own_head(tmp_path):
    copy = audio_messages(SOUND, stamped=False, info=False)
    other = audio_messages(SOUND[::-1].copy(), "/other")
    path = write_bag(tmp_path / "take", audio_messages(SOUND) + copy + other + [joints(1, 1)])
    with pytest.raises(InputError, match=r"--topic: /other/audio_stamped, /robot/audio_stamped$"):
        open_recording(path)
    chosen = ReadOptions(topic="other/audio_stamped")
    assert np.array_equal(samples(path, chosen), SOUND[::-1])
    assert not events(path, Pan, chosen)


def test_an_old_bag_needs_its_format(tmp_path):
    path = write_bag(tmp_path / "take.bag", audio_messages(SOUND, stamped=False, info=False), "ROS1")
    with pytest.raises(InputError, match=r"--sample-rate.*--channel-count.*--sample-format"):
        open_recording(path)
    with pytest.raises(InputError, match="check --channel-count"):
        open_recording(path, ReadOptions(sample_rate=16000, channel_count=3))
    assert np.array_equal(samples(path, FORMAT), SOUND)


@pytest.mark.parametrize("info", [True, False])
def test_mp3_is_never_read_as_pcm(tmp_path, info):
    frames = SOUND.copy()
    frames.view("u1")[::320, :2] = 0xFF, 0xFB
    with pytest.raises(InputError, match="format:=wave"):
        open_recording(write_bag(tmp_path / "take", audio_messages(frames, info=info, coding="mp3")), FORMAT)


def test_a_joint_of_another_name_on_another_clock(tmp_path, caplog):
    path = write_bag(tmp_path / "take", [*audio_messages(SOUND), joints(2, 0.5, "neck", "/joint_states", clock_s=-900)])
    assert not events(path, Pan)
    assert "--pan-joint: wheel, neck" in caplog.text
    assert events(path, Pan, ReadOptions(pan_joint="neck")) == [Pan(2.03, 0.5)]
    assert "another clock" in caplog.text


@pytest.mark.parametrize("name", ["a.bag", "a.mcap", "a.db3"])
@pytest.mark.parametrize("content", [b"", b"#ROSBAG V2.0\n1234", b"\x89MCAP0\r\n\1", b"text" * 99])
def test_damage_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        open_recording(tmp_path / name)


def test_real_bags(data):
    tone = samples(data / "bags/audio_300hz.bag", ReadOptions(sample_rate=16000, channel_count=1))[:, 0]
    assert np.argmax(abs(np.fft.rfft(tone - tone.mean()))) * 16000 / len(tone) == pytest.approx(300, abs=2)
    applause = open_recording(data / "bags/applause.bag", ReadOptions(sample_rate=44100, channel_count=2))
    assert math.isclose(applause.duration_s, 16.03)
