"""The message types that a bag of ours holds, and what is read from them. The readers take rclpy messages too."""

import math
from functools import cache
from typing import Any

from audioloc_ros.events import Lesson, Pan, Transform
from audioloc_ros.rigid import Rigid
from audioloc_ros.transforms import MAX_DISTANCE_M

STAMPED_AUDIO = "audio_common_msgs/msg/AudioDataStamped"
PLAIN_AUDIO = "audio_common_msgs/msg/AudioData"

PAN_JOINT, TILT_JOINT = "pan", "tilt"
MAX_JOINT_RAD = 1e6  # A joint with no stops may count its turns, but no neck makes 160,000 of them one way.
_MAX_SPARE_BYTES = 12  # Up to 4 for each empty sequence of doubles, of which a joint state has three.

# What a replay needs, by topic.
TYPES = {
    "audio_stamped": STAMPED_AUDIO,
    "audio_info": "audio_common_msgs/msg/AudioInfo",
    "joint_states": "sensor_msgs/msg/JointState",
    "odom": "nav_msgs/msg/Odometry",
    "tf": "tf2_msgs/msg/TFMessage",
    "tf_static": "tf2_msgs/msg/TFMessage",
    "teacher": "geometry_msgs/msg/PointStamped",
    "truth": "geometry_msgs/msg/PointStamped",
    "recorded_settings": "std_msgs/msg/String",
    "recorded_bank": "std_msgs/msg/UInt8MultiArray",
    "target": "geometry_msgs/msg/PoseStamped",
}
LATCHED = ("audio_info", "recorded_settings", "recorded_bank", "tf_static")
GLOBAL = ("tf", "tf_static")  # These are in no namespace.

_AUDIO_FIELDS = {
    PLAIN_AUDIO: "uint8[] data",
    STAMPED_AUDIO: "std_msgs/Header header\naudio_common_msgs/AudioData audio",
    TYPES[
        "audio_info"
    ]: "uint8 channels\nuint32 sample_rate\nstring sample_format\nuint32 bitrate\nstring coding_format",
}


@cache
def typestore() -> Any:
    """rosbags' codec for these types, which are the same in every ROS 2. Humble's bags do not define them."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore  # slow to import

    store = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in _AUDIO_FIELDS.items():
        store.register(get_types_from_msg(fields, name))
    return store


def decode(data: bytes | memoryview, kind: str) -> Any:
    """A CDR message's fields. Fast DDS can leave spare bytes at the end, which rosbags' own call refuses."""
    for spare in range(0, _MAX_SPARE_BYTES + 1, 4):
        try:
            return typestore().deserialize_cdr(data[: len(data) - spare], kind)
        except Exception:  # Its kind differs between versions of rosbags.
            continue
    raise ValueError(f"not a {kind}")


def stamp_ns(message: Any) -> int:
    """The time in a message's header."""
    stamp = message.header.stamp
    return int(stamp.sec * 10**9 + stamp.nanosec)


def read_transform(stamped: Any, static: bool, origin_ns: int = 0) -> Transform:
    """One entry of a TFMessage. Like tf2, it drops the leading slash of ROS 1's names."""
    at, q = stamped.transform.translation, stamped.transform.rotation
    frames = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
    rigid = Rigid((at.x, at.y, at.z), (q.x, q.y, q.z, q.w))
    return Transform((stamp_ns(stamped) - origin_ns) / 10**9, *frames, rigid, static)


def read_lesson(point_stamped: Any, time_s: float) -> Lesson | None:
    """A teacher's point, if it could be true. On its frame's z axis its azimuth is NaN, but not in other frames."""
    point_m = point_stamped.point.x, point_stamped.point.y, point_stamped.point.z
    azimuth_rad, frame = point_azimuth(point_stamped), point_stamped.header.frame_id.lstrip("/")
    if not math.hypot(*point_m) < MAX_DISTANCE_M:
        return None
    return Lesson(time_s, math.nan if azimuth_rad is None else azimuth_rad, frame, point_m)


def read_pan(joint_state: Any, time_s: float, pan_joint: str = PAN_JOINT) -> Pan | None:
    """The head's angles, if the message has its pan."""
    pan_rad = _joint_angle(joint_state, pan_joint)
    return None if pan_rad is None else Pan(time_s, pan_rad, _joint_angle(joint_state, TILT_JOINT) or 0.0)


def _joint_angle(joint_state: Any, joint: str) -> float | None:
    """That joint's position, if the message has one that could be true."""
    positions = (at for name, at in zip(joint_state.name, joint_state.position, strict=False) if name == joint)
    return next((float(at) for at in positions if abs(at) < MAX_JOINT_RAD), None)


def odometry_yaw(odometry: Any) -> float:
    """The base's heading; NaN if the quaternion is far from unit length, and so no rotation, or the base is on end."""
    q = odometry.pose.pose.orientation
    ww, xx, yy, zz = q.w * q.w, q.x * q.x, q.y * q.y, q.z * q.z  # A power would raise an error where these overflow.
    left, ahead = 2 * (q.w * q.z + q.x * q.y), ww + xx - yy - zz
    return math.atan2(left, ahead) if 0.8 < ww + xx + yy + zz < 1.2 and abs(left) + abs(ahead) > 1e-6 else math.nan


def point_azimuth(point_stamped: Any) -> float | None:
    """The direction of a point in its frame, if it has one."""
    x, y = point_stamped.point.x, point_stamped.point.y
    return math.atan2(y, x) if (x or y) and math.isfinite(x + y) else None
