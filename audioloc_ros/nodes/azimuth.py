"""The azimuth node: audio in, percepts out."""

from typing import Any

import numpy as np

from audioloc_ros.continuity import Continuity, Stream
from audioloc_ros.events import Audio
from audioloc_ros.hearing.echo.loudspeaker import Loudspeaker
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.hearing.stft import CrossPower
from audioloc_ros.pose import PoseBuffer
from audioloc_ros.ros.audio import AudioInput, AudioOutput
from audioloc_ros.ros.conversions import Background
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.node import StageNode
from audioloc_ros.ros.speech import MICS, MICS_INFO, ROBOT_SPEAKING
from audioloc_ros.ros.topics import BACKGROUND, PERCEPT


class AzimuthNode(StageNode[HearingSettings]):
    """Finds the bearings of up to three sources."""

    def __init__(self, **options: Any) -> None:
        super().__init__("azimuth", **options)
        settings, frame = self.settings, self.settings.mic_frame_id
        self._hearing = Localizer(settings, self.follow_poses(PoseBuffer(settings, settings.mics_on_head)))
        self._percepts = self.advertise(PERCEPT.in_frame(frame))
        self._background = self.advertise(BACKGROUND.in_frame(frame))
        self._sent_noise: CrossPower | None = None
        self._stream, self._gaps = Stream(), 0
        self._newest: Audio | None = None
        self._fault, self._warning, self._clipping = "", "", False
        self._mics, self._loudspeaker = AudioOutput(self, MICS, MICS_INFO), Loudspeaker()
        self.subscribe(ROBOT_SPEAKING, lambda flag: setattr(self._loudspeaker, "speaking", flag.data), required=False)
        AudioInput(self, self._hear)

    def apply(self, settings: HearingSettings) -> None:
        self._hearing.settings = settings

    def _hear(self, audio: Audio) -> None:
        self._newest = audio
        self._gaps += self._stream.join(audio) is Continuity.GAP
        for percept in self._hearing.hear(audio):
            if not self._hearing.echo.playing:
                self._loudspeaker.screen(percept)
            self._percepts.publish(percept)
            self._fault = percept.fault or self._fault
            self._warning = percept.warning or self._warning
            self._clipping |= percept.clipping
        hearing, cleaned = self._hearing, self._hearing.cleaned
        if not len(cleaned.samples):
            return
        if self._mics.chunks.wanted and not hearing.missing(cleaned):
            self._mics.publish(Audio(cleaned.time_s, cleaned.rate_hz, cleaned.samples[:, hearing.channels]))
        if hearing.background.noise is not self._sent_noise and self._background.wanted:
            self._sent_noise, end_s = hearing.background.noise, audio.time_s + len(audio.samples) / audio.rate_hz
            self._background.publish(Background(end_s, hearing.geometry, hearing.channels, self._sent_noise))

    def diagnose(self, report: Report) -> None:
        report.values["gaps in the audio"] = self._gaps
        report.values["the robot speaks"] = self._hearing.echo.playing or self._loudspeaker.speaking
        if self._newest is not None:
            report.values["sample rate (Hz)"] = self._newest.rate_hz
            with np.errstate(all="ignore"):
                levels_db = 20 * np.log10(self._newest.samples.std(axis=0, dtype=float))
            for number, level_db in enumerate(levels_db, 1):
                report.values[f"channel {number} level (dBFS)"] = level_db
        if self._fault:
            report.error(self._fault)
        if self._warning:
            report.warn(self._warning)
        if self._clipping:
            report.warn("the audio clips; turn the gain down")
        self._newest, self._fault, self._warning, self._clipping = None, "", "", False
