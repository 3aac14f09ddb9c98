"""One room with one set of microphones in it, and what they hear of sounds in its places."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import fft, signal

from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.percept import FRAME_S, FREQUENCIES_HZ, STEP_S
from audioloc_ros.hearing.spherical_head import EQUIVALENT_SPACING
from audioloc_ros.hearing.srp import Srp, diffuse_coherence, whiten
from audioloc_ros.hearing.stft import Framer
from audioloc_ros.simulation.room import MARGIN_S, Room
from audioloc_ros.training.corpus import RATE_HZ, Head

LEAD_IN = 32  # samples of a response before its direct sound
DIRECT = 24  # and of that sound itself
ECHO_DIRECTIONS = 40  # On a measured head, each echo takes the nearest of this many directions.


class Mounting(NamedTuple):
    """Microphones, and what is between them: air, a ball, or a measured head."""

    geometry: Geometry
    between: str = "air"


class Place(NamedTuple):
    """Where a sound can come from."""

    response: np.ndarray  # (channels, samples), with about unit gain
    direct_gain: float
    azimuth_rad: float  # at which its direct sound peaks on the map
    elevation_rad: float  # as the microphones can tell it

    def split(self) -> tuple[np.ndarray, np.ndarray]:
        """The response's direct sound, and its echoes."""
        direct = self.response * (np.arange(self.response.shape[1]) < LEAD_IN + DIRECT)
        return direct[:, : LEAD_IN + DIRECT], self.response - direct


@cache
def srp_of(geometry: Geometry) -> Srp:
    """That of the default estimator."""
    return Srp(geometry, whitened=True)


class Renderer:
    """Spectra are shaped (frames, channels, bins), as the hearing stage makes them."""

    def __init__(self, mounting: Mounting, head: Head, steps: int, dry: bool, rng: np.random.Generator) -> None:
        self.geometry, self.channels = mounting.geometry, len(mounting.geometry.positions_m)
        self.seconds = steps * STEP_S + FRAME_S / 2
        self.length = round(self.seconds * RATE_HZ)
        self.in_air = mounting.between == "air"
        self._rng, self._head = rng, head if mounting.between == "head" else None
        size = rng.uniform([3, 3, 2.3], [10, 8, 4])
        centre = rng.uniform([0.5, 0.5, 0.3], [size[0] - 0.5, size[1] - 0.5, 1.7])
        rt60_s = 0 if dry else rng.triangular(0.15, 0.4, 1.0)
        spacing_m = self.geometry.longest_lead_s * self.geometry.sound_speed_m_s
        radius_m = (mounting.between == "ball") * spacing_m / EQUIVALENT_SPACING
        self._room = Room(tuple(size), rt60_s, tuple(centre), int(rng.integers(1 << 30)), radius_m)

    def place(self, directional_share: float = 0.25) -> Place:
        """A random one. A talker at an array is often well above it."""
        rng, room, line = self._rng, self._room, self.geometry.broadside_rad is not None
        lowest_rad = -0.5 if self.geometry.dimensions == 3 else -0.15
        while True:
            bearing_rad, distance_m = rng.uniform(-np.pi, np.pi), rng.uniform(0.6, 3.3)
            rise_rad = rng.normal(0.05, 0.15) * self.in_air if line else rng.uniform(lowest_rad, 0.95)
            level_m, height_m = distance_m * np.cos(rise_rad), distance_m * np.sin(rise_rad)
            at = np.add(room.head_m, [level_m * np.cos(bearing_rad), level_m * np.sin(bearing_rad), height_m])
            if (at > 0.25).all() and (at < np.subtract(room.size_m, 0.25)).all():
                break
        azimuth_rad = rng.uniform(-1.4, 1.4) if line else rng.uniform(-np.pi, np.pi)
        facing_rad = rng.uniform(-2.4, 2.4) if rng.random() < directional_share else None
        if self._head:
            response, azimuth_rad = self._on_head(self._head, at, bearing_rad - azimuth_rad)
        else:
            heading_rad = bearing_rad - azimuth_rad
            response = room.response(self.geometry, bearing_rad, level_m, RATE_HZ, heading_rad, facing_rad, height_m).T
            response = response[:, round((distance_m / self.geometry.sound_speed_m_s + MARGIN_S) * RATE_HZ) - LEAD_IN :]
            sine = np.sin(azimuth_rad) * np.cos(rise_rad)
            sine = sine if self.in_air else (np.arcsin(sine) + sine) / EQUIVALENT_SPACING
            azimuth_rad = np.arcsin(sine) if line else azimuth_rad
        response = (response / np.sqrt(np.square(response).sum() / self.channels)).astype(np.float32)
        direct_gain = np.sqrt(np.square(response[:, : LEAD_IN + DIRECT]).sum() / self.channels)
        return Place(response, direct_gain, azimuth_rad, (0.0, abs(rise_rad), rise_rad)[self.geometry.dimensions - 1])

    def heard(self, sound: np.ndarray, response: np.ndarray) -> np.ndarray:
        """The samples (channels, samples) at the microphones, in step with the sound."""
        return signal.fftconvolve(sound[None].astype(np.float32), response, axes=1)[:, LEAD_IN:]

    def spectra(self, tracks: np.ndarray) -> np.ndarray:
        """Of samples shaped (channels, samples)."""
        framer = Framer(RATE_HZ, len(tracks))
        cut = framer.push(tracks)
        assert cut is not None
        return framer.spectra(cut.frames)

    def diffuse(self, tracks: np.ndarray, shared: float = 0.0) -> np.ndarray:
        """The spectra of independent tracks as sound from all round; or, with `shared`, as noise in the wiring."""
        places = self.geometry.points_m * self._rng.uniform(0.8, 1.4) / self.geometry.sound_speed_m_s
        apart_s = np.linalg.norm(places[:, None] - places, axis=2)
        coherence = np.sinc(2 * FREQUENCIES_HZ[:, None, None] * apart_s)
        if shared:
            coherence[:] = np.where(apart_s, shared, 1)
        mixing = np.linalg.cholesky(coherence + 1e-5 * np.eye(self.channels)).astype(np.float32).transpose(2, 1, 0)
        spectra = self.spectra(tracks)
        return np.add.reduce([column * spectra[:, track, None] for track, column in enumerate(mixing)])

    def colour(self, depth_db: float) -> np.ndarray:
        """A random smooth gain for each bin."""
        levels_db = self._rng.normal(0, depth_db, 10) + self._rng.normal(0, depth_db) * np.linspace(-1, 1, 10)
        return np.interp(np.sqrt(FREQUENCIES_HZ), np.linspace(0, 90, 10), 10 ** (levels_db / 20)).astype(np.float32)

    def _on_head(self, head: Head, at: np.ndarray, heading_rad: float) -> tuple[np.ndarray, float]:
        speed = self.geometry.sound_speed_m_s
        origins, gains = self._room.rays(at, None, speed)
        ranges, cos, sin = np.linalg.norm(origins, axis=1), np.cos(heading_rad), np.sin(heading_rad)
        ways = origins @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]] / ranges[:, None]
        direct = (head.directions @ ways[ranges.argmin()]).argmax()
        chosen = np.r_[direct, self._rng.integers(len(head.directions), size=ECHO_DIRECTIONS)]
        delays = np.rint((ranges - ranges.min()) / speed * RATE_HZ).astype(int)
        delays += max(LEAD_IN - abs(head.responses[direct]).max(0).argmax(), 0)
        size = fft.next_fast_len(delays.max() + 256, real=True)
        nearest = (ways @ head.directions[chosen].T).argmax(1)
        trains = np.bincount(nearest * size + delays, gains, len(chosen) * size).reshape(-1, 1, size).astype(np.float32)
        response = fft.irfft((fft.rfft(trains) * fft.rfft(head.responses[chosen], size)).sum(0), size)

        waves = np.exp(-2j * np.pi * np.outer(np.arange(head.responses.shape[2]) / RATE_HZ, FREQUENCIES_HZ))
        left, right = head.responses[direct] @ waves
        phases = whiten((left * right.conj())[None], abs(left * right), diffuse_coherence(self.geometry))
        phases *= np.minimum(1500 / FREQUENCIES_HZ, 1) / abs(phases)  # as speech weights the bins
        srp = srp_of(self.geometry)
        found = srp.maps(srp.correlations(phases[None].astype(np.complex64)))[0, -1]
        return response, float(self.geometry.grid_rad[found.argmax()])
