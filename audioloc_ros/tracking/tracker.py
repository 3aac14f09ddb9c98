"""The tracker stage: percepts in, tracks out."""

import math
from collections.abc import Callable

from audioloc_ros.angles import wrap
from audioloc_ros.continuity import went_back
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.percept import MAX_SOURCES, SOUND_AGE_S, STEP_S, Percept, Source
from audioloc_ros.pose import Pose
from audioloc_ros.tracking.association import associate, gate
from audioloc_ros.tracking.attention import Attention
from audioloc_ros.tracking.motor_noise import MotorNoise
from audioloc_ros.tracking.predictors import Predictor
from audioloc_ros.tracking.predictors.elman import Adaptation, Elman
from audioloc_ros.tracking.predictors.kalman import Kalman
from audioloc_ros.tracking.predictors.murray import Murray
from audioloc_ros.tracking.settings import TrackerSettings
from audioloc_ros.tracking.talkers import Talkers
from audioloc_ros.tracking.track_state import TrackState
from audioloc_ros.tracking.tracks import Track, Tracks
from audioloc_ros.tracking.tuning import TUNING
from audioloc_ros.weights import shipped_weights


class Tracker:
    """Keeps a track for each source in a frame that does not turn with the head, and attends to one."""

    def __init__(self, settings: TrackerSettings, predictor: Callable[[float], Predictor] | None = None) -> None:
        self.settings, self._new_predictor = settings, predictor or self._chosen_predictor
        self._adaptation = Adaptation()
        self._last_id = 0
        self.talkers = Talkers()
        self._restart()

    def step(self, percept: Percept) -> Tracks:
        """Take one step of hearing."""
        if percept.pose.fault:  # The tracks are kept, but nobody knows where they lie from here.
            return Tracks(percept.time_s, self.settings.lead, [], None)
        self._adaptation.enabled = self.settings.learn
        self._advance_clock(percept)
        sources = self._detections(percept)
        gated = [gate(source, self._tracks, self._attention.attended, percept) for source in sources]
        owners = associate(gated)
        for index, source in enumerate(sources):
            if not gated[index]:
                owners[index] = self._initiate(source, percept, foremost=index == 0)
        given = dict(zip(owners, sources, strict=True))
        self._update(given, percept)
        self._delete_silent()
        self._attention.observe(self._tracks, given)
        rivals = [track for track in self._tracks if track in given or track is self._attention.attended]
        self._attention.choose([track for track in rivals if self._wanted(track, percept)], self.settings.patience)
        latest = percept.pose.latest
        tracks = {track: self._report(track, percept, latest) for track in self._tracks}
        attended = self._attention.attended
        now = Tracks(percept.time_s, self.settings.lead, list(tracks.values()), tracks[attended] if attended else None)
        now.stepwise = self.settings.method == "murray"
        return self.talkers.name(percept, now, self.settings.talker_memory)

    def lock(self, track_id: int | None) -> None:
        """Attend to that track, however long it is silent, until unlocked with None."""
        tracks = {self.talkers.ids[track.id]: track for track in self._tracks}
        if track_id is not None and track_id not in tracks:
            raise InputError(f"there is no track {track_id}; present tracks: {', '.join(map(str, tracks)) or 'none'}")
        self.talkers.release()
        self._attention.lock(None if track_id is None else tracks[track_id])

    def _chosen_predictor(self, position_rad: float) -> Predictor:
        if self.settings.method == "elman":
            return Elman(position_rad, shipped_weights("elman"), self._adaptation)
        if self.settings.method == "murray":
            return Murray(position_rad, shipped_weights("murray"))
        return Kalman(position_rad)

    def _restart(self) -> None:
        self._tracks: list[TrackState] = []
        self._attention = Attention()
        self._motor = MotorNoise()
        self._time_s = -math.inf

    def _advance_clock(self, percept: Percept) -> None:
        """Start afresh if time went back, and coast through up to 3 s of lost steps."""
        if went_back(self._time_s, percept.time_s):
            self._restart()
        gap_s, self._time_s = percept.time_s - self._time_s, percept.time_s
        if gap_s > 1.5 * STEP_S:
            self._delete_silent()
            for track in self._tracks * (round(min(gap_s, 3.0) / STEP_S) - 1):
                track.predictor.step(0.0, 0.0)

    def _detections(self, percept: Percept) -> list[Source]:
        """The usable sources."""
        sources = [
            source
            for source in percept.sources[:MAX_SOURCES]
            if math.isfinite(source.azimuth_rad + source.instant_rad + source.strength) and source.strength >= 0
        ]
        return self._motor.screen(sources, percept)

    def _initiate(self, source: Source, percept: Percept, foremost: bool) -> TrackState | None:
        """Start a track on a voice, a strong sound, or a faint one whose direction has become sure."""
        voice = source.speech > 0.5
        needed = TUNING.faint if foremost and (voice or source.confidence > TUNING.sure) else TUNING.full / 2
        if source.strength <= needed or len(self._tracks) == TUNING.max_tracks:
            return None
        if not self._motor.may_start_track(source, voice, percept):
            return None
        self._last_id += 1
        self._tracks.append(TrackState(self._last_id, source, percept, self._new_predictor))
        return self._tracks[-1]

    def _update(self, sources: dict[TrackState | None, Source], percept: Percept) -> None:
        """Step each track that sounds, is attended or has just sounded. Any other waits to be heard again."""
        for track in self._tracks:
            if source := sources.get(track):
                track.update(source, percept, self._motor.sounds)
            elif track is self._attention.attended or percept.time_s - track.detected_s < TUNING.fresh_s:
                track.coast()

    def _wanted(self, track: TrackState, percept: Percept) -> bool:
        """Whether the settings let it be attended."""
        settings = self.settings
        if settings.ignore_sectors and settings.ignores(percept.pose.to_base(track.bearing_rad)[0]):
            return False
        return not settings.voices_only or track.speech > 0.5

    def _delete_silent(self) -> None:
        recent_s = self._time_s - min(self.settings.coast_time, TUNING.knock_coast_s)
        self._tracks = [track for track in self._tracks if track.detected_s > recent_s or self._life(track) > 0]

    def _life(self, track: TrackState) -> float:
        """The decay that Murray et al. propose: 1 while the source sounds, falling to 0 in silence."""
        attended = track is self._attention.attended
        coast_s = self.settings.coast_time if attended or track.speech > 0.5 else TUNING.knock_coast_s
        life = 1 - (self._time_s - track.detected_s) / coast_s
        return max(life, 0.01) if attended and self._attention.locked else life

    def _report(self, track: TrackState, percept: Percept, latest: Pose) -> Track:
        lead_s, pose, broadside_rad = self.settings.lead, percept.pose, percept.geometry.broadside_rad
        ahead_rad, spread_rad = track.predictor.predict(lead_s + SOUND_AGE_S)
        listed = track.associated_s == percept.time_s or (self._motor.sounds and not percept.fault)
        heard = listed and percept.time_s - track.detected_s < TUNING.heard_s
        elevations: tuple[float | None, float | None, float | None]
        elevation_rad = track.elevation.rad
        if elevation_rad is None:
            in_head_rad = latest.to_mics(track.bearing_rad, broadside_rad)
            ahead_in_head_rad = latest.to_mics(ahead_rad, broadside_rad)
            in_base_rad, elevations = pose.to_base(track.bearing_rad)[0], (None, None, None)
        else:
            in_head_rad, above_head_rad = latest.seen(track.bearing_rad, elevation_rad)
            ahead_in_head_rad = latest.seen(ahead_rad, elevation_rad)[0]
            in_base_rad, above_base_rad = pose.to_base(track.bearing_rad, elevation_rad)
            elevations = above_head_rad, above_base_rad, track.elevation.spread_rad
        return Track(
            track.id,
            wrap(in_head_rad),
            wrap(in_base_rad),
            wrap(ahead_in_head_rad),
            wrap(pose.to_base(ahead_rad - pose.base_turn_rad_s * lead_s, elevation_rad or 0.0)[0]),
            track.predictor.rate_rad_s - pose.base_turn_rad_s,
            spread_rad,
            track.confidence if heard else track.confidence * min(self._life(track), 1.0),
            heard,
            track.front_back.log_odds < TUNING.sure_odds,
            track.tentative,
            track.speech,
            track.level_db,
            *elevations,
        )
