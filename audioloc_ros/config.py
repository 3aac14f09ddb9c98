"""Every node's settings, read from the ROS parameter file that `ros2 launch` also takes."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Any

from audioloc_ros.calibration.settings import CameraSettings
from audioloc_ros.cerebellum.settings import CerebellumSettings
from audioloc_ros.errors import InputError
from audioloc_ros.head.settings import HeadSettings
from audioloc_ros.hearing.settings import NO_GEOMETRY, HearingSettings
from audioloc_ros.io.settings import CaptureSettings, PlayerSettings, RecorderSettings
from audioloc_ros.listening.settings import ListenerSettings, SeparatorSettings
from audioloc_ros.settings import FrameSettings, require_known
from audioloc_ros.simulation.settings import SimulatorSettings
from audioloc_ros.tracking.settings import TrackerSettings

Nodes = Mapping[str, Mapping[str, Any]]  # some settings, by node
NO_FRAMES = vars(FrameSettings())


@dataclass(frozen=True)
class Config:
    """Settings by node name."""

    capture: CaptureSettings = field(default_factory=CaptureSettings)
    azimuth: HearingSettings = field(default_factory=HearingSettings)
    cerebellum: CerebellumSettings = field(default_factory=CerebellumSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    head: HeadSettings = field(default_factory=HeadSettings)
    listener: ListenerSettings = field(default_factory=ListenerSettings)
    separator: SeparatorSettings = field(default_factory=SeparatorSettings)
    voices: FrameSettings = field(default_factory=FrameSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    simulator: SimulatorSettings = field(default_factory=SimulatorSettings)
    markers: FrameSettings = field(default_factory=FrameSettings)
    recorder: RecorderSettings = field(default_factory=RecorderSettings)
    player: PlayerSettings = field(default_factory=PlayerSettings)

    def __post_init__(self) -> None:
        """A frame that is set for one node holds for all that have none, since they must agree."""
        nodes = {node: settings for node, settings in vars(self).items() if isinstance(settings, FrameSettings)}
        for name in NO_FRAMES:
            frame = next(filter(None, (getattr(settings, name) for settings in nodes.values())), "")
            for node in nodes:
                if frame and not getattr(getattr(self, node), name):
                    object.__setattr__(self, node, replace(getattr(self, node), **{name: frame}))

    def without_frames(self) -> "Config":
        """A copy that reads no TF."""
        return self.changed(**{node: NO_FRAMES for node, each in vars(self).items() if isinstance(each, FrameSettings)})

    def changed(self, **nodes: Mapping[str, Any]) -> "Config":
        """A copy with some settings replaced, as in `changed(tracker={"lead": 0.5})`. None changes nothing."""
        changes = {}
        for node, values in nodes.items():
            require_known(node, [entry.name for entry in fields(self)], "node")
            settings = getattr(self, node)
            for name in values:
                require_known(name, [entry.name for entry in fields(settings)], f"setting of {node}")
            given = {name: value for name, value in values.items() if value is not None}
            changes[node] = replace(settings, **given)
        return replace(self, **changes)


NAMESPACE = "audioloc"
SETTINGS = {node: list(vars(settings)) for node, settings in vars(Config()).items()}
ANY_SETTING = sorted(set().union(*SETTINGS.values()))
ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")
MISSPELT = 0.85  # difflib's ratio for one wrong letter in seven


def overlaid(*layers: Nodes) -> dict[str, dict[str, Any]]:
    """Each layer over those before it. None changes nothing, and a geometry replaces one given in any way."""
    nodes: dict[str, dict[str, Any]] = {}
    for layer in layers:
        if "azimuth" in nodes and any(map(layer.get("azimuth", {}).get, NO_GEOMETRY.keys() - {"mic_heights"})):
            nodes["azimuth"].update(NO_GEOMETRY)
        for node, values in layer.items():
            nodes.setdefault(node, {}).update({name: value for name, value in values.items() if value is not None})
    return nodes


def load_config(path: Path | str | None, namespace: str | None = None) -> Config:
    """The defaults, changed by a parameter file if there is one."""
    return Config().changed(**read_parameters(path, namespace))


def read_parameters(path: Path | str | None, namespace: str | None = None) -> dict[str, dict[str, Any]]:
    """The settings that a parameter file gives the nodes in that namespace, or in the only one that it names."""
    if not path:
        return {}
    try:
        return parse_parameters(Path(path).read_bytes(), namespace)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def parse_parameters(
    text: bytes | str, namespace: str | None = None, only: Collection[str] = SETTINGS
) -> dict[str, dict[str, Any]]:
    """The same from a file's content. The values of nodes that are not in `only` are neither checked nor returned."""
    nodes: dict[str, dict[str, Any]] = {}
    for node, values in _for_our_nodes(text, namespace):
        settings = {name: value for name, value in values.items() if not name.startswith(ROS_OWN)}
        if settings and node in only:
            nodes.setdefault(node, {}).update(settings)
    Config().changed(**nodes)
    return nodes


def sets_sim_time(path: Path | str | None, namespace: str) -> bool:
    """Whether a parameter file puts any node on simulated time. All must then be, since they compare stamps."""
    found = _for_our_nodes(Path(path).read_bytes(), namespace) if path else ()
    return True in {node: values["use_sim_time"] for node, values in found if "use_sim_time" in values}.values()


def own_values(node: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """That node's share of values that may also be meant for other nodes, ours or not. A misspelling is refused."""
    for name in values:
        if name not in ANY_SETTING and _is_misspelt(name.lower()):
            require_known(name, ANY_SETTING, "setting of any node")
    return {name: value for name, value in values.items() if name in SETTINGS[node] or name.startswith(ROS_OWN)}


def _is_misspelt(name: str) -> bool:
    """Whether it is one letter off a setting. Further off are other nodes' names: `base_frame_id`, `laser_frame`."""
    for near in get_close_matches(name, ANY_SETTING, cutoff=MISSPELT):
        shared = sum(block.size for block in SequenceMatcher(None, name, near).get_matching_blocks())
        if max(len(name), len(near)) - shared <= 1:
            return True
    return False


def _for_our_nodes(text: bytes | str, namespace: str | None) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each section's values for each node that it matches. Unlike in rcl, a bare name holds in every namespace."""
    from audioloc_ros.parameter_file import matches, read_sections  # YAML is slow to import.

    sections = read_sections(text)
    namespace = _only_namespace(sections) if namespace is None else namespace.strip("/")
    prefix = f"/{namespace}/" if namespace else "/"
    for pattern, values in sections.items():
        where, _, last = pattern.rpartition("/")
        if last in ("*", "**"):
            yield from ((node, own_values(node, values)) for node in SETTINGS if matches(pattern, prefix + node))
        elif not where or matches(pattern, prefix + last):
            # Another program's node may be called `camera` too, or nearly so; it is told by its parameters.
            for node in get_close_matches(last.lower(), SETTINGS, 1, 0.7):
                names = {name for name in values if not name.startswith(ROS_OWN)}
                if (last == node and (where or not names)) or names & own_values(node, values).keys():
                    require_known(last, SETTINGS, "node")
                    yield node, values


def _only_namespace(sections: Collection[str]) -> str:
    parts = (pattern.rpartition("/") for pattern in sections)
    named = {where[1:] for where, _, last in parts if where and "*" not in where and last in (*SETTINGS, "*", "**")}
    if len(named) > 1 and NAMESPACE not in named:
        raise InputError(f"it has settings for the namespaces {', '.join(sorted(named))}; give each a file of its own")
    return named.pop() if len(named) == 1 else NAMESPACE
