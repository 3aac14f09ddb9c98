"""An array that stands askew, as a flat one does on a chest or a screen.

The search runs round the vertical, but such an array has its talkers near its own z axis, where azimuth means nothing.
So it is heard as the same microphones in a level frame, and its sources are turned back into its own.
"""

import math
from dataclasses import replace

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.learned import LearnedEstimator
from audioloc_ros.hearing.percept import Finding
from audioloc_ros.hearing.stft import Block
from audioloc_ros.hearing.tuning import TUNING
from audioloc_ros.pose import Pose
from audioloc_ros.rigid import LEVEL, Quaternion, about_z, angle_between, angles_of, inverse, product, rotated, toward


class Stance:
    """The tilt that the search allows for. It follows the pose in rare, large steps, since each starts it afresh."""

    def __init__(self) -> None:
        self._pose: Pose | None = None

    def at(self, pose: Pose) -> Pose | None:
        """The pose to level by; None for an array that is level enough, or while the pose is unknown."""
        if not pose.fault and (not self._pose or (pose.tilt != self._pose.tilt and self._has_left(pose, self._pose))):
            self._pose = pose if angle_between(pose.tilt, LEVEL) > TUNING.askew_rad else Pose()
        return self._pose if self._pose and self._pose.tilt != LEVEL else None

    def _has_left(self, pose: Pose, stance: Pose) -> bool:
        return angle_between(pose.tilt, stance.tilt) > TUNING.reseat_rad


class LevelledEstimator:
    """The default estimator, for an array in that pose. It gives no map, since that would be over another azimuth."""

    def __init__(self, geometry: Geometry, pose: Pose) -> None:
        # A flat array's sources are above it or before the robot, or else, by the setting, on its other side.
        to_base = product(about_z(pose.pan_rad), pose.tilt)
        x, y, z = rotated(to_base, tuple(geometry.normal * np.sign(geometry.normal[2] or 1)))
        sign = math.copysign(1, x + z + 1e-3) * geometry.side[2]
        aside = about_z(-math.atan2(sign * y, sign * x))
        rotation: Quaternion = product(aside, to_base)
        places = tuple(rotated(rotation, tuple(point)) for point in geometry.points_m.tolist())
        self._estimator = LearnedEstimator(
            Geometry(places, geometry.sound_speed_m_s, (math.hypot(x, y), 0.0, sign * z))
        )
        self._back, self._sense = inverse(rotation), pose.sense
        self._no_map = np.zeros(len(geometry.grid_rad), np.float32)

    def estimate(self, block: Block) -> list[Finding]:
        """See `LearnedEstimator`."""
        findings = self._estimator.estimate(replace(block, turns_rad=[self._sense * rad for rad in block.turns_rad]))
        for source in (source for finding in findings for source in finding.sources):
            direction = rotated(self._back, toward(source.azimuth_rad, source.elevation_rad or 0.0))
            source.azimuth_rad, source.elevation_rad = angles_of(direction)
            source.instant_rad = source.azimuth_rad
        return [finding._replace(map=self._no_map) for finding in findings]
