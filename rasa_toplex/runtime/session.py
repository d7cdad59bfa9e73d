"""One pass of an exported network."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
import onnxruntime

from rasa_toplex.artifact.files import opened_by

onnxruntime.disable_telemetry_events()


class Session(Protocol):
    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Scores by name for a batch of one, without the batch's axis."""


class OnnxSession:
    def __init__(self, graph: bytes, threads: int, names: Mapping[str, str] | None = None) -> None:
        """`names` gives a tensor's name in the graph, where that differs from ours."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        # It would keep a memory plan for each length of message.
        options.enable_mem_pattern = False
        with opened_by("onnxruntime"):
            self._session = onnxruntime.InferenceSession(
                graph, options, providers=["CPUExecutionProvider"]
            )
        # It keeps the bytes only to start again with another provider.
        self._session.disable_fallback()
        self._session._model_bytes = None
        ours = {theirs: name for name, theirs in (names or {}).items()}
        self._inputs = {it.name: ours.get(it.name, it.name) for it in self._session.get_inputs()}
        self._outputs = [ours.get(it.name, it.name) for it in self._session.get_outputs()]

    def run(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        scores = self._session.run(
            None, {name: inputs[ours] for name, ours in self._inputs.items()}
        )
        return {name: score[0] for name, score in zip(self._outputs, scores, strict=True)}
