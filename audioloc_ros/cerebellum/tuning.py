"""The cerebellum's tuned numbers. Steps are 32 ms long, and TDOAs are normalised."""

from dataclasses import dataclass
from math import radians


@dataclass(frozen=True)
class CerebellumTuning:
    """None is from the paper. All were chosen by hand, in simulated rooms and the measured ones of the docs."""

    # Segments and their parallel fibres.
    max_steps: int = 48
    pause_s: float = 0.3
    jump: float = 0.095  # in TDOA: just over one sample's delay at 16 kHz, by which the paper's estimator flickers
    same_angle_rad: float = radians(1.5)  # as told by a teacher
    leakage: float = 1e-3  # A bin with this share of its frame's mean power holds only the window's leakage.
    # The inverse model, in TDOAs.
    offset: float = 0.1  # the prior deviation of a turned mounting's term,
    gain: float = 0.2  # of a wrong spacing's,
    bulge: float = 0.1  # of a solid head's,
    ripple: float = 0.03  # and of each field of the coarse code; with none, the arena's error is 0.4 degrees higher
    prior_sigma: float = 0.015  # of the residuals, with the weight of two trials
    min_sigma: float = 0.004
    tolerances: tuple[float, float] = (0.06, 0.2)  # A trial nearer the fit is never an outlier, one further always.
    least_gain: float = 0.95  # A fit must bring the lessons' mean error below this share, or nothing is corrected.
    reach_rad: float = radians(12)  # how far from a lone trial the whole correction holds
    # The forward model. Variances are relative to the echoes'.
    echo_rad_hz: float = radians(4.8) * 1000  # An echo's pattern lasts about 5 degrees at 1 kHz.
    broad_rad: float = radians(30)  # the length scale of the broad trend
    broad_variance: float = 0.6
    talker_variance: float = 0.15  # between talkers at one spot
    half_weight_frames: float = 3.0  # A bin with this many frames counts half.
    prior_variance: float = 0.03  # absolute; stands in for the first trial, which cannot be left out
    min_variance: float = 3e-4  # absolute
    distortion_sigmas: float = 1.5  # A mean correction above this is worth keeping between the trials.
    head_shadow: float = 0.12  # A level difference that grows by this much from bass to treble shows a solid head.
    open_air: tuple[float, ...] = (0.03, 0.2, 0.45, 0.65, 0.82)  # shares of reverberation in untaught places
    # The likelihood.
    temper: float = 0.5  # its exponent, since neighbouring bins and frames are far from independent
    student_dof: float = 5.0  # Noise or a second talker raises every band's variance alike; this says how freely.
    min_spread_rad: float = radians(0.4)  # of a source round the inverse model's angle
    teacher_rad: float = radians(1)  # a teacher's standard error
    wrong_lessons: float = 0.1  # their share
    field_rad: float = 2.0  # over which an echo's source, or a wrong lesson, is spread evenly
    min_echo_share: float = 0.04  # of a context's trials, below which no echo is looked for
    echo_rad: float = radians(5)  # A source found further than this from its bearing was heard by an echo.
    echo_size: float = 20.0  # Fewer effective values match some other place by chance, above all in noise.
    echo_memory_s: float = 0.2  # τ, in matched_field.py; 0.15 is as good, and at 0.3 the last talker lingers

    # Responsibility.
    weighed_at: frozenset[int] = frozenset({1, 3, 7, 13, 22, 35})  # steps of a segment; each adds less than the last
    switch_per_s: float = 0.01  # the chance that the robot has been carried into another context
    trial_s: float = 1.5  # between trials that have no stamp
    max_chi2: float = 2.2  # Sound from a model's own place misses it by less.
    chi2_exponent: float = 20.0  # of the penalty beyond that,
    chi2_frames: float = 30.0  # from this many frames a bin
    doubt: float = 0.3  # While the contexts together are less likely than this, nothing at all is corrected.
    trail_steps: int = 15  # A source moves if in each half of these
    creep: float = 0.008  # its TDOA changes by this much, which is 2° a second straight ahead.
    walk_s: float = 1.0  # They are then taken to move for this long.
    known: float = 0.8  # The contexts are together this likely once a place is known.
    # Novelty, and new contexts.
    usual_surprise: float = 0.33  # Trials of the same place score below this, and those of another above.
    far_rad: float = radians(35)  # from every trial, where one more unit of surprise is expected
    disagreement_rad: float = radians(4)  # between teacher and model, in a taught direction
    novelty_range: tuple[float, float] = (-0.7, 0.45)  # that one trial can add
    full_frames: float = 8.0  # a bin, for a trial to count in full
    young_trials: float = 5.0  # A new context is forgiven until it has about this many.
    new_place: float = 2.0  # Novelty, summed over a run of trials, that proves it; five trials at the least.
    likely_new: float = 2.0 / 3  # enough when there is no more waiting; two trials at the least
    max_doubt: float = 1.2  # A context that has not fitted must fit two or three trials before it learns again.
    max_held_back: int = 15
    min_share: float = 0.2  # of a trial, for a context to get it
    other_source_rad: float = radians(35)  # A teacher who is mostly further off watches some other source.


TUNING = CerebellumTuning()
