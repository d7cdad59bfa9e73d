"""`toplex examples`: change and read the intent examples in a store."""

import click

from rasa_toplex.cli.lexicon import store_option
from rasa_toplex.data.files import quoted
from rasa_toplex.errors import LexiconError, nearest_hint
from rasa_toplex.evaluation.text import printable
from rasa_toplex.lexicon.examples.lines import keys_of
from rasa_toplex.lexicon.stores.log import EXAMPLES
from rasa_toplex.lexicon.stores.registry import open_store


@click.group()
def examples() -> None:
    """Change and read the examples in a store. Models that list it in example_sources follow it."""


@examples.command()
@click.argument("intent")
@click.argument("texts", nargs=-1, required=True)
@store_option
def add(intent: str, texts: tuple[str, ...], url: str) -> None:
    """Add examples, or move them here from another intent. Put quotes around each text."""
    if not all(text.strip() for text in texts):
        raise LexiconError("An example cannot be blank.")
    store = open_store(url)
    store.add_examples(intent, texts)
    print(f"Added {', '.join(map(quoted, texts))} to {printable(intent)} in {store.name}.")


@examples.command()
@click.argument("intent")
@click.argument("texts", nargs=-1, required=True)
@store_option
def remove(intent: str, texts: tuple[str, ...], url: str) -> None:
    """Remove examples, whatever their letter case and annotations."""
    store = open_store(url)
    counts = store.example_counts()
    removed = store.remove_examples(intent, texts)
    if not removed:
        hint = "" if intent in counts else f" {nearest_hint(intent, counts)}"
        listed = " or ".join(map(quoted, texts))
        raise LexiconError(f"{quoted(intent)} has no stored example {listed}.{hint}")
    absent = len(keys_of(texts)) - removed
    note = f" {absent} of the texts did not match one." if absent else ""
    print(f"Removed {EXAMPLES.counted(removed)} from {intent} in {store.name}.{note}")


@examples.command("list")
@click.argument("intent", required=False)
@store_option
def list_examples(intent: str | None, url: str) -> None:
    """Print each intent with its count, or one intent's examples."""
    store = open_store(url)
    if intent is None:
        for name, count in store.example_counts().items():
            print(f"{name}\t{count}")
    elif texts := store.examples(intent):
        print("\n".join(map(printable, texts)))
    else:
        hint = nearest_hint(intent, store.example_counts())
        raise LexiconError(f"There are no stored examples of {quoted(intent)}. {hint}")
