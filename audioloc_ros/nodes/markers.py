"""The markers node: the other nodes' topics in, a picture for rviz out."""

import math
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from visualization_msgs.msg import Marker, MarkerArray

from audioloc_ros.hearing.percept import Percept
from audioloc_ros.rigid import Rigid
from audioloc_ros.ros import rviz
from audioloc_ros.ros.conversions import stamp_s
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.node import StageNode
from audioloc_ros.ros.topics import CORRECTED, PERCEPT, TF_STATIC, TRACKS, TRUTH, Topic
from audioloc_ros.settings import BASE_FRAME, FrameSettings
from audioloc_ros.tracking.tracks import Tracks

MARKERS = Topic("markers", MarkerArray, "The map, bearings, tracks, responsibilities and truth, for rviz.", depth=2)
LOOK_PERIOD_S = 1.0
DRAW_PERIOD_S = 0.1
MAP_STEPS = 6  # One step's map flickers too much to read.
TRAIL_DRAWINGS = 50
TRUTH_LASTS_S = 1.0


class MarkersNode(StageNode[FrameSettings]):
    """Subscribes to nothing and draws nothing until someone watches."""

    def __init__(self, **options: Any) -> None:
        super().__init__("markers", **options)
        self._markers = self.advertise(MARKERS)
        self._timer: Any = None  # It draws, and exists only while someone watches.
        self.every(LOOK_PERIOD_S, self._look_for_a_viewer)
        self._forget()
        self._anchor()

    def _anchor(self) -> None:
        """rviz is in error until TF knows its fixed frame. A child of our own tells it, and re-parents nothing.

        That child is the root of resource/head.urdf as the launch files prefix it, so the model stands on the base.
        """
        link = TransformStamped(child_frame_id=f"{self.get_fully_qualified_name()}/{BASE_FRAME}".lstrip("/"))
        link.header.frame_id = self.settings.base_frame_id
        self.advertise(TF_STATIC).publish(TF_STATIC.type(transforms=[link]))

    def _forget(self) -> None:
        self._raw: deque[Percept] = deque(maxlen=MAP_STEPS)
        self._corrected: Percept | None = None
        self._tracks: Tracks | None = None
        self._truth: Any = None
        self._trails: dict[int, deque[tuple[float, float]]] = {}
        self._drawn: set[tuple[str, int]] = set()
        self._fresh = False

    def diagnose(self, report: Report) -> None:
        report.values["watched"] = self._markers.wanted

    def _look_for_a_viewer(self) -> None:
        if self._markers.wanted and not self._timer:
            self.subscribe(PERCEPT, self._note_raw)
            for topic, name in (CORRECTED, "_corrected"), (TRACKS, "_tracks"), (TRUTH, "_truth"):
                self.subscribe(topic, partial(setattr, self, name), required=False)
            self._timer = self.every(DRAW_PERIOD_S, self._publish)
        elif self._timer and not self._markers.wanted:
            self.unsubscribe_all()
            self.destroy_timer(self._timer)
            self._timer = None
            self._forget()

    def _note_raw(self, percept: Percept) -> None:
        if self._raw and self._raw[-1].geometry != percept.geometry:
            self._raw.clear()
        self._raw.append(percept)
        self._fresh = True

    def _publish(self) -> None:
        if not self._fresh:
            return
        self._fresh = False
        markers, origin_m = [*self._hearing(), *self._tracking()], self._raw[-1].pose.origin_m
        if self._truth is not None and abs(stamp_s(self._truth) - self._raw[-1].time_s) < TRUTH_LASTS_S:
            point = self._truth.point
            place = Rigid(origin_m).inverted().apply((point.x, point.y, point.z))
            markers += rviz.truth(place) if math.isfinite(sum(place)) else []
        markers += rviz.legend([kind for kind in rviz.COLOURS if kind != "truth" or self._truth is not None])
        before, self._drawn = self._drawn, {(marker.ns, marker.id) for marker in markers}
        gone = [Marker(ns=name, id=number, action=Marker.DELETE) for name, number in before - self._drawn]
        markers = [rviz.placed(marker, self.settings.base_frame_id, origin_m) for marker in markers + gone]
        self._markers.publish(MarkerArray(markers=markers))

    def _hearing(self) -> Iterator[Marker]:
        newest = self._raw[-1]
        pose, grid_rad = newest.pose, newest.geometry.grid_rad
        if not pose.fault:
            yield from rviz.array(newest)
        if not (pose.fault or newest.fault):  # Under a fault the map means nothing, and would cross out its text.
            turns_rad = (pose.sense * (pose.heading_rad - each.pose.heading_rad) for each in self._raw)
            maps = [
                np.interp(grid_rad + turn, grid_rad, each.map) for turn, each in zip(turns_rad, self._raw, strict=True)
            ]
            directions_rad = [_in_base(newest, azimuth_rad)[0] for azimuth_rad in grid_rad.tolist()]
            yield rviz.audio_motor_map(directions_rad, np.mean(maps, 0), newest.geometry.broadside_rad is None)
        for kind, percept in ("raw", newest), ("corrected", self._corrected):
            if percept is not None and percept.sources:
                source = percept.sources[0]
                yield rviz.bearing(
                    kind, *_in_base(percept, source.azimuth_rad, source.elevation_rad), source.confidence
                )
        if self._corrected is not None:
            yield from rviz.responsibilities(self._corrected)
        if newest.fault:
            yield rviz.fault(newest.fault)

    def _tracking(self) -> Iterator[Marker]:
        if (tracks := self._tracks) is None:
            return
        self._trails = {track.id: self._trails.get(track.id, deque(maxlen=TRAIL_DRAWINGS)) for track in tracks.tracks}
        for track in tracks.tracks:
            self._trails[track.id].append((tracks.time_s, track.azimuth_in_base_rad))
            trail = [
                (tracks.time_s - then_s, azimuth)
                for then_s, azimuth in self._trails[track.id]
                if then_s <= tracks.time_s
            ]
            yield from rviz.track(track, track is tracks.attended, trail)
        if attended := tracks.attended:
            yield rviz.bearing(
                "predicted", attended.predicted_in_base_rad, attended.elevation_in_base_rad, attended.confidence
            )


def _in_base(percept: Percept, azimuth_rad: float, elevation_rad: float | None = None) -> tuple[float, float]:
    if elevation_rad is None:
        return percept.pose.to_base(percept.in_world(azimuth_rad))
    return percept.pose.to_base(*percept.pose.located(azimuth_rad, elevation_rad))
