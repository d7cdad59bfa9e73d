import pytest

from rasa_toplex.cli.settings import read_settings
from rasa_toplex.errors import OptionError
from rasa_toplex.networks import NETWORKS
from rasa_toplex.options import Options, default_config, read_options


@pytest.mark.parametrize("network", NETWORKS)
def test_the_defaults_and_stored_options_read_back(network):
    assert read_options(network, default_config(network)) == Options(network)
    options = read_options(network, {"lexicon_tables": {"towns": "city"}, "lexicon_sources": "a"})
    assert (options.lexicon_tables, options.lexicon_sources) == ({"towns": ("city",)}, ("a",))
    assert read_options(network, options.to_config()) == options


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"epoch": 3}, "Did you mean 'epochs'"),
        ({"constrain_similarities": True}, "DIET.*delete this line"),
        ({"nested_entities": True}, "option of TopParser"),
        ({"epochs": "ten"}, "'epochs' must be a whole number.*not 'ten'"),
        ({"epochs": True}, "whole number"),
        ({"preset": "best"}, "one of fast, accurate"),
        ({"device": "gpu"}, "auto, cpu, cuda"),
        ({"multi_intent": "yes"}, "true or false"),
        ({"lexicon_slots": ["contact"]}, "mapping from entity names to slot names"),
        ({"ablation": {"crff": False}}, "Did you mean 'crf'"),
        ({"intent_classification": False, "entity_recognition": False}, "nothing to learn"),
    ],
)
def test_a_wrong_option_gets_its_remedy(config, message):
    with pytest.raises(OptionError, match=message):
        read_options("hermit", config)


def test_a_wrong_source_is_not_quoted_since_it_may_hold_a_password():
    with pytest.raises(OptionError) as raised:
        read_options("top", {"lexicon_sources": [{"url": "redis://:secret@host"}]})
    assert "secret" not in str(raised.value)


def test_settings_on_the_command_line_are_yaml():
    given = ["epochs=3", "act_separator=-", "ablation.crf=false", "ablation.shortcuts=false"]
    assert read_settings(given) == {
        "epochs": 3,
        "act_separator": "-",
        "ablation": {"crf": False, "shortcuts": False},
    }
    with pytest.raises(OptionError, match="OPTION=VALUE"):
        read_settings(["epochs"])
