"""`audioloc listen`: one talker out of a recording, or every talker."""

import logging
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import click
import numpy as np
import soundfile

from audioloc_ros.cli.options import replay_options, setting_option
from audioloc_ros.config import SETTINGS, Config
from audioloc_ros.continuity import went_back
from audioloc_ros.errors import InputError
from audioloc_ros.events import Audio
from audioloc_ros.hearing.percept import FRAME_S
from audioloc_ros.io.new_files import require_new
from audioloc_ros.io.recording import Recording
from audioloc_ros.listen_pipeline import UtterancePipeline, listen_to
from audioloc_ros.listening.settings import ListenerSettings, SeparatorSettings
from audioloc_ros.listening.spectra import RATE_HZ
from audioloc_ros.listening.utterance import Utterance

SPARE_SILENCE_S = 60.0


@click.command()
@click.option("--output", "-o", type=Path, metavar="FILE", help="A new .wav or .flac file, for one track.")
@click.option("--each", type=Path, metavar="DIR", help="A new folder, for every talker's utterances as ID.wav.")
@setting_option(ListenerSettings, "track", metavar="ID")
@setting_option(ListenerSettings, "beam")
@setting_option(ListenerSettings, "suppression", metavar="DB")
@setting_option(SeparatorSettings, "pause", metavar="SECONDS")
@setting_option(SeparatorSettings, "longest", metavar="SECONDS")
@replay_options
def listen(recording: Recording, config: Config, output: Path | None, each: Path | None, **options: object) -> None:
    """Write speech as 16 kHz mono, in step with the recording, and print when it was spoken, as CSV.

    The ids of the tracks are those in the output of `audioloc locate`.
    """
    given = {name: value for name, value in options.items() if value is not None}
    if output and not each:
        _require_only(given, "listener", "--each")
        _write_one(recording, config.changed(listener=given), output)
    elif each and not output:
        _require_only(given, "separator", "--output")
        _write_each(recording, config.changed(separator=given), each)
    else:
        raise InputError("give either --output FILE for one track, or --each DIR for every talker")


def _require_only(given: dict[str, object], node: str, other: str) -> None:
    if stray := [name for name in given if name not in SETTINGS[node]]:
        raise InputError(f"--{stray[0]} goes with {other}")


def _write_one(recording: Recording, config: Config, output: Path) -> None:
    if output.suffix.lower() not in (".wav", ".flac"):
        raise InputError(f"--output takes a file name that ends in .wav or .flac, not {output}")
    require_new(output)
    pieces = listen_to(recording.events(config.azimuth), config)
    if (first := next(pieces, None)) is None:  # Whatever is refused is refused before the file exists.
        raise InputError("the recording is too short to listen to")
    began_s, spans, clock = None, 0, _FileClock()
    click.echo("start_s,end_s")
    with output.open("xb") as file, soundfile.SoundFile(file, "w", RATE_HZ, 1, "PCM_16") as sound:
        for audio, active in chain([first], pieces):
            gap = clock.place(audio)
            if began_s is not None and (not active or gap > FRAME_S * RATE_HZ):
                click.echo(f"{began_s:.3f},{sound.frames / RATE_HZ:.3f}")
                began_s = None
            _write_silence(sound, gap)
            if active and began_s is None:
                began_s, spans = sound.frames / RATE_HZ, spans + 1
            sound.write(np.clip(audio.samples, -1, 1))
        if began_s is not None:
            click.echo(f"{began_s:.3f},{sound.frames / RATE_HZ:.3f}")
    if not spans:
        wanted = "any source" if config.listener.track < 0 else f"track {config.listener.track}"
        click.echo(f"Warning: never heard {wanted}, so the beam stayed straight ahead", err=True)


def _write_each(recording: Recording, config: Config, folder: Path) -> None:
    require_new(folder)
    clock, paths = _FileClock(), set()
    placed = _placed_utterances(recording, config, clock)
    first = list(islice(placed, 1))  # Whatever is refused is refused before the folder exists.
    folder.mkdir(parents=True)
    click.echo("track,start_s,end_s,azimuth_deg,elevation_deg,overlapped")
    for start, utterance in chain(first, placed):
        if (path := folder / f"{utterance.id}.wav") not in paths:
            soundfile.write(path, np.zeros(0), RATE_HZ, "PCM_16")
            paths.add(path)
        start_s, end_s = np.divide(_append(path, start, utterance.samples), RATE_HZ)
        angles = ",".join(
            "" if deg is None else f"{deg:.1f}" for deg in (utterance.azimuth_deg, utterance.elevation_deg)
        )
        click.echo(f"{utterance.id},{start_s:.3f},{end_s:.3f},{angles},{utterance.overlapped:d}")
    for path in paths:
        _append(path, round(clock.length) - 1, np.zeros(int(soundfile.info(path).frames < round(clock.length))))
    if not paths:
        click.echo(f"Warning: never heard anyone speak, so {folder} is empty", err=True)


def _placed_utterances(recording: Recording, config: Config, clock: "_FileClock") -> Iterator[tuple[int, Utterance]]:
    """Each with its first sample in the files."""
    pipeline = UtterancePipeline(config)

    def placed(utterances: list[Utterance], shift: int) -> list[tuple[int, Utterance]]:
        return [(round(each.start_s * RATE_HZ) + shift, each) for each in utterances]

    for event in recording.events(config.azimuth):
        shift = clock.shift
        if isinstance(event, Audio):
            clock.place(event)
        if clock.shift != shift:
            yield from placed(pipeline.flush(), shift)
        yield from placed(pipeline.take(event), clock.shift)
    yield from placed(pipeline.flush(), clock.shift)


def _append(path: Path, start: int, samples: np.ndarray) -> tuple[int, int]:
    """Write from there on, and give the span. No file stays open, since a long recording may have many talkers."""
    with soundfile.SoundFile(path, "r+") as sound:
        start = sound.seek(max(start, sound.frames))  # What it passes over is silent, and takes no room on the disk.
        sound.write((np.clip(samples, -1, 1) * 32767).round().astype(np.int16))
        return start, start + len(samples)


def _write_silence(sound: soundfile.SoundFile, length: int) -> None:
    for start in range(0, length, 10 * RATE_HZ):
        sound.write(np.zeros(min(10 * RATE_HZ, length - start), np.int16))


class _FileClock:
    """Gaps become silence: in all, up to the sound so far plus `SPARE_SILENCE_S`.

    A longer gap, or a stamp in the past, is a step of the clock: the sound then follows on at once.
    """

    def __init__(self) -> None:
        self.length, self.shift = 0.0, 0  # in samples; `shift` is from the recording's time to the file's
        self._spare = SPARE_SILENCE_S * RATE_HZ

    def place(self, audio: Audio) -> int:
        """The number of silent samples before the next piece."""
        gap = round(audio.time_s * RATE_HZ + self.shift - self.length)
        if went_back(0.0, gap / RATE_HZ) or gap > self._spare:
            message = "Warning: the recording's clock steps by %+.1f s at %.3f s of the output, which goes straight on"
            logging.getLogger(__name__).warning(message, gap / RATE_HZ, self.length / RATE_HZ)
            self.shift, gap = self.shift - gap, 0
        gap = gap if gap > 1 else 0  # One sample is rounding.
        length = len(audio.samples) * RATE_HZ / audio.rate_hz
        self.length += gap + length
        self._spare += length - gap
        return gap
