"""From a torch network to an ONNX file."""

import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from rasa_toplex.export.fusing import with_fused_attention

_OPSET = 17
# The axis of each input whose length differs from message to message.
_FREE_AXES = {
    "vectors": {1: "pieces"},
    "markers": {1: "pieces"},
    "token_subwords": {1: "tokens"},
    "token_features": {1: "tokens"},
    "matches": {1: "matches"},
    "match_features": {1: "matches"},
    "spans": {0: "spans"},
}


class TorchSession:
    """The network as it was trained, behind the runtime's interface."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network.eval()

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        with torch.no_grad():
            scores = self._network(
                {name: torch.from_numpy(array) for name, array in inputs.items()}
            )
        return {name: score[0].numpy() for name, score in scores.items()}


class _Positional(nn.Module):
    """The exporter wants tensors in a row, not by name."""

    def __init__(self, network: nn.Module, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        super().__init__()
        self.network = network
        self.inputs = inputs
        self.outputs = outputs

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        scores = self.network(dict(zip(self.inputs, tensors, strict=True)))
        return tuple(scores[name] for name in self.outputs)


def export(
    network: nn.Module, sample: Mapping[str, np.ndarray], outputs: Sequence[str], path: Path
) -> None:
    """Write the fp32 graph for one unpadded message, with all that is constant worked out."""
    with _quietly(), torch.no_grad():
        torch.onnx.export(
            _Positional(with_fused_attention(network), list(sample), outputs).eval(),
            tuple(torch.from_numpy(array) for array in sample.values()),
            str(path),
            input_names=list(sample),
            output_names=list(outputs),
            dynamic_axes={name: _FREE_AXES[name] for name in sample},
            opset_version=_OPSET,
            dynamo=False,
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter gives advice meant for us, not for our users."""
    silenced = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(silenced)
