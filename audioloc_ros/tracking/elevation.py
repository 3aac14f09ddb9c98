"""A track's elevation in the world. People's heights change slowly, so it is a running mean, and its own prediction."""

import math

from audioloc_ros.hearing.percept import Percept, Source
from audioloc_ros.tracking.tuning import TUNING


class Elevation:
    """For sources that come with one. While `rad` is None, the source is taken to be level.

    A flat array hears the mirror image on its other side alike, but once it has tilted only one of the two stays put.
    It also hears little of the elevation of a source in its own plane, which is where a tilt toward a source puts it.
    """

    def __init__(self, percept: Percept) -> None:
        self.rad: float | None = None
        self.spread_rad = self._evidence = 0.0
        self._image_rad, self._tilt = 0.0, percept.pose.tilt

    def cost(self, source: Source, percept: Percept) -> float:
        """The size of the source's innovation, as a share of the gate."""
        if self.rad is None or source.elevation_spread_rad is None:
            return 0.0
        gate_rad = TUNING.elevation_gate_rad + 2 * math.hypot(self.spread_rad, source.elevation_spread_rad)
        heard = self._readings(source, percept)
        expected = (self.rad, self._image_rad)[: len(heard)]
        return min(abs(rad - wanted) for rad in heard for wanted in expected) / gate_rad

    def update(self, source: Source, percept: Percept, rate_rad_s: float) -> None:
        """Take a step in which the source sounded, and the speed at which it goes round."""
        if source.elevation_rad is None or source.elevation_spread_rad is None:
            return
        heard, weight = self._readings(source, percept), min(source.strength / TUNING.full, 1.0)
        if self.rad is None:
            self._image_rad = percept.pose.located(source.azimuth_rad, -source.elevation_rad)[1]
            self.rad, self.spread_rad = heard[0], source.elevation_spread_rad
        reading_rad = heard[0]
        if heard[1:]:
            own, image = (min(abs(rad - wanted) for rad in heard) for wanted in (self.rad, self._image_rad))
            if own > image + TUNING.elevation_gate_rad + source.elevation_spread_rad:
                self.rad, self._image_rad = self._image_rad, self.rad
            held_rad = self.rad
            reading_rad = min(heard, key=lambda rad: abs(rad - held_rad))
            off_plane_rad = percept.pose.seen(percept.in_world(source.azimuth_rad), held_rad)[1]
            weight *= min(abs(off_plane_rad) / TUNING.off_plane_rad, 1.0) ** 4
        weight *= (TUNING.usual_spread_rad / source.elevation_spread_rad) ** 2
        self._evidence = min(self._evidence + weight, TUNING.elevation_steps)
        share = min(weight / (self._evidence or 1), 1.0)
        self.rad += share * (reading_rad - self.rad)
        self.spread_rad += share * (source.elevation_spread_rad - self.spread_rad)

    def _readings(self, source: Source, percept: Percept) -> list[float]:
        """The source's elevation in the world; and its mirror image's, once a flat array has tilted."""
        pose, geometry, elevation_rad = percept.pose, percept.geometry, source.elevation_rad or 0.0
        mirrored = pose.tilt != self._tilt and geometry.dimensions == 2 and abs(geometry.normal[2]) > 0.99
        return [pose.located(source.azimuth_rad, rad)[1] for rad in (elevation_rad, -elevation_rad)[: 1 + mirrored]]
