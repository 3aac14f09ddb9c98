"""Turns the attended track into goals for pan and tilt."""

import math
from dataclasses import dataclass

from audioloc_ros.angles import wrap
from audioloc_ros.head.dead_band import DeadBand
from audioloc_ros.head.guard import Goal, Joint, clamp
from audioloc_ros.head.settings import ControlSettings
from audioloc_ros.head.tilt import TiltController
from audioloc_ros.head.tuning import TUNING
from audioloc_ros.tracking.tracks import Track, Tracks


@dataclass(slots=True)
class _Target:
    angle_rad: float
    rate_rad_s: float
    time_s: float  # when the target is at that angle
    given_s: float
    exact: bool = False  # ordered by `aim_pan`: no dead band, and it outranks the tracks


def _finite(track: Track, lead_s: float) -> bool:
    return math.isfinite(track.azimuth_in_base_rad + track.predicted_in_base_rad + track.rate_in_base_rad_s + lead_s)


class HeadController:
    """Leads the target by the age of its sound, rests when it does, and turns a little to tell front from back.

    For a track at angle θ at time t₀ with speed ω, the goal at time t is θ + ω (t + the motor's delay - t₀).
    """

    @property
    def gave_up(self) -> bool:
        """Whether it has stopped turning toward a sound that it never comes to face."""
        return False

    def __init__(self, settings: ControlSettings, pan: Joint, tilt: Joint | None = None) -> None:
        """The joints are the guard's, and are only read here."""
        self.settings, self._pan, self._tilt = settings, pan, tilt and TiltController(tilt)
        self._probed_s = -math.inf
        self._track_id: int | None = None
        self._steps_heard = self._probes = 0
        self.hold()

    def hold(self) -> None:
        """Brake, and stay until told otherwise."""
        self.aim_tilt(math.nan)
        self.drop_target()

    def drop_target(self) -> None:
        """The same for pan alone."""
        self._goal: _Target | None = None
        self._probe_rad: float | None = None
        self._dead_band = DeadBand()

    def follow(self, tracks: Tracks, now_s: float) -> None:
        """Take the attended track as the target."""
        track = tracks.attended
        if self._goal and self._goal.exact and self._fresh(self._goal, now_s):
            return
        if track is None or track.tentative or not _finite(track, tracks.lead_s):
            self._goal = self._probe_rad = None
            return
        if not abs(now_s - tracks.time_s) <= self.settings.stale_time:
            return
        known = track.id == self._track_id
        if not known:
            self._track_id, self._steps_heard, self._probes, self._probe_rad = track.id, 0, 0, None
        self._steps_heard += track.heard and abs(self._pan.rate_rad_s) < TUNING.dashing_rad_s
        # A young track's speed is mostly noise, and a head that crept after it would drown the talker with its motor.
        walks = self._steps_heard > TUNING.young_steps and abs(track.rate_in_base_rad_s) > TUNING.walking_rad_s
        if self._goal and known and not (track.heard or self._goal.rate_rad_s or self._goal.exact):
            self._goal.given_s = now_s  # Someone who stands and falls silent is left where they were.
        elif tracks.stepwise:
            self._goal = _Target(track.predicted_in_base_rad, 0.0, now_s, now_s)
        elif walks:
            self._goal = _Target(
                track.predicted_in_base_rad, track.rate_in_base_rad_s, tracks.time_s + tracks.lead_s, now_s
            )
        else:
            self._goal = _Target(track.azimuth_in_base_rad, 0.0, now_s, now_s)
        self._plan_probe(track)
        if self._tilt:
            self._tilt.follow(track)

    def aim_pan(self, angle_rad: float, now_s: float) -> None:
        """Turn to that angle instead of following, until the order goes stale."""
        if math.isfinite(angle_rad):
            self._goal, self._probe_rad = _Target(angle_rad, 0.0, now_s, now_s, exact=True), None

    def aim_tilt(self, angle_rad: float) -> None:
        """Keep that tilt instead of following; or with NaN, follow again."""
        if self._tilt and not math.isinf(angle_rad):
            self._tilt.order(None if math.isnan(angle_rad) else angle_rad)

    def goals(self, now_s: float, delay_s: float = 0.0) -> tuple[Goal | None, Goal | None]:
        """Where pan and tilt should be, for a back end that adds that delay. None brakes."""
        following = self._goal is not None and not self._goal.exact and self._fresh(self._goal, now_s)
        return self._pan_goal(now_s, delay_s), self._tilt.goal(self.settings, following) if self._tilt else None

    def _fresh(self, goal: _Target, now_s: float) -> bool:
        return abs(now_s - goal.given_s) <= self.settings.stale_time

    def _pan_goal(self, now_s: float, delay_s: float) -> Goal | None:
        goal, settings, pan = self._goal, self.settings, self._pan
        if goal is None or not self._fresh(goal, now_s):
            return None
        if goal.exact:
            return Goal(clamp(goal.angle_rad, settings.pan_min, settings.pan_max))
        if self._probe_rad is not None:
            self._dead_band.resting = False
            if abs(self._probe_rad - pan.angle_rad) > 0.1 * settings.probe:
                self._probed_s = now_s
                return Goal(self._probe_rad)
            if 0 <= now_s - self._probed_s < TUNING.listen_s:
                return None
            self._probe_rad = None
        wanted_rad = goal.angle_rad + goal.rate_rad_s * (now_s + delay_s + settings.motor_delay - goal.time_s)
        angle_rad = self._reachable(wanted_rad)
        rate = goal.rate_rad_s if settings.pan_min < angle_rad < settings.pan_max else 0.0
        return self._dead_band.passed(Goal(angle_rad, rate), pan.angle_rad, settings.dead_band)

    def _reachable(self, direction_rad: float) -> float:
        """The nearest pan angle that faces that way; failing that, the limit that comes closest."""
        low, high, here = self.settings.pan_min, self.settings.pan_max, self._pan.angle_rad
        nearest = here + wrap(direction_rad - here)
        options = [clamp(nearest + turn, low, high) for turn in (0, -math.tau, math.tau)]
        return min(options, key=lambda angle: abs(wrap(angle - direction_rad)) + TUNING.travel_cost * abs(angle - here))

    def _plan_probe(self, track: Track) -> None:
        if not track.ambiguous:
            self._probe_rad = None
            return
        size, here = self.settings.probe, self._pan.angle_rad
        error = self._reachable(track.azimuth_in_base_rad) - here
        due = self._probes < TUNING.probes_per_track and track.heard and self._steps_heard > TUNING.knock_steps
        if due and self._probe_rad is None and abs(error) < size / 2:
            turns = (here + math.copysign(size, error), here - math.copysign(size, error))
            self._probe_rad = next((to for to in turns if self.settings.pan_min <= to <= self.settings.pan_max), None)
            self._probes += 1
