"""Boards on a cable: a thread does the waiting, and reconnects for as long as it takes."""

import errno
import math
import termios
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, Protocol

from audioloc_ros.errors import InputError
from audioloc_ros.head.motors.motor import Motor, MotorError, Reading, Setpoint, whole_steps
from audioloc_ros.head.settings import HeadSettings
from audioloc_ros.head.tuning import TUNING


class Connectable(Protocol):
    """A board. Its methods block, and raise MotorError or OSError."""

    def connect(self) -> None:
        """Open the link, leaving the motors where they are."""

    def close(self) -> None:
        """Release the link, if it is open."""


class Stepper(Connectable, Protocol):
    """A driver board, which counts steps."""

    poll_s: float  # how often it may be asked where it is
    advice: str

    def position(self) -> tuple[int, ...]:
        """Each axis's count."""

    def go(self, steps: tuple[int, ...], speeds: tuple[float, ...], accelerations: tuple[float, ...]) -> bool:
        """Ramp to those counts, within those steps/s and steps/s^2. False if it must be asked again later."""

    def brake(self) -> None:
        """Ramp down to a stop."""


class BoardLink(Motor):
    """The thread, from `start` on. A subclass writes `_serve`, which talks to the board until the link closes."""

    def __init__(self, board: Connectable, port: str) -> None:
        self.advice = f"waiting for the board on {port}"  # No problem until it fails: an Arduino takes 5 s.
        self._cable, self._port, self._connection = board, port, 0
        self._reading: Reading | None = None
        self._seen: Reading | None = None
        self._order: tuple[int, Setpoint | None] = (0, None)  # the connection that it is meant for; None brakes
        self._wake, self._closing = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="motor link", daemon=True)

    def start(self) -> Motor:
        """Begin to connect."""
        self._thread.start()
        return self

    def read(self, real_s: float) -> Reading | None:
        self._seen = self._reading
        return self._seen

    def move(self, setpoint: Setpoint | None) -> None:
        if self._seen and self._order != (order := (self._seen.connection, setpoint)):
            self._order = order
            self._wake.set()

    def brake(self, setpoint: Setpoint) -> None:
        self.move(None)

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self._cable.connect()
                self.advice = ""
                self._serve()
            except (MotorError, OSError) as error:
                self.problem, self.advice, self._reading = f"{self._port}: {error}", "", None
            finally:
                with suppress(MotorError, OSError):
                    self._leave()
                self._cable.close()
            self._closing.wait(TUNING.retry_s)

    def _serve(self) -> None:
        raise NotImplementedError

    def _leave(self) -> None:
        """The last words to the board."""


class SerialLink(BoardLink):
    """A `Motor` made of a `Stepper`. `on_reading` is called on the link's thread with each report."""

    ramps = True

    def __init__(
        self,
        stepper: Stepper,
        settings: HeadSettings,
        clock: Callable[[], float],
        on_reading: Callable[[Reading], None],
    ) -> None:
        super().__init__(stepper, settings.port)
        self._stepper, self._clock, self._on_reading = stepper, clock, on_reading
        self._steps_per_rad = settings.steps_per_turn / math.tau
        self._counts = self._target = self._lost = (0,) * settings.axes

    def _leave(self) -> None:
        self._stepper.brake()

    def _serve(self) -> None:
        self._connection = connection = self._connection + 1
        counts = self._stepper.position()
        if not any(counts) and any(self._counts) and any(self._target):
            # A board counts from zero again when it restarts, though the head stands where it stood.
            self._lost = tuple(lost + count for lost, count in zip(self._lost, self._counts, strict=True))
        restarted = "the board restarted, so the head's zero is a guess; centre the head and restart both"
        self.advice = restarted if any(self._lost) else self._stepper.advice
        self._target = counts
        done = None
        while not self._closing.is_set():
            moving, self._counts = counts != self._counts, counts
            angles = tuple((count + lost) / self._steps_per_rad for count, lost in zip(counts, self._lost, strict=True))
            self._reading = Reading(self._clock(), angles, connection)
            self._on_reading(self._reading)
            if not moving and counts == self._target:
                self._wake.wait(TUNING.resting_poll_s)
            self._wake.clear()
            meant_for, setpoint = order = self._order
            pending = meant_for == connection and order is not done and not self._closing.is_set()
            if pending and self._obey(setpoint):
                done = order
            if pending or moving or counts != self._target:
                self._closing.wait(self._stepper.poll_s)
            counts = self._stepper.position()
            if setpoint is None:
                self._target = counts

    def _obey(self, setpoint: Setpoint | None) -> bool:
        if setpoint is None:
            self._stepper.brake()
            return True
        scale = self._steps_per_rad
        self._target = tuple(
            count + whole_steps(goal * scale - lost - count)
            for goal, lost, count in zip(setpoint.goals_rad, self._lost, self._counts, strict=True)
        )
        speeds = tuple(speed * scale for speed in setpoint.max_speeds_rad_s)
        return self._stepper.go(
            self._target, speeds, tuple(limit * scale for limit in setpoint.max_accelerations_rad_s2)
        )


def require(module: str, package: str) -> Any:
    """Import what only one back end needs."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f"this motor needs the {package} package: pip install {package}") from None


def keep_dtr(port: Any) -> None:
    """With DTR left high at closing, the next opening does not restart an Arduino."""
    with suppress(termios.error):
        attributes = termios.tcgetattr(port.fd)
        attributes[2] &= ~termios.HUPCL
        termios.tcsetattr(port.fd, termios.TCSANOW, attributes)


def open_port(name: str, baud: int) -> Any:
    """A serial port that no other program of ours can open meanwhile."""
    import serial

    try:
        return serial.Serial(
            name, baud, timeout=TUNING.reply_timeout_s, write_timeout=TUNING.reply_timeout_s, exclusive=True
        )
    except (serial.SerialException, termios.error, ValueError) as error:
        reasons = {
            errno.ENOENT: "there is no such port; is it unplugged?",
            errno.EACCES: "permission denied; add yourself to the dialout group, and log in again",
            errno.EAGAIN: "another program is using it",
            errno.EBUSY: "another program is using it",
        }
        raise MotorError(reasons.get(getattr(error, "errno", 0), str(error))) from error
