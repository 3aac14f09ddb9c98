"""What the robot heard in one step: the output of the azimuth stage and of the cerebellum."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.pose import AT_REST, Pose

FRAME_S = 0.032
FRAMES_PER_STEP = 2
STEP_S = 0.032
SOUND_AGE_S = 0.024  # The middle of a step's frames lies this long before its stamp.
BINS = slice(2, 226)
FREQUENCIES_HZ = np.arange(BINS.start, BINS.stop) / FRAME_S
MAX_SOURCES = 3
SILENT_DB = -150.0
CLEAR_STRENGTH = 10.0
ALL_ROUND = Geometry(((0.125, 0.0), (0.0, 0.125), (-0.125, 0.0), (0.0, -0.125)))  # stands in for an unknown array


@dataclass(slots=True)
class Source:
    """A sound in the head's frame. It stays listed through the short gaps between syllables."""

    azimuth_rad: float  # the best estimate, from all recent evidence
    confidence: float  # the probability that it is within 5 degrees
    instant_rad: float  # the nearest peak of this step's map alone: noisy, but with no lag
    strength: float  # that peak's height as a log-likelihood ratio; about 0 if this step held nothing of it
    salience: float  # from 0 for a clatter to 1 for a voice or another lasting sound
    overshoot: float = 0.0  # the share by which its delay exceeds the longest possible; it then lies at the map's end
    jitter_rad: float = 0.0  # how far echoes make its bearing wander while it stands; 0 if it is to be taken as it is
    speech: float = 0.0  # the probability that it is speech
    level_db: float = SILENT_DB  # at the microphones while it sounds, in the band that is heard, against full scale
    elevation_rad: float | None = None  # from all recent evidence; None where the microphones cannot tell
    elevation_spread_rad: float | None = None  # its standard deviation

    @classmethod
    def plain(cls, azimuth_rad: float) -> "Source":
        """A bearing of which nothing more is known, and which is taken as it is."""
        return cls(azimuth_rad, 1.0, azimuth_rad, CLEAR_STRENGTH, 1.0)


@dataclass(slots=True)
class Spectrum:
    """The sound behind one step, at `FREQUENCIES_HZ` whatever the sample rate."""

    frames: np.ndarray  # complex64 (FRAMES_PER_STEP, channels, bins): Hann windows that overlap by half
    weights: np.ndarray  # float32 (FRAMES_PER_STEP, bins): how far each bin is trusted to hold direct sound
    noise_power: np.ndarray  # float32 (bins,): the background, as a mean over channels of |frames|^2


class Finding(NamedTuple):
    """What an estimator makes of one step."""

    map: np.ndarray
    weights: np.ndarray
    sources: list[Source]
    solid_head: bool = False
    misfit: str = ""  # how the delays contradict the geometry
    plain: bool = False  # Every bin was given weight, so a machine's peak is as clear as a voice's.


@dataclass(slots=True)
class Percept:
    """One step of hearing, stamped with the end of the newest sample behind it."""

    time_s: float
    geometry: Geometry
    sources: list[Source]  # the foremost first; empty in silence and under a fault
    map: np.ndarray  # float32 over geometry.grid_rad: this step's evidence for each direction
    spectrum: Spectrum | None = None  # for the cerebellum, which does not pass it on
    fault: str = ""  # why there can be no bearing, in words
    clipping: bool = False
    method: str = ""  # the estimator that made it
    context: str = ""  # the most responsible cerebellar model
    responsibilities: dict[str, float] = field(default_factory=dict)
    tentative: bool = False  # the background is still being learned, and this step may hold nothing else
    pose: Pose = AT_REST
    warning: str = ""  # what is wrong with the microphones, though hearing goes on
    solid_head: bool = False  # A head between the microphones fits the sound better than open air.

    @classmethod
    def of_sources(cls, time_s: float, sources: list[Source], geometry: Geometry = ALL_ROUND) -> "Percept":
        """The step of an estimator that has no map."""
        return cls(time_s, geometry, sources, np.zeros(len(geometry.grid_rad), np.float32))

    def in_world(self, azimuth_rad: float, elevation_rad: float | None = None, assumed_rad: float = 0.0) -> float:
        """The azimuth in the fixed frame of a bearing. One with no elevation has the assumed one in that frame."""
        if elevation_rad is None:
            return self.pose.to_world(azimuth_rad, self.geometry.broadside_rad, assumed_rad)
        return self.pose.located(azimuth_rad, elevation_rad)[0]
