"""A stopped training goes on from where it was."""

import logging
import os

import pytest

from rasa_toplex.training import checkpoint
from rasa_toplex.training.trainer import Trainer


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(checkpoint, "SAVE_EVERY_SECONDS", 0)
    return tmp_path / "checkpoints"


@pytest.fixture
def stopped(folder, train_tiny, monkeypatch):
    """The checkpoint of a training that was stopped in its fifth step."""
    steps, loss = iter(range(5, 0, -1)), Trainer.loss

    def interrupted(self, rows, **named):
        if next(steps) == 1:
            raise KeyboardInterrupt
        return loss(self, rows, **named)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "loss", interrupted)
        train_tiny("hermit", epochs=3)
    (path,) = folder.iterdir()
    return path


def test_it_ends_with_the_model_of_an_unbroken_training(stopped, train_tiny, caplog):
    caplog.set_level(logging.INFO)
    resumed = train_tiny("hermit", epochs=3) / "network.onnx"
    assert "Going on from step 4" in caplog.text
    assert not stopped.exists()
    assert resumed.read_bytes() == (train_tiny("hermit", epochs=3) / "network.onnx").read_bytes()


def test_another_training_leaves_it_alone_until_it_is_abandoned(stopped, train_tiny, caplog):
    caplog.set_level(logging.INFO)
    train_tiny("hermit", epochs=3, random_seed=1)
    assert "Going on" not in caplog.text
    assert stopped.exists()
    os.utime(stopped, (0, 0))
    train_tiny("hermit", epochs=1)
    assert not stopped.exists()


def test_a_damaged_checkpoint_means_starting_again(stopped, train_tiny):
    stopped.write_bytes(stopped.read_bytes()[:100])
    assert (train_tiny("hermit", epochs=3) / "network.onnx").exists()


def test_training_needs_no_writable_cache(folder, train_tiny, caplog):
    folder.touch()
    assert (train_tiny("hermit", epochs=1) / "network.onnx").exists()
    assert caplog.text.count("without checkpoints") == 1
