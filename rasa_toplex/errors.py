"""Faults that the user can mend. Each message names the place, the value and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class ToplexError(Exception):
    """Shown to the user as it is, with no traceback."""


class OptionError(ToplexError):
    """An unknown option, or a value that it cannot take."""


class DataError(ToplexError):
    """Training or test data that cannot be read or learnt."""


class ModelError(ToplexError):
    """A model or an encoder that is missing, damaged or too new."""


class LexiconError(ToplexError):
    """A lexicon entry, source or store that cannot be used."""


def nearest_hint(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name closest to a wrong one, or else lists them."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    if close:
        return f"Did you mean '{by_lower_case[close[0]]}'?"
    return f"Known names: {', '.join(sorted(by_lower_case.values())) or 'none'}."
