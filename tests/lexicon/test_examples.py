"""Live examples, as far as their sources go."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from rasa_toplex import open_store
from rasa_toplex.cli.examples import examples as command
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.examples import lines
from rasa_toplex.lexicon.examples.live import LiveExamples
from rasa_toplex.lexicon.sources import poller
from rasa_toplex.lexicon.stores.base import MissingStoreError
from rasa_toplex.options import Options
from tests.lexicon.helpers import eventually, listed, warnings_in

NLU = """nlu:
- intent: faq/hours
  examples: |
    - when do you open
- lookup: city
  examples: |
    - Oslo
- intent: route
  examples:
  - text: to [Dad's house](place)
    metadata:
      tree: "[IN:route to [SL:place [IN:home [SL:contact Dad ] 's house ] ] ]"
- intent: fly
  examples: |
    - fly to [NYC]{"entity": "city", "role": "to", "value": "New York"}
    - get me a flight
"""


@pytest.fixture
def learn():
    """Follow some example sources. `applied` has the argument of each call."""
    opened = []

    def load(*sources, apply=lambda examples: None):
        applied = []
        options = Options(example_sources=sources)
        opened.append(LiveExamples(options, lambda it: (apply(it), applied.append(it))))
        opened[-1].applied = applied
        return opened[-1]

    yield load
    for live in opened:
        live.close()


def labels(live):
    return {example.text: example.full_intent for example in live.current}


def run(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False).output


def test_a_folder_gives_the_examples_that_training_reads(learn, caplog):
    Path("data").mkdir()
    Path("data/nlu.yml").write_text(NLU)
    Path("data/rules.yml").write_text("rules: []\n")
    Path("data/city.txt").write_text("Oslo\n")
    Path("data/more.csv").write_text("text,intent\nyo,greet\n")
    bye = {"common_examples": [{"text": "see [you](x)\nlater", "intent": "bye"}]}
    Path("data/old.json").write_text(json.dumps({"rasa_nlu_data": bye}))
    live = learn("data")
    assert live.states()[0][1:3] == (True, 6)
    assert list(live.current) == sorted(read_corpus(["data"]).examples, key=lambda it: it.text)
    assert live.applied == [live.current]


def test_an_edit_is_applied_off_this_thread_and_reads_only_what_changed(learn):
    threads = set()
    Path("nlu.yml").write_text(NLU)
    live = learn("nlu.yml", apply=lambda examples: threads.add(threading.current_thread()))
    before = live.current
    moved = NLU.replace("    - get me a flight\n", "").replace(
        "when do you open", "get me a flight"
    )
    Path("nlu.yml").write_text(moved)
    eventually(lambda: live.current != before)
    assert labels(live) == {
        "fly to NYC": "fly",
        "get me a flight": "faq/hours",
        "to Dad's house": "route",
    }
    assert live.current[0] is before[0]
    assert threading.current_thread() not in threads


@pytest.mark.parametrize(
    "text",
    [None, "", "nlu: [", NLU[:-9], NLU[:3], NLU + '    - [a]{"entity" 1}\n', "Service Unavailable"],
)
def test_a_faulty_file_keeps_its_examples_through_a_restart(learn, caplog, text):
    path = Path("nlu.yml")
    path.write_text(NLU)
    live = learn("nlu.yml")
    good = live.current
    path.unlink() if text is None else path.write_text(text)
    live.refresh()
    assert (live.applied, live.states()[0].live) == ([good], False)
    [warning] = warnings_in(caplog)
    assert "Its last good copy is in force, with 4 examples" in warning
    assert learn("nlu.yml").current == good
    path.write_text("\n")
    live.refresh()
    assert (live.applied[-1], live.states()[0].live) == ((), True)


def test_a_workbook_in_a_folder_is_named(learn, caplog):
    Path("data").mkdir()
    Path("data/nlu.yml").write_text(NLU)
    Path("data/labels.xlsx").write_bytes(b"PK")
    learn("data").refresh()
    [warning] = warnings_in(caplog)
    assert "labels.xlsx is left out of the live examples" in warning


def test_a_named_file_that_is_no_data_is_a_fault(learn):
    Path("messages.txt").write_text("hello\nbye\n")
    assert "does not read as training data" in learn("messages.txt").states()[0].fault


def test_a_store_adds_moves_and_removes(url):
    store = open_store(url)
    with pytest.raises(MissingStoreError):
        store.examples("greet")
    assert store.remove_examples("greet", ["yo"]) == 0
    store.add_examples("greet", ["yo", "fly to Oslo", " ", "hi\nthere"])
    store.add_examples("fly", "Fly to  [Oslo](city)")
    store.add_examples("faq/hours", ["open today?"])
    assert store.example_counts() == {"faq/hours": 1, "fly": 1, "greet": 2}
    assert store.examples("fly") == ["Fly to  [Oslo](city)"]
    assert store.remove_examples("greet", ["fly to oslo", "YO"]) == 1
    assert store.update_examples("fly", add=["a flight"], remove=["fly to [oslo](x)"]) == 1
    store.replace_examples("faq/hours", ["a flight", "until when"])
    assert store.example_counts() == {"faq/hours": 2, "greet": 1}
    assert store.examples("greet") == ["hi\nthere"]
    assert store.counts() == {}


@pytest.mark.parametrize(
    ("intent", "bad", "cause"),
    [
        ("a/b/c", "hi", "intent's name"),
        ("faq/", "hi", "intent's name"),
        ("greet", None, "must be text"),
        ("greet", "x" * 2001, "over 2,000"),
        ("greet", "[a]{entity}", "not JSON"),
        ("greet", "\ud800", "surrogate"),
        ("greet", "a\0", "not text"),
        ("greet", "/greet", "payload"),
    ],
)
def test_one_bad_example_stops_the_whole_write(intent, bad, cause):
    store = open_store()
    store.add_examples("greet", ["yo"])
    with pytest.raises(LexiconError, match=cause):
        store.update_examples(intent, add=["hello", bad], remove=["yo"])
    assert store.examples("greet") == ["yo"]


def test_the_limit_refuses_a_write_and_keeps_a_files_last_good_copy(learn, monkeypatch):
    monkeypatch.setattr(lines, "MAX_EXAMPLES", 4)
    store = open_store()
    store.add_examples("a", [*"wxyz"])
    store.add_examples("b", ["z"])
    with pytest.raises(LexiconError, match="limit of one source is 4"):
        store.add_examples("b", ["v"])
    Path("nlu.yml").write_text(NLU)
    live = learn("nlu.yml")
    Path("nlu.yml").write_text(NLU + "    - one more\n")
    live.refresh()
    assert len(live.current) == 4
    assert "limit" in live.states()[0].fault


def test_a_removal_spares_a_text_that_is_moved_meanwhile(url, monkeypatch):
    store, other = open_store(url), open_store(url)
    store.add_examples("greet", ["yo"])
    write = store._write

    def move_first(*arguments):
        other.add_examples("bye", ["yo"])
        return write(*arguments)

    monkeypatch.setattr(store, "_write", move_first)
    assert store.remove_examples("greet", ["yo"]) == 0
    assert store.example_counts() == {"bye": 1}


def test_writers_at_once_lose_nothing(url):
    def write(intent):
        for number in range(5):
            open_store(url).replace_examples(intent, [f"{intent} {number}"])

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, "abc"))
    assert [open_store(url).examples(intent) for intent in "abc"] == [["a 4"], ["b 4"], ["c 4"]]


def test_replicas_agree_whenever_they_started(url, learn, caplog):
    store = open_store(url)
    store.add("city", ["Oslo"])
    first = learn(url)
    assert (first.states()[0].live, first.applied) == (True, [])
    store.add_examples("greet", ["yo", "hi", "bye"])
    second = learn(url)
    store.add_examples("many", [f"message number {number}" for number in range(800)])
    store.add_examples("faq/bye", ["Bye [NYC](city:New York)", "BYE"])
    store.remove_examples("greet", ["hi"])
    restarted = learn(url)
    eventually(lambda: first.current == second.current == restarted.current)
    assert {text: intent for text, intent in labels(first).items() if intent != "many"} == {
        "BYE": "faq/bye",
        "Bye NYC": "faq/bye",
        "yo": "greet",
    }
    assert first.current[1].nodes[0].children[0].value == "New York"
    assert warnings_in(caplog, "ERROR") == []


def test_entries_and_examples_do_not_meet(url, follow):
    store = open_store(url)
    store.add_examples("city", ["Oslo"])
    live = follow(url)
    assert live.states()[0][1:3] == (True, 0)
    store.add("examples", ["Bern"])
    store.add("city", ["Rome"])
    assert live.refresh()
    assert listed(live, "Oslo", "Rome") == ["Rome"]
    assert (store.example_counts(), live.states()[0].resets) == ({"city": 1}, 0)


def test_a_wiped_store_is_the_truth_for_examples_too(learn):
    open_store().add_examples("greet", ["yo"])
    live = learn("sqlite:///lexicon.db")
    Path("lexicon.db").unlink()
    assert not live.refresh()
    assert labels(live) == {"yo": "greet"}
    open_store().add("city", ["Oslo"])
    assert live.refresh()
    assert (live.current, live.states()[0].resets) == ((), 1)


def test_the_first_source_decides_a_texts_intent(learn, caplog):
    Path("nlu.yml").write_text(NLU)
    live = learn("sqlite:///lexicon.db", "nlu.yml")
    caplog.clear()
    live.writable_store().add_examples("book", ["Get me a flight"])
    assert live.refresh_store()
    assert (len(live.current), labels(live)["Get me a flight"]) == (4, "book")
    [warning] = warnings_in(caplog)
    assert "is book in sqlite:///lexicon.db, and fly in" in warning


def test_what_cannot_be_applied_leaves_the_last_good_set(learn, caplog, monkeypatch):
    def apply(examples):
        if failing and "poison" in [example.text for example in examples]:
            raise MemoryError

    monkeypatch.setattr(poller, "RETRY_SECONDS", 0.05)
    failing = True
    Path("nlu.yml").write_text(NLU)
    open_store().add_examples("greet", ["yo"])
    live = learn("sqlite:///lexicon.db", "nlu.yml", apply=apply)
    open_store().add_examples("greet", ["poison"])
    assert not live.refresh_store()
    Path("nlu.yml").write_text(NLU + "    - one more\n")
    live.refresh()
    assert {"yo", "poison", "one more"} & labels(live).keys() == {"yo", "one more"}
    assert [state[1:3] for state in live.states()] == [(False, 1), (True, 5)]
    [warning] = warnings_in(caplog)
    assert "MemoryError" in warning
    failing = False
    eventually(lambda: "poison" in labels(live))


def test_the_variable_replaces_the_option(learn, monkeypatch):
    Path("nlu.yml").write_text(NLU)
    monkeypatch.setenv("TOPLEX_EXAMPLE_SOURCES", "nlu.yml")
    assert [(state.name, state.count) for state in learn("other").states()] == [("nlu.yml", 4)]
    assert LiveExamples(Options(), print, follow=False).states() == []


def test_annotated_values_count_as_in_training(learn, follow):
    lexicon = follow()
    Path("nlu.yml").write_text(NLU)
    live = learn("nlu.yml", apply=lexicon.annotate)
    assert lexicon.view().resolve("city", "nyc")[:2] == ("New York", False)
    Path("nlu.yml").write_text("\n")
    live.refresh()
    assert lexicon.view().resolve("city", "nyc")[0] is None


def test_the_commands():
    with pytest.raises(MissingStoreError):
        run("remove", "greet", "yo")
    assert "Added 'yo', 'hi [Ana](contact)' to greet" in run(
        "add", "greet", "yo", "hi [Ana](contact)"
    )
    run("add", "faq/x", "wh\x1bat")
    assert run("list") == "faq/x\t1\ngreet\t2\n"
    assert run("list", "faq/x") == "wh\\x1bat\n"
    assert "Removed 1 example from greet" in run("remove", "greet", "hi ana", "other")
    for arguments in (["remove", "gret", "yo"], ["list", "gret"]):
        with pytest.raises(LexiconError, match="Did you mean 'greet'"):
            run(*arguments)
