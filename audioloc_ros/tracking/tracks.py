"""The tracker's output."""

from dataclasses import dataclass

from audioloc_ros.hearing.percept import SILENT_DB


@dataclass(slots=True)
class Track:
    """One source, followed over time. Predictions look `Tracks.lead_s` ahead, for the head as it stands now."""

    id: int
    azimuth_in_head_rad: float
    azimuth_in_base_rad: float
    predicted_in_head_rad: float
    predicted_in_base_rad: float
    rate_in_base_rad_s: float
    spread_rad: float  # standard deviation of the prediction
    confidence: float
    heard: bool  # false while it coasts through silence
    ambiguous: bool  # its mirror image behind the microphones is still possible
    tentative: bool = False  # it may be the steady background, which is still being learned; no motor follows it
    speech: float = 0.0  # the probability that it is speech
    level_db: float = SILENT_DB  # at the microphones while it sounds
    elevation_in_head_rad: float | None = None  # None where it is unknown; a prediction has the same
    elevation_in_base_rad: float | None = None
    elevation_spread_rad: float | None = None  # its standard deviation


@dataclass(slots=True)
class Tracks:
    """Every track at one time, and the one that has the robot's attention."""

    time_s: float
    lead_s: float
    tracks: list[Track]
    attended: Track | None
    stepwise: bool = False  # Each prediction is a place to turn to at once, as in the loop of Murray et al.
