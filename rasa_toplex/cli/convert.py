"""`toplex convert`: training data from one format to another."""

from pathlib import Path

import click

from rasa_toplex.cli.settings import PATH
from rasa_toplex.evaluation.text import counted


@click.command()
@click.argument("source", metavar="IN", type=PATH)
@click.argument("target", metavar="OUT", type=PATH)
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
def convert(source: Path, target: Path, force: bool) -> None:
    """Write training data as Rasa YAML or TOP TSV, and say what that cannot hold.

    IN is a file or folder of Rasa, TOP, CoNLL or HuRIC data, or a sheet. OUT ends in .yml or .tsv.
    """
    from rasa_toplex.data import writing

    corpus = writing.convert(source, target, replace=force)
    click.echo(f"Read {counted(len(corpus.examples), 'example')}, and wrote {target}.")
