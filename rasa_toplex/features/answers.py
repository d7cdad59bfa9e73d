"""What the examples show of each entity type's values, for when one is given as a bare answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import entities_of, frames_of

# What people say in place of an answer. Compared by sentence vector, so they serve any language.
ASIDES = (
    *("why", "why not", "what", "how", "huh", "hmm", "wait", "help", "stop", "cancel", "skip"),
    *("go back", "start again", "no", "yes", "ok", "maybe", "later", "not sure", "no idea", "none"),
    *("nothing", "whatever", "never mind", "sorry", "pardon", "hello", "thanks", "bye", "please"),
    *("explain", "repeat", "really", "seriously", "private", "unknown", "lol", "human", "agent"),
    *("ugh", "argh", "wow", "oops", "haha", "stupid", "damn", "dunno", "quit", "menu"),
)


@dataclass(frozen=True)
class AnswerShape:
    intent: str  # the label of the examples in which the value is most of the text
    max_words: int
    alphabets: tuple[str, ...]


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
    values = defaultdict(set)
    for example in examples:
        for frame in frames_of(example.nodes):
            for slot in entities_of([frame]):
                share = (slot.end - slot.start) / (frame.end - frame.start)
                # A few bare answers outweigh many long requests.
                intents[slot.label][frame.response_key or frame.label] += share**8  # type: ignore[assignment]
                values[slot.label].add(example.text[slot.start : slot.end])
    return {
        entity: AnswerShape(
            intents[entity].most_common(1)[0][0],
            max(len(text.split()) for text in texts),
            tuple(sorted(set(map(alphabet, texts)))),
        )
        for entity, texts in sorted(values.items())
    }
