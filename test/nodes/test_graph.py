from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
import rclpy
import yaml
from harness import executable
from nodes.following import TALKER

from audioloc_ros.cerebellum.bank import Trial
from audioloc_ros.config import Config, load_config, read_parameters
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.io.bag.writer import BagWriter, header, message
from audioloc_ros.io.bank_store import update_bank
from audioloc_ros.ros import graph, topics
from audioloc_ros.ros.runner import node_class

REAL = {"head": {"motor": "tic", "port": "/dev/null"}, "cerebellum": {"bank": "mine", "save": True}}
CONFIG = Path(__file__).parents[2] / "config/audioloc.yaml"


def test_every_node_has_settings_a_class_and_an_executable():
    assert set(graph.NODES) == {entry.name for entry in fields(Config)}
    for name in graph.NODES:
        assert node_class(name).__name__.lower() == f"{name}node"
        assert Path(executable(name)).is_file()


def test_a_simulation_turns_no_motor_and_writes_no_bank():
    plan = graph.simulation(Config().changed(**REAL, azimuth={"array": "respeaker-usb"}))
    assert plan.local
    assert (plan.config.head.motor, plan.config.cerebellum.save) == ("simulated", False)
    assert len(plan.config.simulator.mic_positions) == 8
    assert plan.config.azimuth.channels == (1, 2, 3, 4)


def test_a_simulation_leaves_the_robots_frames_and_mounting_behind():
    chest = {"mic_frame": "chest", "base_frame": "torso", "mics_on_head": False}
    config = graph.simulation(Config().changed(azimuth=chest, head={"motor": "base"})).config
    assert (config.azimuth.uses_tf, config.markers.uses_tf, config.azimuth.mics_on_head) == (False, False, True)
    assert config.head.motor == "simulated"


def test_only_the_simulation_has_microphones_and_a_head_of_its_own():
    simulated, real = graph.simulation(Config()).config, graph.robot(Config()).config
    assert (simulated.azimuth.has_geometry, simulated.head.motor) == (True, "simulated")
    assert (real.azimuth.has_geometry, real.head.motor) == (False, "none")


def test_a_robot_takes_its_geometry_from_its_bank(tmp_path):
    positions_m = HearingSettings(array="respeaker-usb").positions_m
    trial = Trial(0.0, 0.0, np.zeros((4, 128), np.float32))
    update_bank(tmp_path / "bank", lambda empty: empty.for_hearing(positions_m, "learned").taught("hall", [trial]))
    config = graph.robot(Config().changed(cerebellum={"bank": str(tmp_path / "bank")})).config
    assert (config.azimuth.array, config.capture.channel_count) == ("respeaker-usb", 6)


def test_a_simulator_beside_a_robot_stays_silent(ros):
    ros.executor.add_node(rclpy.create_node("capture", namespace=ros.namespace, context=ros.context))
    audio = ros.listen(topics.AUDIO)
    ros.local("simulator", **TALKER)
    ros.says("simulator", "a robot runs in this namespace")
    ros.spin(0.3)
    assert not audio


def test_a_replay_drives_and_saves_only_when_asked(tmp_path):
    bag = BagWriter(tmp_path / "bag")
    bag.write_settings(1, {"azimuth": {"mic_spacing": 0.1}, "head": {"motor": "grbl", "port": "/dev/null"}})
    format_ = {"channels": 2, "sample_rate": 16000, "sample_format": "S16LE", "bitrate": 0, "coding_format": "wave"}
    bag.write_fields("audio_info", 2, **format_)
    audio = message("audio_common_msgs/msg/AudioData", data=np.zeros(4096, np.uint8))
    bag.write_fields("audio_stamped", 3, header=header(3), audio=audio)
    bag.close()
    player = {"bag": str(tmp_path / "bag")}
    plan = graph.replay(REAL, player)
    assert "head" not in plan.nodes
    assert (plan.local, plan.config.cerebellum.save, plan.config.azimuth.mic_spacing) == (True, False, 0.1)
    times = {
        name: values["ros__parameters"]["use_sim_time"]
        for name, values in yaml.safe_load(plan.parameter_file("")).items()
    }
    assert times == {"/azimuth": True, "/cerebellum": True, "/tracker": True, "/player": False}
    asked = graph.replay(REAL, {**player, "drive": True}, save_bank=True)
    assert ("head" in asked.nodes, asked.config.head.motor, asked.config.cerebellum.save) == (True, "tic", True)
    assert graph.replay({}, {**player, "drive": True}).config.head.motor == "none"


def test_a_part_of_the_graph_and_a_recorder(tmp_path):
    plan = graph.robot(Config()).only("capture, head").recording(tmp_path / "new")
    assert plan.processes(together=True) == [("recorder",), ("head", "capture")]
    assert plan.processes(together=False) == [("recorder",), ("head",), ("capture",)]
    with pytest.raises(InputError, match="did you mean 'capture'"):
        plan.only("captrue")
    with pytest.raises(InputError, match="exists"):
        plan.recording(tmp_path)


def test_the_parameter_file_holds_the_settings(tmp_path):
    config = Config().changed(azimuth={"mic_positions": [0, 0.1, 0, -0.1]}, capture={"device": "no"}, **REAL)
    tree = yaml.safe_load(graph.robot(config).parameter_file("a/b"))
    by_node = {name.removeprefix("/a/b/"): values["ros__parameters"] for name, values in tree.items()}
    assert not any(values.pop("use_sim_time") for values in by_node.values())
    assert Config().changed(**by_node) == config


def test_the_shipped_config_and_its_commented_examples_are_valid(tmp_path):
    assert load_config(CONFIG) == Config()
    (opened := tmp_path / "opened.yaml").write_text(CONFIG.read_text().replace("\n    # ", "\n    "))
    assert sum(map(len, read_parameters(opened).values())) > 15
