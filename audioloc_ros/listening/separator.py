"""The utterance stage: the microphones' audio, percepts and tracks in; each talker's finished utterances out."""

import math

import numpy as np

from audioloc_ros.continuity import Continuity, Stream, went_back
from audioloc_ros.events import Audio
from audioloc_ros.hearing.percept import STEP_S, Percept
from audioloc_ros.listening.extraction import Monitor, alone, among_others, loudness
from audioloc_ros.listening.settings import LONGEST_S, SeparatorSettings
from audioloc_ros.listening.spectra import HOP_S, RATE_HZ, analysed, synthesised
from audioloc_ros.listening.tape import Tape
from audioloc_ros.listening.tuning import TUNING
from audioloc_ros.listening.turns import RecentSteps, Turn
from audioloc_ros.listening.utterance import Utterance
from audioloc_ros.tracking.cues import Cue, cue_of
from audioloc_ros.tracking.tracks import Tracks

MEMORY_S = LONGEST_S + TUNING.window_s
FADE = np.linspace(0, 1, RATE_HZ // 100, dtype=np.float32)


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
        self._now_s, cue = percept.time_s, cue_of(percept, tracks)
        self._recent.add(percept, cue)
        if cue:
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
        self._turns: dict[int, Turn] = {}
        self._monitor: Monitor | None = None
        self._ends_s: dict[int, float] = {}  # of each talker's last utterance
        self._recent = RecentSteps(MEMORY_S)

    def _note(self, cue: Cue) -> None:
        if cue.clear:
            self._turns.setdefault(cue.id, Turn(cue.id, cue.time_s, cue.time_s)).cues.append(cue)
        if (cue.clear or cue.foremost) and cue.id in self._turns:
            self._turns[cue.id].last_s = cue.time_s

    def _since_s(self, time_s: float) -> float:
        """Less a hair, so that the rounding of a stamp never decides a tie with a setting."""
        return self._now_s - time_s - 1e-4

    def _paused(self, turn: Turn) -> bool:
        longest_s, pause_s = self.settings.longest, self.settings.pause + TUNING.masked_s * turn.masked
        urgency = min(max(2 * (turn.last_s - turn.first_s) / longest_s - 1, 0), 1)
        return self._since_s(turn.last_s) > pause_s + urgency * (TUNING.shortest_pause_s - pause_s)

    def _listen_closer(self, turn: Turn) -> None:
        """The last separation's beams cost next to nothing on the sound since."""
        monitor = self._monitor
        if not monitor or turn.id not in monitor.ids or self._turns.keys().isdisjoint({*monitor.ids} - {turn.id}):
            return
        if math.dist(self._recent.pose.located(0, 0), monitor.facing_rad) < TUNING.still_rad:
            start_s = turn.last_s - TUNING.prediction_taps / 2 * HOP_S
            voices = monitor.demixer(analysed(self._tape.read(start_s, self._now_s)))
            self._widen(turn, start_s, monitor.sounding(turn.id, voices), monitor.ids)

    def _widen(self, turn: Turn, start_s: float, sounding: np.ndarray, beamed: list[int]) -> None:
        """To all that the talker said with no pause between. Near a talker with no beam, `sounding` may be that one."""
        times_s = start_s + HOP_S * (np.flatnonzero(sounding[1:] & sounding[:-1]) + 1)
        strangers_s = np.array([cue.time_s for cue in self._recent.cues_of_others(turn) if cue.id not in beamed])
        apart = (abs(times_s[:, None] - strangers_s) > TUNING.lead_in_s).all(1)
        new = (self._ends_s.get(turn.id, -math.inf) < times_s) & (times_s < self._now_s - HOP_S / 2)
        times_s = times_s[apart & new]
        for time_s in times_s[::-1].tolist():
            if turn.first_s - self.settings.pause - TUNING.bridged_s < time_s < turn.first_s:
                turn.first_s = time_s
        turn.masked, turn.last_s = True, float(times_s.max(initial=turn.last_s))
        for other in self._turns.values():
            if other is not turn and other.id in beamed and other.first_s < turn.last_s - TUNING.lead_in_s:
                other.rivals.add(turn.id)

    def _finish(self, turn: Turn, final: bool) -> list[Utterance]:
        """The utterance, unless it is no speech, or separation shows that it goes on."""
        if not (turn.spoken and self._tape.channels == len(self._recent.geometry.positions_m)):
            del self._turns[turn.id]
            return []
        rivals, others = self._recent.company(turn, self._tape)
        before_s = max((cue.time_s for cue in others if cue.time_s < turn.first_s), default=-math.inf)
        after_s = min((cue.time_s for cue in others if cue.time_s > turn.last_s), default=math.inf)
        earliest_s = max(self._ends_s.get(turn.id, -math.inf), self._recent.first_s)
        start_s = max(turn.first_s - TUNING.lead_in_s, earliest_s)
        # The sound before it helps, unless someone else spoke in it.
        context_s = min(start_s - TUNING.around_s, self._now_s - TUNING.window_s * bool(rivals))
        from_s = min(start_s, max(context_s, before_s, self._recent.first_s))
        spectra = analysed(self._tape.read(from_s, self._now_s))
        if rivals:
            seating = self._recent.seating(turn, rivals, from_s + HOP_S * np.arange(spectra.shape[2]))
            voice, sounding, self._monitor = among_others(spectra, seating, int((start_s - from_s) / HOP_S))
            self._widen(turn, from_s, sounding, self._monitor.ids if self._monitor else seating.ids)
            start_s = max(turn.first_s - TUNING.lead_in_s, earliest_s, from_s)
        else:
            voice = alone(spectra)

        if final or self._paused(turn):
            del self._turns[turn.id]
            tail_s = min(TUNING.tail_s + TUNING.masked_s * turn.masked, max(after_s - turn.last_s - STEP_S, STEP_S))
            end_s = min(turn.last_s + tail_s, self._now_s)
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
        direction = turn.direction.in_base(self._recent.pose)
        return [Utterance(self._now_s, turn.id, start_s, samples, *direction, bool(rivals))]

    def _cut(self, turn: Turn, voice: np.ndarray, from_s: float) -> float:
        """End speech that has no pause at its quietest recent moment, and carry on from there."""
        last = int((self._now_s - from_s) / HOP_S) - 1
        first = last - round(TUNING.cut_within_s / HOP_S)
        end_s = from_s + HOP_S * (first + int(loudness(voice[:, first:last]).argmin()))
        if turn.last_s > end_s:
            cues = turn.cues[-TUNING.bearing_cues :]
            self._turns[turn.id] = Turn(turn.id, end_s, turn.last_s, cues, carried_on=True)
        else:
            del self._turns[turn.id]
        return end_s
