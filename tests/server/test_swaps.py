"""Following a folder of archives."""

import gc
import os
import shutil
import weakref
from itertools import count

import pytest

from rasa_toplex.errors import ModelError
from rasa_toplex.server.served import ServedModel
from tests.redis_server import redis_server  # noqa: F401
from tests.server.serving import held, wait_until

pytest.importorskip("psutil")
from rasa_toplex.benchmarks.speed.swaps import pack, swaps_under_load

VELMORA = [("city", "Velmora")]


@pytest.fixture(scope="module")
def archives(hermit_folder, top_folder, tmp_path_factory):
    """The bytes of two sound archives, and of one that unpacks to a damaged model."""
    scratch = tmp_path_factory.mktemp("archives")
    damaged = shutil.copytree(top_folder, scratch / "damaged")
    (damaged / "network.onnx").write_bytes(b"rubbish")
    for name, folder in {"hermit": hermit_folder, "top": top_folder, "damaged": damaged}.items():
        pack(folder, scratch / f"{name}.tar.gz")
    return {path.name.split(".")[0]: path.read_bytes() for path in scratch.glob("*.tar.gz")}


@pytest.fixture
def models(tmp_path):
    (tmp_path / "models").mkdir()
    return tmp_path / "models"


@pytest.fixture
def put(models):
    """Write an archive that is newer than all before it."""
    seconds = count(1_000_000)

    def write(name, data):
        (draft := models / "draft").write_bytes(data)
        os.utime(draft, (next(seconds),) * 2)
        return draft.rename(models / name)

    return write


def until_in_force(client, name):
    wait_until(lambda: client.status()["model"] == name)


def refusals(client):
    return client.samples("toplex_model_refusals_total")[()]


def test_the_newest_archive_is_swapped_in_and_removing_it_rolls_back(start, models, put, archives):
    put("b.tar.gz", archives["hermit"])
    client = start(models)
    client.lexicon("PUT", "city", ["Velmora"])

    newer = put("a.tar.gz", archives["top"])
    until_in_force(client, "a.tar.gz")
    assert "frames" not in client.parse("hello")
    assert client.matches("fly to Velmora") == VELMORA

    newer.unlink()
    until_in_force(client, "b.tar.gz")
    assert "frames" in client.parse("hello")


def test_nothing_of_an_old_model_is_kept(start, models, put, archives):
    put("1.tar.gz", archives["hermit"])
    client = start(models)
    client.parse("hello")
    deployment = client.service.deployment
    old = [weakref.ref(each) for each in (deployment.pool, *deployment.workers)]
    unpacked = deployment.pool._folder

    put("2.tar.gz", archives["top"])
    wait_until(lambda: not unpacked.exists())

    wait_until(lambda: gc.collect() >= 0 and not any(reference() for reference in old))


def test_a_bad_archive_is_logged_once_and_left_until_it_changes(
    start, models, put, archives, caplog
):
    put("good.tar.gz", archives["hermit"])
    client = start(models)
    whole = archives["top"]

    for number, bad in enumerate([b"", whole[:20], whole[:-20_000], archives["damaged"]], 1):
        put("new.tar.gz", bad)
        wait_until(lambda number=number: refusals(client) == number)
        assert client.status()["model"] == "good.tar.gz"
    put("new.tar.gz", whole)

    until_in_force(client, "new.tar.gz")
    assert caplog.text.count("new.tar.gz is left") == 4
    assert f"The model {models / 'new.tar.gz'} is damaged" in caplog.text


def test_a_bad_copy_over_the_model_in_force_is_no_rollback(start, models, put, archives):
    put("old.tar.gz", archives["top"])
    put("live.tar.gz", archives["hermit"])
    client = start(models)

    put("live.tar.gz", archives["damaged"])
    wait_until(lambda: refusals(client) == 1)

    deployment = client.service.deployment
    assert deployment.versions.wanted(deployment.pool.version, must_load=False) is None


def test_a_server_starts_on_the_newest_sound_archive(start, models, put, archives):
    good = put("good.tar.gz", archives["hermit"])
    put("bad.tar.gz", archives["damaged"])

    assert start(models).status()["model"] == "good.tar.gz"
    good.unlink()
    with pytest.raises(ModelError, match=r"bad\.tar\.gz is damaged"):
        start(models)


def test_a_model_that_loads_and_cannot_parse_is_refused(start, models, put, archives, monkeypatch):
    put("good.tar.gz", archives["hermit"])
    client = start(models)

    monkeypatch.setattr(type(client.model), "parse", lambda *_: 1 / 0)
    put("bad.tar.gz", archives["top"])

    wait_until(lambda: refusals(client) == 1)
    assert client.status()["model"] == "good.tar.gz"


def test_requests_and_writes_go_on_while_a_model_loads(start, models, put, archives):
    put("1.tar.gz", archives["hermit"])
    client = start(models)
    with held(client.model, "parse", lambda text, _: len(text) > 200) as (threads, parses):
        begun = threads.submit(client.parse, "hey " * 60)
        with held(ServedModel, "read_sources") as (_, loads):
            put("2.tar.gz", archives["top"])
            wait_until(lambda: loads and parses)

            assert client.lexicon("PUT", "city", ["Velmora"]).status == 200
            assert "frames" in client.parse("hello")
        until_in_force(client, "2.tar.gz")
        assert client.matches("fly to Velmora") == VELMORA

    assert "frames" in begun.result()


def test_a_swap_waits_for_a_store_that_is_down(start, models, put, archives, redis_server, caplog):  # noqa: F811
    put("1.tar.gz", archives["hermit"])
    client = start(models, lexicon_sources=[redis_server.url])
    client.lexicon("PUT", "city", ["Velmora"])

    redis_server.stop()
    put("2.tar.gz", archives["top"])
    wait_until(lambda: "New workers wait for redis" in caplog.text)
    assert client.status()["model"] == "1.tar.gz"
    assert client.matches("fly to Velmora") == VELMORA

    redis_server.start()
    client.lexicon("PUT", "city", ["Velmora"])
    until_in_force(client, "2.tar.gz")


def test_a_replacement_needs_no_archive(start, models, put, archives):
    only = put("only.tar.gz", archives["hermit"])
    client = start(models)

    only.unlink()
    client.workers[0].kill()

    assert client.parse("hello")["intent"]["name"] == "greet"


def test_workers_never_hold_two_models_of_one_folder(start, hermit_folder, top_folder, tmp_path):
    folder = shutil.copytree(hermit_folder, tmp_path / "model")
    client = start(folder, workers=2)
    shutil.rmtree(folder)
    shutil.copytree(top_folder, folder)

    client.workers[0].kill()

    wait_until(lambda: client.status()["component"] == "TopParser")
    assert [worker.served.model.options.network for worker in client.workers] == ["top", "top"]


def test_a_server_that_can_start_no_worker_says_so(start, hermit_folder, tmp_path):
    folder = shutil.copytree(hermit_folder, tmp_path / "model")
    client = start(folder)
    shutil.rmtree(folder)

    client.workers[0].kill()

    assert client.send("POST", "/model/parse", {"text": "hello"}).status == 503
    assert client.send("GET", "/health").status == 503
    shutil.copytree(hermit_folder, folder)
    client.once_ready()


def test_no_request_fails_in_real_swaps_under_load(hermit_folder, monkeypatch):
    monkeypatch.setattr("rasa_toplex.benchmarks.speed.serving.CLIENTS", 2)
    monkeypatch.setattr("rasa_toplex.benchmarks.speed.swaps._WARM_UP_SECONDS", 0.1)

    figures = swaps_under_load(hermit_folder, ["fly to Oslo"], swaps=3, workers=1)

    assert (figures["swaps"], figures["failed_requests"]) == (3, 0)
