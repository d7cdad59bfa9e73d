"""toplex explain: say why a model gives a text its intent."""

from contextlib import closing
from pathlib import Path

import click

from rasa_toplex.cli.parse import expect_option, prepare
from rasa_toplex.cli.settings import PATH


@click.command()
@click.argument("model", type=PATH)
@click.argument("text")
@click.argument("data", type=PATH, nargs=-1)
@expect_option
def explain(model: Path, text: str, data: tuple[Path, ...], expect: tuple[str, ...]) -> None:
    """Show a text's nearest examples, the words that decided, what was repaired, and each match.

    DATA is the model's training data, since a model holds no example's text. Live examples are
    read from their sources.
    """
    from rich.console import Console

    from rasa_toplex.cli.drawing import draw_explanation, draw_parse
    from rasa_toplex.data.reading import read_corpus
    from rasa_toplex.review.explanation import explain_parse
    from rasa_toplex.runtime.model import load

    examples = read_corpus(data).examples if data else []
    console = Console()
    with closing(load(model)) as loaded:
        loaded.require_index()
        prepare(loaded, expect)
        parse = loaded.parse(text, expect=expect)
        console.print(draw_parse(parse))
        if not parse.fallback_reason:
            explanation = explain_parse(loaded, model, parse, examples, expect)
            console.print(draw_explanation(explanation), soft_wrap=True)
