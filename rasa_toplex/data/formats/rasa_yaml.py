"""Reading Rasa's NLU data in YAML, without Rasa."""

import logging
import re
from pathlib import Path
from typing import Any

from rasa_toplex.data.corpus import RETRIEVAL_SEPARATOR
from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.collection import OTHER_METADATA, Collection
from rasa_toplex.data.formats.rasa_blocks import Block, as_json, load_sections, nlu_blocks
from rasa_toplex.errors import DataError

logger = logging.getLogger(__name__)

_NLU_KEY = re.compile(r"""(?:^[ \t]*|[{,]\s*)["']?(?:nlu|examples)["']?[ \t]*:""", re.I | re.M)
_RESPONSE_PREFIX = "utter_"
_RETRIEVAL_RESPONSE = re.compile(rf"""^[ \t]+["']?{_RESPONSE_PREFIX}[^\s/]+/.+:""", re.M)


def looks_like_yaml_nlu(text: str) -> bool:
    return bool(_NLU_KEY.search(text) or _RETRIEVAL_RESPONSE.search(text))


def add_yaml(collection: Collection, text: str, path: Path) -> None:
    sections = load_sections(text, str(path))
    if sections is None:
        return
    if "responses" in sections:
        collection.unread.add("responses")
        _add_responses(collection, sections["responses"], path)
    elif "nlu" not in sections:
        logger.warning("%s has no 'nlu:' at its top level, and is skipped.", path)
    for block in nlu_blocks(sections, str(path)):
        _add_block(collection, block)


def _add_responses(collection: Collection, responses: Any, path: Path) -> None:
    """Those of retrieval intents, from NLU data or a domain: `utter_faq/x` answers `faq/x`."""
    for name, variants in responses.items() if isinstance(responses, dict) else ():
        if not (name.startswith(_RESPONSE_PREFIX) and RETRIEVAL_SEPARATOR in name):
            continue
        if not (isinstance(variants, list) and all(isinstance(one, dict) for one in variants)):
            raise DataError(
                f"{path}, line {name.line}: the response {quoted(name)} must hold a list, such as "
                "'- text: We open at nine.'"
            )
        collection.corpus.responses[str(name[len(_RESPONSE_PREFIX) :])] = as_json(variants)


def _add_block(collection: Collection, block: Block) -> None:
    kind, name, items = block.kind, block.name, list(block.items())
    if block.has_metadata:
        collection.unread.add(OTHER_METADATA)
    if not items:
        logger.warning("%s: the %s %s has no examples.", block.origin, kind, quoted(name))
    texts = [text for text, _, _ in items]
    if kind == "intent":
        for marked, metadata, line in items:
            collection.add_marked_example(marked, name, metadata, f"{block.file}, line {line}")
    elif kind == "lookup":
        collection.add_table(name, texts)
    elif kind == "synonym":
        collection.corpus.synonyms.update((text, name) for text in texts if text)
    else:
        for pattern in texts:
            collection.add_pattern(name, pattern)
