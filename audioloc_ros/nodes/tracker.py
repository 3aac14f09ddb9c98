"""The tracker node: corrected percepts in, tracks and a target out."""

import math
from typing import Any

from audioloc.srv import Lock, WhoSpoke

from audioloc_ros.hearing.percept import Percept
from audioloc_ros.ros.conversions import target_message
from audioloc_ros.ros.diagnostics import Report
from audioloc_ros.ros.node import StageNode
from audioloc_ros.ros.speech import nan_for_none, seconds
from audioloc_ros.ros.topics import CORRECTED, TARGET, TRACKS, Service
from audioloc_ros.tracking.settings import TrackerSettings
from audioloc_ros.tracking.tracker import Tracker
from audioloc_ros.tracking.tracks import Tracks

LOCK = Service("lock", Lock, "Keep the attention on one track, or release it with the id -1.")
WHO_SPOKE = Service("who_spoke", WhoSpoke, "The talker and direction for a past span of time; it can attend to them.")


class TrackerNode(StageNode[TrackerSettings]):
    """Follows and predicts the sources, and chooses one to attend to."""

    def __init__(self, **options: Any) -> None:
        super().__init__("tracker", **options)
        self._tracker = Tracker(self.settings)
        self._tracks, self._target = (
            self.advertise(TRACKS.in_frame(self.settings.base_frame_id)),
            self.advertise(TARGET),
        )
        self._newest = Tracks(0.0, 0.0, [], None)
        self.subscribe(CORRECTED, self._track)
        self.serve(LOCK, self._lock)
        self.serve(WHO_SPOKE, self._who_spoke)

    def apply(self, settings: TrackerSettings) -> None:
        self._tracker.settings = settings

    def _track(self, percept: Percept) -> None:
        self._newest = tracks = self._tracker.step(percept)
        self._tracks.publish(tracks)
        if tracks.attended is not None and self._target.wanted:
            frame = self.settings.base_frame_id
            self._target.publish(target_message(tracks.time_s, tracks.attended, frame, percept.pose.origin_m))

    def _lock(self, request: Lock.Request, response: Lock.Response) -> None:
        self._tracker.lock(None if request.id < 0 else request.id)
        response.message = "released" if request.id < 0 else f"locked onto track {request.id}"

    def _who_spoke(self, request: WhoSpoke.Request, response: WhoSpoke.Response) -> None:
        span_s, response.elevation_in_base_rad = (seconds(request.start), seconds(request.end)), math.nan
        response.id, direction, share = self._tracker.talkers.who_spoke(*span_s, request.attend_s)
        response.azimuth_in_base_rad, response.share = float(direction.azimuth_rad), float(share)
        response.elevation_in_base_rad = nan_for_none(direction.elevation_rad)
        response.message = f"talker {response.id} spoke"

    def diagnose(self, report: Report) -> None:
        report.values["tracks"] = len(self._newest.tracks)
        report.values["attended"] = self._newest.attended.id if self._newest.attended else "none"
