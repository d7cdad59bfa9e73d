"""The example's data, domain and skills agree with one another."""

from pathlib import Path

import pytest
import yaml

from examples.actions.skills import answer
from rasa_toplex.actions import read_requests, resolve
from rasa_toplex.data.parse import Parse, Ranked
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.data.tree import entities_of

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def examples():
    return read_corpus([CHECKOUT / "training_data"]).examples


def replies(example):
    message = Parse(example.text, (Ranked(example.intent, 1.0),), example.nodes).to_dict()
    return [resolve(request, answer) for request in read_requests(message)]


def test_the_domain_lists_exactly_the_labels_of_the_data(examples):
    domain = yaml.safe_load((CHECKOUT / "examples" / "domain.yml").read_text())
    entities = {name if isinstance(name, str) else next(iter(name)) for name in domain["entities"]}
    assert set(domain["intents"]) == {example.intent for example in examples}
    assert entities == {slot.label for example in examples for slot in entities_of(example.nodes)}


def test_every_request_outside_the_form_and_the_faq_has_a_skill(examples):
    unanswered = {e.intent for e in examples if any("can't help" in text for text in replies(e))}
    assert unanswered == {"book_trip", "inform", "faq"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("directions to Dad's house", ["Starting directions to 4 Orchard Row."]),
        ("take me to the book fair tomorrow", ["Starting directions to the book fair tomorrow."]),
        (
            "traffic to the concert tonight",
            ["Checking the traffic on the way to the Corn Exchange."],
        ),
        ("lights out, good night", ["Turning off the lights.", "Goodbye!"]),
    ],
)
def test_replies(examples, text, expected):
    assert replies(next(example for example in examples if example.text == text)) == expected
