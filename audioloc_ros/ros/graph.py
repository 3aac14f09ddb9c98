"""Which nodes run, and with what settings. The launch files, `audioloc demo` and `audioloc live` all read this."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from audioloc_ros.config import NAMESPACE, Config
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.settings import as_settings
from audioloc_ros.optional import require_bag_packages
from audioloc_ros.settings import require_known

REFUSED = 2  # the exit status of a node that cannot work with its settings, which a restart would not mend

NODES = {
    "capture": "Publishes a sound card, or a sound file in real time.",
    "azimuth": "Turns audio into the audio-motor map and bearings.",
    "cerebellum": "Corrects the bearings with what it has learned.",
    "tracker": "Follows and predicts the sources, and chooses one.",
    "head": "Turns the motors toward the attended source.",
    "markers": "Draws it all for rviz.",
    "camera": "Teaches the cerebellum from an ArUco marker on the source.",
    "listener": "Steers a beamformer at one track.",
    "separator": "Gives each talker's utterances, with the other sounds taken out.",
    "voices": "Publishes the talkers as the voices of ROS4HRI (REP 155).",
    "simulator": "Renders what the microphones hear in a simulated room, at the head's present angle.",
    "recorder": "Writes a bag with all that a replay needs.",
    "player": "Plays a bag, and publishes its time.",
}
ALONE = ("recorder", "separator")
CHAIN = ("azimuth", "cerebellum", "tracker")


@dataclass(frozen=True)
class Graph:
    """Nodes in the order in which they start: the source of the sound last, so that nobody misses its beginning."""

    nodes: tuple[str, ...]
    config: Config
    sim_time: bool = False  # for every node but the player, which is the clock
    local: bool = False  # It must not reach another machine, where a real head might hear it.

    def plus(self, *nodes: str) -> "Graph":
        """With more nodes."""
        return replace(self, nodes=(*nodes, *self.nodes))

    def recording(self, bag: Path | str | None) -> "Graph":
        """With a recorder that writes that new bag, if there is one."""
        if not bag:
            return self
        from audioloc_ros.io.new_files import require_new

        require_bag_packages()
        require_new(Path(bag).expanduser())
        config = self.config.changed(recorder={"bag": str(Path(bag).expanduser())})
        return replace(self, config=config).plus("recorder")

    def only(self, names: str) -> "Graph":
        """The part that runs on this machine, as in "capture,head". Empty is all."""
        chosen = names.replace(",", " ").split()
        for name in chosen:
            require_known(name, self.nodes, "node of this launch file")
        return replace(self, nodes=tuple(node for node in self.nodes if node in chosen or not chosen))

    def processes(self, together: bool) -> list[tuple[str, ...]]:
        """The nodes of each process. A recorder cannot be restarted and a separator is slow, so each is alone."""
        alone: list[tuple[str, ...]] = [(node,) for node in self.nodes if node in ALONE or not together]
        rest = tuple(node for node in self.nodes if (node,) not in alone)
        return [*alone, rest] if rest else alone

    def parameter_file(self, namespace: str) -> str:
        """The text of a ROS parameter file with the settings that differ from the defaults."""
        tree, defaults = {}, asdict(Config())
        for node in self.nodes:
            settings = asdict(getattr(self.config, node))
            values = {name: value for name, value in settings.items() if value != defaults[node][name]}
            values["use_sim_time"] = self.sim_time and node != "player"
            tree[f"/{namespace}/{node}".replace("//", "/")] = {"ros__parameters": values}
        return json.dumps(tree, ensure_ascii=False)  # It quotes all text; ROS would take a bare y or 1e3 for no text.


def robot(config: Config, sim_time: bool = False) -> Graph:
    """Microphones to motors."""
    from audioloc_ros.hearing.geometry import microphones

    config = _with_geometry_of_bank(config)
    # With no geometry it is for the azimuth node to refuse, since it may be on another machine.
    needed = max(microphones(config.azimuth)[1] + config.azimuth.references) + 1 if config.azimuth.has_geometry else 0
    if needed > 2 and not (config.capture.channel_count or config.capture.channels):
        config = config.changed(capture={"channel_count": needed})  # A sound server would give only two.
    return Graph((*CHAIN, "head", "capture"), config, sim_time)


def simulation(config: Config, sim_time: bool = False) -> Graph:
    """The same around a simulated room. Whatever the config says, no motor turns and no bank is written."""
    config = _with_geometry_of_bank(config).without_frames()
    config = replace(config, azimuth=config.azimuth.or_positions(config.simulator.microphones.positions_m))
    positions_m = config.azimuth.positions_m
    config = config.changed(
        simulator={} if config.simulator.mic_positions else as_settings(positions_m),
        azimuth={
            "channels": tuple(range(1, len(positions_m) + 1)),
            "reference_channels": (),
            "temperature": Config().azimuth.temperature,
            "mics_on_head": True,
        },
        cerebellum={"save": False},
        head={"motor": "simulated"},
    )
    return Graph((*CHAIN, "head", "simulator"), config, sim_time, local=True)


def replay(given: dict[str, dict[str, Any]], player: dict[str, Any], save_bank: bool = False) -> Graph:
    """A bag into the chain, with the given settings over the recorded ones. Unless asked, there is no head."""
    from audioloc_ros.replay import replay_settings

    require_bag_packages()
    played = Config().changed(**given).changed(player=player).player
    if not played.bag:
        raise InputError("name the bag to play, as in bag:=FOLDER")
    config = Config().changed(**replay_settings(Path(played.bag).expanduser(), given, played.reading))
    config = replace(_with_geometry_of_bank(config), player=played).changed(cerebellum={"save": save_bank})
    if played.drive:  # A bag must not choose the motor or its limits.
        config = replace(config, head=Config().changed(**given).head)
    nodes = (*CHAIN, "head", "player") if played.drive else (*CHAIN, "player")
    return Graph(nodes, config, sim_time=True, local=not played.drive)


def _with_geometry_of_bank(config: Config) -> Config:
    if config.azimuth.has_geometry:
        return config
    from audioloc_ros.io.bank_store import load_bank

    bank = load_bank(config.cerebellum.bank, missing_ok=True)
    return replace(config, azimuth=config.azimuth.or_positions(bank.positions_m))


Arguments = Mapping[str, tuple[str, str]]  # by name: the default, and a description
COMMON: Arguments = {
    "params": ("", "A parameter file, such as a copy of config/audioloc.yaml."),
    "namespace": (
        NAMESPACE,
        "The namespace of all nodes and topics; it goes under a pushed one, unless it begins with /.",
    ),
    "rviz": ("false", "Open rviz."),
    "markers": ("false", "Publish markers for an rviz elsewhere."),
    "camera": ("false", "Teach the cerebellum from a camera."),
    "listen": ("false", "Publish the attended talker's voice, and everyone's utterances."),
    "hri": ("false", "Publish the voices of ROS4HRI, which needs hri_msgs."),
    "record": ("", "A new folder for a bag, which holds raw audio."),
    "nodes": ("", "Run only these of the nodes, such as capture,head."),
    "one_process": ("false", "Run all nodes in one process, which takes less CPU and memory."),
    "respawn": ("true", "Restart a node that dies."),
}
ROBOT: Arguments = {"use_sim_time": ("false", "Run on `/clock`, as under Gazebo or `ros2 bag play --clock`.")}
REPLAY: Arguments = {
    "bag": ("", "A rosbag2 folder, or an .mcap, .db3 or ROS 1 .bag file."),
    "rate": ("", "Speed, as a multiple of real time."),
    "loop": ("false", "Start again at the end."),
    "paused": ("false", "Wait for the player's parameter paused to be set to false."),
    "drive": ("false", "Run the head node too, with the motor that params names."),
    "save_bank": ("false", "Write what the replay teaches to the bank that params names."),
}
