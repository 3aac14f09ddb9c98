"""Simulated places with known answers, for the cerebellum's tests."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
from scenes import RATE, hear, hissing, placed

from audioloc_ros.calibration.labels import LabelledSound
from audioloc_ros.calibration.teachers import Teachers
from audioloc_ros.cerebellum.bank import Bank, Trial
from audioloc_ros.cerebellum.cerebellum import Cerebellum
from audioloc_ros.cerebellum.manifold import manifold_of
from audioloc_ros.cerebellum.settings import CerebellumSettings
from audioloc_ros.hearing.percept import SOUND_AGE_S
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.simulation import sounds
from audioloc_ros.simulation.room import Room

PAIR = HearingSettings(mic_spacing=0.25).positions_m
MANIFOLD = manifold_of(PAIR)
SOUND_S, GAP_S = 0.9, 0.45
LESSONS_DEG = tuple(np.random.default_rng(0).permutation(np.arange(-52, 53, 4)).tolist())
EXAM_DEG = (-42, 30, -18, 46, 10)
PLACES = {  # the room, and by how many degrees the microphones are turned there
    "office": (Room((4.2, 4.0, 2.5), 0.25, (1.8, 1.9, 1.0), 1), 6),
    "hall": (Room((9.0, 7.0, 4.0), 0.4, (3.0, 2.2, 1.6), 2), -5),
    "booth": (Room(rt60_s=0), 0),
    "attic": (Room((5.0, 6.0, 2.2), 0.3, (2.6, 3.9, 0.6), 3), 0),
    "closet": (Room((3.4, 3.0, 2.5), 0.25, (1.3, 1.4, 1.1), 4), 0),
}


@cache
def recording(place, azimuths_deg, seed=0, **settings):
    """Samples and labels of one utterance from each azimuth."""
    (room, turned_deg), rng = PLACES[place], np.random.default_rng(seed)
    parts, labels = [], []
    for number, azimuth_deg in enumerate(azimuths_deg):
        sound = np.r_[sounds.voice(SOUND_S, RATE, rng), np.zeros(round(GAP_S * RATE))]
        parts.append(placed(sound, azimuth_deg + turned_deg, room, **settings))
        start_s = 1.5 + number * (SOUND_S + GAP_S)
        labels.append((start_s, start_s + SOUND_S, math.radians(azimuth_deg)))
    return hissing(np.pad(np.concatenate(parts), ((round(1.5 * RATE), 0), (0, 0)))), labels


@cache
def visit(place, azimuths_deg=EXAM_DEG, seed=1, **settings):
    """Percepts and labels."""
    samples, labels = recording(place, azimuths_deg, seed, **settings)
    return hear(samples, **settings), labels


def trials_of(percepts, labels):
    sound = LabelledSound(labels, manifold_of(percepts[0].geometry.positions_m))
    for percept in percepts:
        sound.hear(percept)
    return sound.trials()


@cache
def bank_of(*places):
    bank = Bank(positions_m=PAIR, method="learned")
    for place in places:
        bank = bank.taught(place, trials_of(*visit(place, LESSONS_DEG, 0)))
    return bank


def stage(bank=None, **settings):
    return Teachers(Cerebellum(CerebellumSettings(**settings), bank))


def posed(percepts, poses):
    return [replace(percept, pose=poses.at(percept.time_s, SOUND_AGE_S)) for percept in percepts]


def later(percepts, by_s):
    return [replace(percept, time_s=percept.time_s + by_s) for percept in percepts]


def during(percepts, label):
    return [each for each in percepts if label[0] + 0.3 < each.time_s <= label[1] and each.sources]


def error_deg(percepts, labels):
    """The mean over the utterances."""
    misses = [
        np.median([each.sources[0].azimuth_rad - label[2] for each in during(percepts, label)]) for label in labels
    ]
    return np.degrees(abs(np.angle(np.exp(1j * np.array(misses)))).mean())


def made_up(truth_deg, heard_deg=None):
    """A trial with no sound in it."""
    heard_rad = math.radians(truth_deg if heard_deg is None else heard_deg)
    return Trial(math.radians(truth_deg), math.sin(heard_rad), np.zeros((4, 64), np.float32))
