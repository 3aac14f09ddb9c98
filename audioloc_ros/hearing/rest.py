"""While nothing has stood out from the background for a second, the network need not run.

A step stands out if the mean of P / N, its power over the background's, is high in the whole band or in any part.
"""

import numpy as np

from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.hearing.stft import Block
from audioloc_ros.hearing.tuning import TUNING

PARTS = 14

_PARTS = np.eye(PARTS).repeat(len(FREQUENCIES_HZ) // PARTS, 0) * PARTS / TUNING.waking_part
_SHARES = (np.c_[_PARTS, np.full(len(_PARTS), 1 / TUNING.waking_whole)] / (2 * len(_PARTS))).astype(np.float32)


class Rest:
    """Counts the steps since one stood out."""

    def __init__(self) -> None:
        self._quiet_steps = 0

    def awake(self, block: Block) -> list[bool]:
        """For each step."""
        sound = block.sound.mean_power
        power = (sound[:, :1] + sound[:, 1:]) / (block.noise.mean_power + np.float32(1e-6))
        found = []
        for highest in (power @ _SHARES).max((1, 2)).tolist():
            self._quiet_steps = 0 if highest > 1 else self._quiet_steps + 1
            found.append(self._quiet_steps < TUNING.resting_steps)
        return found
