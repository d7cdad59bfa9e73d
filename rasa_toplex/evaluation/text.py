"""Users' labels and examples, made safe to show."""

import regex

# Controls move a terminal's cursor, direction overrides reorder what follows them, and UTF-8
# and XML cannot hold the rest.
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    r"""The text with each control character spelt out, as `\n` or `\x1b`."""
    return _UNPRINTABLE.sub(lambda found: found.group().encode("unicode_escape").decode(), text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure_text(value: float | None) -> str:
    """A percentage to one decimal place, or a dash where there was nothing to count."""
    return "–" if value is None else f"{value:.1f}"
