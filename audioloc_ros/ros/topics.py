"""The topics that join the nodes. Names are relative, so a namespace moves them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import audio_common_msgs.msg as audio_msgs
from audioloc.msg import Background, Percept, Tracks
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, PoseStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from audioloc_ros.errors import InputError
from audioloc_ros.ros import conversions

if not hasattr(audio_msgs, "AudioDataStamped"):
    raise InputError(
        "the installed audio_common_msgs has no AudioDataStamped, so it is another project's package of that name; "
        "install the one from ros-drivers/audio_common, as in: sudo apt install ros-$ROS_DISTRO-audio-common-msgs"
    )


def _unchanged(message: Any) -> Any:
    return message


@dataclass(frozen=True)
class Topic:
    """A topic, and how its messages become what callbacks get, and back."""

    name: str
    type: Any
    description: str
    depth: int = 100
    latched: bool = False
    stream: bool = False  # Stamped with the present, and a node that has fallen behind skips what is old,
    lossless: bool = False  # unless each message is cheap and needed: an angle for its sound, a step for its tracks.
    read: Callable[[Any], Any] = _unchanged
    write: Callable[..., Any] = _unchanged

    @property
    def skips(self) -> bool:
        """Whether a backlog is gathered, and its stale part dropped."""
        return self.stream and not self.lossless

    def in_frame(self, frame: str) -> "Topic":
        """This topic of a stage's values, written with that frame_id."""
        return replace(self, write=partial(self.write, frame=frame))


@dataclass(frozen=True)
class Service:
    """A service under its node's name."""

    name: str
    type: Any
    description: str


_stream = partial(Topic, stream=True)
_lossless = partial(_stream, lossless=True)
_percepts = partial(_lossless, type=Percept, read=conversions.read_percept, write=conversions.percept_message)

AUDIO = _stream(
    "audio_stamped",
    audio_msgs.AudioDataStamped,
    "Interleaved PCM, stamped with the time of its first sample.",
    depth=1000,
)
AUDIO_INFO = Topic("audio_info", audio_msgs.AudioInfo, "The format of that audio.", depth=1, latched=True)
PERCEPT = _percepts("percept", description="The audio-motor map, and the bearings before correction.")
BACKGROUND = Topic(
    "background",
    Background,
    "The steady noise, a few times a second, for the listener.",
    depth=10,
    read=conversions.read_background,
    write=conversions.background_message,
)
CORRECTED = _percepts("corrected", description="The corrected bearings, and the responsibilities.")
TRACKS = _stream(
    "tracks",
    Tracks,
    "Every track, and the attended one.",
    read=conversions.read_tracks,
    write=conversions.tracks_message,
)
TARGET = Topic(
    "target",
    PoseStamped,
    "A pose in the base's frame, one metre from the microphones toward the attended source and pointing at it. "
    "Silent with no source.",
    depth=10,
)
JOINT_STATES = _lossless("joint_states", JointState, "The head's reported `pan` and `tilt`.")
ODOM = _lossless("odom", Odometry, "Optional: the base's yaw, so that tracks stay put while it turns.")
TF = Topic("/tf", TFMessage, "The robot's moving frames; read once a frame is set.", depth=1000)
TF_STATIC = Topic("/tf_static", TFMessage, "Its fixed ones.", latched=True)
TEACHER = Topic(
    "teacher", PointStamped, "Optional: where the source was at the stamp; in any frame once a frame is set."
)
TRUTH = Topic("truth", PointStamped, "Where a simulated source is, in the base's frame.")
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, "Each node's state, once a second.", depth=20)
