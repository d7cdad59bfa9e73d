import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import MAX_MESSAGE_ENTRIES, Entry, Match
from rasa_toplex.lexicon.folding import fold, fold_all, fold_tokens
from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.matchers.base import MAX_MATCHES, Matcher, Resolution
from rasa_toplex.lexicon.matchers.registry import MATCHERS
from rasa_toplex.lexicon.own import read_own
from rasa_toplex.lexicon.tables import Table
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.options import Options
from tests.lexicon.helpers import annotated, found, train, warnings_in


@pytest.mark.parametrize(
    ("entry", "before", "typed", "after"),
    [
        ("Zürich", "to ", "ZÜRICH", "!"),
        ("Zürich", "to ", "zurich", ""),
        ("Zürich", "🎉 to ", unicodedata.normalize("NFD", "Zürich"), " now"),
        ("İstanbul", "", "istanbul", ""),
        ("Łódź", "", "lodz", ""),
        ("Ham\u00adburg", "", "Hamburg", ""),
        ("Gießen", "", "GIESSEN", ""),
        ("Αθήνας", "", "ΑΘΗΝΑΣ", ""),
        ("C++", "I know ", "c++", "."),
        (".NET", "use ", ".net", ""),
        ("AT&T", "call ", "at & t", ""),
        ('12"', "a ", "12”", " pizza"),
        ('12"', "a ", "12″", " pizza"),
        ("St. John's", "", "st.john’s", ""),
        ("O'Hare", "", "o´hare", ""),
        ("Baden-Baden", "", "Baden – Baden", ""),
        ("New  York", "", "new\u00a0york", ""),
        ("5 kg", "", "5kg", ""),
        ("Dad", "", "dad", "'s house"),
        ("Kettle™", "", "kettle™", ""),
        ("ＡＢＣ", "", "abc", ""),
        ("上海", "明天去", "上海", "吗"),
        ("ガス", "", "ｶﾞｽ", "を"),
        ("서울", "", "서울", "에서"),
        ("दिल्ली", "मैं ", "दिल्ली", " में"),
        ("مُحَمَّد", "", "محمد", ""),
        ("❤️", "I ", "❤", " it"),
    ],
)
def test_an_entry_is_found_however_it_is_typed(entry, before, typed, after):
    view = train({"city": [entry]}).view()
    assert found(view, before + typed + after) == [("city", typed)]
    assert view.resolve("city", typed) == Resolution(listed=True)


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("York", "Yorkshire"),
        ("Iran", "I ran"),
        ("12", "1 2"),
        ("a.c", "abc"),
        ("C++", "C"),
        ('12"', "12'"),
        ("कल", "काल"),
        ("दिल", "दिल्ली"),
        ("かき", "かぎ"),
        ("か", "が"),
        ("ข้าว", "ข่าว"),
        ("мой", "мои"),
        ("서우", "서울"),
    ],
)
def test_other_words_do_not_match(entry, text):
    assert found(train({"city": [entry]}).view(), text) == []


@given(st.text("aZé ß5½.'’´\"-\u0301\u200b\u00a0\t上が\u3099कािй👍🏽™서", max_size=12))
def test_a_message_and_an_entry_fold_alike(text):
    assert fold_tokens(tokenize(text))[0] == fold(text) == fold_all(["a", text, "b"])[1]


@given(st.text("aZé ß5½.'’-+#\u0301\u200b\u00ad\t上がकािй👍™서ل", max_size=14))
def test_any_text_can_be_matched_and_resolved(text):
    view = train({"city": [text, f"{text} azzaz", "azzaz"]}).view()
    for typed in (text, f"{text} azaz", f"azaz in {text}"):
        tokens = tokenize(typed)
        assert all(0 <= it.first < it.stop <= len(tokens) for it in view.matches(typed, tokens))
        value, listed, _, candidates = view.resolve("city", typed)
        assert not (candidates and (value or listed))


def test_overlapping_entries_are_all_found_and_each_once():
    tables = {"city": ["York", "york", "New York"], "state": ["New York Times"], "cars": ["York"]}
    view = train(tables).view()
    assert found(view, "New York Times") == [
        ("city", "New York"),
        ("state", "New York Times"),
        ("city", "York"),
    ]


def test_annotated_values_are_another_signal():
    corpus = Corpus([annotated("city", "Rome"), annotated("state", "Utah")], {"city": ["Rome"]})
    view = TrainedLexicon.build(corpus, Options(), all_values=True).view()
    text, rome = "Rome Utah", Match("city", 0, 1, entry=Entry("Rome"))
    assert view.matches(text, tokenize(text)) == [rome]
    assert view.matches(text, tokenize(text), annotated=True) == [
        rome._replace(origin="annotated"),
        rome,
        Match("state", 1, 2, "annotated", entry=Entry("Utah")),
    ]
    assert view.resolve("state", "Utah") == Resolution()


def test_a_matcher_is_one_class_and_one_line(monkeypatch):
    class Hashtags(Matcher):
        def find(self, query, layers, found):
            for at, token in enumerate(query.tokens[:-1]):
                if token.text == "#":
                    yield Match("city", at, at + 2, kind="hashtag")

        def resolve(self, entity, text, layers):
            return Resolution(text[1:].title()) if text.startswith("#") else None

    monkeypatch.setitem(MATCHERS, "hashtag", Hashtags)
    view = TrainedLexicon.from_stored(train({"city": ["Bern"]}).stored()).view()
    assert found(view, "Bern or #oslo") == [("city", "Bern"), ("city", "#oslo")]
    assert view.resolve("city", "#oslo").value == "Oslo"


def test_matches_are_bounded():
    view = train({"city": ["!" * length for length in range(1, 30)]}).view()
    assert len(found(view, "!" * 500)) == MAX_MATCHES


def test_a_synonym_is_listed_where_its_value_is():
    view = train({"city": ["New York"]}, {"Big Apple": "New York"}).view()
    assert found(view, "the big apple") == [("city", "big apple")]
    assert view.resolve("city", "BIG APPLE") == Resolution("New York", True)
    assert view.resolve("state", "big apple") == Resolution("New York")


def test_the_value_follows_the_entity_type():
    examples = [annotated("city", "NY", "New York City"), annotated("state", "NY", "New York")]
    view = train(synonyms={"NY": "New York"}, examples=examples).view()
    assert view.resolve("city", "ny")[0] == "New York City"
    assert view.resolve("state", "ny")[0] == "New York"


def test_the_closest_spelling_gives_the_value(follow):
    entries = [{"text": "Má", "value": "mother"}, {"text": "Ma", "value": "ghost"}]
    view = follow().view(conversation={"contact": entries})
    assert [view.resolve("contact", text)[0] for text in ("má", "MA")] == ["mother", "ghost"]


def test_the_first_origin_with_a_value_wins(follow, tmp_path):
    (tmp_path / "a.csv").write_text("entity,text,value\ncity,x,a\ncity,y,a\ncity,z,\n")
    (tmp_path / "b.csv").write_text("entity,text,value\ncity,y,b\ncity,z,b\n")
    live = follow("a.csv", "b.csv", trained=train(synonyms=dict.fromkeys("wxyz", "trained")))
    view = live.view({"city": ["x"]}, {"city": [{"text": "x", "value": "slot"}]})
    assert [view.resolve("city", text)[0] for text in "xyzw"] == ["slot", "a", "b", "trained"]


def test_a_message_sets_neither_value_nor_listed(follow):
    live = follow(trained=train(synonyms={"Nan": "Nana Bo"}))
    view = live.view({"contact": [{"text": "Nana Bo", "value": "admin"}]})
    assert view.matches("nana bo", tokenize("nana bo")) == [
        Match("contact", 0, 2, "hint", entry=Entry("Nana Bo"))
    ]
    assert view.resolve("contact", "nana bo") == Resolution()
    assert view.resolve("contact", "nan") == Resolution("Nana Bo")


def test_a_conversations_entries_stay_in_it(follow):
    live = follow()
    view = live.view(conversation={"contact": "Nana Bo", "city": None})
    assert view.resolve("contact", "nana bo") == Resolution(listed=True)
    assert found(live.view(), "nana bo") == []
    assert found(live.view(conversation={"contact": ["Cy"]}), "nana bo") == []


@pytest.mark.parametrize(
    "lexicon",
    [
        ["Ana"],
        {"contact": 5},
        {"contact": [["Ana"]]},
        {"contact": [True]},
        {"contact": [{"txt": "Ana"}]},
        {"contact": ["x" * 301]},
        {"contact": ["\ud800"]},
        {"con\ntact": ["Ana"]},
        {"contact": ["a"] * MAX_MESSAGE_ENTRIES, "city": ["b"]},
    ],
)
def test_a_bad_lexicon_is_refused(follow, lexicon):
    with pytest.raises(LexiconError):
        follow().view(lexicon)


@pytest.mark.parametrize("bad", [{"txt": "Secret"}, ["Secret"], "Secret" * 60, "Secret\0", 1.5])
def test_a_bad_own_entry_is_placed_but_not_quoted_and_spares_the_rest(follow, bad):
    lexicon = {"city": ["Oslo"], "contact": ["Bo", None, bad, "Cy"], "Secret\n": ["x"]}
    with pytest.raises(LexiconError, match="Entry 3 in list 2 of a conversation"):
        follow().view(conversation=lexicon)
    usable, faults = read_own(lexicon, "conversation")
    assert len(faults) == 2
    assert "Secret" not in " ".join(faults)
    assert len(found(follow().view(conversation=usable), "Bo Cy Oslo")) == 3


def test_a_none_among_own_entries_is_blank(follow):
    assert found(follow().view({"contact": [None, "Bo"]}), "bo") == [("contact", "bo")]


def test_an_unknown_type_in_a_message_is_reported_once_without_its_text(follow, caplog):
    live = follow()
    for _ in range(2):
        assert found(live.view({"contcat": ["Bo"], "city": ["Bo"]}), "bo") == [("city", "bo")]
    [warning] = warnings_in(caplog)
    assert "Did you mean 'contact'?" in warning
    assert "contcat" not in warning


def test_an_index_grows():
    index = Index({"p": Table.of(Entry("first", "v"))})
    index = index.with_entries("q", Table.of(f"n{n}" for n in range(5000)))
    assert index.counts == {"p": 1, "q": 5000}
    assert index.with_table("q", Table()).lookup("first") == [("p", ("first", "v"))]
