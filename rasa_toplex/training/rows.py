"""Examples as the network reads them, and batches of them."""

import logging
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS, Token, tokenize
from rasa_toplex.data.tree import Node, entities_of, frames_of, walk
from rasa_toplex.errors import DataError
from rasa_toplex.features.inputs import InputBuilder, Message, padded
from rasa_toplex.features.label_space import Scheme, to_token_positions
from rasa_toplex.features.subwords import Pieces, Vocabulary
from rasa_toplex.lexicon.entries import Match

logger = logging.getLogger(__name__)

_BATCHES_SORTED_TOGETHER = 40
_PIECES_PER_ROW = 64  # on average in a batch; batches of longer rows have fewer of them


class Row(NamedTuple):
    example: Example
    tokens: list[Token]
    pieces: Pieces
    nodes: tuple[Node, ...]  # over token positions
    matches: Sequence[Match] = ()
    source: "Row | None" = None  # the row that this one is a copy of

    @classmethod
    def of(cls, example: Example, vocabulary: Vocabulary) -> "Row":
        tokens = tokenize(example.text)
        return cls(
            example, tokens, vocabulary.split(tokens), to_token_positions(example.nodes, tokens)
        )

    def true_matches(self) -> list[Match]:
        slots = entities_of(self.nodes, nested=True)
        return [Match(slot.label, slot.start, slot.end, True) for slot in slots]

    def holding(self) -> list[bool]:
        """For each match, whether the tree has such a slot."""
        true = set(self.true_matches())
        return [match._replace(listed=True) in true for match in self.matches]


def usable_rows(examples: Sequence[Example], vocabulary: Vocabulary, most_pieces: int) -> list[Row]:
    """A message that parsing would turn away cannot be learnt either."""
    rows = []
    for example in examples:
        row = Row.of(example, vocabulary) if len(example.text) <= MAX_MESSAGE_CHARACTERS else None
        if row is None or len(row.pieces.ids) > most_pieces:
            fault = f"is over {MAX_MESSAGE_CHARACTERS} characters or {most_pieces} word pieces long"
        elif not frames_of(row.nodes):
            fault = "has no words under an intent"
        else:
            rows.append(_with_learnable_nodes(row))
            continue
        logger.warning("%s: left out %r, which %s.", example.origin, example.text[:40], fault)
    if not rows:
        raise DataError("There is nothing to train on. Add examples that have an intent.")
    if cut := [row.example for row in rows if _cuts_a_token(row)]:
        logger.warning(
            "%s: in %r and %d more examples, an entity starts or ends inside a word. The whole "
            "word is learnt.",
            *(cut[0].origin, cut[0].text[:40], len(cut) - 1),
        )
    return rows


def _cuts_a_token(row: Row) -> bool:
    slots = entities_of(row.example.nodes, nested=True)
    edges = [edge for slot in slots for edge in (slot.start, slot.end)]
    return any(token.start < edge < token.end for edge in edges for token in row.tokens)


def _with_learnable_nodes(row: Row) -> Row:
    """Of two annotations inside one token, only the first can be learnt."""
    example = row.example
    written, learnt = (
        Counter(n.label for n in walk(nodes)) for nodes in (example.nodes, row.nodes)
    )
    if written == learnt:
        return row
    logger.warning(
        "%s: in %r, left out '%s', which has no word of its own.",
        example.origin,
        example.text[:40],
        min(written - learnt),
    )

    def in_characters(node: Node) -> Node:
        start, end = row.tokens[node.start].start, row.tokens[node.end - 1].end
        return replace(
            node, start=start, end=end, children=tuple(map(in_characters, node.children))
        )

    return row._replace(example=replace(example, nodes=tuple(map(in_characters, row.nodes))))


def in_batches(rows: Sequence[Row], size: int, rng: random.Random) -> list[list[Row]]:
    """Shuffled batches of rows of like length, so that little time goes on padding."""
    rows = rng.sample(rows, len(rows))
    pool = size * _BATCHES_SORTED_TOGETHER
    batches = [
        batch for i in range(0, len(rows), pool) for batch in by_length(rows[i : i + pool], size)
    ]
    rng.shuffle(batches)
    return batches


def by_length(rows: Sequence[Row], size: int) -> Iterator[list[Row]]:
    batch: list[Row] = []
    for row in sorted(rows, key=lambda row: len(row.pieces.ids)):
        length = len(row.pieces.ids)
        outlier = batch and length > 2 * len(batch[0].pieces.ids) + 8
        if len(batch) == size or outlier or len(batch) * length > size * _PIECES_PER_ROW:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


class Batcher:
    """Turns rows into a network's input tensors."""

    def __init__(self, vocabulary: Vocabulary, scheme: Scheme, device: torch.device) -> None:
        self.builder = InputBuilder(vocabulary, scheme.spans.entities)
        self.device = device
        self._scheme = scheme

    def arrays(self, rows: Sequence[Row]) -> dict[str, np.ndarray]:
        arrays = self.builder.arrays([Message(row.pieces, row.matches) for row in rows])
        return {**arrays, **self._scheme.extra_inputs(arrays["token_pieces"].shape[1])}

    def tensors(self, rows: Sequence[Row]) -> dict[str, torch.Tensor]:
        arrays = self.arrays(rows)
        if not any(row.matches for row in rows):
            del arrays["matches"], arrays["match_features"]
        return self.on_device(arrays, [len(row.pieces.ids) for row in rows])

    def on_device(
        self, arrays: dict[str, np.ndarray], lengths: Sequence[int]
    ) -> dict[str, torch.Tensor]:
        arrays = {**arrays, "piece_mask": padded([[1] * length for length in lengths])}
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}
