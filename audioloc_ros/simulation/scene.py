"""The scene file of `audioloc simulate`: a room, microphones, a head, talkers and noises."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, get_origin

import yaml

from audioloc_ros.errors import InputError
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.settings import Settings, require_known, setting
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.settings import PAIR_M

SOUNDS = ("voice", "claps", "clatter", "fan", "hiss")
MAX_SOURCES = 16


@dataclass(frozen=True)
class TakeSettings(Settings):
    """The keys at the top of the file."""

    duration_s: float = setting(30.0, "The length of the recording.", unit="s", low=0.1, high=1800)
    rate_hz: int = setting(16000, "The sample rate.", unit="Hz", low=16000, high=96000)
    seed: int = setting(0, "The same seed gives the same recording.", low=0, high=2**32)
    context: str = setting("", "A name for the labels' context column.")
    hiss_db: float = setting(-34.0, "The microphones' own noise.", unit="dB", low=-100, high=20)


@dataclass(frozen=True)
class RoomSettings(Settings):
    """The `room` section."""

    size_m: tuple[float, ...] = setting(Room.size_m, "Length, width and height.", unit="metres", low=1.5, high=50)
    rt60_s: float = setting(Room.rt60_s, "Reverberation time; 0 for no walls.", unit="s", low=0, high=3)
    head_m: tuple[float, ...] = setting(
        (), "Where the head is; near the middle if not given.", unit="metres", low=0, high=50
    )


@dataclass(frozen=True)
class SceneHeadSettings(Settings):
    """The `head` section."""

    radius_m: float = setting(0.0, "A solid ball between the microphones.", unit="metres", low=0, high=0.3)
    sweep_deg: float = setting(0.0, "It turns this far to each side.", unit="degrees", low=0, high=180)
    period_s: float = setting(10.0, "The time of a sweep there and back.", unit="s", low=1, high=600)
    motor_db: float = setting(-40.0, "The motor's whine at 1 rad/s.", unit="dB", low=-100, high=20)


@dataclass(frozen=True)
class TalkerSettings(Settings):
    """An entry of `talkers`, which are labelled."""

    sound: str = setting("voice", f"One of {', '.join(SOUNDS)}, or a sound file beside the scene.")
    azimuth_deg: tuple[float, ...] = setting(
        (0.0,), "Where it stands; a list gives each utterance the next place.", unit="degrees", low=-360, high=360
    )
    elevation_deg: float = setting(0.0, "How far above the head it is.", unit="degrees", low=-89, high=89)
    walk_deg: float = setting(0.0, "It walks within this angle of its azimuth.", unit="degrees", low=0, high=180)
    speed_deg_s: float = setting(30.0, "Its usual pace.", unit="degrees/s", low=1, high=180)
    distance_m: float = setting(1.5, "Its distance from the head.", unit="metres", low=0.3, high=30)
    facing_deg: tuple[float, ...] = setting(
        (), "Makes it directional, and turned this far from the head.", unit="degrees", low=-360, high=360
    )
    level_db: float = setting(0.0, "Its level; 0 is a talker's.", unit="dB", low=-60, high=20)
    start_s: float = setting(0.5, "When it first sounds.", unit="s", low=0, high=1800)
    talk_s: float = setting(1.5, "The length of an utterance.", unit="s", low=0.1, high=1800)
    pause_s: float = setting(0.5, "The silence between utterances.", unit="s", low=0, high=1800)


_NOISE = {"sound": "fan", "level_db": -10.0, "start_s": 0.0, "talk_s": 1800.0}


@dataclass(frozen=True)
class Scene:
    """A checked scene file."""

    folder: Path
    take: TakeSettings
    room: Room
    microphones: HearingSettings
    head: SceneHeadSettings
    talkers: list[TalkerSettings]
    noises: list[TalkerSettings]


def read_scene(path: Path, seed: int | None = None) -> Scene:
    """Read and check a scene file."""
    try:
        return _scene(path.parent, yaml.safe_load(path.read_bytes()), seed)
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error


def _scene(folder: Path, tree: Any, seed: int | None) -> Scene:
    sections = "room", "microphones", "head", "talkers", "noises"
    if not isinstance(tree, dict):
        raise InputError(f"expected a scene in YAML, with sections such as {', '.join(sections)}")
    for key in tree:
        require_known(key, [*sections, *(entry.name for entry in fields(TakeSettings))], "key of a scene")
    take = _section(TakeSettings, {key: value for key, value in tree.items() if key not in sections}, "the scene")
    take = take if seed is None else replace(take, seed=seed)
    box, head = _section(RoomSettings, tree.get("room"), "room"), _section(SceneHeadSettings, tree.get("head"), "head")
    if len(box.size_m) != 3 or len(box.head_m) not in (0, 3):
        raise InputError("the room's size_m and head_m are three numbers each, as in [6, 5, 2.8]")
    head_m: Any = box.head_m or (0.45 * box.size_m[0], 0.46 * box.size_m[1], min(1.3, box.size_m[2] / 2))
    if any(at >= size for at, size in zip(head_m, box.size_m, strict=True)):
        raise InputError("head_m is outside the room")
    talkers, noises = _sources(tree, "talkers", {}), _sources(tree, "noises", _NOISE)
    microphones = _section(HearingSettings, tree.get("microphones"), "microphones").or_positions(PAIR_M)
    return Scene(
        folder, take, Room(box.size_m, box.rt60_s, head_m, take.seed, head.radius_m), microphones, head, talkers, noises
    )


def _sources(tree: dict[str, Any], key: str, defaults: dict[str, Any]) -> list[TalkerSettings]:
    entries = tree.get(key) or []
    if not isinstance(entries, list) or len(entries) > MAX_SOURCES:
        raise InputError(f"{key} must be a list of up to {MAX_SOURCES} entries, each starting with '-'")
    sources = [
        _section(TalkerSettings, entry, f"entry {number} of {key}", **defaults)
        for number, entry in enumerate(entries, 1)
    ]
    if any(
        len(each.facing_deg) > 1 or not each.azimuth_deg or (each.walk_deg and each.azimuth_deg[1:]) for each in sources
    ):
        raise InputError(f"each of {key} has one facing_deg at most, and an azimuth_deg: only one if it walks")
    return sources


def _section(kind: Any, values: Any, name: str, **defaults: Any) -> Any:
    if not isinstance(values := values or {}, dict):
        raise InputError(f"{name} must be keys with values, not {values!r}")
    types = {entry.name: entry.type for entry in fields(kind)}
    for key, value in values.items():
        require_known(key, types, f"key of {name}")
        defaults[key] = [value] if get_origin(types[key]) is tuple and not isinstance(value, list) else value
    try:
        return kind(**defaults)
    except InputError as error:
        raise InputError(f"in {name}, {error}") from error
