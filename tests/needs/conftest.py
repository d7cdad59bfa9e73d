"""One model of each network, on the real encoder."""

from pathlib import Path

import pytest

from rasa_toplex import load
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.options import read_options

EXTRA_OPTIONS = {"hermit": {"multi_intent": True}, "top": {}}


@pytest.fixture(scope="package")
def folders(tmp_path_factory):
    from rasa_toplex.training.train import train

    corpus = read_corpus([Path(__file__).with_name("assistant.yml")])
    made = {network: tmp_path_factory.mktemp(network) for network in EXTRA_OPTIONS}
    for network, folder in made.items():
        train(corpus, read_options(network, EXTRA_OPTIONS[network]), folder)
    return made


@pytest.fixture(scope="package", params=EXTRA_OPTIONS)
def folder(request, folders):
    return folders[request.param]


@pytest.fixture(scope="package")
def model(folder):
    return load(folder)
