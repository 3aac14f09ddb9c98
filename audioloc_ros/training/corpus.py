"""The sounds and heads that the hearing network is trained on: a folder of recordings, and what is synthesised."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from audioloc_ros.errors import InputError
from audioloc_ros.simulation import music, sounds

RATE_HZ = 16000
VOICE_STRETCH = 0.09  # Any more, and it is no longer a person.
MACHINES = ("airplane", "chainsaw", "engine", "helicopter", "motor", "train", "vacuum_cleaner", "washing_machine")
AMBIENCES = ("ambience", "rain", "sea_waves", "wind", "crickets", "crackling_fire")


class Head(NamedTuple):
    """Anechoic head-related impulse responses."""

    directions: np.ndarray  # unit vectors (count, 3)
    responses: np.ndarray  # (count, 2, samples)


class Corpus:
    """Reads speech/, sounds/CLASS/ and heads/ under a folder. Each kind of sound is a list of clips of unit power."""

    def __init__(self, folder: Path, rng: np.random.Generator) -> None:
        classes = {path.name: _clips(path) for path in sorted(folder.glob("sounds/*/"))}
        self.heads = [_head(path) for path in sorted(folder.glob("heads/*.flac"))]
        self.clips = {
            "speech": _clips(folder / "speech"),
            "event": [clip for name in classes if name not in ("ambience", "music") for clip in classes[name]],
            "machine": [clip for name in MACHINES for clip in classes.get(name, ())],
            "ambience": [clip for name in AMBIENCES for clip in classes.get(name, ())],
            "music": classes.get("music", []),
        }
        if missing := [kind for kind, found in (self.clips | {"head": self.heads}).items() if not found]:
            raise InputError(f"{folder} has no {missing[0]}; docs/hearing.md describes the folder of training data")
        for kind, count, make in (
            ("synthetic voice", 40, sounds.voice),
            ("synthetic music", 400, music.music),
            ("fan", 40, sounds.fan),
            ("propeller", 60, music.propeller),
            ("claps", 20, sounds.claps),
            ("clatter", 100, lambda seconds, rate_hz, _: sounds.clatter(seconds, rate_hz, rng, rng.uniform(1, 8))),
            ("hiss", 30, lambda seconds, rate_hz, _: sounds.hiss(seconds, rate_hz, rng, rng.uniform(-0.2, 0.8))),
        ):
            self.clips[kind] = [make(6, RATE_HZ, rng) for _ in range(count)]
        self._odds = {kind: np.sqrt([len(clip) for clip in clips]) for kind, clips in self.clips.items()}

    def draw(self, kind: str, rng: np.random.Generator) -> np.ndarray:
        """A random clip; a long one is likelier."""
        odds = self._odds[kind]
        return self.clips[kind][rng.choice(len(odds), p=odds / odds.sum())]

    def speech(self, length: int, rng: np.random.Generator) -> np.ndarray:
        """That many samples of a random talker."""
        return excerpt(self.draw("speech", rng), length, rng, stretch=VOICE_STRETCH)


def excerpt(
    clip: np.ndarray, length: int, rng: np.random.Generator, start: int | None = None, stretch: float = 0.2
) -> np.ndarray:
    """That many samples from the clip, looped, at another speed and so another pitch, with that log deviation."""
    places = (rng.integers(len(clip)) if start is None else start) + np.arange(length) * rng.lognormal(0, stretch)
    whole = places.astype(int)
    before, after = clip.take(whole, mode="wrap"), clip.take(whole + 1, mode="wrap")
    return before + (after - before) * (places - whole).astype(np.float32)


def _clips(folder: Path) -> list[np.ndarray]:
    clips = []
    for path in sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".opus", ".flac", ".wav")):
        samples = _read(path)[:, 0]
        sounding = np.flatnonzero(abs(samples) > 0.01 * abs(samples).max())  # Many are padded with silence.
        if len(sounding) and sounding[-1] - sounding[0] > RATE_HZ // 10:
            clips.append(sounds.unit(samples[sounding[0] : sounding[-1]]))
    return clips


def _head(path: Path) -> Head:
    own = path.with_suffix(".csv")
    table = own if own.exists() else path.with_name(f"{path.stem.partition('_')[0]}.csv")
    azimuth, elevation = np.radians(np.loadtxt(table, delimiter=",", skiprows=1)).T
    directions = np.c_[np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)]
    return Head(directions, _read(path).reshape(len(directions), -1, 2).transpose(0, 2, 1))


def _read(path: Path) -> np.ndarray:
    samples, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
    if rate_hz != RATE_HZ:
        raise InputError(f"{path} is at {rate_hz} Hz; training takes {RATE_HZ}")
    return samples
