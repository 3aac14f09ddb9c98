"""Scores many recordings with many settings, on all cores."""

import logging
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from audioloc_ros.config import Config, Nodes
from audioloc_ros.errors import InputError
from audioloc_ros.evaluation.foreign import foreign_trace
from audioloc_ros.evaluation.score import Score
from audioloc_ros.evaluation.trace import Sample, Trace, Tracer
from audioloc_ros.evaluation.windows import score
from audioloc_ros.io.recording import PART_SUFFIXES, is_bag, open_recording
from audioloc_ros.io.settings import ReadOptions
from audioloc_ros.io.sound_file import OTHER_SUFFIXES, SOUND_SUFFIXES
from audioloc_ros.io.tables import Label, read_bearings, read_labels, sidecar
from audioloc_ros.pipeline import Pipeline
from audioloc_ros.replay import layered


@dataclass(frozen=True)
class Job:
    """One recording, heard with one set of settings."""

    path: Path
    labels: Path | None
    reading: ReadOptions
    name: str  # of the settings
    settings: Nodes
    bearings: Path | None = None  # Another program's, which are scored instead: a table, or a folder of NAME.csv.
    shared: bool = False  # That table is for several recordings.


@dataclass
class JobResult:
    """A job's score, or why it has none."""

    job: Job
    problem: str = ""
    score: Score | None = None
    trace: Trace | None = None
    labels: list[Label] = field(default_factory=list)


def find_recordings(path: Path) -> list[Path]:
    """That recording, or all in and below that folder."""
    if not path.is_dir() or (path / "metadata.yaml").exists() or _is_unclosed_bag(path):
        return [path]
    inside = (each for each in sorted(path.iterdir()) if not each.name.startswith("."))
    return [
        found
        for each in inside
        if (each.is_dir() and not each.is_symlink()) or is_bag(each) or _is_sound(each)
        for found in find_recordings(each)
    ]


def _is_sound(file: Path) -> bool:
    """One that has yet to be converted counts, so that it is refused by name."""
    if file.suffix.lower() not in OTHER_SUFFIXES:
        return file.suffix.lower() in SOUND_SUFFIXES
    if converted := file.with_suffix(".wav").is_file():
        logging.getLogger(__name__).warning("%s is left out for the .wav file of the same name", file)
    return not converted


def _is_unclosed_bag(folder: Path) -> bool:
    """A recorder names its files after their folder; other files there are recordings of their own."""
    files = [file for file in folder.iterdir() if file.suffix in PART_SUFFIXES]
    return bool(files) and all(file.stem.startswith(folder.resolve().name) for file in files)


def evaluate(jobs: Sequence[Job], workers: int | None = None) -> Iterator[JobResult]:
    """The outcome of each job, in order."""
    return in_parallel(_run, jobs, lambda job: JobResult(job, "the process that read it died"), workers)


def in_parallel(
    work: Callable[[Any], Any], items: Sequence[Any], lost: Callable[[Any], Any], workers: int | None
) -> Iterator[Any]:
    """`work` of each item in order, or `lost` of one that kills its process."""
    done, alone = 0, False
    while done < len(items):
        batch = items[done : done + 1] if alone else items[done:]
        pool = ProcessPoolExecutor(min(len(batch), workers or os.cpu_count() or 1), initializer=_end_quietly)
        try:
            for result in pool.map(work, batch):
                done += 1
                yield result
            alone = False
        except BrokenProcessPool:  # Any of those that were running may be to blame, so the next is tried alone.
            if alone:
                yield lost(items[done])
                done += 1
            alone = not alone
        finally:
            pool.shutdown(cancel_futures=True)


def _end_quietly() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches every process, and only the first need say so.


def _run(job: Job) -> JobResult:
    try:
        reading = replace(job.reading, head_angles=job.reading.head_angles or _beside(job.path, "angles"))
        recording = open_recording(job.path, reading)
        config = Config().changed(**layered(recording, job.settings))
        labels_file = job.labels or _beside(job.path, "labels")
        given = iter(
            read_labels(labels_file, recording.duration_s, job.path) if labels_file else recording.truth(config.azimuth)
        )
        if not (first := next(given, None)):
            raise InputError(
                f"it has no truth topic; give --labels, or put {sidecar(job.path, 'labels').name} beside it"
            )
        drawn = Sample[Label]()
        labels = drawn.passing(chain([first], given))
        if job.bearings:
            own = job.bearings / sidecar(job.path, "labels").name.replace(".labels.csv", ".csv")
            table, shared = (own, False) if job.bearings.is_dir() else (job.bearings, job.shared)
            trace = foreign_trace(read_bearings(table, job.path, recording.duration_s, shared), recording, config)
            return JobResult(job, "", score([trace], labels), trace.thinned(), drawn.items)
        tracer = Tracer(Pipeline(config).run(recording.events(config.azimuth)), recording.duration_s)
        return JobResult(job, "", score(tracer.windows(), labels), tracer.sketch(), drawn.items)
    except (InputError, OSError) as error:
        return JobResult(job, str(error))
    except Exception as error:  # Not even a fault of ours may lose the other recordings.
        return JobResult(job, f"unexpected {error!r}")


def _beside(recording: Path, kind: str) -> Path | None:
    csv = sidecar(recording, kind)
    return next((path for path in (csv, csv.with_suffix(".txt")) if path.is_file()), None)
