"""Every kind of source and store that a URL can name. A new kind is one line here."""

from typing import NamedTuple


class Kind(NamedTuple):
    opener: str  # a subclass of Source or Store, as `module:Class`; imported when first used
    has_host: bool = True


KINDS = {  # by the URL's scheme
    "sqlite": Kind("rasa_toplex.lexicon.stores.sqlite:SqliteStore", has_host=False),
    "redis": Kind("rasa_toplex.lexicon.stores.redis:RedisStore"),
    "rediss": Kind("rasa_toplex.lexicon.stores.redis:RedisStore"),
    "http": Kind("rasa_toplex.lexicon.sources.http:HttpSource"),
    "https": Kind("rasa_toplex.lexicon.sources.http:HttpSource"),
}
