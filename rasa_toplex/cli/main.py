"""The entry point. Commands import what is slow inside their bodies, to keep start-up short."""

import logging
import sys

import typer

from rasa_toplex.errors import ToplexError

app = typer.Typer(
    help="Train, try, serve and measure rasa-toplex models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rasa_toplex").setLevel(logging.INFO)
    try:
        app()
    except (ToplexError, OSError) as error:
        sys.exit(f"Error: {error}")
