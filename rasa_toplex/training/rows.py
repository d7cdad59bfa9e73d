"""Examples as the network reads them, and batches of them."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import Token, tokenize
from rasa_toplex.data.tree import Node, entities_of
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.neural.inputs import InputBuilder, Message, padded
from rasa_toplex.neural.pieces import Pieces, Vocabulary
from rasa_toplex.neural.scheme import Scheme, to_token_positions

_BATCHES_SORTED_TOGETHER = 40
_PIECES_PER_ROW = 64  # on average in a batch; batches of longer rows have fewer of them


class Row(NamedTuple):
    example: Example
    tokens: list[Token]
    pieces: Pieces
    nodes: tuple[Node, ...]  # over token positions
    matches: Sequence[Match] = ()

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
