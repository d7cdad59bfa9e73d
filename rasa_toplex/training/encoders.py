"""Choosing a pretrained encoder, and loading it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import regex
import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from tokenizers import Tokenizer
from transformers.utils import cached_file

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import entities_of
from rasa_toplex.errors import ModelError
from rasa_toplex.features.spelling import plain_tokens
from rasa_toplex.features.subwords import MAX_SUBWORDS, Vocabulary
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)

ENGLISH = {
    "fast": "sentence-transformers/all-MiniLM-L6-v2",
    "accurate": "sentence-transformers/all-mpnet-base-v2",
}
MULTILINGUAL = {
    "fast": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "accurate": "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
}

_TOKENIZER = "tokenizer.json"
_WHOLE_MODEL = ("config.json", _TOKENIZER, "tokenizer_config.json", "model.safetensors")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+|[^\P{L}\p{Latin}]")
_SAMPLED_EXAMPLES = 2000
_COMMON_SUBWORDS = 20_000  # the English vocabulary is numbered from its commonest words
_MOST_FOREIGN_EXAMPLES = 0.06
_LEAST_ENGLISH_WORDS = 0.7


class Encoder(NamedTuple):
    name: str
    transformer: Any  # without its word vectors, which the vocabulary holds
    vocabulary: Vocabulary

    @property
    def max_subwords(self) -> int:
        # RoBERTa's kind keeps two positions for itself, and a variant adds two marker tokens.
        return (
            min(getattr(self.transformer.config, "max_position_embeddings", 512), MAX_SUBWORDS) - 4
        )


def choose_encoder(examples: Sequence[Example], options: Options) -> str:
    if options.encoder != "auto":
        return options.encoder
    name = ENGLISH["fast"]
    with _loading(name):
        path = _downloaded(name, _TOKENIZER) or cached_file(name, _TOKENIZER)
    english = is_english(examples, Tokenizer.from_file(str(path)).get_vocab())
    name = (ENGLISH if english else MULTILINGUAL)[options.preset]
    logger.info(
        "The training text is %s, so the encoder is %s.",
        "English" if english else "not all English",
        name,
    )
    return name


def is_english(examples: Sequence[Example], english_subwords: dict[str, int]) -> bool:
    """Judged on the words outside entities, since names say nothing of a language."""
    known, counts = [], []
    for example in examples[:: 1 + len(examples) // _SAMPLED_EXAMPLES]:
        text = example.text
        for slot in reversed(entities_of(example.nodes)):
            text = f"{text[: slot.start]} {text[slot.end :]}"
        words = _WORD.findall(text.lower())
        counts.append(len(words))
        known.append(
            sum(
                w.isascii() and english_subwords.get(w, _COMMON_SUBWORDS) < _COMMON_SUBWORDS
                for w in words
            )
        )
    foreign = [2 * hits < count for hits, count in zip(known, counts, strict=True) if count >= 3]
    mixed = sum(foreign) > max(_MOST_FOREIGN_EXAMPLES * len(foreign), 1)
    return not mixed and sum(known) >= _LEAST_ENGLISH_WORDS * sum(counts)


def load_encoder(name: str, examples: Sequence[Example]) -> Encoder:
    with _loading(name) as source:
        config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
        # Dropping attention weights costs a tenth of a CPU's training time, and gains nothing.
        config.attention_probs_dropout_prob = 0.0
        # On a CPU, the fused attention's backward pass is the slower one.
        transformer = transformers.AutoModel.from_pretrained(
            source, config=config, attn_implementation="eager", trust_remote_code=False
        ).float()
        vectors = transformer.get_input_embeddings().weight.detach().numpy()
        words = {token.text.lower() for example in examples for token in plain_tokens(example)}
        vocabulary = Vocabulary.of_encoder(_tokenizer(source), vectors, words)
    return Encoder(name, _stripped(transformer), vocabulary)


def rebuild_transformer(config: dict[str, Any]) -> Any:
    """A model's own transformer, ready for its stored weights. Nothing is downloaded."""
    built = transformers.AutoConfig.for_model(**config)
    return _stripped(transformers.AutoModel.from_config(built, attn_implementation="eager").float())


def describe_transformer(transformer: Any) -> dict[str, Any]:
    """Its config, less the path that it was loaded from."""
    config = transformer.config.to_diff_dict()
    return {key: value for key, value in config.items() if not key.startswith("_")}


def _stripped(transformer: Any) -> Any:
    transformer.set_input_embeddings(torch.nn.Identity())
    if hasattr(transformer, "pooler"):
        transformer.pooler = None
    return transformer


def _tokenizer(name: str) -> Tokenizer:
    loaded = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    return loaded.backend_tokenizer


def _downloaded(name: str, file: str) -> Path | None:
    """A hub model's file, if it is here already. Asking the hub again stalls when offline."""
    if (Path(name) / file).is_file():
        return Path(name) / file
    with suppress(ValueError):  # a folder's name may be no valid name on the hub
        if isinstance(found := try_to_load_from_cache(name, file), str):
            return Path(found)
    return None


@contextmanager
def _loading(name: str) -> Iterator[str]:
    """Gives what to load from. The library's notes on unused weights are no concern of users."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    bars = transformers.logging.is_progress_bar_enabled()
    try:
        files = [_downloaded(name, file) for file in _WHOLE_MODEL]
        folder = str(files[0].parent) if files[0] and all(files) else None
        if folder:  # with nothing to download, there is nothing to wait for
            transformers.logging.disable_progress_bar()
        yield folder or name
    except (OSError, ValueError, KeyError, AttributeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"The encoder '{name}' cannot be loaded. Set `encoder` to a BERT-like model on the "
            "Hugging Face hub, or to a folder that holds one; a hub model needs the network the "
            f"first time. The cause: {cause}"
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
        if bars:
            transformers.logging.enable_progress_bar()
