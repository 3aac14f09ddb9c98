"""Seated talkers round three rigs, for the benchmarks of utterances, word errors and the robot's own voice."""

from typing import NamedTuple

import numpy as np
from scenery import RATE, RIG, Place

from audioloc_ros.config import Config
from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.settings import ARRAYS

SQUARE = Config().changed(azimuth={"mic_positions": ARRAYS["respeaker-usb"][1]})
HISS = 0.02  # against speech


class Venue(NamedTuple):
    name: str
    config: Config
    place: Place
    seats_deg: np.ndarray  # four, at least 30° apart
    own: np.ndarray | None  # the response from the robot's loudspeaker

    def heard(self, sound, seat, start_s, length_s):
        """With unit power at the microphones while it lasts."""
        wet = self.place.heard(np.pad(sound, (0, RATE)), int(self.seats_deg[seat]))
        wet = np.pad(wet / wet[: len(sound)].std(), ((round(start_s * RATE), round(length_s * RATE)), (0, 0)))
        return wet[: round(length_s * RATE)]


def venues(scenery, count):
    """That many of a 25 cm pair, of four microphones 6.4 cm across and, with data, of a dummy head."""
    for number in range(count):
        for name, config in (("pair", RIG), ("four", SQUARE)):
            room, geometry = scenery.room((0.45, 0.3, 0.6)[number % 3]), microphones(config.azimuth)[0]
            place = Place(lambda deg, r=room, g=geometry: r.response(g, np.radians(deg), 1.5, RATE, height_m=0.2))
            own = room.response(geometry, scenery.rng.uniform(-1, 1), 0.1, RATE, height_m=-0.12)
            yield Venue(name, config, place, seats(scenery.rng, 70 if name == "pair" else 165), own)
        if scenery.data:
            rooms = scenery.rooms()
            yield Venue("head", RIG, rooms[number % len(rooms)], seats(scenery.rng, 70), None)


def seats(rng, reach_deg):
    while np.diff(np.sort(chosen := 5 * rng.integers(-reach_deg // 5, reach_deg // 5 + 1, 4))).min() < 30:
        pass
    return chosen


def recorded(sound, rng):
    return (0.01 * (sound + HISS * rng.standard_normal(sound.shape))).astype(np.float32)


def conversation(scenery, venue, length_s):
    """Three people take turns of 1 to 6 s. Also each seat's times, every 100 ms, at which it sounds."""
    rng, sound, ticks_s, at_s = scenery.rng, 0, {}, 2.0
    while at_s < length_s - 6:
        seat, speech = int(rng.integers(3)), scenery.speech(rng.uniform(1, 6))
        sound = sound + venue.heard(speech, seat, at_s, length_s)
        powers = np.square(speech[: len(speech) // 1600 * 1600]).reshape(-1, 1600).mean(1)
        ticks_s.setdefault(seat, []).extend(at_s + 0.05 + np.flatnonzero(powers > powers.max() / 100) / 10)
        at_s += len(speech) / RATE + rng.choice([rng.uniform(0.05, 0.6), rng.uniform(1, 5)])
    return sound, ticks_s


def apart_deg(first_deg, second_deg):
    return abs((first_deg - second_deg + 180) % 360 - 180)
