import random
import string
from pathlib import Path

import pytest

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.data.typos import misspelt
from rasa_toplex.errors import OptionError
from rasa_toplex.lexicon import index as index_module
from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.matchers.base import Resolution, Surroundings
from rasa_toplex.lexicon.stores.registry import open_store
from rasa_toplex.lexicon.tables import Table
from rasa_toplex.lexicon.trained import StoredLexicon, TrainedLexicon
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.options import read_options
from tests.lexicon.helpers import annotated, found, train

# Ranks as an English encoder has them.
WORDS = {
    "hello": 0,
    **dict.fromkeys(["i", "the", "in", "to", "a", "ran", "south", "red", "blue", "new"], 2000),
    **dict.fromkeys(["austria", "iraq", "iran", "eric", "williams", "tea", "pot", "planes"], 5000),
    **dict.fromkeys(["batteries", "desert", "indiana", "ventana", "mutfakta"], 9000),
    **dict.fromkeys(["blu", "rug", "kettle", "mug"], 15_000),
}
SHOP = [
    *(f"{hue} {thing}" for hue in ("Blue", "Red") for thing in ("Kettle", "Mug", "Wool Scarf")),
    *(
        f"{brand} {thing}"
        for brand in ("Lumio", "Vexa")
        for thing in ("Soundbar 300", "Air Fryer XL", "Wireless Earbuds Pro", "Gaming Mouse")
    ),
]


def lexicon(entries, example="hello", **config):
    corpus = Corpus([annotated("item", "x"), Example.flat(example, "talk")], {"item": entries})
    return TrainedLexicon.build(corpus, read_options("hermit", config), words=WORDS)


def resolve(entries, text, **given):
    return lexicon(entries, **given).view().resolve("item", text)


def random_names(count, letters, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(string.ascii_lowercase, k=letters)) for _ in range(count)]


@pytest.mark.parametrize(
    ("entry", "typed"),
    [
        ("Velmora", "velmroa"),
        ("Velmora", "Vellmora"),
        ("Velmora", "elmora"),
        ("Matthias Brenner", "Mathias Brenner"),
        ("Москва", "Мосвка"),
        ("Blue Kettle", "blu ketle"),
        ("Blue Kettle", "blue ketles"),
        ("Vexa Air Fryer XL", "vexa air frier xl"),
        ("teapot", "tea pot"),
        ("coffee maker", "coffee-maker"),
        ("coffee maker", "coffeemaker"),
        ("Stoke-on-Trent", "stoke on trent"),
        ("St. John's", "st johns"),
        ("AB-123456", "ab123456"),
        ("battery", "batteries"),
        ("paint brush", "paint brushes"),
        ("Red Wool Scarf", "red wool scarves"),
        ("padlocks", "padlock"),
        ("pince", "pincében"),
        ("Szeged", "Szegedről"),
        ("Ankara", "Ankaradan"),
        ("القاهرة", "للقاهرة"),
        ("مصر", "وبمصر"),
        ("Lumio Soundbar 300", "lumio soundbar"),
        ("Vexa Wireless Earbuds Pro", "vexa earbuds"),
        ("Blue Kettle", "kettles in blue"),
    ],
)
def test_a_near_text_is_matched_and_gets_its_entry(entry, typed):
    view = lexicon([entry, *SHOP]).view()
    text = f"so {typed}, thanks"
    [match] = view.matches(text, tokenize(text))
    assert (match.kind, match.entry.text, found(view, text)) == ("near", entry, [("item", typed)])
    assert 0.5 < match.score < 1
    assert view.resolve("item", typed) == Resolution(entry, listed=True, corrected=True)


@pytest.mark.parametrize(
    ("entry", "typed"),
    [("서울", "서울에서는"), ("iPhone", "iPhone을"), ("Ankara", "Ankara'ya"), ("Mug", "the mug")],
)
def test_a_slot_that_takes_in_a_particle_gets_its_entry(entry, typed):
    assert resolve([entry], typed).value == entry


@pytest.mark.parametrize(
    ("entry", "typed"),
    [
        ("Model X", "Model S"),
        ("Tesla Model S", "tesla models"),
        ("Australia", "Austria"),
        ("Iran", "Iraq"),
        ("Iran", "I ran"),
        ("India", "Indiana"),
        ("plan", "planes"),
        ("bơ", "bò"),
        ("thịt bơ", "thịt bò"),
        ("北京大学", "南京大学"),
        ("Daniel", "Daniela"),
        ("Erica Smith", "Eric Smith"),
        ("William", "Williams"),
        ("Dessert Plate", "desert plate"),
        ("Red Mug", "red rug"),
        ("Henry VIII", "Henry VII"),
        ("Parka XXXL", "parka xxl"),
        ("12345", "12346"),
        ("12345", "12 345"),
        ("Cable 1.5 m", "cable 15 m"),
        ("ABCD-1234", "ABDC-1234"),
        ("C++", "C"),
        ('12" pipe', "12' pipe"),
        ("1/2 inch", "1-2 inch"),
        ("18 degrees", "-18 degrees"),
        ("matthias.b@example.org", "mathias.b@example.org"),
        ("ab@example.org", "a.b@example.org"),
        ("Lumio Soundbar 300", "lumio soundbar 30"),
        ("Blue Kettle", "blue kettle xl"),
        ("Green Kettle XL", "green kettle"),
        ("Lumio Toaster Lid", "lumio toaster"),
        ("iPhone 15 Pro", "iphone 15"),
        ("South San Francisco", "San Francisco"),
        ("New York", "York"),
        ("milk chocolate", "chocolate milk"),
        ("Brio Steel Kettle", "brio kettle"),
    ],
)
def test_another_thing_gets_no_value(entry, typed):
    others = [*SHOP, "Brio Mug", "Brio Tent"]
    assert resolve([entry, *others], typed)[:3] == (None, False, False)


def test_ordinary_words_are_no_evidence():
    view = lexicon(["Iran", "Australia", "Thee", "Rid Mug", "The Red Tea Room"]).view()
    assert found(view, "I ran to the red tea in Austria, Iraq") == []


def test_part_of_a_name_is_no_evidence_where_another_model_follows():
    assert found(lexicon(SHOP).view(), "a lumio soundbar 500") == []


def test_several_near_entries_give_three_candidates_and_no_value():
    assert resolve(["Velmora", "Velmira"], "Velmra")[:3] == (None, False, False)
    entries = [f"{brand} Air Fryer" for brand in ("Aurora", "Vexa", "Kestrel", "Lumio")]
    value, listed, _, candidates = resolve(entries, "air fryer")
    assert (value, listed) == (None, False)
    assert [it.value for it in candidates] == [entries[1], entries[3], entries[0]]
    assert candidates[0].score > candidates[2].score


def test_spellings_of_one_value_are_one_entry(follow):
    entries = [{"text": text, "value": "V1"} for text in ("Velmora", "Velmira")]
    view = follow().view(conversation={"city": entries})
    assert view.resolve("city", "Velmra") == Resolution("V1", True, True)


def test_a_plural_is_nearer_than_a_typo():
    assert resolve(["kettle", "settles"], "kettles").value == "kettle"


def test_a_dense_list_is_stricter():
    assert resolve(["Kordel", *random_names(50, 9, 0)], "Korel").value == "Kordel"
    value, _, _, [candidate] = resolve(["Kordel", *random_names(20_000, 9, 0)], "Korel")
    assert (value, candidate.text) == (None, "Kordel")


@pytest.fixture(scope="module")
def places():
    names = random_names(6000, 9, 0)
    compounds = [f"New {a} de {b} in {a}" for a, b in zip(names[:10], names[10:], strict=False)]
    return lexicon(["Velmora", *names, *compounds]).view()


@pytest.mark.parametrize(
    ("before", "after", "listed"),
    [
        ("fly to New ", "", False),
        ("New ", "", False),
        ("fly to ", " Kreuzbach", False),
        ("fly to Kreuzbach-", "", False),
        ("fly to ", " de Kreuzbach", False),
        ("fly to ", " nelle Austria", False),
        ("fly to ", "-in-Austria", False),
        ("fly to Desert ", "", False),
        ("fly to Hello ", "", True),
        ("fly to ", "-based firms", True),
        ("fly to new ", "", True),
        ("Boook ", "", True),
        ("fly to ", " I think", True),
        ("fly to ", " Austria", True),
        ("fly to ", ", Kreuzbach", True),
        ("fly to ", ". Kreuzbach is next", True),
        ("from Kreuzbach to ", "", True),
    ],
)
def test_in_a_long_list_part_of_a_longer_name_is_only_a_candidate(places, before, after, listed):
    resolved = places.resolve("item", "Velmora", Surroundings(before, after))
    assert resolved.listed == listed
    assert [it.value for it in resolved.candidates] == ["Velmora"] * (not listed)


def test_a_short_list_holds_no_part_by_chance():
    around = Surroundings("fly to ", " Kreuzbach")
    assert lexicon(["Velmora"]).view().resolve("item", "Velmora", around).listed


def test_most_typos_get_their_value_and_other_names_none():
    rng = random.Random(0)
    names = random_names(2300, 7, 1)
    view = lexicon(names[:2000]).view()
    right = sum(view.resolve("item", misspelt(name, rng)).value == name for name in names[:300])
    assert right >= 0.95 * 300
    assert not any(view.resolve("item", name).value for name in names[2000:])


def test_an_ordinary_word_loses_its_suffix_only_in_the_assistants_language():
    turkish = "ışığı aç"
    assert resolve(["mutfak"], "mutfakta").value is None
    assert resolve(["mutfak"], "mutfakta", example=turkish).value == "mutfak"
    assert resolve(["mutfak"], "mutfağa", example=turkish).value == "mutfak"
    assert resolve(["venta"], "ventana", example="abre la puerta").value is None


def test_a_near_match_has_only_its_origins_trust(follow):
    examples = [annotated("state", "Nevadda", "NV"), annotated("city", "Gotham")]
    live = follow(trained=train({"city": ["New York"]}, {"Big Apple": "New York"}, examples))
    entries = {"contact": [{"text": "Matthias", "value": "7"}, "Mattheas"]}
    for text in ("Mathias", "Matthas"):
        assert live.view(entries).resolve("contact", text) == Resolution()
    [match] = live.view(entries).matches("Mathias", tokenize("Mathias"))
    assert (match.origin, match.entry) == ("hint", ("Matthias", None))
    assert live.view(conversation=entries).resolve("contact", "Mathias")[:3] == ("7", True, True)
    assert live.view().resolve("state", "Nevdada")[:3] == ("NV", False, True)
    assert live.view().resolve("city", "big aple")[:3] == ("New York", True, True)
    assert live.view().resolve("contact", "big aple") == Resolution()


def test_a_synonym_is_near_for_the_types_that_have_its_value():
    view = train(synonyms={"Beehive State": "Utah"}).view()
    assert view.resolve("state", "behive state")[:3] == ("Utah", False, True)


def test_exact_entities_take_no_near_match():
    view = lexicon(SHOP, exact_entities=["item"]).view()
    assert found(view, "blue ketle or red mug") == [("item", "red mug")]
    assert view.resolve("item", "blue ketle") == view.resolve("item", "kettle") == Resolution()
    with pytest.raises(OptionError, match=r"exact_entities.*Did you mean 'item'"):
        lexicon(SHOP, exact_entities=["itme"])


def test_a_lexicon_stored_without_matchers_matches_as_it_did():
    stored = StoredLexicon(("item",), {}, {"item": "Velmora\nbơ\n"}, {}, {})
    view = TrainedLexicon.from_stored(stored).view()
    assert (found(view, "Velmra"), view.resolve("item", "Velmra")) == ([], Resolution())
    assert view.resolve("item", "bò").listed


def values(live, *texts):
    live.refresh()
    return [live.view().resolve("city", text).value for text in texts]


def test_a_withdrawn_entry_of_a_store_is_not_its_neighbour_on_any_replica(follow, url):
    store = open_store(url)
    store.add("city", ["Nordvik", "Nordvika Bay"])
    live = follow(url)
    store.add("city", ["Nordvick", "Velmora"])
    assert values(live, "Velmroa") == ["Velmora"]
    store.remove("city", ["Nordvick"])
    for replica in (live, follow(url)):
        assert values(replica, "Nordvick", "Nordvicks", "Nordvic") == [None, None, None]
        assert values(replica, "Nrodvik") == ["Nordvik"]
    store.add("city", ["Nordvick"])
    assert values(live, "Nrodvick") == ["Nordvick"]


def test_an_entry_withdrawn_from_a_file_is_not_its_neighbour_after_a_restart(follow):
    Path("city.txt").write_text("Nordvick\nNordvik\n")
    trained = train(lexicon_sources="city.txt")
    Path("city.txt").write_text("Nordvik\n")
    assert values(follow("city.txt", trained=trained), "Nordvick", "Nrodvik") == [None, "Nordvik"]


@pytest.mark.parametrize("others", [{}, {"state": Table.of("Utah")}])
def test_a_replaced_table_remembers_just_what_went(others, monkeypatch):
    monkeypatch.setattr(index_module, "MAX_WITHDRAWN", 5)
    kept, trained = ["Nordvik", *random_names(100, 9, 0)], train()
    index = Index({"city": Table.of([*kept, "Nordvick"]), **others})
    index = index.with_table("city", Table.of(kept))
    view = LexiconView([trained.links.layer(index)], trained.matchers)
    assert view.resolve("city", "Nordvick") == Resolution()


def test_the_memory_of_withdrawn_entries_is_bounded(monkeypatch):
    monkeypatch.setattr(index_module, "MAX_WITHDRAWN", 10)
    index, names = Index(), random_names(100, 9, 0)
    for name in names:
        index = index.with_entries("city", Table.of(name)).without_texts("city", Table.of(name))
    assert sum(map(len, index.withdrawn)) == 20
    assert index.withdrawn[0].lookup(names[-1])
