"""Random scenes for the hearing network: people who take turns, among sounds that start and stop at any time."""

import numpy as np

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.noise import OPENING_STEPS, SPAN_STEPS
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.simulation import paths
from audioloc_ros.training.corpus import RATE_HZ, VOICE_STRETCH, Corpus, excerpt
from audioloc_ros.training.hearing_labels import Example, Rank, Stem, label
from audioloc_ros.training.renderer import Mounting, Renderer
from audioloc_ros.training.stems import Sound, render_stem
from audioloc_ros.training.wiring import Wiring

STEPS, EXAMPLES = 128, 3  # of an example, and in a scene
TRIAL_ODDS = 0.1  # of a scene with one plain sound and no talker, which is what people try first
_PAIRS = {0.04: 1, 0.06: 3.5, 0.1: 1.2, 0.16: 1.2, 0.25: 3, 0.4: 0.8}
_ARRAYS = {
    Geometry(HearingSettings(array="respeaker-usb").positions_m): 1.8,
    Geometry(((0.05, 0.05), (0.05, -0.05), (-0.05, -0.05), (-0.05, 0.05))): 0.5,
    Geometry(((0.07, 0, 0), (-0.035, 0.06, 0), (-0.035, -0.06, 0), (0, 0, 0.09))): 0.9,
}
MOUNTINGS = {  # and how often each is drawn
    **{Mounting(Geometry.pair(spacing_m)): odds for spacing_m, odds in _PAIRS.items()},
    Mounting(Geometry.pair(0.25), "head"): 3,
    Mounting(Geometry.pair(0.22), "ball"): 0.8,
    **{Mounting(geometry): odds for geometry, odds in _ARRAYS.items()},
}
_NOISE_ODDS = {
    **{"none": 0.44, "hiss": 0.16, "shared": 0.09, "ambience": 0.07},
    **{"clatter": 0.06, "crowd": 0.05, "far crowd": 0.13},
}


class RandomScene:
    """Levels are in dB under the talkers'."""

    def __init__(self, corpus: Corpus, mounting: Mounting, rng: np.random.Generator) -> None:
        self._corpus, self._rng = corpus, rng
        # Most are heard from when the background is known, and the rest from the first sample.
        self._skipped = 0 if rng.random() < 0.45 else OPENING_STEPS + int(rng.integers(1, 4)) * SPAN_STEPS
        head = corpus.heads[rng.integers(len(corpus.heads))]
        self._trial = rng.random() < TRIAL_ODDS
        self._skipped *= not self._trial or rng.random() < 0.3
        dry = rng.random() < (0.4 if self._trial else 0.05)
        self._room = Renderer(mounting, head, self._skipped + EXAMPLES * STEPS, dry, rng)

    def examples(self) -> list[Example]:
        """Render it."""
        rng, room = self._rng, self._room
        noise = rng.choice(list(_NOISE_ODDS), p=list(_NOISE_ODDS.values()))
        noise_db = rng.uniform(0, 10) if rng.random() < (0.3 if self._trial else 0.75) else rng.uniform(10, 30)
        stems = [self._plain_sound()] if self._trial else self._everyday_sounds()
        if not self._trial and rng.random() < (0.5 if noise == "shared" else 0.06):
            stems.append(self._bursts(rng.uniform(0, 15) if noise == "none" else noise_db + rng.uniform(-8, 6)))
        whole = label(room.geometry, stems, self._noise(noise, noise_db), Wiring(room, rng))
        if noise == "shared":  # Until it is the background, it is just like a source straight ahead.
            whole.quiet[:OPENING_STEPS] = False
        starts = range(self._skipped, self._skipped + EXAMPLES * STEPS, STEPS)
        return [Example._make(values[start : start + STEPS].copy() for values in whole) for start in starts]

    def _everyday_sounds(self) -> list[Stem]:
        rng = self._rng
        stems = [self._talk(3.0)] if rng.random() < 0.9 else []
        if stems and rng.random() < 0.15:
            stems.append(self._talk(5.0))
        makers = {self._events: 0.34, self._music: 0.2, self._machine: 0.3, self._television: 0.22}
        stems += [make() for make, odds in makers.items() if rng.random() < odds * (1 if stems else 1.5)]
        if not self._skipped and rng.random() < 0.55:
            stems.append(self._opening())
        return stems

    def _plain_sound(self) -> Stem:
        kind = self._rng.choice(["bursts", "hiss", "machine", "events"], p=[0.4, 0.3, 0.15, 0.15])
        if kind == "bursts":
            return self._bursts(0.0)
        return self._events() if kind == "events" else self._machine(str(kind))

    def _talk(self, longest_pause_s: float) -> Stem:
        rng, room = self._rng, self._room
        walks = room.in_air and rng.random() < 0.25
        kinds = rng.choice(["speech", "synthetic voice"], 1 if walks else rng.integers(1, 4), p=[0.93, 0.07])
        seats = [(self._corpus.draw(kind, rng), room.place()) for kind in kinds]
        start_s, turns = rng.uniform(0, 3) * (bool(self._skipped) or rng.random() < 0.5), []
        while start_s < room.seconds - 0.3:
            voice, place = seats[rng.integers(len(seats))]
            length = round(np.exp(rng.uniform(np.log(0.5), np.log(4.5))) * RATE_HZ)
            turn = max(
                (excerpt(voice, length, rng, None, VOICE_STRETCH) for _ in range(2)), key=lambda each: each[:4000].std()
            )
            turns.append((start_s, turn, place, rng.normal(0, 2.5)))
            start_s += length / RATE_HZ + (
                rng.uniform(0.03, 0.6) if rng.random() < 0.6 else rng.uniform(0.6, longest_pause_s)
            )
        path = paths.walking(room.seconds, rng, rng.uniform(0.5, 1.2), rng.uniform(0.25, 0.8)) if walks else None
        return self._stem(turns, Rank.TALKER, path)

    def _television(self) -> Stem:
        rng, length = self._rng, self._room.length
        sound = np.concatenate([self._corpus.speech(length // 3, rng) for _ in range(3)])
        sound += rng.choice([0, 0, 0.3]) * excerpt(self._corpus.draw("synthetic music", rng), len(sound), rng)
        return self._stem([(0.0, sound, self._room.place(), rng.uniform(5, 13))], Rank.DISTANT_VOICE)

    def _events(self) -> Stem:
        rng, room = self._rng, self._room
        places, start_s, events = [room.place() for _ in range(3)], rng.uniform(0, 2), []
        kind = rng.choice(["event", "clatter", "claps"], p=[0.8, 0.14, 0.06])
        while start_s < room.seconds:
            clip, length = self._corpus.draw(kind, rng), round(rng.uniform(0.3, 3) * RATE_HZ)
            length = min(length, len(clip))
            loudest = max(int(abs(clip).argmax() - rng.integers(length // 2)), 0)
            event = excerpt(clip, length, rng, loudest if rng.random() < 0.7 else None)
            event = event[:: rng.choice([1, -1], p=[0.9, 0.1])]
            events.append((start_s, event, places[rng.integers(3)], rng.uniform(-6, 10)))
            start_s += length / RATE_HZ + rng.exponential(0.8)
        return self._stem(events, Rank.OTHER)

    def _music(self) -> Stem:
        kind = "music" if self._rng.random() < 0.35 else "synthetic music"
        return self._lasting(kind, self._rng.uniform(-2, 12), self._rng.choice([0, self._rng.uniform(0, 6)]))

    def _machine(self, kind: str = "") -> Stem:
        rng = self._rng
        kind = kind or rng.choice(["machine", "fan", "propeller", "hiss"], p=[0.6, 0.2, 0.1, 0.1])
        start_s = 0 if rng.random() < 0.6 else rng.uniform(0.2, 6)
        return self._lasting(kind, rng.uniform(-5, 8), start_s)._replace(rank=Rank.OTHER if start_s else Rank.STEADY)

    def _opening(self) -> Stem:
        """What a short clip holds: a buzz, a hiss or a knock, from its first sample."""
        rng = self._rng
        kind = rng.choice(["propeller", "hiss", "machine", "event", "claps"], p=[0.3, 0.15, 0.2, 0.15, 0.2])
        sound = excerpt(self._corpus.draw(kind, rng), round(0.6 * RATE_HZ), rng, 0 if kind == "claps" else None)
        sound = np.r_[np.zeros(rng.integers(400) * (kind == "claps"), np.float32), sound]
        return self._stem([(0.0, sound, self._room.place(), rng.uniform(-6, 8))], Rank.OTHER)

    def _bursts(self, level_db: float) -> Stem:
        rng, place, on_s = self._rng, self._room.place(), self._rng.uniform(0.05, 0.9) ** 1.5
        length = round(on_s * RATE_HZ)
        sound = excerpt(self._corpus.draw("hiss", rng), length, rng)
        if rng.random() < 0.2:
            sound = np.sin(2 * np.pi * np.exp(rng.uniform(5.3, 8.6)) * np.arange(length) / RATE_HZ)
        starts_s = np.arange(max(rng.uniform(-0.4, 0.6), 0), self._room.seconds, on_s + rng.uniform(0.25, 1) ** 2)
        return self._stem(
            [(start_s, np.roll(sound, rng.integers(length)), place, level_db) for start_s in starts_s], Rank.OTHER
        )

    def _lasting(self, kind: str, level_db: float, start_s: float) -> Stem:
        rng = self._rng
        seconds = rng.uniform(2, 8) if rng.random() < 0.2 else self._room.seconds
        sound = excerpt(self._corpus.draw(kind, rng), round(seconds * RATE_HZ), rng)
        return self._stem([(start_s, sound, self._room.place(), level_db)], Rank.OTHER)

    def _stem(self, sounds: list[Sound], rank: Rank, path: paths.Path | None = None) -> Stem:
        return render_stem(self._room, sounds, rank, path, self._rng)

    def _noise(self, kind: str, level_db: float) -> np.ndarray:
        """What has no one direction: the microphones' own hiss, and often steady noise, a crowd or the weather."""
        rng, room, draw = self._rng, self._room, self._corpus.draw
        shape = room.channels, room.length
        noise = room.spectra(rng.standard_normal(shape, np.float32)) * np.float32(10 ** (-rng.uniform(20, 55) / 20))
        if kind == "none":
            return noise
        if kind == "far crowd":  # heard by its echoes alone
            echoes = [room.place().response for _ in range(3)]
            tails = [each * (np.arange(each.shape[1]) > 180) for each in echoes]
            tracks = np.add.reduce([room.heard(self._crowd(2), tail)[:, : room.length] for tail in tails])
        elif kind == "crowd":
            voices = int(rng.integers(3, 7))
            tracks = np.array([self._crowd(voices) for _ in range(room.channels)])
        else:
            clip = draw("hiss" if kind == "shared" else kind, rng)
            tracks = np.array([excerpt(clip, room.length, rng) for _ in range(room.channels)])
        tracks = tracks * np.float32(10 ** (-level_db / 20) / (tracks.std() + 1e-6))
        if kind == "hiss" and rng.random() < 0.15:  # A new noise with no direction is no source.
            tracks[:, : rng.integers(room.length)] *= rng.uniform(0.2, 0.7)
        shared = 1 - 10 ** rng.uniform(-4, -0.3) if kind == "shared" else 0.0
        return noise + room.colour(3) * (room.spectra(tracks) if kind == "far crowd" else room.diffuse(tracks, shared))

    def _crowd(self, voices: int) -> np.ndarray:
        return np.add.reduce([self._corpus.speech(self._room.length, self._rng) for _ in range(voices)])
