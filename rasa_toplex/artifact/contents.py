"""A model's parts, and their form as files."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from safetensors.numpy import load, save
from tokenizers import Tokenizer

from rasa_toplex import __version__
from rasa_toplex.artifact import files
from rasa_toplex.artifact.archive import read_model_files
from rasa_toplex.artifact.files import Files, opened_by, read_files, reading
from rasa_toplex.artifact.manifest import Manifest
from rasa_toplex.artifact.migration import migrate
from rasa_toplex.artifact.seen import seen_file
from rasa_toplex.features.label_space import LabelSpace, label_space_of
from rasa_toplex.features.spelling import Wordlist
from rasa_toplex.features.subwords import Vocabulary
from rasa_toplex.intents.classifier import TrainedIndex
from rasa_toplex.intents.embeddings import Embeddings, unit
from rasa_toplex.intents.points import Points
from rasa_toplex.lexicon.trained import StoredLexicon

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Artifact:
    manifest: Manifest[LabelSpace]
    graphs: Files  # ONNX, by file name
    decoder: Arrays
    vocabulary: Vocabulary
    wordlist: Wordlist
    lexicon: StoredLexicon
    index: TrainedIndex | None = None
    asides: np.ndarray | None = None  # the sentence vectors of ASIDES
    weights: Arrays | None = None


def read_artifact(path: Path, *, with_weights: bool = False) -> Artifact:
    """From a model folder or a Rasa archive, of any released format."""
    with read_model_files(path) as folder, reading(path):
        stored = migrate(*read_files(folder, with_weights=with_weights))
        manifest = _read_manifest(stored[files.MANIFEST])
        with opened_by("tokenizers"):
            tokenizer = Tokenizer.from_str(stored[files.TOKENIZER].decode())
        index = load(stored[files.INDEX]) if files.INDEX in stored else None
        return Artifact(
            manifest,
            {name: content for name, content in stored.items() if name.endswith(".onnx")},
            load(stored[files.DECODER]),
            Vocabulary(tokenizer, **load(stored[files.SUBWORDS])),
            msgspec.json.decode(stored[files.WORDLIST], type=Wordlist),
            msgspec.json.decode(stored[files.LEXICON], type=StoredLexicon),
            _read_index(index) if index else None,
            index["asides"] if index else None,
            load(stored[files.WEIGHTS]) if with_weights else None,
        )


def write_artifact(artifact: Artifact, texts: list[str], folder: Path) -> None:
    """Into an empty folder. Of `texts`, the examples, only digests are kept."""
    vocabulary = artifact.vocabulary
    subwords = {name: getattr(vocabulary, name) for name in ("vectors", "scales", "ranks")}
    stored = {
        **artifact.graphs,
        files.DECODER: save(artifact.decoder),
        files.TOKENIZER: vocabulary.tokenizer.to_str().encode(),
        files.SUBWORDS: save(subwords),
        files.WORDLIST: msgspec.json.encode(artifact.wordlist),
        files.LEXICON: msgspec.json.encode(artifact.lexicon),
        files.SEEN: seen_file(texts, artifact.manifest.salt),
        files.WEIGHTS: save(artifact.weights or {}),
    }
    if artifact.index and artifact.asides is not None:
        stored[files.INDEX] = save({**_index_arrays(artifact.index), "asides": artifact.asides})
    stored[files.MANIFEST] = msgspec.json.encode(
        {
            "format_version": files.FORMAT_VERSION,
            "package_version": __version__,
            **msgspec.to_builtins(artifact.manifest),
            "checksums": files.checksums(stored),
        }
    )
    for name, content in stored.items():
        (folder / name).write_bytes(content)


def _read_manifest(content: bytes) -> Manifest[LabelSpace]:
    """Keys that this release does not know, such as a dropped option, are passed over."""
    plain = msgspec.json.decode(content)
    shape: Any = Manifest[label_space_of(plain["options"]["network"])]  # type: ignore[misc]
    manifest = msgspec.convert(plain, shape)
    if unnamed := set(manifest.label_space.intents) - manifest.intent_names.keys():
        raise KeyError(min(unnamed))
    return manifest


def _index_arrays(index: TrainedIndex) -> Arrays:
    embeddings = index.points.embeddings
    return {
        **{field.name: getattr(embeddings, field.name) for field in fields(embeddings)},
        "ngrams": embeddings.ngrams.astype(np.float16),
        "point_labels": index.points.labels,
        "labels": np.frombuffer(msgspec.json.encode(index.labels), np.uint8),
        "weights": index.weights,
        "network_share": np.array([index.network_share]),
        "ngram_weights": index.ngram_weights,
        "examples": index.examples,
    }


def _read_index(arrays: Arrays) -> TrainedIndex:
    ngrams = unit(arrays["ngrams"].astype(np.float32))
    embeddings = Embeddings(arrays["vectors"], ngrams, arrays["logits"], arrays["digests"])
    return TrainedIndex(
        msgspec.json.decode(arrays["labels"].tobytes(), type=list[str]),
        Points(embeddings, arrays["point_labels"]),
        arrays["weights"],
        float(arrays["network_share"][0]),
        arrays["ngram_weights"],
        arrays["examples"],
    )
