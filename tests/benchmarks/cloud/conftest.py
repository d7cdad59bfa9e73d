"""Every test here talks to its own stand-ins on loopback, by a clock that never really sleeps."""

import os
import time

import pytest

from rasa_toplex.benchmarks.cloud import api, google_account
from tests.benchmarks.cloud.rows import TEST
from tests.benchmarks.cloud.stand_ins.clu import CluStandIn
from tests.benchmarks.cloud.stand_ins.dialogflow import DialogflowStandIn
from tests.benchmarks.cloud.stand_ins.luis import LuisStandIn


class Clock:
    perf_counter = staticmethod(time.perf_counter)

    def __init__(self):
        self.now = 1_800_000_000.0
        self.sleeps = []

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now += seconds
        self.sleeps.append(seconds)


@pytest.fixture(autouse=True)
def no_real_account(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("DIALOGFLOW_", "LUIS_", "CLU_", "GOOGLE_", "TOPLEX_CLOUD_")):
            monkeypatch.delenv(name)


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(api, "time", clock)
    monkeypatch.setattr(google_account, "time", clock)
    return clock


@pytest.fixture
def start(no_real_account, monkeypatch, clock, request):
    """Starts a stand-in, and points the environment at it."""

    def start(kind):
        stand_in = kind(TEST, clock)
        request.addfinalizer(stand_in.close)
        for name, value in stand_in.environment().items():
            monkeypatch.setenv(name, value)
        return stand_in

    return start


@pytest.fixture(params=[DialogflowStandIn, LuisStandIn, CluStandIn], ids=lambda kind: kind.name)
def service(start, request):
    return start(request.param)


@pytest.fixture
def dialogflow(start):
    return start(DialogflowStandIn)


@pytest.fixture
def luis(start):
    return start(LuisStandIn)


@pytest.fixture
def clu(start):
    return start(CluStandIn)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "job").mkdir()
    return tmp_path / "job"
