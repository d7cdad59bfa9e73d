"""The slow start of a review: one pass over each message, then their scores and groups."""

import logging
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from rich.progress import Progress

from rasa_toplex.artifact.archive import read_model_files
from rasa_toplex.artifact.seen import were_seen
from rasa_toplex.data.corpus import Example
from rasa_toplex.evaluation.text import counted
from rasa_toplex.intents.embeddings import Embeddings
from rasa_toplex.review.label_file import LabelFile
from rasa_toplex.review.pile import Message, message_key
from rasa_toplex.review.screen import Screen
from rasa_toplex.review.session import Session
from rasa_toplex.review.suggestions import Suggestions
from rasa_toplex.review.topics import find_topics
from rasa_toplex.runtime.model import Model
from rasa_toplex.server.cores import usable_cores

logger = logging.getLogger(__name__)

_BATCH = 100
_MAX_THREADS = 4  # more would only wait for the GIL


def open_review(
    model: Model,
    model_path: Path,
    pile: Sequence[Message],
    data: Sequence[Example],
    file: LabelFile,
    progress: Progress,
) -> tuple[Session, Screen]:
    known = [*data, *_live_examples(model)]
    pile, others = _without_known(model_path, pile, known, file)
    texts = [message.text for message in pile] + [example.text for example in others]
    embeddings = embed_all(model, texts, progress)
    suggestions = Suggestions(
        model.classifier,
        embeddings,
        [message.times for message in pile],
        [example.full_intent for example in others],
    )
    session = Session(pile, file, suggestions)
    task = progress.add_task("Ranking and grouping", total=2 * len(pile))
    while scored := suggestions.update(np.ones(len(pile), dtype=bool)):
        progress.advance(task, scored)
    topics = find_topics(pile, embeddings, suggestions.classifier)
    screen = Screen(session, model, topics, known)
    screen.parse_groups_ahead()
    progress.advance(task, len(pile))
    return session, screen


def embed_all(model: Model, texts: Sequence[str], progress: Progress) -> Embeddings:
    task = progress.add_task("Reading the texts", total=len(texts))
    batches = [texts[first : first + _BATCH] for first in range(0, len(texts), _BATCH)]
    parts = [model.embed([])]
    with ThreadPoolExecutor(min(usable_cores(), _MAX_THREADS)) as threads:
        for part in threads.map(model.embed, batches):
            parts.append(part)
            progress.advance(task, len(part))
    return Embeddings.join(parts)


def _live_examples(model: Model) -> Sequence[Example]:
    """As they are now. The model then stops following them, since the review teaches it."""
    model.examples.refresh()
    examples = model.examples.current
    model.examples.close()
    return examples


def _without_known(
    model_path: Path, pile: Sequence[Message], known: Sequence[Example], file: LabelFile
) -> tuple[list[Message], list[Example]]:
    """The messages that have no label but in `file`, and the other untrained examples."""
    labels = file.labels()
    examples: Mapping[str, Example] = {
        **{message_key(example.text): example for example in known},
        **{key: Example.flat(label.text, label.intent) for key, label in labels.items()},
    }
    with read_model_files(model_path) as folder:
        trained = were_seen([Example.flat(message.text, "") for message in pile], folder)
        kept = [
            message
            for message, is_trained in zip(pile, trained, strict=True)
            if message.key in labels or not (is_trained or message.key in examples)
        ]
        keys = {message.key for message in kept}
        others = [example for key, example in examples.items() if key not in keys]
        seen = were_seen(others, folder)
    logger.info(
        "%s, %s of them different. Left out as examples already: %s.",
        counted(sum(message.times for message in pile), "message"),
        f"{len(pile):,}",
        f"{len(pile) - len(kept):,}",
    )
    return kept, [example for example, is_seen in zip(others, seen, strict=True) if not is_seen]
