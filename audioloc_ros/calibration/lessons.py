"""Joins a teacher's bearings with the sound of their moment."""

import heapq
import math
from collections import deque
from dataclasses import dataclass
from itertools import count

import numpy as np

from audioloc_ros.calibration.tuning import TUNING
from audioloc_ros.cerebellum.bank import Trial
from audioloc_ros.cerebellum.segment import Segment, pooled_trial
from audioloc_ros.cerebellum.tuning import TUNING as SEGMENTS
from audioloc_ros.errors import InputError
from audioloc_ros.events import Lesson
from audioloc_ros.hearing.percept import SOUND_AGE_S, STEP_S
from audioloc_ros.pose import AngleHistory, PoseBuffer, azimuth_of
from audioloc_ros.transforms import TransformError

MEMORY_S = 15.0  # how late a lesson may be
MAX_WAITING = 100_000


@dataclass(eq=False)
class _Utterance:
    """Segments with no pause between them. They are one talker if the teacher says so, whatever echoes did."""

    segments: list[Segment]
    taught: bool = False

    def trials(self) -> list[Trial]:
        """One for each run of segments whose lessons agree. A source that was moving makes none."""
        self.taught, manifold = True, self.segments[0].manifold
        runs: list[tuple[float, list[Segment]]] = []
        for segment in (each for each in self.segments if each.told_rad):
            truth_rad = manifold.median(segment.told_rad)
            if np.median(abs(manifold.gap(np.array(segment.told_rad), truth_rad))) > TUNING.moved_rad:
                continue
            if not runs or abs(manifold.gap(truth_rad, runs[-1][0])) > TUNING.moved_rad:
                runs.append((truth_rad, []))
            runs[-1][1].append(segment)
        return [pooled_trial(run, rad) for rad, run in runs if sum(len(each.tdoas) for each in run) >= TUNING.min_steps]


class Lessons:
    """Keeps the recent sound. However many lessons an utterance gets, it makes one trial."""

    def __init__(self, poses: PoseBuffer | None = None) -> None:
        self._poses, self._order = poses or PoseBuffer(), count()
        self.fault = ""  # why the last lesson that met a sound could not be placed
        self.unheard = 0  # lessons in a row that met no usable sound
        self.headings = AngleHistory()
        self._utterances: deque[_Utterance] = deque()
        self._waiting: list[tuple[float, int, Lesson]] = []
        self._taught: list[_Utterance] = []

    @property
    def ahead_s(self) -> float:
        """The stamp of the first lesson whose sound has not come yet."""
        return self._waiting[0][0] if self._waiting else -math.inf

    def remember(self, segment: Segment) -> None:
        """Take a segment as it begins. One that is heard over the motors is never learned from."""
        utterances = self._utterances
        while utterances and not 0 <= segment.start_s - utterances[0].segments[-1].end_s < MEMORY_S:
            utterances.popleft()
        if not segment.pose.still:
            return
        last = utterances[-1].segments if utterances and not utterances[-1].taught else None
        longest_s = (SEGMENTS.max_steps - 1) * STEP_S
        if last and last[-1].follows(segment.start_s) and segment.start_s - last[0].start_s < longest_s:
            last.append(segment)
        else:
            utterances.append(_Utterance([segment]))

    def forget_sound(self) -> None:
        """Drop all sound, because its timeline or its microphones are no more."""
        self._utterances.clear()
        self._taught.clear()

    def add(self, lesson: Lesson) -> None:
        """Take a lesson, whether its sound is past or still to come."""
        own = self._poses.frames.is_mic_frame(lesson.frame)
        if not math.isfinite(lesson.time_s + (lesson.azimuth_rad if own else 0.0)):
            raise InputError("a lesson has no direction, or is not finite")
        if not (own or self._poses.frames.uses_tf):
            raise InputError(f"a lesson must be in the frame head_link, not {lesson.frame!r}, unless mic_frame is set")
        if len(self._waiting) >= MAX_WAITING:
            self._waiting = self._waiting[: MAX_WAITING // 2]  # Their stamps are from some other clock.
        heapq.heappush(self._waiting, (lesson.time_s, next(self._order), lesson))

    def due(self, now_s: float) -> list[Trial]:
        """The trials that are complete at that audio time."""
        while self._waiting and self._waiting[0][0] + SEGMENTS.pause_s <= now_s:
            self._join(heapq.heappop(self._waiting)[2])
        if not self._taught:
            return []
        ripe = [each for each in self._taught if each.segments[-1].end_s + TUNING.grace_s <= now_s]
        self._taught = [each for each in self._taught if each not in ripe]
        return [trial for each in ripe for trial in each.trials()]

    def _join(self, lesson: Lesson) -> None:
        stamp_s, margin_s = lesson.time_s + SOUND_AGE_S, SEGMENTS.pause_s / 2
        near = [
            (max(segment.start_s - stamp_s, stamp_s - segment.end_s), utterance, segment)
            for utterance in self._utterances
            if utterance.segments[0].start_s - margin_s < stamp_s < utterance.segments[-1].end_s + margin_s
            for segment in utterance.segments
        ]
        self.unheard = 0 if near else self.unheard + 1
        if not near:
            return
        _, utterance, segment = min(near, key=lambda entry: entry[0])
        broadside_rad = segment.manifold.geometry.cone_rad
        try:
            azimuth_rad, self.fault = self._azimuth_rad(lesson, broadside_rad), ""
        except TransformError as error:
            self.fault = str(error)
            return
        if not utterance.taught:
            if utterance not in self._taught:
                self._taught.append(utterance)
            turned_rad = self.headings.at(lesson.time_s)[0] - segment.pose.heading_rad
            segment.told_rad.append(
                segment.manifold.angle(segment.pose.shifted(azimuth_rad, turned_rad, broadside_rad))
            )

    def _azimuth_rad(self, lesson: Lesson, broadside_rad: float | None) -> float:
        """In the microphones' frame. It is looked up only once the sound has come, since TF has then come too."""
        poses, point_m = self._poses, lesson.point_m
        if point_m is None or not poses.frames.uses_tf:
            return lesson.azimuth_rad
        if not poses.frames.is_mic_frame(lesson.frame):
            point_m = poses.in_mic_frame(point_m, lesson.frame, lesson.time_s)
        return azimuth_of(point_m, broadside_rad)
