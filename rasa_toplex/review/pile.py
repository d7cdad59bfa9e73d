"""The messages to review, with repeats folded into one."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import regex

from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS, text_key
from rasa_toplex.errors import DataError

MAX_DISTINCT_MESSAGES = 100_000

# None of these can stand inside one line of YAML.
_GAPS = regex.compile(r"[\s\p{Cc}\p{Cs}\ufeff\ufffe\uffff]+")
_ROUND_BRACKETS = str.maketrans("[]", "()")
_LAST_MARKS = " .!。！"  # not the question mark: "yes?" is no answer


class Message(NamedTuple):
    text: str  # its commonest spelling, on one line
    times: int
    key: str


def one_line(text: str) -> str:
    return _GAPS.sub(" ", text).strip()


def without_square_brackets(text: str) -> str:
    return text.translate(_ROUND_BRACKETS)


def message_key(text: str) -> str:
    """Repeats differ at most in case, spacing, the kind of bracket and a closing full stop."""
    key = text_key(without_square_brackets(one_line(text)))
    return key.rstrip(_LAST_MARKS) or key


def fold_repeats(texts: Iterable[str]) -> list[Message]:
    """Commonest first. Blank texts, and those too long for the model to parse, are left out."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for written, times in Counter(texts).items():
        text = one_line(written)
        if 0 < len(text) <= MAX_MESSAGE_CHARACTERS:
            spellings[message_key(text)][text] += times
        if len(spellings) > MAX_DISTINCT_MESSAGES:
            raise DataError(
                f"There are over {MAX_DISTINCT_MESSAGES:,} different messages. "
                "Review the newest of them, as with --last 50000."
            )
    messages = (
        Message(counts.most_common(1)[0][0], counts.total(), key)
        for key, counts in spellings.items()
    )
    return sorted(messages, key=lambda message: -message.times)
