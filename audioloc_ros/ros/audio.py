"""Audio from and onto the topics of audio_common, whether our nodes or the stock ones are at the other end."""

from array import array
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from std_msgs.msg import Header

from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio
from audioloc_ros.io.pcm import PcmFormat
from audioloc_ros.ros import topics
from audioloc_ros.ros.conversions import header, stamp_s
from audioloc_ros.ros.node import StageNode

MAX_CHUNK_BYTES = 16 * 2**20
EARLY_CHUNKS = 16


def to_s16(samples: np.ndarray) -> np.ndarray:
    """As S16LE, clipped."""
    return np.clip(np.rint(samples * 2**15), -(2**15), 2**15 - 1).astype("<i2")


class AudioInput:
    """Hands each chunk to the callback as `Audio`."""

    def __init__(
        self,
        node: StageNode,
        callback: Callable[[Audio], None],
        audio: topics.Topic = topics.AUDIO,
        info: topics.Topic = topics.AUDIO_INFO,
    ) -> None:
        self._callback = callback
        self._info: Any = None
        self._format: PcmFormat | None = None
        self._early: deque[Any] = deque(maxlen=EARLY_CHUNKS)  # The two topics race at the start.
        node.subscribe(info, self._describe)
        node.subscribe(audio, self._decode)

    def _describe(self, info: Any) -> None:
        self._info, self._format = info, None
        early, self._early = self._early, deque(maxlen=EARLY_CHUNKS)
        self._format = PcmFormat.from_info(info)
        for message in early:
            self._decode(message)

    def _decode(self, message: Any) -> None:
        data = message.audio.data
        if len(data) > MAX_CHUNK_BYTES:
            raise InputError(f"a chunk has {len(data)} bytes; the limit is {MAX_CHUNK_BYTES}")
        if self._info is None:
            self._early.append(message)
            return
        pcm = self._format or PcmFormat.from_info(self._info)  # A refused format is named again and again.
        if data:
            self._callback(Audio(stamp_s(message), pcm.rate_hz, pcm.decode(data)))


class AudioOutput:
    """Publishes chunks as F32LE, which loses nothing, or S16LE, and their format whenever it changes."""

    def __init__(
        self,
        node: StageNode,
        audio: topics.Topic = topics.AUDIO,
        info: topics.Topic = topics.AUDIO_INFO,
        sample_format: str = "F32LE",
        bare: topics.Topic | None = None,
    ) -> None:
        self.chunks, self._info = node.advertise(audio), node.advertise(info)
        self._bare = node.advertise(bare) if bare else None  # the same with no header
        self._sample_format, self._frame = sample_format, node.settings.mic_frame_id
        self._announced = (0, 0, "")

    def announce(self, rate_hz: int, channels: int, sample_format: str = "") -> None:
        """Publish the format, if it is new."""
        sample_format = sample_format or self._sample_format
        if self._announced != (rate_hz, channels, sample_format):
            self._announced = rate_hz, channels, sample_format
            fields = {"channels": channels, "sample_rate": rate_hz, "sample_format": sample_format}
            self._info.publish(topics.AUDIO_INFO.type(**fields, coding_format="wave"))

    def publish(self, audio: Audio) -> None:
        """Publish one chunk."""
        samples = audio.samples.astype("<f4", copy=False)
        self.announce(int(audio.rate_hz), samples.shape[1])
        if self._sample_format == "S16LE":
            samples = to_s16(samples)
        self.publish_bytes(header(audio.time_s, self._frame), samples.tobytes())

    def publish_bytes(self, stamped: Header, data: bytes) -> None:
        """Publish one chunk that is in the announced format."""
        message = topics.AUDIO.type(header=stamped)
        message.audio.data = array("B", data)
        self.chunks.publish(message)
        if self._bare:
            self._bare.publish(message.audio)
