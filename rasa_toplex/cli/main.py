"""The entry point. Commands import what is slow inside their bodies, to keep start-up short."""

import logging
import sys

import click

from rasa_toplex.cli.bench import bench
from rasa_toplex.cli.convert import convert
from rasa_toplex.cli.evaluate import evaluate
from rasa_toplex.cli.lexicon import lexicon
from rasa_toplex.cli.parse import parse
from rasa_toplex.cli.serve import serve
from rasa_toplex.cli.train import train
from rasa_toplex.errors import ToplexError

app = click.Group(
    "toplex",
    [train, parse, evaluate, serve, bench, convert, lexicon],
    help="Train, try, serve and measure rasa-toplex models.",
    context_settings={"show_default": True},
)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rasa_toplex").setLevel(logging.INFO)
    try:
        app()
    except (ToplexError, OSError) as error:
        sys.exit(f"Error: {error}")
