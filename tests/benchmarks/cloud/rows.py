"""A few model-labelled rows, with emoji before and inside entities, and a way to run a job."""

import re

from rasa_toplex.benchmarks.cloud import cloud_system
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tree import SLOT, Node, entities_of


def example(intent, marked):
    text, slots = "", []
    for plain, words, entity in re.findall(r"([^[]*)(?:\[(.*?)\]\((\w+)\))?", marked):
        text += plain + words
        if entity:
            slots.append(Node(SLOT, entity, len(text) - len(words), len(text)))
    return Example.flat(text, intent, slots)


def spans(nodes):
    return [(slot.label, slot.start, slot.end) for slot in entities_of(nodes)]


def labels(row):
    """A row as a stand-in reads it out of an upload."""
    return row.text, row.intent, [(name, row.text[a:b]) for name, a, b in spans(row.nodes)]


TRAIN = Corpus(
    [
        example("greet", "hello there"),
        example("greet", "good morning 👋"),
        example("travel", "fly from [Oslo](city) to [São Paulo](city) on [Monday](day)"),
        example("travel", "🧑‍🚀🚀 to [Paris](city)"),
        example("play", "😀 play [🎸 rock 🤘](genre) on [Friday](day)"),
    ]
)
TEST = [
    example("greet", "hi 👋🏽"),
    example("travel", "👨‍👩‍👧 go from [York](city) to [New York](city) on [Sunday](day)"),
    example("travel", "🇳🇴 cafe\u0301 in [İzmir](city) or [東京](city)"),
    example("play", "🎉🎉 some [🎷 jazz](genre), please"),
]


def run_job(name, folder, texts=None, overwrite=False):
    """Train, parse and clean up in this process, in the runner's order."""
    system = cloud_system(name, overwrite=overwrite)
    system.check()
    try:
        system.train(TRAIN, folder)
        return list(system.parse(texts or [row.text for row in TEST], folder))
    finally:
        system.clean_up(folder)
