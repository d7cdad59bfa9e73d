"""`rasa train`: its cache, finetuning, and what it says about bad input."""

import json
import logging
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
import yaml

import rasa_toplex
from scripts.servers import environment
from tests.rasa_integration.bot import EXAMPLE, parse

exceptions = pytest.importorskip("rasa.shared.exceptions")


@pytest.fixture
def trainings(monkeypatch):
    """The calls that reach our training. Each leaves a mark in place of a model."""
    calls = []

    def record(corpus, options, out, **how):
        calls.append({"corpus": corpus, "options": options, **how})
        (out / "mark").write_text(str(len(calls)))

    monkeypatch.setattr("rasa_toplex.training.train.train", record)
    return calls


def test_the_whole_example_trains_with_our_logs_and_no_false_warnings(bot):
    shutil.copytree(EXAMPLE / "data", bot.folder / "data", dirs_exist_ok=True)
    bot.add_data({"regex": "flight", "examples": "- [A-Z]{2}\\d+\n"})
    configs = [yaml.safe_load(path.read_text()) for path in sorted(EXAMPLE.glob("config*.yml"))]
    steps = [{**c["pipeline"][0], "encoder": str(bot.encoder), "epochs": 1} for c in configs]
    bot.configure(*steps, configs[0]["pipeline"][1])
    command = [sys.executable, "-m", "rasa", "train"]
    as_on_a_terminal = environment({"FORCE_COLOR": "1", "TERM": "xterm", "OMP_NUM_THREADS": "1"})
    done = subprocess.run(
        command, cwd=bot.folder, env=as_on_a_terminal, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert len(re.findall(r"Training on \d+ examples", done.stderr)) == 2
    assert "100%" in done.stderr
    assert "The table 'cities' serves city" in done.stderr
    assert "You have defined" not in done.stderr


def test_the_cache_is_missed_only_when_something_that_training_reads_changed(
    bot, trainings, monkeypatch, tmp_path_factory
):
    from rasa_toplex.adapter import fingerprint

    code = shutil.copytree(fingerprint.PACKAGE, tmp_path_factory.mktemp("code") / "package")
    monkeypatch.setattr(fingerprint, "PACKAGE", code)
    bot.encoder = shutil.copytree(bot.encoder, bot.folder / "encoder")
    bot.write("city.txt", "Velmora\n")
    sources = ["city.txt", f"sqlite:///{bot.folder}/lexicon.db"]
    live = {"lexicon_sources": sources, "example_sources": ["taught.yml", sources[1]]}
    bot.configure(bot.step("HermitTagger", **live, lexicon_tables={"cities": "city"}))

    def trains():
        before = len(trainings)
        bot.train("nlu")
        return len(trainings) > before

    assert trains()
    rasa_toplex.open_store(sources[1]).add("city", ["Quillhaven"])
    rasa_toplex.open_store(sources[1]).add_examples("greet", ["yo"])
    bot.write("taught.yml", "nlu:\n- intent: greet\n  examples: |\n    - ahoy\n")
    for unread in ("benchmarks", "server", "review", "cli"):
        (code / unread / "new.py").write_text("changed = True")
    assert not trains()
    for read in (bot.folder / "city.txt", code / "data" / "tokens.py", bot.encoder / "config.json"):
        read.write_text(read.read_text() + "\n")
        assert trains(), read


def test_finetuning_goes_on_from_the_earlier_weights(assistant, bot):
    shutil.copy(assistant.bot.folder / "config.yml", bot.folder)
    bot.add_data({"intent": "greet", "examples": "- hey\n"})
    # Two epochs from random weights would learn next to nothing.
    tuned = bot.train("--finetune", assistant.model, "--epoch-fraction", 0.03)
    model = rasa_toplex.load(tuned)
    assert model.options.epochs == 2
    assert model.parse("call Ana").to_dict()["top"] == "[IN:call_contact call [SL:contact Ana ] ]"


@pytest.mark.parametrize(("epochs", "expected"), [(0, (0, 0.5)), (10, (5, 1.0))])
def test_the_epoch_fraction_is_applied_once(bot, trainings, epochs, expected):
    bot.configure(bot.step("HermitTagger", epochs=epochs))
    bot.train("nlu", "--finetune", bot.train("nlu"), "--epoch-fraction", 0.5, name="tuned")
    first, second = trainings
    assert first["start_from"] is None
    assert second["start_from"] is not None
    assert (second["options"].epochs, second["epoch_fraction"]) == expected


def test_finetuning_refuses_a_new_label_inside_a_tree(assistants, bot):
    shutil.copy(assistants["TopParser"].bot.folder / "config.yml", bot.folder)
    tree = "[IN:get_directions to [SL:destination [IN:get_gym my gym ] ] ]"
    example = {"text": "to [my gym](destination)", "metadata": {"tree": tree}}
    bot.add_data({"intent": "get_directions", "examples": [example]})
    with pytest.raises(exceptions.RasaException, match="get_gym"):
        bot.train("--finetune", assistants["TopParser"].model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epoch": 3}, "Did you mean 'epochs'"),
        ({"constrain_similarities": True}, "delete this line"),
        ({"lexicon_sources": ["redis://:hunter2@127.0.0.1/0"]}, "TOPLEX_LEXICON_SOURCES"),
        ({"example_sources": ["redis://:hunter2@127.0.0.1/0"]}, "TOPLEX_EXAMPLE_SOURCES"),
    ],
)
def test_a_bad_option_is_refused_before_anything_trains(bot, component, options, message, caplog):
    caplog.set_level(logging.INFO)
    bot.configure(bot.step(component, **options))
    with pytest.raises(exceptions.InvalidConfigException, match=message) as refusal:
        bot.train()
    assert "Starting to train" not in caplog.text
    assert "hunter2" not in caplog.text + str(refusal.value)


def test_a_bad_option_gets_the_same_message_under_force(bot):
    bot.configure(bot.step("TopParser", multi_intent=True))
    with pytest.raises(exceptions.InvalidConfigException, match="option of HermitTagger"):
        bot.train("--force")


@pytest.mark.parametrize(
    ("example", "message"),
    [
        ({"text": "hi you", "metadata": {"tree": "[IN:greet hi me ]"}}, "hi you"),
        ({"text": "hi you", "metadata": {"tree": 7}}, "metadata.tree"),
        ({"text": "hi [the [Oslo](city) fair](destination)"}, "metadata.tree"),
    ],
)
def test_a_bad_example_is_quoted(bot, component, example, message):
    bot.add_data({"intent": "greet", "examples": [example]})
    bot.configure(bot.step(component))
    with pytest.raises(exceptions.RasaException, match=message):
        bot.train("nlu")


def test_a_missing_encoder_or_library_is_named(bot, monkeypatch):
    bot.configure(bot.step("HermitTagger", encoder="./no/such/folder"))
    with pytest.raises(exceptions.RasaException, match="no/such/folder"):
        bot.train("nlu")
    monkeypatch.delitem(sys.modules, "rasa_toplex.training.train")
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(exceptions.RasaException, match="'torch'"):
        bot.train("nlu")


def test_a_rasa_that_would_reuse_a_stale_model_is_refused(bot, monkeypatch):
    bot.configure(bot.step("HermitTagger"))
    monkeypatch.setattr("rasa.__version__", "3.6.9")
    with pytest.raises(exceptions.RasaException, match=r"needs Rasa 3\.6\.10"):
        bot.train("nlu")


def test_training_reads_what_rasa_read(bot, trainings, caplog):
    bot.add_data(
        {"lookup": "cities", "examples": "- Velmora\n- Oslo\n"},
        {"intent": "faq/hours", "examples": [{"text": "open today?", "metadata": "a note"}]},
    )
    bot.write("genres.txt", "polka\nska\n")
    tables = {"lookup_tables": [{"name": "genre", "elements": "genres.txt"}], "common_examples": []}
    bot.write("data/tables.json", json.dumps({"rasa_nlu_data": tables}))
    turns = [
        {"user": text, "intent": "inform"} for text in ('/inform{"city": "Oslo"}', "Rome it is")
    ]
    stories = [
        {"story": turn["user"], "steps": [turn, {"action": "utter_default"}]} for turn in turns
    ]
    bot.write("data/stories.yml", yaml.safe_dump({"version": "3.1", "stories": stories}))
    bot.configure(bot.step("TopParser"))
    bot.train()
    corpus = trainings[0]["corpus"]
    intents = {example.text: example.intent for example in corpus.examples}
    assert intents["open today?"] == "faq"
    assert all(intents), "Rasa's stubs for actions and story turns have no text"
    assert [text for text in intents if text.startswith("/")] == []
    assert intents["Rome it is"] == "inform"
    assert corpus.responses["faq/hours"] == [{"text": "Always."}]
    assert corpus.tables["genre"] == ["polka", "ska"]
    assert [corpus.tables["cities"].count(city) for city in ("Velmora", "Oslo", "Nice")] == [1] * 3
    assert corpus.synonyms["NYC"] == "New York"
    assert "'cities' is spread over 2 files" in caplog.text


def test_the_name_alone_is_a_pipeline_and_the_archive_needs_no_other_file(bot, component):
    bot.encoder = shutil.copytree(bot.encoder, bot.folder / "encoder")
    bot.configure(bot.step(component))
    model = bot.train("nlu")
    shutil.rmtree(bot.encoder)
    shutil.rmtree(bot.folder / "data")
    through_rasa = parse(bot.load(model), "fly to Nice")
    direct = rasa_toplex.load(model).parse("fly to Nice").to_dict()
    assert {key: through_rasa[key] for key in direct} == direct
    assert direct["lexicon_matches"][0]["text"] == "Nice"
    with tarfile.open(model) as archive:
        metadata = archive.extractfile("metadata.json").read().decode()
    assert f"rasa_toplex.components.{component}" in metadata
