"""From a torch network to an ONNX file."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from rasa_toplex.export.fusing import with_fused_attention

_OPSET = 17
# What every export of a sound network is warned of, as (category, start of the message).
_EXPECTED_WARNINGS = (
    # Its successor takes many times as long, so pyproject.toml bounds torch's version instead.
    (DeprecationWarning, "You are using the legacy TorchScript-based ONNX export"),
    (DeprecationWarning, "The feature will be removed"),
    # Checks of shapes in torch and transformers. Training compares the export's scores.
    (torch.jit.TracerWarning, ""),
    (UserWarning, "Constant folding - Only steps=1"),  # ONNX Runtime folds the rest
    (UserWarning, "Exporting a model to ONNX with a batch_size other than 1"),  # it is always 1
)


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
    with warnings.catch_warnings(), torch.no_grad():
        for category, message in _EXPECTED_WARNINGS:
            warnings.filterwarnings("ignore", message, category)
        torch.onnx.export(
            _Positional(with_fused_attention(network), list(sample), outputs).eval(),
            tuple(torch.from_numpy(array) for array in sample.values()),
            str(path),
            input_names=list(sample),
            output_names=list(outputs),
            dynamic_axes={name: _free_axes(name, array) for name, array in sample.items()},
            opset_version=_OPSET,
            dynamo=False,
        )


def _free_axes(name: str, array: np.ndarray) -> dict[int, str]:
    """Lengths differ from message to message. They come after the batch's axis, if there is one."""
    axes = [1] if array.ndim > 2 else range(array.ndim)
    return {axis: f"{name}_{axis}" for axis in axes}
