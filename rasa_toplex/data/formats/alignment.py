"""Finding a file's own words in the text that they spell, white space aside."""

from collections.abc import Iterable


def squeezed(text: str) -> str:
    """The text without its white space."""
    return "".join(text.split())


def choose_text(words: list[str], candidates: Iterable[str]) -> str:
    """The least tokenised candidate that the words spell, or else the words, spaced out."""
    spelt = squeezed("".join(words))
    if fitting := [text.strip() for text in candidates if squeezed(text) == spelt]:
        return min(fitting, key=lambda text: len(text.split()))
    return " ".join(" ".join(words).split())


def word_spans(words: list[str], text: str) -> list[tuple[int, int]]:
    """Where each word lies in the text that the words spell. No word may be blank."""
    visible = [index for index, character in enumerate(text) if not character.isspace()]
    spans = []
    first = 0
    for word in words:
        stop = first + len(squeezed(word))
        spans.append((visible[first], visible[stop - 1] + 1))
        first = stop
    return spans
