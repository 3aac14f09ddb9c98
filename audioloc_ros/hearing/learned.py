"""The default estimator: phases weighted by a network, steered onto the map, and filtered over time."""

from collections import defaultdict

import numpy as np

from audioloc_ros.hearing.doa_filter import DoaFilter, likelihoods
from audioloc_ros.hearing.elevation import ElevationFilter
from audioloc_ros.hearing.features import Features
from audioloc_ros.hearing.geometry import Geometry
from audioloc_ros.hearing.geometry_check import GeometryCheck
from audioloc_ros.hearing.leaky import LeakySum
from audioloc_ros.hearing.mask_network import fixed_point, forward
from audioloc_ros.hearing.mounting import MountingTest
from audioloc_ros.hearing.overshoot import TOO_WIDE, Overshoot
from audioloc_ros.hearing.peaks import SourcePicker
from audioloc_ros.hearing.percept import Finding
from audioloc_ros.hearing.srp import Srp
from audioloc_ros.hearing.stft import Block
from audioloc_ros.hearing.tuning import TUNING
from audioloc_ros.weights import shipped_weights


class LearnedEstimator:
    """Holds the state of each part; `estimate` reads as the method."""

    def __init__(self, geometry: Geometry) -> None:
        self._weights = fixed_point(shipped_weights("hearing"))
        self._features = Features(geometry)
        self._srp = Srp(geometry, whitened=True)
        self._belief = DoaFilter(geometry)
        self._picker = SourcePicker(geometry)
        self._overshoot = None if geometry.broadside_rad is None else Overshoot(geometry)
        self._mounting = MountingTest(geometry)
        self._check = GeometryCheck(self._srp) if len(geometry.pairs) > 1 else None
        self._elevations = ElevationFilter(geometry, self._srp) if geometry.dimensions > 1 else None
        self._memories = defaultdict[int, LeakySum](LeakySum)

    def estimate(self, block: Block) -> list[Finding]:
        """Each step's map, bin weights and sources."""
        features, whitened, scales = self._features.of(block.spectra, block.sound, block.noise)
        masks = forward(np, self._weights, features, self._memories.__getitem__)
        scales *= masks.weights[:, :, None]
        whitened *= scales
        phases = whitened[:, 0] + whitened[:, 1]
        phases.real -= masks.pull[:, None]
        correlations = self._srp.correlations(phases)
        maps = self._srp.maps(correlations)
        masks = masks.given(np, maps.max((1, 2)))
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
            self._elevations.mark(correlations, sources)
        return list(map(Finding, maps, masks.weights, sources, solid, misfits))
