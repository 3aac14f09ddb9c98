"""Sound files of any length, read in blocks, including those that a killed recorder left unfinished."""

import logging
import os
import shlex
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio
from audioloc_ros.io.mp3 import recounted
from audioloc_ros.io.new_files import free_name
from audioloc_ros.io.pcm import PcmFormat

BLOCK_S = 4.096
_LOSSLESS = (".wav", ".wave", ".bwf", ".flac", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".caf", ".au", ".sph")
SOUND_SUFFIXES = (*_LOSSLESS, ".ogg", ".oga", ".opus", ".mp3", ".mp2")
_VIDEO = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".3gp", ".3gpp", ".wmv", ".flv", ".mts", ".mpg", ".ogv")
# What phones, cameras and browsers record in, and libsndfile does not read.
OTHER_SUFFIXES = (".m4a", ".m4b", ".aac", ".ac3", ".amr", ".wma", ".weba", ".mka", ".wv", ".ape", ".spx", *_VIDEO)
_UNKNOWN_LENGTH = 2**62
_WAVE_SAMPLES = {
    "PCM_U8": "U8",
    "PCM_16": "S16LE",
    "PCM_24": "S24LE",
    "PCM_32": "S32LE",
    "FLOAT": "F32LE",
    "DOUBLE": "F64LE",
}


class _Stream(soundfile.SoundFile):
    def seekable(self) -> bool:
        return False  # Else soundfile seeks after each read, which fails in a FLAC file that was cut off.


class SoundFile:
    """Anything that libsndfile reads: WAV, RF64, FLAC, OGG, MP3 and more."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        size = self.path.stat().st_size
        self._mp3 = recounted(self.path)
        with self._open() as stream:
            self.rate_hz, self.channels, length = stream.samplerate, stream.channels, stream.frames
            sample_format = _WAVE_SAMPLES.get(stream.subtype)
        self._unfinished: tuple[int, PcmFormat] | None = None
        if sample_format and (start := _unfinished_data(self.path, size)):
            pcm = PcmFormat(self.rate_hz, self.channels, sample_format)
            self._unfinished, length = (start, pcm), (size - start) // pcm.frame_bytes
        elif length > _UNKNOWN_LENGTH:
            length = sum(map(len, self._decoded(self.rate_hz)))
        if not length:
            raise InputError(f"{self.path} holds no audio")
        self.duration_s = length / self.rate_hz

    def blocks(self, block_s: float = BLOCK_S) -> Iterator[Audio]:
        """The whole file, with time counted from its first sample."""
        read = self._raw if self._unfinished else self._decoded
        done = 0
        for samples in read(max(1, round(min(block_s, self.duration_s) * self.rate_hz))):
            if len(samples):
                yield Audio(done / self.rate_hz, self.rate_hz, samples)
            done += len(samples)
        if done / self.rate_hz < self.duration_s - 0.1:
            message = "%s is cut off or damaged: only %.1f of its %.1f s can be read"
            logging.getLogger(__name__).warning(message, self.path, done / self.rate_hz, self.duration_s)

    def _open(self) -> _Stream:
        try:
            return _Stream(os.fsencode(self._mp3.name if self._mp3 else self.path))  # A name need not be text.
        except (RuntimeError, TypeError) as error:  # soundfile raises TypeError for a headerless .raw file.
            with self.path.open("rb") as file:
                opening = file.read(8)  # where MP4 and Matroska have their marks
            if self.path.suffix.lower() in OTHER_SUFFIXES or opening[4:] == b"ftyp" or opening[:4] == b"\x1aE\xdf\xa3":
                command = f"ffmpeg -i {_argument(self.path)} {_argument(free_name(self.path.with_suffix('.wav')))}"
                raise InputError(f"this format is not read; convert it with: {command}") from error
            reason = str(error).rpartition(": ")[2].rstrip(".")
            raise InputError(f"{self.path} cannot be read as a sound file or a bag: {reason}") from error

    def _decoded(self, count: int) -> Iterator[np.ndarray]:
        with self._open() as stream:
            while stream.subtype == "PCM_16" and stream.format == "WAV":  # NumPy converts them four times as fast.
                yield (samples := stream.read(count, "int16", always_2d=True)) * np.float32(2**-15)
                if len(samples) < count:
                    return
            while True:
                block = np.full((count, self.channels), np.nan, np.float32)
                try:
                    samples = stream.read(count, out=block)
                except RuntimeError:
                    yield block[~np.isnan(block[:, -1])]  # what was decoded before the damage
                    return
                yield samples
                if len(samples) < count:
                    return

    def _raw(self, count: int) -> Iterator[np.ndarray]:
        assert self._unfinished
        start, pcm = self._unfinished
        with self.path.open("rb") as file:
            file.seek(start)
            while data := file.read(count * pcm.frame_bytes):
                yield pcm.decode(data[: len(data) - len(data) % pcm.frame_bytes])


def _unfinished_data(path: Path, size: int) -> int | None:
    """Where a WAV file's samples start, if they run on past the length that its header states."""
    with path.open("rb") as file:
        riff = file.read(12)
        if riff[:4] not in (b"RIFF", b"RF64"):
            return None
        closed = int.from_bytes(riff[4:8], "little") + 8 == size
        long_length = None
        while len(header := file.read(8)) == 8:
            name, length = struct.unpack("<4sI", header)
            start = file.tell()
            if name == b"ds64":
                long_length = int.from_bytes(file.read(16)[8:], "little")
            elif name == b"data":
                length = length if long_length is None else long_length
                file.seek(min(size, start + length))
                following = file.read(9)
                ends = len(following) < 2 or any(_is_metadata(following[pad:], size - file.tell()) for pad in (0, 1))
                return None if length and (closed or ends) else start
            file.seek(start + length + length % 2)
    return None


def _is_metadata(header: bytes, remaining: int) -> bool:
    named = all(32 <= byte < 127 for byte in header[:4])
    return header[:3] in (b"ID3", b"TAG") or (named and int.from_bytes(header[4:8], "little") <= remaining + 1)


def _argument(path: Path) -> str:
    name = str(path)
    if not path.is_absolute() and (name.startswith("-") or ":" in name):  # to ffmpeg, an option or a protocol
        name = f"./{name}"
    if name.isprintable():
        return shlex.quote(name)
    # Bytes that are no text would not survive being copied from a terminal.
    spelt = (chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\{byte:03o}" for byte in os.fsencode(name))
    return f"$'{''.join(spelt)}'"
