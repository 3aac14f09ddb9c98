"""The utterance stage: the microphones' audio, percepts and tracks in; each talker's finished utterances out."""

import math
from collections import Counter, deque
from dataclasses import dataclass, field

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.continuity import Continuity, Stream, went_back
from audioloc_ros.events import Audio
from audioloc_ros.hearing.percept import SOUND_AGE_S, STEP_S, Percept
from audioloc_ros.listening.extraction import Monitor, Seating, alone, among_others, loudness
from audioloc_ros.listening.settings import LONGEST_S, SeparatorSettings
from audioloc_ros.listening.spectra import HOP_S, RATE_HZ, analysed, synthesised
from audioloc_ros.listening.tape import Tape
from audioloc_ros.listening.tuning import TUNING
from audioloc_ros.pose import Pose
from audioloc_ros.tracking.cues import Cue, cue_of
from audioloc_ros.tracking.talkers import median_direction
from audioloc_ros.tracking.tracks import Tracks

MEMORY_S = LONGEST_S + TUNING.window_s
MOST_TALKERS = 4
FADE = np.linspace(0, 1, RATE_HZ // 100, dtype=np.float32)


@dataclass(slots=True)
class Utterance:
    """What one talker said between two pauses."""

    time_s: float  # when it was finished
    id: int
    start_s: float
    samples: np.ndarray  # float32, mono at 16 kHz
    azimuth_in_base_rad: float  # where they last spoke, for the base as it stood at `time_s`
    overlapped: bool  # Something else sounded meanwhile, and was taken out.

    @property
    def end_s(self) -> float:
        """The time after its last sample."""
        return self.start_s + len(self.samples) / RATE_HZ

    @property
    def azimuth_deg(self) -> float:
        """`azimuth_in_base_rad` in degrees."""
        return math.degrees(self.azimuth_in_base_rad)


@dataclass(slots=True)
class _Turn:
    """An utterance that is under way."""

    id: int
    first_s: float
    last_s: float  # when they were last known to sound
    cues: list[Cue] = field(default_factory=list)  # the sure ones
    rivals: set[int] = field(default_factory=set)  # whom their own separation has found beneath this turn
    masked: bool = False  # Something else sounds, so that their soft syllables go unnoticed.
    carried_on: bool = False  # It is the rest of speech that was cut.

    @property
    def direction_rad(self) -> float:
        return median_direction([cue.direction_rad for cue in self.cues[-TUNING.bearing_cues :]])

    @property
    def spoken(self) -> bool:
        enough = self.carried_on or len(self.cues) >= TUNING.least_cues
        return enough and sum(cue.speech for cue in self.cues) > TUNING.least_speech * len(self.cues)


class Separator:
    """Cues open and end an utterance. Beneath another sound they fail, and the separated sound decides instead."""

    _now_s: float

    def __init__(self, settings: SeparatorSettings) -> None:
        self.settings = settings
        self._stream, self._tape = Stream(), Tape(MEMORY_S)
        self._restart()

    def record(self, audio: Audio) -> list[Utterance]:
        """Take the microphones' channels, before the steps that they complete. A new timeline ends all utterances."""
        continuity = self._stream.join(audio)
        ended = self.flush() if continuity is Continuity.RESTART else []
        self._tape.add(audio, continuity)
        return ended

    def step(self, percept: Percept, tracks: Tracks) -> list[Utterance]:
        """Take a step of hearing with its tracks, and give the utterances that have now ended."""
        if went_back(self._now_s, percept.time_s):
            self._restart()
        ended = self.flush() if percept.time_s - self._now_s > self.settings.pause else []
        self._now_s, self._geometry = percept.time_s, percept.geometry
        self._poses.append((percept.time_s - SOUND_AGE_S, percept.pose))
        if cue := cue_of(percept, tracks):
            self._note(cue)
        for turn in list(self._turns.values()):
            if self._paused(turn):
                self._listen_closer(turn)
            if self._paused(turn) or self._since_s(turn.first_s) > self.settings.longest:
                ended += self._finish(turn, final=False)
        return ended

    def flush(self) -> list[Utterance]:
        """End the utterances that are under way, since the sound has stopped coming."""
        return [each for turn in list(self._turns.values()) for each in self._finish(turn, final=True)]

    def _restart(self) -> None:
        self._now_s = -math.inf
        self._turns: dict[int, _Turn] = {}
        self._monitor: Monitor | None = None
        self._ends_s: dict[int, float] = {}  # of each talker's last utterance
        self._cues: deque[Cue] = deque(maxlen=round(MEMORY_S / STEP_S))
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=self._cues.maxlen)

    def _note(self, cue: Cue) -> None:
        self._cues.append(cue)
        if cue.sure:
            self._turns.setdefault(cue.id, _Turn(cue.id, cue.time_s, cue.time_s)).cues.append(cue)
        if cue.foremost and cue.id in self._turns:
            self._turns[cue.id].last_s = cue.time_s

    def _since_s(self, time_s: float) -> float:
        """Less a hair, so that the rounding of a stamp never decides a tie with a setting."""
        return self._now_s - time_s - 1e-4

    def _paused(self, turn: _Turn) -> bool:
        longest_s, pause_s = self.settings.longest, self.settings.pause + TUNING.masked_s * turn.masked
        urgency = min(max(2 * (turn.last_s - turn.first_s) / longest_s - 1, 0), 1)
        return self._since_s(turn.last_s) > pause_s + urgency * (TUNING.shortest_pause_s - pause_s)

    def _listen_closer(self, turn: _Turn) -> None:
        """The last separation's beams cost next to nothing on the sound since."""
        monitor = self._monitor
        if not monitor or turn.id not in monitor.ids or self._turns.keys().isdisjoint({*monitor.ids} - {turn.id}):
            return
        if abs(self._poses[-1][1].heading_rad - monitor.heading_rad) < TUNING.still_rad:
            start_s = turn.last_s - TUNING.prediction_taps / 2 * HOP_S
            voices = monitor.demixer(analysed(self._tape.read(start_s, self._now_s)))
            self._widen(turn, start_s, monitor.sounding(turn.id, voices), monitor.ids)

    def _widen(self, turn: _Turn, start_s: float, sounding: np.ndarray, beamed: list[int]) -> None:
        """To all that the talker said with no pause between. Near a talker with no beam, `sounding` may be that one."""
        times_s = start_s + HOP_S * (np.flatnonzero(sounding[1:] & sounding[:-1]) + 1)
        strangers_s = np.array([cue.time_s for cue in self._cues_of_others(turn) if cue.id not in beamed])
        apart = (abs(times_s[:, None] - strangers_s) > TUNING.lead_in_s).all(1)
        times_s = times_s[
            apart & (times_s > self._ends_s.get(turn.id, -math.inf)) & (times_s < self._now_s - HOP_S / 2)
        ]
        for time_s in times_s[::-1].tolist():
            if turn.first_s - self.settings.pause - TUNING.bridged_s < time_s < turn.first_s:
                turn.first_s = time_s
        turn.masked, turn.last_s = True, float(times_s.max(initial=turn.last_s))
        for other in self._turns.values():
            if other is not turn and other.id in beamed and other.first_s < turn.last_s - TUNING.lead_in_s:
                other.rivals.add(turn.id)

    def _finish(self, turn: _Turn, final: bool) -> list[Utterance]:
        """The utterance, unless it is no speech, or separation shows that it goes on."""
        if not (turn.spoken and self._tape.channels == len(self._geometry.positions_m)):
            del self._turns[turn.id]
            return []
        rivals, others = self._company(turn)
        before_s = max((cue.time_s for cue in others if cue.time_s < turn.first_s), default=-math.inf)
        after_s = min((cue.time_s for cue in others if cue.time_s > turn.last_s), default=math.inf)
        earliest_s = max(self._ends_s.get(turn.id, -math.inf), self._poses[0][0] - SOUND_AGE_S)
        start_s = max(turn.first_s - TUNING.lead_in_s, earliest_s)
        # The sound before it helps, unless someone else spoke in it.
        context_s = (
            min(self._now_s - TUNING.window_s, start_s - TUNING.around_s) if rivals else start_s - TUNING.around_s
        )
        from_s = min(start_s, max(context_s, before_s, self._poses[0][0]))
        spectra = analysed(self._tape.read(from_s, self._now_s))
        if rivals:
            seating = self._seating([turn.id, *rivals], from_s + HOP_S * np.arange(spectra.shape[2]))
            voice, sounding, self._monitor = among_others(spectra, seating, int((start_s - from_s) / HOP_S))
            self._widen(turn, from_s, sounding, self._monitor.ids if self._monitor else seating.ids)
            start_s = max(turn.first_s - TUNING.lead_in_s, earliest_s, from_s)
        else:
            voice = alone(spectra)

        if final or self._paused(turn):
            del self._turns[turn.id]
            end_s = min(
                turn.last_s + TUNING.tail_s + TUNING.masked_s * turn.masked,
                max(after_s - STEP_S, turn.last_s + STEP_S),
                self._now_s,
            )
        elif self._since_s(turn.first_s) > self.settings.longest:
            end_s = self._cut(turn, voice, from_s)
        else:
            return []
        first, last = (round((time_s - from_s) * RATE_HZ) for time_s in (start_s, end_s))
        samples = synthesised(voice)[first:last]
        if len(samples) < 2 * len(FADE):
            return []
        samples[: len(FADE)] *= FADE
        samples[-len(FADE) :] *= FADE[::-1]
        self._ends_s = {id_: at_s for id_, at_s in self._ends_s.items() if at_s > from_s - MEMORY_S} | {turn.id: end_s}
        azimuth_rad = wrap(self._poses[-1][1].to_base(turn.direction_rad))
        return [Utterance(self._now_s, turn.id, start_s, samples, azimuth_rad, bool(rivals))]

    def _cues_of_others(self, turn: _Turn) -> list[Cue]:
        """The sure cues of whatever else has had enough of them, away from the talker."""
        sure = [cue for cue in self._cues if cue.sure and cue.id != turn.id]
        counts, own_rad = Counter(cue.id for cue in sure), turn.direction_rad
        others = [cue for cue in sure if counts[cue.id] >= TUNING.least_cues]
        return [cue for cue in others if abs(wrap(cue.direction_rad - own_rad)) > TUNING.stay_rad]

    def _company(self, turn: _Turn) -> tuple[list[int], list[Cue]]:
        """The ids of what sounded during the turn, the most heard first; and the cues of those who did not."""
        others = self._cues_of_others(turn)
        last_s = max([turn.last_s, *(cue.time_s for cue in self._cues if cue.id == turn.id and cue.clear)])
        before = {cue.id for cue in others if turn.first_s - TUNING.around_s < cue.time_s < last_s}
        since = Counter(cue.id for cue in others if cue.time_s > turn.first_s)
        rivals = [id_ for id_, count in since.most_common() if id_ in before and count >= TUNING.least_cues]
        rivals += sorted(turn.rivals.intersection(cue.id for cue in others).difference(rivals))
        return rivals[: MOST_TALKERS - 1], [cue for cue in others if cue.id not in rivals]

    def _seating(self, ids: list[int], times_s: np.ndarray) -> Seating:
        known_s, poses = zip(*self._poses, strict=True)
        poses = tuple(poses[step] for step in np.searchsorted(known_s[:-1], times_s - STEP_S / 2))
        azimuths_rad, cued = np.zeros((len(ids), len(times_s))), np.zeros((len(ids), len(times_s)), bool)
        for row, id_ in enumerate(ids):
            cues = [cue for cue in self._cues if cue.id == id_ and cue.sure] or self._turns[id_].cues
            cues_s, directions_rad = np.transpose([(cue.time_s, cue.direction_rad) for cue in cues])
            padded = np.pad(np.unwrap(directions_rad), TUNING.bearing_cues // 2, "reflect")
            steady_rad = np.median(np.lib.stride_tricks.sliding_window_view(padded, TUNING.bearing_cues), 1)
            path_rad, broadside_rad = np.interp(times_s, cues_s, steady_rad), self._geometry.broadside_rad
            azimuths_rad[row] = [pose.to_mics(rad, broadside_rad) for pose, rad in zip(poses, path_rad, strict=True)]
            cued[row] = np.isin(np.arange(len(times_s)), np.round((cues_s - times_s[0]) / HOP_S))
        return Seating(ids, self._geometry, np.array([pose.heading_rad for pose in poses]), azimuths_rad, cued)

    def _cut(self, turn: _Turn, voice: np.ndarray, from_s: float) -> float:
        """End speech that has no pause at its quietest recent moment, and carry on from there."""
        last = int((self._now_s - from_s) / HOP_S) - 1
        first = last - round(TUNING.cut_within_s / HOP_S)
        end_s = from_s + HOP_S * (first + int(loudness(voice[:, first:last]).argmin()))
        if turn.last_s > end_s:
            cues = turn.cues[-TUNING.bearing_cues :]
            self._turns[turn.id] = _Turn(turn.id, end_s, turn.last_s, cues, carried_on=True)
        else:
            del self._turns[turn.id]
        return end_s
