"""Whom to look at: the track with the highest score.

    score = ln E + β voice + α level − H habit + (B if it is attended, else −overlap · patience / τ)

E is the track's evidence, which fades within τ; so each term, times τ, is a silence through which it holds a lead.
`voice` reaches 1 for what has sounded like speech for a few steps.
`habit` nears 1 for a sound that has gone on and on, and `overlap` for one that sounded behind the attended one.
"""

import math
from collections import deque
from dataclasses import dataclass

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.percept import STEP_S, Source
from audioloc_ros.tracking.track_state import TrackState
from audioloc_ros.tracking.tuning import TUNING


@dataclass(slots=True)
class _History:
    evidence: float = 0.0  # E, in clear steps
    duration_s: float = 0.0  # for which it has sounded, fading slowly
    unattended: float = 0.0  # the evidence that it has had while another track was attended, fading likewise
    overlap: float = 0.0
    speech: float = 0.0  # its sources' probability, smoothed from 0

    @property
    def habit(self) -> float:
        return min(self.duration_s / TUNING.habit_s, 1.0) ** 4


class Attention:
    """Chooses `attended`, unless that is `locked`."""

    def __init__(self) -> None:
        self.attended: TrackState | None = None
        self.locked = False
        self._histories: dict[TrackState, _History] = {}
        self._steps = 0
        self._ended: deque[tuple[float, float, int]] = deque(maxlen=TUNING.max_tracks * 4)  # bearing, duration, step

    def observe(self, tracks: list[TrackState], sources: dict[TrackState | None, Source]) -> None:
        """Take one step: every track, and the source that each was given, the foremost first."""
        if list(self._histories) != tracks:
            self._renew(tracks)
        self._steps += 1
        foremost, attended = next(iter(sources), None), self.attended
        held = _evidence(sources[attended]) if attended and attended in sources else 0.0
        # Whoever has gone on and on has no claim to finish.
        claim = 1 - self._histories[foremost].habit if foremost and foremost is attended and tracks[1:] else 0.0
        for track, own in self._histories.items():
            own.evidence *= 1 - STEP_S / TUNING.evidence_s
            own.duration_s *= 1 - STEP_S / TUNING.habit_memory_s
            if track is not attended:
                own.overlap += held * (min(own.unattended / TUNING.overlap_steps, 1.0) * claim - own.overlap)
                own.unattended *= 1 - STEP_S / TUNING.overlap_memory_s
            if source := sources.get(track):
                evidence = held if track is attended else _evidence(source)
                own.speech += (source.speech - own.speech) / TUNING.voice_steps
                own.evidence += evidence if track is foremost else evidence * TUNING.second_share
                own.duration_s += STEP_S
                own.unattended += evidence
            if track is attended:
                own.unattended = own.overlap = 0.0

    def choose(self, rivals: list[TrackState], patience_s: float) -> None:
        """Attend to the best of those tracks, or to nothing if there are none."""
        if not self.locked:
            best = max(rivals, key=lambda track: self._score(track, patience_s)) if rivals[1:] else None
            self.attended = best or next(iter(rivals), None)

    def lock(self, track: TrackState | None) -> None:
        """Hold the attention on that track, or release it."""
        self.locked, self.attended = track is not None, track or self.attended

    def _renew(self, tracks: list[TrackState]) -> None:
        """A television's track ends whenever someone drowns it, so a new track takes over the habit of its place."""
        old, self._histories = self._histories, {}
        self._ended += [
            (each.bearing_rad, own.duration_s, self._steps) for each, own in old.items() if each not in tracks
        ]
        for track in tracks:
            durations_s = (
                duration_s * math.exp((step - self._steps) * STEP_S / TUNING.habit_memory_s)
                for bearing_rad, duration_s, step in self._ended
                if abs(wrap(bearing_rad - track.bearing_rad)) < TUNING.gate_rad
            )
            self._histories[track] = old.get(track) or _History(duration_s=max(durations_s, default=0.0))

    def _score(self, track: TrackState, patience_s: float) -> tuple[bool, float]:
        own = self._histories[track]
        voice = min(max((own.speech - TUNING.no_voice) / (0.5 - TUNING.no_voice), 0.0), 1.0)
        score = math.log(own.evidence + 1e-300) + TUNING.voice_gain * voice + TUNING.level_gain * track.level_db
        score += TUNING.hysteresis if track is self.attended else -own.overlap * patience_s / TUNING.evidence_s
        return not track.tentative, score - TUNING.habit_gain * own.habit


def _evidence(source: Source) -> float:
    return min(source.strength / TUNING.full, 1.0) * source.confidence
