"""The separator node: the microphones' audio, percepts and tracks in, utterances out."""

import math
from collections import deque
from dataclasses import replace
from typing import Any

from audioloc_ros.events import Audio
from audioloc_ros.hearing.percept import STEP_S, Percept
from audioloc_ros.listening.separator import Separator
from audioloc_ros.listening.settings import SeparatorSettings
from audioloc_ros.listening.utterance import Utterance
from audioloc_ros.ros.audio import AudioInput
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.node import StageNode
from audioloc_ros.ros.speech import MICS, MICS_INFO, UTTERANCES
from audioloc_ros.ros.steps import subscribe_steps
from audioloc_ros.tracking.tracks import Tracks

STALL_S = 1.0
MOST_WAITING = 50  # steps, for audio that may never come


class SeparatorNode(StageNode[SeparatorSettings]):
    """A separation takes tenths of a second, so it has a process of its own, and then catches up with no skip."""

    def __init__(self, **options: Any) -> None:
        super().__init__("separator", **options)
        self._separator = Separator(self.settings)
        self._utterances = self.advertise(UTTERANCES.in_frame(self.settings.base_frame_id))
        self._steps: deque[tuple[Percept, Tracks]] = deque()
        self._recorded_s, self._idle_checks, self._sent = -math.inf, 0, 0
        AudioInput(self, self._record, replace(MICS, stream=False), MICS_INFO)
        subscribe_steps(self, self._queue)
        self.every(STALL_S / 4, self._end_if_stalled)

    def apply(self, settings: SeparatorSettings) -> None:
        self._separator.settings = settings

    def _record(self, audio: Audio) -> None:
        self._publish(self._separator.record(audio))
        self._recorded_s = audio.time_s + len(audio.samples) / audio.rate_hz
        self._work()

    def _queue(self, percept: Percept, tracks: Tracks) -> None:
        self._steps.append((percept, tracks))
        self._work()

    def _work(self) -> None:
        """A step waits for its audio, which comes on another topic."""
        steps, self._idle_checks = self._steps, 0
        while steps and (steps[0][0].time_s < self._recorded_s + STEP_S / 2 or len(steps) > MOST_WAITING):
            self._publish(self._separator.step(*steps.popleft()))

    def _end_if_stalled(self) -> None:
        self._idle_checks += 1
        if self._idle_checks > 4:
            self._publish(self._separator.flush())

    def _publish(self, utterances: list[Utterance]) -> None:
        for utterance in utterances:
            self._utterances.publish(utterance)
            self._sent += 1

    def diagnose(self, report: Report) -> None:
        report.values["utterances"] = self._sent
