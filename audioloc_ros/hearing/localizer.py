"""The azimuth stage: audio in, percepts out."""

from itertools import cycle, groupby, repeat

import numpy as np

from audioloc_ros.continuity import Continuity, Stream
from audioloc_ros.events import Audio
from audioloc_ros.hearing import faults
from audioloc_ros.hearing.classic import CrossCorrelation, GccPhat
from audioloc_ros.hearing.echo.canceller import EchoCanceller
from audioloc_ros.hearing.geometry import microphones
from audioloc_ros.hearing.learned import LearnedEstimator
from audioloc_ros.hearing.levelled import LevelledEstimator, Stance
from audioloc_ros.hearing.noise import OPENING_STEPS, NoiseEstimator
from audioloc_ros.hearing.percept import FRAMES_PER_STEP, SOUND_AGE_S, STEP_S, Finding, Percept, Spectrum
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.hearing.steady import SteadySound
from audioloc_ros.hearing.stft import Block, CrossPower, Cut, Framer, by_step
from audioloc_ros.hearing.tuning import TUNING
from audioloc_ros.pose import Pose, PoseBuffer
from audioloc_ros.rigid import LEVEL

BLOCK_S = 4.096  # Up to four microphones work through this much at once, and more less, which bounds the memory.
Estimator = LearnedEstimator | LevelledEstimator | GccPhat | CrossCorrelation


class Localizer:
    """Finds sources in a stream of audio. `settings` may be replaced at any time with new live values."""

    background: NoiseEstimator
    cleaned: Audio  # what the last chunk completed, less the robot's own sound

    def __init__(self, settings: HearingSettings, poses: PoseBuffer | None = None) -> None:
        self.settings = self._applied = settings
        self.geometry, self.channels = microphones(settings)
        self._poses = poses or PoseBuffer()
        self._stream, self.echo = Stream(), EchoCanceller(self.channels, settings.references)
        # Once glibc has freed a block this large, it stops handing smaller ones back to the kernel, whose page faults
        # would otherwise take a fifth of the time.
        np.empty(2**24, np.uint8)

    def hear(self, audio: Audio) -> list[Percept]:
        """A percept for each step that this chunk completes."""
        audio = self.cleaned = self.echo.cancel(audio)
        if not len(audio.samples):
            return []
        self._prepare(audio)
        missing = self.missing(audio)
        parts = min(max(len(self.channels) ** 2 // 16, 1), 8)
        percepts, span = [], round(BLOCK_S / parts * audio.rate_hz)
        for start in range(0, len(audio.samples), span):
            piece = audio.samples[start : start + span].T
            cut = self._framer.push(np.zeros((len(self.channels), piece.shape[1])) if missing else piece[self.channels])
            if cut is not None:
                ends = cut.ends[FRAMES_PER_STEP - 1 :: FRAMES_PER_STEP]
                origin = start + piece.shape[1] - cut.samples.shape[1]  # of the cut's samples, within the chunk
                times_s = audio.time_s + (origin + ends) / audio.rate_hz
                percepts += self._perceive(cut, ends.tolist(), times_s.tolist(), missing)
        return percepts

    def missing(self, audio: Audio) -> str:
        """Why the channels cannot be picked from that audio, if they cannot. A preset's reference may be absent."""
        present, references = audio.samples.shape[1], [number - 1 for number in self.settings.reference_channels]
        return faults.missing_channel(self.channels, present) or faults.missing_channel([0, *references], present)

    def _prepare(self, audio: Audio) -> None:
        continuity = self._stream.join(audio)
        if continuity is not Continuity.SEAMLESS:
            self._framer = Framer(audio.rate_hz, len(self.channels))
            self._after_gap = True
        if continuity is Continuity.RESTART:
            self.background = NoiseEstimator(self.geometry)
            self._steady, self._stance = SteadySound(), Stance()
            self._faults, self._steps = faults.FaultWatch(self.geometry, self.channels), 0
        if continuity is Continuity.RESTART or self.settings.temperature != self._applied.temperature:
            self._applied, self._rate_hz = self.settings, audio.rate_hz
            self.geometry, _ = microphones(self.settings)
            self._estimators: dict[tuple[tuple[int, ...], Pose | None], Estimator] = {}
            self._with_elevation = self.settings.method == "learned" and self.geometry.dimensions > 1

    def _estimator(self, left_out: tuple[int, ...], stance: Pose | None) -> Estimator:
        """For the other microphones. Only a few are kept, however many come and go."""
        if (key := (left_out, stance)) not in self._estimators:
            geometry, settings = self.geometry.without(left_out), self.settings
            self._estimators = dict(list(self._estimators.items())[-2:])
            if settings.method == "learned":
                self._estimators[key] = LevelledEstimator(geometry, stance) if stance else LearnedEstimator(geometry)
            elif settings.method == "gcc-phat":
                self._estimators[key] = GccPhat(geometry, settings.window)
            else:
                self._estimators[key] = CrossCorrelation(geometry, settings.window, self._rate_hz)
        return self._estimators[key]

    def _perceive(self, cut: Cut, ends: list[int], times_s: list[float], missing: str) -> list[Percept]:
        frames, poses = by_step(cut.frames), [self._poses.at(time_s, SOUND_AGE_S) for time_s in times_s]
        clipping, spoilt = faults.screen_samples(frames)
        spectra = self._framer.spectra(frames)
        sound = CrossPower.of(spectra)
        healths = self._faults.check_steps(sound, spoilt, missing)
        usable = self._usable([bool(health.fault) for health in healths], poses)
        noise = self.background.follow(sound, usable, self.settings.background_time)
        healths = self._faults.check_spans(healths, self.background.spans)

        bounds = [0 if self._after_gap else self._framer.size // 2, *ends]
        turns_rad = [pose.sense * pose.turn_rad_s * STEP_S for pose in poses]
        tilting = [pose.tilt != LEVEL and not pose.still for pose in poses]
        block = Block(cut.samples, bounds, self._after_gap, spectra, sound, noise, turns_rad, tilting)
        self._after_gap = False
        findings: list[Finding] = []
        stances = map(self._stance.at, poses) if self._with_elevation else repeat(None)
        for (left_out, stance), run in groupby(zip((health.left_out for health in healths), stances, strict=False)):
            part = block.part(len(findings), len(findings) + len(list(run)), left_out, self.geometry)
            findings += self._estimator(left_out, stance).estimate(part)

        steps = times_s, poses, healths, clipping, findings, spectra, cycle(noise.mean_power[:, 0])
        percepts = list(map(self._percept, *steps))
        self._steady.mark(percepts, findings, sound.power)
        return percepts

    def _percept(
        self,
        time_s: float,
        pose: Pose,
        health: faults.Health,
        clipping: bool,
        found: Finding,
        frames: np.ndarray,
        noise_power: np.ndarray,
    ) -> Percept:
        fault = health.fault or pose.trouble(self.geometry.broadside_rad, self._with_elevation)
        sources = [] if fault else found.sources
        for source in sources if health.doubtful or found.misfit else ():
            source.confidence = min(source.confidence, TUNING.doubted_confidence)
        spectrum, method = Spectrum(frames, found.weights, noise_power), self.settings.method
        percept = Percept(time_s, self.geometry, sources, found.map, spectrum, fault, clipping, method)
        percept.pose, percept.warning, percept.solid_head = pose, health.warning or found.misfit, found.solid_head
        return percept

    def _usable(self, troubles: list[bool], poses: list[Pose]) -> list[bool]:
        """Which steps the background is learned from. A robot that never stops still needs a first one."""
        first, self._steps = self._steps, self._steps + len(poses)
        return [not troubles[step] and (pose.still or first + step < OPENING_STEPS) for step, pose in enumerate(poses)]
