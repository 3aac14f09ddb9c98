"""Front or back. Microphones on a line cannot tell, but a turn can: only the true direction stays put in the world."""

import math

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.percept import Percept, Source
from audioloc_ros.tracking.elevation import Elevation
from audioloc_ros.tracking.tuning import TUNING


class FrontBack:
    """A sequential probability ratio test between a source's `anchor` in the world and its mirror `image`.

    After a turn that took the time t, their innovations e add (e_image² − e_anchor²) / 2 (σ₀ + v t)² to the log odds.
    """

    def __init__(self, source: Source, elevation: Elevation, percept: Percept) -> None:
        self._behind, self._elevation = False, elevation
        self.log_odds = math.inf if percept.geometry.broadside_rad is None else 0.0
        self._set_anchor(source.azimuth_rad, source.elevation_rad, percept)

    def in_world(self, azimuth_rad: float, elevation_rad: float | None, percept: Percept) -> float:
        """The azimuth in the world of a bearing in the head's frame, under the favoured hypothesis."""
        if (broadside_rad := percept.geometry.broadside_rad) is not None:
            if percept.pose.heading_rad != self._heading_rad:
                self._behind = _is_behind(self._anchor_rad, broadside_rad, percept)
            azimuth_rad = 2 * broadside_rad + math.pi - azimuth_rad if self._behind else azimuth_rad
        return percept.in_world(azimuth_rad, elevation_rad, self._elevation.rad or 0.0)

    def as_heard(self, direction_rad: float, percept: Percept) -> float:
        """The azimuth at which the microphones report the source, if it has that one in the world."""
        broadside_rad = percept.geometry.broadside_rad
        azimuth_rad = percept.pose.to_mics(direction_rad, percept.geometry.cone_rad, self._elevation.rad or 0.0)
        return (
            azimuth_rad if broadside_rad is None else broadside_rad + math.asin(math.sin(azimuth_rad - broadside_rad))
        )

    def image_distance_rad(self, azimuth_rad: float, percept: Percept) -> float:
        """How far a bearing is from what the other hypothesis expects; infinite once that no longer counts."""
        if percept.pose.heading_rad == self._heading_rad or percept.geometry.broadside_rad is None:
            return math.inf
        settled = self.log_odds > TUNING.sure_odds and percept.time_s - self._time_s > TUNING.anchor_s / 2
        return math.inf if settled else abs(wrap(self.as_heard(self._image_rad, percept) - azimuth_rad))

    def update(self, source: Source, percept: Percept) -> bool:
        """Take a clear bearing as evidence. True if the other hypothesis has now won."""
        heading_rad, broadside_rad = percept.pose.heading_rad, percept.geometry.broadside_rad
        age_s, turn_rad, flipped = percept.time_s - self._time_s, abs(heading_rad - self._heading_rad), False
        if broadside_rad is None or (0 < turn_rad <= TUNING.least_turn_rad and age_s < TUNING.anchor_s):
            return False
        if turn_rad > TUNING.least_turn_rad:
            places_rad = self._anchor_rad, self._image_rad
            anchor, image = (wrap(self.as_heard(at, percept) - source.instant_rad) for at in places_rad)
            evidence = (image**2 - anchor**2) / (2 * (TUNING.bearing_sigma_rad + TUNING.walk_rad_s * age_s) ** 2)
            evidence = min(max(evidence, -TUNING.step_odds), TUNING.step_odds)
            self.log_odds = min(self.log_odds + evidence, TUNING.most_odds)
            if flipped := self.log_odds < TUNING.flip_odds:
                self.log_odds = -self.log_odds
                self._behind = _is_behind(self._image_rad, broadside_rad, percept)
        elif abs(wrap(source.instant_rad - broadside_rad)) > TUNING.endfire_rad:
            self.log_odds = min(self.log_odds, 0.0)
        self._set_anchor(source.instant_rad, source.elevation_rad, percept)
        return flipped

    def _set_anchor(self, azimuth_rad: float, elevation_rad: float | None, percept: Percept) -> None:
        self._heading_rad, self._time_s = percept.pose.heading_rad, percept.time_s
        assumed_rad = self._elevation.rad or 0.0
        front = percept.in_world(azimuth_rad, elevation_rad, assumed_rad)
        back = percept.in_world(percept.geometry.mirror(azimuth_rad) or 0.0, elevation_rad, assumed_rad)
        self._anchor_rad, self._image_rad = (back, front) if self._behind else (front, back)


def _is_behind(direction_rad: float, broadside_rad: float, percept: Percept) -> bool:
    return math.cos(percept.pose.to_mics(direction_rad, broadside_rad) - broadside_rad) < 0
