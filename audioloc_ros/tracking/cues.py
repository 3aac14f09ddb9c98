"""Whose sound a step was. Reflections have tracks too, but one is seldom both foremost and strongest."""

from typing import NamedTuple

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.percept import SOUND_AGE_S, Percept
from audioloc_ros.tracking.tracks import Tracks
from audioloc_ros.tracking.tuning import TUNING


class Cue(NamedTuple):
    """The strongest source of one step, and the track that it belongs to."""

    time_s: float  # of the sound
    id: int
    direction_rad: float  # in the fixed frame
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
    mirror_rad = percept.geometry.mirror(source.azimuth_rad)
    images_rad = [source.azimuth_rad] if mirror_rad is None else [source.azimuth_rad, mirror_rad]
    track, nearest_rad = None, TUNING.gate_rad
    for each in tracks.tracks:
        for image_rad in images_rad if each.heard else ():
            if (miss_rad := abs(wrap(each.azimuth_in_head_rad - image_rad))) < nearest_rad:
                track, nearest_rad = each, miss_rad
    if track is None:
        return None
    kind = source is percept.sources[0], source.strength > TUNING.clear
    direction_rad = percept.pose.latest.to_world(track.azimuth_in_head_rad, percept.geometry.broadside_rad)
    return Cue(percept.time_s - SOUND_AGE_S, track.id, direction_rad, *kind, source.speech, source.level_db)
