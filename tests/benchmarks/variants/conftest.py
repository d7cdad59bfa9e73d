import pytest
import torch

from rasa_toplex.options import read_options
from rasa_toplex.training.train import _make_trainer
from tests import toy


@pytest.fixture
def untrained(tiny_encoder):
    """A trainer before its first step, which costs next to nothing."""

    def make(network, corpus=None, **ablation):
        options = read_options(network, {"encoder": str(tiny_encoder), "ablation": ablation})
        torch.manual_seed(0)
        trainer, _ = _make_trainer(corpus or toy.corpus(), options, torch.device("cpu"), None)
        trainer.prepare(1.0)
        return trainer

    return make
