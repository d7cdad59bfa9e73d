import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_toplex import ToplexError, load
from rasa_toplex.data.formats.brackets import read_brackets, write_brackets
from rasa_toplex.data.parse import MAX_FIELD_BYTES
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS
from rasa_toplex.features.label_space import label_space_of
from tests import toy
from tests.data.strategies import TEXTS


@pytest.fixture(scope="module", params=["hermit_folder", "top_folder"])
def folder(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def model(folder):
    return load(folder)


def test_a_saved_model_has_memorised_its_examples(model):
    for example in label_space_of(model.options.network).adapt(toy.corpus().examples):
        assert model.parse(example.text).to_dict()["top"] == write_brackets(
            example.text, example.nodes
        )


def test_answers_are_the_same_alone_in_a_batch_and_across_threads(model, folder):
    texts = [example.text for example in toy.corpus().examples] + ["", "something else"]
    alone = [load(folder).parse(text) for text in texts[::4]]
    assert model.parse_batch(texts)[::4] == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.parse, texts))[::4] == alone


def test_the_fields_are_diets_with_offsets_into_the_text_as_typed(model):
    fields = json.loads(json.dumps(model.parse("  fly  to NYC ").to_dict()))
    assert fields["intent"] == fields["intent_ranking"][0]
    assert fields["intent"]["name"] == "book_trip"
    confidences = [ranked["confidence"] for ranked in fields["intent_ranking"]]
    assert confidences == sorted(confidences, reverse=True)
    assert 0 < sum(confidences) <= 1
    (entity,) = fields["entities"]
    assert 0 < entity.pop("confidence_entity") <= 1
    assert entity.pop("extractor") in ("HermitTagger", "TopParser")
    assert entity == {"entity": "city", "start": 10, "end": 13, "value": "New York", "listed": True}
    assert ("frames" in fields) == (model.options.network == "hermit")


def test_a_messages_own_entries_are_matched_but_never_listed(model):
    fields = model.parse("call Xiu Ying", lexicon={"contact": ["xiu ying"]}).to_dict()
    assert [(m["text"], m["used"]) for m in fields["lexicon_matches"]] == [("Xiu Ying", True)]
    assert [(e["value"], e["listed"]) for e in fields["entities"]] == [("Xiu Ying", False)]
    assert model.parse("call Xiu Ying").matches == ()


def test_a_match_that_is_refused_makes_no_entity_of_its_own(model, monkeypatch):
    unlisted, run = model.parse("call Ana"), model.reader.session.run
    marked = []

    def refusing(inputs):
        marked.append(inputs["matches"].any())
        scores = run(inputs)
        return {**scores, "match_logits": scores["match_logits"] * 0 - 5}

    monkeypatch.setattr(model.reader.session, "run", refusing)
    parse = model.parse("call Ana", lexicon={"contact": ["Ana"]})
    assert marked == [True, False]
    assert parse.nodes == unlisted.nodes
    assert parse.matches[0].confidence < 0.01


@pytest.mark.parametrize("text", ["", " \n\u200b", "a" * (MAX_MESSAGE_CHARACTERS + 1), "字" * 600])
def test_an_empty_or_over_long_message_falls_back(model, text):
    fields = model.parse(text).to_dict()
    assert fields["intent"] == {"name": "nlu_fallback", "confidence": 0.0}
    assert fields["entities"] == fields["tree"] == []
    assert fields["fallback_reason"] == ("too_long" if len(text) > 100 else "empty")


def test_a_parse_full_of_matches_fits_a_trackers_column(model):
    text = "call Ana Bo Dad " * 120
    fields = model.parse(text, lexicon={"contact": ["Ana", "Bo", "Dad", "call"]}).to_dict()
    assert len(json.dumps(fields)) + len(text) <= MAX_FIELD_BYTES
    assert fields["intent"]["name"] in model.intents
    assert fields["entities"]


def test_expect_takes_names_and_passes_over_unknown_types(model):
    assert model.parse("call Ana", expect=["duckling_time"]) == model.parse("call Ana")
    assert model.parse("Xiu", expect="contact") == model.parse("Xiu", expect=["contact"])
    with pytest.raises(ToplexError, match="list of entity types"):
        model.parse("Xiu", expect=[{"entity": "contact"}])


def assert_fits(nodes, start, end, kinds):
    assert all(left.end <= right.start for left, right in pairwise(nodes))
    for node in nodes:
        assert start <= node.start < node.end <= end
        assert node.kind in kinds
        assert 0 <= node.confidence <= 1
        assert_fits(
            node.children, node.start, node.end, ["slot" if node.kind == "intent" else "intent"]
        )


WORDS = st.sampled_from(
    ["fly to ", "Oslo", "call ", "Dad", "'s house ", "directions to ", "\ud800"]
)


@settings(max_examples=150)
@given(st.lists(WORDS | TEXTS, max_size=8).map("".join))
def test_any_text_gives_a_valid_tree_that_fits_it(model, text):
    parse = model.parse(text, lexicon={"contact": ["Dad", "s", "to"]})
    assert_fits(parse.nodes, 0, len(text), ["intent"])
    if parse.nodes:
        top = parse.to_dict()["top"]
        assert write_brackets(*read_brackets(top, text)) == top


def test_serving_imports_no_training_library(folder):
    script = (
        "import sys, rasa_toplex; rasa_toplex.load(sys.argv[1]).parse('hello');"
        "print({'torch', 'transformers', 'onnx', 'rasa'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True)
    assert done.stdout.strip() == "set()"
