"""The azimuth stage's tuned numbers. Steps are 32 ms long, and cells of the map 1° wide."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HearingTuning:
    """Unless an origin is given, a value was chosen by hand on the scenes of benchmarks/hearing.py."""

    # The background. The mask network was trained with these.
    span_steps: int = 8  # over which power is averaged before its minimum is taken
    opening_spans: int = 5  # Until a talker has had time to pause, the floor may be the talker: nothing is background.
    near_floor: float = 3.5  # A span within this power ratio of the floor is background.
    averaged_spans: int = 8

    # Rest. Steady noise passes these ratios in under one step in a hundred, and speech 10 dB under it once a second.
    waking_whole: float = 1.25
    waking_part: float = 2.2
    resting_steps: int = 32

    # Sound that is there from the first sample; from the air conditioning of a real hall, and synthetic voices.
    onset_db: float = 10.0  # That machine swells by up to 9 dB in a band; a voice passes this within about 0.35 s.
    sure_speech: float = 0.3  # A clear step with this probability of speech needs no onset.
    floor_creep_db: float = 0.05  # per step, so that one quiet moment is forgotten within seconds
    fade_steps: int = 3  # A sound card may start muted, and a room takes as long to fill.
    same_direction_rad: float = 0.26

    # Wiring; from simulated rooms with one channel spoilt, and the real recordings with none.
    wiring_memory_bins: float = 150.0  # of loud bass: about two seconds of speech
    min_coherence: float = 0.22  # Unrelated noise has 0.08 over one span, and speech at any microphone 0.4 or more.
    resting_spans: int = 4  # between two looks at wiring that is whole
    copy_bins: int = 150  # of loud treble, before channels are called copies
    min_difference: float = 0.03
    doubted_confidence: float = 0.4  # the most that a bearing gets when a fault or a tone may have made it

    # The map.
    max_coherence: float = 0.93  # of diffuse sound: real microphones differ, and have noise of their own
    lowest_rad: float = -1.05  # The coarse search spans these elevations,
    highest_rad: float = 1.25
    layer_gap_s: float = 5e-5  # in steps that change a delay by this much: at most 0.5 rad off at 3 kHz
    smallest_head_s: float = 4e-4  # On a smaller one all sound is bass, so it is like a wider pair in open air.
    clear_peak: float = 5.0  # of a step whose map says something about the microphones
    max_tdoa: float = 1.7  # of the longest possible: a spacing 30 % short, or a solid head's
    plain_overshoot: float = 0.08  # more than temperature and echoes explain
    plain_steps: float = 8.0  # with that much, before it is named,
    plain_forgetting: float = 0.99  # fading by this per step
    overshoot_margin: float = 1.05  # by which a peak beyond the map must top the map, since a tone's are all alike
    overshoot_odds: float = 5.0  # the log odds for that; at 1, noise passed for it
    overshoot_forgetting: float = 0.75  # per step

    # The mounting and the geometry; from the training scenes, whose heads are measured.
    head_prior_odds: float = -2.0  # for each term
    max_head_odds: float = 60.0  # the most evidence that is held for or against a solid head
    shadow_db: float = 4.5  # for a source at the side; heads in rooms had 2 to 20, and open pairs under 1.2
    shadow_sigma_db: float = 2.0  # σ
    shadow_weight: float = 15.0  # the sum of the treble's weights in a step that counts in full
    min_fit: float = 0.9  # The right geometry reached this in over half of the clear steps,
    fitting_share: float = 0.3  # and one with two channels swapped mostly in under a quarter.
    fit_steps: int = 50  # clear ones before a verdict, and six times as many to pass for good

    # The histogram filter. The mask network was trained through it.
    speeds: tuple[float, ...] = (-1.3, -0.6, 0.0, 0.6, 1.3)  # in cells per step; a walker at 1.5 m makes 0.5 to 1.5
    speed_widths: tuple[float, ...] = (0.65, 0.55, 0.35, 0.55, 0.65)  # the standard deviation of each move
    speed_shares: tuple[float, ...] = (0.1, 0.12, 0.56, 0.12, 0.1)  # among new sources
    speed_change: float = 0.04  # the probability per step of a change to a likelier speed
    turn_doubt: float = 0.6  # the standard deviation of a turn's effect, as a share of the turn
    highest_peak: float = 40.0  # A sharper likelihood would fit within one cell, and lose its place between the cells.

    # Elevation; on simulated rooms with recorded voices and sounds.
    elevation_gain: float = 2.0  # β
    elevation_trust: float = 0.9  # w, in the clearest step
    elevation_power: float = 3.0  # by which w falls in a weak step, whose peak may be a reflection or a crowd
    elevation_faint: float = 0.3  # A step of less strength says nothing.
    elevation_drift_rad: float = 0.015  # per step,
    elevation_switch: float = 0.005  # and the probability of another source at the same azimuth
    elevation_peak_rad: float = 0.2  # half a peak's width, which stops short of halfway to a talker 30° off
    elevation_floor_rad: float = 0.035  # what echoes add to the spread, however long one listens
    askew_rad: float = 0.5  # An array that starts tilted by more is searched in a level frame,
    reseat_rad: float = 1.0  # which is chosen anew once it has tilted this much further.

    # Sources.
    active: float = 0.7  # the network's probability of a source, for a step to count as evidence on the microphones
    chance_sigmas: float = 4.85  # z₀; between hiss, and 100 ms of simulated drones, machines and claps
    chance_forgetting: float = 0.8  # λ
    plain_weight: float = 0.3  # of every bin; on 100 ms of machines, 0.1 to 0.8 are as good
    clip_steps: int = 4  # for which that lasts; through the whole opening it lets motors and fans lead the head
    placed_gain: float = 0.75  # Sources are listed at a probability of 1 less this times the foremost's confidence,
    hold_steps: int = 6  # and for how long after: the gap between syllables
    min_confidence: float = 0.2
    speech_prior: float = 4.0  # the odds for speech in training, which are divided out; refined as was the attention
    apart_cells: int = 14  # between sources
    vote_forgetting: float = 0.92  # per step
    min_votes: float = 0.5  # for a second or third source, in steps of a certain one
    tone_steps: int = 10  # After this long with nothing but a tone, a bearing is doubted.
    jitter_rad: float = 0.035  # how far echoes make a standing source's bearing wander

    # The classic estimators, whose papers do not say when there is no source.
    heard_share: float = 0.03  # A step with this share of its bins above the noise holds one,
    min_correlation: float = 0.1  # if its peak is this high.
    correlation_strength: float = 20.0  # of a perfect correlation, on the scale of the default estimator


TUNING = HearingTuning()
