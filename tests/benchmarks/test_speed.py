"""That each probe measures something. No speed is asked for."""

import pytest

from rasa_toplex.benchmarks import datasets, words
from rasa_toplex.benchmarks.plan import Plan
from rasa_toplex.benchmarks.speed import parts
from rasa_toplex.benchmarks.workspace import Trained, Workspace
from tests import toy

pytest.importorskip("psutil")


@pytest.fixture
def run(monkeypatch, tmp_path, hermit_folder):
    split = datasets.Split(toy.corpus(), toy.corpus().examples)
    monkeypatch.setattr(datasets, "load", lambda *_, **__: split)
    monkeypatch.setattr(Workspace, "train", lambda *_: Trained(hermit_folder, {}))
    monkeypatch.setattr(words, "_places", lambda: ["Vilm", "Orlec", "Quenby", "Tansy"])

    def figures(part):
        plan = Plan(tmp_path, systems=["hermit"], parts=[part])
        return {record.case: record.figures for record in parts.run(plan, 0.5, entries=1)}

    return figures


def test_parsing_is_timed_on_usual_and_long_messages(run):
    cases = run("python")
    assert list(cases) == ["usual messages", "ten joined"]
    for figures in cases.values():
        assert 0 < figures["median_ms"] <= figures["p99_ms"]
        assert 0 < figures["network_share"] < 100


def test_a_lexicon_is_loaded_and_added_to_in_a_file_and_in_sqlite(run):
    cases = run("lexicon")
    assert ["added_seconds" in figures for figures in cases.values()] == [False, True, True]


def test_a_server_under_load_takes_the_parses_and_the_writes(run):
    (figures,) = run("soak").values()
    assert figures["requests"] > 1
    assert figures["failed_requests"] == 0
