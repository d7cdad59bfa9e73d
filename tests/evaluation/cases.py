"""Examples and parses, written as bracket strings, and reports as their readers see them."""

import io
from html.parser import HTMLParser

from rich.console import Console

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.formats.brackets import read_brackets
from rasa_toplex.data.parse import Layout, Parse, Ranked
from rasa_toplex.data.tree import frames_of
from rasa_toplex.evaluation.comparison import compare
from rasa_toplex.evaluation.terminal import print_report


def gold(tree, intent=None):
    text, nodes = read_brackets(tree)
    return Example(text, intent or frames_of(nodes)[0].label, nodes)


def parsed(tree, confidence=1.0, **options):
    example = gold(tree)
    ranking = (Ranked(example.intent, confidence),)
    return Parse(example.text, ranking, example.nodes, layout=Layout(**options))


def answer(intent, predicted, confidence=1.0, text="hello", slots=(), found=()):
    """A flat example beside a flat parse."""
    nodes = Example.flat(text, predicted, found).nodes
    parse = Parse(text, (Ranked(predicted, confidence),), nodes)
    return compare(Example.flat(text, intent, slots, "nlu.yml:1"), parse)


def faq(labelled, chosen):
    """An example of the retrieval intent `faq`, and a parse that gives that intent."""
    question = Example.flat("when", "faq")
    parse = Parse(question.text, (Ranked("faq", 0.9),), question.answered_by(chosen).nodes)
    return question.answered_by(labelled), parse


def printed(report):
    console = Console(file=io.StringIO(), width=80)
    print_report(report, console)
    return console.file.getvalue()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data
