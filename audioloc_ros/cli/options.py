"""What the commands have in common: options for hearing and for reading a recording, and a progress bar."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from audioloc_ros.config import Config, Nodes, overlaid, read_parameters
from audioloc_ros.errors import InputError
from audioloc_ros.hearing.settings import HearingSettings
from audioloc_ros.io.recording import Recording, open_recording
from audioloc_ros.io.settings import ReadOptions
from audioloc_ros.replay import layered
from audioloc_ros.settings import Settings

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def setting_option(settings: type[Settings], name: str, **options: Any) -> Callable[..., Any]:
    """An option for one setting, described by it. Its value is None unless the user gives one."""
    entry = settings.__dataclass_fields__[name]
    spec = entry.metadata["spec"]
    kind = (
        click.Choice([choice for choice in spec.choices if choice], case_sensitive=False)
        if spec.choices
        else entry.type
    )
    default = f"  [default: {f'{entry.default} {spec.unit}'.strip()}]" if entry.default not in ("", (), 0) else ""
    return click.option(f"--{name.replace('_', '-')}", **{"type": kind, "help": spec.description + default, **options})


def _list_of(kind: type, expected: str) -> Callable[[str], tuple[Any, ...]]:
    def numbers(text: str) -> tuple[Any, ...]:
        try:
            return tuple(map(kind, re.findall(r"[^\s,;()\[\]]+", text) or [text]))
        except ValueError:
            raise ValueError(f"expected {expected}, not {text!r}") from None

    return numbers


HEARING_OPTIONS: dict[str, dict[str, Any]] = {
    "mic_spacing": {"metavar": "METRES"},
    "array": {},
    "mic_positions": {"type": _list_of(float, "metres such as 0,0.1,0,-0.1"), "metavar": "X1,Y1,X2,Y2..."},
    "mic_heights": {"type": _list_of(float, "metres such as 0,0,0,0.05"), "metavar": "Z1,Z2..."},
    "channels": {"type": _list_of(int, "channel numbers such as 1,2"), "metavar": "1,2"},
    "reference_channels": {"type": _list_of(int, "channel numbers such as 5,6"), "metavar": "N"},
    "method": {},
}


def given_settings(*layers: Nodes, **instead: Any) -> Nodes:
    """What the user chose for the running command: the --config file, the hearing options over it, then `layers`."""
    options = click.get_current_context().params | instead
    if sum(options[name] is not None for name in ("mic_spacing", "array", "mic_positions")) > 1:
        raise InputError("give only one of --mic-spacing, --array and --mic-positions")
    typed = {"azimuth": {name: options[name] for name in HEARING_OPTIONS}}
    return overlaid(read_parameters(options["config"], options.get("namespace")), typed, *layers)


def config_options(command: Callable[..., None], multiple: bool = False) -> Callable[..., None]:
    """Add --config and the hearing options. With `multiple`, --config and --method can be repeated."""
    for name, extra in reversed(HEARING_OPTIONS.items()):
        setting_option(HearingSettings, name, multiple=multiple and name == "method", **extra)(command)
    described = "A parameter file, as for ros2 launch."
    return click.option("--config", type=EXISTING_FILE, multiple=multiple, help=described)(command)


def hearing_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `config_options`, and hand the command the resulting `config`."""

    @wraps(command)
    def configured(**options: Any) -> None:
        rest = {name: value for name, value in options.items() if name not in HEARING_OPTIONS}
        command(**rest | {"config": Config().changed(**given_settings())})

    return config_options(configured)


RECORDING = click.Path(exists=True, path_type=Path)


def recording_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --head-angles and the options for bags, and hand the command `reading`, for `open_recording`."""

    @click.option("--head-angles", type=EXISTING_FILE, metavar="CSV", help="time_s,pan_deg; replaces joint states.")
    @click.option("--pan-joint", metavar="NAME", help="The head's joint in a bag's joint states.  [default: pan]")
    @click.option("--topic", help="The audio topic of a bag that has several.")
    @click.option("--sample-rate", type=click.IntRange(1), metavar="HZ", help="For a bag with no AudioInfo.")
    @click.option("--channel-count", type=click.IntRange(1), metavar="N", help="For a bag with no AudioInfo.")
    @click.option("--sample-format", metavar="NAME", help="For a bag with no AudioInfo.  [default: S16LE]")
    @wraps(command)
    def with_reading(**options: Any) -> None:
        reading = ReadOptions(**{entry.name: options.pop(entry.name) for entry in fields(ReadOptions)})
        command(reading=reading, **options)

    return with_reading


def recorded_config(recording: Recording, config: Config, **options: dict[str, Any]) -> Config:
    """`config`, with a bag's recorded settings in place of what neither --config nor any of the options gave."""
    return config.without_frames().changed(**layered(recording, given_settings(), options))


def bank_path(text: str) -> str:
    """The type of a --bank that is only read: a file, or `none` to leave out a bag's or a config's bank."""
    return "" if text == "none" else str(EXISTING_FILE.convert(text, None, None))


def replay_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add RECORDING, --bank and all of the above, and hand the command the opened `recording` and its `config`."""

    @click.argument("paths", metavar="RECORDING", type=RECORDING, nargs=-1, required=True)
    @click.option("--bank", type=bank_path, metavar="FILE", help="Correct with this bank, which is only read; or none.")
    @hearing_options
    @recording_options
    @wraps(command)
    def opened(paths: tuple[Path, ...], bank: str | None, config: Config, reading: ReadOptions, **options: Any) -> None:
        recording = open_recording(paths, reading)
        command(recording, recorded_config(recording, config, cerebellum={"bank": bank}), **options)

    return opened


def with_progress(items: Iterable[Any], label: str, total: int, forks: bool = False) -> Iterator[Any]:
    """The items, with a bar on stderr if that is a terminal. For work that `forks`, it starts no thread."""
    from rich.console import Console  # slow to import
    from rich.progress import track

    console = Console(stderr=True)
    shown = track(items, label, total, console=console, transient=True, auto_refresh=not forks)
    return iter(shown if console.is_terminal else items)
