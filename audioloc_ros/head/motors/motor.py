"""What every motor back end has in common. Angles here are those of the motors' shafts, pan first."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from audioloc_ros.head.tuning import TUNING


class MotorError(Exception):
    """A motor cannot be used just now. The message is one line and names the cause."""


class Knot(NamedTuple):
    """A point of a path, in real time."""

    time_s: float
    angles_rad: tuple[float, ...]
    rates_rad_s: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Setpoint:
    """The guard's path, for motors that take it point by point, that play it, and that ramp by themselves."""

    angles_rad: tuple[float, ...]  # where the shafts should be now
    goals_rad: tuple[float, ...]  # where they would stop if they braked now; a ramp to here retraces the path
    max_speeds_rad_s: tuple[float, ...]
    max_accelerations_rad_s2: tuple[float, ...]
    time_s: float = field(compare=False)
    path: list[Knot] = field(compare=False)  # from shortly before now, to that stop


@dataclass(frozen=True, slots=True)
class Reading:
    """Where the motors say that they are."""

    time_s: float
    angles_rad: tuple[float, ...]
    connection: int = 0  # changes when the link was lost and made again, so that the motor forgot its command
    spread_rad: float = 0.0  # the largest step between reports that this one replaced unread


class Motor:
    """A back end. No method but `close` may block."""

    ramps = False  # whether it limits its own speed and acceleration
    delay_s = 0.0  # how long after the guard it passes each angle, by design
    blind = False  # whether its angle is unknown until it has had a command
    disputed = False  # whether its reports leap to and fro, as those of two publishers do
    problem = ""  # why there is no reading
    advice = ""  # what it waits for, or what works but should be set otherwise
    _lent_s, _held = -math.inf, False

    def lend(self, until_s: float, held: bool | None = None) -> None:
        """Someone else commands it until that real time, and for as long as it is `held`."""
        if held is None or held or self._held:
            self._lent_s = until_s
        self._held = self._held if held is None else held

    def lent(self, real_s: float) -> bool:
        """Whether it is someone else's just now."""
        return self._held or real_s < self._lent_s + TUNING.courtesy_s

    def read(self, real_s: float) -> Reading | None:
        """The latest report, or None while the motor does not answer."""
        raise NotImplementedError

    def move(self, setpoint: Setpoint) -> None:
        """Follow this. The same setpoint may come again and again."""

    def repeat(self) -> None:
        """The last command may have been lost, so the next is to be sent even if it is the same."""

    def brake(self, setpoint: Setpoint) -> None:
        """Give up what remains of a move, and stop near here. Only a motor that ramps is asked."""

    def close(self) -> None:
        """Stop the motor and release it, if this back end holds it."""


def whole_steps(steps: float) -> int:
    """The whole steps of a move. It falls short rather than overshoot, so rounding never carries it past a limit."""
    return math.trunc(round(steps, 6))
