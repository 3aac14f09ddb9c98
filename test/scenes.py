"""Simulated sound with known answers, for the tests of the stages."""

import numpy as np
from scipy.signal import fftconvolve

from audioloc_ros.events import Audio
from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.localizer import Localizer
from audioloc_ros.hearing.settings import HearingSettings, as_settings
from audioloc_ros.rigid import toward
from audioloc_ros.simulation import sounds
from audioloc_ros.simulation.room import Room
from audioloc_ros.simulation.settings import TETRAHEDRON_M

RATE = 16000
ROOM = Room()
SOLID = as_settings(TETRAHEDRON_M)
FLAT = {"mic_positions": (0.04, 0, 0, 0.04, -0.04, 0, 0, -0.04)}


def rig(**settings):
    """Hearing settings, for a pair 0.25 m apart unless they say otherwise."""
    return HearingSettings(**{"mic_spacing": 0.25} | settings)


def placed(sound, azimuth_deg, room=ROOM, rate=RATE, elevation_deg=0, facing_deg=None, distance_m=1.5, **settings):
    """The sound as the microphones hear it, from a source that may be turned away from them."""
    geometry, _ = microphones(rig(**settings))
    level_m, _, height_m = distance_m * np.array(toward(0.0, np.radians(elevation_deg)))
    facing_rad = facing_deg and np.radians(facing_deg)
    response = room.response(geometry, np.radians(azimuth_deg), level_m, rate, facing_rad=facing_rad, height_m=height_m)
    return 0.03 * fftconvolve(sound[:, None], response, axes=0)[: len(sound)]


def talker(azimuth_deg, seconds=2.0, seed=0, **options):
    """A voice in a quiet room."""
    return hissing(placed(sounds.voice(seconds, RATE, np.random.default_rng(seed)), azimuth_deg, **options))


def hissing(samples, level=3e-4):
    return (samples + level * np.random.default_rng(1).standard_normal(samples.shape)).astype(np.float32)


def after(seconds, samples):
    return np.pad(samples, ((round(seconds * RATE), 0), (0, 0)))


def hear(samples, rate=RATE, **settings):
    return Localizer(rig(**settings)).hear(Audio(0.0, rate, np.asarray(samples, np.float32)))


def sourced(percepts, from_s=0.0):
    """The steps from that time on that have a source."""
    later = [each for each in percepts if each.time_s >= from_s]
    assert later, "there is no step that late"
    return [each for each in later if each.sources]


def bearings(percepts, from_s=0.0):
    """The foremost source's azimuth in degrees, in each step that has one. Never empty, which would equal anything."""
    found = sourced(percepts, from_s)
    assert found, "nothing was heard"
    return np.degrees([each.sources[0].azimuth_rad for each in found])
