"""The voices node: talkers as the voices of ROS4HRI (REP 155)."""

import random
import string
from array import array
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import TransformStamped
from std_msgs.msg import Bool

from audioloc_ros.continuity import went_back
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.percept import Percept
from audioloc_ros.listening.spectra import RATE_HZ
from audioloc_ros.listening.utterance import Utterance
from audioloc_ros.rigid import Rigid, toward
from audioloc_ros.ros import topics
from audioloc_ros.ros.audio import to_s16
from audioloc_ros.ros.conversions import header
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.endpoints import Publisher
from audioloc_ros.ros.node import StageNode
from audioloc_ros.ros.speech import UTTERANCES
from audioloc_ros.ros.steps import subscribe_steps
from audioloc_ros.settings import FrameSettings
from audioloc_ros.tracking.cues import Cue, cue_of
from audioloc_ros.tracking.talkers import TUNING
from audioloc_ros.tracking.tracks import Tracks

VOICES = "/humans/voices"
PAUSE_S = 0.6  # after which a voice is no longer speaking,
LISTED_S = 60.0  # and no longer tracked
PERIOD_S = 0.1  # of the list and the frames
CHUNK = RATE_HZ // 2


@dataclass(slots=True)
class _Voice:
    cue: Cue  # the newest sure one
    speech: float = 0.0  # the sum over those cues
    audio: Publisher | None = None
    is_speaking: Publisher | None = None
    speaking: bool | None = None


class VoicesNode(StageNode[FrameSettings]):
    """A track becomes a voice once it has had a few cues of speech, which a reflection does not."""

    def __init__(self, **options: Any) -> None:
        if not find_spec("hri_msgs"):
            raise InputError("the voices of ROS4HRI need hri_msgs: sudo apt install ros-$ROS_DISTRO-hri-msgs")
        from hri_msgs.msg import IdsList

        super().__init__("voices", **options)
        # Ids must be unique among robots and runs, and no part of a topic's name may begin with a digit.
        self._prefix = "".join(random.choices(string.ascii_lowercase, k=5))
        self._tracked = self.advertise(topics.Topic(f"{VOICES}/tracked", IdsList, "", depth=1, latched=True))
        self._frames = self.advertise(topics.TF)
        self._voices: dict[int, _Voice] = {}
        self._listed_s = 0.0
        subscribe_steps(self, self._step)
        self.subscribe(UTTERANCES, self._pass_on, required=False)

    def _step(self, percept: Percept, tracks: Tracks) -> None:
        if (cue := cue_of(percept, tracks)) and cue.sure:
            voice = self._voices.setdefault(cue.id, _Voice(cue))
            voice.cue, voice.speech = cue, voice.speech + cue.speech
            if not voice.audio and voice.speech >= TUNING.known_cues:
                self._open(voice)
        for id_, voice in list(self._voices.items()):
            silence_s = percept.time_s - voice.cue.time_s
            if silence_s > (LISTED_S if voice.audio else PAUSE_S) or went_back(voice.cue.time_s, percept.time_s):
                self._close(self._voices.pop(id_))
            elif voice.is_speaking and voice.speaking != (silence_s < PAUSE_S):
                voice.speaking = bool(silence_s < PAUSE_S)
                voice.is_speaking.publish(Bool(data=voice.speaking))
        if abs(percept.time_s - self._listed_s) > PERIOD_S:
            self._list(percept)

    def _open(self, voice: _Voice) -> None:
        topic = topics.Topic(f"{VOICES}/{self._name(voice)}/audio", topics.audio_msgs.AudioData, "")
        voice.audio = self.advertise(topic)
        flag = replace(topic, name=f"{VOICES}/{self._name(voice)}/is_speaking", type=Bool, depth=1, latched=True)
        voice.is_speaking = self.advertise(flag)

    def _close(self, voice: _Voice) -> None:
        for each in filter(None, (voice.audio, voice.is_speaking)):
            self.destroy_publisher(each.publisher)

    def _name(self, voice: _Voice) -> str:
        return f"{self._prefix}_{voice.cue.id}"

    def _list(self, percept: Percept) -> None:
        self._listed_s, pose, frames = percept.time_s, percept.pose, []
        stamped = header(percept.time_s, self.settings.base_frame_id)
        listed = [voice for voice in self._voices.values() if voice.audio]
        self._tracked.publish(self._tracked.topic.type(header=stamped, ids=list(map(self._name, listed))))
        for voice in listed:
            if voice.speaking and voice.is_speaking:  # A subscriber that is not latched came after the first.
                voice.is_speaking.publish(Bool(data=True))
            frames.append(TransformStamped(header=stamped, child_frame_id=f"voice_{self._name(voice)}"))
            at = frames[-1].transform.translation
            azimuth_rad, elevation_rad = voice.cue.direction.in_base(pose)
            at.x, at.y, at.z = Rigid(pose.origin_m).apply(toward(azimuth_rad, elevation_rad or 0.0))
        if frames:
            self._frames.publish(topics.TF.type(transforms=frames))

    def _pass_on(self, utterance: Utterance) -> None:
        if (voice := self._voices.get(utterance.id)) and voice.audio:
            for start in range(0, len(utterance.samples), CHUNK):
                data = array("B", to_s16(utterance.samples[start : start + CHUNK]).tobytes())
                voice.audio.publish(voice.audio.topic.type(data=data))

    def diagnose(self, report: Report) -> None:
        report.values["voices"] = sum(bool(voice.audio) for voice in self._voices.values())
