"""The commands and code of the docs, as they are printed there."""

import csv
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
import yaml
from recordings import RATE, bursts

from audioloc_ros.config import read_parameters
from audioloc_ros.simulation.scene import read_scene

DOCS = Path(__file__).parents[1] / "docs"
# CI has no ros2 command, so the launch line only leaves its arguments, for the graph that the launch file reads.
SHELL = f"""
audioloc() {{ "{sys.executable}" -c 'from audioloc_ros.cli.main import main; main()' "$@"; }}
ros2() {{ echo "$@" > launched; }}
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.S)


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run(
        ["bash", "-ec", SHELL + "".join(blocks("tutorial.md", "sh"))], cwd=folder, env=environment, check=True
    )
    return folder


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_the_bank_of_the_tutorial_lowers_the_error(followed):
    without, taught = table(followed / "results/summary.csv")
    assert float(taught["mean_error_deg"]) < 0.7 * float(without["mean_error_deg"])
    assert float(taught["context_percent"]) > 90
    assert (followed / "results/report.html").read_text().count("<img") == 4
    assert (followed / "walk.png").exists()


def test_the_replay_gives_the_offline_bearings_and_leaves_the_bank(followed, ros, monkeypatch):
    from harness import executable

    from audioloc_ros.ros import graph, topics

    monkeypatch.chdir(followed)
    *command, bag, params, _ = (word.split(":=")[-1] for word in Path("launched").read_text().split())
    assert command == ["launch", "audioloc", "replay.launch.py"]
    replay = graph.replay(read_parameters(params), {"bag": bag, "rate": 4.0, "delay": 0.5, "paused": True})
    Path("nodes.yaml").write_text(replay.parameter_file("audioloc"))
    bank, offline, live = Path("office.bank").read_bytes(), table(Path("walk-corrected.csv")), ros.listen(topics.TRACKS)
    arguments = "--ros-args", "-r", "__ns:=/audioloc", "--params-file", "nodes.yaml"
    nodes = ros.run(sys.executable, executable("together"), *replay.nodes, *arguments)
    assert ros.set("player", paused=False).successful  # by when the nodes have found this process too
    ros.until(lambda: len(live) == len(offline), "the end of the bag")
    assert nodes.interrupt() == 0
    heard = [math.degrees(each.attended.predicted_in_head_rad) if each.attended else math.nan for each in live]
    assert [float(row["predicted_deg"] or "nan") for row in offline] == pytest.approx(heard, abs=0.02, nan_ok=True)
    assert Path("office.bank").read_bytes() == bank


def test_the_api_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    soundfile.write("take.wav", bursts(1), RATE)
    for code in blocks("api.md", "python"):
        exec(code, {})
    assert "Track(id=" in capsys.readouterr().out


def test_the_estimator_of_the_research_page(capsys):
    exec(blocks("research.md", "python")[0], {})
    assert float(capsys.readouterr().out) == pytest.approx(math.degrees(0.3 * (59 * 0.032 + 0.2)), abs=1.5)


def test_the_scene_in_the_docs_shows_the_defaults(tmp_path):
    (documented,) = blocks("recordings.md", "yaml")
    tree = yaml.safe_load(documented)
    del tree["room"]["head_m"]
    (tmp_path / "full.yaml").write_text(yaml.safe_dump(tree))
    (tmp_path / "bare.yaml").write_text("{talkers: [{}], noises: [{}]}")
    assert read_scene(tmp_path / "full.yaml") == read_scene(tmp_path / "bare.yaml")
