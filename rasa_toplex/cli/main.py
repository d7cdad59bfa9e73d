"""The entry point. A command's module is imported when it is asked for, to keep start-up short."""

import io
import logging
import sys
from importlib import import_module

import click

from rasa_toplex.errors import ToplexError

# Each is the click command of that name in the module of that name.
COMMANDS = (
    "train",
    "parse",
    "explain",
    "evaluate",
    "review",
    "serve",
    "lexicon",
    "examples",
    "convert",
    "bench",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"rasa_toplex.cli.{cmd_name}"), cmd_name)


app = _LazyGroup(
    "toplex",
    help="Train, try, serve and measure rasa-toplex models.",
    context_settings={"show_default": True},
)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # users' text must not crash a narrow console
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("rasa_toplex").setLevel(logging.INFO)
    try:
        app()
    except (ToplexError, OSError) as error:
        sys.exit(f"Error: {error}")
