"""Rasa's training data as a corpus."""

import logging
from collections import Counter
from collections.abc import Mapping
from typing import Any

from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_toplex.data.corpus import RETRIEVAL_SEPARATOR, Corpus, Example
from rasa_toplex.data.formats.rasa_examples import build_example, is_payload, table_entries

logger = logging.getLogger(__name__)


def corpus_of(data: TrainingData) -> Corpus:
    corpus = Corpus(
        # A story's `user:` line comes as an example too, even where it is a button's payload.
        examples=[_example(each) for each in data.nlu_examples if not is_payload(each.get("text"))],
        tables=_tables(data.lookup_tables),
        synonyms={str(text): str(value) for text, value in data.entity_synonyms.items()},
        responses={
            name.removeprefix("utter_"): variations
            for name, variations in data.responses.items()
            if RETRIEVAL_SEPARATOR in name
        },
    )
    for feature in data.regex_features:
        corpus.patterns.setdefault(str(feature["name"]), []).append(str(feature["pattern"]))
    return corpus


def metadata_of(message: Message, *keys: str) -> Any:
    """Look into a message's metadata, where any level may be missing or of another type."""
    found = message.get("metadata")
    for key in keys:
        found = found.get(key) if isinstance(found, Mapping) else None
    return found


def _example(message: Message) -> Example:
    intent, tree = message.get_full_intent(), metadata_of(message, "example", "tree")
    entities = message.get("entities")
    return build_example(message.get("text"), intent, entities, tree, f"intent '{intent}'")


def _tables(lookups: list[dict[str, Any]]) -> dict[str, list[str]]:
    tables: dict[str, set[str]] = {}
    for lookup in lookups:
        tables.setdefault(str(lookup["name"]), set()).update(table_entries(lookup["elements"]))
    for name, count in Counter(lookup["name"] for lookup in lookups).items():
        if count > 1:
            logger.warning(
                "The lookup table '%s' is spread over %d files. All are used here, but `rasa data "
                "split`, `rasa data convert` and cross-validation keep only the last.",
                name,
                count,
            )
    return {name: sorted(tables[name]) for name in sorted(tables)}
