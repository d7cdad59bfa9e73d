"""Texts as the example index sees them: a sentence vector and hashed character n-grams."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from hashlib import blake2b

import numpy as np

from rasa_toplex.data.tokens import Token, text_key

NGRAM_SIZE = 1024
NGRAM_SHARE = 0.2  # of a similarity; the sentence vectors give the rest

_LONGEST_NGRAM = 5
_HASH_BITS = 17
_MULTIPLIER = np.uint32(0x9E3779B1)


@dataclass(frozen=True)
class Embeddings:
    vectors: np.ndarray  # [N, H], of unit length
    ngrams: np.ndarray  # [N, NGRAM_SIZE], of unit length
    logits: np.ndarray  # [N, the network's intents]; no columns if it learnt none
    digests: np.ndarray  # [N], which tell a repeated text

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, indices: Sequence[int] | np.ndarray | slice) -> "Embeddings":
        chosen = indices if isinstance(indices, slice) else np.asarray(indices, np.intp)
        return Embeddings(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence["Embeddings"]) -> "Embeddings":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def similarities(self, other: "Embeddings") -> np.ndarray:
        return blend(self.vectors @ other.vectors.T, self.ngrams @ other.ngrams.T)


def blend(of_vectors: np.ndarray, of_ngrams: np.ndarray) -> np.ndarray:
    return (1 - NGRAM_SHARE) * of_vectors + NGRAM_SHARE * of_ngrams


def unit(vectors: np.ndarray) -> np.ndarray:
    if vectors.ndim == 1:  # on each parse, where every call into numpy counts
        return (vectors / max(math.sqrt(vectors @ vectors), 1e-12)).astype(np.float32, copy=False)
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-12)).astype(np.float32, copy=False)


def digest(text: str, salt: bytes) -> int:
    key = text_key(text).encode(errors="surrogatepass")
    return int.from_bytes(blake2b(key, digest_size=6, salt=salt).digest(), "big")


def ngram_hashes(tokens: Iterable[Token]) -> np.ndarray:
    """One for each run of 2 to 5 characters."""
    text = f" {' '.join(token.text for token in tokens).lower()} "
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    runs, hashes = codes * _MULTIPLIER, []
    for length in range(1, _LONGEST_NGRAM):
        runs = (runs[:-1] + codes[length:]) * _MULTIPLIER
        hashes.append(runs)
    return (np.concatenate(hashes) >> (32 - _HASH_BITS)).astype(np.intp)


def ngram_weights(texts: Sequence[np.ndarray]) -> np.ndarray:
    """Each hash's inverse document frequency. Half are negative, so that collisions cancel out."""
    counts = np.bincount(np.concatenate([*map(np.unique, texts)]), minlength=1 << _HASH_BITS)
    signs = np.where(np.arange(len(counts)) & NGRAM_SIZE, -1, 1)
    return (signs * (1 + np.log((1 + len(texts)) / (1 + counts)))).astype(np.float32)


def ngram_vector(hashes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return unit(np.bincount(hashes & (NGRAM_SIZE - 1), weights[hashes], NGRAM_SIZE))
