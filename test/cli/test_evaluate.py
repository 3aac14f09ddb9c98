import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from recordings import AZIMUTH_DEG, RATE, audio_messages, bursts, point, refusal, run, write_bag

from audioloc_ros.evaluation.batch import in_parallel

EVALUATE = "evaluate", "--mic-spacing", "0.25"


@pytest.fixture(autouse=True)
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("takes").mkdir()
    soundfile.write("takes/a.wav", bursts(), RATE)
    Path("takes/a.labels.csv").write_text(f"start_s,end_s,azimuth_deg\n0,2,{AZIMUTH_DEG}\n")
    Path("wrong.csv").write_text(f"start_s,end_s,azimuth_deg\n0,2,{AZIMUTH_DEG + 20}\n")


def errors(folder="evaluation"):
    with Path(folder, "scores.csv").open() as file:
        return {(row["recording"], row["settings"]): float(row["mean_error_deg"] or -1) for row in csv.DictReader(file)}


def test_a_folder_with_a_bad_recording_in_it():
    write_bag(Path("takes/<i>$b^$"), audio_messages(bursts()) + [point("truth", step / 10, 0) for step in range(20)])
    Path("takes/broken.wav").write_text("no sound")
    result = run(*EVALUATE, "takes", "--method", "xcorr", "--method", "gcc-phat", "--plots", 1)
    assert result.exit_code == 1
    assert result.stderr.count("broken.wav cannot be read") == 1
    expected = {"takes/a.wav": 0, "takes/<i>$b^$": AZIMUTH_DEG, "takes/broken.wav": -1}
    expected = {(path, method): error for path, error in expected.items() for method in ("xcorr", "gcc-phat")}
    assert errors() == pytest.approx(expected, abs=1.5)
    page = Path("evaluation/report.html").read_text()
    assert "<i>" not in page
    assert re.findall(r'alt="takes/(.*?),', page) == ["&lt;i&gt;$b^$"] * 2
    assert all(target.startswith(("data:", "#")) for target in re.findall(r'(?:src|href)="([^"]*)', page))


def test_configs_side_by_side_and_no_report_is_lost():
    Path("swapped.yaml").write_text("/**/azimuth: {ros__parameters: {channels: [2, 1]}}")
    Path("plain.yaml").write_text("")
    Path("evaluation").mkdir()
    run(
        *EVALUATE,
        "takes/a.wav",
        "--labels",
        "wrong.csv",
        "--config",
        "plain.yaml",
        "--config",
        "swapped.yaml",
        "--plots",
        0,
    )
    assert list(errors("evaluation-2").values()) == pytest.approx([20, 20 + 2 * AZIMUTH_DEG], abs=2)


def test_nothing_to_score():
    Path("takes/a.labels.csv").unlink()
    assert "give --labels" in refusal(*EVALUATE, "takes/a.wav")
    assert "one for each" in refusal(*EVALUATE, "takes", "--labels", "wrong.csv", "--labels", "wrong.csv")
    assert not Path("evaluation").exists()


def test_a_file_that_must_be_converted_is_never_skipped_in_silence(caplog):
    for name in "a.webm", "b.M4A":
        Path("takes", name).write_bytes(bytes(99))
    result = run(*EVALUATE, "takes", "--plots", 0)
    assert result.exit_code == 1
    assert "ffmpeg -i takes/b.M4A takes/b.wav" in result.stderr
    assert "takes/a.webm is left out for the .wav" in caplog.text
    assert errors() == pytest.approx({("takes/a.wav", "default"): 0, ("takes/b.M4A", "default"): -1}, abs=1.5)


@pytest.mark.parametrize("method", ["forkserver", "spawn"])
def test_the_installed_script_works_where_workers_are_not_forked(method):
    start = f"import multiprocessing; multiprocessing.set_start_method({method!r}, force=True)"
    code = f"{start}; import runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
    script = Path(__file__).parents[2] / "scripts/audioloc"
    subprocess.run([sys.executable, "-c", code, script, *EVALUATE, "takes", "--plots", "0"], check=True, timeout=120)
    assert errors() == pytest.approx({("takes/a.wav", "default"): 0}, abs=1.5)


def square_or_die(number):
    return os._exit(1) if number == 3 else number**2


def test_a_process_that_dies_loses_only_its_own_job():
    assert list(in_parallel(square_or_die, range(6), str, 2)) == [0, 1, 4, "3", 16, 25]


def summary():
    with Path("evaluation/summary.csv").open() as file:
        return {row.pop("settings"): row for row in csv.DictReader(file)}


def test_our_own_csv_scores_as_we_do():
    Path("ours.csv").write_text(run("locate", "takes/a.wav", "--mic-spacing", 0.25).stdout)
    run(*EVALUATE, "takes", "--bearings", "ours.csv")
    ours, foreign = ([float(cell or "nan") for cell in row.values()] for row in summary().values())
    assert foreign == pytest.approx(ours, abs=0.01, nan_ok=True)


def test_another_programs_bearings_need_no_geometry_and_hold_while_the_head_turns():
    Path("theirs").mkdir()
    Path("theirs/a.csv").write_text(f"Time (s);Azimuth\n0,2;nan\n0,1;{AZIMUTH_DEG + 10}\n")
    Path("takes/a.angles.csv").write_text("time_s,pan_deg\n0.15,0\n0.2,4\n2,4\n")
    assert run("evaluate", "takes", "--bearings", "theirs").exit_code == 0
    assert errors() == {("takes/a.wav", "theirs"): pytest.approx(6)}
    assert float(summary()["theirs"]["heard_percent"]) == 0


def test_bearings_that_fit_no_one_recording_are_refused():
    Path("theirs.csv").write_text("time_s,azimuth_deg\n1700000000.1,20\n")
    assert "count time_s from the first sample" in refusal("evaluate", "takes", "--bearings", "theirs.csv")
    soundfile.write("takes/b.wav", bursts(), RATE)
    assert "column recording" in run("evaluate", "takes", "--labels", "wrong.csv", "--bearings", "theirs.csv").stderr
