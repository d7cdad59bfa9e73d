"""What the examples show of each entity type's values, for when one is given as a bare answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import regex

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tokens import count_words
from rasa_toplex.data.tree import entities_of, frames_of

# What people say in place of an answer. Compared by sentence vector, so they serve any language.
ASIDES = (
    *("why", "why not", "what", "how", "huh", "hmm", "wait", "help", "stop", "cancel", "skip"),
    *("go back", "start again", "no", "yes", "ok", "maybe", "later", "not sure", "no idea", "none"),
    *("nothing", "whatever", "never mind", "sorry", "pardon", "hello", "thanks", "bye", "please"),
    *("explain", "repeat", "really", "seriously", "private", "unknown", "lol", "human", "agent"),
    *("ugh", "argh", "wow", "oops", "haha", "stupid", "damn", "dunno", "quit", "menu"),
)
_COMPOUND = regex.compile(
    r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++|(?<!\w)[\p{Lu}\p{Ll}]++(?:-[\p{Lu}\p{Ll}]++)++"
)


@dataclass(frozen=True)
class AnswerShape:
    intent: str  # the label of the examples in which the value is most of the text
    max_words: int
    alphabets: tuple[str, ...]
    cuts_compounds: bool  # some value is part of one

    @property
    def is_code(self) -> bool:
        """Whether each value is one word, such as an id or an address, of no language."""
        return self.max_words == 1 and all(it not in ("letters", "digits") for it in self.alphabets)


def compound_around(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The hyphenated name or the e-mail address of which a span is only a part."""
    spans = (
        (found.span() for found in _COMPOUND.finditer(text)) if "-" in text or "@" in text else ()
    )
    return next(
        (it for it in spans if it[0] <= start and end <= it[1] and it != (start, end)), None
    )


def alphabet(text: str) -> str:
    kinds = ("letters", str.isalpha), ("digits", str.isdigit)
    return " ".join(name for name, test in kinds if any(map(test, text))) + "@" * ("@" in text)


def value_share(example: Example) -> float:
    """How much of its text is entities."""
    return sum(slot.end - slot.start for slot in entities_of(example.nodes)) / len(
        example.text.strip()
    )


def answer_shapes(examples: Iterable[Example]) -> dict[str, AnswerShape]:
    intents: dict[str, Counter[str]] = defaultdict(Counter)
    values, cutting = defaultdict(set), set()
    for example in examples:
        for frame in frames_of(example.nodes):
            for slot in entities_of([frame]):
                share = (slot.end - slot.start) / (frame.end - frame.start)
                # A few bare answers outweigh many long requests.
                intents[slot.label][frame.response_key or frame.label] += share**8  # type: ignore[assignment]
                values[slot.label].add(example.text[slot.start : slot.end])
                if compound_around(example.text, slot.start, slot.end):
                    cutting.add(slot.label)
    return {
        entity: AnswerShape(
            intents[entity].most_common(1)[0][0],
            max(map(count_words, texts)),
            tuple(sorted(set(map(alphabet, texts)))),
            entity in cutting,
        )
        for entity, texts in sorted(values.items())
    }
