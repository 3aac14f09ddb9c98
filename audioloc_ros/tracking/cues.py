"""Whose sound a step was. Reflections have tracks too, but one is seldom both foremost and strongest."""

import math
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import SOUND_AGE_S, Percept, Source
from audioloc_ros.pose import Pose, azimuth_of
from audioloc_ros.rigid import toward
from audioloc_ros.tracking.tracks import Track, Tracks
from audioloc_ros.tracking.tuning import TUNING

_STRENGTH = attrgetter("strength")


class Direction(NamedTuple):
    """An azimuth, with its elevation if that is known."""

    azimuth_rad: float
    elevation_rad: float | None

    def apart_rad(self, other: "Direction") -> float:
        """See `_apart_rad`."""
        return _apart_rad(*self, *other)

    def moved(self, goal: "Direction", share: float) -> "Direction":
        """That share of the way to the goal."""
        elevation_rad = goal.elevation_rad
        if self.elevation_rad is not None and elevation_rad is not None:
            elevation_rad = self.elevation_rad + share * (elevation_rad - self.elevation_rad)
        return Direction(self.azimuth_rad + share * wrap(goal.azimuth_rad - self.azimuth_rad), elevation_rad)

    def in_base(self, pose: Pose) -> "Direction":
        """From the fixed frame to the base's."""
        azimuth_rad, elevation_rad = pose.to_base(self.azimuth_rad, self.elevation_rad or 0.0)
        return Direction(wrap(azimuth_rad), None if self.elevation_rad is None else elevation_rad)

    def in_head(self, pose: Pose, broadside_rad: float | None) -> "Direction":
        """From the fixed frame to the microphones'."""
        if self.elevation_rad is None:
            return Direction(wrap(pose.to_mics(self.azimuth_rad, broadside_rad)), None)
        azimuth_rad, elevation_rad = pose.seen(self.azimuth_rad, self.elevation_rad)
        return Direction(wrap(azimuth_rad), elevation_rad)


def _apart_rad(azimuth_rad: float, up_rad: float | None, other_rad: float, other_up_rad: float | None) -> float:
    """The angle between two directions, in which elevation counts less, since it is heard less well."""
    across_rad = math.remainder(azimuth_rad - other_rad, math.tau)
    if up_rad is None or other_up_rad is None:
        return abs(across_rad)
    return math.hypot(across_rad * math.cos(up_rad), TUNING.elevation_weight * (up_rad - other_up_rad))


def median_direction(directions: list[Direction]) -> Direction:
    """Of directions that lie within half a turn."""
    first_rad = directions[0].azimuth_rad
    azimuths_rad = sorted((each.azimuth_rad for each in directions), key=lambda rad: wrap(rad - first_rad))
    known_rad = sorted(each.elevation_rad for each in directions if each.elevation_rad is not None)
    return Direction(azimuths_rad[len(azimuths_rad) // 2], known_rad[len(known_rad) // 2] if known_rad else None)


@dataclass(slots=True)
class Cue:
    """The strongest source of one step, and the track that it belongs to."""

    time_s: float  # of the sound
    id: int
    direction: Direction  # in the fixed frame
    foremost: bool
    clear: bool  # and, if it is not foremost, far stronger than the one that is
    speech: float
    level_db: float

    @property
    def sure(self) -> bool:
        """Whether it shows by itself that something sounded there."""
        return self.foremost and self.clear


def cue_of(percept: Percept, tracks: Tracks) -> Cue | None:
    """The step's cue, if anything that has a track sounded in it."""
    if not percept.sources or not (source := max(percept.sources, key=_STRENGTH)).strength > TUNING.faint:
        return None
    track, nearest_rad, latest = None, TUNING.gate_rad, percept.pose.latest
    for each in tracks.tracks:
        if each.heard and (miss_rad := _miss_rad(each, source, percept.geometry)) < nearest_rad:
            track, nearest_rad = each, miss_rad
    if track is None:
        return None
    if track.elevation_in_head_rad is None:
        direction = Direction(latest.to_world(track.azimuth_in_head_rad, percept.geometry.broadside_rad), None)
    else:
        direction = Direction(*latest.located(track.azimuth_in_head_rad, track.elevation_in_head_rad))
    rival = 0.0 if source is percept.sources[0] else 1 + percept.sources[0].strength
    kind = not rival, source.strength > TUNING.clear + TUNING.cue_margin * rival
    return Cue(percept.time_s - SOUND_AGE_S, track.id, direction, *kind, source.speech, source.level_db)


def _miss_rad(track: Track, source: Source, geometry: Geometry) -> float:
    """To the source or its mirror image. A line hears a raised talker nearer to its broadside."""
    azimuth_rad, up_rad = track.azimuth_in_head_rad, track.elevation_in_head_rad
    if up_rad and source.elevation_rad is None:
        azimuth_rad = azimuth_of(toward(azimuth_rad, up_rad), geometry.cone_rad)
    behind = geometry.broadside_rad is not None and math.cos(azimuth_rad - geometry.broadside_rad) < 0
    heard_rad = geometry.mirror(source.azimuth_rad) or 0.0 if behind else source.azimuth_rad
    return _apart_rad(azimuth_rad, up_rad, heard_rad, source.elevation_rad)
