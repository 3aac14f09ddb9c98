"""Whose sound a step was. Reflections have tracks too, but one is seldom both foremost and strongest."""

import math
from typing import NamedTuple

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import SOUND_AGE_S, Percept, Source
from audioloc_ros.pose import Pose, azimuth_of
from audioloc_ros.rigid import toward
from audioloc_ros.tracking.tracks import Track, Tracks
from audioloc_ros.tracking.tuning import TUNING


class Direction(NamedTuple):
    """An azimuth, with its elevation if that is known."""

    azimuth_rad: float
    elevation_rad: float | None

    def apart_rad(self, other: "Direction") -> float:
        """The angle between them, in which elevation counts less, since it is heard less well."""
        across_rad = abs(wrap(self.azimuth_rad - other.azimuth_rad))
        if self.elevation_rad is None or other.elevation_rad is None:
            return across_rad
        up_rad = TUNING.elevation_weight * (self.elevation_rad - other.elevation_rad)
        return math.hypot(across_rad * math.cos(self.elevation_rad), up_rad)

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


def median_direction(directions: list[Direction]) -> Direction:
    """Of directions that lie within half a turn."""
    first_rad = directions[0].azimuth_rad
    azimuths_rad = sorted((each.azimuth_rad for each in directions), key=lambda rad: wrap(rad - first_rad))
    known_rad = sorted(each.elevation_rad for each in directions if each.elevation_rad is not None)
    return Direction(azimuths_rad[len(azimuths_rad) // 2], known_rad[len(known_rad) // 2] if known_rad else None)


class Cue(NamedTuple):
    """The strongest source of one step, and the track that it belongs to."""

    time_s: float  # of the sound
    id: int
    direction: Direction  # in the fixed frame
    foremost: bool
    clear: bool
    speech: float
    level_db: float

    @property
    def sure(self) -> bool:
        """Whether it shows by itself that something sounded there."""
        return self.foremost and self.clear


def cue_of(percept: Percept, tracks: Tracks) -> Cue | None:
    """The step's cue, if anything that has a track sounded in it."""
    source = max(percept.sources, key=lambda each: each.strength, default=None)
    if source is None or not source.strength > TUNING.faint:
        return None
    heard = [track for track in tracks.tracks if track.heard]
    misses_rad = [_miss_rad(track, source, percept.geometry) for track in heard]
    if (nearest_rad := min(misses_rad, default=math.inf)) >= TUNING.gate_rad:
        return None
    track, latest = heard[misses_rad.index(nearest_rad)], percept.pose.latest
    if track.elevation_in_head_rad is None:
        direction = Direction(latest.to_world(track.azimuth_in_head_rad, percept.geometry.broadside_rad), None)
    else:
        direction = Direction(*latest.located(track.azimuth_in_head_rad, track.elevation_in_head_rad))
    kind = source is percept.sources[0], source.strength > TUNING.clear
    return Cue(percept.time_s - SOUND_AGE_S, track.id, direction, *kind, source.speech, source.level_db)


def _miss_rad(track: Track, source: Source, geometry: Geometry) -> float:
    """To the source or its mirror image. A line hears a raised talker nearer to its broadside."""
    expected = Direction(track.azimuth_in_head_rad, track.elevation_in_head_rad)
    if expected.elevation_rad and source.elevation_rad is None:
        expected = Direction(azimuth_of(toward(expected.azimuth_rad, expected.elevation_rad), geometry.cone_rad), None)
    miss_rad = expected.apart_rad(Direction(source.azimuth_rad, source.elevation_rad))
    if miss_rad < TUNING.gate_rad or (mirror_rad := geometry.mirror(source.azimuth_rad)) is None:
        return miss_rad
    return expected.apart_rad(Direction(mirror_rad, source.elevation_rad))
