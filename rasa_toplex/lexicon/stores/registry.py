"""Opening a store by its URL."""

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.locations import DEFAULT_STORE, Location, locate
from rasa_toplex.lexicon.stores.base import MissingStoreError, Store, StoreError

__all__ = ["DEFAULT_STORE", "MissingStoreError", "Store", "StoreError", "open_store"]


def open_store(url: str = DEFAULT_STORE) -> Store:
    """The store at `sqlite:///PATH` or `redis://HOST:PORT/DB`. The first write makes it."""
    return store_at(locate(str(url)))


def store_at(location: Location) -> Store:
    if location.kind == "sqlite":
        from rasa_toplex.lexicon.stores.sqlite import SqliteStore

        return SqliteStore(location)
    if location.kind == "redis":
        from rasa_toplex.lexicon.stores.redis import RedisStore

        return RedisStore(location)
    raise LexiconError(
        "A store's URL begins with sqlite:/// or redis://, as in sqlite:///lexicon.db or "
        "redis://localhost:6379/0. Files and HTTP sources are only read."
    )
