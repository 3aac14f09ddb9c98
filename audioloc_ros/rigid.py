"""Rotations as unit quaternions (x, y, z, w), and rigid motions. Plain floats: NumPy and SciPy cost more per call."""

import math
from typing import NamedTuple

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

ORIGIN: Vector = (0.0, 0.0, 0.0)
UP: Vector = (0.0, 0.0, 1.0)
DOWN: Vector = (0.0, 0.0, -1.0)
LEVEL: Quaternion = (0.0, 0.0, 0.0, 1.0)


def about_z(angle_rad: float) -> Quaternion:
    """A turn to the left."""
    return 0.0, 0.0, math.sin(angle_rad / 2), math.cos(angle_rad / 2)


def pitched_up(angle_rad: float) -> Quaternion:
    """A tilt that raises the x axis."""
    return 0.0, -math.sin(angle_rad / 2), 0.0, math.cos(angle_rad / 2)


def toward(azimuth_rad: float, elevation_rad: float = 0.0) -> Vector:
    """The unit vector in that direction."""
    level = math.cos(elevation_rad)
    return level * math.cos(azimuth_rad), level * math.sin(azimuth_rad), math.sin(elevation_rad)


def angles_of(vector: Vector) -> tuple[float, float]:
    """Its azimuth and elevation."""
    x, y, z = vector
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


def inverse(q: Quaternion) -> Quaternion:
    """The rotation that undoes it."""
    return -q[0], -q[1], -q[2], q[3]


def product(p: Quaternion, q: Quaternion) -> Quaternion:
    """Hamilton's: q, and then p."""
    (a, b, c, d), (x, y, z, w) = p, q
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )


def rotated(q: Quaternion, vector: Vector) -> Vector:
    """q v q*."""
    return product(product(q, (*vector, 0.0)), inverse(q))[:3]


def angle_between(p: Quaternion, q: Quaternion) -> float:
    """The size of the rotation from one to the other."""
    x, y, z, w = product(inverse(p), q)
    return 2 * math.atan2(math.hypot(x, y, z), abs(w))


def slerp(p: Quaternion, q: Quaternion, share: float) -> Quaternion:
    """p (p* q)^share, the short way round. A share above 1 extrapolates."""
    x, y, z, w = product(inverse(p), q)
    if not (sine := math.hypot(x, y, z)):
        return p
    half_rad = share * math.copysign(math.atan2(sine, abs(w)), w)
    scale = math.sin(half_rad) / sine
    return product(p, (scale * x, scale * y, scale * z, math.cos(half_rad)))


class Rigid(NamedTuple):
    """A child frame's place and rotation in its parent."""

    origin_m: Vector = ORIGIN
    rotation: Quaternion = LEVEL

    def apply(self, point_m: Vector) -> Vector:
        """A point of the child's, in the parent."""
        (x, y, z), (a, b, c) = rotated(self.rotation, point_m), self.origin_m
        return x + a, y + b, z + c

    def compose(self, child: "Rigid") -> "Rigid":
        """A frame that is given in the child, in the parent."""
        return Rigid(self.apply(child.origin_m), product(self.rotation, child.rotation))

    def inverted(self) -> "Rigid":
        """The parent in the child."""
        back, (x, y, z) = inverse(self.rotation), self.origin_m
        return Rigid(rotated(back, (-x, -y, -z)), back)

    def blend(self, other: "Rigid", share: float) -> "Rigid":
        """That share of the way to the other."""
        x, y, z = (a + share * (b - a) for a, b in zip(self.origin_m, other.origin_m, strict=True))
        return Rigid((x, y, z), slerp(self.rotation, other.rotation, share))
