from concurrent.futures import ThreadPoolExecutor

import pytest

from rasa_toplex.lexicon.sources.poller import Poller
from rasa_toplex.lexicon.stores.base import StoreError
from rasa_toplex.lexicon.stores.redis import RedisStore
from rasa_toplex.lexicon.stores.registry import open_store
from tests.redis_server import redis_server  # noqa: F401
from tests.server import serving
from tests.server.serving import TOKEN, wait_until

METHODS = ["GET", "PUT", "PATCH"]
VELMORA = [("city", "Velmora")]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("token", ["", TOKEN])
def test_the_routes_are_closed_unless_the_server_has_a_token(server, method, token):
    reply = server.lexicon(method, "city", [], token=token)

    assert (reply.status, "TOPLEX_TOKEN" in reply.data["message"]) == (403, True)


def test_only_the_right_token_opens_them(start, tmp_path):
    client = start()
    wrong = ["", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", "Bearer é", f"Basic {TOKEN}"]

    for method in METHODS:
        for header in wrong:
            headers = {"Authorization": header}
            assert client.send(method, "/lexicons/city", ["A"], headers=headers).status == 401
    assert client.send("GET", f"/lexicons/city?token={TOKEN}").status == 401
    assert (
        client.send("GET", "/lexicons/city", headers={"Authorization": f"bearer {TOKEN}"}).status
        == 200
    )
    assert list(tmp_path.iterdir()) == []


def test_each_write_is_in_force_when_it_is_acknowledged(start):
    client = start()
    assert client.matches("fly to Velmora") == []

    assert client.lexicon("PATCH", "city", {"add": ["Velmora"]}).status == 200
    assert client.matches("fly to Velmora") == VELMORA

    assert client.lexicon("PUT", "city", [{"text": "Oslo", "value": "OSL"}]).status == 200
    assert client.matches("fly to Velmora") == []
    assert client.parse("fly to Oslo")["entities"][0]["value"] == "OSL"

    assert client.lexicon("PATCH", "city", {"remove": ["oslo", "Atlantis"]}).data["removed"] == 1
    assert client.parse("fly to Oslo")["entities"][0]["value"] == "Oslo"


def test_writers_at_the_same_time_each_see_their_own_entry(start):
    client = start()
    names = [f"Velmora{letter}" for letter in "abcdefghijklmnopqrstuvwx"]

    def add_and_parse(name):
        assert client.lexicon("PATCH", "city", {"add": [name]}).status == 200
        return client.matches(f"fly to {name}")

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(add_and_parse, names)) == [[("city", name)] for name in names]
    assert sorted(client.lexicon("GET", "city").data["entries"]) == names


def test_a_write_that_cannot_be_read_back_is_not_acknowledged(start, monkeypatch):
    client = start()

    def fail(*arguments):
        raise StoreError("The disk has gone.")

    monkeypatch.setattr(client.model.lexicon.writable_store(), "read", fail)

    assert client.lexicon("PATCH", "city", {"add": ["Velmora"]}).status == 503


def test_what_get_gives_can_be_put_back(start):
    client = start()
    entries = ["007", {"text": "Big Apple", "value": "New York"}]
    client.lexicon("PUT", "city", entries)
    saved = client.lexicon("GET", "city").data

    client.lexicon("PUT", "city", [])
    assert client.lexicon("GET", "city").data["entries"] == []
    client.lexicon("PUT", "city", saved)

    assert client.lexicon("GET", "city").data == saved == {"entity": "city", "entries": entries}


def test_a_search_gives_a_few_entries_with_the_values_in_force(start, tmp_path):
    (tmp_path / "city.csv").write_text("text,value\nOslo,FILE\n")
    client = start(lexicon_sources=["city.csv", "sqlite:///ours.db"])
    many = [f"Ab Oslo {number}" for number in range(60)]
    client.lexicon("PUT", "city", [*many, "Quito", {"text": "Oslo", "value": "STORE"}])

    reply = client.lexicon("GET", "city?search=OSLO").data

    assert reply["found"][0] == {"text": "Oslo", "value": "STORE", "value_in_force": "FILE"}
    assert (len(reply["found"]), reply["more"]) == (50, True)
    assert client.lexicon("PUT", "city", reply).status == 400


def test_a_frozen_source_holds_up_no_write_to_another(start, redis_server):  # noqa: F811
    client = start(lexicon_sources=["sqlite:///ours.db", redis_server.url])
    with serving.held(RedisStore, "read") as (_, calls):
        wait_until(lambda: calls)

        assert client.lexicon("PATCH", "city", {"add": ["Velmora"]}).status == 200
        assert client.matches("fly to Velmora") == VELMORA


def test_a_body_of_megabytes_is_read_like_a_small_one(start):
    client = start()
    body = '[{"text": "Zürich", "value": "Z\\u00dcR"},'.encode() + b" " * 2_000_000

    assert client.lexicon("PUT", "city", body=body).status == 400
    assert client.lexicon("PUT", "city", body=body + b"7]").status == 200
    assert client.lexicon("GET", "city").data["entries"] == [
        "7",
        {"text": "Zürich", "value": "ZÜR"},
    ]


def test_a_malformed_write_changes_nothing(start):
    client = start()
    client.lexicon("PUT", "city", ["Velmora"])
    writes = [
        *[("PUT", data) for data in ({}, "Oslo", {"add": ["Oslo"]}, {"entries": None}, [None])],
        *[("PATCH", data) for data in ({}, ["Oslo"], {"ad": ["Oslo"]}, {"add": "Oslo"})],
        ("PATCH", {"remove": ["Velmora"], "add": ["Oslo", {"name": "Lima"}]}),
        ("PUT", None),
    ]

    assert [client.lexicon(method, "city", data).status for method, data in writes] == [400] * 11
    assert client.lexicon("GET", "city").data["entries"] == ["Velmora"]


def test_an_unknown_entity_type_is_refused_with_the_nearest(start):
    reply = start().lexicon("PATCH", "citty", {"add": ["Velmora"]})

    assert (reply.status, "Did you mean 'city'?" in reply.data["message"]) == (404, True)


def test_writes_go_to_the_first_store_among_the_sources(start, tmp_path):
    (tmp_path / "city.txt").write_text("Quito\n")
    client = start(lexicon_sources=["city.txt", "sqlite:///first.db", "sqlite:///second.db"])

    assert client.lexicon("PATCH", "city", {"add": ["Velmora"]}).status == 200

    assert [entry.text for entry in open_store("sqlite:///first.db").entries("city")] == ["Velmora"]
    assert [path.name for path in tmp_path.glob("*.db")] == ["first.db"]
    assert client.matches("Velmora or Quito") == [*VELMORA, ("city", "Quito")]


def test_the_default_store_is_made_by_a_write_and_outlives_a_kill(hermit_folder, tmp_path):
    with serving.command(hermit_folder, tmp_path, TOPLEX_TOKEN=TOKEN) as first:
        assert first.lexicon("GET", "city").data["entries"] == []
        assert first.lexicon("PUT", "city", [None]).status == 400
        assert not (tmp_path / "lexicon.db").exists()
        assert "is not live:" not in first.log()
        assert first.lexicon("PATCH", "city", {"add": ["Velmora"]}).status == 200
        first.process.kill()

    with serving.command(hermit_folder, tmp_path) as second:
        assert second.matches("fly to Velmora") == VELMORA


def test_a_store_that_loading_did_not_wait_for_is_in_force_from_the_start(start, monkeypatch):
    open_store("sqlite:///lexicon.db").add("city", ["Velmora"])
    monkeypatch.setattr("rasa_toplex.lexicon.sources.poller._keep_polling", lambda *arguments: None)
    monkeypatch.setattr(Poller, "wait_for_first_poll", lambda *arguments: None)

    assert start().matches("fly to Velmora") == VELMORA


def test_two_replicas_share_redis_and_outlast_it(hermit_folder, tmp_path, redis_server):  # noqa: F811
    variables = {"TOPLEX_TOKEN": TOKEN, "TOPLEX_LEXICON_SOURCES": redis_server.url}
    with (
        serving.command(hermit_folder, tmp_path / "one", **variables) as one,
        serving.command(hermit_folder, tmp_path / "two", **variables) as two,
    ):
        assert one.lexicon("PATCH", "city", {"add": ["Velmora", "Quito"]}).status == 200
        assert one.matches("fly to Velmora") == VELMORA
        wait_until(lambda: two.matches("fly to Velmora") == VELMORA)

        assert two.lexicon("PATCH", "city", {"remove": ["Quito"]}).status == 200
        wait_until(lambda: one.matches("fly to Quito") == [])

        redis_server.stop()
        assert one.lexicon("PATCH", "city", {"add": ["Tirana"]}).status == 503
        assert one.lexicon("GET", "city").status == 503
        for replica in (one, two):
            assert replica.matches("fly to Velmora or Tirana") == VELMORA
            assert replica.send("GET", "/ready").status == 200
    assert list(tmp_path.glob("*/*.db")) == []
