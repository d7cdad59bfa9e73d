"""Turning the files of an earlier format into today's. No other code knows of earlier formats."""

import msgspec
import numpy as np
from safetensors.numpy import load, save

from rasa_toplex.artifact import files
from rasa_toplex.artifact.files import Files

_FORMAT_1_TENSORS = {"token_subwords": "token_pieces", "match_logits": "holds"}
_FORMAT_1_WEIGHTS = {
    "marks.judge_": "lexicon.classifier_",
    "marks.verdict": "lexicon.classifier_output",
    "marks.": "lexicon.",
}


def migrate(version: int, stored: Files) -> Files:
    return _from_format_1(dict(stored)) if version == 1 else stored


def _from_format_1(stored: Files) -> Files:
    """It gets none of the later features, and so answers as it always did."""
    old = msgspec.json.decode(stored[files.MANIFEST])
    label_space, calibration = old["scheme"], old["calibration"]
    if "widest" in label_space:
        label_space["max_width"] = label_space.pop("widest")
    if old["network"] == "hermit":
        label_space["choice"] = {"temperature": 1.0, "least_probability": None}
    stored[files.MANIFEST] = msgspec.json.encode(
        {
            **old,
            "options": {**old["options"], "network": old["network"]},
            "label_space": label_space,
            "max_subwords": old["most_pieces"],
            "calibration": {
                "temperature": 1 / calibration["sharpness"],
                "rejection_logit": calibration["background"],
                "rejection_temperature": 1 / calibration["sharpness"],
                "relative": False,
                "keyboard_rule": calibration["doubts_mashing"],
            },
            "weighs_matches": False,
            "tensor_names": _FORMAT_1_TENSORS,
        }
    )
    subwords = load(stored.pop("pieces.safetensors"))
    ranks = np.arange(len(subwords["vectors"]), dtype=np.int32)  # it read rarity from the ids
    stored[files.SUBWORDS] = save({**subwords, "ranks": ranks})
    stored[files.WORDLIST] = b"{}"
    if files.WEIGHTS in stored:
        weights = load(stored[files.WEIGHTS])
        stored[files.WEIGHTS] = save({_renamed(name): array for name, array in weights.items()})
    return stored


def _renamed(weight: str) -> str:
    old = next((prefix for prefix in _FORMAT_1_WEIGHTS if weight.startswith(prefix)), "")
    return _FORMAT_1_WEIGHTS.get(old, "") + weight.removeprefix(old)
