from dataclasses import replace

import pytest

import rasa_toplex
from rasa_toplex.benchmarks.system import BenchmarkError, code_digest
from rasa_toplex.benchmarks.workspace import Request, Workspace
from tests import toy
from tests.benchmarks.memoriser import Memoriser

TEXTS = ["hello", "fly to Oslo", toy.corpus().examples[-2].text]  # the last is nested


@pytest.fixture
def system(tmp_path):
    return Memoriser(tmp_path / "diary")


@pytest.fixture
def predict(tmp_path):
    def run(system, corpus=None, keep_models=False):
        workspace = Workspace(tmp_path / "out", keep_models)
        return workspace.predict(corpus or toy.corpus(), [Request(system, TEXTS)])[0]

    return run


def test_only_the_work_that_a_change_touches_is_done_again(system, predict):
    first = predict(system)
    assert system.work_done() == ["train", *TEXTS]
    gold = {example.text: example.nodes for example in toy.corpus().examples}
    assert [parse.nodes for parse in first.parses] == [gold[text] for text in TEXTS]
    assert [slot.label for slot in first.parses[2].entities] == ["destination", "contact"]

    assert predict(system) == first
    assert system.work_done() == []
    predict(replace(system, parsing_code="2"))
    assert system.work_done() == TEXTS
    predict(replace(system, training_code="2"), keep_models=True)
    assert system.work_done() == []
    predict(replace(system, training_code="2"))
    assert system.work_done() == ["train", *TEXTS]


def test_other_training_rows_make_another_model(system, predict):
    without_trips = toy.corpus()
    without_trips.examples = [e for e in without_trips.examples if e.intent != "book_trip"]
    assert predict(system).parses[1].intent == "book_trip"
    assert predict(system, without_trips).parses[1].intent == "greet"


def test_a_killed_run_goes_on_from_its_last_whole_answer(system, predict, tmp_path):
    with pytest.raises(BenchmarkError, match="killed"):
        predict(replace(system, dies_at=TEXTS[2]))
    (stored,) = tmp_path.rglob("*.jsonl")
    stored.write_text(stored.read_text()[:-9])
    system.work_done()
    intents = [parse.intent for parse in predict(system).parses]
    assert intents == ["greet", "book_trip", "get_directions"]
    assert system.work_done() == TEXTS[1:]


def test_comments_and_layout_are_not_code(tmp_path, monkeypatch):
    monkeypatch.setattr(rasa_toplex, "__file__", str(tmp_path / "__init__.py"))

    def digest_of(source):
        (tmp_path / "part.py").write_text(source)
        return code_digest("part.py")

    plain = digest_of("def f():\n    return 1\n")
    assert digest_of('def f():\n    """One."""\n\n    return (1)  # always\n') == plain
    assert digest_of("def f():\n    return 2\n") != plain
