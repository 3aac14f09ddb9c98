"""The size of complex numbers."""

import numpy as np


def squared(values: np.ndarray) -> np.ndarray:
    """|x|², with no root taken."""
    return np.square(values.real) + np.square(values.imag)
