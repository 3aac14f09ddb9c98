"""The elevation of a standing source, from what a level line of microphones hears of it before and after a turn.

A line along u hears only s = d · u of the direction d. Two headings give d's level part, by least squares, and the
length of that is cos(elevation). Above and below sound alike, and near the level the cosine hardly changes.
"""

import math
from dataclasses import dataclass

from audioloc_ros.hearing.percept import Percept, Source
from audioloc_ros.rigid import rotated, toward
from audioloc_ros.tracking.elevation import Elevation
from audioloc_ros.tracking.tuning import TUNING


@dataclass(slots=True)
class _View:
    """The mean of s at one heading. Echoes bias a whole view, so each counts once, however long it lasted."""

    axis_rad: float
    start_s: float
    end_s: float
    weight: float = 0.0
    mean: float = 0.0


class Cone(Elevation):
    """`rad` is None until a turn has shown that the source is not level."""

    def __init__(self, percept: Percept) -> None:
        super().__init__(percept)
        self._views: list[_View] = []

    def update(self, source: Source, percept: Percept, rate_rad_s: float) -> None:
        pose, broadside_rad, time_s = percept.pose, percept.geometry.broadside_rad or 0.0, percept.time_s
        if source.strength < TUNING.clear or not pose.still or percept.solid_head or source.overshoot:
            return
        views = self._views
        if not views or abs(pose.heading_rad - views[-1].axis_rad) > TUNING.view_rad:
            views[:] = [view for view in views if time_s - view.end_s < TUNING.view_s]
            views.append(_View(pose.heading_rad, time_s, time_s))
        view, weight = views[-1], min(source.strength / TUNING.full, 1.0)
        view.weight, view.end_s = min(view.weight + weight, TUNING.elevation_steps), time_s
        view.mean += weight / view.weight * (math.sin(source.instant_rad - broadside_rad) - view.mean)
        if views[1:] and abs(rate_rad_s) > TUNING.drift_rad_s and time_s - view.start_s > TUNING.standing_s:
            del views[:-1]  # Whoever walks now may have walked during the turn.
        elif views[1:] and TUNING.standing_s < time_s - view.start_s < TUNING.view_s:
            level = abs(rotated(pose.tilt, toward(broadside_rad + math.pi / 2))[2]) < TUNING.view_rad
            if level:
                self._solve([view for view in views if view.weight > 1], percept.geometry.side[2])

    def _solve(self, views: list[_View], side: float) -> None:
        """Each view is turned so that the newest lies along y."""
        axes = [(*toward(view.axis_rad - self._views[-1].axis_rad + math.pi / 2)[:2], view.mean) for view in views]
        xx, xy, yy, xs, ys = (
            sum(axis[i] * axis[j] for axis in axes) for i, j in ((0, 0), (0, 1), (1, 1), (0, 2), (1, 2))
        )
        if (determinant := xx * yy - xy * xy) < 1e-3:
            return
        x, y = (yy * xs - xy * ys) / determinant, (xx * ys - xy * xs) / determinant
        cosine = math.hypot(x, y) + 1e-9
        sigma = TUNING.view_sigma * math.sqrt((yy * x * x - 2 * xy * x * y + xx * y * y) / determinant) / cosine
        if math.cos(TUNING.steepest_rad) < cosine < 1 - 3 * sigma:
            self.rad, self.spread_rad = side * math.acos(cosine), sigma / math.sqrt(1 - cosine**2)
        elif sigma < 2 * TUNING.view_sigma:
            self.rad = None
