import json
import shutil

import pytest
from click.testing import CliRunner

from rasa_toplex.cli.main import app
from rasa_toplex.data.writing import write_corpus
from rasa_toplex.errors import DataError, ModelError


@pytest.fixture
def data(toy_corpus, tmp_path):
    write_corpus(toy_corpus, tmp_path / "nlu.yml")
    return tmp_path / "nlu.yml"


def evaluate(*arguments):
    result = CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return " ".join(result.output.split())


def test_scoring_the_training_rows_warns_and_writes_both_files(hermit_folder, data, toy_corpus):
    out, count = data.parent / "new" / "report", len(toy_corpus.examples)
    output = evaluate(hermit_folder, data, "--out", out)
    assert f"trained on {count} of the {count} examples" in output
    results = json.loads((out / "results.json").read_bytes())
    assert results["examples"] == count and results["scores"]["intent_accuracy"] > 90
    assert set(results["intents"]) == {example.intent for example in toy_corpus.examples}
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


def test_bad_input_gets_a_clear_message(hermit_folder, data):
    with pytest.raises(DataError, match="--out takes a folder"):
        evaluate(hermit_folder, data, "--out", data)
    with pytest.raises(DataError, match="cannot make 500 folds"):
        evaluate(hermit_folder, data, "--folds", 500)
    with pytest.raises(ModelError, match="absent"):
        evaluate(data.parent / "absent", data)
