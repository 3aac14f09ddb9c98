"""A shoebox room, as rays: image sources for the early sound, and a diffuse tail that decays as Eyring says.

Rays are fixed in the room, so the microphones can turn among them for the cost of one FFT a channel.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from audioloc_ros.errors import InputError
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.spherical_head import bass_share
from audioloc_ros.rigid import about_z, pitched_up, product, rotated, toward

EARLY_S = 0.06
TAIL_RAYS_PER_S = 6000
MARGIN_S = 0.004  # keeps the first arrival's ripples inside the response
OVERSAMPLING = 4
OMNI_SHARE = 0.55  # of a directional loudspeaker's pattern; the rest is a cosine


@dataclass(frozen=True)
class Room:
    """A room with a head in it. With `head_radius_m` the microphones sit on a solid ball, else in open air."""

    size_m: tuple[float, float, float] = (6.0, 5.0, 2.8)
    rt60_s: float = 0.4
    head_m: tuple[float, float, float] = (2.7, 2.3, 1.3)
    seed: int = 0
    head_radius_m: float = 0.0

    def response(
        self,
        geometry: Geometry,
        azimuth_rad: float,
        distance_m: float,
        rate_hz: int,
        heading_rad: float = 0.0,
        facing_rad: float | None = None,
        height_m: float = 0.0,
        tilt_rad: float = 0.0,
    ) -> np.ndarray:
        """The impulse response (samples, channels) from a source at that azimuth in the room, with gain 1 at 1 m.

        The head points along `heading_rad`, `tilt_rad` upward. A source with `facing_rad` is directional and turned
        that far away from the head. `distance_m` is along the floor, and `height_m` above the head.
        """
        offset = np.array([distance_m * math.cos(azimuth_rad), distance_m * math.sin(azimuth_rad), height_m])
        source = offset + self.head_m
        if (source <= 0).any() or (source >= self.size_m).any():
            where = f"{distance_m:g} m away at {math.degrees(azimuth_rad):.0f} degrees"
            raise InputError(f"a source {where} is outside the room")
        aim_rad = None if facing_rad is None else azimuth_rad + math.pi + facing_rad
        origins, gains = self.rays(source, aim_rad, geometry.sound_speed_m_s)
        attitude = product(about_z(heading_rad), pitched_up(tilt_rad))
        microphones = np.array([rotated(attitude, tuple(point)) for point in geometry.points_m.tolist()])
        length = 256 * math.ceil((max(self.rt60_s, EARLY_S) + 0.02 + distance_m / 300) * rate_hz / 256)
        spectra = [
            self.transfer(place, origins, gains, geometry.sound_speed_m_s, rate_hz, length) for place in microphones
        ]
        return np.fft.irfft(spectra, length).T.astype(np.float32)

    def rays(self, source: np.ndarray, aim_rad: float | None, speed: float) -> tuple[np.ndarray, np.ndarray]:
        """Each ray's origin, seen from the head, and its amplitude on arrival."""
        origins, gains, leaving = self.images(source, speed)
        tail_origins, tail_gains = self.tail(speed)
        if aim_rad is not None:
            gains *= OMNI_SHARE + (1 - OMNI_SHARE) * (leaving @ toward(aim_rad))
            tail_gains *= math.sqrt(OMNI_SHARE**2 + (1 - OMNI_SHARE) ** 2 / 3)
        return np.r_[origins, tail_origins], np.r_[gains, tail_gains]

    def images(self, source: np.ndarray, speed: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The same for the early rays, and the unit vectors along which they leave the source."""
        size = np.array(self.size_m)
        cells = self._cells if self.rt60_s else np.zeros((1, 3))
        flips = 1 - 2 * (cells % 2)
        origins = cells * size + size / 2 + flips * (source - size / 2) - self.head_m
        ranges = np.linalg.norm(origins, axis=1)
        surface = 2 * size @ np.roll(size, 1)
        reflection = math.exp(-0.0805 * size.prod() / (surface * self.rt60_s)) if self.rt60_s else 0.0
        gains = reflection ** abs(cells).sum(1) / ranges
        early = ranges <= max(EARLY_S * speed, ranges.min())
        return origins[early], gains[early], -(flips * origins)[early] / ranges[early, None]

    def tail(self, speed: float) -> tuple[np.ndarray, np.ndarray]:
        """The same for the late ones."""
        return self._tail[0] * speed, self._tail[1] * math.sqrt(speed)

    @cached_property
    def _cells(self) -> np.ndarray:
        reach = np.ceil(EARLY_S * 360 / np.array(self.size_m)).astype(int)
        return np.indices(tuple(2 * reach + 1)).reshape(3, -1).T - reach

    @cached_property
    def _tail(self) -> tuple[np.ndarray, np.ndarray]:
        """Origins in seconds of travel, and gains for a unit speed of sound."""
        rng = np.random.default_rng(self.seed)
        times_s = np.arange(EARLY_S, self.rt60_s, 1 / TAIL_RAYS_PER_S)
        times_s += rng.random(len(times_s)) / TAIL_RAYS_PER_S
        directions = rng.standard_normal((len(times_s), 3))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        level = math.sqrt(4 * math.pi / math.prod(self.size_m) / TAIL_RAYS_PER_S)
        return directions * times_s[:, None], level * 10 ** (-3 * times_s / self.rt60_s) * rng.normal(size=len(times_s))

    def transfer(
        self, place: np.ndarray, origins: np.ndarray, gains: np.ndarray, speed: float, rate_hz: int, length: int
    ) -> np.ndarray:
        """One microphone's transfer function. On the ball, treble creeps round the surface and is shadowed."""
        ranges = np.linalg.norm(origins, axis=1)
        if not self.head_radius_m:
            paths = np.linalg.norm(origins - place, axis=1)
            return _impulses(paths / speed, gains * ranges / paths, rate_hz, length)
        cosine = np.clip(origins @ place / (ranges * np.linalg.norm(place)), -1, 1)
        angle, radius = np.arccos(cosine), self.head_radius_m
        around = np.where(cosine > 0, -cosine, angle - np.pi / 2)
        shadow = (1.05 + 0.95 * np.cos(1.2 * angle)) ** 0.75
        treble = _impulses((ranges + radius * around) / speed, gains * shadow, rate_hz, length)
        bass = _impulses((ranges - 1.5 * radius * cosine) / speed, gains, rate_hz, length)
        return treble + bass_share(np.fft.rfftfreq(length, 1 / rate_hz), radius / speed) * (bass - treble)


def _impulses(delays_s: np.ndarray, gains: np.ndarray, rate_hz: int, length: int) -> np.ndarray:
    fine = length * OVERSAMPLING
    whole, part = np.divmod((delays_s + MARGIN_S) * rate_hz * OVERSAMPLING, 1)
    train = np.bincount(np.r_[whole, whole + 1].astype(int), np.r_[gains * (1 - part), gains * part], fine)
    spectrum = np.fft.rfft(train, fine)[: length // 2 + 1]
    return spectrum * np.clip(np.linspace(16, 0, len(spectrum)), 0, 1)  # A soft edge keeps the ripples short.
