"""Opening a store by its URL."""

from pkgutil import resolve_name

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.kinds import KINDS
from rasa_toplex.lexicon.locations import DEFAULT_STORE, locate
from rasa_toplex.lexicon.stores.base import Store


def open_store(url: str = DEFAULT_STORE) -> Store:
    """The store at `sqlite:///PATH` or `redis://HOST:PORT/DB`. The first write makes it."""
    location = locate(str(url))
    if location.kind in KINDS and issubclass(
        opener := resolve_name(KINDS[location.kind].opener), Store
    ):
        return opener(location)
    raise LexiconError(
        "A store's URL begins with sqlite:/// or redis://, as in sqlite:///lexicon.db or "
        "redis://localhost:6379/0. Files and HTTP sources are only read."
    )
