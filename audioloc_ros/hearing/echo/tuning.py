"""The echo canceller's tuned numbers."""

from dataclasses import dataclass
from math import radians


@dataclass(frozen=True)
class EchoTuning:
    """Set by trial on simulated rooms and loudspeakers, with the training talkers, as in benchmarks/own_voice.py."""

    partitions: int = 18  # blocks of the echo path: a delay of 200 ms, and the room
    silent: float = 1e-4  # the amplitude of a reference that plays nothing
    opening_blocks: int = 40  # of the first sound played, in which everything is taken for echo
    gap_blocks: int = 10  # likewise after a gap in the audio, whose echo is still to come

    first_variance: float = 0.3  # P of a new path, against the microphones' power over the reference's
    near_forgetting: float = 0.6  # of Ψ, per block
    learning: float = 0.8  # k
    drift: float = 1e-5  # what P gains per block, as a share of |W|²
    profile_gain: float = 2.0  # P of a bin with no sound yet, against the mean |W|² of its partition
    trend_forgetting: float = 0.95
    chance: float = 1.25  # the trend that is ignored, against that of independent blocks
    trend_gain: float = 30.0
    constrained_every: int = 3  # blocks, for each partition

    knees: tuple[float, ...] = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)  # of full scale
    curve_forgetting: float = 0.998
    curve_sigma: float = 0.03  # of each factor, before any sound
    converged: float = 0.03  # The curve learns while at most this share of the echo is expected to be left.

    margin: float = 2.0  # m₀
    alike_margin: float = 60.0  # m₁
    alike_power: float = 7.0  # n
    spread: float = 0.01
    leak: float = 3e-4  # the share of the echo that is always left
    decay: float = 0.4  # of L, per block
    least_breadth: float = 0.03  # Under this mean, G is lowered further: a few bins alone are a leak, and no talker.
    least_gain: float = 3e-4
    noise_rise: float = 1.01  # of the background's power, per block,
    playing_rise: float = 1.001  # and while the robot plays, when it would else rise to the echo that is left
    over_noise: float = 2.0  # the background's mean, against its minimum

    ringing_s: float = 0.6  # With no reference, the loudspeaker is ignored for this long after the robot has spoken,
    speaker_rad: float = radians(15)  # and this far to either side.
    speaker_memory_s: float = 30.0  # of speaking
    speaker_share: float = 0.7  # of the votes in the better frame, with which the other is ignored too


TUNING = EchoTuning()
