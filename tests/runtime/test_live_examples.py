"""Teaching a loaded model, on the tiny encoder."""

import pytest

from rasa_toplex import load, open_store


@pytest.fixture
def taught(hermit_folder, tmp_path):
    """A model that follows a store, and a function that writes there and waits for the model."""
    url = f"sqlite:///{tmp_path / 'live.db'}"
    store, model = open_store(url), load(hermit_folder, example_sources=[url])

    def write(method, *arguments):
        getattr(store, method)(*arguments)
        assert model.examples.refresh()

    yield model, write, url
    model.close()
    store.close()


def test_a_new_intent_comes_and_goes_and_a_restart_answers_alike(taught, hermit_folder):
    model, write, url = taught
    before = model.parse("water the plants")
    write("add_examples", "garden", ["water the plants", "water my plants"])
    assert "garden" in model.intents
    assert model.parse("Water  the plants").ranking[0] == ("garden", pytest.approx(1, abs=0.011))
    assert model.parse("water the plant").intent == "garden"
    restarted = load(hermit_folder, example_sources=[url])
    assert restarted.parse("water the plant") == model.parse("water the plant")
    write("remove_examples", "garden", ["water the plants", "water my plants"])
    assert model.parse("water the plants") == before


def test_a_trained_example_counts_once_and_moves_when_it_gets_another_intent(taught):
    model, write, _ = taught
    before = model.parse("make it darker")
    write("add_examples", "lights_off", ["make it dark"])
    assert model.parse("make it darker") == before
    write("add_examples", "play_music", ["make it dark"])
    assert model.parse("make it dark").intent == "play_music"


def test_a_live_faq_is_answered_and_a_live_value_maps(taught):
    model, write, _ = taught
    write("add_examples", "faq/hours", ["when do you open"])
    write("add_examples", "book_trip", ['fly to [Lima]{"entity": "city", "value": "LIM"} now'])
    parse = model.parse("when do you open")
    assert (parse.intent, parse.response_key) == ("faq", "faq/hours")
    assert [entity.value for entity in model.parse("fly to Lima").entities] == ["LIM"]


def test_no_sources_at_load_beats_the_environment(taught, hermit_folder, monkeypatch):
    _, write, url = taught
    write("add_examples", "garden", ["water the plants"])
    monkeypatch.setenv("TOPLEX_EXAMPLE_SOURCES", url)
    assert "garden" in load(hermit_folder).intents
    assert "garden" not in load(hermit_folder, example_sources=[]).intents
