import pytest

from rasa_toplex.lexicon import live
from rasa_toplex.lexicon.sources import file as file_source
from rasa_toplex.lexicon.sources import http as http_source
from rasa_toplex.lexicon.sources import store as store_source
from rasa_toplex.options import read_options
from tests.lexicon.helpers import train
from tests.redis_server import redis_server  # noqa: F401


@pytest.fixture(autouse=True)
def quick_and_alone(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (
        "LEXICON_SOURCES",
        "EXAMPLE_SOURCES",
        "SOURCE_TOKEN",
        "SOURCE_TOKEN_HOST",
        "STORE",
    ):
        monkeypatch.delenv(f"TOPLEX_{name}", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for module in (file_source, http_source, store_source):
        monkeypatch.setattr(module, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(file_source, "SETTLE_SECONDS", 0.02)
    monkeypatch.setattr(live, "LOAD_WAIT_SECONDS", 30)  # a busy machine must fail no test


@pytest.fixture
def follow():
    """Load a lexicon that follows some sources."""
    opened = []

    def load(*sources, trained=None):
        options = read_options("hermit", {"lexicon_sources": list(map(str, sources))})
        opened.append(live.LiveLexicon(trained or train(), options))
        return opened[-1]

    yield load
    for lexicon in opened:
        lexicon.close()


@pytest.fixture(params=["sqlite", "redis"])
def url(request):
    if request.param == "sqlite":
        return "sqlite:///lexicon.db"
    return request.getfixturevalue("redis_server").url
