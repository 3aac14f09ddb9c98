"""The trials of Murray, Wermter and Erwin, in a simulated laboratory."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import fftconvolve

from audioloc_ros.config import Config
from audioloc_ros.events import Audio
from audioloc_ros.experiments.apparatus import SOUNDS, Apparatus
from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.percept import STEP_S, Percept, Source
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.simulation.room import Room
from audioloc_ros.tracking.predictors import murray
from audioloc_ros.tracking.tracker import Tracker
from audioloc_ros.training.murray import wanted_outputs
from audioloc_ros.weights import shipped_weights

RATE_HZ = 44100
SOUND_S = 0.2
APART_DEG = 4.5
POSITIONS_DEG = (np.arange(40) - 19.5) * APART_DEG
NEXT_DEG = POSITIONS_DEG[1::2] + APART_DEG  # what each pair of positions should predict
TOLERANCE_DEG = APART_DEG / 2
EVENTS = 10_000
LABORATORY = Apparatus(Room((8.0, 6.0, 3.0), 0.4, (3.7, 2.8, 1.0)), 1.5)
NOISE = 0.02  # of the loudspeaker's amplitude at 1 m
LEAD_IN_S = 2.0  # of silence, before a trial

# 23 °C gives the paper's 345 m/s. The lead runs from a recording's last step to the middle of the next recording.
OURS = Config().changed(azimuth={"array": "murray", "temperature": 23}, tracker={"lead": (SOUND_S + STEP_S) / 2})
PAPERS = OURS.changed(azimuth={"method": "xcorr"})


@dataclass
class Answers:
    """One method's answers in degrees; NaN where it gave none."""

    azimuths_deg: np.ndarray  # for each position
    predictions_deg: np.ndarray  # after each pair of positions


def run_trial(laboratory: Apparatus, rng: np.random.Generator) -> tuple[Answers, Answers]:
    """Record every position once, and give the recordings to the paper's method and to ours."""
    laboratory = replace(laboratory, room=replace(laboratory.room, seed=int(rng.integers(1 << 30))))
    recordings = [_record(laboratory, position, rng) for position in np.radians(POSITIONS_DEG)]
    heard = np.array([_azimuth(PAPERS, recording) for recording in recordings])
    weights = shipped_weights("murray")
    predicted = [
        murray.next_position(weights, *pair) if np.isfinite(pair).all() else np.nan for pair in heard.reshape(-1, 2)
    ]
    papers = Answers(np.degrees(heard), np.degrees(predicted))

    pipeline, predicted = Pipeline(OURS), []
    pipeline.step(Audio(-LEAD_IN_S, RATE_HZ, _recorded(np.zeros((round(LEAD_IN_S * RATE_HZ), 2)), rng)))
    for index, recording in enumerate(recordings):
        *_, last = pipeline.step(Audio(index * SOUND_S, RATE_HZ, recording[: round(SOUND_S * RATE_HZ)]))
        track = last.tracks.attended
        predicted.append(track.predicted_in_head_rad if track else np.nan)
    ours = Answers(np.degrees([_azimuth(OURS, recording) for recording in recordings]), np.degrees(predicted[1::2]))
    return papers, ours


def _record(laboratory: Apparatus, azimuth_rad: float, rng: np.random.Generator) -> np.ndarray:
    """The sound, and the 8 ms more that complete the hearing's last step."""
    response = laboratory.response(microphones(OURS.azimuth)[0], azimuth_rad, 0.0, RATE_HZ)
    heard = fftconvolve(SOUNDS[laboratory.sound](SOUND_S, RATE_HZ, rng)[:, None], response, axes=0)
    return _recorded(heard[: math.ceil((SOUND_S + 0.008) * RATE_HZ)], rng)


def _recorded(sound: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (0.03 * (sound + NOISE * rng.standard_normal(sound.shape))).astype(np.float32)


def _azimuth(config: Config, recording: np.ndarray) -> float:
    found = [percept.sources for percept in Localizer(config.azimuth).hear(Audio(0, RATE_HZ, recording))]
    return next((sources[0].azimuth_rad for sources in reversed(found) if sources), math.nan)


def papers_random_events(rng: np.random.Generator, events: int = EVENTS) -> float:
    """The share of random events, taken in pairs, on which the paper's network fires rightly or rightly not at all."""
    units = rng.integers(murray.UNITS, size=(2, events // 2))
    fired = murray.activations(shipped_weights("murray"), units)[1] > murray.THRESHOLD
    return float((fired == wanted_outputs(units)).all(2).mean())


def our_random_events(rng: np.random.Generator, events: int = EVENTS) -> float:
    """The share of jumps faster than the paper's top speed that our tracker does not take for one source's motion."""
    tracker, (geometry, _) = Tracker(OURS.tracker), microphones(OURS.azimuth)
    azimuths_rad = rng.integers(-murray.UNITS, murray.UNITS, events) * murray.UNIT_RAD
    steps, ids = round(SOUND_S / STEP_S), []
    for event, azimuth_rad in enumerate(azimuths_rad.tolist()):
        sources = [Source(azimuth_rad, 1.0, azimuth_rad, 10.0, 1.0)]
        for step in range(event * steps, (event + 1) * steps):
            tracks = tracker.step(Percept(step * STEP_S, geometry, sources, np.zeros(0)))
        ids.append(next((track.id for track in tracks.tracks if track.heard), -1))
    jumps = abs(np.diff(azimuths_rad)) > murray.SPEEDS * murray.UNIT_RAD
    return float(np.mean(((np.diff(ids) != 0) & (np.array(ids[1:]) >= 0))[jumps]))
