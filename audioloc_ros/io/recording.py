"""A sound file or a bag, as the events that the pipeline takes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio, Event, Pan
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.io.settings import ReadOptions
from audioloc_ros.io.sound_file import SoundFile
from audioloc_ros.io.tables import Label, read_head_angles
from audioloc_ros.settings import FrameSettings

if TYPE_CHECKING:
    from audioloc_ros.io.bag.source import BagSource

PART_SUFFIXES = (".mcap", ".db3", ".zstd")  # of the files in a rosbag2's folder
BAG_SUFFIXES = (*PART_SUFFIXES, ".bag", ".active")


@dataclass
class Recording:
    """An opened recording, which can be read any number of times. Times count from its first sample."""

    path: Path
    read: Callable[[FrameSettings | None], Iterator[Event]]
    known_duration_s: float = 0.0
    bag: "BagSource | None" = None

    @property
    def duration_s(self) -> float:
        """The time at which the audio ends. A bag may have to be read to tell."""
        return self.bag.duration_s if self.bag else self.known_duration_s

    def events(self, frames: FrameSettings | None = None) -> Iterator[Event]:
        """Audio in blocks of about 4 s, each after its angles; a bag's lessons; and its TF, if those frames need it."""
        return self.read(frames)

    def truth(self, settings: HearingSettings | None = None) -> Iterator[Label]:
        """A bag's truth topic, as labels in order of time."""
        return self.bag.truth(settings) if self.bag else iter(())

    def with_head_angles(self, table: Path | None) -> "Recording":
        """With that table's pan angles in place of its own, if one is named."""
        if not table:
            return self
        angles = read_head_angles(table, self.duration_s)
        return replace(self, read=lambda frames: _with_angles(self.read(frames), iter(angles)))


def is_bag(path: Path) -> bool:
    """Whether this is a bag file, or the folder of a rosbag2."""
    if path.is_dir():
        return (path / "metadata.yaml").exists() or any(file.suffix in PART_SUFFIXES for file in path.iterdir())
    return path.suffix.lower() in BAG_SUFFIXES or path.name == "metadata.yaml"


def open_recording(path: Path | str | Sequence[Path | str], options: ReadOptions | None = None) -> Recording:
    """Open a sound file or a bag; or as one recording, a mono file for each microphone or the parts of a bag."""
    paths = [Path(path)] if isinstance(path, Path | str) else [Path(each) for each in path]
    options = options or ReadOptions()
    if all(map(is_bag, paths)):
        from audioloc_ros.io.bag.source import BagSource  # rosbags is slow to import.

        bag = BagSource(paths, options)
        return Recording(paths[0], bag.events, bag=bag).with_head_angles(options.head_angles)
    if paths[0].is_dir():
        raise InputError(f"{paths[0]} is a folder but no bag; name a sound file, or a mono file for each microphone")
    files = first, *others = [SoundFile(path) for path in paths]
    for file in files if others else ():
        if file.channels > 1:
            raise InputError(f"{file.path} is not mono; give one recording, or a mono file for each microphone")
        if (file.rate_hz, file.duration_s) != (first.rate_hz, first.duration_s):
            raise InputError(f"{file.path} and {first.path} differ in rate or length, so are not one recording")
    return Recording(paths[0], lambda _: _side_by_side(files), first.duration_s).with_head_angles(options.head_angles)


def _side_by_side(files: Sequence[SoundFile]) -> Iterator[Audio]:
    for block, *others in zip(*(file.blocks() for file in files), strict=False):
        if others:
            length = min(len(part.samples) for part in (block, *others))
            block.samples = np.hstack([part.samples[:length] for part in (block, *others)])
        yield block


def _with_angles(events: Iterator[Event], angles: Iterator[Pan]) -> Iterator[Event]:
    reached_s = -np.inf
    for event in events:
        if isinstance(event, Audio):
            while reached_s < event.time_s + len(event.samples) / event.rate_hz and (pan := next(angles, None)):
                reached_s = pan.time_s
                yield pan
        if not isinstance(event, Pan):
            yield event
