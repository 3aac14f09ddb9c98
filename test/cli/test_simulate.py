import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
import soundfile
from recordings import bursts, refusal, rows, run

from audioloc_ros.io.recording import open_recording
from audioloc_ros.io.tables import read_labels

SCENE = """
duration_s: 2.5
room: {rt60_s: 0}
microphones: {mic_spacing: 0.2}
head: {sweep_deg: %s}
talkers:
  - {azimuth_deg: [30, -20], start_s: 0.2, talk_s: 0.8, pause_s: 0.6}
noises:
  - {azimuth_deg: 70, level_db: -40}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def simulate(scene, *words):
    Path("scene.yaml").write_text(scene)
    result = run("simulate", "scene.yaml", *words)
    assert result.exit_code == 0, result.output


def test_the_labels_say_where_the_sound_is():
    simulate(SCENE % 0, "take.wav")
    assert Path("take.labels.csv").read_text().split()[1:] == ["0.200,1.000,30.00,,0.00", "1.600,2.400,-20.00,,0.00"]
    found = [row for row in rows("take.wav", "--mic-spacing", 0.2) if row["azimuth_deg"]]
    for start_s, azimuth_deg in (0.4, 30), (1.9, -20):
        heard = [float(row["azimuth_deg"]) for row in found if start_s < float(row["time_s"]) < start_s + 0.5]
        assert np.median(heard) == pytest.approx(azimuth_deg, abs=2)


def test_a_bag_holds_what_the_sound_file_and_its_tables_hold():
    simulate(SCENE % 20, "sound.flac")
    simulate(SCENE % 20, "bag")
    truth, labels = list(open_recording("bag").truth()), read_labels("sound.labels.csv")
    assert np.array([each[:3] for each in truth]) == pytest.approx(np.array([each[:3] for each in labels]), abs=1e-3)
    assert math.degrees(labels[0].azimuth_rad) == pytest.approx(30 - 20 * math.sin(math.tau * 0.025), abs=0.01)
    found = rows("bag"), rows("sound.flac", "--mic-spacing", 0.2, "--head-angles", "sound.angles.csv")
    from_bag, from_file = ([float(row["azimuth_deg"] or "nan") for row in each] for each in found)
    assert from_bag == pytest.approx(from_file, abs=0.05, nan_ok=True)


def test_a_walker_with_a_recorded_voice_on_a_board_with_spare_channels():
    soundfile.write("voice.wav", bursts(0.5), 22050)
    scene = "duration_s: 2\nmicrophones: {channels: [3, 2]}\ntalkers: [{sound: voice.wav, walk_deg: 60}]"
    for name, seed in ("a.wav", 1), ("b.wav", 1), ("c.wav", 2):
        simulate(scene, name, "--seed", seed)
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes() != Path("c.wav").read_bytes()
    assert soundfile.read("a.wav")[0].any(axis=0).tolist() == [False, True, True]
    assert len({label.azimuth_rad for label in read_labels("a.labels.csv")}) > 5


@pytest.mark.parametrize("taken", ["take.wav", "take.labels.csv"])
def test_it_never_overwrites(taken):
    Path("scene.yaml").write_text(SCENE % 0)
    Path(taken).write_text("mine")
    assert "never overwritten" in refusal("simulate", "scene.yaml", "take.wav")
    assert Path(taken).read_text() == "mine"


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ("talker: []", "did you mean 'talkers'"),
        ("talkers: [{azimuth: 3}]", "did you mean 'azimuth_deg'"),
        ("talkers: {azimuth_deg: 3}", "must be a list"),
        ("talkers: [{sound: piano}]", "none of voice"),
        ("talkers: [{distance_m: 20}]", "outside the room"),
        ("room: {size_m: 5}", "three numbers"),
        ("duration_s: 1000000", "from 0.1 to 1800"),
        ("talkers: [", "line 1"),
        ("", "expected a scene"),
    ],
)
@pytest.mark.parametrize("output", ["take", "take.wav"])
def test_a_bad_scene_is_named_and_leaves_nothing(scene, cause, output):
    Path("scene.yaml").write_text(scene)
    assert cause in refusal("simulate", "scene.yaml", output)
    assert list(Path().iterdir()) == [Path("scene.yaml")]


def test_elevation_goes_from_a_scene_through_a_bank_to_the_report():
    places = {"mic_positions": [0.07, 0, -0.04, 0.06, -0.04, -0.06, 0, 0], "mic_heights": [0, 0, 0, 0.09]}
    talker = {"azimuth_deg": [-120, -60, 0, 60, 120, 170], "elevation_deg": 25, "talk_s": 0.7, "pause_s": 0.3}
    simulate(json.dumps({"duration_s": 7, "microphones": places, "talkers": [talker]}), "take.wav")
    geometry = [f"--{name.replace('_', '-')}={values}" for name, values in places.items()]
    taught = run(
        "calibrate", "take.wav", *geometry, "--labels", "take.labels.csv", "--context", "a", "--bank", "a.bank"
    )
    assert taught.exit_code == 0, taught.output
    heard = [float(row["elevation_deg"]) for row in rows("take.wav", "--bank", "a.bank") if row["azimuth_deg"]]
    assert np.median(heard) == pytest.approx(25, abs=3)
    run("evaluate", "take.wav", "--bank", "a.bank")
    (figures,) = csv.DictReader(Path("evaluation/summary.csv").read_text().splitlines())
    assert 0 < float(figures["elevation_error_deg"]) < 4
