"""MOSAIC: each model's responsibility λ, predicted from sound and confirmed by a teacher, mixes the corrections.

λₕ ∝ priorₕ · p(fibres | h),    θ = Σ λₕ θₕ(TDOA),    prior = e^(−st) λ + (1 − e^(−st)) / n for the next segment
"""

import math
from collections import deque

import numpy as np

from audioloc_ros.cerebellum.bank import Bank, Trial
from audioloc_ros.cerebellum.forward_model import open_air
from audioloc_ros.cerebellum.inverse_model import InverseModel
from audioloc_ros.cerebellum.learner import Attribution
from audioloc_ros.cerebellum.manifold import ArrayManifold
from audioloc_ros.cerebellum.matched_field import RecentFibres, behind_echo
from audioloc_ros.cerebellum.model import Model, fit_model
from audioloc_ros.cerebellum.novelty import novelty
from audioloc_ros.cerebellum.observation_model import Evidence, ObservationModel
from audioloc_ros.cerebellum.segment import Segment
from audioloc_ros.cerebellum.tuning import TUNING
from audioloc_ros.cerebellum.untaught_head import UntaughtHead


class Mosaic:
    """Keeps a belief over three kinds of hypothesis: each context finely, each coarsely, and the open air."""

    def __init__(self, manifold: ArrayManifold) -> None:
        self._manifold = manifold
        self._open_air = [open_air(manifold, share) for share in TUNING.open_air]
        self._models: dict[str, Model] = {}
        self._keys: list[tuple[str, int]] = []
        self._prior = self._belief = np.zeros(0)
        self._segment: Segment | None = None
        self._trail = deque[float]()  # the last steps' TDOAs
        self._moved_s = -math.inf
        self._head: UntaughtHead | None = None  # It corrects for what no model is responsible.
        self._refined = 0.0, 0.0  # the TDOA last weighed, and the forward models' shift of its angle
        self._recent = RecentFibres()
        self.behind_echo_rad: float | None = None  # the foremost source's angle, if its bearing is an echo's

    def use(self, bank: Bank) -> None:
        """Take a bank that is not empty. Only contexts that have changed are fitted again; the belief carries over."""
        old, manifold = self._models, self._manifold
        self._models = {
            name: old[name] if name in old and old[name].context == context else fit_model(context, manifold)
            for name, context in bank.contexts.items()
        }
        models = self._models.values()
        hypotheses = [*(model.fine for model in models), *(model.coarse for model in models), *self._open_air]
        self._observations = ObservationModel(hypotheses, manifold)
        self._by_place = np.array([model.distorts and not model.solid for model in models], float)

        keys = [(name, kind) for kind in (0, 1) for name in self._models]
        keys += [("", kind) for kind in range(len(self._open_air))]
        carried = [dict(zip(self._keys, belief, strict=True)) for belief in (self._prior, self._belief)]
        self._prior, self._belief = (_posterior(np.array([each.get(key, 1.0) for key in keys])) for each in carried)
        self._keys = keys

        owners, inverses = zip(*self._corrections(), strict=True)
        self._owners = np.array([[owner == name for owner in owners] for name in self._models], float)
        self._angles = np.array([each.angles(manifold.tdoas) if each else 0 * manifold.tdoas for each in inverses])
        self._mix()

    def observe(self, segment: Segment, head: UntaughtHead | None = None) -> None:
        """The responsibility predictor. Call it after each step that a segment gains, with any solid head heard."""
        if head is not self._head:
            self._head = head
            self._mix()
        if segment is not self._segment:
            self._predict(abs(segment.start_s - self._segment.start_s) if self._segment else TUNING.trial_s)
            follows = self._segment and self._segment.follows(segment.start_s)
            self._segment, self._trail = segment, self._trail if follows else deque(maxlen=TUNING.trail_steps)
        self._trail.append(segment.tdoas[-1])
        if len(segment.tdoas) in TUNING.weighed_at:
            if moving := not segment.pose.still or self._moving():
                self._moved_s = segment.end_s
            evidence = self._update(segment.fibres(), segment.tdoa())
            # Moving sound smears a place's echoes. It can show a place, but is no reason to doubt one that is known.
            before, after = np.array([self._prior, self._belief]) @ self._owners.sum(0)
            if 0 <= segment.end_s - self._moved_s < TUNING.walk_s and before > TUNING.known > after:
                self._belief = self._prior
                self._mix()
            self._refined = segment.tdoa(), 0.0 if moving else self._shift_rad(evidence)
        self.behind_echo_rad = None
        if self._echoic and segment.pose.still:
            heard_rad = self.angles(segment.tdoas[-1], 0.0)[0]
            self.behind_echo_rad = behind_echo(self._echoic, self._recent.after(segment), heard_rad)

    def angles(self, tdoa: float, instant: float) -> tuple[float, float]:
        """The corrected angles for a source's two TDOAs."""
        weighed, shift_rad = self._refined
        if abs(self._manifold.gap(tdoa, weighed)) >= 1.5 * TUNING.jump:
            shift_rad = 0.0
        return self._mixed(tdoa) + shift_rad, self._mixed(instant) + shift_rad

    def estimate(self, trial: Trial) -> float:
        """Hear a trial's sound as the next one, with no teacher, and return the corrected angle."""
        self._predict(TUNING.trial_s)
        self._refined = trial.tdoa, self._shift_rad(self._update(trial.fibres, trial.tdoa))
        heard_rad = self.angles(trial.tdoa, trial.tdoa)[0]
        source_rad = behind_echo(self._echoic, trial.fibres, heard_rad) if self._echoic else None
        return heard_rad if source_rad is None else source_rad

    def attribute(self, trial: Trial) -> Attribution:
        """The responsibility estimator. The belief already holds the trial's sound, so only the teacher is news."""
        heard, told = self._observations.as_heard(trial.fibres, trial.tdoa), self._observations.as_told(trial)
        log_wrong = math.log(TUNING.wrong_lessons / TUNING.field_rad)
        both, count = np.logaddexp(told.log_likelihood, heard.log_likelihood + log_wrong), len(self._models)
        # The belief may have moved on to a later sound, so the trial's own sound counts once more.
        shares, news = _posterior(self._belief[:count], both[:count]), both - heard.log_likelihood
        self._prior, self._belief = _posterior(self._prior, news), _posterior(self._belief, news)
        self._mix()
        rows = shares, *novelty(list(self._models.values()), trial, heard, told)
        return Attribution(*(dict(zip(self._models, row.tolist(), strict=True)) for row in rows))

    def _moving(self) -> bool:
        """Whether the source has crept steadily one way, unlike an echo's jump or the settling of a new bearing."""
        first, middle, last = (self._trail[(len(self._trail) - 1) * half // 2] for half in range(3))
        early, late = self._manifold.gap(middle, first), self._manifold.gap(last, middle)
        return (
            early * late > 0
            and TUNING.creep < min(abs(early), abs(late))
            and max(abs(early), abs(late)) < 3 * TUNING.jump
        )

    def _predict(self, elapsed_s: float) -> None:
        stayed = math.exp(-TUNING.switch_per_s * elapsed_s)
        self._prior = stayed * self._belief + (1 - stayed) / len(self._belief)

    def _update(self, fibres: np.ndarray, tdoa: float) -> Evidence:
        evidence = self._observations.as_heard(fibres, tdoa)
        self._belief = _posterior(self._prior, evidence.log_likelihood - self._chi2_penalty(evidence, fibres))
        self._mix()
        return evidence

    def _chi2_penalty(self, evidence: Evidence, fibres: np.ndarray) -> np.ndarray:
        """The likelihood forgives any overall size of residual, but given enough sound that size also tells a place."""
        count, frames = len(self._models), float(np.add.reduce(fibres[3])) / len(fibres[3])
        excess = np.log(np.maximum(evidence.chi2[:count], 1) / TUNING.max_chi2)
        penalty = np.concatenate([np.maximum(excess, 0), self._by_place * excess, np.zeros(len(self._open_air))])
        return TUNING.chi2_exponent * min(frames / TUNING.chi2_frames, 1.0) ** 2 * penalty

    def _shift_rad(self, evidence: Evidence) -> float:
        fine = slice(len(self._models))
        fitting = ~evidence.echo[fine] & (evidence.chi2[fine] < TUNING.max_chi2)
        return float((self._weights[fine] * fitting) @ evidence.shifts_rad[fine])

    def _mix(self) -> None:
        """Set `responsibilities`, `context`, and `map_rad`, the corrected angle of each cell of the map."""
        beliefs, manifold = self._owners @ self._belief, self._manifold
        known = float(beliefs.sum())
        taught = min(max((known - TUNING.doubt) / (1 - 2 * TUNING.doubt), 0.0), 1.0)
        self._weights = self._belief * (taught / known)
        self._table, self._untaught = self._weights @ self._angles, 1 - taught
        heard_rad = manifold.map_rad
        self.map_rad = np.interp(manifold.ideal(heard_rad), manifold.tdoas, self._table)
        self.map_rad += self._untaught * (self._head.map_rad if self._head else heard_rad)
        self.responsibilities = dict(zip(self._models, (beliefs * (taught / known)).tolist(), strict=True))
        self.context = self._keys[beliefs.argmax()][0] if taught > 0.5 else ""
        here = self._models[self.context].fine if self.context and self._weights[beliefs.argmax()] > 0.5 else None
        self._echoic = here if here and here.echo_share >= TUNING.min_echo_share else None

    def _mixed(self, tdoa: float) -> float:
        untaught_rad = self._head.angle(tdoa) if self._head else self._manifold.uncorrected(tdoa)
        return float(self._manifold.look_up(self._table, tdoa)) + self._untaught * untaught_rad

    def _corrections(self) -> list[tuple[str, InverseModel | None]]:
        """Whose correction each hypothesis applies.

        A solid head is known anywhere by its shadow. Open microphones with a wrong spacing sound like right ones, so
        only the place can vouch for their correction. A sweep measures the head itself, and holds wherever it goes.
        """
        models = self._models.items()
        swept = [(name, model.inverse.symmetric()) for name, model in models if model.context.swept]
        unknown = swept[-1] if swept else ("", None)
        coarse = [
            (name, model.inverse.symmetric()) if model.solid else (name, model.inverse) if model.distorts else unknown
            for name, model in models
        ]
        return [*((name, model.inverse) for name, model in models), *coarse, *[unknown] * len(self._open_air)]


def _posterior(prior: np.ndarray, log_likelihood: np.ndarray | None = None) -> np.ndarray:
    weights = prior if log_likelihood is None else prior * np.exp(log_likelihood - log_likelihood.max()) + 1e-100
    return weights / weights.sum()
