import logging
from types import SimpleNamespace

import torch

from rasa_toplex.training import loop


def test_the_time_left_does_not_count_the_wait_for_the_first_batch(monkeypatch, caplog):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: clock.now))
    weight = torch.nn.Parameter(torch.ones(()))

    def batches():
        clock.now += 600
        for step in range(1, 11):
            clock.now += 10
            yield step / 10, []

    with caplog.at_level(logging.INFO):
        loop.run_steps(
            "Training", [{"params": [weight], "lr": 0.1}], batches(), lambda _: weight**2
        )
    assert caplog.messages[0] == "Training: 40%, about 60 s left."
