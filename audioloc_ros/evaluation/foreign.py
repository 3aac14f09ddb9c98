"""The bearings that another program wrote, as a trace that is scored like ours."""

import numpy as np

from audioloc_ros.config import Config
from audioloc_ros.evaluation.trace import Trace
from audioloc_ros.events import Audio, Lesson
from audioloc_ros.hearing.percept import MAX_SOURCES, STEP_S
from audioloc_ros.io.recording import Recording
from audioloc_ros.pose import PoseBuffer


def foreign_trace(rows: list[list[float]], recording: Recording, config: Config) -> Trace:
    """From the rows of `read_bearings`. With no predictions, a program is taken to predict its bearing."""
    time_s, azimuth_deg, predicted_deg, elevation_deg = _with_silences(np.array(rows), recording.duration_s).T
    pan_deg, heading_deg = np.degrees(_head_rad(time_s, recording, config)).T
    unknown, blank = np.full(len(time_s), np.nan), [""] * len(time_s)
    return Trace(
        time_s=time_s,
        azimuth_deg=azimuth_deg,
        predicted_deg=predicted_deg if np.isfinite(predicted_deg).any() else azimuth_deg,
        confidence=unknown,
        speech=unknown,
        pan_deg=pan_deg,
        heading_deg=heading_deg,
        elevation_deg=elevation_deg,
        elevation_spread_deg=unknown,
        track=unknown,
        sources_deg=np.full((len(time_s), MAX_SOURCES), np.nan),
        context=blank,
        fault=blank,
        lead_s=config.tracker.lead,
        slice_s=recording.duration_s,
        grid_deg=np.zeros(1),
        map=np.zeros((1, 1)),
    )


def _with_silences(rows: np.ndarray, duration_s: float) -> np.ndarray:
    """Many programs write nothing while they hear nothing. That gets empty rows, at the program's own rate."""
    times_s = np.unique(rows[:, 0])
    period_s = float(np.median(np.diff(times_s))) if len(times_s) > 1 else STEP_S
    grid_s = np.arange(0, duration_s, max(period_s, STEP_S / 4))
    silent_s = grid_s[grid_s - np.r_[-np.inf, times_s][np.searchsorted(times_s, grid_s, "right")] > 1.5 * period_s]
    rows = np.r_[
        rows[np.unique(rows[:, 0], return_index=True)[1]], np.c_[silent_s, np.full((len(silent_s), 3), np.nan)]
    ]
    return rows[rows[:, 0].argsort()]


def _head_rad(times_s: np.ndarray, recording: Recording, config: Config) -> list[tuple[float, float]]:
    """The pan and the heading at each time."""
    poses, found = PoseBuffer(config.azimuth, config.azimuth.mics_on_head), list[tuple[float, float]]()

    def look_up(until_s: float) -> None:
        due = map(poses.at, times_s[len(found) : np.searchsorted(times_s, until_s, "right")].tolist())
        found.extend([(pose.pan_rad, pose.latest_heading_rad) for pose in due])

    for event in recording.events(config.azimuth):
        if isinstance(event, Audio):
            look_up(event.time_s + len(event.samples) / event.rate_hz)
        elif not isinstance(event, Lesson):
            poses.add(event)
    look_up(np.inf)
    return found
