import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from recordings import audio_messages, run, write_bag
from scenes import RATE, after, hissing, talker
from scipy.signal import resample_poly

from audioloc_ros.cli.main import audioloc


def test_writes_mono_as_long_as_the_recording_and_never_over_a_file(tmp_path):
    soundfile.write(tmp_path / "in.wav", resample_poly(hissing(after(1.5, talker(30, 1))), 3, 1), 3 * RATE)
    command = ["listen", str(tmp_path / "in.wav"), "--mic-spacing", "0.25", "--output", str(tmp_path / "out.wav")]
    lines = CliRunner().invoke(audioloc, command).stdout.splitlines()
    mono, rate = soundfile.read(tmp_path / "out.wav")
    assert (mono.shape, rate) == ((40000,), RATE)
    assert mono[24000:].std() > 10 * mono[:24000].std()
    assert lines[0] == "start_s,end_s"
    assert np.allclose([float(cell) for cell in lines[1].split(",")], [1.5, 2.5], atol=0.1)
    assert "never overwritten" in CliRunner().invoke(audioloc, command).output


def test_mono_input_is_refused_and_leaves_no_file(tmp_path):
    soundfile.write(tmp_path / "in.wav", talker(30, 1)[:, 0], RATE)
    result = run("listen", tmp_path / "in.wav", "--mic-spacing", 0.25, "-o", tmp_path / "out.wav")
    assert result.exit_code == 1
    assert "mono" in result.output
    assert not (tmp_path / "out.wav").exists()


@pytest.mark.parametrize(
    ("steps_s", "silences_s"),
    [([2], [2]), ([600], [0]), ([-2], [0]), ([-600], [0]), ([-600, 1], [0, 1]), ([50, 50], [50, 0])],
)
def test_a_step_of_the_clock_loses_no_sound_and_the_spans_are_the_files(tmp_path, caplog, steps_s, silences_s):
    """Each part is 1.5 s of hiss and 1 s of a talker. The recorder's own clock runs on."""
    part, messages = (32768 * hissing(after(1.5, talker(30, 1)))).astype("<i2"), []
    arrivals_s = np.cumsum([0, *(2.5 + max(step_s, 0) for step_s in steps_s)])
    for arrival_s, stamp_s in zip(arrivals_s, np.cumsum([0, *np.add(2.5, steps_s)]), strict=True):
        found = audio_messages(part, start_s=stamp_s, info=not messages)
        messages += [(topic, time_s - stamp_s + arrival_s, content) for topic, time_s, content in found]
    result = run("listen", write_bag(tmp_path / "bag", messages), "--mic-spacing", 0.25, "-o", tmp_path / "out.wav")
    mono, _ = soundfile.read(tmp_path / "out.wav")
    ends_s = np.cumsum(np.add(2.5, [0, *silences_s]))
    assert len(mono) == pytest.approx(ends_s[-1] * RATE, abs=2)
    for end in (ends_s * RATE).astype(int):
        assert mono[end - RATE : end].std() > 0.5 * part[-RATE:].std() / 32768
    spans_s = np.loadtxt(result.stdout.splitlines()[1:], delimiter=",")
    assert spans_s == pytest.approx(np.c_[ends_s - 1, ends_s], abs=0.15)
    assert caplog.text.count("clock steps") == silences_s.count(0)


def test_each_writes_a_file_for_each_talker_in_step_with_the_recording(tmp_path):
    parts = [after(1.5, talker(deg, 1, seed)) for seed, deg in enumerate((30, -40, 30))]
    soundfile.write(tmp_path / "in.wav", resample_poly(hissing(np.concatenate(parts)), 3, 1), 3 * RATE)
    command = "listen", tmp_path / "in.wav", "--mic-spacing", 0.25, "--each", tmp_path / "voices"
    header, *lines = run(*command).stdout.splitlines()
    assert header.startswith("track,start_s,end_s,azimuth_deg")
    rows = np.loadtxt(lines, delimiter=",", usecols=range(4))
    assert rows[:, 1:3] == pytest.approx(np.c_[[1.35, 3.85, 6.35], [2.6, 5.1, 7.5]], abs=0.2)
    assert rows[:, 3] == pytest.approx([30, -40, 30], abs=4)
    assert rows[0, 0] == rows[2, 0]
    assert {path.name for path in (tmp_path / "voices").iterdir()} == {f"{id_:.0f}.wav" for id_ in rows[:2, 0]}
    second, rate = soundfile.read(tmp_path / f"voices/{rows[1, 0]:.0f}.wav")
    assert (len(second), rate) == (7.5 * RATE, RATE)
    assert np.flatnonzero(second)[[0, -1]] / RATE == pytest.approx(rows[1, 1:3], abs=0.02)
    assert "never overwritten" in run(*command).output


@pytest.mark.parametrize("step_s", [600, -600])
def test_each_goes_straight_on_over_a_step_of_the_clock(tmp_path, step_s):
    part = (32768 * hissing(after(1.5, talker(30, 1)))).astype("<i2")
    later = audio_messages(part, start_s=2.5 + step_s, info=False)
    messages = audio_messages(part, start_s=0) + [(name, at_s - min(step_s, 0), data) for name, at_s, data in later]
    result = run("listen", write_bag(tmp_path / "bag", messages), "--mic-spacing", 0.25, "--each", tmp_path / "voices")
    assert np.loadtxt(result.stdout.splitlines()[1:], delimiter=",", usecols=2) == pytest.approx([2.5, 5], abs=0.1)


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ([], "either"),
        (["--each", "voices", "-o", "voice.wav"], "either"),
        (["--each", "voices", "--track", 1], "--track goes with --output"),
        (["--each", "voices", "--reference-channels", 3], "need channel 3"),
    ],
)
def test_what_is_refused_leaves_nothing_behind(tmp_path, monkeypatch, options, text):
    monkeypatch.chdir(tmp_path)
    soundfile.write("in.wav", talker(30, 1), RATE)
    assert text in run("listen", "in.wav", "--mic-spacing", 0.25, *options).output
    assert [path.name for path in tmp_path.iterdir()] == ["in.wav"]
