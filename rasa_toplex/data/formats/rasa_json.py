"""Reading Rasa's NLU data in JSON, without Rasa."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.rasa_examples import checked_text
from rasa_toplex.errors import DataError

logger = logging.getLogger(__name__)

_ROOT = "rasa_nlu_data"


def looks_like_json_nlu(text: str) -> bool:
    return f'"{_ROOT}"' in text


def add_json(collection: Collection, text: str, path: Path) -> None:
    try:
        _add_data(collection, _load(text, path), path)
    except RecursionError:
        raise DataError(f"{path} is nested too deeply.") from None


def _add_data(collection: Collection, data: dict[str, Any], path: Path) -> None:
    unlabelled = 0
    for origin, item in _items(data, "common_examples", path):
        if not item.get("intent"):
            unlabelled += 1
            continue
        words, intent = _text(item, "text", origin), _text(item, "intent", origin)
        entities = _list(item, "entities", origin)
        collection.add_rasa_example(words, intent, entities, _example_metadata(item), origin)
    if unlabelled:
        logger.warning("%s: examples with no intent are skipped, as in Rasa: %d.", path, unlabelled)
    for key in ("intent_examples", "entity_examples"):
        if data.get(key):
            logger.warning("%s: '%s' is skipped, as in Rasa. Use 'common_examples'.", path, key)

    for origin, item in _items(data, "entity_synonyms", path):
        for synonym in _list(item, "synonyms", origin):
            words = checked_text(synonym, f"{origin}: a synonym")
            collection.corpus.synonyms[words] = _text(item, "value", origin)
    for origin, item in _items(data, "regex_features", path):
        collection.add_pattern(_text(item, "name", origin), _text(item, "pattern", origin))
    for origin, item in _items(data, "lookup_tables", path):
        name, elements = _text(item, "name", origin), item.get("elements")
        elements = elements if isinstance(elements, str) else _list(item, "elements", origin)
        try:
            collection.add_table(name, elements)
        except DataError as error:
            raise DataError(f"{origin}: {error}") from None


def _load(text: str, path: Path) -> dict[str, Any]:
    try:
        document = json.loads(text) if text.strip() else {_ROOT: {}}
    except json.JSONDecodeError as error:
        raise DataError(
            f"{path}, line {error.lineno}, column {error.colno}: "
            f"this is not valid JSON ({error.msg})."
        ) from None
    except ValueError:
        raise DataError(f"{path} holds a number that is too long.") from None
    if not isinstance(document, dict) or not isinstance(document.get(_ROOT), dict):
        raise DataError(f"{path} is not Rasa NLU data: it has no '{_ROOT}' object at its top.")
    return document[_ROOT]


def _items(data: dict[str, Any], key: str, path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, item in enumerate(_list(data, key, str(path)), 1):
        origin = f"{path}, item {number} of {key}"
        if not isinstance(item, dict):
            raise DataError(f"{origin}: this must be an object in braces.")
        yield origin, item


def _list(item: dict[str, Any], key: str, origin: str) -> list[Any]:
    value = item.get(key) or []
    if not isinstance(value, list):
        raise DataError(f"{origin}: '{key}' must be a list.")
    return value


def _text(item: dict[str, Any], key: str, origin: str) -> str:
    if key not in item:
        raise DataError(f"{origin}: it has no '{key}'.")
    value = item[key]
    return checked_text(str(value) if type(value) in (int, float) else value, f"{origin}: '{key}'")


def _example_metadata(item: dict[str, Any]) -> Any:
    """Rasa writes an example's own metadata under `metadata.example`."""
    metadata = item.get("metadata")
    return metadata.get("example", metadata) if isinstance(metadata, dict) else metadata
