"""A first-order recursion over the steps, which goes on from one block to the next."""

from typing import Any

import numpy as np


class LeakySum:
    """y(t) = keep(t) · y(t − 1) + add(t), from 0."""

    def __init__(self) -> None:
        self._last: Any = 0

    def __call__(self, keep: Any, add: np.ndarray) -> np.ndarray:
        """Each step's y, written over `add`."""
        last = self._last
        for share, row in zip(keep, add, strict=True):
            last = np.add(row, share * last, row)
        self._last = last.copy()
        return add
