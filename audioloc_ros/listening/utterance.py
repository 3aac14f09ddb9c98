"""The separator's output."""

import math
from dataclasses import dataclass

import numpy as np

from audioloc_ros.listening.spectra import RATE_HZ


@dataclass(slots=True)
class Utterance:
    """What one talker said between two pauses."""

    time_s: float  # when it was finished
    id: int
    start_s: float
    samples: np.ndarray  # float32, mono at 16 kHz
    azimuth_in_base_rad: float  # where they last spoke, for the base as it stood at `time_s`
    elevation_in_base_rad: float | None
    overlapped: bool  # Something else sounded meanwhile, and was taken out.

    @property
    def end_s(self) -> float:
        """The time after its last sample."""
        return self.start_s + len(self.samples) / RATE_HZ

    @property
    def azimuth_deg(self) -> float:
        """`azimuth_in_base_rad` in degrees."""
        return math.degrees(self.azimuth_in_base_rad)

    @property
    def elevation_deg(self) -> float | None:
        """`elevation_in_base_rad` in degrees."""
        return None if self.elevation_in_base_rad is None else math.degrees(self.elevation_in_base_rad)
