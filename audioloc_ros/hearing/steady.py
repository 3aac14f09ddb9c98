"""Sound that has been there from the first sample, to which no motor may turn.

At first the background is unknown, so any sound gets a bearing, which suits a short clip. Later a machine's swells
can still pass for a source. So a step is *tentative*, at first and later from such a sound's direction, unless it
is clear speech or shows an onset: the level L of some band has risen above its floor, a minimum that creeps upward.

    max over bands b of [L_b(t) − min over s ≤ t of (L_b(s) + creep · (t − s))] > onset_db
"""

from operator import attrgetter

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.noise import OPENING_STEPS
from audioloc_ros.hearing.percept import Finding, Percept
from audioloc_ros.hearing.tuning import TUNING

SETTLED_STEPS = 2 * OPENING_STEPS  # until the filters have forgotten the background too
BANDS = 8


class SteadySound:
    """Remembers the directions, in the world, from which the stream began with no onset."""

    def __init__(self) -> None:
        self._steps = 0
        self._floor_db = np.full((1, BANDS), np.inf)
        self._directions_rad: list[float] = []

    def mark(self, percepts: list[Percept], findings: list[Finding], power: np.ndarray) -> None:
        """Set `tentative` in each step, given its power (steps, frames, channels, bins)."""
        if self._steps >= SETTLED_STEPS and not self._directions_rad:
            return
        usable = [step for step, percept in enumerate(percepts) if not percept.fault]
        for step, onset in zip(usable, self._onsets(power[usable]) if usable else (), strict=True):
            self._steps += 1
            percept, near_rad = percepts[step], []
            if percept.sources:
                strongest = max(percept.sources, key=attrgetter("strength"))
                clear = strongest.strength > TUNING.clear_peak and not findings[step].plain
                onset |= clear and strongest.speech > TUNING.sure_speech
                heard_rad = percept.in_world(strongest.azimuth_rad, strongest.elevation_rad)
                near_rad = [
                    rad for rad in self._directions_rad if abs(wrap(rad - heard_rad)) < TUNING.same_direction_rad
                ]
                if onset and self._steps <= SETTLED_STEPS:
                    self._directions_rad = [rad for rad in self._directions_rad if rad not in near_rad]
                elif not near_rad and self._steps <= OPENING_STEPS:
                    self._directions_rad.append(heard_rad)
            percept.tentative = not onset and (self._steps <= SETTLED_STEPS or bool(near_rad))

    def _onsets(self, power: np.ndarray) -> list[bool]:
        steps = self._steps + np.arange(len(power))[:, None]
        levels_db = (
            10 * np.log10(power.sum((1, 2)) + np.float32(1e-12)).reshape(len(power), BANDS, -1).mean(2)
            - TUNING.floor_creep_db * steps
        )
        floors_db = np.minimum.accumulate(np.r_[self._floor_db, np.where(steps < TUNING.fade_steps, np.inf, levels_db)])
        self._floor_db = floors_db[-1:]
        return ((levels_db - floors_db[1:]).max(1) > TUNING.onset_db).tolist()
