import textwrap

import pytest

from rasa_toplex.data.reading import read_corpus


@pytest.fixture
def save(tmp_path):
    """Write a file under the test's folder, and give its path."""

    def save(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())
        return path

    return save


@pytest.fixture
def read(save):
    """The corpus in a file of that name and text."""
    return lambda name, text: read_corpus([save(name, text)])
