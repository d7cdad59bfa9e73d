"""Workers: how many, what they share, and what happens when one dies."""

import logging
import os
import signal

import pytest

from rasa_toplex.server.cores import usable_cores
from rasa_toplex.server.process import WorkerLog
from tests.server import serving
from tests.server.serving import PATIENCE, TOKEN, held, wait_until

psutil = pytest.importorskip("psutil")


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "20000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 8),
        ("0::/", {"cpu.max": "1600000 100000"}, 8),
        ("0::/pod/box", {"pod/cpu.max": "300000 100000", "pod/box/cpu.max": "max 100000"}, 3),
        ("3:cpu,cpuacct:/docker/1", {"cpu,cpuacct/cpu.cfs_quota_us": "400000"}, 4),
        ("3:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1"}, 8),
    ],
)
def test_the_cores_are_those_that_the_container_may_use(
    tmp_path, monkeypatch, membership, files, cores
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    files = {"cpu,cpuacct/cpu.cfs_period_us": "100000", **files}
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")

    assert usable_cores(tmp_path) == cores


def test_a_slow_parse_holds_up_no_other_worker(start):
    client = start(workers=2)
    with held(client.model, "parse") as (threads, calls):
        slow = threads.submit(client.parse, "slow")
        wait_until(lambda: calls)

        assert client.parse("hello")["intent"]["name"] == "greet"
        assert not slow.done()


def test_a_write_waits_for_the_last_worker(start):
    client = start(workers=2)
    with held(client.workers[1].served.model.lexicon, "refresh_store") as (threads, calls):
        write = threads.submit(client.lexicon, "PUT", "city", ["Velmora"])
        wait_until(lambda: calls and client.matches("fly to Velmora"))

        assert not write.done()
    assert write.result().status == 200


def test_the_request_in_a_dead_worker_goes_to_its_replacement(start):
    client = start()
    client.lexicon("PUT", "city", ["Velmora"])
    with held(client.model, "parse") as (threads, calls):
        begun = threads.submit(client.matches, "fly to Velmora")
        wait_until(lambda: calls)

        client.workers[0].kill()

        assert begun.result(PATIENCE) == [("city", "Velmora")]


def test_a_worker_that_hangs_is_replaced(start, monkeypatch, caplog):
    client = start()
    hung = client.workers
    with held(client.model, "parse") as (threads, _):
        monkeypatch.setattr("rasa_toplex.server.process.HUNG_SECONDS", 1)
        begun = threads.submit(client.parse, "hello")

        assert begun.result(PATIENCE)["intent"]["name"] == "greet"
    assert client.workers != hung
    assert "has not answered" in caplog.text


def test_real_workers_share_writes_metrics_and_the_log_and_are_replaced(hermit_folder, tmp_path):
    (tmp_path / "numpy.py").write_text("raise SystemExit('A file of the user was imported.')")
    variables = {"TOPLEX_TOKEN": TOKEN, "TOPLEX_LEXICON_SOURCES": "sqlite:///ours.db"}
    with serving.command(hermit_folder, tmp_path, "--workers", "2", **variables) as client:
        front = psutil.Process(client.process.pid)
        first, second = front.children()
        assert client.lexicon("PUT", "city", ["Velmora"]).status == 200
        memory = client.samples("process_resident_memory_bytes")[()]
        assert memory > front.memory_info().rss + first.memory_info().rss

        first.kill()
        assert client.matches("fly to Velmora") == [("city", "Velmora")]
        first.wait(PATIENCE)
        wait_until(lambda: client.status()["workers"] == 2)
        second.kill()
        assert client.matches("fly to Velmora") == [("city", "Velmora")]
        assert client.samples("toplex_requests_total")["/model/parse", "200"] == 2

        family = front.children()
        for member in [*family, front]:  # as Ctrl-C does
            if member.is_running() and member.num_threads() > 1:
                member.send_signal(signal.SIGINT)
        assert client.process.wait(PATIENCE) == 0
    assert not any(member.is_running() for member in family)
    assert f"Worker {first.pid} ended" in client.log()
    assert "Traceback" not in client.log()


def test_a_line_that_every_worker_says_is_logged_once(caplog):
    log = WorkerLog()

    for pid, line in [(1, "down"), (2, "down"), (2, "up"), (1, "up"), (2, "down"), (1, "down")]:
        log.add(pid, logging.WARNING, line)

    assert caplog.messages == ["down", "up", "down"]


def test_workers_end_with_a_server_that_is_killed(hermit_folder, tmp_path):
    with serving.command(hermit_folder, tmp_path) as client:
        (worker,) = psutil.Process(client.process.pid).children()

        client.process.kill()

        wait_until(lambda: has_ended(worker))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
