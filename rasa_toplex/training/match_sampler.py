"""Rows that teach a network what a match is worth.

Listed values that it has never seen teach it to trust a match. Negative matches on ordinary words,
and the wrong matches of the assistant's real tables and patterns, teach it that one can be wrong.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Sequence

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.data.tree import leaf_slots
from rasa_toplex.data.typos import misspelt
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.training.augment import Augmenter
from rasa_toplex.training.edits import with_values
from rasa_toplex.training.rows import Row
from rasa_toplex.training.values import ValueMaker

_SWAPPED = 0.6
_FROM_TABLES = 0.4
_TRUE_VALUES_LISTED = 0.3
_WITHOUT_SLOTS = 0.15
_IN_TWO_LISTS = 0.15
_NEAR = 0.2  # of the matches, positive or negative
_SAMPLED_ENTRIES = 500
_MOST_VALUE_TOKENS = 8


class MatchSampler:
    def __init__(
        self,
        rows: Sequence[Row],
        lexicon: TrainedLexicon,
        make_row: Callable[[Example], Row],
        augmenter: Augmenter,
        maker: ValueMaker,
        rng: random.Random,
    ) -> None:
        self._rng = rng
        self._make_row = make_row
        self._augmenter = augmenter
        self._view = lexicon.view()
        self._maker = maker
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
        row = self._make_row(self._augmenter.restyle(example))

        matches = self.real_matches(row)
        for index, slot in enumerate(leaf_slots(row.nodes)):
            if index in swapped or rng.random() < _TRUE_VALUES_LISTED:
                matches.append(self._match(slot.label, slot.first, slot.stop))
                if rng.random() < _IN_TWO_LISTS:
                    matches.append(self._match(self._entity(), slot.first, slot.stop))
        if not matches or rng.random() < 0.6:
            matches += self._negative_matches(row, entity)
        distinct = {
            (*match[:3], match.origin, match.kind == "pattern"): match for match in matches[::-1]
        }
        return row.with_matches([*distinct.values()])._replace(sources=source.sources)

    def real_matches(self, row: Row) -> list[Match]:
        return self._view.matches(row.message.text, row.message.tokens)

    def _entity(self) -> str:
        return self._rng.choices(self._entities, self._weights)[0]

    def _match(self, entity: str, first: int, stop: int) -> Match:
        if self._rng.random() < _NEAR:
            return Match(entity, first, stop, kind="near", score=self._rng.uniform(0.7, 1.0))
        return Match(entity, first, stop)

    def _value(self, entity: str, old: str) -> str:
        rng = self._rng
        if not self._view.admits(entity, "made up"):  # its pattern says what a value looks like
            return self._maker.like(old) if rng.random() < 0.5 else old
        if self._listed[entity] and rng.random() < _FROM_TABLES:
            *others, last = rng.choice(self._listed[entity]).split()
            with_typo = rng.random() < _NEAR and len(last) > 3 and last.isalpha()
            return " ".join([*others, misspelt(last, rng) if with_typo else last])
        return self._maker.make(old)

    def _negative_matches(self, row: Row, entity: str) -> list[Match]:
        """A few stray matches, or as many as a list full of common words makes."""
        rng, tokens = self._rng, row.message.tokens
        length = len(tokens)
        count = rng.randint(1, 2) if rng.random() < 0.5 else rng.randint(1, length)
        entity = entity if rng.random() < 0.5 else self._entity()
        found = []
        for first in rng.sample(range(length), min(count, length)):
            stop = min(first + rng.choices([1, 2, 3], [88, 9, 3])[0], length)
            if stop - first > 1 and not all(t.text.isalnum() for t in tokens[first:stop]):
                stop = first + 1  # a word and a sign do not match an entry by chance
            found.append(self._match(entity if rng.random() < 0.8 else self._entity(), first, stop))
        return found
