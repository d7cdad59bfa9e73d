"""Typos as people make them: a letter dropped, doubled or swapped, or the key beside it."""

import random
from dataclasses import replace

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import Token, tokenize
from rasa_toplex.data.tree import Node

SHORTEST_WORD = 4
_KEYS_BESIDE = {
    key: row[max(column - 1, 0) : column + 2].replace(key, "")
    for row in ("qwertyuiop", "asdfghjkl", "zxcvbnm")
    for column, key in enumerate(row)
}


def with_typos(example: Example, count: int, rng: random.Random) -> Example:
    """The example with a typo in each of `count` words, or in all that are long enough.

    Its tree moves with the text.
    """
    tokens = tokenize(example.text)
    words = [word for word in tokens if len(word.text) >= SHORTEST_WORD and word.text.isalpha()]
    chosen = rng.sample(words, min(count, len(words)))
    for word in sorted(chosen, key=lambda word: -word.start):
        example = _retyped(example, word, misspelt(word.text, rng))
    return example


def misspelt(word: str, rng: random.Random) -> str:
    """Each kind of typo that the word allows is as likely as the others, at any letter."""
    letters = list(enumerate(word))
    kinds = (
        [word[:i] + word[i + 1 :] for i, _ in letters],
        [word[:i] + letter + word[i:] for i, letter in letters],
        [word[:i] + word[i + 1] + letter + word[i + 2 :] for i, letter in letters[:-1]],
        [
            word[:i] + (key.upper() if letter.isupper() else key) + word[i + 1 :]
            for i, letter in letters
            for key in _KEYS_BESIDE.get(letter.lower(), "")
        ],
    )
    changed = ([typo for typo in kind if typo.lower() != word.lower()] for kind in kinds)
    return rng.choice(rng.choice([kind for kind in changed if kind]))


def _retyped(example: Example, word: Token, typed: str) -> Example:
    def moved(offset: int) -> int:
        return offset + len(typed) - len(word.text) if offset >= word.end else offset

    def move(node: Node) -> Node:
        children = tuple(map(move, node.children))
        return replace(node, start=moved(node.start), end=moved(node.end), children=children)

    text = example.text[: word.start] + typed + example.text[word.end :]
    return replace(example, text=text, nodes=tuple(map(move, example.nodes)))
