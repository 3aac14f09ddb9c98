"""Between ROS messages and the stages' data. Numbers cross exactly, so live results equal offline ones."""

import math
from array import array
from dataclasses import asdict, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, get_type_hints

import numpy as np
from audioloc import msg
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PointStamped, PoseStamped
from std_msgs.msg import Header

from audioloc_ros.errors import InputError
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import (
    ALL_ROUND,
    FRAMES_PER_STEP,
    FREQUENCIES_HZ,
    MAX_SOURCES,
    Percept,
    Source,
    Spectrum,
)
from audioloc_ros.hearing.settings import HearingSettings, as_settings
from audioloc_ros.hearing.stft import CrossPower
from audioloc_ros.io.bag.message_types import stamp_ns
from audioloc_ros.pose import Pose
from audioloc_ros.rigid import DOWN, ORIGIN, UP, Rigid, Vector, about_z, pitched_up, product, toward
from audioloc_ros.settings import BASE_FRAME, HEAD_FRAME
from audioloc_ros.tracking.tracks import Track, Tracks

# The fields that every one has, and then those of its elevation, which are NaN in a message where that is unknown.
_FIELDS: dict[type, Any] = {
    kind: [(name, hint) for name, hint in get_type_hints(kind).items() if hint != float | None]
    for kind in (Source, Track)
}
_ELEVATION = {kind: kind.__match_args__[len(_FIELDS[kind]) :] for kind in (Source, Track)}


class Background(NamedTuple):
    """The azimuth stage's estimate of the steady noise, and the microphones that it belongs to."""

    time_s: float
    geometry: Geometry
    channels: list[int]
    noise: CrossPower


def header(time_s: float, frame: str = "") -> Header:
    """A header with that stamp."""
    whole = math.floor(time_s)
    carry, nanoseconds = divmod(round((time_s - whole) * 1e9), 10**9)
    return Header(stamp=Time(sec=whole + carry, nanosec=nanoseconds), frame_id=frame)


def stamp_s(message: Any) -> float:
    """The time in a message's header."""
    return stamp_ns(message) / 10**9


def point_message(
    time_s: float, azimuth_rad: float, frame: str, distance_m: float = 1.0, elevation_rad: float = 0.0
) -> PointStamped:
    """A point in that direction."""
    message = PointStamped(header=header(time_s, frame))
    message.point.x, message.point.y, message.point.z = (
        distance_m * part for part in toward(azimuth_rad, elevation_rad)
    )
    return message


def target_message(time_s: float, track: Track, frame: str = BASE_FRAME, origin_m: Vector = ORIGIN) -> PoseStamped:
    """A pose one metre from that origin toward the track, with its x axis that way. No elevation is level."""
    message = PoseStamped(header=header(time_s, frame))
    azimuth_rad, elevation_rad = track.azimuth_in_base_rad, track.elevation_in_base_rad or 0.0
    at, turn = message.pose.position, message.pose.orientation
    at.x, at.y, at.z = Rigid(origin_m).apply(toward(azimuth_rad, elevation_rad))
    turn.x, turn.y, turn.z, turn.w = product(about_z(azimuth_rad), pitched_up(elevation_rad))
    return message


def percept_message(percept: Percept, frame: str = HEAD_FRAME) -> msg.Percept:
    """The message for one step of hearing."""
    geometry, spectrum = percept.geometry, percept.spectrum
    message = msg.Percept(
        header=header(percept.time_s, frame),
        sources=[_flat_message(msg.Source, source) for source in percept.sources],
        pose=_pose_message(percept.pose),
        fault=percept.fault,
        warning=percept.warning,
        solid_head=percept.solid_head,
        clipping=bool(percept.clipping),
        tentative=percept.tentative,
        method=percept.method,
        map=_floats(percept.map, np.float32),
        map_start_rad=float(geometry.grid_rad[0]),
        context=percept.context,
        contexts=list(percept.responsibilities),
        responsibilities=array("d", percept.responsibilities.values()),
        **_geometry_fields(geometry),
    )
    if spectrum is not None:
        message.spectrum_frames = _floats(spectrum.frames, np.complex64)
        message.spectrum_weights = _floats(spectrum.weights, np.float32)
        message.noise_power = _floats(spectrum.noise_power, np.float32)
    return message


def read_percept(message: msg.Percept) -> Percept:
    """One step of hearing, once checked."""
    geometry = _read_geometry(message) if message.map or message.mic_positions_m else ALL_ROUND
    if len(message.sources) > MAX_SOURCES:
        raise InputError(f"a percept has {len(message.sources)} sources; the limit is {MAX_SOURCES}")
    sources = [_read_flat(Source, source) for source in message.sources]
    if not message.map:
        percept = Percept.of_sources(stamp_s(message), list(map(_completed, sources)), geometry)
        percept.pose, percept.fault, percept.warning = _read_pose(message.pose), message.fault, message.warning
        return percept
    spectrum = None
    if message.spectrum_frames:
        bins, microphones = len(FREQUENCIES_HZ), len(geometry.positions_m)
        spectrum = Spectrum(
            _shaped(message, "spectrum_frames", FRAMES_PER_STEP, microphones, 2 * bins).view(np.complex64),
            _shaped(message, "spectrum_weights", FRAMES_PER_STEP, bins),
            _shaped(message, "noise_power", bins),
        )
    return Percept(
        time_s=stamp_s(message),
        geometry=geometry,
        sources=sources,
        map=_shaped(message, "map", len(geometry.grid_rad)),
        spectrum=spectrum,
        pose=_read_pose(message.pose),
        fault=message.fault,
        warning=message.warning,
        solid_head=message.solid_head,
        clipping=message.clipping,
        tentative=message.tentative,
        method=message.method,
        context=message.context,
        responsibilities=dict(zip(message.contexts, message.responsibilities, strict=False)),
    )


def tracks_message(tracks: Tracks, frame: str = BASE_FRAME) -> msg.Tracks:
    """The message for one step of tracking."""
    return msg.Tracks(
        header=header(tracks.time_s, frame),
        lead_s=float(tracks.lead_s),
        tracks=[_flat_message(msg.Track, track) for track in tracks.tracks],
        stepwise=tracks.stepwise,
        attended_id=-1 if tracks.attended is None else int(tracks.attended.id),
    )


def read_tracks(message: msg.Tracks) -> Tracks:
    """One step of tracking, once checked."""
    if not math.isfinite(message.lead_s):
        raise InputError("the lead of some tracks is not finite")
    tracks = [_read_flat(Track, track) for track in message.tracks]
    attended = next((track for track in tracks if track.id == message.attended_id), None)
    return Tracks(stamp_s(message), message.lead_s, tracks, attended, message.stepwise)


def background_message(background: Background, frame: str = HEAD_FRAME) -> msg.Background:
    """The message for an estimate of the steady noise."""
    return msg.Background(
        header=header(background.time_s, frame),
        channels=array("B", background.channels),
        power=_floats(background.noise.power, np.float32),
        cross=_floats(background.noise.cross, np.complex64),
        **_geometry_fields(background.geometry),
    )


def read_background(message: msg.Background) -> Background:
    """An estimate of the steady noise, once checked."""
    geometry = _read_geometry(message)
    bins, microphones = len(FREQUENCIES_HZ), len(geometry.positions_m)
    if len(message.channels) != microphones:
        raise InputError("a background must name one channel for each microphone")
    power = _shaped(message, "power", microphones, bins)
    cross = _shaped(message, "cross", len(geometry.pairs), 2 * bins).view(np.complex64)
    return Background(stamp_s(message), geometry, list(message.channels), CrossPower(power, cross))


def _completed(source: Source) -> Source:
    """With the fields that another estimator has left at 0 as in `Source.plain`."""
    defaults = {name: value for name, value in asdict(Source.plain(source.azimuth_rad)).items() if value}
    return replace(source, **{name: getattr(source, name) or value for name, value in defaults.items()})


def _geometry_fields(geometry: Geometry) -> dict[str, Any]:
    places = {f"{name}_m": array("d", values) for name, values in as_settings(geometry.positions_m).items()}
    return {**places, "sources_below": geometry.side == DOWN, "sound_speed_m_s": float(geometry.sound_speed_m_s)}


def _pose_message(pose: Pose) -> msg.ArrayPose:
    changed = {name: value for name, value in pose._asdict().items() if value != Pose._field_defaults[name]}
    plain: dict[type, Any] = {tuple: partial(np.array, dtype=float), str: str}
    return msg.ArrayPose(**{name: plain.get(type(value), float)(value) for name, value in changed.items()})


def _read_pose(message: msg.ArrayPose) -> Pose:
    values = (getattr(message, name) for name in Pose._fields)
    pose = Pose._make(tuple(value.tolist()) if isinstance(value, np.ndarray) else value for value in values)
    numbers = *pose.origin_m, *(value for value in pose if isinstance(value, float))
    rotations = pose.tilt, pose.latest_tilt, pose.base_tilt
    if not (math.hypot(*numbers) < 1e30 and all(abs(math.hypot(*each) - 1) < 1e-3 for each in rotations)):
        raise InputError("a pose holds a number that is not finite, or a tilt that is no rotation")
    return pose


def _flat_message(message_type: Any, value: Any) -> Any:
    # rclpy aborts the process on a NumPy scalar where it expects a Python one.
    fields = {name: kind(getattr(value, name)) for name, kind in _FIELDS[type(value)]}
    known = value.elevation_spread_rad is not None
    fields |= {name: float(getattr(value, name)) if known else math.nan for name in _ELEVATION[type(value)]}
    return message_type(**fields)


def _read_flat(kind: Any, message: Any) -> Any:
    """A spread of 0 is also no elevation, since that is what a publisher sends that sets none."""
    values = [getattr(message, name) for name, _ in _FIELDS[kind]]
    values += [getattr(message, name) for name in _ELEVATION[kind]] if message.elevation_spread_rad > 0 else []
    if not sum(map(abs, values)) < 1e30:
        raise InputError(f"a {kind.__name__.lower()} holds a number that is not finite")
    return kind(*values)


def _floats(values: np.ndarray, dtype: type) -> array:
    """rclpy copies an array as one block, but anything else element by element."""
    return array("f", np.asarray(values, dtype).tobytes())


def _shaped(message: Any, name: str, *shape: int) -> np.ndarray:
    values = np.frombuffer(getattr(message, name), np.float32)
    if values.size != math.prod(shape) or not np.isfinite(values).all():
        raise InputError(f"{name} must be {math.prod(shape)} finite numbers")
    return values.reshape(shape)


def _read_geometry(message: Any) -> Geometry:
    places = tuple(message.mic_positions_m), tuple(message.mic_heights_m)
    return _geometry(*places, message.sources_below, message.sound_speed_m_s)


@lru_cache(maxsize=4)  # A geometry caches its own tables, so each percept must get the same object.
def _geometry(positions_m: tuple[float, ...], heights_m: tuple[float, ...], below: bool, speed_m_s: float) -> Geometry:
    if not positions_m or not 250 < speed_m_s < 450:
        raise InputError("a map needs the microphones' positions, and those need the speed of sound in air")
    settings = HearingSettings(mic_positions=positions_m, mic_heights=heights_m)
    return Geometry(settings.positions_m, speed_m_s, DOWN if below else UP)
