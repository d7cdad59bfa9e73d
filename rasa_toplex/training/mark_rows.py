"""Rows that teach a network what a lexicon match is worth.

Listed values that it has never seen teach it to trust a match. Decoys on ordinary words, and the
wrong matches of the bot's real tables, teach it that a match can be wrong.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from rasa_toplex.data.tokens import tokenize
from rasa_toplex.features.subwords import Vocabulary
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.training.augment import Augmenter
from rasa_toplex.training.edits import leaf_slots, with_values
from rasa_toplex.training.rows import Row

_SWAPPED = 0.6
_FROM_TABLES = 0.4
_TRUE_VALUES_LISTED = 0.3
_WITHOUT_SLOTS = 0.15
_WITH_SIGNS = 0.2
_SIGNS = "..--&+#/'\"!:"
_SAMPLED_ENTRIES = 500
_SAMPLED_PIECES = 6000
_MOST_VALUE_TOKENS = 8


class TrainingMatcher:
    """The matches of a training row, less those that only its own annotation put there."""

    def __init__(self, rows: Sequence[Row], lexicon: TrainedLexicon) -> None:
        self._view = lexicon.view()
        self._annotators: Counter[tuple[str, str]] = Counter(
            key for row in rows for key in {self._key(row, match) for match in row.true_matches()}
        )

    def matches(self, row: Row, annotated: bool) -> list[Match]:
        own = {self._key(row, match) for match in row.true_matches()} if annotated else set()
        return [
            match
            for match in self._view.matches(row.tokens, annotated=annotated)
            if match.listed or self._annotators[key := self._key(row, match)] > (key in own)
        ]

    @staticmethod
    def _key(row: Row, match: Match) -> tuple[str, str]:
        start, end = row.tokens[match.first].start, row.tokens[match.stop - 1].end
        return match.entity, fold(row.example.text[start:end])


class ValueMaker:
    """Values in the data's own alphabet that no example has: names, titles and plain words."""

    def __init__(self, rows: Sequence[Row], vocabulary: Vocabulary, rng: random.Random) -> None:
        self._rng = rng
        self._plain_words = [t.text for row in rows for t in row.tokens if t.text.isalpha()] or [
            "x"
        ]
        alphabet = set("".join(self._plain_words).lower())
        if any(letter.isascii() for letter in alphabet):
            alphabet |= set("abcdefghijklmnopqrstuvwxyz")
        sampled = rng.sample(range(len(vocabulary)), min(_SAMPLED_PIECES, len(vocabulary)))
        decoded = vocabulary.tokenizer.decode_batch([[piece] for piece in sampled])
        pieces = [text.strip("# ").lower() for text in decoded]
        self._rare_words = [word for word in pieces if word and set(word) <= alphabet] or ["x"]

    def make(self, old: str) -> str:
        rng = self._rng
        if not any(letter.isalpha() for letter in old):
            return "".join(rng.choice("0123456789") if c.isdigit() else c for c in old)
        count = rng.choices([1, 2, 3, 4, 5], [42, 33, 15, 6, 4])[0]
        plain_share = 0.05 if count == 1 else 0.3
        words = [
            rng.choice(self._plain_words).lower() if rng.random() < plain_share else self._word()
            for _ in range(count)
        ]
        unspaced = len(tokenize(words[0])) > 1
        if rng.random() < _WITH_SIGNS:
            place = rng.randrange(count)
            words[place] = self._with_sign(words[place])
        value = ("" if unspaced else " ").join(words)
        return value.title() if old[0].isupper() or rng.random() < 0.2 else value

    def _with_sign(self, word: str) -> str:
        """Names of products and titles hold numbers and punctuation, at either end too."""
        rng = self._rng
        number, sign = str(rng.randint(1, 10 ** rng.randint(1, 4))), rng.choice(_SIGNS)
        core = rng.choice([word, word, word[:2], number])
        return rng.choice(
            [core + sign, sign + core, core + sign + self._word()[:3], f"{word} {number}"]
        )

    def _word(self) -> str:
        rng = self._rng
        word = rng.choice(self._rare_words)
        if rng.random() < 0.5:
            word = word[: rng.randint(2, 5)] + rng.choice(self._rare_words)[-rng.randint(2, 5) :]
        return word


class MarkTeacher:
    def __init__(
        self,
        rows: Sequence[Row],
        lexicon: TrainedLexicon,
        vocabulary: Vocabulary,
        augmenter: Augmenter,
        annotated: bool,
        rng: random.Random,
    ) -> None:
        self._rng = rng
        self._vocabulary = vocabulary
        self._augmenter = augmenter
        self._annotated = annotated
        self._matcher = TrainingMatcher(rows, lexicon)
        self._maker = ValueMaker(rows, vocabulary, rng)
        self._rows = rows
        self._rows_with: dict[str, list[Row]] = defaultdict(list)
        values = defaultdict(set)
        for row in rows:
            for slot in leaf_slots(row.example.nodes):
                self._rows_with[slot.label].append(row)
                values[slot.label].add(row.example.text[slot.start : slot.end].lower())
        self._entities = sorted(values)
        self._listed = {
            entity: [
                value.strip()
                for value in lexicon.sample_listed(entity, _SAMPLED_ENTRIES, rng)
                if 0 < len(tokenize(value)) <= _MOST_VALUE_TOKENS
            ]
            for entity in self._entities
        }
        # Any type may get entries, but those with many values or with a table are the likely ones.
        self._weights = [
            math.sqrt(len(values[entity]) + min(len(self._listed[entity]), 25))
            for entity in self._entities
        ]

    def row(self) -> Row:
        """A fresh row with at least one match."""
        rng = self._rng
        entity = self._entity()
        source = rng.choice(
            self._rows if rng.random() < _WITHOUT_SLOTS else self._rows_with[entity]
        )
        example, slots = source.example, leaf_slots(source.example.nodes)
        swapped = set()
        if rng.random() < _SWAPPED:
            own = [slot for slot in slots if slot.label == entity]
            chosen = [slot for slot in slots if rng.random() < (0.5 if slot in own else 0.1)]
            chosen += rng.sample(own, min(len(own), 1))
            swapped = {slots.index(slot) for slot in chosen}
            values = {s: self._value(s.label, example.text[s.start : s.end]) for s in chosen}
            example = with_values(example, values)
        row = Row.of(self._augmenter.restyle(example), self._vocabulary)

        matches = self._matcher.matches(row, self._annotated)
        for index, slot in enumerate(leaf_slots(row.nodes)):
            if index in swapped or rng.random() < _TRUE_VALUES_LISTED:
                matches.append(Match(slot.label, slot.start, slot.end, True))
                if rng.random() < 0.15:  # one name in two lists
                    matches.append(Match(self._entity(), slot.start, slot.end, True))
        if not matches or rng.random() < 0.6:
            matches += self._decoys(row, entity)
        return row._replace(matches=list(dict.fromkeys(matches)), source=source)

    def _entity(self) -> str:
        return self._rng.choices(self._entities, self._weights)[0]

    def _value(self, entity: str, old: str) -> str:
        if self._listed[entity] and self._rng.random() < _FROM_TABLES:
            return self._rng.choice(self._listed[entity])
        return self._maker.make(old)

    def _decoys(self, row: Row, entity: str) -> list[Match]:
        """A few stray matches, or as many as a list full of common words makes."""
        rng, length = self._rng, len(row.tokens)
        count = rng.randint(1, 2) if rng.random() < 0.5 else rng.randint(1, length)
        entity = entity if rng.random() < 0.5 else self._entity()
        decoys = []
        for first in rng.sample(range(length), min(count, length)):
            stop = min(first + rng.choices([1, 2, 3], [88, 9, 3])[0], length)
            if stop - first > 1 and not all(t.text.isalnum() for t in row.tokens[first:stop]):
                stop = first + 1  # a word and a sign do not match an entry by chance
            decoys.append(
                Match(entity if rng.random() < 0.8 else self._entity(), first, stop, True)
            )
        return decoys
