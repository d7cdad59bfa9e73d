"""What users ask of lookup tables, for both networks."""

import unicodedata

import pytest

from rasa_toplex import load
from tests.needs.reading import entities


@pytest.fixture
def listing(folder, tmp_path):
    """A model that watches a folder with these files in it."""
    models = []

    def start(**files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text, encoding="utf-8")
        models.append(load(folder, lexicon_sources=[str(tmp_path)]))
        models[-1].lexicon.refresh()
        return models[-1]

    yield start
    for model in models:
        model.close()


def test_values_change_while_the_assistant_runs(listing, tmp_path):
    model = listing(cities_txt="Oslo\n")
    assert ("city", "Velmora", True) not in entities(model, "fly to Velmora", "listed")
    (tmp_path / "cities.txt").write_text("Oslo\nVelmora\n")
    model.lexicon.refresh()
    assert entities(model, "fly to Velmora", "listed") == [("city", "Velmora", True)]


def test_values_differ_by_user(model):
    before = model.parse("ring nana bo")
    own = {"contact": ["Nana Bo"]}
    assert entities(model, "ring nana bo", "listed", conversation=own) == [
        ("contact", "nana bo", True)
    ]
    assert model.parse("ring nana bo") == before


@pytest.mark.parametrize("city", ["Tromsø", "Quarnby", "Bad Kissingen", "Ouagadougou"])
def test_a_listed_value_needs_no_example(model, city):
    assert entities(model, f"I need a flight to {city.lower()}") == [("city", city.lower())]


def test_one_table_serves_two_types_and_so_do_its_live_edits(listing):
    model = listing(cities_txt="Velmora\n")
    assert entities(model, "I live in Velmora", "listed") == [("home_city", "Velmora", True)]
    assert entities(model, "trains to Velmora", "listed") == [("city", "Velmora", True)]


def test_lists_may_hold_common_words(model):
    parse = model.parse("nice, I am reading about it")
    assert parse.entities == []
    assert parse.matches
    assert not any(match.used or match.confidence > 0.5 for match in parse.matches)
    assert entities(model, "trains to Reading") == [("city", "Reading")]


def test_of_overlapping_entries_the_sentence_chooses(listing):
    model = listing(paper_txt="New York Times\n")
    assert entities(model, "show me the New York Times") == [("paper", "New York Times")]
    assert entities(model, "fly to New York") == [("city", "New York")]
    assert entities(model, "fly to York") == [("city", "York")]


@pytest.mark.parametrize(
    ("text", "entity", "entry"),
    [
        ("I know C++.", "skill", "C++"),
        ("I am good at .NET", "skill", ".NET"),
        ("call AT&T please", "contact", "AT&T"),
        ('I want a 12" pizza', "size", '12"'),
    ],
)
def test_punctuation_in_an_entry_is_text(listing, text, entity, entry):
    model = listing(**{f"{entity}_txt": f"{entry}\n.*\n"})
    assert entities(model, text, "listed") == [(entity, entry, True)]
    assert len(model.parse(text).matches) == 1


def test_a_listed_value_costs_no_confidence(model):
    text = "play some zorbcore"
    listed = model.parse(text, lexicon={"genre": ["zorbcore"]})
    assert listed.confidence >= model.parse(text).confidence - 0.002  # int8 rounds either way


@pytest.mark.parametrize("typed", ["ZÜRICH", "zurich", unicodedata.normalize("NFD", "Zürich")])
def test_case_accents_and_unicode_forms(model, typed):
    assert entities(model, f"fly to {typed} please", "listed") == [("city", typed, True)]


@pytest.mark.parametrize(("text", "city"), [("明天去上海吗", "上海"), ("fly to दिल्ली", "दिल्ली")])
def test_unspaced_scripts_and_combining_marks_match_whole(listing, text, city):
    model = listing(cities_txt="上海\nदिल्ली\n")
    assert {text[match.start : match.end] for match in model.parse(text).matches} == {city}
    assert entities(model, f"fly to {city}") == [("city", city)]


def test_a_synonyms_value_follows_the_entity_type(listing):
    model = listing(
        city_csv="text,value\nNY,New York City\n", state_csv="text,value\nNY,New York\n"
    )
    assert entities(model, "fly to NY", "value") == [("city", "NY", "New York City")]
    assert entities(model, "what is the tax in NY", "value") == [("state", "NY", "New York")]


@pytest.mark.parametrize("name", ["No", "on", "007", "1.10"])
def test_yaml_entries_are_kept_as_typed(listing, name):
    table = "nlu:\n- lookup: contact\n  examples: |\n    - No\n    - on\n    - 007\n    - 1.10\n"
    model = listing(contacts_yml=table)
    (match,) = model.parse(f"call {name}").to_dict()["lexicon_matches"]
    assert (match["entity"], match["text"]) == ("contact", name)


def test_roles_on_values_that_are_only_listed(listing):
    model = listing(cities_txt="Velmora\n")
    found = entities(model, "from Velmora to Quarnby", "role")
    assert found == [("city", "Velmora", "from"), ("city", "Quarnby", "to")]
