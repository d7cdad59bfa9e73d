"""Repairing typos before the encoder reads a message. Offsets and values stay as typed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import Token, is_word, tokenize
from rasa_toplex.data.tree import leaf_slots
from rasa_toplex.features.subwords import Subwords, Vocabulary
from rasa_toplex.lexicon.matchers.near.typos import typo_weight

_MIN_LETTERS, _MAX_LETTERS = 3, 30
_LETTERS_FOR_ANY_EDIT, _LETTERS_FOR_TWO_EDITS = 7, 8
_SHORT_WORD = 4
_COMMON_RANK, _OBSCURE_RANK = 15_000, 20_000
_USUAL_COUNT = 3
_A_SLIP = 4.0  # the highest `typo_weight` of a dropped letter, or of the key beside the right one
# Where the encoder splits more of the assistant's words than this, as in a language with rich
# inflection, a word that it splits is no sign of a typo.
_MAX_SPLIT_SHARE = 0.2
_SENTENCE_ENDS = frozenset(".!?¿¡")
_PROSE_SIGNS = _SENTENCE_ENDS | frozenset(",;:'’\"()")


@dataclass(frozen=True)
class Wordlist:
    """What typos are repaired toward. An empty one repairs nothing."""

    own: dict[str, int] = field(default_factory=dict)  # the assistant's words, with their counts
    capitalised: tuple[str, ...] = ()  # those that it capitalises within a sentence
    common: tuple[str, ...] = ()  # the encoder's whole words, commonest first
    rare: tuple[str, ...] = ()  # other real words, which are seldom typos

    @classmethod
    def of(
        cls, examples: Iterable[Example], vocabulary: Vocabulary, dictionary: frozenset[str]
    ) -> "Wordlist":
        texts = [plain_tokens(example) for example in examples]
        words = [token.text for tokens in texts for token in tokens if is_word(token.text)]
        own = Counter(word.lower() for word in words if 1 < len(word) <= _MAX_LETTERS)
        inner = (token.text for tokens in texts for token in tokens if token.start)
        capitalised = sorted({word.lower() for word in inner if word.istitle()} & own.keys())
        common = _common_words(vocabulary, own)
        in_its_language = 2 * len(dictionary.intersection(own)) > len(own)
        rare = sorted(dictionary.difference(common)) if in_its_language else ()
        return cls(dict(sorted(own.items())), tuple(capitalised), common, tuple(rare))


@dataclass(frozen=True)
class KnownWords:
    """The lower-case words that the assistant or the encoder knows, and that are thus no typos."""

    wordlist: Wordlist
    vocabulary: Vocabulary

    def get(self, word: str) -> int | None:
        """Its rank by frequency, which is 0 for the assistant's own words."""
        if word in self.wordlist.own:
            return 0
        forms = (space + cased for cased in (word, word.title()) for space in ("▁", "Ġ", ""))
        ids = map(self.vocabulary.tokenizer.token_to_id, forms)
        return next((index for index in ids if index is not None), None)


def plain_tokens(example: Example) -> list[Token]:
    """Those outside its entities, which may be someone's name or secret."""
    slots = leaf_slots(example.nodes)
    return [
        token
        for token in tokenize(example.text)
        if not any(slot.start < token.end and token.start < slot.end for slot in slots)
    ]


def _common_words(vocabulary: Vocabulary, own: Collection[str]) -> tuple[str, ...]:
    def whole(words: list[str]) -> list[str]:
        encodings = (vocabulary.tokenizer.encode(word, add_special_tokens=False) for word in words)
        return [word for word, it in zip(words, encodings, strict=True) if len(it.ids) == 1]

    if len(whole(list(own))) < (1 - _MAX_SPLIT_SHARE) * len(own):
        return ()
    texts = map(vocabulary.tokenizer.id_to_token, range(min(_COMMON_RANK, len(vocabulary))))
    words = dict.fromkeys(text.lstrip("▁Ġ") for text in texts if text)
    return tuple(whole([w for w in words if len(w) > _MIN_LETTERS and w.isalpha() and w.islower()]))


class Speller:
    """Changes only a word that the assistant does not use and the encoder hardly knows."""

    def __init__(self, wordlist: Wordlist, vocabulary: Vocabulary) -> None:
        self.wordlist = wordlist
        self._ranks = vocabulary.ranks
        self._capitalised = frozenset(wordlist.capitalised)
        self._rare = frozenset(wordlist.rare)
        own = sorted(wordlist.own, key=wordlist.own.__getitem__, reverse=True)
        lists = _by_length(own), _by_length(wordlist.common)
        self._nearest = lru_cache(maxsize=4096)(lambda word: _nearest(word, *lists))

    def repair(self, tokens: list[Token], subwords: Subwords, kept: Collection[int]) -> list[Token]:
        """`kept` are the positions to leave as they are."""
        read = list(tokens)
        for index, (first, stop) in enumerate(subwords.spans):
            whole = stop - first == 1
            if (whole and self._ranks[subwords.ids[first]] < _OBSCURE_RANK) or index in kept:
                continue
            real = whole or tokens[index].text.lower() in self._rare
            if word := self._meant(tokens, index, real):
                read[index] = tokens[index]._replace(text=word)
        return read

    def _meant(self, tokens: Sequence[Token], index: int, real: bool) -> str | None:
        typed, own = tokens[index].text, self.wordlist.own
        word = typed.lower()
        if not (_MIN_LETTERS <= len(word) <= _MAX_LETTERS and is_word(word)):
            return None
        if word in own or _in_a_code(tokens, index) or not (meant := self._nearest(word)):
            return None
        likely = _keeps_its_letters(word, meant)
        if real:  # as "snowing" is, and "oder", which an English encoder knows as a river
            usual = self.wordlist.common and own.get(meant, 0) >= _USUAL_COUNT
            return meant if usual and likely and typed == word else None
        if typed.isupper():
            shouted = len(tokens) > 1 and not any(token.text.islower() for token in tokens)
            return meant.upper() if shouted and meant in own else None
        if not typed.istitle():
            return meant
        # A name is seldom one edit from a long word of the assistant's, but often from a short one.
        opens = index == 0 or tokens[index - 1].text in _SENTENCE_ENDS
        expected = meant in self._capitalised or (opens and (likely or len(word) > _SHORT_WORD))
        if meant in own and (expected or len(meant) > _SHORT_WORD + 1):
            return meant.title()
        return None


def _in_a_code(tokens: Sequence[Token], index: int) -> bool:
    """Whether it is part of something like an address or an id, written without spaces."""

    def touching(left: int) -> bool:
        return 0 <= left < len(tokens) - 1 and tokens[left].end == tokens[left + 1].start

    for gap, other, far_gap in ((index - 1, index - 1, index - 2), (index, index + 1, index + 1)):
        if touching(gap):
            sign = tokens[other].text
            if sign not in _PROSE_SIGNS or (sign in ".:" and touching(far_gap)):
                return True
    return False


def _by_length(words: Iterable[str]) -> dict[int, list[str]]:
    found = defaultdict(list)
    for word in words:
        found[len(word)].append(word)
    return dict(found)


def _nearest(word: str, own: dict[int, list[str]], common: dict[int, list[str]]) -> str | None:
    """Each list has its commonest words first.

    A rare word that is right is one edit from others too, as "snowing" is from "knowing". So the
    edit must be one that a hand would make.
    """
    long = len(word) >= _LETTERS_FOR_ANY_EDIT
    inflected = any(stem in common.get(len(stem), ()) for stem in (word[:-2], word[:-3]))
    for words in (own,) if inflected or len(word) <= _SHORT_WORD else (own, common):
        found = [
            (weight, order, meant)
            for order, meant in _within(1, word, words)
            if (weight := typo_weight(word, meant)) is not None
            and (weight <= _A_SLIP or (long and words is own and meant[0] == word[0]))
            and (
                _keeps_its_letters(word, meant) or len(word) > _MIN_LETTERS + 2 * (words is common)
            )
        ]
        if found:
            return min(found)[2]
    if len(word) < _LETTERS_FOR_TWO_EDITS:
        return None
    # Another start may be a prefix that turns the meaning round, as in "deactivate".
    alike = [(order, meant) for order, meant in _within(2, word, own) if meant[:2] == word[:2]]
    return min(alike)[1] if alike else None


def _within(edits: int, word: str, words: dict[int, list[str]]) -> list[tuple[float, str]]:
    """The words so many edits away, each with its place from 0 to 1 among those of its length."""
    return [
        (place / len(choices), meant)
        for length in range(max(len(word) - edits, _MIN_LETTERS), len(word) + edits + 1)
        if (choices := words.get(length))
        for meant, distance, place in process.extract(
            word, choices, scorer=OSA.distance, score_cutoff=edits, limit=None
        )
        if distance == edits
    ]


def _keeps_its_letters(typed: str, meant: str) -> bool:
    """Whether a letter was only dropped, doubled or swapped, and no wrong key was hit."""
    return set(typed) <= set(meant)
