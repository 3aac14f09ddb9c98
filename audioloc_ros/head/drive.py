"""Joins the controller to a motor through the guard, and decides whose word counts for where the head stands."""

import math
import time
from collections.abc import Callable

from audioloc_ros.head.base_controller import BaseController
from audioloc_ros.head.controller import HeadController
from audioloc_ros.head.feedback import Feedback
from audioloc_ros.head.gearing import as_driven, gearings, head_angles, setpoint
from audioloc_ros.head.guard import Goal, Guard
from audioloc_ros.head.motors.motor import Motor, Reading
from audioloc_ros.head.settings import HeadSettings
from audioloc_ros.head.tuning import TUNING
from audioloc_ros.tracking.tracks import Tracks


class Drive:
    """Call `step` every `TUNING.period_s` while `moving`, and a few times a second otherwise.

    `now_s` is always the tracks' time, which may race, pause or jump. All motion is on `clock`, which is real time.
    """

    def __init__(self, settings: HeadSettings, motor: Motor, clock: Callable[[], float] = time.monotonic) -> None:
        self.motor, self._clock = motor, clock
        self.enabled = settings.enabled
        self.moving = False
        self.yielding = False  # whether someone else has the motor
        self.reconnections = -1
        self.reading: Reading | None = None
        self.problem = motor.problem
        self.angles_rad = self._stirred_at = (0.0, 0.0)  # pan and tilt, as last reported
        self.guard = Guard(settings, carries_on=motor.ramps or motor.delay_s > 0)
        self._controller = (BaseController if settings.motor == "base" else HeadController)(
            settings, *self.guard.joints[: settings.axes]
        )
        self._feedback = (Feedback(), Feedback())
        self._connection: int | None = None
        self._seated = False  # whether the guard's angles are those of this connection's motor
        self._engaged = False  # whether the motor has had a command since then
        self._released = True  # whether it was seen to rest at its last command, so that any move is someone else's
        self._stirred_s = self._connected_s = self._repeated_s = self._ours_s = -math.inf
        self.configure(settings)

    @property
    def ready(self) -> bool:
        """Whether the motor answers, and the guard starts from where it stands."""
        return self._seated and not (self.problem or self.yielding)

    @property
    def stuck(self) -> bool:
        """Whether a joint stands still though it is told to move."""
        return self._engaged and any(feedback.stuck for feedback in self._feedback)

    @property
    def gave_up(self) -> bool:
        """Whether a base has stopped turning toward a sound that it never comes to face."""
        return self._controller.gave_up

    def configure(self, settings: HeadSettings) -> None:
        """Take new settings while running."""
        self._settings = self._controller.settings = self.guard.settings = as_driven(settings)
        self._joints = gearings(self._settings)

    def enable(self, enabled: bool) -> None:
        """A disabled head brakes, holds its place and forgets its targets."""
        self.enabled = enabled
        if not enabled:
            self._controller.hold()

    def follow(self, tracks: Tracks, now_s: float) -> None:
        """Turn toward the attended track."""
        if self.enabled:
            self._controller.follow(tracks, now_s)

    def aim_pan(self, pan_rad: float, now_s: float) -> None:
        """Turn to an angle, whatever is heard. This lapses unless it is repeated."""
        if self.enabled:
            self._controller.aim_pan(pan_rad, now_s)

    def aim_tilt(self, tilt_rad: float) -> None:
        """Tilt to an angle, and stay there; or with NaN, follow the elevation again."""
        if self.enabled:
            self._controller.aim_tilt(tilt_rad)

    def step(self, now_s: float) -> None:
        """Read the motor, and give it its next command. Nothing else commands it."""
        real_s, guard = self._clock(), self.guard
        self._read(real_s)
        if self.motor.lent(real_s):  # Even a stop of ours would undo their command.
            self._let_go(real_s)
            self._controller.hold()
            self.yielding = True
        self._engaged |= self.motor.blind and self.ready and self.enabled
        if self.stuck and real_s - self._repeated_s > TUNING.resting_period_s:
            self._repeated_s = real_s  # A controller drops what comes before it is active, and DDS may drop more.
            self.motor.repeat()
        goals = self._goals(now_s)
        before = guard.angles_rad
        guard.step(goals, real_s)
        under_way = guard.moving or guard.angles_rad != before
        if under_way:
            self._engaged, self._released = True, False
        if self._engaged and self.motor.ramps and not (under_way or self.enabled or self.problem):
            self._seat(real_s)  # A slow motor may still be far behind the guard.
            self.motor.brake(setpoint(self._settings, guard))
        elif self._engaged:
            self.motor.move(setpoint(self._settings, guard))
        due = any(
            goal and abs(goal.angle_rad - at) > 2 * TUNING.there_rad for goal, at in zip(goals, before, strict=True)
        )
        self.moving = under_way or due or real_s - self._stirred_s < TUNING.settle_s

    def close(self, sleep: Callable[[float], None] = time.sleep) -> None:
        """Brake to a stop, and release the motor."""
        self.enable(False)
        try:
            while self.guard.moving:
                sleep(TUNING.period_s)
                self.step(0.0)
            self.step(0.0)
        finally:
            self.motor.close()

    def _read(self, real_s: float) -> None:
        last, reading = self.reading, self.motor.read(real_s)
        self.reading = reading
        if reading is None:
            self.problem = self.motor.problem
        if reading is None or reading is last:
            return
        self.angles_rad = head_angles(self._settings, reading)
        if math.dist(self.angles_rad, self._stirred_at) > TUNING.stirring_rad:
            self._stirred_at, self._stirred_s = self.angles_rad, real_s
        if reading.connection != self._connection:
            self._connection, self.reconnections = reading.connection, self.reconnections + 1
            self._let_go(real_s)
            self._feedback = Feedback(), Feedback()
            self._connected_s = real_s
            self._controller.drop_target()
        for axis, gearing in enumerate(self._joints):
            spread_rad = reading.spread_rad / abs(gearing.gain)
            commanded_rad = self.guard.angles_rad[axis]
            self._feedback[axis].note(self.angles_rad[axis], spread_rad, commanded_rad, self.guard.moving, real_s)
        self.problem = self._take_over(real_s)

    def _take_over(self, real_s: float) -> str:
        """Start from the reported angles where that is safe. Returns the reason if the head must wait."""
        self.yielding = self.motor.lent(real_s)
        if self.yielding:
            return ""
        if self.motor.ramps:
            if not (self._seated and (self._engaged or self._agrees(TUNING.stirring_rad))):
                self._seat(real_s)
            return ""
        watched = self._feedback[: len(self._joints)]
        self._released |= all(feedback.settled_s > TUNING.silence_s for feedback in watched)
        if self._seated and (not self._released or self._agrees(TUNING.still_rad)):
            self._ours_s = real_s
            return ""  # The motor holds our command, wherever it is reported, so any other start would be a leap.
        self._engaged = False  # Its command is not ours, so it is not stuck, and ours must not be repeated.
        needed_s = TUNING.silence_s if self._seated else TUNING.first_look_s
        if self.guard.moving or min(real_s - self._ours_s, *(each.still_s for each in watched)) < needed_s:
            overdue = self._seated or real_s - self._connected_s > TUNING.silence_s
            if overdue and self.motor.disputed:
                return "its reported angle has yet to settle; does something else report it too?"
            self.yielding = overdue
            return ""
        for joint, angle in zip(self._joints, self.angles_rad, strict=False):
            if not joint.low_rad - TUNING.stuck_rad <= angle <= joint.high_rad + TUNING.stuck_rad:
                return (
                    f"{joint.name} stands at {angle:.2f} rad, outside {joint.name}_min to {joint.name}_max; "
                    f"check {joint.name}_zero, or move it inside"
                )
        self._seat(real_s)
        return ""

    def _agrees(self, tolerance_rad: float) -> bool:
        return all(abs(at - to) <= tolerance_rad for at, to in zip(self.angles_rad, self.guard.angles_rad, strict=True))

    def _let_go(self, real_s: float) -> None:
        """The motor no longer has our command, so it gets none until we have taken over again."""
        self._seat(real_s)
        self._seated, self._released = False, True

    def _seat(self, real_s: float) -> None:
        self.guard.seat(self.angles_rad, real_s)
        self._seated, self._engaged = True, False
        for feedback in self._feedback:
            feedback.forgive()

    def _goals(self, now_s: float) -> list[Goal | None]:
        if not (self.ready and self.enabled):
            return [None, None]
        goals = self._controller.goals(now_s, self.motor.delay_s)
        return [
            feedback.leashed(goal, angle_rad, self._settings.max_speed)
            for feedback, goal, angle_rad in zip(self._feedback, goals, self.guard.angles_rad, strict=True)
        ]
