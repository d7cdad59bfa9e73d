"""`rasa test nlu` scores our intents and entities, with no tokenizer in the pipeline."""

import json

import pytest


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    """Rasa's plots take longer than all the rest."""
    for plot in ("plot_confusion_matrix", "plot_paired_histogram"):
        monkeypatch.setattr(f"rasa.utils.plotting.{plot}", lambda *_, **__: None)


def report(folder, name):
    return json.loads((folder / f"{name}_report.json").read_text())


def test_rasa_test_nlu(assistant, tmp_path):
    assistant.bot.rasa("test", "nlu", "--model", assistant.model, "--out", tmp_path)
    assert report(tmp_path, "intent")["accuracy"] > 0.9
    assert report(tmp_path, "response_selection")["accuracy"] == 1
    entities = report(tmp_path, assistant.component)
    assert entities["city.to"]["support"] == 5
    assert entities["city.to"]["f1-score"] > 0.8


def test_cross_validation(bot):
    # With no entity found, Rasa writes no report.
    bot.configure(bot.step("HermitTagger", epochs=30))
    bot.rasa("test", "nlu", "--cross-validation", "--folds", 2)
    assert report(bot.folder / "results", "intent")["book_trip"]["support"] == 6
    assert report(bot.folder / "results", "HermitTagger")["city.to"]["support"] == 5
