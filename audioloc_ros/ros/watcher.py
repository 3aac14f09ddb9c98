"""A node that hands the chain's results to the main thread, for `audioloc demo` and `audioloc live` to show."""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from rclpy.node import Node

from audioloc_ros.config import Config
from audioloc_ros.events import Pan
from audioloc_ros.hearing.percept import Percept
from audioloc_ros.io.bag.message_types import point_azimuth, read_pan
from audioloc_ros.ros import topics
from audioloc_ros.ros.conversions import stamp_s
from audioloc_ros.ros.endpoints import Subscription
from audioloc_ros.tracking.tracks import Tracks

MAX_UNREAD = 10_000  # A blocked terminal or pipe costs the oldest steps, and never holds up the head.


class Step(NamedTuple):
    """One step's results, with the newest head angles and truth at their arrival."""

    percept: Percept
    tracks: Tracks
    pan_rad: float
    truth_rad: float | None
    tilt_rad: float


class WatcherNode(Node):
    """`origin_s` is the time of the first sample."""

    def __init__(self, config: Config | None, **options: Any) -> None:
        super().__init__("watcher", start_parameter_services=False, **options)
        self.origin_s: float | None = None
        self._steps: deque[Step] = deque(maxlen=MAX_UNREAD)
        self._percepts: deque[Percept] = deque(maxlen=topics.CORRECTED.depth)
        self._tracks: deque[Tracks] = deque(maxlen=topics.TRACKS.depth)
        self._head = Pan(0.0, 0.0)
        self._truth_rad: float | None = None
        self._audio = Subscription(self, topics.AUDIO, self._begin)
        Subscription(self, topics.CORRECTED, lambda percept: self._pair(self._percepts, percept))
        Subscription(self, topics.TRACKS, lambda tracks: self._pair(self._tracks, tracks))
        Subscription(self, topics.JOINT_STATES, self._turn)
        Subscription(self, topics.TRUTH, self._place)

    def steps(self) -> Iterator[Step]:
        """The steps since the last call."""
        while self._steps and self.origin_s is not None:
            yield self._steps.popleft()

    def _begin(self, audio: Any) -> None:
        if self.origin_s is None:
            self.origin_s = stamp_s(audio)
            self._audio.close()

    def _turn(self, joint_state: Any) -> None:
        self._head = read_pan(joint_state, 0.0) or self._head

    def _place(self, point: Any) -> None:
        self._truth_rad = point_azimuth(point)

    def _pair(self, queue: deque, arrival: Any) -> None:
        """Two topics may arrive in either order, and under overload each may skip."""
        queue.append(arrival)
        while self._percepts and self._tracks:
            ahead_s = self._percepts[0].time_s - self._tracks[0].time_s
            if abs(ahead_s) < 1e-3:
                self._steps.append(
                    Step(
                        self._percepts.popleft(),
                        self._tracks.popleft(),
                        self._head.angle_rad,
                        self._truth_rad,
                        self._head.tilt_rad,
                    )
                )
            else:
                (self._tracks if ahead_s > 0 else self._percepts).popleft()
