"""Each corrected percept together with its tracks, for nodes that must not skip any."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from audioloc_ros.hearing.percept import Percept
from audioloc_ros.ros.node import StageNode
from audioloc_ros.ros.topics import CORRECTED, TRACKS
from audioloc_ros.tracking.tracks import Tracks


def subscribe_steps(node: StageNode, callback: Callable[[Percept, Tracks], None]) -> None:
    """Either may come first. One whose partner never comes is dropped."""
    waiting: dict[int, dict[str, Any]] = {}

    def take(name: str, value: Percept | Tracks) -> None:
        pair = waiting.setdefault(stamp_ms := round(1000 * value.time_s), {})
        pair[name] = value
        if len(pair) == 2:
            del waiting[stamp_ms]
            callback(pair[CORRECTED.name], pair[TRACKS.name])
        elif len(waiting) > TRACKS.depth:
            del waiting[next(iter(waiting))]

    for topic in (CORRECTED, TRACKS):
        node.subscribe(replace(topic, stream=False), partial(take, topic.name))
