"""Labels, head angles and other programs' bearings. The files are in degrees."""

import csv
import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from audioloc_ros.angles import wrap
from audioloc_ros.errors import InputError
from audioloc_ros.events import Pan
from audioloc_ros.io.spreadsheet import read_sheet

LABEL_COLUMNS = ("start_s", "end_s", "azimuth_deg")
ANGLE_COLUMNS = ("time_s", "pan_deg")
BEARING_COLUMNS = ("time_s", "azimuth_deg", "predicted_deg", "elevation_deg")
ROUNDING_S = 0.05  # A label may overshoot the recording by this much.
LATE_S = 1.0  # A bearing may follow its end by this much.


class Label(NamedTuple):
    """A source that sounded from one direction, in the head's frame."""

    start_s: float
    end_s: float
    azimuth_rad: float
    context: str = ""
    elevation_rad: float | None = None


def read_labels(path: Path | str, duration_s: float = math.inf, recording: Path | None = None) -> list[Label]:
    """The labels in order of time. If the file has a `recording` column, only that recording's."""
    sheet = read_sheet(path, LABEL_COLUMNS, ("context", "recording", "elevation_deg"))
    labels = []
    for line, row in sheet.rows():
        if recording and row.get("recording") and not _names(row["recording"], recording):
            continue
        start_s, end_s, azimuth_deg = (sheet.number(line, row, column) for column in LABEL_COLUMNS)
        if end_s <= start_s:
            raise sheet.error(line, f"the label ends at {end_s:g} s, which is not after its start at {start_s:g} s")
        if start_s < 0 or start_s >= duration_s or end_s > duration_s + ROUNDING_S:
            problem = f"the label from {start_s:g} to {end_s:g} s is outside the recording (0 to {duration_s:.2f} s)"
            raise sheet.error(line, problem)
        if abs(azimuth_deg) > 360:
            raise sheet.error(line, f"azimuth_deg must be from -360 to 360, not {azimuth_deg:g}")
        elevation_rad = math.radians(sheet.number(line, row, "elevation_deg")) if row.get("elevation_deg") else None
        if abs(elevation_rad or 0) > math.pi / 2:
            raise sheet.error(line, f"elevation_deg must be from -90 to 90, not {row['elevation_deg']}")
        labels.append(Label(start_s, end_s, wrap(math.radians(azimuth_deg)), row.get("context", ""), elevation_rad))
    if not labels:
        raise InputError(f"{path} has no labels" + (f" for {recording.name}" if recording else ""))
    return sorted(labels, key=lambda label: label[:4])


def read_head_angles(path: Path | str, duration_s: float = math.inf) -> list[Pan]:
    """The angles in order of time. They may start before the recording and end after it."""
    sheet = read_sheet(path, ANGLE_COLUMNS, ("tilt_deg",))
    joints = [name for name in ("pan_deg", "tilt_deg") if name in sheet.columns]
    angles = [
        Pan(sheet.number(line, row, "time_s"), *(math.radians(sheet.number(line, row, name)) for name in joints))
        for line, row in sheet.rows()
    ]
    if not angles:
        raise InputError(f"{path} has no angles")
    angles.sort(key=lambda pan: pan.time_s)
    if angles[0].time_s > duration_s or angles[-1].time_s < 0:
        raise InputError(
            f"{path} runs from {angles[0].time_s:.2f} to {angles[-1].time_s:.2f} s, outside the recording "
            f"(0 to {duration_s:.2f} s); count time_s from the first sample"
        )
    return angles


def read_bearings(path: Path, recording: Path, duration_s: float, shared: bool) -> list[list[float]]:
    """Rows of `BEARING_COLUMNS` in order of time, in degrees, with NaN for an empty cell.

    A table that is `shared` by several recordings must say whose each row is.
    """
    sheet, rows = read_sheet(path, BEARING_COLUMNS[:2], (*BEARING_COLUMNS[2:], "recording")), []
    if shared and "recording" not in sheet.columns:
        raise InputError(f"{path} needs a column recording, since there are several; or give a folder of NAME.csv")
    for line, row in sheet.rows():
        if row.get("recording") and not _names(row["recording"], recording):
            continue
        given = {name for name in BEARING_COLUMNS if row.get(name, "").lower() not in ("", "nan", "na")} | {"time_s"}
        rows.append([sheet.number(line, row, name) if name in given else math.nan for name in BEARING_COLUMNS])
        if not 0 <= rows[-1][0] <= duration_s + LATE_S:
            problem = f"{rows[-1][0]:g} s is outside the recording (0 to {duration_s:.2f} s)"
            raise sheet.error(line, f"{problem}; count time_s from the first sample")
    if not rows:
        raise InputError(f"{path} has no bearings for {recording.name}")
    return sorted(rows, key=lambda row: row[0])


def write_labels(path: Path, labels: Iterable[Label]) -> None:
    """Write a new labels file."""
    rows = (
        (f"{start_s:.3f}", f"{end_s:.3f}", _degrees(azimuth_rad), context, _degrees(elevation_rad))
        for start_s, end_s, azimuth_rad, context, elevation_rad in labels
    )
    _write(path, (*LABEL_COLUMNS, "context", "elevation_deg"), rows)


def write_head_angles(path: Path, angles: Iterable[Pan]) -> None:
    """Write a new head angles file."""
    _write(path, ANGLE_COLUMNS, ((f"{pan.time_s:.3f}", f"{math.degrees(pan.angle_rad):.3f}") for pan in angles))


def sidecar(recording: Path, kind: str) -> Path:
    """Where a recording's `labels` or `angles` are kept: take.labels.csv beside take.wav, or beside the bag take."""
    whole = recording.resolve() if recording.name in ("", "..") else recording
    return whole.with_name(f"{whole.name if whole.is_dir() else whole.stem}.{kind}.csv")


def _degrees(angle_rad: float | None) -> str:
    return "" if angle_rad is None else f"{math.degrees(angle_rad):.2f}"


def _write(path: Path, header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    with path.open("x", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def _names(cell: str, recording: Path) -> bool:
    parts = Path(cell.replace("\\", "/")).parts
    whole = recording.absolute()
    return parts in (whole.parts[-len(parts) :], (*whole.parent.parts, whole.stem)[-len(parts) :])
