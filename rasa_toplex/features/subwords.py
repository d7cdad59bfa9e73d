"""From our tokens to the encoder's subwords and their vectors: the only place to align them."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from rasa_toplex.data.tokens import Token

MAX_SUBWORDS = 512

_UNRANKED = 5000  # a middling rank

# What the encoder cannot see of a token. Feature 0 has no vector, so a shape that training never
# met reads as lower case.
_LOWER, _TITLE, _UPPER, _CASELESS, _PUNCTUATION, _SYMBOL, _DIGITS = range(7)
_MOST_DIGITS = 5
_JOINED = _DIGITS + _MOST_DIGITS  # no space before it
_SHARES_SUBWORD_BEFORE = _JOINED + 1
_SHARES_SUBWORD_AFTER = _JOINED + 2
TOKEN_FEATURES = _JOINED + 3


class Subwords(NamedTuple):
    ids: list[int]
    spans: list[tuple[int, int]]  # for each token, its first subword and the one after its last
    features: list[tuple[int, int, int, int]]  # for each token

    def has_sign(self, first: int, stop: int) -> bool:
        return any(shape in (_PUNCTUATION, _SYMBOL) for shape, *_ in self.features[first:stop])


@dataclass
class Vocabulary:
    """An encoder's tokenizer and word vectors.

    The vectors are never trained, so they are quantised once, before training, and stay outside
    the network: training and serving read the same numbers, and the archive holds them once.
    """

    tokenizer: Tokenizer
    vectors: np.ndarray  # int8
    scales: np.ndarray
    ranks: np.ndarray  # each subword's, from the commonest to the rarest

    def __post_init__(self) -> None:
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    @classmethod
    def of_encoder(
        cls, tokenizer: Tokenizer, vectors: np.ndarray, words: Iterable[str]
    ) -> "Vocabulary":
        """`words` are those that the training data uses outside its entities."""
        largest = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))[:, None]
        scales = (np.maximum(largest, 1e-12) / 127).astype(np.float32)
        scaled = vectors / scales
        ranks = _ranks(tokenizer, len(vectors), words)
        return cls(tokenizer, np.rint(scaled, out=scaled).astype(np.int8), scales, ranks)

    def __len__(self) -> int:
        return len(self.vectors)

    def embed(self, ids: np.ndarray) -> np.ndarray:
        return self.vectors[ids] * self.scales[ids]

    def rank(self, subwords: Subwords, first: int, stop: int) -> int:
        """That of the rarest subword in a run of tokens."""
        ids = subwords.ids[subwords.spans[first][0] : subwords.spans[stop - 1][1]]
        return int(max(map(self.ranks.__getitem__, ids), default=0))

    def split(self, tokens: Sequence[Token]) -> Subwords:
        """Each token gets at least one subword. In unspaced scripts several may share one."""
        shapes = [_shape(token.text) for token in tokens]
        joined = [i > 0 and tokens[i - 1].end == token.start for i, token in enumerate(tokens)]
        text, starts = "", []
        for i, token in enumerate(tokens):
            if i > 0 and not (joined[i] and _read_together(shapes[i - 1], shapes[i])):
                text += " "
            starts.append(len(text))
            text += token.text
        encoding = self.tokenizer.encode(text.encode(errors="replace").decode())

        offsets = encoding.offsets
        words = [i for i, (start, end) in enumerate(offsets) if end > start] or [0]
        word_starts = [offsets[i][0] for i in words]
        word_ends = [offsets[i][1] for i in words]
        spans, features = [], []
        for token, start, shape, is_joined in zip(tokens, starts, shapes, joined, strict=True):
            end = start + len(token.text)
            first = min(bisect_right(word_ends, start), len(words) - 1)
            last = max(bisect_left(word_starts, end) - 1, first)
            spans.append((words[first], words[last] + 1))
            features.append(
                (
                    shape,
                    _JOINED * is_joined,
                    _SHARES_SUBWORD_BEFORE * (is_joined and word_starts[first] < start),
                    _SHARES_SUBWORD_AFTER * (word_ends[last] > end),
                )
            )
        return Subwords(encoding.ids, spans, features)


def _ranks(tokenizer: Tokenizer, size: int, words: Iterable[str]) -> np.ndarray:
    """Vocabularies are numbered by frequency, but for the alphabet and the special tokens.

    Those come first, so their ids would make `R2D2` and unknown characters commoner than "the".
    """
    texts = ((tokenizer.id_to_token(index) or "").lstrip("#▁Ġ") for index in range(size))
    alphabet = next((i for i, text in enumerate(texts) if len(text) > 1 and text.isalpha()), 0)
    ranks = np.arange(size, dtype=np.int32)
    ranks[:alphabet] = min(_UNRANKED, size - 1)
    for word in words:
        if len(word) == 1 and (index := tokenizer.token_to_id(word)) is not None:
            ranks[index] = index
    if unknown := tokenizer.encode("\U00016a40", add_special_tokens=False).ids:
        ranks[unknown[-1]] = size - 1
    return ranks


@lru_cache(maxsize=4096)
def _shape(word: str) -> int:
    category = unicodedata.category(word[0])
    if category == "Nd":
        return _DIGITS + min(len(word), _MOST_DIGITS) - 1
    if category in ("Lu", "Lt"):
        return _UPPER if len(word) > 1 and word.isupper() else _TITLE
    if category[0] == "L":
        return _LOWER if category == "Ll" else _CASELESS
    return _PUNCTUATION if category[0] == "P" or word.isascii() else _SYMBOL


def _read_together(left: int, right: int) -> bool:
    """Whether touching tokens stay so. Joined to an emoji, a word would be one unknown subword."""
    return _SYMBOL not in (left, right) and bool({left, right} & {_PUNCTUATION, _CASELESS})
