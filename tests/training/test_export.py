"""The exported network gives the trained one's scores, whatever the encoder's kind."""

import shutil

import numpy as np
import onnx
import pytest
import torch
import transformers

from rasa_toplex import load
from rasa_toplex.options import read_options
from rasa_toplex.training.train import train
from tests import toy


def encoder_of_kind(kind, tiny_encoder, folder):
    shutil.copytree(tiny_encoder, folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    subwords = transformers.AutoConfig.from_pretrained(folder).vocab_size
    config = transformers.AutoConfig.for_model(kind, vocab_size=subwords, **sizes)
    config.tokenizer_class = "BertTokenizerFast"
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(("kind", "fused"), [("bert", 2), ("xlm-roberta", 2), ("mpnet", 0)])
def test_int8_scores_stay_near_the_trained_ones(kind, fused, tiny_encoder, tmp_path):
    encoder = encoder_of_kind(kind, tiny_encoder, tmp_path / "encoder")
    options = read_options("hermit", {"encoder": encoder, "epochs": 3})
    report = train(toy.corpus(), options, tmp_path / "model")
    model, trained = load(tmp_path / "model"), report.trained

    steps = [node.op_type for node in onnx.load(tmp_path / "model" / "network.onnx").graph.node]
    assert steps.count("MultiHeadAttention") == fused
    assert steps.count("DynamicQuantizeLSTM") == 3
    for row in trained.rows:
        inputs = trained.batcher.arrays([row._replace(matches=row.true_matches())])
        expected = report.torch_model.session.run(inputs)
        for name, scores in model.session.run(inputs).items():
            error, size = (np.abs(x).mean() for x in (scores - expected[name], expected[name]))
            assert error < 0.1 + 0.03 * size
