"""The state of one track, and its update."""

import math
from collections.abc import Callable

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.percept import Percept, Source
from audioloc_ros.tracking.cone import Cone
from audioloc_ros.tracking.elevation import Elevation
from audioloc_ros.tracking.front_back import FrontBack
from audioloc_ros.tracking.predictors import Predictor
from audioloc_ros.tracking.tuning import TUNING


class TrackState:
    """A predictor in the world's frame, with its front and back hypotheses."""

    def __init__(self, number: int, source: Source, percept: Percept, make: Callable[[float], Predictor]) -> None:
        self.id, self.confidence, self.tentative = number, source.confidence, percept.tentative
        self.elevation = (Cone if percept.geometry.dimensions == 1 else Elevation)(percept)
        self.front_back = FrontBack(source, self.elevation, percept)
        self.bearing_rad = self.front_back.in_world(source.azimuth_rad, source.elevation_rad, percept)
        self.predictor, self._make = make(self.bearing_rad), make
        self.speech, self.level_db, self._evidence = source.speech, source.level_db, 0.0
        self._heading_rad = percept.pose.heading_rad  # when the bearing was last taken
        self.associated_s = -math.inf  # when it was last given a source,
        self.detected_s = percept.time_s  # and one that sounded in that very step

    def distance_rad(self, source: Source, percept: Percept) -> float:
        """The size of the source's innovation, under the nearer hypothesis."""
        distance_rad = abs(self._innovation_rad(source.azimuth_rad, source.elevation_rad, percept))
        if distance_rad > TUNING.gate_rad:
            distance_rad = min(distance_rad, self.front_back.image_distance_rad(source.azimuth_rad, percept))
        return distance_rad

    def update(self, source: Source, percept: Percept, over_motor: bool) -> None:
        """A step with a source. Over the motor that is one step's peak alone, so the bearing is the predictor's."""
        self.associated_s, self.confidence, self.speech = percept.time_s, source.confidence, source.speech
        strength = source.strength
        if strength > TUNING.faint:
            self._average(source, percept.time_s)
            self.elevation.update(source, percept, self.predictor.rate_rad_s)
            self.detected_s = percept.time_s
        if self.tentative and not percept.tentative:  # An onset vouches only for the step's strongest source.
            self.tentative = strength <= TUNING.clear or any(other.strength > strength for other in percept.sources)
        if strength > TUNING.clear and self.front_back.update(source, percept):
            self.predictor = self._make(self.front_back.in_world(source.instant_rad, source.elevation_rad, percept))
        self.predictor.step(self._innovation_rad(source.instant_rad, source.elevation_rad, percept), strength)
        if strength <= TUNING.faint and percept.pose.heading_rad != self._heading_rad:
            return  # A source that is only held still has the azimuth that it had before the turn.
        self._heading_rad = percept.pose.heading_rad
        if over_motor and source.jitter_rad:
            self.bearing_rad = self.predictor.position_rad
            return
        change_rad = self.front_back.in_world(source.azimuth_rad, source.elevation_rad, percept) - self.bearing_rad
        self.bearing_rad += change_rad * TUNING.jitter_gain if abs(change_rad) < source.jitter_rad else change_rad

    def coast(self) -> None:
        """A step with none."""
        self.predictor.step(0.0, 0.0)
        if abs(self.predictor.rate_rad_s) > TUNING.drift_rad_s:
            self.bearing_rad = self.predictor.position_rad

    def _average(self, source: Source, time_s: float) -> None:
        """The level is a mean over the recent evidence. After a pause, it may be another sound from there."""
        weight = min(source.strength / TUNING.full, 1.0)
        self._evidence = min(self._evidence * math.exp(self.detected_s - time_s) + weight, TUNING.trait_steps)
        self.level_db += weight / self._evidence * (source.level_db - self.level_db)

    def _innovation_rad(self, azimuth_rad: float, elevation_rad: float | None, percept: Percept) -> float:
        return wrap(self.front_back.in_world(azimuth_rad, elevation_rad, percept) - self.predictor.position_rad)
