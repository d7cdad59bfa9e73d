"""The file that each service imports, built from training examples and checked against limits."""

import io
import json
import re
import uuid
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rasa_toplex.benchmarks.cloud.offsets import utf16_length
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import entities_of
from rasa_toplex.errors import DataError

NO_INTENT = "None"  # built into LUIS and CLU
LUIS_VERSION = "0.1"
CLU_API_VERSION = "2023-04-01"
DIALOGFLOW_CONTEXT = "typed-words"
DIALOGFLOW_THRESHOLD = 0.01  # 0 would be read as 0.3

_LUIS_EMPTY_LISTS = (
    "hierarchicals",
    "composites",
    "closedLists",
    "prebuiltEntities",
    "patternAnyEntities",
    "regex_entities",
    "phraselists",
    "regex_features",
    "patterns",
    "settings",
)


def luis_app(examples: Sequence[Example], name: str) -> dict[str, Any]:
    intents, entities = sorted({*_intents(examples), NO_INTENT}), _entities(examples)
    _check_texts("LUIS", examples, characters=500, count=15_000)
    _check_count("LUIS", "intents", len(intents), 500)
    _check_count("LUIS", "entity types", len(entities), 100)
    _check_names("LUIS", intents + entities, 50, r"[:$&%*()+?~]")
    if shared := sorted(set(intents) & set(entities)):
        raise DataError(f"LUIS cannot have an intent and an entity '{shared[0]}'. Rename one.")
    return {
        "luis_schema_version": "7.0.0",
        "versionId": LUIS_VERSION,
        "name": name,
        "desc": "Made by toplex bench",
        "culture": "en-us",
        "intents": [{"name": intent} for intent in intents],
        "entities": [{"name": entity} for entity in entities],
        **{key: [] for key in _LUIS_EMPTY_LISTS},
        "utterances": [
            {
                "text": example.text,
                "intent": example.intent,
                "entities": [
                    {"entity": label, "startPos": start, "endPos": end - 1}
                    for label, start, end in _utf16_labels(example)
                ],
            }
            for example in examples
        ],
    }


def clu_project(examples: Sequence[Example], name: str) -> dict[str, Any]:
    intents, entities = _intents(examples), _entities(examples)
    _check_texts("CLU", examples, characters=500, count=50_000)
    _check_count("CLU", "intents", len(intents), 500)
    _check_count("CLU", "entity types", len(entities), 350)
    _check_names("CLU", intents + entities, 50, r"[:$&%*()+~#/?]")
    return {
        "projectFileVersion": CLU_API_VERSION,
        "stringIndexType": "Utf16CodeUnit",
        "metadata": {
            "projectKind": "Conversation",
            "projectName": name,
            "language": "en-us",
            "multilingual": False,
            "settings": {"confidenceThreshold": 0},
        },
        "assets": {
            "projectKind": "Conversation",
            "intents": [{"category": intent} for intent in intents],
            "entities": [{"category": entity} for entity in entities],
            "utterances": [
                {
                    "text": example.text,
                    "intent": example.intent,
                    "language": "en-us",
                    "dataset": "Train",
                    "entities": [
                        {"category": label, "offset": start, "length": end - start}
                        for label, start, end in _utf16_labels(example)
                    ],
                }
                for example in examples
            ],
        },
    }


def dialogflow_zip(examples: Sequence[Example]) -> bytes:
    by_intent: dict[str, list[Example]] = defaultdict(list)
    values: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        by_intent[example.intent].append(example)
        for slot in entities_of(example.nodes):
            values[slot.label].add(example.text[slot.start : slot.end])
    _check_texts("Dialogflow", examples, characters=768, count=100_000)
    _check_count("Dialogflow", "intents", len(by_intent), 2000)
    _check_count("Dialogflow", "entity types", len(values), 250)
    _check_names("Dialogflow", by_intent, 100, r"[/\\]|_usersays_en$")  # they become file names
    _check_names("Dialogflow", values, 30, r"[^A-Za-z0-9_-]|_entries_en$")

    files: dict[str, Any] = {
        "package.json": {"version": "1.0.0"},
        "agent.json": {
            "language": "en",
            "defaultTimezone": "Etc/GMT",
            "mlMinConfidence": DIALOGFLOW_THRESHOLD,
        },
    }
    for intent, phrases in by_intent.items():
        _check_count("Dialogflow", f"examples of '{intent}'", len(phrases), 2000)
        files[f"intents/{intent}.json"] = _dialogflow_intent(intent, _entities(phrases))
        files[f"intents/{intent}_usersays_en.json"] = [
            {"id": _id("phrase", intent, index), "data": _pieces(phrase), "isTemplate": False}
            for index, phrase in enumerate(phrases)
        ]
    for entity, texts in values.items():
        _check_count("Dialogflow", f"values of '{entity}'", len(texts), 30_000)
        files[f"entities/{entity}.json"] = {
            "id": _id("entity", entity),
            "name": entity,
            "isOverridable": True,
            "isEnum": False,
            "automatedExpansion": True,
        }
        files[f"entities/{entity}_entries_en.json"] = [
            {"value": text, "synonyms": [text]} for text in sorted(texts)
        ]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(files.items()):
            # A bare ZipInfo has a fixed date, so the same rows give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), json.dumps(content), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _dialogflow_intent(intent: str, entities: list[str]) -> dict[str, Any]:
    _check_count("Dialogflow", f"entity types in '{intent}'", len(entities), 20)
    parameters = [
        {"name": name, "dataType": f"@{name}", "value": f"${name}"}
        | {"isList": True, "required": False}
        for name in entities
    ]
    # An entity's words as they were typed come back only inside an output context.
    contexts = [{"name": DIALOGFLOW_CONTEXT, "lifespan": 1}]
    return {
        "id": _id("intent", intent),
        "name": intent,
        "auto": True,
        "contexts": [],
        "responses": [{"affectedContexts": contexts, "parameters": parameters}],
    }


def _pieces(example: Example) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = []
    done = 0
    for slot in entities_of(example.nodes):
        label = {"alias": slot.label, "meta": f"@{slot.label}", "userDefined": True}
        parts.append({"text": example.text[done : slot.start]})
        parts.append({"text": example.text[slot.start : slot.end], **label})
        done = slot.end
    parts.append({"text": example.text[done:]})
    return [part for part in parts if part["text"]]


def _id(*parts: object) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(parts)))


def _intents(examples: Sequence[Example]) -> list[str]:
    return sorted({example.intent for example in examples})


def _entities(examples: Sequence[Example]) -> list[str]:
    return sorted({slot.label for example in examples for slot in entities_of(example.nodes)})


def _utf16_labels(example: Example) -> list[tuple[str, int, int]]:
    text = example.text
    return [
        (slot.label, utf16_length(text[: slot.start]), utf16_length(text[: slot.end]))
        for slot in entities_of(example.nodes)
    ]


def _check_texts(service: str, examples: Sequence[Example], characters: int, count: int) -> None:
    _check_count(service, "examples", len(examples), count)
    for example in examples:
        if len(example.text) > characters:
            raise DataError(
                f"{example.origin or 'An example'}: '{example.text[:40]}...' is longer than the "
                f"{characters} characters that {service} takes. Shorten it or leave it out."
            )


def _check_count(service: str, what: str, count: int, limit: int) -> None:
    if count > limit:
        raise DataError(f"{service} takes at most {limit:,} {what}, and the data has {count:,}.")


def _check_names(service: str, names: Iterable[str], characters: int, forbidden: str) -> None:
    for name in names:
        if found := re.search(forbidden, name):
            raise DataError(f"{service} allows no '{found.group()}' in '{name}'. Rename it.")
        if len(name) > characters:
            raise DataError(f"{service} allows a name {characters} characters: shorten '{name}'.")
