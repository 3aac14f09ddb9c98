"""The network and loop of Murray, Wermter and Erwin.

A 45-30-30-45 Elman network with one unit per 2 degrees sees two positions, 200 ms apart, and fires on the third of
a constant speed. If no output passes 0.9, the robot attends to the position that it heard. The 45 units count from the
first position in the direction of motion, which supplies the sign. Positions are in a frame that does not turn, as
in the paper's equation 9. The context layer is its equation 11:

    hidden(t) = σ(W_in input(t) + W_context context(t) + b),  context(t + 1) = hidden(t)
"""

import math
from collections.abc import Mapping

import numpy as np

from audioloc_ros.hearing.percept import STEP_S

UNITS, HIDDEN = 45, 30
UNIT_RAD = math.radians(2)
SPEEDS = 20
THRESHOLD = 0.9
SAMPLE_S = 0.2


def activations(weights: Mapping[str, np.ndarray], events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hidden and output activity for sequences (events, sequences) of input units, from an empty context layer."""
    hidden, context = [], np.zeros((events.shape[1], HIDDEN), np.float32)
    for units in events:
        context = _sigmoid(weights["input"][units] + context @ weights["context"] + weights["hidden_bias"])
        hidden.append(context)
    return np.array(hidden), _sigmoid(np.array(hidden) @ weights["output"] + weights["output_bias"])


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(values / 2)


def next_position(weights: Mapping[str, np.ndarray], before_rad: float, now_rad: float) -> float:
    """One turn of the paper's loop: where to attend after hearing these two positions."""
    first, second = round(before_rad / UNIT_RAD), round(now_rad / UNIT_RAD)
    if abs(second - first) >= UNITS:
        return now_rad
    outputs = activations(weights, np.array([[0], [abs(second - first)]]))[1][1, 0]
    if outputs.max() <= THRESHOLD:
        return now_rad
    return (first + math.copysign(outputs.argmax(), second - first)) * UNIT_RAD


class Murray:
    """Runs the loop on the newest bearing every 200 ms. It always predicts the next sample, whatever the lead."""

    def __init__(self, position_rad: float, weights: Mapping[str, np.ndarray]) -> None:
        self.position_rad = self._sampled_rad = self._next_rad = position_rad
        self.rate_rad_s, self.spread_rad = 0.0, 2 * UNIT_RAD
        self._weights = weights
        self._waited_s = 0.0

    def step(self, innovation_rad: float, strength: float) -> None:
        """See `Predictor`."""
        self.position_rad += innovation_rad if strength > 0 else 0.0
        self._waited_s += STEP_S
        if self._waited_s >= SAMPLE_S:
            self._waited_s -= SAMPLE_S
            self._next_rad = next_position(self._weights, self._sampled_rad, self.position_rad)
            self._sampled_rad, self.rate_rad_s = self.position_rad, (self._next_rad - self.position_rad) / SAMPLE_S

    def predict(self, lead_s: float) -> tuple[float, float]:
        """See `Predictor`. The paper gives no uncertainty, so this is the size of the predicted move."""
        return self._next_rad, UNIT_RAD + abs(self._next_rad - self.position_rad)
