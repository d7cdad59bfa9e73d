"""Made-up values, so that a network learns where a value stands and not only which ones exist."""

import random
import string
from collections.abc import Sequence

from rasa_toplex.data.tokens import tokenize
from rasa_toplex.features.subwords import Vocabulary
from rasa_toplex.training.rows import Row

_WITH_SIGNS = 0.2
_HYPHENATED = 0.1
_SIGNS = "..--&+#/'\"!:"
_SAMPLED_SUBWORDS = 6000


class ValueMaker:
    """Values in the data's own alphabet that no example has: names, titles and plain words."""

    def __init__(self, rows: Sequence[Row], vocabulary: Vocabulary, rng: random.Random) -> None:
        self._rng = rng
        self._plain_words = [
            t.text for row in rows for t in row.message.tokens if t.text.isalpha()
        ] or ["x"]
        alphabet = set("".join(self._plain_words).lower())
        if any(letter.isascii() for letter in alphabet):
            alphabet |= set("abcdefghijklmnopqrstuvwxyz")
        sampled = rng.sample(range(len(vocabulary)), min(_SAMPLED_SUBWORDS, len(vocabulary)))
        decoded = vocabulary.tokenizer.decode_batch([[subword] for subword in sampled])
        subwords = [text.strip("# ").lower() for text in decoded]
        self._rare_words = [word for word in subwords if word and set(word) <= alphabet] or ["x"]

    def make(self, old: str) -> str:
        """Of any length and form, as a list may hold."""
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
        value = ("" if unspaced else "-" if rng.random() < _HYPHENATED else " ").join(words)
        return value.title() if old[0].isupper() or rng.random() < 0.2 else value

    def like(self, old: str) -> str:
        """Of the same form: other words for words, and other digits and capitals for a code's."""
        rng = self._rng

        def swapped(word: str) -> str:
            if word.isalpha() and not word.isupper():
                return self._word().title() if word.istitle() else self._word()
            kinds = string.digits, string.ascii_uppercase
            return "".join(rng.choice(next((k for k in kinds if c in k), c)) for c in word)

        return " ".join(map(swapped, old.split()))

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
