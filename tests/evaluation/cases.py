"""Examples and parses, written as bracket strings."""

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.formats.brackets import read_brackets
from rasa_toplex.data.parse import Parse, Ranked
from rasa_toplex.data.tree import frames_of
from rasa_toplex.evaluation.comparison import compare
from rasa_toplex.options import Options


def gold(tree, intent=None):
    text, nodes = read_brackets(tree)
    return Example(text, intent or frames_of(nodes)[0].label, nodes)


def parsed(tree, confidence=1.0, **options):
    example = gold(tree)
    ranking = (Ranked(example.intent, confidence),)
    return Parse(example.text, ranking, example.nodes, options=Options(**options))


def answer(intent, predicted, confidence=1.0, text="hello", slots=(), found=()):
    """A flat example beside a flat parse."""
    nodes = Example.flat(text, predicted, found).nodes
    parse = Parse(text, (Ranked(predicted, confidence),), nodes)
    return compare(Example.flat(text, intent, slots, "nlu.yml:1"), parse)
