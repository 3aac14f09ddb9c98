"""Conversations among everyday sounds, on the small arrays that people own, for `headline.py`.

Three people take turns. A bearing is judged every 100 ms of speech, from 300 ms after each pause.
"""

import numpy as np
import soundfile
from conversations import SQUARE, Venue, apart_deg, conversation, recorded, seats
from hearing import newest
from scenery import RATE, RIG, Place

from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.settings import as_settings
from audioloc_ros.simulation.settings import TETRAHEDRON_M

LENGTH_S, WRONG_DEG = 36, 15
RIGS = {  # and the talkers' lowest and highest elevation
    "25 cm pair": (RIG, 0, 0),
    "6 cm pair": (RIG.changed(azimuth={"mic_spacing": 0.06}), 0, 0),
    "flat four": (SQUARE, 10, 40),
    "solid four": (SQUARE.changed(azimuth=as_settings(TETRAHEDRON_M)), -20, 35),
}
BELOW_DB = {"quiet": 30, "events": 0, "music": 5, "machine": 0, "babble": 5, "television": 8}


def takes(scenery, rig, conditions):
    """For each: the condition, the geometry, the sound, and rows of time, azimuth and elevation."""
    (config, *heights_deg), rng = RIGS[rig], scenery.rng
    geometry = microphones(config.azimuth)[0]
    for condition in conditions:
        room = scenery.room(rng.uniform(0.3, 0.6))
        seats_deg = seats(rng, 70 if geometry.dimensions == 1 else 165)
        rises = dict(zip(seats_deg.tolist(), np.radians(rng.uniform(*heights_deg, 4)), strict=True))

        def response(deg, room=room, rises=rises):
            rise_rad = rises.get(deg, 0.0)
            return room.response(
                geometry, np.radians(deg), 1.7 * np.cos(rise_rad), RATE, height_m=1.7 * np.sin(rise_rad)
            )

        venue = Venue(rig, config, Place(response), seats_deg, None)
        people, ticks_s = conversation(scenery, venue, LENGTH_S)
        truth = [
            (now_s, seats_deg[seat], np.degrees(rises[seats_deg[seat]]))
            for seat, own_s in ticks_s.items()
            for then_s, now_s in zip(own_s, own_s[3:], strict=False)
            if now_s - then_s < 0.6
        ]
        sound = people + _noise(scenery, venue, condition) * 10 ** (-BELOW_DB[condition] / 20)
        yield condition, geometry, recorded(sound, rng), np.array(truth)


def misses_deg(found, truth):
    """Of azimuth and elevation, at each tick."""
    return apart_deg(np.nan_to_num(newest(found, truth[:, 0])[:, 1:3]), truth[:, 1:])


def _noise(scenery, venue, condition):
    rng, length = scenery.rng, LENGTH_S * RATE

    def clips(kind, count):
        paths = rng.choice(sorted(scenery.data.glob(f"sounds/{kind}/*.*")), count)
        return [sound / sound.std() for sound in (soundfile.read(path)[0] for path in paths)]

    def talk():
        return np.concatenate([scenery.speech(LENGTH_S / 4) for _ in range(4)])

    if condition == "events":
        starts_s = np.arange(1, LENGTH_S, 3.5) + rng.uniform(-1, 1, 10)
        events = (clip[max(abs(clip).argmax() - RATE // 4, 0) :][: 2 * RATE] for clip in clips("events", 10))
        return sum(venue.heard(event, 3, at_s, LENGTH_S) for event, at_s in zip(events, starts_s, strict=True))
    if condition in ("babble", "quiet"):  # from all round the room
        crowd = sum(venue.place.heard(talk(), deg) for deg in range(-172, 180, 31))
        return crowd / crowd.std()
    if condition == "machine":
        (clip,) = clips("machines", 1)
        return venue.heard(np.pad(clip, (0, length), "reflect")[:length], 3, 0, LENGTH_S)
    sound = talk() if condition == "television" else np.resize(np.concatenate(clips("music", 6)), length)
    return venue.heard(sound, 3, 0, LENGTH_S)
