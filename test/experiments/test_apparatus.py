import math
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from audioloc_ros.cli.main import audioloc
from audioloc_ros.experiments import apparatus, sweeps
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.simulation.room import Room

PAIR, RATE = Geometry.pair(0.25), 96000
OPEN = apparatus.Apparatus(Room((40, 40, 40), 0, (20, 20, 20)), 1.0)


@pytest.mark.parametrize("facing_deg", [-90, 0, 45])
def test_a_cone_that_swings_round_its_axis_shifts_the_bearing(facing_deg):
    facing_rad = math.radians(facing_deg)
    left, right = replace(OPEN, cone_m=0.1).response(PAIR, 0.0, facing_rad, RATE).T
    lead_s = (np.correlate(right, left, "full").argmax() - len(left) + 1) / RATE
    expected_rad = math.atan2(-0.1 * math.sin(facing_rad), 1 - 0.1 * math.cos(facing_rad))
    assert math.asin(lead_s / PAIR.longest_lead_s) == pytest.approx(expected_rad, abs=0.01)


def test_the_screen_sends_back_what_the_loudspeaker_sends_away():
    bare, screened = (each.response(PAIR, 0.0, math.pi, RATE)[:, 0] for each in (OPEN, replace(OPEN, screen=True)))
    late_s = (abs(screened - bare).argmax() - abs(bare).argmax()) / RATE
    assert late_s * PAIR.sound_speed_m_s == pytest.approx(2 * apparatus.SCREEN_GAP_M, abs=0.02)
    assert abs(screened - bare).max() > abs(bare).max()


def test_a_sweep_shows_that_the_papers_method_needs_a_broad_sound(tmp_path, monkeypatch):
    monkeypatch.setattr(sweeps, "RT60S_S", (0.4,))
    CliRunner().invoke(audioloc, ["experiment", "murray", "--sweep", "--trials", "1", "--output", str(tmp_path)])
    noise, voice = np.loadtxt(tmp_path / "sweep.csv", delimiter=",", skiprows=1, usecols=3)[:2]
    assert noise > voice + 20 and (tmp_path / "sweep.png").exists()
