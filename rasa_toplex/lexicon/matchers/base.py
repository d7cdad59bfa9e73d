"""What every matcher does, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import msgspec

from rasa_toplex.data.tokens import Token
from rasa_toplex.data.tree import Candidate
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.layers import Layers

MAX_MATCHES = 1000


class Resolution(NamedTuple):
    """What the lexicon says of a slot's text."""

    value: str | None = None  # None reports the text as typed
    listed: bool = False
    corrected: bool = False  # `value` and `listed` come from a near match
    candidates: tuple[Candidate, ...] = ()  # near entries, where none is sure


class Surroundings(NamedTuple):
    """The message on each side of a slot, as far as a sure slot of another type or role."""

    before: str = ""
    after: str = ""


class Query(NamedTuple):
    """A message, with its key and the place of each token in that key."""

    text: str
    tokens: Sequence[Token]
    key: str  # empty where there are no entries to match
    starts: list[int]
    ends: list[int]
    annotated: bool  # whether annotated values are wanted as matches


class WordRanks(Protocol):
    """Tells ordinary words from names and typos. A dict will do."""

    def get(self, word: str, /) -> int | None:
        """How many words are commoner than a lower-case one, roughly; None if it is not known."""


class Pattern(msgspec.Struct, frozen=True):
    name: str
    regex: str
    entities: tuple[str, ...]  # the types that it serves


class MatcherSettings(msgspec.Struct, frozen=True):
    """What training settled for the matchers. The defaults turn each addition off."""

    exact_entities: tuple[str, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    pattern_entities: tuple[str, ...] = ()  # types whose annotated values all fit their patterns
    languages: tuple[str, ...] = ()  # those of the examples whose suffixes can be stripped
    synonym_entities: dict[str, tuple[str, ...]] = {}  # a value's key -> the types that have it
    strict_accents: bool = False  # accents may be left out, but other accents spell another word


class Matcher(ABC):
    """Made once for a model and shared by its threads. The entries come with each call."""

    def __init__(self, settings: MatcherSettings, words: WordRanks) -> None:
        self.settings = settings
        self.words = words

    @abstractmethod
    def find(self, query: Query, layers: Layers, found: Sequence[Match]) -> Iterable[Match]:
        """Matches to add to those that earlier matchers `found`."""

    def resolve(self, entity: str, text: str, layers: Layers) -> Resolution | None:
        """None leaves a slot's text to the next matcher."""
        return None

    def doubts(self, entity: str, text: str, around: Surroundings, layers: Layers) -> bool:
        """Whether a listed slot, where it stands, may well name something else."""
        return False

    def admits(self, entity: str, text: str) -> bool:
        return True
