"""The default estimator: phases weighted by a network, steered onto the map, and filtered over time."""

from collections import defaultdict
from itertools import groupby

import numpy as np

from audioloc_ros.hearing.doa_filter import DoaFilter, likelihoods
from audioloc_ros.hearing.elevation import ElevationFilter
from audioloc_ros.hearing.features import Features
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.geometry_check import GeometryCheck
from audioloc_ros.hearing.leaky import LeakySum
from audioloc_ros.hearing.mask_network import fixed_point, forward
from audioloc_ros.hearing.mounting import MountingTest
from audioloc_ros.hearing.opening import ChanceTest
from audioloc_ros.hearing.overshoot import TOO_WIDE, Overshoot
from audioloc_ros.hearing.peaks import SourcePicker
from audioloc_ros.hearing.percept import FRAMES_PER_STEP, FREQUENCIES_HZ, Finding
from audioloc_ros.hearing.rest import Rest
from audioloc_ros.hearing.srp import Srp
from audioloc_ros.hearing.stft import Block
from audioloc_ros.hearing.tuning import TUNING
from audioloc_ros.weights import shipped_weights


class LearnedEstimator:
    """Holds the state of each part; `_find` reads as the method."""

    def __init__(self, geometry: Geometry) -> None:
        self._geometry, self._rest = geometry, Rest()
        blank = (
            np.zeros(len(geometry.grid_rad), np.float32),
            np.zeros((FRAMES_PER_STEP, len(FREQUENCIES_HZ)), np.float32),
        )
        self._resting = Finding(*blank, [])
        self._weights = fixed_point(shipped_weights("hearing"))
        self._features = Features(geometry)
        self._srp = Srp(geometry, whitened=True)
        self._chance = ChanceTest(self._srp)
        self._belief = DoaFilter(geometry)
        self._picker = SourcePicker(geometry)
        self._overshoot = None if geometry.broadside_rad is None else Overshoot(geometry)
        self._mounting = MountingTest(geometry)
        self._check = GeometryCheck(self._srp) if len(geometry.pairs) > 1 else None
        self._elevations = ElevationFilter(geometry, self._srp) if geometry.dimensions > 1 else None
        self._memories = defaultdict[int, LeakySum](LeakySum)

    def estimate(self, block: Block) -> list[Finding]:
        """Each step's map, bin weights and sources."""
        findings: list[Finding] = []
        for awake, run in groupby(self._rest.awake(block)):
            start, end = len(findings), len(findings) + len(list(run))
            if awake:
                findings += self._find(block.part(start, end, (), self._geometry))
            else:
                findings += [self._resting._replace(sources=[]) for _ in range(start, end)]
        return findings

    def _find(self, block: Block) -> list[Finding]:
        features, whitened, scales = self._features.of(block.spectra, block.sound, block.noise)
        masks = forward(np, self._weights, features, self._memories.__getitem__)
        opening, support = ~block.noise.mean_power.any((1, 2)), np.ones_like(masks.activity)
        plain = opening & (np.arange(len(support)) < TUNING.clip_steps - self._chance.steps)
        if opening.any():
            support = np.where(opening, self._chance.support(whitened * scales), support)
            # The network trusts onsets, and a short clip of a buzz has none, so there every bin gets some weight.
            masks.weights[:] += (TUNING.plain_weight * plain * support * (1 - masks.speech))[:, None, None]
        scales *= masks.weights[:, :, None]
        whitened *= scales
        phases = whitened[:, 0] + whitened[:, 1]
        phases.real -= masks.pull[:, None]
        correlations = self._srp.correlations(phases)
        maps = self._srp.maps(correlations)
        masks = masks.given(np, maps.max((1, 2)))
        masks = masks._replace(activity=masks.activity * support)
        active = masks.activity > TUNING.active
        maps, solid = self._mounting.choose(maps, block.sound.power, masks.weights, active)
        likelihood = likelihoods(np, maps)
        beliefs = self._belief.update(likelihood, masks, block.turns_rad)
        sources = self._picker.pick(maps, likelihood, beliefs, masks, block)
        misfits = self._check.misfits(correlations, maps) if self._check else [""] * len(maps)
        if self._overshoot:
            for step in self._overshoot.overrule(phases, maps, active, sources):
                misfits[step] = misfits[step] or ("" if solid[step] else TOO_WIDE)
        if self._elevations:
            self._elevations.mark(correlations, sources, block.tilting)
        self._resting = self._resting._replace(solid_head=solid[-1], misfit=misfits[-1])
        return list(map(Finding, maps, masks.weights, sources, solid, misfits, plain.tolist()))
