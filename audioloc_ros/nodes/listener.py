"""The listener node: the microphones' audio in, one track's sound out."""

from dataclasses import replace
from typing import Any

from std_msgs.msg import Bool

from audioloc_ros.events import Audio
from audioloc_ros.listening.listener import Listener
from audioloc_ros.listening.settings import ListenerSettings
from audioloc_ros.ros import topics
from audioloc_ros.ros.audio import AudioInput, AudioOutput
from audioloc_ros.ros.conversions import Background
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.node import StageNode
from audioloc_ros.ros.speech import MICS, MICS_INFO
from audioloc_ros.tracking.tracks import Tracks

VOICE = replace(topics.AUDIO, name="voice/audio_stamped", description="One track's sound: mono, 16 kHz, S16LE.")
VOICE_INFO = replace(topics.AUDIO_INFO, name="voice/audio_info")
VOICE_BARE = topics.Topic(
    "voice/audio", topics.audio_msgs.AudioData, "The same with no stamp, as many recognisers take."
)
VOICE_ACTIVE = topics.Topic(
    "voice/active", Bool, "Whether that track is sounding; sent on a change.", depth=1, latched=True
)


class ListenerNode(StageNode[ListenerSettings]):
    """Steers a beamformer at the attended track, or at any track by id."""

    def __init__(self, **options: Any) -> None:
        super().__init__("listener", **options)
        self._listener: Listener | None = None
        self._voice = AudioOutput(self, VOICE, VOICE_INFO, "S16LE", bare=VOICE_BARE)
        self._activity, self._active = self.advertise(VOICE_ACTIVE), False
        self._activity.publish(Bool(data=False))
        self.subscribe(topics.BACKGROUND, self._set_background, required=False)
        self.subscribe(topics.TRACKS, self._follow)
        AudioInput(self, self._listen, MICS, MICS_INFO)

    def apply(self, settings: ListenerSettings) -> None:
        if self._listener:
            self._listener.settings = settings

    def _set_background(self, background: Background) -> None:
        if self._listener is None or self._listener.geometry != background.geometry:
            self._listener = Listener(self.settings, background.geometry, list(range(len(background.channels))))
        self._listener.set_noise(background.noise)

    def _follow(self, tracks: Tracks) -> None:
        if self._listener:
            self._listener.follow(tracks)
            if self._active != self._listener.active:
                self._active = self._listener.active
                self._activity.publish(Bool(data=self._active))

    def _listen(self, audio: Audio) -> None:
        if self._listener and (mono := self._listener.listen(audio)):
            self._voice.publish(mono)

    def diagnose(self, report: Report) -> None:
        report.values["active"] = self._active
