"""The cerebellum stage: it corrects each bearing by the models of the present context, and learns from trials."""

import math
from functools import lru_cache
from operator import attrgetter

from audioloc_ros.cerebellum.bank import Bank, Trial
from audioloc_ros.cerebellum.baxendale import ParallelModels
from audioloc_ros.cerebellum.learner import Learner
from audioloc_ros.cerebellum.manifold import manifold_of
from audioloc_ros.cerebellum.mosaic import Mosaic
from audioloc_ros.cerebellum.segment import Segmenter
from audioloc_ros.cerebellum.settings import MAX_CONTEXTS, CerebellumSettings
from audioloc_ros.cerebellum.untaught_head import UntaughtHead
from audioloc_ros.continuity import went_back
from audioloc_ros.hearing.overshoot import TOO_WIDE
from audioloc_ros.hearing.percept import Percept, Source

ResponsibilityEstimator = Mosaic | ParallelModels
ESTIMATORS: dict[str, type[ResponsibilityEstimator]] = {"mosaic": Mosaic, "baxendale": ParallelModels}

# Copies through these keep every field, at a fraction of the cost of `dataclasses.replace`.
_PERCEPT_FIELDS, _SOURCE_FIELDS = attrgetter(*Percept.__match_args__), attrgetter(*Source.__match_args__)
_untaught_head = lru_cache(maxsize=8)(UntaughtHead)


class Cerebellum:
    """With no models it corrects only for a solid head. `bank` is replaced as it learns, or by others."""

    segmenter: Segmenter  # from the first step on; a new one whenever the hearing changes or time goes back

    def __init__(self, settings: CerebellumSettings, bank: Bank | None = None) -> None:
        self.settings, self.bank, self.learner = settings, bank or Bank(), Learner()
        self.time_s = -math.inf
        self._estimator: ResponsibilityEstimator | None = None
        self._hearing: tuple = ()
        self._fitted: Bank | None = None

    def step(self, percept: Percept) -> Percept:
        """The step with its sources and map corrected. Raises InputError if the bank was taught with other hearing."""
        if self._hearing != (percept.geometry, percept.method) or went_back(self.time_s, percept.time_s):
            self._restart(percept)
        self.time_s, estimator = percept.time_s, self._refit()
        segment = self.segmenter.add(percept) if percept.sources else None
        corrected = Percept(*_PERCEPT_FIELDS(percept))
        corrected.spectrum, head = None, _untaught_head(self.segmenter.manifold) if percept.solid_head else None
        if estimator is not None:
            if segment is not None:
                estimator.observe(segment, head)
            corrected.context, corrected.responsibilities = estimator.context, estimator.responsibilities
            if estimator.context and percept.warning == TOO_WIDE:
                corrected.warning = ""
        if correction := estimator or head:
            corrected.sources = [self._corrected(source, correction) for source in percept.sources]
            if segment and estimator and estimator.behind_echo_rad is not None:
                corrected.sources = [self._behind_echoes(corrected.sources, estimator.behind_echo_rad)]
            pin = (percept.sources[0].instant_rad, corrected.sources[0].instant_rad) if percept.sources else None
            corrected.map = self.segmenter.manifold.warped(percept.map, correction.map_rad, pin)
        return corrected

    def learn(self, trial: Trial) -> None:
        """Take a teacher's evidence on the context, and learn the trial as far as the settings allow."""
        estimator = self._refit()
        attribution = estimator.attribute(trial) if estimator else None
        if self.settings.learn and self.settings.context:
            self.learn_into(self.settings.context, [trial])
        elif self.settings.learn:
            self.bank = self.learner.learn(self.bank, trial, attribution, self.settings.max_contexts)

    def learn_into(self, name: str, trials: list[Trial], swept: bool = False) -> None:
        """Teach that context, unless it is frozen or there is no room for it."""
        contexts = self.bank.contexts
        if not contexts[name].frozen if name in contexts else len(contexts) < MAX_CONTEXTS:
            self.bank = self.bank.taught(name, trials, swept)

    def _restart(self, percept: Percept) -> None:
        geometry = percept.geometry
        self.bank = self.bank.for_hearing(geometry.positions_m, percept.method)
        if self._hearing != (geometry, percept.method):
            self._hearing, self.learner = (geometry, percept.method), Learner()
        self.segmenter = Segmenter(manifold_of(geometry.positions_m, geometry.sound_speed_m_s))
        self._estimator = self._fitted = None

    def _refit(self) -> ResponsibilityEstimator | None:
        if self.bank is not self._fitted:
            geometry, method = self._hearing
            self._fitted = self.bank = self.bank.for_hearing(geometry.positions_m, method)
            if self.bank.contexts:
                self._estimator = self._estimator or ESTIMATORS[self.settings.method](self.segmenter.manifold)
                self._estimator.use(self.bank)
            else:
                self._estimator = None
        return self._estimator

    def _corrected(self, heard: Source, correction: ResponsibilityEstimator | UntaughtHead) -> Source:
        manifold, source = self.segmenter.manifold, Source(*_SOURCE_FIELDS(heard))
        angles_rad = correction.angles(manifold.tdoa(heard), manifold.tdoa(heard, instant=True))
        source.azimuth_rad, source.instant_rad, source.overshoot = *map(manifold.azimuth, angles_rad), 0.0
        return source

    def _behind_echoes(self, echoes: list[Source], angle_rad: float) -> Source:
        """Where the foremost bearing is an echo's, so are the weaker ones, and their evidence is all one source's."""
        source = echoes[0]
        source.azimuth_rad = source.instant_rad = self.segmenter.manifold.azimuth(angle_rad)
        source.strength = max(echo.strength for echo in echoes)
        return source
