"""The exported network gives the trained one's scores, whatever the encoder's kind."""

import warnings

import numpy as np
import onnx
import pytest
import torch
import transformers

from rasa_toplex.export import quantise as quantising
from rasa_toplex.export.graph import TorchSession, export
from rasa_toplex.export.quantise import quantise
from rasa_toplex.runtime.session import OnnxSession

SIZE = 32


class Encoder(torch.nn.Module):
    def __init__(self, kind):
        super().__init__()
        sizes = {"hidden_size": SIZE, "intermediate_size": 64, "num_attention_heads": 2}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=8, num_hidden_layers=2, initializer_range=0.2, **sizes
        )
        config.embedding_size = SIZE
        self.transformer = transformers.AutoModel.from_config(config, attn_implementation="eager")

    def forward(self, vectors):
        return self.transformer(inputs_embeds=vectors).last_hidden_state


class Tagger(torch.nn.Module):
    """Has each kind of input and layer that the real networks have."""

    def __init__(self, kind="bert"):
        super().__init__()
        torch.manual_seed(0)
        self.encoder = Encoder(kind)
        self.lstm = torch.nn.LSTM(SIZE, 8, batch_first=True, bidirectional=True)
        self.labels = torch.nn.Linear(16, 5)

    def forward(self, inputs):
        states = self.encoder(inputs["words"])
        tags = self.labels(self.lstm(states)[0])
        return {"states": states, "spans": tags[:, inputs["pairs"]].sum(2)}


def message(length):
    rng = np.random.default_rng(length)
    return {
        "words": rng.normal(size=(1, length, SIZE)).astype(np.float32),
        "pairs": rng.integers(length, size=(max(1, length - 4), 2)),
    }


MESSAGES = [message(length) for length in (5, 1, 9, 30)]


def exported(network, folder):
    full, small = folder / "fp32.onnx", folder / "int8.onnx"
    export(network.eval(), MESSAGES[0], ["states", "spans"], full)
    quantise(full, small, MESSAGES)
    return full, small


def error(network, path):
    """The worst output's mean error, as a share of its mean size."""
    session, reference = OnnxSession(path.read_bytes(), threads=1), TorchSession(network)
    return max(
        np.abs(session.run(inputs)[name] - expected).mean() / np.abs(expected).mean()
        for inputs in MESSAGES
        for name, expected in reference.run(inputs).items()
    )


@pytest.mark.parametrize(
    ("kind", "fused"), [("bert", 2), ("xlm-roberta", 2), ("mpnet", 0), ("albert", 0)]
)
def test_scores_stay_near_the_trained_ones_at_any_length(kind, fused, tmp_path):
    network = Tagger(kind)
    full, small = exported(network, tmp_path)
    assert error(network, full) < 1e-4
    assert error(network, small) < 0.1
    model = onnx.load(small)
    steps = [node.op_type for node in model.graph.node]
    assert steps.count("MultiHeadAttention") == fused
    assert steps.count("DynamicQuantizeLSTM") == 1
    assert steps.count("DynamicQuantizeMatMul") >= 9
    assert [output.name for output in model.graph.output] == ["states", "spans"]
    # An older ONNX Runtime refuses a graph that imports an operator set newer than its own.
    assert {opset.domain for opset in model.opset_import} == {"", "com.microsoft"}


def test_a_huge_channel_does_not_coarsen_the_others(tmp_path, monkeypatch):
    network = Tagger()
    layer = network.encoder.transformer.encoder.layer[0]
    with torch.no_grad():
        layer.intermediate.dense.bias[3] = 500
        layer.output.dense.weight[:, 3] /= 500
    smoothed = error(network, exported(network, tmp_path)[1])
    monkeypatch.setattr(quantising, "_OUTLIER", np.inf)
    assert smoothed < error(network, exported(network, tmp_path)[1]) / 2


def test_only_expected_warnings_are_silenced(tmp_path):
    network = Tagger()
    network.register_forward_hook(lambda *_: warnings.warn("news", FutureWarning, stacklevel=1))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        exported(network, tmp_path)
    assert {str(warning.message) for warning in caught} == {"news"}
