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
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS, tokenize
from rasa_toplex.data.tree import Node, TokenNode, entities_of, frames_of, walk
from rasa_toplex.errors import DataError
from rasa_toplex.features.inputs import InputBuilder, Message, padded, read_message
from rasa_toplex.features.label_space import Tree, to_token_nodes
from rasa_toplex.features.spelling import Speller
from rasa_toplex.features.subwords import Vocabulary
from rasa_toplex.lexicon.entries import Match

logger = logging.getLogger(__name__)

_BATCHES_SORTED_TOGETHER = 40
_SUBWORDS_PER_ROW = 64  # on average in a batch; batches of longer rows have fewer of them


class Row(NamedTuple):
    example: Example
    message: Message
    nodes: Tree
    sources: tuple[str, ...] = ()  # the example that it is a copy of; if joined, one for each frame

    @classmethod
    def of(cls, example: Example, vocabulary: Vocabulary, speller: Speller) -> "Row":
        tokens = tokenize(example.text)
        message = read_message(example.text, tokens, vocabulary, speller)
        return cls(example, message, to_token_nodes(example.nodes, tokens), (example.text,))

    @property
    def length(self) -> int:
        return len(self.message.subwords.ids)

    def with_matches(self, matches: Sequence[Match]) -> "Row":
        return self._replace(message=self.message._replace(matches=matches))

    def true_matches(self) -> list[Match]:
        slots = entities_of(self.nodes, nested=True)
        return [Match(slot.label, slot.first, slot.stop) for slot in slots]

    def holding(self) -> list[bool]:
        """For each match, whether the tree has such a slot."""
        true = {match[:3] for match in self.true_matches()}
        return [match[:3] in true for match in self.message.matches]


def usable_rows(
    examples: Sequence[Example], vocabulary: Vocabulary, speller: Speller, max_subwords: int
) -> list[Row]:
    """A message that parsing would turn away cannot be learnt either."""
    rows = []
    for example in examples:
        short = len(example.text) <= MAX_MESSAGE_CHARACTERS
        row = Row.of(example, vocabulary, speller) if short else None
        if row is None or row.length > max_subwords:
            fault = f"is over {MAX_MESSAGE_CHARACTERS} characters or {max_subwords} subwords long"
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
    return any(token.start < edge < token.end for edge in edges for token in row.message.tokens)


def _with_learnable_nodes(row: Row) -> Row:
    """Of two annotations inside one token, only the first can be learnt."""
    example = row.example
    written = Counter(node.response_key or node.label for node in walk(example.nodes))
    learnt = Counter(node.label for node in walk(row.nodes))
    if written == learnt:
        return row
    logger.warning(
        "%s: in %r, left out '%s', which has no word of its own.",
        example.origin,
        example.text[:40],
        min(written - learnt),
    )

    def learnable(nodes: Sequence[Node], kept: Sequence[TokenNode]) -> tuple[Node, ...]:
        remaining, found = iter(nodes), []
        for own in kept:
            node = next(it for it in remaining if (it.response_key or it.label) == own.label)
            start, end = row.message.tokens[own.first].start, row.message.tokens[own.stop - 1].end
            children = learnable(node.children, own.children)
            found.append(replace(node, start=start, end=end, children=children))
        return tuple(found)

    return row._replace(example=replace(example, nodes=learnable(example.nodes, row.nodes)))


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
    for row in sorted(rows, key=lambda row: row.length):
        length = row.length
        outlier = batch and length > 2 * batch[0].length + 8
        if len(batch) == size or outlier or len(batch) * length > size * _SUBWORDS_PER_ROW:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


def to_tensors(
    arrays: dict[str, np.ndarray], lengths: Sequence[int], device: torch.device
) -> dict[str, torch.Tensor]:
    arrays = {**arrays, "subword_mask": padded([[1] * length for length in lengths])}
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


def batch_tensors(
    rows: Sequence[Row], inputs: InputBuilder, device: torch.device
) -> dict[str, torch.Tensor]:
    arrays = inputs.arrays([row.message for row in rows])
    if not any(row.message.matches for row in rows):
        del arrays["matches"], arrays["match_features"]
    return to_tensors(arrays, [row.length for row in rows], device)
