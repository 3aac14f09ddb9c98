"""A bag as the events that the live nodes got from its topics."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio, Event, Lesson, Pan, Transform, Yaw
from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.io.bag.audio import BagAudio, Chunk
from audioloc_ros.io.bag.chunks import warn
from audioloc_ros.io.bag.files import Bag
from audioloc_ros.io.bag.message_types import (
    GLOBAL,
    PAN_JOINT,
    odometry_yaw,
    read_lesson,
    read_pan,
    read_transform,
    stamp_ns,
)
from audioloc_ros.io.settings import ReadOptions
from audioloc_ros.io.sound_file import BLOCK_S
from audioloc_ros.io.tables import Label
from audioloc_ros.pose import PoseBuffer, azimuth_of
from audioloc_ros.rigid import ORIGIN, angles_of
from audioloc_ros.settings import FrameSettings
from audioloc_ros.transforms import TransformError

ANGLE_WAIT_NS = 250_000_000  # Audio is held back this long, for the angles that arrived after it.
JOIN_NS = 100_000  # Chunks whose stamps follow on this closely make one block.
TRUTH_SPAN_S = 0.1
OTHER_CLOCK_S = 5.0


class BagSource:
    """Audio, joint states, odometry, lessons, truth and settings, with time counted from the first sample."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions) -> None:
        self.bag = Bag(paths)
        self.audio = BagAudio(self.bag, options)
        self._pan_joint, self._joint_required = options.pan_joint or PAN_JOINT, bool(options.pan_joint)
        self._pan_seen = False
        self._warned: set[str] = set()

    @property
    def duration_s(self) -> float:
        """The time at which the audio ends."""
        return self.audio.duration_s

    def events(self, frames: FrameSettings | None = None) -> Iterator[Event]:
        """Poses at once; audio and lessons a little later, in the order in which they arrived. TF if frames need it."""
        tf = GLOBAL if frames and frames.uses_tf else ()
        self._pan_seen |= bool(frames and frames.mic_frame and not self._joint_required)
        if tf:
            yield from self._first_statics()
        waiting: deque[tuple[int, Event]] = deque()
        block: list[Chunk] = []
        block_end_ns = 0
        for name, logged_ns, content in self.audio.messages(("joint_states", "odom", "teacher", *tf)):
            while waiting and waiting[0][0] < logged_ns - ANGLE_WAIT_NS:
                yield waiting.popleft()[1]
            if name == "audio_stamped":
                if content.end_ns == content.start_ns:
                    continue
                if block and not _continues(block[0], block_end_ns, content):
                    waiting.append((logged_ns, self._joined(block)))
                block_end_ns = (block_end_ns if block else content.start_ns) + content.end_ns - content.start_ns
                block.append(content)
            elif name in ("teacher", "tf_static"):
                if block:
                    waiting.append((logged_ns, self._joined(block)))
                waiting.extend((logged_ns, event) for event in self._events(name, logged_ns, content))
            else:
                yield from self._events(name, logged_ns, content)
        yield from (event for _, event in waiting)
        if block:
            yield self._joined(block)

    def truth(self, settings: HearingSettings | None = None) -> Iterator[Label]:
        """The truth topic, which with no TF is in the base's frame, as short labels in the microphones'."""
        if "truth" not in self.audio.topics:
            return
        settings = settings or HearingSettings()
        poses, tf = PoseBuffer(settings, settings.mics_on_head), GLOBAL if settings.uses_tf else ()
        broadside_rad = microphones(settings)[0].cone_rad if tf and settings.has_geometry else None
        names = {self.audio.topics[name]: name for name in ("truth", "joint_states", *tf) if name in self.audio.topics}
        next_s, waiting = 0.0, deque[Lesson]()

        def label(truth: Lesson) -> Iterator[Label]:
            frame, start_s = (tf and truth.frame) or settings.base_frame_id, truth.time_s - TRUTH_SPAN_S / 2
            with suppress(TransformError):
                point_m = poses.in_mic_frame(truth.point_m or ORIGIN, frame, truth.time_s)
                if truth.time_s < self.duration_s and (point_m[0] or point_m[1]):
                    azimuth_rad, end_s = azimuth_of(point_m, broadside_rad), truth.time_s + TRUTH_SPAN_S / 2
                    yield Label(start_s, end_s, azimuth_rad, "", angles_of(point_m)[1])

        messages = self.bag.messages(names)
        events = (each for topic, logged_ns, raw in messages for each in self._events(names[topic], logged_ns, raw))
        for event in chain(self._first_statics() if tf else (), events):
            if not isinstance(event, Lesson):
                poses.add(event)
            elif event.time_s >= next_s:
                waiting.append(event)
                next_s = ((event.time_s + 1e-3) // TRUTH_SPAN_S + 1) * TRUTH_SPAN_S - 1e-3
            while waiting and waiting[0].time_s < event.time_s - 1:
                yield from label(waiting.popleft())
        for truth in waiting:
            yield from label(truth)

    def _first_statics(self) -> Iterable[Transform]:
        """Each frame's first, which held from the start, however late the recorder found its publisher."""
        firsts: dict[str, Transform] = {}
        for message in self._all("tf_static"):
            for static in (read_transform(each, True, self.audio.origin_ns) for each in message.transforms):
                firsts.setdefault(static.child, static)
        return firsts.values()

    def parameter_files(self) -> list[str]:
        """The settings that the nodes reported, in order."""
        return [message.data for message in self._all("recorded_settings")]

    @cached_property
    def bank(self) -> str:
        """The path of a scratch copy of the recorded bank, which lasts as long as this object; or empty."""
        for message in self._all("recorded_bank"):
            self._scratch = TemporaryDirectory(prefix="audioloc-")
            path = Path(self._scratch.name, "recorded.bank")
            path.write_bytes(message.data)
            return str(path)
        return ""

    def _all(self, name: str) -> Iterator[Any]:
        topic = self.audio.topics.get(name, "")
        return (self.bag.decode(topic, raw) for _, _, raw in self.bag.messages([topic]))

    def stamped(self, name: str, logged_ns: int, raw: bytes) -> tuple[int, Any]:
        """A message and its time: its arrival, if it has no stamp or one from another clock than the audio's."""
        topic, arrived_ns = self.audio.topics[name], logged_ns - self.audio.lag_ns
        message = self.bag.decode(topic, raw)
        time_ns = stamp_ns(message) or arrived_ns
        if (
            abs(time_ns - arrived_ns) > OTHER_CLOCK_S * 1e9
            and not -OTHER_CLOCK_S < self._seconds(time_ns) < self.duration_s + OTHER_CLOCK_S
        ):
            self._warn(f"{topic} is stamped by another clock than the audio, so its times of arrival are used")
            time_ns = arrived_ns
        return time_ns, message

    def _seconds(self, time_ns: int) -> float:
        return (time_ns - self.audio.origin_ns) / 1e9

    def _events(self, name: str, logged_ns: int, raw: bytes) -> Iterator[Pan | Yaw | Transform | Lesson]:
        if name in GLOBAL:
            for stamped in self.bag.decode(self.audio.topics[name], raw).transforms:
                yield read_transform(stamped, name == "tf_static", self.audio.origin_ns)
        elif event := self._event(name, logged_ns, raw):
            yield event

    def _event(self, name: str, logged_ns: int, raw: bytes) -> Pan | Yaw | Lesson | None:
        time_ns, message = self.stamped(name, logged_ns, raw)
        time_s = self._seconds(time_ns)
        if name in ("teacher", "truth"):
            return read_lesson(message, time_s)
        if name == "odom":
            if not math.isnan(yaw_rad := odometry_yaw(message)):
                return Yaw(time_s, yaw_rad)
            self._warn("odometry whose quaternion gives no heading is left out")
            return None
        if pan := read_pan(message, time_s, self._pan_joint):
            self._pan_seen = True  # Other publishers' joints may share the topic.
            return pan
        if self._pan_joint in message.name:
            self._warn(f"joint states with no possible position for {self._pan_joint!r} are left out")
        elif time_s > 1 and not self._pan_seen:
            joints = ", ".join(message.name)
            problem = f"{self.audio.topics[name]} has no joint {self._pan_joint!r}; name one with --pan-joint: {joints}"
            if self._joint_required:
                raise InputError(f"{self.bag.path}: {problem}")
            self._warn(problem)
        return None

    def _joined(self, block: list[Chunk]) -> Audio:
        """The block's samples. It is left empty."""
        first, data = block[0], b"".join([chunk.data for chunk in block])
        block.clear()
        return Audio(self._seconds(first.start_ns), first.pcm.rate_hz, first.pcm.decode(data))

    def _warn(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            warn(self.bag.path, problem)


def _continues(first: Chunk, end_ns: int, chunk: Chunk) -> bool:
    return (
        chunk.pcm is first.pcm and abs(chunk.start_ns - end_ns) <= JOIN_NS and end_ns - first.start_ns < BLOCK_S * 1e9
    )
