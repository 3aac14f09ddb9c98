"""Settings of the tracker."""

import math
from dataclasses import dataclass

from audioloc_ros.errors import InputError
from audioloc_ros.settings import FrameSettings, setting


@dataclass(frozen=True)
class TrackerSettings(FrameSettings):
    """How sources are followed, and which one is attended."""

    method: str = setting(
        "elman", "The predictor; murray is the paper's network and loop.", choices=("elman", "kalman", "murray")
    )
    lead: float = setting(0.2, "How far ahead to predict.", unit="s", low=0, high=1, live=True)
    coast_time: float = setting(2.0, "A track ends after this much silence.", unit="s", low=0.3, high=60, live=True)
    talker_memory: float = setting(
        300.0, "How long a silent talker's id is kept for their place.", unit="s", low=0, high=86400, live=True
    )
    patience: float = setting(
        0.8,
        "How long a talker may pause before one who talked over them is attended.",
        unit="s",
        low=0,
        high=60,
        live=True,
    )
    voices_only: bool = setting(False, "Attend to nothing but speech.", live=True)
    ignore_sectors: tuple[float, ...] = setting(
        (),
        "Never attend to these: the right and then the left edge of each, in the base's frame.",
        unit="rad",
        low=-math.tau,
        high=math.tau,
        live=True,
    )
    learn: bool = setting(
        False, "Go on training the elman predictor's output layer on the robot's own tracks.", live=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.ignore_sectors) % 2:
            raise InputError(f"ignore_sectors needs two edges for each sector, not {len(self.ignore_sectors)} in all")

    def ignores(self, azimuth_in_base_rad: float) -> bool:
        """Whether that direction is in an ignored sector."""
        sectors = zip(self.ignore_sectors[::2], self.ignore_sectors[1::2], strict=True)
        return any((azimuth_in_base_rad - right) % math.tau < (left - right) % math.tau for right, left in sectors)
