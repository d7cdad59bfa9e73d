import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from rasa_toplex.benchmarks import datasets, runner
from rasa_toplex.benchmarks.experiments import EXPERIMENTS
from rasa_toplex.benchmarks.plan import Plan
from rasa_toplex.benchmarks.rasa_system import Rasa
from rasa_toplex.benchmarks.systems import Setup, make_system
from rasa_toplex.benchmarks.trials import Trial
from rasa_toplex.benchmarks.workspace import Answers, Workspace, digest
from rasa_toplex.cli.main import app
from rasa_toplex.data.parse import Parse
from rasa_toplex.data.writing import write_corpus
from rasa_toplex.errors import ToplexError
from tests import toy
from tests.benchmarks.memoriser import Memoriser


def bench(*arguments):
    return CliRunner().invoke(app, ["bench", *map(str, arguments)], catch_exceptions=False)


def test_compare_scores_a_users_data_on_rows_that_training_never_saw(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "rasa_toplex.benchmarks.plan.make_system",
        lambda name, *_: Memoriser(tmp_path / "diary", name),
    )
    write_corpus(toy.corpus(), tmp_path / "nlu.yml")
    shown = bench("compare", tmp_path / "nlu.yml", "--systems", "rasa", "--out", tmp_path).output
    (table,) = json.loads((tmp_path / "results.json").read_text())["tables"]
    (run,) = table["measured"][0]["runs"]
    # All that is unseen is taken for a greeting, and one scored row is one.
    assert run["figures"]["intent_accuracy"] == pytest.approx(100 / run["facts"]["rows"])
    assert run["errors"]["book_trip taken for greet"] == 2
    assert "Your assistant" in shown


def test_our_network_takes_every_kind_of_trial_on_one_training(tmp_path, monkeypatch, tiny_encoder):
    split = datasets.Split(toy.corpus(), [toy.example("[IN:book_trip fly to [SL:city Oslo ] ]")])
    monkeypatch.setattr(datasets, "load", lambda *_, **__: split)
    listed = Trial("message", split.test, {"city": ["Vilm"]}, against="plain")
    trials = [Trial("plain", split.test), listed, replace(listed, name="file", watched=True)]
    taught = [toy.example("[IN:new_topic make it so ]")]
    trials += [Trial("asked", split.test, asked=[["city"]]), Trial("live", taught, live=taught)]
    part = replace(EXPERIMENTS["top"][0], trials=lambda _: trials)
    plan = Plan(tmp_path, setup=Setup({"encoder": str(tiny_encoder)}), torch=True)
    records = list(runner.run([part], plan))
    assert [(r.case, r.system.endswith("(torch)")) for r in records] == [
        *[(case, in_torch) for case in ("plain", "message") for in_torch in (False, True)],
        *[("file", False), ("asked", False), ("asked", True), ("live", False)],
    ]
    assert {record.figures["exact_match"] for record in records[:-1]} == {100}
    assert records[-1].figures["intent_accuracy"] == 100
    assert records[4].figures["change"] == 0
    assert len({record.figures["train_seconds"] for record in records}) == 1


def test_each_seed_trains_once_for_all_experiments_and_others_run_once(tmp_path, monkeypatch):
    asked = []

    def predict(_, corpus, requests):
        asked.extend(
            (r.system.name, digest(r.system.training_identity(), corpus)) for r in requests
        )
        return [Answers(list(map(Parse, r.texts)), {"code": None}) for r in requests]

    monkeypatch.setattr(Workspace, "predict", predict)
    monkeypatch.setattr(Rasa, "check", lambda _: None)
    write_corpus(toy.corpus(), tmp_path / "nlu.yml")
    plan = Plan(tmp_path, ["top", "rasa"], own_data=[tmp_path / "nlu.yml"], seeds=3)
    records = [
        r for name in ("compare", "typos", "live") for r in runner.run(EXPERIMENTS[name], plan)
    ]
    assert Counter(name for name, _ in set(asked)) == {"top": 3, "rasa": 1}
    assert len({record.identity for record in records}) == 2
    assert [r.system for r in records if r.case == "half of the wrong rows live"] == ["top"] * 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nlubn"], "Did you mean 'nlubm'"),
        (["nlubm", "--systems", "hermit,lius"], "Did you mean 'luis'"),
        (["nlubm", "--folds", "1,11"], "no fold '11'"),
        (["top", "--folds", "1"], "folds: none"),
        (["top", "--parts", "steps"], "add --variants"),
        (["small", "--data", "xsid-fr"], "no data set 'xsid-fr'"),
        (["speed", "--parts", "htp"], "Did you mean 'http'"),
        (["top", "--set", "epoch=1"], "Did you mean 'epochs'"),
        (["top", "--systems", "rasa:absent.yml"], "absent.yml"),
        (["compare"], "compare DATA"),
        (["hint3", "nlu.yml"], "goes with faq, typos and live"),
        (["typos", "--data", "snipz"], "Did you mean 'snips'"),
        (["report"], "holds no results"),
    ],
)
def test_a_wrong_request_is_refused_before_any_work(tmp_path, arguments, message):
    with pytest.raises(ToplexError, match=message):
        bench(*arguments, "--out", tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_benchmarks_import_nothing_that_windows_lacks():
    package = Path(runner.__file__).parent
    unix_only = re.compile(r"^(import|from) (fcntl|resource)\b", re.MULTILINE)
    assert [file.name for file in package.rglob("*.py") if unix_only.search(file.read_text())] == []


def test_settings_reach_the_network_that_has_them_and_name_its_row():
    setup = Setup({"epochs": 2, "ablation": {"shortcuts": False}})
    hermit, top = (make_system(name, "nlubm", setup) for name in ("hermit-no-sa", "top"))
    assert hermit.name == "hermit-no-sa ablation.shortcuts=False epochs=2"
    assert not (hermit.options.ablation.shortcuts or hermit.options.ablation.self_attention)
    assert hermit.options.act_separator == "_"
    assert (top.name, top.options.epochs) == ("top epochs=2", 2)
    assert make_system("hermit", "snips", setup).options.act_separator is None


def test_diet_gets_a_fitting_tokenizer_and_a_selector_for_faqs():
    diet = make_system("rasa", "xsid-zh", Setup())
    assert diet.config["pipeline"][0] == {"name": "JiebaTokenizer"}
    assert (diet.for_faqs["name"], diet.for_faqs["epochs"]) == ("ResponseSelector", 100)


def test_epochs_that_were_left_out_are_projected_without_the_fixed_cost():
    facts = {"train_seconds": 50, "epochs": 3, "epoch_seconds": 10, "untimed_seconds": 970}
    figures = runner.costs(facts)
    assert (figures["fixed_seconds"], figures["projected_seconds"]) == (20, 1020)
