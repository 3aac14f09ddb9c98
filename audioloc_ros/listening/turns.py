"""Turns that are under way, and what the recent cues tell of who else sounded, and where."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

import numpy as np

from audioloc_ros.hearing.percept import SOUND_AGE_S, STEP_S, Percept
from audioloc_ros.listening.extraction import Seating
from audioloc_ros.listening.spectra import HOP_S
from audioloc_ros.listening.tape import Tape
from audioloc_ros.listening.tuning import TUNING
from audioloc_ros.pose import Pose
from audioloc_ros.rigid import toward
from audioloc_ros.tracking.cues import Cue, Direction, median_direction

MOST_TALKERS = 4


@dataclass(slots=True)
class Turn:
    """An utterance that is under way."""

    id: int
    first_s: float
    last_s: float  # when they were last known to sound
    cues: list[Cue] = field(default_factory=list)  # the clear ones
    rivals: set[int] = field(default_factory=set)  # whom their own separation has found beneath this turn
    masked: bool = False  # Something else sounds, so that their soft syllables go unnoticed.
    carried_on: bool = False  # It is the rest of speech that was cut.

    @property
    def direction(self) -> Direction:
        """Where they last spoke, in the fixed frame."""
        return median_direction([cue.direction for cue in self.cues[-TUNING.bearing_cues :]])

    @property
    def spoken(self) -> bool:
        """Whether it is speech, and more than a blip."""
        enough = self.carried_on or _evidence(self.cues)[self.id] >= TUNING.least_cues
        return enough and sum(cue.speech for cue in self.cues) > TUNING.least_speech * len(self.cues)


class RecentSteps:
    """Their cues, and the microphones' poses."""

    def __init__(self, length_s: float) -> None:
        self._cues: deque[Cue] = deque(maxlen=round(length_s / STEP_S))
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=self._cues.maxlen)

    @property
    def first_s(self) -> float:
        """When the oldest step's sound began."""
        return self._poses[0][0] - SOUND_AGE_S

    def add(self, percept: Percept, cue: Cue | None) -> None:
        """Take a step, whose `pose` and `geometry` become this one's."""
        self.pose, self.geometry = percept.pose, percept.geometry
        self._poses.append((percept.time_s - SOUND_AGE_S, percept.pose))
        if cue:
            self._cues.append(cue)

    def cues_of_others(self, turn: Turn) -> list[Cue]:
        """The clear cues of whatever else has had enough of them, away from the talker."""
        clear = [cue for cue in self._cues if cue.clear and cue.id != turn.id]
        counts, own = _evidence(clear), turn.direction
        places = {cue.id: cue.direction for cue in clear if counts[cue.id] >= TUNING.least_cues}
        apart = {id_ for id_, direction in places.items() if direction.apart_rad(own) > TUNING.stay_rad}
        return [cue for cue in clear if cue.id in apart]

    def company(self, turn: Turn, tape: Tape) -> tuple[list[int], list[Cue]]:
        """The ids of what sounded during the turn, the most heard first; and the cues of those who did not."""
        others = self.cues_of_others(turn)
        last_s = max([turn.last_s, *(cue.time_s for cue in self._cues if cue.id == turn.id and cue.clear)])
        before = {cue.id for cue in others if turn.first_s - TUNING.around_s < cue.time_s < last_s}
        since = _evidence([cue for cue in others if cue.time_s > turn.first_s])
        rivals = sorted((id_ for id_ in before if since[id_] >= TUNING.least_cues), key=lambda id_: (-since[id_], id_))
        rivals = [id_ for id_ in rivals if _beneath(turn, [cue.time_s for cue in others if cue.id == id_], tape)]
        rivals += sorted(turn.rivals.intersection(cue.id for cue in others).difference(rivals))
        return rivals[: MOST_TALKERS - 1], [cue for cue in others if cue.id not in rivals]

    def seating(self, turn: Turn, rivals: list[int], times_s: np.ndarray) -> Seating:
        """Where they were at those times."""
        ids = [turn.id, *rivals]
        known_s, poses = zip(*self._poses, strict=True)
        poses = tuple(poses[step] for step in np.searchsorted(known_s[:-1], times_s - STEP_S / 2))
        ways, cued = np.zeros((len(ids), len(times_s), 3)), np.zeros((len(ids), len(times_s)), bool)
        for row, id_ in enumerate(ids):
            cues = [cue for cue in self._cues if cue.id == id_ and cue.clear] or turn.cues
            cues_s, directions_rad = np.transpose([(cue.time_s, cue.direction.azimuth_rad) for cue in cues])
            padded = np.pad(np.unwrap(directions_rad), TUNING.bearing_cues // 2, "reflect")
            steady_rad = np.median(np.lib.stride_tricks.sliding_window_view(padded, TUNING.bearing_cues), 1)
            height_rad = median_direction([cue.direction for cue in cues]).elevation_rad
            for frame, rad in enumerate(np.interp(times_s, cues_s, steady_rad).tolist()):
                heard = Direction(rad, height_rad).in_head(poses[frame], self.geometry.broadside_rad)
                ways[row, frame] = toward(heard.azimuth_rad, heard.elevation_rad or 0.0)
            cued[row] = np.isin(np.arange(len(times_s)), np.round((cues_s - times_s[0]) / HOP_S))
        return Seating(ids, self.geometry, np.array([pose.located(0, 0) for pose in poses]), ways, cued)


def _evidence(cues: list[Cue]) -> dict[int, float]:
    """The number of cues by id. One that is not foremost may be a reflection's, and counts less."""
    counts = defaultdict[int, float](float)
    for cue in cues:
        counts[cue.id] += 1 if cue.foremost else TUNING.second_cue
    return counts


def _beneath(turn: Turn, cues_s: list[float], tape: Tape) -> bool:
    """Whether something with those cues sounded in the turn. If not heard there, it must fill the turn's gaps."""
    first_s, last_s = turn.first_s, turn.cues[-2:][0].time_s  # A last stray cue may be an echo of the next talker.
    if sum(first_s < time_s < last_s for time_s in cues_s) > 1 or last_s - first_s < TUNING.still_s / 2:
        return True
    nearest_s = sorted(cues_s, key=lambda time_s: max(first_s - time_s, time_s - last_s))[: TUNING.bearing_cues]
    usual = np.median([tape.powers(time_s - STEP_S / 2, 1) for time_s in nearest_s])
    return bool(np.quantile(tape.powers(first_s, int((last_s - first_s) / STEP_S)), 0.1) > TUNING.filled_share * usual)
