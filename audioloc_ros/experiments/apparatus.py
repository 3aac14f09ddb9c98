"""A small loudspeaker on a turntable, in a room that may have a curved screen: what both papers' experiments use.

The cone is a piston of radius a in a box, which sends 2 J₁(k a sin ψ) / (k a sin ψ) at the angle ψ off its axis, and
the box shades the back as a ball does (Brown and Duda). The screen reflects by Kirchhoff's integral,

    p = j k / 4π · ∫ R (cos α + cos β) exp(−j k (r₁ + r₂)) / (r₁ r₂) dS,    α and β from the normal

Neither paper gives these sizes. They are a desktop loudspeaker's and a board's, set before any score was seen.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import j1

from audioloc_ros.angles import unit_vectors
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.rigid import UP, toward
from audioloc_ros.simulation import sounds
from audioloc_ros.simulation.room import Room

SOUNDS = {"noise": sounds.hiss, "voice": sounds.voice}
CONE_RADIUS_M, BOX_RADIUS_M = 0.025, 0.06
PASSED_HZ = (150, 10000)
NODES_HZ = np.array([250, 1000, 2500, 5000, 9000])  # The pattern is interpolated between these.
SCREEN_GAP_M, SCREEN_HEIGHT_M, SCREEN_REFLECTION = 0.3, 0.8, 0.8  # behind the track; centred on the microphones; R
PATCH_M = 0.015


@dataclass(frozen=True)
class Apparatus:
    """The microphones stand at the room's `head_m`, and the loudspeaker's axis `distance_m` from them."""

    room: Room
    distance_m: float
    cone_m: float = 0.0  # ahead of the axis that it turns on
    screen: bool = False  # round the front half
    sound: str = "noise"

    def response(self, geometry: Geometry, azimuth_rad: float, facing_rad: float, rate_hz: int) -> np.ndarray:
        """The impulse response (samples, channels), with the loudspeaker turned that far away from the microphones."""
        room, speed, aim = self.room, geometry.sound_speed_m_s, np.array(toward(azimuth_rad + math.pi + facing_rad))
        cone = self.distance_m * np.array(toward(azimuth_rad)) + self.cone_m * aim
        origins, gains, leaving = room.images(cone + room.head_m, speed)
        if self.screen:
            reflected = np.linalg.norm(origins, axis=1) > np.linalg.norm(cone) + 1e-6
            gains = gains * ~(reflected & (self._blocks(cone, leaving) | self._blocks(0 * cone, origins)))
        tail_origins, tail_gains = room.tail(speed)
        diffuse = np.sqrt(np.square(_pattern(np.linspace(-1, 1, 200), speed)).mean(1, keepdims=True))
        origins, gains = (
            np.r_[origins, tail_origins],
            np.c_[gains * _pattern(leaving @ aim, speed), tail_gains * diffuse],
        )

        length = 256 * math.ceil((room.rt60_s + 0.08) * rate_hz / 256)
        hertz = np.fft.rfftfreq(length, 1 / rate_hz)
        shares = np.array([np.interp(hertz, NODES_HZ, row) for row in np.eye(len(NODES_HZ))])

        def heard(place: np.ndarray, origins: np.ndarray, gains: np.ndarray) -> np.ndarray:
            return (shares * [room.transfer(place, origins, row, speed, rate_hz, length) for row in gains]).sum(0)

        spectra = np.array([heard(place, origins, gains) for place in geometry.points_m])
        for spectrum, place in zip(spectra, geometry.points_m, strict=True) if self.screen else ():
            spectrum += 0.5j * hertz / speed * heard(0 * place, *self._patches(cone, aim, place, speed))
        spectra *= hertz**2 / np.hypot(hertz**2, PASSED_HZ[0] ** 2) / np.hypot(1, (hertz / PASSED_HZ[1]) ** 8)
        return np.fft.irfft(spectra, length).T.astype(np.float32)

    def _patches(self, cone: np.ndarray, aim: np.ndarray, place: np.ndarray, speed: float) -> tuple[np.ndarray, ...]:
        """The screen as rays: origins as far off as their paths to that microphone are long, and their gains."""
        radius_m = self.distance_m + SCREEN_GAP_M
        around_rad = np.arange(-math.pi / 2, math.pi / 2, PATCH_M / radius_m)
        heights_m = np.arange(PATCH_M / 2, SCREEN_HEIGHT_M / 2, PATCH_M)  # The lower half is the same.
        outward = unit_vectors(around_rad, 0.0).T.repeat(len(heights_m), 0)
        patches = radius_m * outward + np.outer(np.tile(heights_m, len(around_rad)), UP)
        legs = np.array([patches - cone, patches - place])
        lengths = np.linalg.norm(legs, axis=2)
        legs /= lengths[..., None]
        gains = 2 * PATCH_M**2 * SCREEN_REFLECTION * (legs * outward).sum((0, 2)) / lengths.prod(0)
        return np.outer(lengths.sum(0), UP), gains * _pattern(legs[0] @ aim, speed)

    def _blocks(self, start: np.ndarray, ways: np.ndarray) -> np.ndarray:
        """Which rays from that point meet the screen."""
        level, along = np.square(ways[:, :2]).sum(1) + 1e-12, ways @ start
        reach = np.sqrt(along**2 + level * ((self.distance_m + SCREEN_GAP_M) ** 2 - start @ start))
        x, _, z = (start + ways * ((reach - along) / level)[:, None]).T
        return (x > 0) & (abs(z) < SCREEN_HEIGHT_M / 2)


def _pattern(cosines: np.ndarray, speed: float) -> np.ndarray:
    """The amplitude at each of `NODES_HZ`, against that on the axis."""
    k, off_rad = 2 * np.pi * NODES_HZ[:, None] / speed, np.arccos(cosines.clip(-1, 1))
    x = k * CONE_RADIUS_M * np.sin(np.minimum(off_rad, np.pi / 2)) + 1e-9
    shade, size = 1.05 + 0.95 * np.cos(1.2 * off_rad), k * BOX_RADIUS_M / 2
    return 2 * j1(x) / x * np.hypot(1, shade * size) / np.hypot(1, 2 * size)
