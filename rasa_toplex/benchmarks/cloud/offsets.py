"""Each service's way of placing an entity, to and from our offsets in code points."""

from collections.abc import Iterable

from rasa_toplex.data.tokens import tokenize
from rasa_toplex.data.tree import SLOT, Node


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def span_in_either_unit(text: str, words: str, start: int, length: int) -> tuple[int, int] | None:
    """Read a span as UTF-16 units or as code points, whichever covers the words quoted with it."""
    units = text.encode("utf-16-le")
    first, stop = (
        len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, start + length)
    )
    for span in ((first, stop), (start, start + length)):
        if words and text[slice(*span)].lower() == words.lower():
            return span
    return None


def find_slots(text: str, found: Iterable[tuple[str, str]]) -> tuple[list[Node], int, int]:
    """Place (entity, words) pairs that came with no offsets on whole tokens, whatever their case.

    Longer words go first, so that "new york" cannot lose its place to "york"; each takes the
    leftmost free match. Also counts the pairs that matched nowhere, and in several places.
    """
    tokens = tokenize(text)
    unused: list[str | None] = [token.text.casefold() for token in tokens]
    slots = []
    missed = ambiguous = 0
    for entity, words in sorted(found, key=lambda pair: -len(pair[1])):
        wanted = [token.text.casefold() for token in tokenize(words)]
        count = len(wanted)
        places = [at for at in range(len(tokens)) if count and unused[at : at + count] == wanted]
        missed += not places
        ambiguous += len(places) > 1
        if places:
            first = places[0]
            unused[first : first + count] = [None] * count
            slots.append(Node(SLOT, entity, tokens[first].start, tokens[first + count - 1].end))
    return slots, missed, ambiguous
