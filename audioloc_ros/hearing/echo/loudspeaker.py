"""With no reference to cancel it by, the robot's loudspeaker is the loudest direction while the robot speaks."""

import math

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.echo.tuning import TUNING
from audioloc_ros.hearing.percept import STEP_S, Percept

_GRID_RAD = np.radians(np.arange(-180, 180, 2))


class Loudspeaker:
    """It may turn with the microphones or stand on the base, so its place is sought in both frames."""

    def __init__(self) -> None:
        self.speaking = False
        self._votes = np.zeros((2, len(_GRID_RAD)))
        self._ringing_steps = 0

    def screen(self, percept: Percept) -> None:
        """Take its sound out of the step's sources. Where it is the foremost, the others are its reflections."""
        self._ringing_steps = round(TUNING.ringing_s / STEP_S) if self.speaking else max(self._ringing_steps - 1, 0)
        if not (self._ringing_steps and percept.sources):
            return
        foremost, pose = percept.sources[0], percept.pose
        in_world_rad = [percept.in_world(each.azimuth_rad, each.elevation_rad) for each in percept.sources]
        places_rad = np.c_[
            [each.azimuth_rad for each in percept.sources], [pose.to_base(rad)[0] for rad in in_world_rad]
        ]
        if self.speaking:
            near = np.exp(-0.5 * np.square(wrap(_GRID_RAD - places_rad[0, :, None]) / (TUNING.speaker_rad / 3)))
            self._votes *= math.exp(-STEP_S / TUNING.speaker_memory_s)
            self._votes += near * (foremost.strength * 10 ** (foremost.level_db / 10))
        likely = self._votes.max(1) > TUNING.speaker_share * self._votes.max()
        own = ((abs(wrap(places_rad - _GRID_RAD[self._votes.argmax(1)])) < TUNING.speaker_rad) & likely).any(1)
        percept.sources = [each for each, robot in zip(percept.sources, own, strict=True) if not (robot or own[0])]
