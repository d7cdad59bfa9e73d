import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from rasa_toplex.options import read_options
from tests import toy

os.environ["RASA_TELEMETRY_ENABLED"] = "false"
STATE = tempfile.TemporaryDirectory(prefix="toplex-tests-")  # for last good copies
os.environ["XDG_STATE_HOME"] = STATE.name
# A tiny network gains nothing from more threads, and crawls when they must share cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

CHECKOUT = Path(__file__).parents[1]
# `make test` runs two halves that take about as long. A folder stays whole, to share its models.
FIRST_HALF = {"rasa_integration", "example", "server", "cli"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        half = "first" if item.path.parent.name in FIRST_HALF else "second"
        item.add_marker(pytest.mark.xdist_group(half))


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("TOPLEX_DATA", CHECKOUT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the public data sets: set TOPLEX_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return toy.build_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def toy_corpus():
    return toy.corpus()


@pytest.fixture(scope="session")
def train_tiny(tiny_encoder, tmp_path_factory):
    """Train on the tiny encoder, by default on the toy corpus, and give the model's folder."""

    def run(network, corpus=None, **config):
        from rasa_toplex.training.train import train

        folder = tmp_path_factory.mktemp(network)
        options = read_options(network, {"encoder": str(tiny_encoder), **config})
        train(corpus or toy.corpus(), options, folder)
        return folder

    return run


@pytest.fixture(scope="session")
def hermit_folder(train_tiny):
    return train_tiny("hermit")


@pytest.fixture(scope="session")
def top_folder(train_tiny):
    return train_tiny("top")
