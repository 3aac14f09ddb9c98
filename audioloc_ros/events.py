"""What goes into the pipeline, whether it comes from topics, a file or a simulation."""

from dataclasses import dataclass

import numpy as np

from audioloc_ros.rigid import Rigid, Vector


@dataclass(slots=True)
class Audio:
    """Float32 samples shaped (samples, channels) with full scale at 1, and the time of the first one."""

    time_s: float
    rate_hz: int
    samples: np.ndarray


@dataclass(slots=True)
class Pan:
    """The head's reported angles on its base."""

    time_s: float
    angle_rad: float
    tilt_rad: float = 0.0


@dataclass(slots=True)
class Yaw:
    """The base's heading, from odometry."""

    time_s: float
    angle_rad: float


@dataclass(slots=True)
class Transform:
    """One link of TF."""

    time_s: float
    parent: str
    child: str
    rigid: Rigid
    static: bool = False


@dataclass(slots=True)
class Lesson:
    """Where a teacher says that the source was at that time, in that frame. No frame is the microphones'."""

    time_s: float
    azimuth_rad: float
    frame: str = ""
    point_m: Vector | None = None


Event = Audio | Pan | Yaw | Transform | Lesson
