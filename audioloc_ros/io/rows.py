"""The CSV that `locate` and `live` print: a row for every step, source or not."""

import logging
from collections.abc import Iterable
from functools import lru_cache
from math import degrees
from typing import TextIO

from audioloc_ros.errors import InputError
from audioloc_ros.hearing.percept import Percept
from audioloc_ros.io.spreadsheet import spreadsheet_text
from audioloc_ros.tracking.tracks import Tracks

HEADER = (
    "time_s,azimuth_deg,predicted_deg,confidence,context,track,sources_deg,fault,speech,"
    "elevation_deg,elevation_spread_deg\n"
)


class RowWriter:
    """Writes rows, and names each fault once on stderr."""

    def __init__(self, stream: TextIO, origin_s: float = 0.0) -> None:
        self.origin_s = origin_s  # the time of the first sample
        self._write = stream.write
        self._rows = self._faulty = 0
        self._named: set[str] = set()
        self._unnamed: dict[str, float] = {}

    def write(self, percept: Percept, tracks: Tracks) -> None:
        """Add the row of one step, from the cerebellum's and the tracker's output."""
        if not self._rows:
            self._write(HEADER)
        self._rows += 1
        # Rounded up, so that a row never seems to come before its audio; less a hair, for the error of a float.
        time_s = percept.time_s - self.origin_s + 0.499e-6
        track, context, fault = tracks.attended, percept.context and _cell(percept.context), percept.fault
        if fault or percept.warning or percept.clipping or self._unnamed:
            fault = _cell(self._note(percept, time_s))
        sources = " ".join([f"{degrees(source.azimuth_rad):.1f}" for source in percept.sources])
        if track is None:
            self._write(f"{time_s:.6f},,,0.000,{context},,{sources},{fault},,,\n")
            return
        azimuth, speech = (
            (f"{degrees(track.azimuth_in_head_rad):.2f}", f"{track.speech:.3f}") if track.heard else ("", "")
        )
        elevation = ","
        if track.heard and track.elevation_in_head_rad is not None:
            elevation = f"{degrees(track.elevation_in_head_rad):.2f},{degrees(track.elevation_spread_rad or 0):.2f}"
        self._write(
            f"{time_s:.6f},{azimuth},{degrees(track.predicted_in_head_rad):.2f},{track.confidence:.3f},"
            f"{context},{track.id},{sources},{fault},{speech},{elevation}\n"
        )

    def name_faults(self) -> None:
        """Say which faults have come up since the last call."""
        for fault, time_s in self._unnamed.items():
            logging.getLogger(__name__).warning("Warning: at %.2f s, %s", time_s, fault)
        self._named.update(self._unnamed)
        self._unnamed.clear()

    def finish(self) -> None:
        """End a recording. It is an error if not one step of it could have had a bearing."""
        require_sound(self._rows, self._faulty, [*self._named, *self._unnamed])
        self.name_faults()

    def _note(self, percept: Percept, time_s: float) -> str:
        self._faulty += bool(percept.fault)
        fault = trouble_of(percept)
        if fault and fault not in self._named:
            self._unnamed.setdefault(fault, time_s)
        if self._faulty < self._rows:  # Until a sound step comes, `finish` may yet have to say it all in one line.
            self.name_faults()
        return fault


def trouble_of(percept: Percept) -> str:
    """The column `fault`."""
    return percept.fault or percept.warning or ("the audio clips" if percept.clipping else "")


def require_sound(steps: int, faulty: int, faults: Iterable[str]) -> None:
    """Refuse a recording in which not one step could have had a bearing."""
    if not steps:
        raise InputError("the recording is too short for a bearing")
    if faulty == steps:
        raise InputError(f"no bearing is possible: {'; '.join(faults)}")


@lru_cache(maxsize=256)
def _cell(text: str) -> str:
    """`csv` would leave a semicolon unquoted, and spreadsheets in many locales split a row there."""
    text = spreadsheet_text(text)
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',;"\r\n') else text
