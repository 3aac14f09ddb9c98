"""What rosdep installs is enough for the five nodes, and a bag names the rest."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import executable
from pulse import Microphone

PIP_ONLY = ("lz4", "mcap", "rosbags", "zstandard", "ticlib", "pyfirmata2")


@pytest.fixture(autouse=True)
def apt_alone(ros, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({PIP_ONLY}))")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{os.environ.get('PYTHONPATH', '')}")
    monkeypatch.chdir(tmp_path)


def test_the_five_nodes_run(ros, monkeypatch):
    rng = np.random.default_rng(0)
    with Microphone(monkeypatch, lambda count: rng.normal(0, 0.01, (count, 2))):
        live = ros.run("audioloc", "live", "--duration", 0.5, "--mic-spacing", 0.25, stdout=subprocess.PIPE)
        rows = live.communicate(timeout=60)[0].splitlines()
    assert (live.returncode, len(rows) > 5) == (0, True), live.output


@pytest.mark.parametrize("command", ["locate old.mcap", "demo --record new", "recorder", "player"])
def test_a_bag_names_the_missing_packages_in_one_line(tmp_path, command):
    (tmp_path / "old.mcap").write_bytes(b"\x89MCAP0\r\n")
    words = ["audioloc", *command.split()] if " " in command else [executable(command)]
    result = subprocess.run(words, capture_output=True, text=True, timeout=60)
    assert result.returncode
    assert "pip install lz4 mcap rosbags zstandard" in result.stderr
    assert result.stderr.count("\n") == 1
    assert not (tmp_path / "new").exists()


def test_the_manifest_names_every_interface_package_that_is_imported():
    root = Path(__file__).parents[2]
    source = "".join(path.read_text() for path in (root / "audioloc_ros").rglob("*.py"))
    imported = set(re.findall(r"(?:from|import) (\w+)\.(?:msg|srv)\b", source)) - {"audioloc"}
    assert "sensor_msgs" in imported
    assert imported - {"hri_msgs"} <= set(re.findall(r"depend>(\w+)<", (root / "package.xml").read_text()))
