"""The goal of the tilt joint: the attended track's elevation, unless a tilt has been ordered."""

import math

from audioloc_ros.head.dead_band import DeadBand
from audioloc_ros.head.guard import Goal, Joint, clamp
from audioloc_ros.head.settings import ControlSettings
from audioloc_ros.tracking.tracks import Track


class TiltController:
    """A head that has never heard an elevation leaves its tilt alone. Once it has, a track with none levels it."""

    def __init__(self, joint: Joint) -> None:
        """`joint` is the guard's, which is only read here."""
        self._joint, self._dead_band = joint, DeadBand()
        self._ordered_rad: float | None = None
        self._elevation_rad: float | None = None

    def order(self, angle_rad: float | None) -> None:
        """Take that tilt and keep it; or with None, follow again."""
        self._ordered_rad = angle_rad

    def follow(self, track: Track) -> None:
        """Someone who falls silent is left where they were."""
        if track.elevation_in_base_rad is not None and math.isfinite(track.elevation_in_base_rad):
            self._elevation_rad = track.elevation_in_base_rad
        elif self._elevation_rad is not None and track.heard:
            self._elevation_rad = 0.0

    def goal(self, settings: ControlSettings, following: bool) -> Goal | None:
        """None brakes. `following` says that the pan has a fresh track to follow."""
        if self._ordered_rad is not None:
            return Goal(clamp(self._ordered_rad, settings.tilt_min, settings.tilt_max))
        if self._elevation_rad is None or not following:
            return None
        goal = Goal(clamp(self._elevation_rad, settings.tilt_min, settings.tilt_max))
        return self._dead_band.passed(goal, self._joint.angle_rad, settings.dead_band)
