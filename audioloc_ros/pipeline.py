"""The stages in order, with no ROS, I/O or clock."""

import logging
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from audioloc_ros.calibration.teachers import Teachers
from audioloc_ros.cerebellum.bank import Bank
from audioloc_ros.cerebellum.cerebellum import Cerebellum
from audioloc_ros.config import Config
from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio, Event, Lesson, Pan, Transform, Yaw
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.percept import Percept
from audioloc_ros.io.bank_store import load_bank
from audioloc_ros.pose import PoseBuffer
from audioloc_ros.tracking.tracker import Tracker
from audioloc_ros.tracking.tracks import Tracks


class Estimate(NamedTuple):
    """What each stage made of one step."""

    heard: Percept
    corrected: Percept
    tracks: Tracks


class Pipeline:
    """Hearing, cerebellum and tracker, as the nodes chain them."""

    def __init__(self, config: Config, bank: Bank | None = None) -> None:
        bank = load_bank(config.cerebellum.bank) if bank is None else bank
        self.poses = PoseBuffer(config.azimuth, config.azimuth.mics_on_head)
        self.hearing = Localizer(config.azimuth.or_positions(bank.positions_m), self.poses)
        self.teachers = Teachers(Cerebellum(config.cerebellum, bank), self.poses)
        self.tracker = Tracker(config.tracker)
        self._warned = {""}

    def step(self, audio: Audio) -> list[Estimate]:
        """An estimate for each step that this audio completes. How the audio is cut makes no difference."""
        return self._estimates(self.hearing.hear(audio))

    def run(self, events: Iterable[Event]) -> Iterator[Estimate]:
        """Play a recording's events, in which angles come before the audio that they apply to."""
        for heard in self.hear(events):
            yield from self._estimates(heard)

    def hear(self, events: Iterable[Event]) -> Iterator[list[Percept]]:
        """Give each event to its stage, and yield the uncorrected steps of each piece of audio."""
        for event in events:
            match event:
                case Audio():
                    yield self.hearing.hear(event)
                case Pan() | Yaw() | Transform():
                    self.poses.add(event)
                case Lesson():
                    try:
                        self.teachers.teach(event)
                    except InputError as error:
                        self._warn(str(error))
            self._warn(self.teachers.lessons.fault)

    def _warn(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            logging.getLogger(__name__).warning("Warning: lessons are left out: %s", problem)

    def _estimates(self, heard: list[Percept]) -> list[Estimate]:
        corrected = self.teachers.correct(heard)
        return list(map(Estimate, heard, corrected, map(self.tracker.step, corrected)))
