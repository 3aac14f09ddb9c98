"""Talkers outlast their tracks: each is remembered by their place, and a track that sounds there gets their id."""

import math
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from itertools import count

from audioloc_ros.continuity import went_back
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.percept import STEP_S, Percept
from audioloc_ros.tracking.cues import Cue, Direction, cue_of, median_direction
from audioloc_ros.tracking.tracks import Track, Tracks

HISTORY_S = 60.0


@dataclass(frozen=True)
class TalkerTuning:
    """Set by trial on simulated conversations among the training talkers, whose seats were 25° or more apart."""

    seat_rad: float = math.radians(12)  # how far the bearings of someone who sits still may lie from their place
    place_gain: float = 0.15  # the share of each cue's distance that the place follows
    usual_cues: float = 100.0  # over which the usual place is averaged
    known_cues: float = 3.0  # of speech, after which a place is a talker's
    walk_rad_s: float = math.radians(8)  # Someone who was this fast may well be heard next somewhere else.
    unsure_weight: float = 0.25  # of a cue that may be a reflection's, in the vote on who spoke
    before_s: float = 1.5  # A television seems louder while someone talks over it. So whoever had, in this time before,
    habit_cues: float = 15.0  # this many cues, has half a vote.
    late_s: float = 0.1  # A cue may follow its sound by this much.


TUNING = TalkerTuning()


@dataclass(slots=True)
class _Place:
    last: Direction  # in the fixed frame, where they last were,
    usual: Direction  # and where they mostly are, since the bearing of someone who sits still may stray
    heard_s: float = 0.0
    cues: float = 0.0
    rate_rad_s: float = 0.0

    @property
    def known(self) -> bool:
        return self.cues >= TUNING.known_cues

    def miss_rad(self, direction: Direction) -> float:
        return min(direction.apart_rad(self.last), direction.apart_rad(self.usual))


class Talkers:
    """Replaces the tracker's own numbers with lasting ids."""

    ids: dict[int, int]  # of each present track, by the tracker's number
    _percept: Percept | None
    _held_until_s: float

    def __init__(self) -> None:
        self._new_ids = count(1)
        self._restart()

    def name(self, percept: Percept, tracks: Tracks, memory_s: float) -> Tracks:
        """Take one step's tracks, and change their ids in place."""
        if went_back(self._percept.time_s if self._percept else -math.inf, percept.time_s):
            self._restart()
        self._percept, cue = percept, cue_of(percept, tracks)
        if list(self.ids) != (numbers := [track.id for track in tracks.tracks]):
            self._admit(numbers, cue, percept.time_s - memory_s)
        for track in tracks.tracks:
            track.id = self.ids[track.id]
        if cue:
            cue.id = self.ids[cue.id]
            self._cues.append(cue)
            if cue.sure:
                self._seat(cue, tracks, percept)
        if percept.time_s < self._held_until_s:
            self._attend(tracks, percept)
        return tracks

    def who_spoke(self, start_s: float, end_s: float, attend_s: float = 0.0) -> tuple[int, Direction, float]:
        """The id that had most of the speech in that span, its direction in the base's present frame, and its share.

        They are attended for `attend_s`, at their place while they have no track.
        """
        if not (start_s <= end_s and attend_s >= 0):
            raise InputError("the span must not end before it starts, and the time to attend must not be negative")
        cues = [cue for cue in self._cues if start_s <= cue.time_s <= end_s + TUNING.late_s]
        votes: dict[int, float] = defaultdict(float)
        before = Counter(cue.id for cue in self._cues if cue.sure and 0 < start_s - cue.time_s < TUNING.before_s)
        for cue in cues:
            weight = (1 if cue.sure else TUNING.unsure_weight) / (1 + before[cue.id] / TUNING.habit_cues)
            votes[cue.id] += weight * cue.speech * 10 ** (cue.level_db / 10)
        if not (self._percept and sum(votes.values()) > 0):
            raise InputError(f"nobody was heard from {start_s:.2f} to {end_s:.2f} s; the last {HISTORY_S:g} s are kept")
        id_ = max(votes, key=votes.__getitem__)
        direction = median_direction([cue.direction for cue in cues if cue.id == id_])
        share = votes[id_] / sum(votes.values())
        if not (id_ in self._places and self._places[id_].known):
            id_ = self._seated(direction) or id_
        if attend_s:
            self._places.setdefault(id_, _Place(direction, direction, end_s)).cues += TUNING.known_cues
            self._held, self._held_until_s = id_, self._percept.time_s + attend_s
        return id_, direction.in_base(self._percept.pose), share

    def release(self) -> None:
        """Leave the attention to the tracker again."""
        self._held, self._held_until_s = 0, -math.inf

    def _restart(self) -> None:
        self.ids = {}
        self._places: dict[int, _Place] = {}
        self._cues: deque[Cue] = deque(maxlen=round(HISTORY_S / STEP_S))
        self._percept = None
        self.release()

    def _admit(self, numbers: list[int], cue: Cue | None, before_s: float) -> None:
        """Give new tracks their ids. Forget who has been silent since before then, and what never became a talker."""
        self.ids = {number: self.ids[number] for number in numbers if number in self.ids}
        kept = {self._held, *self.ids.values()}
        self._places = {
            id_: at for id_, at in self._places.items() if id_ in kept or (at.known and at.heard_s > before_s)
        }
        for number in numbers[len(self.ids) :]:
            # A reflection from a silent talker's direction must not make them sound.
            seated = self._seated(cue.direction) if cue and cue.foremost and cue.id == number else None
            self.ids[number] = seated if seated and seated not in self.ids.values() else next(self._new_ids)

    def _seated(self, direction: Direction) -> int | None:
        """The talker whose place that is."""
        near = [(place.miss_rad(direction), id_) for id_, place in self._places.items() if place.known]
        miss_rad, id_ = min(near, default=(math.inf, None))
        return id_ if miss_rad < TUNING.seat_rad else None

    def _seat(self, cue: Cue, tracks: Tracks, percept: Percept) -> None:
        """Move the talker's place with the cue. A track that has leapt from one talker to another changes its id."""
        track, own = next(each for each in tracks.tracks if each.id == cue.id), self._places.get(cue.id)
        if not (own and own.known):
            self._rename(track, self._seated(cue.direction) or cue.id, tracks)
        elif abs(own.rate_rad_s) < TUNING.walk_rad_s and own.miss_rad(cue.direction) > 2 * TUNING.seat_rad:
            self._rename(track, self._seated(cue.direction) or next(self._new_ids), tracks)
        cue.id = track.id
        place = self._places[cue.id] = self._places.get(cue.id) or _Place(cue.direction, cue.direction)
        stayed = place.known and cue.direction.apart_rad(place.last) < TUNING.seat_rad
        place.last = place.last.moved(cue.direction, TUNING.place_gain if stayed else 1)
        place.usual = place.usual.moved(cue.direction, 1 / min(1 + place.cues, TUNING.usual_cues))
        place.heard_s, place.cues = cue.time_s, place.cues + cue.speech
        place.rate_rad_s = track.rate_in_base_rad_s + percept.pose.base_turn_rad_s

    def _rename(self, track: Track, id_: int, tracks: Tracks) -> None:
        """Any other track that has that id gets a new one."""
        if id_ != track.id:
            for other in tracks.tracks:
                if other.id == id_:
                    self._rename(other, next(self._new_ids), tracks)
            self.ids = {number: id_ if own == track.id else own for number, own in self.ids.items()}
            track.id = id_

    def _attend(self, tracks: Tracks, percept: Percept) -> None:
        tracks.attended = next((track for track in tracks.tracks if track.id == self._held), None)
        if tracks.attended is None:
            pose, direction = percept.pose, self._places[self._held].last
            head, base = direction.in_head(pose.latest, percept.geometry.broadside_rad), direction.in_base(pose)
            bearings_rad = head.azimuth_rad, base.azimuth_rad
            track = tracks.attended = Track(self._held, *bearings_rad, *bearings_rad, 0, 0, 0, False, False, speech=1)
            track.elevation_in_head_rad, track.elevation_in_base_rad = head.elevation_rad, base.elevation_rad
            track.elevation_spread_rad = None if base.elevation_rad is None else TUNING.seat_rad / 2
            tracks.tracks.append(track)
