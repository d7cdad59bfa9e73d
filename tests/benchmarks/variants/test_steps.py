from dataclasses import replace

import pytest

from rasa_toplex.benchmarks import datasets, runner, workspace
from rasa_toplex.benchmarks.experiments import EXPERIMENTS
from rasa_toplex.benchmarks.systems import Setup
from rasa_toplex.benchmarks.variants.steps import with_matches
from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.parse import Parse
from rasa_toplex.evaluation.comparison import compare_all
from tests import toy

VERBS = ["call", "ring", "play", "book", "fly", "turn"]


def test_exact_match_is_split_by_whether_the_lexicon_holds_every_slot():
    known, new = (toy.example(f"[IN:go to [SL:city {city} ] ]") for city in ("Oslo", "Lima"))
    (trial,) = with_matches(datasets.Split(Corpus([known]), [known, known, new]))
    wrong = Parse(known.text)
    parses = [replace(wrong, nodes=known.nodes), wrong, Parse(new.text, nodes=new.nodes)]
    figures = trial.figures(compare_all([known, known, new], parses))
    assert figures["rows_all_listed"] == pytest.approx(200 / 3)
    assert (figures["exact_match_all_listed"], figures["exact_match_not_all_listed"]) == (50, 100)


def test_only_the_oracle_is_told_which_of_two_types_a_value_has(
    tmp_path, monkeypatch, tiny_encoder
):
    """Nothing in a text tells the types apart, so whatever is right comes from the gold trees."""

    def examples(verbs):
        return [
            toy.example(f"[IN:find {verb} [SL:{entity} Oslo ] ]")
            for verb, entity in zip(verbs, ["city", "contact"] * len(verbs), strict=False)
        ]

    train = Corpus(examples([verb for verb in VERBS for _ in range(4)]))
    split = datasets.Split(train, examples(VERBS))
    monkeypatch.setattr(datasets, "load", lambda *_, **__: split)
    monkeypatch.setattr(workspace, "isolated", lambda function, *given: function(*given))
    setup = Setup({"encoder": str(tiny_encoder), "epochs": 30})
    plan = runner.Plan(tmp_path, ["top-plain", "top-oracle"], ["steps"], setup=setup)
    plain, oracle = (record.figures for record in runner.run(EXPERIMENTS["top"], plan))
    assert (plain["match_precision"], plain["match_recall"], plain["rows_judged_right"]) == (
        50,
        100,
        0,
    )
    assert plain["tree_match_accuracy"] == pytest.approx(plain["exact_match"]) != 100
    assert oracle["match_accuracy"] == oracle["tree_match_accuracy"] == oracle["exact_match"] == 100
