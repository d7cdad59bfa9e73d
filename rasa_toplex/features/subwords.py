"""From our tokens to the encoder's word pieces and their vectors: the only place to align them."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from rasa_toplex.data.tokens import Token

MAX_PIECES = 512

_TOKENIZER_FILE = "tokenizer.json"
_VECTORS_FILE = "pieces.safetensors"

# What the encoder cannot see of a token. Feature 0 has no vector, so a shape that training never
# met reads as lower case.
_LOWER, _TITLE, _UPPER, _CASELESS, _PUNCTUATION, _SYMBOL, _DIGITS = range(7)
_MOST_DIGITS = 5
_JOINED = _DIGITS + _MOST_DIGITS  # no space before it
_SHARES_PIECE_BEFORE = _JOINED + 1
_SHARES_PIECE_AFTER = _JOINED + 2
TOKEN_FEATURES = _JOINED + 3


class Pieces(NamedTuple):
    ids: list[int]
    spans: list[tuple[int, int]]  # for each token, its first piece and the one after its last
    features: list[tuple[int, int, int, int]]  # for each token

    def has_sign(self, first: int, stop: int) -> bool:
        return any(shape in (_PUNCTUATION, _SYMBOL) for shape, *_ in self.features[first:stop])


class Vocabulary:
    """An encoder's tokenizer and word vectors.

    The vectors are never trained, so they are quantised once, before training, and stay outside
    the network: training and serving read the same numbers, and the archive holds them once.
    """

    def __init__(self, tokenizer: Tokenizer, vectors: np.ndarray, scales: np.ndarray) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self._vectors = vectors
        self._scales = scales

    @classmethod
    def quantise(cls, tokenizer: Tokenizer, vectors: np.ndarray) -> "Vocabulary":
        largest = np.maximum(vectors.max(axis=1), -vectors.min(axis=1))[:, None]
        scales = (np.maximum(largest, 1e-12) / 127).astype(np.float32)
        scaled = vectors / scales
        return cls(tokenizer, np.rint(scaled, out=scaled).astype(np.int8), scales)

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        arrays = load_file(folder / _VECTORS_FILE)
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER_FILE))
        return cls(tokenizer, arrays["vectors"], arrays["scales"])

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / _TOKENIZER_FILE), pretty=False)
        save_file({"vectors": self._vectors, "scales": self._scales}, folder / _VECTORS_FILE)

    def __len__(self) -> int:
        return len(self._vectors)

    def embed(self, ids: np.ndarray) -> np.ndarray:
        return self._vectors[ids] * self._scales[ids]

    def split(self, tokens: Sequence[Token]) -> Pieces:
        """Give each token at least one piece. In unspaced scripts several tokens may share one."""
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
                    _SHARES_PIECE_BEFORE * (is_joined and word_starts[first] < start),
                    _SHARES_PIECE_AFTER * (word_ends[last] > end),
                )
            )
        return Pieces(encoding.ids, spans, features)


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
    """Whether touching tokens stay so. Joined to an emoji, a word would be one unknown piece."""
    return _SYMBOL not in (left, right) and bool({left, right} & {_PUNCTUATION, _CASELESS})
