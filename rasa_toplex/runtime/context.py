"""What a parse knows besides its text."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from rasa_toplex.errors import ToplexError
from rasa_toplex.lexicon.view import LexiconView

ANY = "*"


class Expected(NamedTuple):
    """A value that the assistant has asked for. A role or group of None means that it has none."""

    entity: str
    role: str | None = ANY
    group: str | None = ANY


class Context(NamedTuple):
    lexicon: LexiconView  # with the message's and the conversation's own entries
    expected: tuple[Expected, ...] = ()


def expected_of(expect: object, entities: Collection[str]) -> tuple[Expected, ...]:
    """Those of the given types that the model knows: another extractor may serve the rest."""
    given = [expect] if isinstance(expect, str | Expected) else expect or ()
    items: list[Any] = list(given) if isinstance(given, Iterable) else [None]
    if not all(isinstance(item, str | Expected) for item in items):
        raise ToplexError('`expect` must be a list of entity types, as in ["name"].')
    expected = (Expected(item) if isinstance(item, str) else item for item in items)
    return tuple(dict.fromkeys(item for item in expected if item.entity in entities))
