"""`toplex convert`: training data from one format to another."""

from pathlib import Path
from typing import Annotated

import typer


def convert(
    source: Annotated[
        Path,
        typer.Argument(metavar="IN", help="A file or folder: Rasa, TOP, CoNLL or HuRIC data."),
    ],
    target: Annotated[
        Path, typer.Argument(metavar="OUT", help="A .yml file for Rasa, or a .tsv file for TOP.")
    ],
    force: Annotated[bool, typer.Option("--force", help="Replace OUT if it exists.")] = False,
) -> None:
    """Write training data as Rasa YAML or TOP TSV, and say what that cannot hold."""
    from rasa_toplex.data import writing

    count = len(writing.convert(source, target, replace=force).examples)
    typer.echo(f"Read {count:,} example{'' if count == 1 else 's'}, and wrote {target}.")
