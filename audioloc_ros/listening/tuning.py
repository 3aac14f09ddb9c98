"""The tuned numbers of utterances and their separation."""

from dataclasses import dataclass
from math import radians


@dataclass(frozen=True)
class UtteranceTuning:
    """Set by trial on simulated rooms with the training talkers; benchmarks/utterances.py measures them."""

    least_cues: int = 4  # Fewer are a reflection, or the first steps of someone whose bearing has yet to settle.
    second_cue: float = 0.5  # Hearing may stay on one of two talkers for seconds, so these are all that the other has.
    least_speech: float = 0.3  # the cues' mean probability of speech; a lost word costs more than a false one
    bearing_cues: int = 21  # whose median is a direction
    lead_in_s: float = 0.3  # before the first sound that is found, which a soft consonant may precede
    tail_s: float = 0.25  # after the last
    masked_s: float = 0.1  # A pause seems longer beneath another sound, by more than this, but waiting is delay.
    bridged_s: float = 0.5  # The same when the start is sought, which delays nothing.
    shortest_pause_s: float = 0.2  # The pause that ends an utterance shrinks to this in the second half of the longest.
    cut_within_s: float = 0.6  # With no pause at all, the cut is at the quietest moment of this much.
    around_s: float = 1.0  # Whoever is heard this soon before an utterance, and again after it, sounded through it.
    filled_share: float = 0.1  # That needs the utterance's gaps to hold this share of their usual power.
    window_s: float = 8.0  # A shorter utterance is separated together with the sound before it.
    own_share: float = 0.25  # A talker sounds in a frame where they have this share of the separated power,
    own_level: float = 0.04  # this much of their usual power,
    over_floor: float = 4.0  # and this many times that of their quiet frames.

    still_rad: float = radians(4)  # One set of beams serves while the microphones turn less than this,
    stay_rad: float = radians(12)  # and each talker moves less than this,
    still_s: float = 1.2  # for at least this long.

    components: int = 4
    prediction_taps: int = 16  # of WPE, over all components. 24 add 0.01 to STOI, and 60 % to the time.
    wave_doubt: float = 0.1  # the diffuse share of the mixture's first B
    cue_prior: float = 4.0  # the first π of a talker in a frame with their cue, against 1 without
    mixture_rounds: int = 5
    projection_rounds: int = 2
    band_bins: int = 31
    local_share: float = 0.15  # of λ, from the bin's own power
    variance_floor: float = 1e-3
    mask_floor: float = 0.1
    mask_exponent: float = 0.3

    quiet_share: float = 0.2  # of the frames round a lone talker, which are taken for the noise
    noise_removed: float = 0.8  # Below 1, a bin of noise alone is turned down and not off.
    white_share: float = 1e-3  # of the sound, which is added to that noise


TUNING = UtteranceTuning()
