"""What MCAP files and ROS 1 bags share: messages in chunks, and an index of the topics that each chunk holds."""

import bz2
import logging
from array import array
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import lz4.frame
import zstandard

Message = tuple[int, bytes | memoryview]  # its time of arrival in ns, and its CDR


class ChunkedFile:
    """One file of a bag. A subclass fills `types` and `places`, and reads a chunk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.types: dict[str, str] = {}
        self.places: dict[str, array] = {}  # by topic, where each chunk with its messages starts

    def messages(self, topic: str, last: bool = False) -> Iterator[Message]:
        """A topic's messages in the order in which they were written, or only the last."""
        for place in self.places[topic][-last:]:
            yield from _recent_chunk(self, place)[topic][-last:]

    def chunk(self, place: int) -> dict[str, list[Message]]:
        """The messages of the chunk that starts there, by topic."""
        raise NotImplementedError

    def note(self, topic: str, kind: str, place: int) -> None:
        """Add to the index. A topic can have several channels in one chunk."""
        self.types[topic] = kind
        if place not in (places := self.places.setdefault(topic, array("Q")))[-1:]:
            places.append(place)


@lru_cache(maxsize=4)  # Topics are read side by side, so they ask for the same chunks at about the same time.
def _recent_chunk(file: ChunkedFile, place: int) -> dict[str, list[Message]]:
    return file.chunk(place)


def decompressed(data: bytes | memoryview, method: str) -> bytes:
    """What was compressed by zstd, lz4 or bz2."""
    try:
        if method == "zstd":
            return zstandard.ZstdDecompressor().decompressobj().decompress(data)  # A frame need not state its size.
        return {"lz4": lz4.frame, "bz2": bz2}[method].decompress(data)
    except (zstandard.ZstdError, RuntimeError, KeyError) as error:
        raise ValueError(f"its {method} data cannot be unpacked") from error


def warn(path: Path, problem: str) -> None:
    """Tell the user of something that is wrong with a bag."""
    logging.getLogger(__name__).warning("Warning: %s: %s", path, problem)
