"""The network that says which bins hold speech, which to steer by, and what kind of moment this is.

Two layers look at each bin alone. Their activity, pooled in bands, and the whole log spectrum feed gated linear
recurrent layers, h(t) = k h(t − 1) + (1 − k) c, whose gate k and candidate c depend on the input alone (minGRU). Those
set the weights of the last per-bin layer. The same function runs in NumPy on the robot and in JAX for training.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from audioloc_ros.hearing.features import FEATURES, SPECTRUM
from audioloc_ros.hearing.percept import FRAMES_PER_STEP, FREQUENCIES_HZ

BANDS = 16
ROWS = FRAMES_PER_STEP + 2  # of the last per-bin layer: each frame's weights, the pull, and the speech mask
STEP_OUTPUTS = 5
MAX_WEIGHT = 4.0
INPUT_BITS, WEIGHT_BITS = 6, 9  # after the point, which leaves float32 exact up to 512
MAX_KEEP = 0.98  # No memory is longer than the examples that it was trained on.


class Design(NamedTuple):
    """The network's size."""

    width: int = 16  # of the per-bin layers
    context: int = 128  # of the recurrent ones
    depth: int = 2

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of every array of weights."""
        width, context, depth = self
        dense = {"pooled": (width * BANDS + len(FREQUENCIES_HZ), context)}
        for layer in range(depth):
            dense |= {f"gates_{layer}": (context, 2 * context), f"mix_{layer}": (2 * context, context)}
        dense["out"] = context, ROWS * (width + BANDS) + STEP_OUTPUTS
        biases = {f"{name}_bias": shape[1:] for name, shape in dense.items()}
        return {"bin_1": (width, FEATURES), "bin_2": (width, width), **dense, **biases}


class Masks(NamedTuple):
    """The network's outputs, by step. From `speech_mask` on they lie between 0 and 1."""

    weights: Any  # (steps, frames, bins): how far each phase is trusted to be the followed source's direct sound
    pull: Any  # (steps, bins): how much of the weighted phases' real part is reverberation's pull toward broadside
    speech_mask: Any  # (steps, bins): that speech is most of the bin's power
    activity: Any  # that a source is audible
    speech: Any  # that the source to follow is speech
    switch: Any  # that it is a new one
    clutter: Any  # that this step's evidence is about something else
    by_map: Any  # how far the map is to decide `activity`

    def given(self, xp: Any, peaks: Any) -> "Masks":
        """With the odds for a source multiplied by ((1 + p) / 4) ^ (4 by_map), for the peak p of the map."""
        support = self.activity * (0.25 + 0.25 * xp.maximum(peaks, 0)) ** (4 * self.by_map)
        return self._replace(activity=support / (support + (1.000001 - self.activity)))


_places = np.sqrt(FREQUENCIES_HZ)
_centres = np.linspace(_places[0], _places[-1], BANDS)
_SPREAD = np.array([np.interp(_places, _centres, row) for row in np.eye(BANDS)], np.float32)
_POOL = np.ascontiguousarray((_SPREAD / _SPREAD.sum(1, keepdims=True)).T)


def fixed_point(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The weights for NumPy.

    With its weights and inputs in fixed point, a dense layer's sums are exact in float32, in any order. So one large
    product over many steps, which is several times quicker, gives the same bits as one step at a time.
    """
    return {name: _rounded(each, WEIGHT_BITS) if f"{name}_bias" in weights else each for name, each in weights.items()}


def _rounded(values: np.ndarray, bits: int) -> np.ndarray:
    shift = np.float32(1.5 * 2 ** (23 - bits))  # Beside this, float32 has only that many bits after the point.
    values = values + shift
    values -= shift
    return values


def forward(xp: Any, weights: Mapping[str, Any], features: Any, memory: Callable[[int], Any]) -> Masks:
    """Run on features (steps, FEATURES, bins). `memory(layer)` is that layer's `LeakySum`."""

    def dense(name: str, inputs: Any) -> Any:
        return (_rounded(inputs, INPUT_BITS) if xp is np else inputs) @ weights[name] + weights[f"{name}_bias"]

    def sigmoid(logits: Any) -> Any:
        odds = xp.tanh(logits)
        odds += 1
        odds *= 0.5
        return odds

    def rectified(values: Any) -> Any:
        # NumPy compares with an array faster than with a number.
        return np.maximum(values, np.zeros_like(values[0]), out=values) if xp is np else xp.where(values > 0, values, 0)

    steps, (width, _), (context,) = len(features), weights["bin_2"].shape, weights["pooled_bias"].shape
    bins = rectified(weights["bin_2"] @ rectified(weights["bin_1"] @ features))
    pooled = [(bins @ _POOL).reshape(steps, -1), 0.5 * features[:, SPECTRUM] + 0.5]
    state = rectified(dense("pooled", xp.concatenate(pooled, axis=1)))
    for layer in range(sum(name.startswith("mix") for name in weights) // 2):
        gates = dense(f"gates_{layer}", state)
        keep = MAX_KEEP * sigmoid(gates[:, :context])
        past = memory(layer)(keep, (1 - keep) * gates[:, context:])
        state = state + rectified(dense(f"mix_{layer}", xp.concatenate([state, past], axis=1)))
    out = dense("out", state)
    last = out[:, :-STEP_OUTPUTS].reshape(steps, ROWS, -1)
    rows = sigmoid(last[..., :width] @ bins + last[..., width:] @ _SPREAD)
    trust = MAX_WEIGHT * rows[:, :FRAMES_PER_STEP]
    pull = (rows[:, -2] - 0.5) * (trust[:, 0] + trust[:, 1])
    return Masks(trust, pull, rows[:, -1], *sigmoid(out[:, -STEP_OUTPUTS:]).T)
