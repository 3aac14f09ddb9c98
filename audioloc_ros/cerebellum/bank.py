"""What the cerebellum has learned. A bank keeps the trials themselves, and models are fitted from them.

That is what lets a wrong lesson be outvoted later, and two writers' work be merged. Nothing here changes in place.
"""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from audioloc_ros.cerebellum.settings import MAX_CONTEXTS, check_name
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.settings import HearingSettings, Positions

MAX_TRIALS = 200
SAME_PLACE_M = 1e-4
CROWD_RAD = 0.04


@dataclass(frozen=True)
class Trial:
    """One segment of sound, and where it really came from. See `manifold` for the coordinates."""

    truth_rad: float
    tdoa: float
    fibres: np.ndarray = field(compare=False, repr=False)
    share: float = 1.0  # the context's responsibility for it
    checksum: int = field(init=False)  # of the fibres, by which a trial is known again after a trip through a file

    def __post_init__(self) -> None:
        object.__setattr__(self, "checksum", zlib.crc32(self.fibres.tobytes()))


@dataclass(frozen=True)
class Context:
    """An acoustic context. A `swept` one was learned from head turns, so it describes the head in any place."""

    trials: tuple[Trial, ...] = ()
    frozen: bool = False
    swept: bool = False

    @property
    def span_rad(self) -> tuple[float, float]:
        """The angles between which it was taught."""
        return min(trial.truth_rad for trial in self.trials), max(trial.truth_rad for trial in self.trials)


@dataclass(frozen=True)
class Bank:
    """Contexts by name, and the microphones and hearing method that they were learned with."""

    contexts: Mapping[str, Context] = field(default_factory=dict)
    positions_m: Positions = ()
    method: str = ""
    origin: str = field(default="the bank", compare=False)  # how messages name it

    def for_hearing(self, positions_m: Positions, method: str) -> "Bank":
        """This bank, ready for those microphones and that method. Raises InputError if it was taught with others."""
        if not self.contexts:
            return replace(self, positions_m=positions_m, method=method)
        if np.shape(positions_m) != np.shape(self.positions_m) or not np.allclose(
            positions_m, self.positions_m, 0, SAME_PLACE_M
        ):
            raise InputError(
                f"{self.origin} was taught with {describe_microphones(self.positions_m)}, "
                f"not with {describe_microphones(positions_m)}; use those settings or another bank"
            )
        if method != self.method:
            raise InputError(
                f"{self.origin} was taught with the method {self.method}, not with {method}; "
                "use that method or another bank"
            )
        return self

    def check_open(self, name: str) -> None:
        """Raise InputError unless that context can be taught."""
        check_name(name)
        if name in self.contexts and self.contexts[name].frozen:
            raise InputError(f"the context {name!r} in {self.origin} is frozen; thaw it or choose another name")
        if name not in self.contexts and len(self.contexts) >= MAX_CONTEXTS:
            raise InputError(f"{self.origin} already has {MAX_CONTEXTS} contexts, which is the limit; forget one")

    def taught(self, name: str, trials: Iterable[Trial], swept: bool = False) -> "Bank":
        """With more trials in that context, which may be new."""
        self.check_open(name)
        old = self.contexts.get(name, Context())
        context = Context(thinned([*old.trials, *trials]), swept=swept or old.swept)
        return replace(self, contexts={**self.contexts, name: context})

    def with_frozen(self, name: str, frozen: bool) -> "Bank":
        """With that context closed to learning, or open again."""
        return replace(self, contexts={**self.contexts, name: replace(self._named(name), frozen=frozen)})

    def without(self, name: str) -> "Bank":
        """With that context forgotten."""
        self._named(name)
        return replace(self, contexts={other: context for other, context in self.contexts.items() if other != name})

    def _named(self, name: str) -> Context:
        if name not in self.contexts:
            known = ", ".join(map(repr, self.contexts)) or "none"
            raise InputError(f"{self.origin} has no context {name!r}; it has {known}")
        return self.contexts[name]


def merged(base: Bank, ours: Bank, theirs: Bank) -> Bank:
    """`theirs`, with every change that led from `base` to `ours`."""
    if ours.contexts:
        theirs = theirs.for_hearing(ours.positions_m, ours.method)
    contexts = {}
    for name in {**theirs.contexts, **ours.contexts}:
        before, mine, other = (bank.contexts.get(name, Context()) for bank in (base, ours, theirs))
        known, kept = set(before.trials), set(mine.trials)
        trials = [trial for trial in other.trials if trial in kept or trial not in known]
        trials += [trial for trial in mine.trials if trial not in known]
        if trials:
            frozen = other.frozen if mine.frozen == before.frozen else mine.frozen
            contexts[name] = Context(thinned(trials), frozen, other.swept if mine.swept == before.swept else mine.swept)
    if len(contexts) > MAX_CONTEXTS:
        raise InputError(f"{theirs.origin} would have more than {MAX_CONTEXTS} contexts, which is the limit")
    return replace(theirs, contexts=contexts)


def thinned(trials: Iterable[Trial]) -> tuple[Trial, ...]:
    """Each trial once, and at most `MAX_TRIALS`: the oldest in the most crowded direction go first."""
    kept = list(dict.fromkeys(trials))
    crowds: dict[int, list[Trial]] = {}
    for trial in kept:
        crowds.setdefault(round(trial.truth_rad / CROWD_RAD), []).append(trial)
    dropped = {max(crowds.values(), key=len).pop(0) for _ in range(len(kept) - MAX_TRIALS)}
    return tuple(trial for trial in kept if trial not in dropped)


def describe_microphones(positions_m: Positions) -> str:
    """In the terms in which users set them."""
    if spacing_m := HearingSettings().or_positions(positions_m).mic_spacing:
        return f"a pair {spacing_m:g} m apart"
    return "microphones at " + " ".join(f"({', '.join(f'{value:g}' for value in place)})" for place in positions_m)
