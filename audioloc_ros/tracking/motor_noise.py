"""What can be believed while the robot's own motors sound."""

import math
from dataclasses import dataclass, replace

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.hearing.percept import SOUND_AGE_S, STEP_S, Percept, Source
from audioloc_ros.pose import STILL_RAD_S
from audioloc_ros.tracking.tuning import TUNING


@dataclass(slots=True)
class _Stay:
    """Clear peaks at one azimuth in the microphones' frame, since they had that heading and the neck that travel."""

    azimuth_rad: float
    heading_rad: float
    travel_rad: float
    heard_s: float


def _weight(percept: Percept) -> float:
    """What one step's peak is worth: (D / D₀)² for an aperture D, as a bearing's variance goes with 1 / (strength D²).

    Taken at full weight, a small array's peaks scatter beyond the head's dead band. Each correction then keeps the
    motor sounding, so the head never comes to listen at rest, and drifts after whatever turns with it.
    """
    geometry = percept.geometry
    return min(geometry.longest_lead_s * geometry.sound_speed_m_s / TUNING.motor_aperture_m, 1.0) ** 2


class MotorNoise:
    """Learns where the motor is heard: a turn by Δ moves a talker's azimuth by Δ, and leaves the motor's as it was.

    A walker whom the head follows stays put too, but less exactly and only in slow turns. So each degree gathers the
    squared speeds at which a peak stayed there, and the best one ahead and the best elsewhere are the motors'.
    Where the neck turns without the microphones every sound stays put, and the motor is the one that was not there at
    rest. `sounds` is true during a turn, and just after.
    """

    def __init__(self) -> None:
        self.sounds = False
        self._turned_s = -math.inf
        self._stays: list[_Stay] = []
        self._evidence: dict[int, float] = {}  # by degree
        self._at_rest_rad: list[float] = []  # the last clear peaks with the motors quiet,
        self._rest_heading_rad = 0.0  # and the heading then
        self._travel_rad = self._turning_s = 0.0  # of such a neck; of any turn

    def screen(self, sources: list[Source], percept: Percept) -> list[Source]:
        """Take a step. In a turn only its own clear peaks are fresh, and one of them may be the motor."""
        pose = percept.pose
        starting = abs(pose.latest_heading_rad - pose.heading_rad) > STILL_RAD_S * SOUND_AGE_S  # late in the step
        still = pose.still and not starting
        self._turned_s = self._turned_s if still else percept.time_s
        self.sounds = 0 <= percept.time_s - self._turned_s < TUNING.motor_rings_s
        clear = [each for each in sources if each.strength > TUNING.clear]
        if not self.sounds:
            if clear:
                self._at_rest_rad, self._rest_heading_rad = [each.instant_rad for each in clear], pose.heading_rad
            return sources
        peaks = [replace(each, azimuth_rad=each.instant_rad) for each in clear]
        self._learn(peaks, percept)
        self._turning_s += STEP_S * (not still)
        trial = not still and self._turning_s < TUNING.motor_trial_s
        # A talker who has ended up ahead, beside the motor, is the foremost source.
        pairs = zip(peaks, clear, strict=True)
        kept = [peak for peak, source in pairs if self._clear_of_motor(peak, percept, foremost=source is sources[0])]
        kept = [peak for peak in kept if not trial or self._has_turned(peak, pose.heading_rad)]
        weight = _weight(percept)
        return [replace(peak, strength=peak.strength * weight, jitter_rad=peak.jitter_rad / weight) for peak in kept]

    def may_start_track(self, source: Source, voice: bool, percept: Percept) -> bool:
        """Over the motor, only a strong voice well away from it may."""
        if not self.sounds:
            return True
        return voice and source.strength > TUNING.full * _weight(percept) and self._clear_of_motor(source, percept)

    def _has_turned(self, peak: Source, heading_rad: float) -> bool:
        """Whether it is new at its place, and a turn's width from where a sound was at rest. Then it is no motor."""
        stays = (
            stay for stay in self._stays if abs(wrap(peak.azimuth_rad - stay.azimuth_rad)) < TUNING.motor_width_rad
        )
        moves_rad = (abs(wrap(peak.azimuth_rad - rest_rad)) for rest_rad in self._at_rest_rad)
        turned = any(abs(rad - abs(heading_rad - self._rest_heading_rad)) < TUNING.motor_berth_rad for rad in moves_rad)
        return turned and all(abs(stay.heading_rad - heading_rad) < 2 * TUNING.motor_width_rad for stay in stays)

    def _learn(self, peaks: list[Source], percept: Percept) -> None:
        pose, heading_rad, time_s = percept.pose, percept.pose.heading_rad, percept.time_s
        # Many motors shake all microphones at once, which sounds like a source on the broadside.
        self._evidence = self._evidence or {
            round(math.degrees(percept.geometry.broadside_rad or 0.0)): TUNING.motor_prior
        }
        self._travel_rad += abs(pose.neck_turn_rad_s) * STEP_S
        self._stays = [stay for stay in self._stays if time_s - stay.heard_s < TUNING.motor_rings_s]
        for peak in peaks:
            near = [at for at in self._stays if abs(wrap(peak.azimuth_rad - at.azimuth_rad)) < TUNING.motor_width_rad]
            if not near:
                self._stays.append(_Stay(peak.azimuth_rad, heading_rad, self._travel_rad, time_s))
                continue
            near[0].heard_s = time_s
            new = all(abs(wrap(peak.azimuth_rad - rad)) > TUNING.motor_berth_rad for rad in self._at_rest_rad)
            travel_rad = (self._travel_rad - near[0].travel_rad) * new
            if max(abs(heading_rad - near[0].heading_rad), travel_rad) > TUNING.motor_turn_rad:
                degree, speed = round(math.degrees(peak.azimuth_rad)), math.hypot(pose.turn_rad_s, pose.neck_turn_rad_s)
                self._evidence[degree] = self._evidence.get(degree, 0.0) + speed**2

    def _clear_of_motor(self, source: Source, percept: Percept, foremost: bool = False) -> bool:
        """Away from its places, and no lower in the map than they are: else it may be the flank of a broad lobe."""
        least = TUNING.motor_share * max(self._evidence.values(), default=0.0)
        ranked = sorted((evidence, degree) for degree, evidence in self._evidence.items() if evidence >= least)
        best = {abs(math.radians(degree)) < TUNING.motor_berth_rad: math.radians(degree) for _, degree in ranked}
        for ahead, place_rad in best.items():
            apart_rad = abs(wrap(source.instant_rad - place_rad))
            if ahead and foremost:
                if apart_rad <= TUNING.motor_ahead_rad:
                    return False
                continue
            own, motors = np.interp([source.instant_rad, place_rad], percept.geometry.grid_rad, percept.map)
            if apart_rad <= TUNING.motor_berth_rad or own < motors:
                return False
        return True
