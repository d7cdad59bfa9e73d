"""The entry point. Commands import what is slow inside their bodies, to keep start-up short."""

import logging
import sys

import typer

from rasa_toplex.cli.bench import bench
from rasa_toplex.cli.convert import convert
from rasa_toplex.cli.evaluate import evaluate
from rasa_toplex.cli.parse import parse
from rasa_toplex.cli.serve import serve
from rasa_toplex.cli.lexicon import lexicon
from rasa_toplex.cli.train import train
from rasa_toplex.errors import ToplexError

app = typer.Typer(
    help="Train, try, serve and measure rasa-toplex models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(train)
app.command()(parse)
app.command()(evaluate)
app.command()(serve)
app.command()(bench)
app.command()(convert)
app.add_typer(lexicon, name="lexicon")


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rasa_toplex").setLevel(logging.INFO)
    try:
        app()
    except (ToplexError, OSError) as error:
        sys.exit(f"Error: {error}")
