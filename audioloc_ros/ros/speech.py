"""The topics of the microphones' clean sound and of utterances."""

import math
from array import array
from dataclasses import replace

import numpy as np
from audioloc import msg
from builtin_interfaces.msg import Time
from std_msgs.msg import Bool

from audioloc_ros.errors import InputError
from audioloc_ros.listening.utterance import Utterance
from audioloc_ros.ros.audio import to_s16
from audioloc_ros.ros.conversions import header, stamp_s
from audioloc_ros.ros.topics import AUDIO, AUDIO_INFO, Topic
from audioloc_ros.settings import BASE_FRAME


def seconds(time: Time) -> float:
    """A message's time."""
    return time.sec + time.nanosec / 10**9


def nan_for_none(angle_rad: float | None) -> float:
    """An elevation as messages have it."""
    return math.nan if angle_rad is None else float(angle_rad)


def utterance_message(utterance: Utterance, frame: str = BASE_FRAME) -> msg.Utterance:
    """The message for one utterance."""
    return msg.Utterance(
        header=header(utterance.time_s, frame),
        id=utterance.id,
        start=header(utterance.start_s).stamp,
        end=header(utterance.end_s).stamp,
        azimuth_in_base_rad=float(utterance.azimuth_in_base_rad),
        elevation_in_base_rad=nan_for_none(utterance.elevation_in_base_rad),
        overlapped=utterance.overlapped,
        samples=array("h", to_s16(utterance.samples).tobytes()),
    )


def read_utterance(message: msg.Utterance) -> Utterance:
    """One utterance, once checked."""
    if not math.isfinite(azimuth_rad := message.azimuth_in_base_rad):
        raise InputError("an utterance's azimuth is not finite")
    samples = np.frombuffer(message.samples, np.int16) / np.float32(2**15)
    direction = azimuth_rad, message.elevation_in_base_rad if math.isfinite(message.elevation_in_base_rad) else None
    return Utterance(stamp_s(message), message.id, seconds(message.start), samples, *direction, message.overlapped)


MICS = replace(AUDIO, name="mics/audio_stamped", description="The microphones alone, less the robot's own sound.")
MICS_INFO = replace(AUDIO_INFO, name="mics/audio_info")
ROBOT_SPEAKING = Topic(
    "robot_speaking", Bool, "Optional: true while the robot plays sound that no reference channel carries.", depth=10
)
UTTERANCES = Topic(
    "utterances",
    msg.Utterance,
    "Each talker's speech, once they pause.",
    depth=20,
    read=read_utterance,
    write=utterance_message,
)
