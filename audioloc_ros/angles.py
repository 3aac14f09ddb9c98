"""Arithmetic on the circle."""

from math import pi, tau
from typing import Any, TypeVar

import numpy as np

Angle = TypeVar("Angle", bound=Any)


def wrap(angle_rad: Angle) -> Angle:
    """The same direction within [-pi, pi). Takes a number or an array."""
    return (angle_rad + pi) % tau - pi


def unit_vectors(azimuths_rad: Any, elevations_rad: Any) -> np.ndarray:
    """The x, y and z of those directions, along a new first axis."""
    level = np.cos(elevations_rad)
    return np.array(
        np.broadcast_arrays(level * np.cos(azimuths_rad), level * np.sin(azimuths_rad), np.sin(elevations_rad))
    )
