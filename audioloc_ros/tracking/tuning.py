"""The tracker's tuned numbers."""

from dataclasses import dataclass
from math import radians


@dataclass(frozen=True)
class TrackerTuning:
    """Set by trial on simulated talkers, walks and motors, as in benchmarks/tracking.py, unless more is said."""

    faint: float = 0.3  # the strength, a log-likelihood ratio, of a step that may hold the source,
    clear: float = 1.5  # of one that does,
    full: float = 6.0  # and of one that leaves no doubt
    sure: float = 0.5  # the confidence at which a faint sound that is no voice starts a track
    cue_margin: float = 2.0  # by which a second source must top the foremost, which a reflection seldom does

    gate_rad: float = radians(8)  # g₀, in association.py
    gate_sigmas: float = 2.5  # k
    widest_gate_rad: float = radians(45)
    surely_attended: float = 0.3  # the share of its gate within which the attended track costs nothing
    rank_weight: float = 0.01  # w; at 1, the trail of a source steals its track, which adds 0.3° to a talker's error
    max_tracks: int = 6
    knock_coast_s: float = 0.7  # the life of a silent track that is neither a talker's nor attended
    heard_s: float = 0.4  # a listed source counts as heard for this long after its last detection
    fresh_s: float = 0.81  # A track that is not attended coasts for this long. No whole number of steps.
    drift_rad_s: float = 0.12  # A slower rate is the noise of a standing source, whose bearing does not coast.
    jitter_gain: float = 0.18  # the share that a bearing follows of a change within the source's jitter

    motor_rings_s: float = 0.25  # how long the motor is heard after a turn
    motor_width_rad: float = radians(1.5)  # Peaks this near each other are at one place,
    motor_turn_rad: float = radians(5)  # which is the motor's if they last through this turn.
    motor_berth_rad: float = radians(6)  # Other sounds pull its peak this far.
    motor_ahead_rad: float = radians(1)  # Ahead, where a talker ends up, a known track keeps only this clear.
    motor_prior: float = 2.0  # the broadside's evidence at the start, in rad²/s²: one step of a dash
    motor_share: float = 0.25  # of the best place's evidence, which a second place needs
    motor_trial_s: float = 0.5  # The motor is unknown for this much of the first turn.
    motor_aperture_m: float = 0.25  # D₀, in motor_noise.py: the pair for which these and the predictors were tuned

    # Attention; by a coordinate search on 60 conversations among the training sounds, which was flat near these.
    evidence_s: float = 0.08  # τ
    second_share: float = 0.05  # of its evidence, for a source that hearing does not put first
    voice_gain: float = 24.0  # β, which holds off a loud knock through a pause of over a second
    voice_steps: float = 2.0  # over which speech is smoothed, since the first step of a knock may pass for speech
    no_voice: float = 0.1  # the speech probability at which `voice` is 0
    level_gain: float = 0.5  # α, per dB
    hysteresis: float = 2.0  # B
    habit_gain: float = 6.0  # H
    habit_s: float = 12.0  # the sound that makes a full habit,
    habit_memory_s: float = 20.0  # which fades within this time
    overlap_steps: float = 4.0  # of evidence, for a full overlap,
    overlap_memory_s: float = 1.0  # which fades within this time
    trait_steps: float = 6.0  # the evidence over which a track's level is averaged

    elevation_gate_rad: float = radians(7)  # beside twice the spreads of the track and the source
    elevation_weight: float = 0.5  # against azimuth, in the distance between two talkers
    elevation_steps: float = 24.0  # of evidence, over which it is averaged,
    usual_spread_rad: float = radians(3)  # in steps of this spread
    off_plane_rad: float = radians(20)  # A tilted flat array is believed in full for a source this far off its plane.
    view_rad: float = radians(3)  # A line's headings this near each other are one view,
    view_s: float = 2.0  # which is kept this long,
    view_sigma: float = 0.02  # and whose sine of the bearing is off by this much.
    standing_s: float = 0.5  # The source must stand for this long after the turn.
    steepest_rad: float = radians(60)  # A sound that turns with the microphones would seem to be overhead.

    least_turn_rad: float = radians(6)  # that tests front against back,
    anchor_s: float = 0.7  # if it is made within this time
    bearing_sigma_rad: float = radians(2.5)  # σ₀, in front_back.py
    walk_rad_s: float = radians(15)  # v
    step_odds: float = 3.0  # the log odds that one test can give,
    most_odds: float = 8.0  # that can be held,
    sure_odds: float = 2.5  # that settle the side,
    flip_odds: float = -1.5  # and that change it
    endfire_rad: float = radians(78)  # further from the broadside, a talker can change sides unnoticed

    acceleration_density: float = 0.15  # q of the Kalman filter, in rad²/s³; these four suit a walking talker
    noise_rad: float = 0.08  # σ₁, of a bearing of strength 1
    noise_floor_rad: float = 0.01  # σ₀, of the strongest bearing
    rate_decay: float = 0.98  # λ, per step


TUNING = TrackerTuning()
