"""`audioloc train`: reproduces a shipped network."""

from pathlib import Path

import click
import numpy as np
from rich.console import Console
from rich.progress import Progress

from audioloc_ros.errors import InputError
from audioloc_ros.io.new_files import require_new

UPDATES = {"hearing": 16000, "elman": 4000, "murray": 1}
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("network", type=click.Choice(list(UPDATES)))
@click.option("--output", "-o", type=Path, required=True, metavar="FILE", help="A new .npz file.")
@click.option("--data", type=FOLDER, help="For hearing: a folder with speech/, sounds/ and heads/.")
@click.option("--checkpoint", type=Path, metavar="FILE", help="For hearing: keep the state here, and resume from it.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--updates", type=click.IntRange(1), help="For hearing and elman.  [default: as shipped]")
def train(
    network: str, output: Path, data: Path | None, checkpoint: Path | None, seed: int, updates: int | None
) -> None:
    """Train a network from scratch. Put the result in audioloc_ros/weights/NETWORK.npz to use it."""
    require_new(output)
    for path in filter(None, (output, checkpoint)):
        if not path.parent.is_dir():
            raise InputError(f"there is no folder {path.parent} for the output")
    updates = updates or UPDATES[network]
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("making examples", total=updates)

        def report(loss: float) -> None:
            progress.update(task, advance=1, description=f"loss {loss:.2f}")

        try:
            if network == "hearing":
                from audioloc_ros.training import hearing

                if data is None:
                    raise InputError("the hearing network needs --data; docs/hearing.md describes the folder")
                weights = hearing.train(data, seed, updates, report, checkpoint)
            elif network == "elman":
                from audioloc_ros.training import elman

                weights = elman.train(seed, updates, report)
            else:
                from audioloc_ros.training import murray

                weights = murray.train(seed)
        except ModuleNotFoundError as error:
            raise InputError(f"training needs {error.name}; in a clone, run: pip install '.[train]'") from error
    with output.open("xb") as file:
        np.savez(file, **weights)  # type: ignore[arg-type]
    click.echo(f"Wrote {output}", err=True)
