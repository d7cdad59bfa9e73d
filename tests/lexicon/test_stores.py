import gc
import multiprocessing
import os
import shutil
import signal
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from rasa_toplex import open_store
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.live import LiveLexicon
from rasa_toplex.lexicon.stores import redis as redis_store
from rasa_toplex.lexicon.stores import sqlite as sqlite_store
from rasa_toplex.lexicon.stores.base import MissingStoreError, StoreError
from rasa_toplex.lexicon.tables import Table
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.options import Options
from tests.lexicon.helpers import eventually, listed, source_at, train, warnings_in
from tests.redis_server import RedisServer

MANY = [f"town {number}" for number in range(5000)]  # too many for the log


def in_child(work, *arguments):
    child = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    child.start()
    return child


def exit_code(child):
    child.join(60)
    child.kill()
    return child.exitcode


def texts_in(source, *texts):
    source.poll()
    view = LexiconView([train().links.layer(source.index)], train().matchers)
    return [text for text in texts if view.resolve("city", text)[1]]


def test_writes_read_back(url):
    store = open_store(url)
    store.add("city", ["Oslo", {"text": "nyc", "value": "x"}, "Malmö", "Malmo", "Bern"])
    store.add("city", {"text": "NYC", "value": "New York"})
    store.add("state", "Utah")
    assert store.remove("city", ["OSLO", "Malmo", "never there"]) == 2
    assert store.update("city", add=["'; DROP --"], remove=["Bern"]) == 1
    assert store.entries("city") == [("'; DROP --", None), ("Malmö", None), ("NYC", "New York")]
    store.replace("state", [])
    assert (store.counts(), store.entries("state")) == ({"city": 3}, [])


@pytest.mark.parametrize("bad", [None, "x" * 301, {"text": "bern", "value": "other"}])
def test_one_bad_entry_stops_the_whole_write(url, bad):
    store = open_store(url)
    store.add("city", ["Oslo"])
    with pytest.raises(LexiconError):
        store.update("city", add=[{"text": "Bern", "value": "b"}, bad], remove=["Oslo"])
    assert store.entries("city") == [("Oslo", None)]


@pytest.mark.parametrize("others", [[], MANY])
def test_a_text_with_no_value_keeps_its_stored_one(url, follow, others):
    store = open_store(url)
    store.add("city", [{"text": text, "value": "v/é"} for text in ("NYC", "Oslo", "Bern")])
    live = follow(url)
    store.update("city", add=["nyc", "Oslo", *others], remove=["Oslo"])
    live.refresh()
    assert [live.view().resolve("city", text)[0] for text in ("NYC", "Oslo")] == ["v/é", None]
    store.write_tables({"city": Table.of(["Nyc", "Rome"])}, replace=True)
    assert store.entries("city") == [("Nyc", "v/é"), ("Rome", None)]
    store.replace("city", ["NYC"])
    assert store.entries("city") == [("NYC", None)]


def test_two_readers_follow_every_kind_of_write(url, follow):
    store = open_store(url)
    store.write_tables({"city": Table.of(["Oslo", "Bern"]), "state": Table.of(["Ohio"])})
    readers = follow(url), follow(url)
    store.update("city", add=["Rome"], remove=["oslo"])
    store.add("city", [{"text": "BERN", "value": "Berne"}])
    for live in readers:
        eventually(lambda live=live: live.view().resolve("city", "bern")[:2] == ("Berne", True))
        assert listed(live, "Oslo", "Rome") == ["Rome"]
    store.add("city", MANY)
    assert live.refresh()
    assert live.states()[0].count == 5003
    store.replace("city", ["Nice"])
    live.refresh()
    assert listed(live, "Rome", "town 7", "Nice") == ["Nice"]
    assert listed(live, "Ohio", entity="state") == ["Ohio"]


def test_a_small_change_fetches_no_table(url, monkeypatch):
    store = open_store(url)
    store.add("city", MANY)
    source = source_at(url)
    source.poll()
    read, readings = source.store.read, []
    monkeypatch.setattr(source.store, "read", lambda *a: readings.append(read(*a)) or readings[-1])
    store.add("city", ["oslo"])
    assert texts_in(source, "oslo") == ["oslo"]
    assert [reading.tables for reading in readings] == [{}]


def test_a_reader_that_is_behind_the_log_reloads(url, monkeypatch):
    for module in (sqlite_store, redis_store):
        monkeypatch.setattr(module, "LOG_LENGTH", 2)
    store = open_store(url)
    store.add("city", ["a"])
    source = source_at(url)
    source.poll()
    store.remove("city", ["a"])
    for text in "bcd":
        store.add("city", [text])
    assert texts_in(source, *"abcd") == [*"bcd"]
    assert source.resets == 0


def test_a_view_is_never_a_mix(url, follow):
    store = open_store(url)
    store.add("city", ["a"])
    live = follow(url)

    def swap():
        for old, new in ["ab", "ba"] * 8:
            store.update("city", add=[new], remove=[old])
            live.refresh()
            assert listed(live, "a", "b") == [new]

    with ThreadPoolExecutor(1) as pool:
        swapping = pool.submit(swap)
        while not swapping.done():
            assert len(listed(live, "a", "b")) == 1
            threading.Event().wait(0.0005)
        swapping.result()


def test_a_reader_makes_no_store_and_finds_it_later(url, follow, caplog):
    live = follow(url)
    assert not live.refresh()
    with pytest.raises(MissingStoreError):
        open_store(url).entries("city")
    assert list(Path().iterdir()) == []
    assert len(warnings_in(caplog)) == 1
    open_store(url).add("city", ["Oslo"])
    eventually(lambda: listed(live, "Oslo"))


def test_two_writers_lose_nothing(url):
    def write(name):
        for number in range(15):
            open_store(url).add("city", [f"{name} {number}"])

    assert list(map(exit_code, [in_child(write, name) for name in "ab"])) == [0, 0]
    assert open_store(url).counts() == {"city": 30}


def test_a_wiped_store_is_the_truth_once_it_is_written(url, follow, request, caplog):
    store = open_store(url)
    store.write_tables({"city": Table.of(["Oslo", "Rome"]), "state": Table.of(["Ohio"])})
    live = follow(url)
    if url.startswith("redis"):
        server = request.getfixturevalue("redis_server")
        server.stop()
        assert not live.refresh()
        with pytest.raises(StoreError):
            store.add("city", ["Lost"])
        server.start()
    else:
        Path("lexicon.db").unlink()
    assert not live.refresh()
    assert listed(live, "Oslo") == ["Oslo"]
    store.add("city", ["Nice"])
    for replica in (live, follow(url)):
        assert replica.refresh()
        assert listed(replica, "Oslo", "Rome", "Nice") == ["Nice"]
        assert listed(replica, "Ohio", entity="state") == []
    assert live.states()[0].resets == 1
    [error] = warnings_in(caplog, "ERROR")
    assert "was wiped" in error


@pytest.mark.parametrize("later", ["", "c", "cd"])
def test_a_restored_backup_is_read_afresh_and_reported(later, caplog):
    store = open_store()
    store.add("city", ["a"])
    shutil.copy("lexicon.db", "backup")
    store.add("city", ["b"])
    source = source_at("sqlite:///lexicon.db")
    source.poll()
    shutil.copy("backup", "lexicon.db")
    for text in later:
        store.add("city", [text])
    assert texts_in(source, *"abcd") == ["a", *later]
    [error] = warnings_in(caplog, "ERROR")
    assert ("went back" in error, source.resets) == (True, 1)


def test_an_sqlite_writer_killed_in_mid_write_leaves_the_store_whole():
    def die_before_the_commit():
        apply = sqlite_store._apply

        def apply_and_die(database, change):
            database.run("PRAGMA cache_size = 1")  # so that pages reach the file
            apply(database, change)
            os.kill(os.getpid(), signal.SIGKILL)

        sqlite_store._apply = apply_and_die
        open_store().replace("city", MANY)

    open_store().add("city", ["Oslo"])
    assert exit_code(in_child(die_before_the_commit)) == -signal.SIGKILL
    assert Path("lexicon.db-journal").exists()
    assert open_store().entries("city") == [("Oslo", None)]


def test_a_redis_writer_killed_in_mid_write_leaves_the_store_whole(redis_server):
    def die_while_sending():
        def send_half(connection, pieces, check_health=True):
            sent = b"".join(pieces)
            connection._sock.sendall(sent[: len(sent) // 2])
            os.kill(os.getpid(), signal.SIGKILL)

        store.counts()
        redis_store.redis.Connection.send_packed_command = send_half
        store.replace("city", MANY)

    store = open_store(redis_server.url)
    store.add("city", ["Oslo"])
    assert exit_code(in_child(die_while_sending)) == -signal.SIGKILL
    assert store.entries("city") == [("Oslo", None)]


@pytest.mark.parametrize("demoted", [True, False])
def test_writes_go_on_after_a_failover(redis_server, tmp_path, monkeypatch, demoted):
    """A failover points the store's host name at another server. Here its port leads there."""
    connect, leads_to = redis_store.redis.Connection._connect, {}

    def connect_by_name(connection):
        connection.port = leads_to.get(connection.port, connection.port)
        return connect(connection)

    monkeypatch.setattr(redis_store.redis.Connection, "_connect", connect_by_name)
    store = open_store(redis_server.url)
    store.add("city", ["Oslo"])
    with RedisServer(tmp_path) as promoted:
        if demoted:
            redis_server.client().replicaof("127.0.0.1", promoted.port)
        else:  # it never learns of the failover, so only time ends our connection
            store._reconnect_at -= redis_store.RECONNECT_SECONDS + 1
        leads_to[redis_server.port] = promoted.port
        store.add("city", ["Bern"])
        assert open_store(promoted.url).entries("city") == [("Bern", None)]


def test_a_frozen_redis_does_not_hold_up_a_write_to_sqlite(redis_server, follow):
    open_store(redis_server.url).add("city", ["Oslo"])
    live = follow("sqlite:///lexicon.db", redis_server.url)
    redis_server.process.send_signal(signal.SIGSTOP)
    live.writable_store().add("city", ["Bern"])
    assert live.refresh_store()
    assert listed(live, "Oslo", "Bern") == ["Oslo", "Bern"]
    assert live.states()[1].live  # had we waited for it, it would have timed out
    redis_server.process.send_signal(signal.SIGCONT)


def test_a_full_redis_refuses_a_write_whole(redis_server):
    store = open_store(redis_server.url)
    store.add("city", ["Oslo"])
    redis_server.client().config_set("maxmemory", 1)
    with pytest.raises(StoreError, match="maxmemory"):
        store.replace("city", ["Bern"])
    assert store.entries("city") == [("Oslo", None)]


def test_evicted_entries_are_a_fault_and_not_an_empty_table(redis_server):
    open_store(redis_server.url).add("city", ["Oslo"])
    redis_server.client().delete("toplex:entries:city")
    with pytest.raises(StoreError, match="evicted"):
        open_store(redis_server.url).entries("city")


def test_a_newer_store_is_neither_read_nor_written(url, follow, request):
    store = open_store(url)
    store.add("city", ["Oslo"])
    live = follow(url)
    if url.startswith("redis"):
        request.getfixturevalue("redis_server").client().hset("toplex:head", "format", "2")
    else:
        with closing(sqlite3.connect("lexicon.db")) as database, database:
            database.execute("UPDATE toplex_head SET format = '2'")
    with pytest.raises(StoreError, match="has format 2"):
        store.add("city", ["Bern"])
    assert not live.refresh()
    assert listed(live, "Oslo") == ["Oslo"]


def test_another_kind_of_file_is_left_alone():
    Path("lexicon.db").write_text("my notes, which are no database")
    with pytest.raises(StoreError, match="not a database"):
        open_store().add("city", ["Oslo"])
    assert Path("lexicon.db").read_text() == "my notes, which are no database"


def test_no_password_reaches_a_log_or_an_error(tmp_path, follow, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    with RedisServer(tmp_path, password="hunter2") as server:
        open_store(server.url).add("city", ["Oslo"])
        wrong = server.url.replace("hunter2", "hunter3")
        with pytest.raises(StoreError) as error:
            open_store(wrong).counts()
        monkeypatch.setenv("TOPLEX_LEXICON_SOURCES", f"{server.url},{wrong}")
        live = follow()
        assert [state.live for state in live.states()] == [True, False]
        assert "hunter" not in f"{caplog.text}{error.value}{live.states()}"


def test_the_default_store_joins_when_a_writer_needs_one(follow, caplog):
    live = follow()
    store = live.writable_store()
    assert (warnings_in(caplog), list(Path().iterdir())) == ([], [])
    store.add("city", ["Oslo"])
    assert live.refresh()
    assert listed(live, "Oslo") == ["Oslo"]
    assert live.writable_store() is store
    assert [state.name for state in live.states()] == ["sqlite:///lexicon.db"]


def test_a_forked_process_goes_on_following(url, follow):
    def child():
        open_store(url).add("city", ["Bern"])
        Path("city.txt").write_text("Graz\n")
        eventually(lambda: listed(live, "Bern", "Graz") == ["Bern", "Graz"])

    open_store(url).add("city", ["Oslo"])
    Path("city.txt").write_text("Rome\n")
    live = follow(url, "city.txt")
    assert exit_code(in_child(child)) == 0
    eventually(lambda: listed(live, "Bern"))


def test_threads_end_with_the_lexicon(url):
    before = set(threading.enumerate())
    options = Options(lexicon_sources=(url, "city.txt"))
    gc.disable()  # they must not wait for a collection
    try:
        for _ in range(20):
            live = LiveLexicon(train(), options)
        eventually(lambda: len(set(threading.enumerate()) - before) == 2)
        live.close()
        eventually(lambda: set(threading.enumerate()) <= before)
    finally:
        gc.enable()
