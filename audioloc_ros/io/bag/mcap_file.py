"""Reads MCAP files, by the specification at mcap.dev/spec.

The readers of the `mcap` package stop at damage, and with no index they cannot pass over the chunks of other topics.
Its parser alone is slower too, since it makes an object of each message and copies the data.
"""

import heapq
import struct
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from mcap.opcode import Opcode

from audioloc_ros.io.bag.chunks import ChunkedFile, Message, decompressed, warn

MAGIC = b"\x89MCAP0\r\n"
_RUN_BYTES = 2**20
_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<HIQQ")  # channel, sequence, time logged, time published
_CHUNK = struct.Struct("<QQQI")  # first and last time, size and CRC before compression
_FOOTER = struct.Struct("<QQI")  # where the summary and its offsets start, CRC


class McapFile(ChunkedFile):
    """Indexed from its summary if that lists each chunk's channels, or else by reading it through once."""

    def __init__(self, path: Path, name: Path) -> None:
        super().__init__(path)
        self._schemas: dict[int, str] = {}
        self._channels: dict[int, tuple[str, str]] = {}
        self._loose_ends: dict[int, int] = {}  # Records outside any chunk are read in runs, as if they were one.
        with path.open("rb") as file:
            size = file.seek(0, 2)
            file.seek(max(0, size - _FOOTER.size - len(MAGIC)))
            end = file.read()
            closed = len(end) > _FOOTER.size and end.endswith(MAGIC)
            if not (closed and self._read_summary(file, _FOOTER.unpack_from(end)[0] or size, size)):
                lost = self._scan(file, size)
                if lost or not closed:
                    state = "is damaged" if closed else "was not closed, so its end may be missing"
                    warn(name, f"it {state}; {lost} of its {size} bytes cannot be read")

    def chunk(self, place: int) -> dict[str, list[Message]]:
        with self.path.open("rb") as file:
            file.seek(place)
            if place in self._loose_ends:
                records = memoryview(file.read(self._loose_ends[place] - place))
            else:
                records = _unpacked(memoryview(file.read(_RECORD.unpack(file.read(_RECORD.size))[1])))
        found, at, message = defaultdict[str, list[Message]](list), 0, int(Opcode.MESSAGE)
        while at < len(records):
            op, length = _RECORD.unpack_from(records, at)
            start, at = at + _RECORD.size, at + _RECORD.size + length
            if op == message:
                channel, _, logged_ns, _ = _MESSAGE.unpack_from(records, start)
                found[self._channels[channel][0]].append((logged_ns, records[start + _MESSAGE.size : at]))
            else:
                self._define(op, records[start:at])
        return found

    def _define(self, op: int, body: memoryview) -> None:
        if op == Opcode.SCHEMA:
            self._schemas[struct.unpack_from("<H", body)[0]] = str(_prefixed(body, 2), "utf-8")
        elif op == Opcode.CHANNEL:
            channel, schema = struct.unpack_from("<HH", body)
            self._channels[channel] = str(_prefixed(body, 4), "utf-8"), self._schemas.get(schema, "")

    def _read_summary(self, file: BinaryIO, start: int, size: int) -> bool:
        """Whether it is enough. A writer may leave out any part of it."""
        places = defaultdict[int, array](lambda: array("Q"))
        for op, _, length in _records(file, start, size):
            body = memoryview(file.read(length))
            self._define(op, body)
            if op == Opcode.CHUNK_INDEX:
                (place,) = struct.unpack_from("<Q", body, 16)
                for channel, _ in list(struct.iter_unpack("<HQ", _prefixed(body, 32))) or [(-1, 0)]:
                    places[channel].append(place)
        if not places or not all(self._channels.get(channel, ("", ""))[1] for channel in places):
            return False
        for place, channel in heapq.merge(*(zip(np.sort(places[key]).data, repeat(key)) for key in places)):
            self.note(*self._channels[channel], place)
        return True

    def _scan(self, file: BinaryIO, size: int) -> int:
        """Index all that can be read, and count the bytes that cannot."""
        lengths, run, end = {}, 0, len(MAGIC)
        for op, place, length in _records(file, end, size):
            end = place + _RECORD.size + length
            if op == Opcode.DATA_END:
                end = size
                break
            if op == Opcode.CHUNK:
                lengths[place] = length
            elif op in (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE):
                run = run if self._loose_ends.get(run) == place and place - run < _RUN_BYTES else place
                lengths[run], self._loose_ends[run] = end - run, end
        lost = size - end
        for place, length in lengths.items():
            try:
                topics = self.chunk(place)
            except (ValueError, KeyError, struct.error):
                lost += length
                continue
            for topic, kind in self._channels.values():
                if topic in topics:
                    self.note(topic, kind, place)
        return lost


def _records(file: BinaryIO, place: int, size: int) -> Iterator[tuple[int, int, int]]:
    """The opcode, place and length of each whole record, with the file at its body."""
    while file.seek(place) + _RECORD.size <= size:
        op, length = _RECORD.unpack(file.read(_RECORD.size))
        if op and place + _RECORD.size + length <= size:  # A power cut can leave zeros.
            yield op, place, length
            place += _RECORD.size + length
        elif op == Opcode.CHUNK and file.read(_CHUNK.size + 4)[_CHUNK.size :] == bytes(4):
            place = file.tell() + 8  # A chunk that was cut off, and is not compressed, still has whole records inside.
        else:
            return


def _unpacked(chunk: memoryview) -> memoryview:
    """The records in a chunk."""
    _, _, size, crc = _CHUNK.unpack_from(chunk)
    compression = bytes(_prefixed(chunk, _CHUNK.size))
    records: Any = _prefixed(chunk, _CHUNK.size + 4 + len(compression), 8)
    if compression:
        records = decompressed(records, compression.decode())
    if len(records) != size or (crc and crc != zlib.crc32(records)):
        raise ValueError("a chunk is damaged")
    return memoryview(records)


def _prefixed(body: memoryview, at: int, width: int = 4) -> memoryview:
    return body[at + width : at + width + int.from_bytes(body[at : at + width], "little")]
