"""Options and odd data, through the whole of training, on the tiny encoder."""

import logging
from dataclasses import replace

import pytest
import torch

from rasa_toplex import load
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.errors import DataError, ModelError, OptionError
from rasa_toplex.networks import NETWORKS
from rasa_toplex.options import read_options
from rasa_toplex.training import exporting, loop
from rasa_toplex.training.train import train
from tests import toy

both_networks = pytest.mark.parametrize("network", NETWORKS)


def corpus_of(*trees):
    return Corpus([toy.example(tree) for tree in trees])


@both_networks
def test_the_same_data_gives_the_same_model_and_another_seed_another(train_tiny, network):
    first, second, other = (
        (train_tiny(network, epochs=1, random_seed=seed) / "network.onnx").read_bytes()
        for seed in (1, 1, 2)
    )
    assert first == second != other


@both_networks
def test_roles_and_groups(train_tiny, network):
    def trip(start, goal):
        text = f"from {start} to {goal}"
        slots = [
            Node(SLOT, "city", 5, 5 + len(start), role="from"),
            Node(SLOT, "city", len(text) - len(goal), len(text), role="to", group="1"),
        ]
        return Example.flat(text, "trip", slots)

    trips = Corpus([trip(a, b) for a in toy.CITIES for b in toy.CITIES if a != b])
    start, goal = load(train_tiny(network, trips)).parse("from Lima to Oslo").to_dict()["entities"]
    assert (start["value"], start["role"], "group" in start) == ("Lima", "from", False)
    assert (goal["value"], goal["role"], goal["group"]) == ("Oslo", "to", "1")
    assert 0.5 < goal["confidence_role"] <= 1
    assert 0.5 < goal["confidence_group"] <= 1


def test_hermit_tags_several_acts_and_frames(train_tiny):
    corpus = corpus_of(
        "[DA:open [IN:greet hello ] ] [DA:order [IN:call call [SL:contact Ana ] ] ]",
        "[DA:order [IN:off lights off ] , [IN:call call [SL:contact Bo ] ] ]",
        "[DA:order [IN:call call [SL:contact Dad ] ] , [IN:play play music ] ]",
        "[DA:open hey ] [IN:off lights off ]",
    )
    corpus.examples[1] = replace(corpus.examples[1], intent="off+call")
    model = load(train_tiny("hermit", corpus, epochs=120))
    parses = [model.parse(example.text).to_dict() for example in corpus.examples]
    assert [p["top"] for p in parses] == [write_brackets(e.text, e.nodes) for e in corpus.examples]
    assert [p["intent"]["name"] for p in parses] == ["greet", "off+call", "call", "off"]
    assert [(f["act"], f["intent"]) for f in parses[0]["frames"]] == [
        ("open", "greet"),
        ("order", "call"),
    ]
    ranked = {entry["name"] for parse in parses for entry in parse["intent_ranking"]}
    assert ranked <= {example.intent for example in corpus.examples}


def test_the_parser_learns_frames_side_by_side_apart_and_says_so(train_tiny, caplog):
    caplog.set_level(logging.INFO)
    corpus = corpus_of(
        "[DA:order [IN:off lights off ] , [IN:call call [SL:contact Bo ] ] ]",
        "[IN:call ring [SL:contact Ana ] ]",
    )
    model = load(train_tiny("top", corpus, epochs=60))
    assert model.parse("call Bo").to_dict()["top"] == "[IN:call call [SL:contact Bo ] ]"
    assert "skips the DA: nodes" in caplog.text
    assert "each frame as an example" in caplog.text


def test_act_separator_and_ranking_length(train_tiny):
    model = load(train_tiny("hermit", act_separator="_", ranking_length=2, epochs=10))
    fields = model.parse("turn the lights off").to_dict()
    assert fields["top"] == "[DA:lights [IN:off turn the lights off ] ]"
    assert (fields["frames"][0]["act"], fields["frames"][0]["intent"]) == ("lights", "lights_off")
    assert len(fields["intent_ranking"]) == 2
    assert model.parse("hello").to_dict()["top"] == "[DA:greet [IN:greet hello ] ]"


def test_nested_entities_without_intents(train_tiny):
    model = load(train_tiny("top", nested_entities=True, intent_classification=False, epochs=25))
    fields = model.parse("directions to Ana's house").to_dict()
    assert [entity["entity"] for entity in fields["entities"]] == ["destination", "contact"]
    assert "intent" not in fields


@both_networks
def test_intents_without_entities(train_tiny, network):
    fields = (
        load(train_tiny(network, entity_recognition=False, epochs=8)).parse("fly to Oslo").to_dict()
    )
    assert (fields["top"], fields["entities"]) == ("[IN:book_trip fly to Oslo ]", [])


@both_networks
def test_one_intent_with_one_example(train_tiny, network):
    parse = load(train_tiny(network, corpus_of("[IN:greet hello ]"))).parse("hello")
    assert parse.intent == "greet"
    assert parse.confidence > 0.7


@both_networks
def test_untidy_examples_train_and_what_is_left_out_is_named(train_tiny, network, caplog):
    corpus = toy.corpus()
    corpus.examples += [
        Example.flat("hello", "thanks"),
        Example.flat("play and call", "play_music+call_contact"),
        Example.flat("two cards", "pay", [Node(SLOT, "thing", 4, 8), Node(SLOT, "plural", 8, 9)]),
        Example.flat("\u200b", "greet", origin="nlu.yml, line 7"),
        Example.flat("long " * 500, "greet", origin="nlu.yml, line 8"),
    ]
    model = load(train_tiny(network, corpus, epochs=1))
    assert {"thanks", "play_music+call_contact", "pay"} < set(model.intents)
    assert "line 7: left out" in caplog.text
    assert "line 8: left out" in caplog.text
    assert "left out 'plural'" in caplog.text
    assert model.parse("two cards", lexicon={"plural": ["cards"]}).matches == ()


@both_networks
def test_lexicon_features_change_nothing_without_a_match(tiny_encoder, tmp_path, network):
    options = read_options(network, {"encoder": str(tiny_encoder), "epochs": 2})
    report = train(toy.corpus(), options, tmp_path)
    marked = report.torch_model.parse("call Xiu")
    for weight in report.trainer.network.lexicon.parameters():
        weight.data += 1
    assert report.torch_model.parse("call Xiu") == marked


def test_finetuning_keeps_what_was_learnt_and_refuses_new_labels(hermit_folder, tmp_path):
    options = read_options("hermit", {"encoder": "no/download-is-needed"})
    train(toy.corpus(), options, tmp_path, start_from=hermit_folder, epoch_fraction=0.05)
    assert (
        load(tmp_path).parse("call Ana").to_dict()["top"]
        == "[IN:call_contact call [SL:contact Ana ] ]"
    )
    with pytest.raises(DataError, match="never seen slot 'day'"):
        train(
            corpus_of("[IN:greet good [SL:day morning ] ]"),
            options,
            tmp_path,
            start_from=hermit_folder,
        )


def test_fp32_is_kept_where_int8_loses_accuracy(train_tiny, monkeypatch):
    untrained = (train_tiny("hermit", epochs=1) / "network.onnx").read_bytes()
    monkeypatch.setattr(exporting, "quantise", lambda _, target, __: target.write_bytes(untrained))
    assert load(train_tiny("hermit", epochs=12)).manifest.precision == "fp32"


@both_networks
def test_bfloat16_trains_where_the_processor_has_it(train_tiny, network, monkeypatch):
    monkeypatch.setattr(loop, "has_bfloat16", lambda _: True)
    assert load(train_tiny(network, epochs=6)).parse("turn the lights off").intent == "lights_off"


def test_a_missing_encoder_or_device_is_one_clear_error_and_leaves_nothing(tmp_path):
    with pytest.raises(ModelError, match="The encoder '/no/such/folder' cannot be loaded"):
        train(toy.corpus(), read_options("top", {"encoder": "/no/such/folder"}), tmp_path / "out")
    absent = f"cuda:{torch.cuda.device_count()}"
    with pytest.raises(OptionError, match="CUDA devices"):
        train(toy.corpus(), read_options("top", {"device": absent}), tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_finetuning_learns_a_known_entity_under_another_intent(hermit_folder, tmp_path):
    corpus = toy.corpus()
    corpus.examples += [
        toy.example(f"[IN:lights_off lights off [SL:genre {n} ] ]") for n in toy.CONTACTS
    ]
    train(corpus, read_options("hermit"), tmp_path, start_from=hermit_folder, epoch_fraction=0.4)
    wanted = "[IN:lights_off lights off [SL:genre Ana ] ]"
    assert load(hermit_folder).parse("lights off Ana").to_dict()["top"] != wanted
    assert load(tmp_path).parse("lights off Ana").to_dict()["top"] == wanted


def test_the_parser_trains_when_every_slot_holds_a_request(train_tiny):
    tree = "[IN:go directions to [SL:place [IN:get_home my home ] ] ]"
    model = load(train_tiny("top", corpus_of(tree), epochs=60))
    assert model.parse("directions to my home").to_dict()["top"] == tree


def test_finetuning_takes_a_new_answer_of_a_retrieval_intent(train_tiny, tmp_path):
    def faq(text, key):
        return Example.flat(text, "faq").answered_by(f"faq/{key}")

    corpus = Corpus([faq("when do you open", "hours"), toy.example("[IN:greet hello ]")])
    first = train_tiny("hermit", corpus, epochs=2)
    corpus.examples.append(faq("is parking free", "parking"))
    train(corpus, read_options("hermit", {"epochs": 2}), tmp_path, start_from=first)
    keys = [load(tmp_path).parse(example.text).response_key for example in corpus.examples]
    assert keys == ["faq/hours", None, "faq/parking"]
