import pytest

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.errors import DataError
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.matchers import pattern
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.options import read_options
from tests.lexicon.helpers import annotated, found, warnings_in

ID, EMAIL = r"[A-Z]{2}-\d{6}", r"[\w.+-]+@[\w.-]+"
EXAMPLES = [
    *(annotated("id", text) for text in ("AB-123456", "cd-000001")),
    *(annotated("city", text) for text in ("Oslo", "Bern")),
    Example.flat("hello there my good friend", "greet"),
]


def view_of(patterns, tables=None, **config):
    corpus = Corpus(EXAMPLES, tables or {}, patterns=patterns)
    return TrainedLexicon.build(corpus, read_options("hermit", config)).view()


@pytest.mark.parametrize(
    ("regex", "text", "expected"),
    [
        (ID, "cancel rt-555123.", ["rt-555123"]),
        (ID, "AB-111111,AB-222222/AB-333333", ["AB-111111", "AB-222222", "AB-333333"]),
        (ID, "订单AB-123456号", ["AB-123456"]),
        (ID, "az AB-123456-os", ["AB-123456"]),
        (ID, "XAB-123456 AB-1234567 AB-123456X AB-123456-7 AB-123456-US", []),
        (r"[A-Z]{2}\d{9}", "UA120045667US", []),
        (r"\d{5}", "ORD-48213, 1.23456 or 10115", ["10115"]),
        (r"\d{3}", "1,000 and 123,45", ["123"]),
        (r"[a-z]{2}\.[a-z]{2}", "an@vn.vn", []),
        (EMAIL, "to a.b@x.org, c@y.net.", ["a.b@x.org", "c@y.net"]),
        (r"mon|monday", "on Monday", ["Monday"]),
        (r"\s*\d+\s*", "a 12 b", ["12"]),
        (r"\d*", "none", []),
        (r"^\d+$", "12 b", []),
        (r"(?-i:[A-Z]{3})", "usd USD", ["USD"]),
        (r"(?x) (\d) \1  # twice", "11 12", ["11"]),
        (r"\+\d[\d ]+", "ring +44 20 7946 now", ["+44 20 7946"]),
    ],
)
def test_a_regex_matches_whole_words_and_codes(regex, text, expected):
    assert [words for _, words in found(view_of({"id": [regex]}), text)] == expected


def test_a_pattern_match_lists_nothing_and_the_longest_of_a_type_stands():
    view = view_of({"id": [r"\d+", r"\d+ \d+"]})
    assert view.matches("1 2", tokenize("1 2")) == [Match("id", 0, 2, kind="pattern")]
    assert not view.resolve("id", "1 2").listed


def test_no_near_match_lies_in_a_pattern():
    view = view_of({"id": [r"#\w+"]}, {"city": ["Velmora"]})
    assert found(view, "#velmra velmra") == [("id", "#velmra"), ("city", "velmra")]


@pytest.mark.parametrize(
    ("patterns", "config", "types"),
    [
        ({"IDs": [ID]}, {}, ["id"]),
        ({"reference": [ID]}, {}, ["id"]),
        ({"reference": [ID]}, {"lexicon_tables": {"reference": ["city"]}}, ["city"]),
        ({"anything": [r"\S+"]}, {}, []),
        ({"greet": ["hello"]}, {}, []),
    ],
)
def test_a_regex_is_linked_by_name_by_fit_or_as_stated(patterns, config, types):
    assert [entity for entity, _ in found(view_of(patterns, **config), "ZZ-999999")] == types


def test_a_type_admits_only_its_patterns_where_all_its_values_fit():
    view = view_of({"id": [ID], "city": ["Oslo"]})
    assert view.admits("id", "zz-999999")
    assert not view.admits("id", "555 0100")
    assert not view.admits("id", "ZZ-999999 ZZ-111111")
    assert view.admits("city", "555 0100")


def test_a_bad_regex_is_named(caplog):
    with pytest.raises(DataError, match=r"regex 'id' holds \(\\d"):
        view_of({"id": [r"(\d"]})
    view_of({"unused": ["[a"]})
    assert "regex 'unused' holds [a" in warnings_in(caplog)[0]


def test_a_slow_regex_is_skipped_and_logged_once_without_the_message(caplog, monkeypatch):
    view = view_of({"city": ["(a|aa)+$"], "id": [ID]})
    monkeypatch.setattr(pattern, "TIMEOUT_SECONDS", 0.05)
    for _ in range(2):
        assert found(view, "a" * 60 + "! AB-123456") == [("id", "AB-123456")]
    [warning] = warnings_in(caplog)
    assert "regex 'city'" in warning
    assert "aaa" not in warning
