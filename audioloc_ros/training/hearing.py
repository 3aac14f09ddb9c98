"""Trains the hearing network end to end: through the steering and the Bayesian filter, on the true azimuth."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from audioloc_ros.hearing.doa_filter import MOTION, PRIOR, REACH, likelihoods, update_terms
from audioloc_ros.hearing.mask_network import BANDS, ROWS, STEP_OUTPUTS, Design, forward
from audioloc_ros.hearing.percept import FREQUENCIES_HZ
from audioloc_ros.training.corpus import Corpus
from audioloc_ros.training.descent import Weights, optimise
from audioloc_ros.training.hearing_labels import PHASE_QUANTUM, QUANTUM, Example
from audioloc_ros.training.hearing_scenes import MOUNTINGS, RandomScene
from audioloc_ros.training.renderer import Mounting, srp_of

SHIPPED = Design()
BATCH = 8
RATE, WARM_UP, DECAY_SHARE = 3e-3, 150, 0.35  # The rate rises for that many updates, holds, and falls linearly to 0.
FIRST_SCENES, KEPT_SCENES, UPDATES_PER_SCENE = 150, 1300, 4  # Each example is used about 11 times, and then replaced.
# How well each cell of the map answers a source that is some quarters of a degree past the first cell.
_MISSES_DEG = (np.arange(360) - np.arange(1440)[:, None] / 4 + 180) % 360 - 180
_HITS: Any = sum(share * np.exp(-0.5 * (_MISSES_DEG / width) ** 2) for share, width in ((1, 1.2), (0.1, 3), (0.01, 8)))
_HITS = np.where(_HITS > 1e-9, _HITS, 0).astype(np.float32)


def train(
    folder: Path,
    seed: int,
    updates: int,
    report: Callable[[float], None],
    checkpoint: Path | None = None,
    design: Design = SHIPPED,
) -> Weights:
    """Weights for `hearing.mask_network`. Every draw is seeded by its own number, so a checkpoint resumes exactly."""
    corpus, scenes = Corpus(folder, np.random.default_rng(seed)), dict[int, tuple[Mounting, list[Example]]]()

    def batch(update: int) -> list[tuple[Any, ...]]:
        rng, newest = np.random.default_rng([seed, 1, update]), FIRST_SCENES + update // UPDATES_PER_SCENE
        scenes.pop(newest - KEPT_SCENES - 1, None)
        parts = []
        for number in rng.integers(max(newest - KEPT_SCENES, 0), newest, BATCH).tolist():
            if number not in scenes:
                scenes[number] = random_scene(corpus, np.random.default_rng([seed, 2, number]))
            mounting, examples = scenes[number]
            parts.append((steering(mounting), examples[rng.integers(len(examples))]))
        return parts

    def rate(update: Any) -> Any:
        return RATE * jnp.minimum((update + 1) / WARM_UP, (updates - update) / (DECAY_SHARE * updates)).clip(0, 1)

    rule = optax.adamw(rate, b2=0.99, weight_decay=0.03)
    return optimise(_loss, _initial(design, np.random.default_rng(seed)), batch, updates, rule, report, checkpoint)


def random_scene(corpus: Corpus, rng: np.random.Generator) -> tuple[Mounting, list[Example]]:
    """A mounting, and the examples of a scene with it."""
    odds = np.array(list(MOUNTINGS.values()))
    mounting = list(MOUNTINGS)[rng.choice(len(odds), p=odds / odds.sum())]
    return mounting, RandomScene(corpus, mounting, rng).examples()


class Steering(NamedTuple):
    """The arrays of `Srp`, for JAX."""

    to_nodes: Any  # (pairs, 2 × bins, nodes)
    to_layers: Any
    to_lags: Any
    lag_of: Any
    grid_deg: Any
    elevations_deg: Any


@cache
def steering(mounting: Mounting) -> Steering:
    """On a head, that of the map for a head."""
    geometry, srp = mounting.geometry, srp_of(mounting.geometry)
    units = np.multiply.outer([1, 1j], np.eye(len(FREQUENCIES_HZ))).reshape(-1, 1, len(FREQUENCIES_HZ))
    to_nodes = srp.correlations(units.repeat(len(geometry.pairs), 1).astype(np.complex64)).transpose(1, 0, 2)
    to_nodes = to_nodes[..., : len(srp.to_lags)] if mounting.between == "air" else to_nodes[..., -len(srp.to_lags) :]
    angles_deg = np.degrees(geometry.grid_rad), np.degrees(srp.elevations_rad)
    return Steering(*map(jnp.asarray, (to_nodes, srp.to_layers(), srp.to_lags, srp.lag_of, *angles_deg)))


def _initial(design: Design, rng: np.random.Generator) -> Weights:
    weights = {
        name: rng.normal(0, (2 / shape[name.startswith("bin")]) ** 0.5, shape) if len(shape) == 2 else np.zeros(shape)
        for name, shape in design.shapes().items()
    }
    weights["pooled"] *= 0.5
    weights["out"] *= 0.03
    last = weights["out_bias"][:-STEP_OUTPUTS].reshape(ROWS, -1)
    last[:, :-BANDS], last[:-2, -BANDS:] = rng.normal(0, 0.1, (ROWS, design.width)), -1.8
    last[-2] = 0
    weights["out_bias"][-3:] = -1.5, -0.5, -0.5
    for layer in range(design.depth):
        weights[f"gates_{layer}"] *= 0.3
        weights[f"mix_{layer}"] *= 0.5
        weights[f"gates_{layer}_bias"][: design.context] = np.linspace(-0.5, 2, design.context)
    return {name: values.astype(np.float32) for name, values in weights.items()}


def _leaky_sum(keep: Any, add: Any) -> Any:
    return jax.lax.scan(lambda state, step: (step[0] * state + step[1],) * 2, jnp.zeros_like(add[0]), (keep, add))[1]


def _loss(*arguments: Any) -> Any:
    return losses(*arguments) @ jnp.array([1, 0.4, 0.6, 2.5, 2, 0.6])


def losses(weights: Weights, steering: Steering, scene: Example) -> Any:
    """Cross-entropies: of the belief, each step's map, the activity, `speech`, the speech mask and the elevation."""
    masks = forward(jnp, weights, scene.features * np.float32(QUANTUM), lambda _: _leaky_sum)
    (steps, _, pairs, _, _), cells = scene.phases.shape, len(steering.grid_deg)
    trust = masks.weights[:, :, None, None] * PHASE_QUANTUM
    weighted = scene.phases[:, 0] * trust[:, 0] + scene.phases[:, 1] * trust[:, 1]
    weighted -= masks.pull[:, None, None] * np.array([[1], [0]], np.float32)
    correlations = jnp.einsum("spb,pbn->spn", weighted.reshape(steps, pairs, -1), steering.to_nodes)
    maps = jnp.tensordot(correlations.reshape(steps, -1), steering.to_layers, 1).max(1)
    masks, likelihood = masks.given(jnp, maps.max(1)), likelihoods(jnp, maps)

    def advance(belief: Any, terms: Any) -> Any:
        padded = jnp.pad(belief, ((0, 0), (REACH, REACH)), "wrap" if cells == 360 else "reflect")
        near = jnp.stack([padded[:, at : at + cells] for at in range(2 * REACH + 1)], 1).reshape(-1, cells)
        belief = terms[0] * (MOTION @ near + terms[1])
        belief /= belief.sum()
        return belief, belief.sum(0)

    beliefs = jax.lax.scan(advance, jnp.tile(PRIOR / cells, cells), update_terms(likelihood, masks))[1]
    quarters = jnp.rint(4 * (scene.azimuths_deg - steering.grid_deg[0])).astype(int) % 1440
    hits = jnp.asarray(_HITS[:, :cells])[quarters]

    def surprise(odds: Any, wanted: Any) -> Any:
        found = (odds * (hits * wanted[..., None]).max(1)).sum(1)
        return -(scene.importance * wanted.any(1) * jnp.log(found + 2e-5)).mean()

    def mistake(odds: Any, yes: Any, no: Any) -> Any:
        return -(yes * jnp.log(odds + 1e-5) + no * jnp.log(1.00001 - odds)).mean()

    audible, share = scene.audible.any(1), scene.speech_share / 255
    # Lulls are short in these scenes and long in life, so they count more, and what sounds in them is no speech.
    other, lull = scene.followed.any(1) & ~scene.speech, scene.quiet & ~scene.followed.any(1)
    return jnp.array(
        [
            surprise(beliefs, scene.followed),
            surprise(likelihood, scene.audible),
            mistake(masks.activity, jnp.maximum(scene.importance, 1) * audible, 1.0 * scene.quiet + lull),
            mistake(masks.speech, scene.speech * jnp.where(audible, 1, 0.3), other + 0.4 * lull),
            mistake(masks.speech_mask, share, 1 - share),
            _elevation_loss(correlations, steering, (quarters[:, 0] + 2) // 4 % 360, scene) if pairs > 1 else 0.0,
        ]
    )


def _elevation_loss(correlations: Any, steering: Steering, cells: Any, scene: Example) -> Any:
    """The fine search at the true azimuth, summed over the last steps from that place."""
    steps, truth_deg = len(cells), scene.elevations_deg[:, 0]
    lags, by_lag = steering.lag_of[cells], (correlations @ steering.to_lags).reshape(steps, -1)
    profiles = jnp.take_along_axis(by_lag, lags.reshape(steps, -1), 1).reshape(lags.shape).sum(1)
    alone = scene.audible[:, 0] & ~scene.followed[:, 1]
    sums = _leaky_sum(0.9 * (truth_deg == jnp.roll(truth_deg, 1)), 0.5 * profiles * alone[:, None])
    misses = (steering.elevations_deg - truth_deg[:, None]) ** 2
    found = likelihoods(jnp, sums) * (jnp.exp(-misses / 8) + 0.1 * jnp.exp(-misses / 72))
    return -(scene.importance * alone * jnp.log(found.sum(1) + 1e-3)).mean()
