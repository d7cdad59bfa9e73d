"""toplex parse: show what a model makes of a text."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rasa_toplex.cli.settings import PATH
from rasa_toplex.data.files import quoted
from rasa_toplex.errors import DataError, OptionError, nearest_hint

if TYPE_CHECKING:
    from rasa_toplex.data.parse import Parse
    from rasa_toplex.runtime.model import Model


expect_option = click.option(
    "--expect",
    metavar="ENTITY",
    multiple=True,
    help="An entity type that the assistant has just asked for; repeatable.",
)


@click.command()
@click.argument("model", type=PATH)
@click.argument("text", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each text.")
@expect_option
def parse(model: Path, text: str | None, as_json: bool, expect: tuple[str, ...]) -> None:
    """Show the intents, entities and tree that a model finds in a text.

    MODEL is a model folder or a Rasa archive. With no TEXT, each line of standard input is parsed.
    """
    from rasa_toplex.runtime.model import load

    show = _print_json if as_json else _drawer(spaced=text is None)
    with closing(load(model)) as loaded:
        prepare(loaded, expect)
        for message in _input_lines() if text is None else [text]:
            show(loaded.parse(message, expect=expect))


def prepare(model: "Model", expect: Sequence[str]) -> None:
    """Refuse a mistyped --expect, and wait for large sources, as loading does not."""
    for entity in expect:
        if entity not in model.entities:
            raise OptionError(
                f"--expect takes an entity type of the model, and {quoted(entity)} is none. "
                f"{nearest_hint(entity, model.entities)}"
            )
    model.lexicon.refresh()
    model.examples.refresh()


def _input_lines() -> Iterator[str]:
    """Empty lines count too, so that the lines of output pair up with the lines of input."""
    if sys.stdin.isatty():
        click.echo("Type a message and press Enter. Ctrl-D ends.", err=True)
    for number, line in enumerate(sys.stdin.buffer, start=1):
        try:
            yield line.decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            raise DataError(
                f"Line {number} of standard input is not UTF-8. Save the text as UTF-8."
            ) from None


def _print_json(result: "Parse") -> None:
    print(json.dumps(result.to_dict()), flush=True)


def _drawer(*, spaced: bool) -> Callable[["Parse"], None]:
    from rich.console import Console

    from rasa_toplex.cli.drawing import draw_parse

    console = Console()

    def draw(result: "Parse") -> None:
        console.print(draw_parse(result))
        if spaced:
            console.print()

    return draw
