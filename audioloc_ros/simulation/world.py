"""What microphones on a turning head hear of sources in a room, a chunk at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from audioloc_ros.angles import wrap
from audioloc_ros.events import Audio
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.rigid import toward
from audioloc_ros.simulation.paths import Path
from audioloc_ros.simulation.room import Room

GAIN = 0.03  # of a unit-power sound at 1 m
POSE_STEP_RAD = 0.004  # A smaller move does not earn a new impulse response.
MOTOR_HZ_PER_RAD_S = 500  # the step rate of a 200-step motor at 16 microsteps
SINC_REACH = 8  # samples either way, for a fractional delay


@dataclass(frozen=True)
class Emitter:
    """A source that plays its sound in a loop. Scale the sound to set its level."""

    sound: np.ndarray
    path: Path
    distance_m: float = 1.5
    facing_rad: float | None = None
    elevation_rad: float = 0.0


class World:
    """Renders consecutive chunks. Keep them near 20 ms while anything moves: poses are cross-faded over each.

    `noise` is the microphones' own hiss, and `motor_noise` the motors' whine at 1 rad/s, both as amplitudes
    relative to a unit-power sound at 1 m. `motor_delays_s` is how late each microphone hears the motor, up to 1 ms;
    by default it shakes them all at once.
    """

    def __init__(
        self,
        room: Room,
        geometry: Geometry,
        rate_hz: int,
        emitters: Sequence[Emitter],
        noise: float = 0.02,
        motor_noise: float = 0.0,
        seed: int = 0,
        motor_delays_s: Sequence[float] = (0.0,),
    ) -> None:
        self.room, self.geometry, self.rate_hz, self.emitters = room, geometry, rate_hz, emitters
        self.noise, self.motor_noise = noise, motor_noise
        self._rng = np.random.default_rng(seed)
        self._sample = 0
        self._head_rad: tuple[float, float] | None = None
        self._motor_phase = 0.0
        self._motor_taps = np.ones((1, 1))
        if any(motor_delays_s):  # a windowed sinc for each microphone
            reach = SINC_REACH + round(1e-3 * rate_hz)
            offsets = np.arange(-SINC_REACH, reach + 1) - rate_hz * np.array(motor_delays_s)[:, None]
            self._motor_taps = np.sinc(offsets) * np.sinc(offsets / SINC_REACH) * (abs(offsets) < SINC_REACH)
        self._whine = np.zeros(self._motor_taps.shape[1] - 1)
        self._poses = [np.full(3, np.inf) for _ in emitters]
        self._responses = [np.zeros(0) for _ in emitters]

    @property
    def time_s(self) -> float:
        """How much has been rendered."""
        return self._sample / self.rate_hz

    def render(self, samples: int, heading_rad: float = 0.0, tilt_rad: float = 0.0) -> Audio:
        """The next chunk, at whose end the head points along `heading_rad`, `tilt_rad` upward."""
        start_s = self.time_s
        self._sample += samples
        sound = self.noise * self._rng.standard_normal((samples, len(self.geometry.positions_m)))
        sound += self._motor(samples, heading_rad, tilt_rad)
        for index in range(len(self.emitters)):
            sound += self._heard(index, samples, heading_rad, tilt_rad)
        return Audio(start_s, self.rate_hz, (GAIN * sound).astype(np.float32))

    def _heard(self, index: int, samples: int, heading_rad: float, tilt_rad: float) -> np.ndarray:
        emitter, before = self.emitters[index], self._responses[index]
        pose = np.array([emitter.path(self.time_s), heading_rad, tilt_rad])
        if abs(pose - self._poses[index]).max() < POSE_STEP_RAD:
            return self._convolved(emitter.sound, before, samples)
        self._poses[index] = pose
        level_m, _, height_m = np.multiply(emitter.distance_m, toward(0.0, emitter.elevation_rad)).tolist()
        self._responses[index] = self.room.response(
            self.geometry, pose[0], level_m, self.rate_hz, heading_rad, emitter.facing_rad, height_m, tilt_rad
        )
        new = self._convolved(emitter.sound, self._responses[index], samples)
        if not before.size:
            return new
        return new + np.linspace(1, 0, samples)[:, None] * (self._convolved(emitter.sound, before, samples) - new)

    def _convolved(self, sound: np.ndarray, response: np.ndarray, samples: int) -> np.ndarray:
        from scipy import fft

        size = fft.next_fast_len(len(response) + samples, real=True)
        indices = np.arange(self._sample - size, self._sample)
        played = sound[indices % len(sound)] * (indices >= 0)
        return fft.irfft(fft.rfft(played) * fft.rfft(response.T, size), size).T[-samples:]

    def _motor(self, samples: int, heading_rad: float, tilt_rad: float) -> np.ndarray:
        """The motor turns with the microphones, so its delays do not change."""
        (last_heading_rad, last_tilt_rad), self._head_rad = (
            self._head_rad or (heading_rad, tilt_rad),
            (heading_rad, tilt_rad),
        )
        turned_rad = math.hypot(wrap(heading_rad - last_heading_rad), tilt_rad - last_tilt_rad)
        phases = self._motor_phase + 2 * np.pi * MOTOR_HZ_PER_RAD_S * turned_rad * np.arange(1, samples + 1) / samples
        self._motor_phase = phases[-1]
        whine = np.sin(phases) + 0.5 * np.sin(2 * phases) + 0.6 * self._rng.standard_normal(samples)
        whine = np.r_[self._whine, self.motor_noise * np.sqrt(turned_rad * self.rate_hz / samples) * whine]
        self._whine = whine[samples:]
        return np.transpose([np.convolve(whine, taps, "valid") for taps in self._motor_taps])
