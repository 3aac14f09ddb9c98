"""How the microphones stood when a sound was heard. The azimuth stage joins the two, and the pose then travels on."""

import math
from bisect import bisect_right
from typing import NamedTuple

from audioloc_ros.angles import wrap
from audioloc_ros.continuity import went_back
from audioloc_ros.events import Pan, Transform, Yaw
from audioloc_ros.rigid import (
    LEVEL,
    ORIGIN,
    Quaternion,
    Rigid,
    Vector,
    about_z,
    angles_of,
    inverse,
    pitched_up,
    product,
    rotated,
    toward,
)
from audioloc_ros.settings import FrameSettings
from audioloc_ros.transforms import LATE_S, RATE_SPAN_S, TransformBuffer, TransformError

MEMORY_S = 60.0
STILL_RAD_S = 0.05  # Slower than this, the motors are taken to be quiet.
UPSIDE_DOWN = -0.1  # The height of the z axis's tip; below 0, so that a mounting at a right angle does not flicker.
ON_EDGE = 0.25  # With less of the array in the horizontal, an error in its azimuth grows over fourfold in the world.


class Pose(NamedTuple):
    """One step's pose in the fixed frame. A whole rotation is a tilt and then a heading, continuous across full turns.

    `broadside_rad` is that of the microphones' geometry. A source whose elevation is not given is taken to be level.
    """

    heading_rad: float = 0.0  # of the microphones, in the middle of the step's sound
    turn_rad_s: float = 0.0
    latest_heading_rad: float = 0.0  # at the step's stamp, as are the base's
    base_yaw_rad: float = 0.0
    base_turn_rad_s: float = 0.0
    neck_turn_rad_s: float = 0.0  # of the joints that do not set the heading, whose motors are heard all the same
    tilt: Quaternion = LEVEL
    latest_tilt: Quaternion = LEVEL
    base_tilt: Quaternion = LEVEL
    origin_m: Vector = ORIGIN  # of the microphones, in the base's frame
    fault: str = ""  # why there is no pose; the rest is then the last known one

    @property
    def still(self) -> bool:
        """Whether the sound was heard with the motors quiet."""
        return abs(self.turn_rad_s) < STILL_RAD_S and abs(self.neck_turn_rad_s) < STILL_RAD_S

    @property
    def pan_rad(self) -> float:
        """The microphones' angle on the base."""
        return self.latest_heading_rad - self.base_yaw_rad

    @property
    def sense(self) -> int:
        """-1 if the microphones are upside down, so that their azimuth runs against the world's; else 1."""
        return _sense(self.tilt)

    @property
    def latest(self) -> "Pose":
        """With the microphones as they stood at the stamp."""
        if self.latest_heading_rad == self.heading_rad and self.latest_tilt == self.tilt:
            return self
        return Pose(self.latest_heading_rad, tilt=self.latest_tilt)

    def located(self, azimuth_rad: float, elevation_rad: float) -> tuple[float, float]:
        """From the angles at the microphones to those in the world."""
        if self.tilt != LEVEL:
            azimuth_rad, elevation_rad = angles_of(rotated(self.tilt, toward(azimuth_rad, elevation_rad)))
        return self.heading_rad + azimuth_rad, elevation_rad

    def seen(self, direction_rad: float, elevation_rad: float) -> tuple[float, float]:
        """The inverse of `located`."""
        if self.tilt == LEVEL:
            return direction_rad - self.heading_rad, elevation_rad
        return angles_of(rotated(inverse(self.tilt), toward(direction_rad - self.heading_rad, elevation_rad)))

    def to_world(self, azimuth_rad: float, broadside_rad: float | None, elevation_rad: float = 0.0) -> float:
        """The azimuth of the direction d, at that elevation in the world, that the microphones hear at the azimuth θ.

        A line along u hears d · u = sin(θ − broadside). Any other array hears the direction of d's projection onto its
        xy plane: d · u = 0, for the u in that plane at a right angle to θ.
        """
        if self.tilt == LEVEL and not elevation_rad:
            return self.heading_rad + azimuth_rad
        broadside_rad = azimuth_rad if broadside_rad is None else broadside_rad
        x, y, z = rotated(self.tilt, toward(broadside_rad + math.pi / 2))
        ahead, along, _ = toward(azimuth_rad - broadside_rad)
        along = (along - z * math.sin(elevation_rad)) / math.cos(elevation_rad)
        across = math.copysign(math.sqrt(max(x * x + y * y - along * along, 0.0)), ahead)
        return self.heading_rad + math.atan2(y, x) - self.sense * math.atan2(across, along)

    def to_mics(self, direction_rad: float, broadside_rad: float | None, elevation_rad: float = 0.0) -> float:
        """The inverse of `to_world`."""
        if self.tilt == LEVEL and not elevation_rad:
            return direction_rad - self.heading_rad
        if broadside_rad is None:
            return self.seen(direction_rad, elevation_rad)[0]
        facing = product(product(pitched_up(-elevation_rad), about_z(self.heading_rad - direction_rad)), self.tilt)
        along, across, up = rotated(facing, toward(broadside_rad + math.pi / 2))  # u, with d as the x axis
        return broadside_rad + math.atan2(along, self.sense * math.copysign(math.hypot(across, up), across))

    def to_base(self, direction_rad: float, elevation_rad: float = 0.0) -> tuple[float, float]:
        """The azimuth and elevation in the base's frame."""
        if self.base_tilt == LEVEL:
            return direction_rad - self.base_yaw_rad, elevation_rad
        return Pose(self.base_yaw_rad, tilt=self.base_tilt).seen(direction_rad, elevation_rad)

    def shifted(self, azimuth_rad: float, turn_rad: float, broadside_rad: float | None) -> float:
        """Where a source at that azimuth is heard once it has gone that far to the left in the world."""
        tilted = Pose(tilt=self.tilt)
        return tilted.to_mics(tilted.to_world(azimuth_rad, broadside_rad) + turn_rad, broadside_rad)

    def trouble(self, broadside_rad: float | None, with_elevation: bool = False) -> str:
        """Why this pose allows no bearing, if there is a reason."""
        if self.fault or self.tilt == LEVEL or with_elevation:
            return self.fault
        if broadside_rad is None:
            level = abs(_upright(self.tilt))
        else:
            level = math.hypot(*rotated(self.tilt, toward(broadside_rad + math.pi / 2))[:2])
        return "" if level > ON_EDGE else "the array stands on edge, so its azimuth tells no direction round the robot"


AT_REST = Pose()


def azimuth_of(vector: Vector, broadside_rad: float | None) -> float:
    """The azimuth at which microphones hear a direction in their own frame: for a line, that of the same delay."""
    if broadside_rad is None:
        return math.atan2(vector[1], vector[0])
    ahead, along, up = rotated(about_z(-broadside_rad), vector)
    return broadside_rad + math.atan2(along, math.copysign(math.hypot(ahead, up), ahead))


def _upright(rotation: Quaternion) -> float:
    return 1 - 2 * (rotation[0] ** 2 + rotation[1] ** 2)


def _sense(rotation: Quaternion) -> int:
    return -1 if _upright(rotation) < UPSIDE_DOWN else 1


def _heading_and_tilt(rotation: Quaternion, near_rad: float) -> tuple[float, Quaternion]:
    """The swing-twist decomposition about z, which unlike Euler's has no singularity at a pitch of 90°."""
    x, y, z, w = rotation
    heading_rad = 2 * (math.atan2(z, w) if _sense(rotation) > 0 else math.atan2(y, x))
    tilt = product(about_z(-heading_rad), rotation) if x or y else LEVEL
    return near_rad + wrap(heading_rad - near_rad), tilt


class AngleHistory:
    """The last minute of one angle, interpolated. It reads 0 until told otherwise."""

    def __init__(self) -> None:
        self.times_s: list[float] = []
        self._angles_rad: list[float] = []

    def add(self, time_s: float, angle_rad: float) -> None:
        """Record a reading. One that is not finite or is out of order is dropped."""
        times, angles = self.times_s, self._angles_rad
        if not math.isfinite(time_s + angle_rad):
            return
        if times and went_back(times[-1], time_s):
            del times[:], angles[:]
        if times and time_s <= times[-1]:
            return
        times.append(time_s)
        angles.append(angles[-1] + wrap(angle_rad - angles[-1]) if angles else angle_rad)
        if times[0] < time_s - 2 * MEMORY_S:
            stale = bisect_right(times, time_s - MEMORY_S) - 1
            del times[:stale], angles[:stale]

    def at(self, time_s: float) -> tuple[float, float]:
        """The angle, and its mean rate just before. Past the last reading, a turn goes on for up to `LATE_S`."""
        if not self.times_s:
            return 0.0, 0.0
        known_s = min(time_s, self.times_s[-1])
        angle_rad, late_s = self._between(known_s), time_s - known_s
        rate = (angle_rad - self._between(known_s - RATE_SPAN_S)) / RATE_SPAN_S if late_s < LATE_S else 0.0
        return angle_rad + rate * late_s, rate

    def _between(self, time_s: float) -> float:
        times, angles = self.times_s, self._angles_rad
        if not times[0] < time_s < times[-1]:
            return angles[0 if time_s <= times[0] else -1]
        after = bisect_right(times, time_s)
        share = (time_s - times[after - 1]) / (times[after] - times[after - 1])
        return angles[after - 1] + share * (angles[after] - angles[after - 1])


class PoseBuffer:
    """The microphones on the base, from TF or the head's pan; and the base in the world, from TF or odometry."""

    def __init__(self, frames: FrameSettings | None = None, on_head: bool = True) -> None:
        self.frames, self._on_head = frames or FrameSettings(), on_head
        self.pan, self.tilt, self.yaw = AngleHistory(), AngleHistory(), AngleHistory()
        self.transforms = TransformBuffer()
        self._last = AT_REST

    def add(self, report: Pan | Yaw | Transform) -> None:
        """Take any kind."""
        if isinstance(report, Transform):
            self.transforms.add(report)
        elif isinstance(report, Yaw):
            self.yaw.add(report.time_s, report.angle_rad)
        else:
            self.pan.add(report.time_s, report.angle_rad)
            if report.tilt_rad and not self.tilt.times_s and self.pan.times_s[1:]:
                self.tilt.add(self.pan.times_s[-2], 0.0)
            if report.tilt_rad or self.tilt.times_s:  # Most heads never tilt, and their poses are quicker to find.
                self.tilt.add(report.time_s, report.tilt_rad)

    def at(self, stamp_s: float, age_s: float = 0.0) -> Pose:
        """For a step with that stamp, whose sound is that much older."""
        if self.frames.uses_tf or not self._on_head or self.tilt.times_s:
            try:
                self._last = self._in_three_dimensions(stamp_s, stamp_s - age_s)
            except TransformError as error:
                return self._last._replace(turn_rad_s=0.0, base_turn_rad_s=0.0, neck_turn_rad_s=0.0, fault=str(error))
            return self._last
        if not (self.pan.times_s or self.yaw.times_s):
            return AT_REST
        (pan, pan_rate), (yaw, yaw_rate) = self.pan.at(stamp_s - age_s), self.yaw.at(stamp_s - age_s)
        base = self.yaw.at(stamp_s)
        self._last = Pose(pan + yaw, pan_rate + yaw_rate, self.pan.at(stamp_s)[0] + base[0], *base)
        return self._last

    def in_mic_frame(self, point_m: Vector, frame: str, time_s: float) -> Vector:
        """A point of that frame as the microphones had it then. Raises TransformError."""
        frames = self.frames
        if frames.mic_frame:
            return self.transforms.lookup(frames.mic_frame_id, frame, time_s).apply(point_m)
        in_base_m = self.transforms.lookup(frames.base_frame_id, frame, time_s).apply(point_m)
        return self._mics(time_s).inverted().apply(in_base_m)

    def _mics(self, time_s: float) -> Rigid:
        if self.frames.mic_frame:
            return self.transforms.lookup(self.frames.base_frame_id, self.frames.mic_frame_id, time_s)
        if not self._on_head:
            return Rigid()
        return Rigid(rotation=product(about_z(self.pan.at(time_s)[0]), pitched_up(self.tilt.at(time_s)[0])))

    def _base(self, time_s: float) -> Quaternion:
        if self.frames.fixed_frame:
            return self.transforms.lookup(self.frames.fixed_frame_id, self.frames.base_frame_id, time_s).rotation
        return about_z(self.yaw.at(time_s)[0])

    def _in_three_dimensions(self, stamp_s: float, sound_s: float) -> Pose:
        def heading(time_s: float, near_rad: float) -> tuple[float, Quaternion]:
            return _heading_and_tilt(product(self._base(time_s), self._mics(time_s).rotation), near_rad)

        mics, base = self._mics(stamp_s), self._base(stamp_s)
        heading_rad, tilt = heading(sound_s, self._last.heading_rad)
        latest_rad, latest_tilt = _heading_and_tilt(product(base, mics.rotation), heading_rad)
        yaw_rad, base_tilt = _heading_and_tilt(base, self._last.base_yaw_rad)
        return Pose(
            heading_rad,
            (heading_rad - heading(sound_s - RATE_SPAN_S, heading_rad)[0]) / RATE_SPAN_S,
            latest_rad,
            yaw_rad,
            (yaw_rad - _heading_and_tilt(self._base(stamp_s - RATE_SPAN_S), yaw_rad)[0]) / RATE_SPAN_S,
            math.hypot(self.pan.at(sound_s)[1] * (self.frames.uses_tf or not self._on_head), self.tilt.at(sound_s)[1]),
            tilt,
            latest_tilt,
            base_tilt,
            mics.origin_m,
        )
