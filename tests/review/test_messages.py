import asyncio
import json
import sqlite3

import pytest

from rasa_toplex.errors import DataError
from rasa_toplex.review import messages, pile
from rasa_toplex.review.messages import read_messages
from rasa_toplex.review.pile import fold_repeats

TEXTS = ["hi, there", 'say "Zürich"', "42"]
FILES = {
    "a.txt": '\ufeffhi, there\r\n\r\n/greet\r\nsay "Zürich"\r\n42',
    "a.csv": 'id,Message\n1,"hi, there"\n2,"/inform{""a"": 1}"\n3,"say ""Zürich"""\n4,\n5,42\n',
    "b.csv": 'Export\n\nwhen;text\n1;hi, there\n2;"say ""Zürich"""\n3;42\n',
    "c.csv": '"hi, there"\n"say ""Zürich"""\n42\n',
    "d.csv#text=Body": 'text,Body\nx,"hi, there"\ny,"say ""Zürich"""\nz,42\n',
    "a.jsonl": '{"text": "hi, there"}\n\n"say \\"Z\\u00fcrich\\""\n{"text": null}\n{"Text": 42}\n',
    "b.jsonl#text=body": "".join(json.dumps({"body": text, "text": "x"}) + "\n" for text in TEXTS),
    "rasa_event.log": "".join(
        json.dumps({"event": event, "timestamp": 1, "text": text}) + "\n"
        for text in TEXTS
        for event in ("user", "bot")
    ),
}


def written(folder, address, content):
    (folder / address.partition("#")[0]).write_bytes(content.encode())
    return str(folder / address)


@pytest.mark.parametrize("address", FILES)
def test_every_form_gives_the_same_messages(tmp_path, address):
    path = written(tmp_path, address, FILES[address])

    assert read_messages(path) == TEXTS
    assert read_messages(path, last=2) == TEXTS[1:]


@pytest.mark.parametrize(
    ("address", "content", "said"),
    [
        ("a.csv", "id,body\n1,hi\n", r"Found: 'id', 'body'.*a\.csv#text=NAME"),
        ("a.csv#text=Body", "text\nhi\n", "no column is called 'Body'"),
        ("a.jsonl", '{"text": "hi"}\n{"body": "hi"}\n', "line 2: no key is called 'text'"),
        ("a.jsonl", '{"text": "hi"}\n{"text": "h', "line 2.*not whole JSON"),
        ("a.json", '["hi", "yo"]', "one object on each line"),
        ("a.txt", "/greet\n\n", "has no messages"),
        ("a.xlsx", "PK", "CSV UTF-8"),
        ("a.db", "hello " * 100, "tracker store: file is not a database"),
    ],
)
def test_a_file_that_is_not_plain_is_refused_with_the_cause(tmp_path, address, content, said):
    with pytest.raises(DataError, match=said):
        read_messages(written(tmp_path, address, content))


def test_too_many_messages_are_refused_with_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr(messages, "MAX_MESSAGES", 2)
    monkeypatch.setattr(pile, "MAX_DISTINCT_MESSAGES", 2)
    path = written(tmp_path, "a.txt", "a\nb\nc\n")

    with pytest.raises(DataError, match="--last"):
        read_messages(path)
    with pytest.raises(DataError, match="--last"):
        fold_repeats("abc")
    assert len(fold_repeats(read_messages(path, last=2))) == 2


def test_it_reads_what_rasa_stored_and_changes_nothing(tmp_path):
    stores = pytest.importorskip("rasa.core.tracker_store")
    from rasa.shared.core.events import BotUttered, UserUttered
    from rasa.shared.core.trackers import DialogueStateTracker

    path = tmp_path / "my 100% rasa.db"
    typed = [f"message {number} é" for number in range(1001)]
    events = [*map(UserUttered, [*typed, "/greet", None]), BotUttered("Hello!")]
    events.append(UserUttered.create_external("remind"))
    store = stores.SQLTrackerStore(db=str(path))
    asyncio.run(store.save(DialogueStateTracker.from_events("ana", events)))
    before = path.read_bytes()

    assert read_messages(str(path)) == typed
    assert read_messages(f"sqlite:///{path}", last=1) == typed[-1:]
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_a_cut_event_is_counted_and_the_rest_are_read(tmp_path, caplog):
    with sqlite3.connect(tmp_path / "rasa.db") as database:
        database.execute("CREATE TABLE events (id INTEGER PRIMARY KEY, type_name, data)")
        whole = json.dumps({"event": "user", "text": "hi"})
        database.executemany("INSERT INTO events VALUES (NULL, 'user', ?)", [[whole], [whole[:9]]])

    assert read_messages(str(tmp_path / "rasa.db")) == ["hi"]
    assert "1 events" in caplog.text


def test_a_missing_store_is_not_made(tmp_path):
    with pytest.raises(DataError, match="no file"):
        read_messages(str(tmp_path / "rasa.db"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("url", ["nosuch://ana:secret@db/rasa", "nosuch://ana:se@cret@db/rasa"])
def test_a_malformed_url_is_refused_without_its_password(url):
    with pytest.raises(DataError) as refusal:
        read_messages(url)
    assert "cret" not in str(refusal.value)


def test_repeats_fold_into_their_commonest_spelling():
    texts = ["yes?", "Yes.", "yes", " yes\n", "YES!", "!", "", "x" * 2001, "no \ud83d"]

    assert [message[:2] for message in fold_repeats(texts)] == [
        ("yes", 4),
        ("yes?", 1),
        ("!", 1),
        ("no", 1),
    ]
