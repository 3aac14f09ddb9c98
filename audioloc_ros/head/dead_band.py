"""Hysteresis that keeps a joint, and so its motor's noise, at rest while its goal only jitters."""

from audioloc_ros.head.guard import Goal
from audioloc_ros.head.tuning import TUNING


class DeadBand:
    """A joint at rest starts once its error exceeds the band, and then goes nearly all the way."""

    def __init__(self) -> None:
        self.resting = True

    def passed(self, goal: Goal, angle_rad: float, band_rad: float) -> Goal | None:
        """The goal, or None while the joint at that angle is to rest."""
        error_rad = abs(goal.angle_rad - angle_rad)
        arrived = error_rad < 1e-3 + TUNING.arrived_share * band_rad and not goal.rate_rad_s
        self.resting = error_rad <= band_rad if self.resting else arrived
        return None if self.resting else goal
