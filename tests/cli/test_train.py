import sys

import pytest

from rasa_toplex import load
from rasa_toplex.cli.main import main

DATA = """nlu:
- intent: greet
  examples: |
    - hello
- intent: call
  examples: |
    - call [Ana](contact)
"""


@pytest.fixture
def toplex_train(tmp_path, monkeypatch):
    """Gives what the command exits with."""

    def run(data, *arguments):
        (tmp_path / "nlu.yml").write_text(data)
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(
            sys, "argv", ["toplex", "train", "nlu.yml", "--out", "model", *arguments]
        )
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code

    return run


def test_it_writes_a_model_with_the_options_given(toplex_train, tiny_encoder, tmp_path):
    assert not toplex_train(
        DATA, "--network", "top", "--set", f"encoder={tiny_encoder}", "--set", "epochs=2"
    )
    options = load(tmp_path / "model").options
    assert (options.network, options.epochs) == ("top", 2)


@pytest.mark.parametrize(
    ("data", "arguments", "message"),
    [
        (DATA, ["--set", "epoch=2"], "Did you mean 'epochs'?"),
        (DATA, ["--network", "hermitt"], "Did you mean 'hermit'?"),
        (DATA, ["--set", "encoder=./absent"], "cannot be loaded"),
        ("", [], "nlu.yml"),
    ],
)
def test_bad_input_is_one_message(toplex_train, tmp_path, data, arguments, message):
    assert message in toplex_train(data, *arguments)
    assert not (tmp_path / "model").exists()
