"""The `audioloc` command. A subcommand's module is imported only when it runs, which keeps start-up short."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from audioloc_ros.errors import InputError
from audioloc_ros.optional import naming_bag_packages

COMMANDS = {
    "demo": "Run the real nodes around a simulated room, talker and head.",
    "live": "Run the real nodes on a microphone.",
    "doctor": "Check a robot's microphones, wiring and head.",
    "locate": "Turn a sound file or bag into bearings, as CSV.",
    "listen": "Extract one talker, or each, from a recording, as mono audio.",
    "calibrate": "Teach a bank one acoustic context.",
    "bank": "List, freeze and forget a bank's contexts.",
    "simulate": "Write a labelled recording from a scene file.",
    "evaluate": "Score recordings against their truth, and write a report.",
    "experiment": "Run one of the papers' experiments.",
    "train": "Reproduce a shipped network.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"audioloc_ros.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with naming_bag_packages():
                return super().invoke(ctx)
        except click.exceptions.BadParameter as error:
            raise click.ClickException(error.format_message()) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has left.
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands)
@click.version_option(package_name="audioloc")
def audioloc() -> None:
    """Robot hearing: find a sound, track it, and turn toward it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")  # A file's name is printed as it is, even if it is no text.


def main() -> None:
    """Entry point of the console script."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are small, and idle BLAS threads spin.
    gc.set_threshold(50_000)  # Each step makes many short-lived objects, and none of them is in a cycle.
    try:
        audioloc()
    finally:
        gc.freeze()  # Spares the exit a last search through every module.
