import logging
import random
from pathlib import Path

import msgspec
import pytest

from rasa_toplex.data.corpus import Corpus
from rasa_toplex.errors import LexiconError, OptionError
from rasa_toplex.lexicon.locations import effective_locations
from rasa_toplex.lexicon.sources.snapshots import source_fingerprint
from rasa_toplex.lexicon.trained import StoredLexicon, TrainedLexicon
from rasa_toplex.options import Options
from tests import toy
from tests.lexicon.helpers import annotated, found, listed, train, warnings_in


def saved(trained):
    return msgspec.json.encode(trained.stored())


def loaded(data):
    return TrainedLexicon.from_stored(msgspec.json.decode(data, type=StoredLexicon))


@pytest.mark.parametrize("name", ["city", "City", "cities", "CITIES"])
def test_a_table_is_linked_by_its_name(name):
    assert found(train({name: ["Oslo"]}).view(), "oslo") == [("city", "oslo")]


def test_an_exact_name_does_not_serve_its_other_case():
    trained = train({"city": ["Oslo"]}, examples=[annotated("CITY", "Bern")])
    assert trained.links.served_by("city") == ("city",)


def test_a_link_learnt_from_overlap_holds_for_live_edits(follow):
    Path("places.txt").write_text("Rome\nOslo\nBern\n")
    examples = [annotated(e, text) for e in ("city", "home_city") for text in ("Oslo", "Bern")]
    live = follow("places.txt", trained=train(examples=examples, lexicon_sources="places.txt"))
    Path("places.txt").write_text("Velmora\n")
    live.refresh()
    assert found(live.view(), "Velmora") == [("city", "Velmora"), ("home_city", "Velmora")]


def test_a_chance_overlap_makes_no_link():
    trained = train({"city": ["Ana", "Oslo", "Bern"]}, examples=[annotated("contact", "Bo")])
    assert trained.links.served_by("city") == ("city",)


def test_one_shared_word_makes_no_link():
    groceries = {"grocery": ["Apple", "Milk", "Bread"]}
    trained = train(groceries, examples=[annotated("brand", "Apple")])
    assert trained.links.served_by("grocery") == ()


@pytest.mark.parametrize(
    ("table", "entity", "serves"),
    [
        ("planes", "plan", False),
        ("planes", "plane", True),
        ("boxes", "box", True),
        ("ids", "id", True),
        ("ciudades", "ciudad", True),
        ("color", "colores", True),
    ],
)
def test_only_a_true_plural_serves_a_type(table, entity, serves):
    trained = train({table: ["A320"]}, examples=[annotated(entity, "x")])
    assert trained.links.served_by(table) == (entity,) * serves


def test_only_annotated_values_that_map_to_something_are_stored():
    examples = [annotated("contact", "tell Bo I quit"), annotated("city", "NYC", "New York")]
    data = saved(train(examples=examples))
    assert b"quit" not in data.lower()
    assert loaded(data).view().resolve("city", "nyc").value == "New York"


def test_stated_links_replace_inferred_ones():
    trained = train({"cities": ["Oslo"]}, lexicon_tables={"cities": ["state"]})
    assert found(trained.view(), "Oslo") == [("state", "Oslo")]
    with pytest.raises(OptionError, match="Did you mean 'state'"):
        train(lexicon_tables={"cities": ["stat"]})


def test_unlinked_and_frozen_tables_and_regexes_are_reported(caplog):
    caplog.set_level(logging.INFO)
    corpus = Corpus(
        [annotated("city", "Rome")], {"citty": ["A"], "city": ["B"]}, {}, {"zip": ["1"]}
    )
    TrainedLexicon.build(corpus, Options())
    assert "Did you mean 'city'?" in warnings_in(caplog)[0]
    assert "The regex 'zip' serves no entity type" in caplog.text
    assert "needs training: city. " in caplog.text
    assert 'lexicon_sources: ["data"]' in caplog.text


def test_deleting_a_line_removes_what_training_saw(follow):
    Path("city.csv").write_text("text,value\nOslo\nNYC,New York\nBern\n")
    trained = train(
        {"city": ["oslo", "NYC", "Frozen"]},
        {"NYC": "New York"},
        [annotated("city", "NYC", "New York")],
        lexicon_sources="city.csv",
    )
    live = follow("city.csv", trained=trained)
    assert live.view().resolve("city", "nyc")[:2] == ("New York", True)
    Path("city.csv").write_text("text,value\nBern\n")
    live.refresh()
    assert found(live.view(), "Oslo NYC Frozen") == [("city", "Frozen")]
    assert live.view().resolve("city", "nyc")[:2] == (None, False)


def test_a_snapshot_stands_in_for_an_absent_file(follow, caplog):
    Path("city.txt").write_text("Oslo\n")
    data = saved(train(lexicon_sources="./city.txt"))
    Path("city.txt").unlink()
    live = follow("city.txt", trained=loaded(data))
    assert listed(live, "Oslo") == ["Oslo"]
    assert "is missing" in warnings_in(caplog)[0]
    Path("city.txt").write_text("Bern\n")
    live.refresh()
    assert listed(live, "Oslo", "Bern") == ["Bern"]


def test_a_source_left_out_at_run_time_is_reported(follow, caplog):
    Path("city.txt").write_text("Oslo\n")
    assert listed(follow(trained=train(lexicon_sources="city.txt")), "Oslo") == []
    assert "trained with the lexicon source city.txt" in caplog.text


def test_saving_is_deterministic_and_loses_nothing():
    one = train({"city": ["No", "007", "1.10"]}, {"Seven": "007"})
    other = train({"city": ["1.10", "No", "007"]}, {"Seven": "007"})
    assert saved(one) == saved(other)
    assert loaded(saved(one)) == one


@pytest.mark.parametrize(
    "damage",
    [
        {"matchers": ["psychic"]},
        {"tables": {"city": 5}},
        {"tables": {"a\tb": "x\n"}},
        {"links": {"city": ["nope"]}},
        {"entities": [1]},
        {"snapshots": []},
    ],
)
def test_a_damaged_file_is_refused(damage):
    with pytest.raises(msgspec.ValidationError):
        loaded(msgspec.json.encode({**msgspec.to_builtins(train().stored()), **damage}))


def test_samples_come_from_tables_and_files():
    Path("city.txt").write_text(" Bern \n\n")
    trained = train({"cities": ["Oslo"]}, lexicon_sources="city.txt")
    assert sorted(trained.sample_listed("city", 5, random.Random(0))) == ["Bern", "Oslo"]
    assert trained.sample_listed("state", 5, random.Random(0)) == []


def test_the_fingerprint_covers_files_alone():
    Path("city.txt").write_text("Oslo\n")
    before = source_fingerprint(Options(lexicon_sources=("city.txt",)))
    options = Options(lexicon_sources=("city.txt", "sqlite:///lexicon.db"))
    assert source_fingerprint(options) == before
    Path("city.txt").write_text("Bern\n")
    assert source_fingerprint(options) != before


@pytest.mark.parametrize(
    "address",
    [
        "redis://:hunter2@localhost/0",
        "redis://localhost?password=hunter2",
        "redis://:hunter2/x@localhost",
        "https://hunter2@example.invalid/city.txt",
        "https://me:12/hunter2@example.invalid/city.txt",
        "https://example.invalid/city.txt?api_key=hunter2",
        "postgres://me:hunter2@localhost/db",
    ],
)
def test_training_refuses_a_url_with_a_secret(address):
    with pytest.raises((OptionError, LexiconError)) as error:
        train(lexicon_sources=address)
    assert "hunter2" not in str(error.value)
    assert error.type is LexiconError or "TOPLEX_LEXICON_SOURCES" in str(error.value)


@pytest.mark.parametrize(
    "written", ["my data, redis://:hunter2@localhost", '["my data", "redis://:hunter2@localhost"]']
)
def test_the_variable_replaces_the_list_and_is_not_saved(monkeypatch, written):
    monkeypatch.setenv("TOPLEX_LEXICON_SOURCES", written)
    locations = effective_locations(Options(lexicon_sources=("other",)))
    assert [place.address for place in locations] == ["my data", "redis://:hunter2@localhost"]
    assert "localhost" not in saved(train()).decode() + repr(locations)


def test_a_comma_in_a_password_leaks_nothing(monkeypatch):
    monkeypatch.setenv("TOPLEX_LEXICON_SOURCES", "redis://:hunter,two@localhost")
    with pytest.raises(LexiconError, match="JSON list") as error:
        effective_locations(Options())
    assert "two" not in str(error.value)


def test_limits_are_named(monkeypatch):
    with pytest.raises(LexiconError, match=r"table 'city'.*over 300 characters"):
        train({"city": ["x" * 301]})
    monkeypatch.setattr("rasa_toplex.lexicon.entries.MAX_ENTRIES", 2)
    with pytest.raises(LexiconError, match="the limit is 2"):
        train({"city": ["a", "b", "c"]})


def test_half_of_a_few_values_make_no_link():
    cities = [annotated("city", name) for name in ("Paris", "Florence", "Oslo")]
    trained = train({"names": ["Paris", "Florence", "Bob", "Eve", "Kim"]}, examples=cities)
    assert trained.links.served_by("names") == ()


def test_a_word_with_its_own_accents_takes_no_other_words_value():
    view = train({"city": ["bò"]}, {"bố": "Dad", "Zürich": "ZRH"}).view()
    assert [view.resolve("city", text)[0] for text in ("bò", "BỐ", "zurich")] == [
        None,
        "Dad",
        "ZRH",
    ]


def test_a_list_that_serves_no_type_is_not_copied_into_the_model(tmp_path):
    (tmp_path / "city.txt").write_text("Velmora\n")
    (tmp_path / "messages.txt").write_text("my pin is 4711\n")
    options = Options(lexicon_sources=(str(tmp_path),))
    stored = repr(TrainedLexicon.build(toy.corpus(), options).stored())
    assert "Velmora" in stored
    assert "4711" not in stored
