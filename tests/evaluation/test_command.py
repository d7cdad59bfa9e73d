import json
import shutil

import pytest
from click.testing import CliRunner

from rasa_toplex.cli import scoring
from rasa_toplex.cli.main import app
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.data.writing import write_corpus
from rasa_toplex.errors import DataError, ModelError, OptionError


@pytest.fixture
def data(toy_corpus, tmp_path):
    write_corpus(toy_corpus, tmp_path / "nlu.yml")
    return tmp_path / "nlu.yml"


def evaluate(*arguments, status=0):
    result = CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return " ".join(result.output.split())


def test_scoring_the_training_rows_warns_and_writes_both_files(hermit_folder, data, toy_corpus):
    out, count = data.parent / "new" / "report", len(toy_corpus.examples)
    output = evaluate(hermit_folder, data, "--out", out)
    assert f"trained on {count} of the {count} examples" in output
    stored = json.loads((out / "results.json").read_bytes())
    assert stored["examples"] == count and stored["scores"]["intent_accuracy"] > 90
    assert set(stored["intents"]) == {example.intent for example in toy_corpus.examples}
    assert "book_trip" in (out / "report.html").read_text(encoding="utf-8")


def test_new_rows_draw_no_warning_and_a_wrong_label_is_shown(hermit_folder, tmp_path):
    data = tmp_path / "test.yml"
    data.write_text("nlu:\n- intent: greet\n  examples: |\n    - fly to [Lima](city) please\n")
    output = evaluate(hermit_folder, data)
    assert "greet taken for book_trip" in output and "trained on" not in output


def test_each_fold_trains_with_the_models_options_and_tables(
    hermit_folder, data, toy_corpus, tiny_encoder, monkeypatch
):
    trained = []

    def copy_model(corpus, options, out):
        trained.append(corpus)
        assert options.encoder == str(tiny_encoder)
        shutil.copytree(hermit_folder, out)

    monkeypatch.setattr("rasa_toplex.training.train.train", copy_model)
    output = evaluate(hermit_folder, data, "--folds", 2, "--out", data.parent / "out")
    count = len(toy_corpus.examples)
    assert f"{count} examples, in 2 folds" in output and "trained on" not in output
    assert [corpus.tables for corpus in trained] == [toy_corpus.tables] * 2
    first, second = ({example.text for example in corpus.examples} for corpus in trained)
    assert not first & second and len(first | second) == count
    assert len(json.loads((data.parent / "out" / "results.json").read_bytes())["folds"]) == 2


@pytest.fixture
def live(tmp_path, monkeypatch):
    """Two live examples that the trained model would not give these intents."""
    path = tmp_path / "live.yml"
    examples = [Example.flat("fly to Lima", "taught"), Example.flat("zzz qqq", "extra")]
    write_corpus(Corpus(examples), path)
    monkeypatch.setenv("TOPLEX_EXAMPLE_SOURCES", str(path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return path


def results(*arguments, out, status=0):
    evaluate(*arguments, "--out", out, status=status)
    return json.loads((out / "results.json").read_bytes())


def test_live_test_rows_draw_a_warning_and_against_leaves_them_out(hermit_folder, live, tmp_path):
    alone = results(hermit_folder, live, out=tmp_path)
    assert alone["scores"]["intent_accuracy"] == 100
    assert any("2 of the 2 examples as live examples" in note for note in alone["notes"])
    both = results(hermit_folder, live, "--against", hermit_folder, out=tmp_path)
    assert both["scores"]["intent_accuracy"] == both["against"]["scores"]["intent_accuracy"] == 0


def test_a_fold_has_the_live_examples_less_its_own_test_rows(
    hermit_folder, data, live, monkeypatch
):
    monkeypatch.setattr(
        "rasa_toplex.training.train.train", lambda _, __, out: shutil.copytree(hermit_folder, out)
    )
    folds = list(scoring.cross_validate(hermit_folder, read_corpus([data]), 2))
    for fold in folds:
        tested = "fly to Lima" in {row.text for row in fold.rows}
        assert "extra" in fold.known_intents and ("taught" in fold.known_intents) != tested
        assert not fold.live
    assert len(list((live.parent / "state").rglob("*.msgpack"))) == 1  # the user's own source's


def test_the_gate_fails_for_a_worse_model_and_below_a_floor(
    hermit_folder, train_tiny, data, toy_corpus, tmp_path
):
    kept = [e for e in toy_corpus.examples if e.intent in ("greet", "lights_off")]
    worse = train_tiny("hermit", Corpus(kept), epochs=1)
    report = results(worse, data, "--against", hermit_folder, out=tmp_path / "out", status=1)
    assert "fly to Oslo" in [mistake["text"] for mistake in report["against"]["broke"]]
    assert "not significantly worse" in evaluate(hermit_folder, data, "--against", worse)
    assert "floor of 90" in evaluate(worse, data, "--fail-under", "intent_accuracy=90", status=1)
    evaluate(hermit_folder, data, "--fail-under", "intent_accuracy=90")

    messages = tmp_path / "messages.txt"
    messages.write_text("fly to Oslo\nfly to Oslo\n")
    (difference,) = results(worse, messages, "--against", hermit_folder, out=tmp_path)[
        "differences"
    ]
    assert (difference["count"], difference["old"]["intent"]) == (2, "book_trip")
    assert "differ on 0 of 2" in evaluate(worse, messages, "--against", worse)
    with pytest.raises(DataError, match="needs labelled examples"):
        evaluate(worse, messages, "--against", worse, "--fail-under", "entity_f1=90")
    with pytest.raises(DataError, match="no labels need --against"):
        evaluate(worse, messages)


def test_bad_input_gets_a_clear_message(hermit_folder, data):
    with pytest.raises(DataError, match="--out takes a folder"):
        evaluate(hermit_folder, data, "--out", data)
    with pytest.raises(DataError, match="cannot make 500 folds"):
        evaluate(hermit_folder, data, "--folds", 500)
    with pytest.raises(OptionError, match="Give one"):
        evaluate(hermit_folder, data, "--folds", 2, "--against", hermit_folder)
    with pytest.raises(ModelError, match="absent"):
        evaluate(data.parent / "absent", data)
