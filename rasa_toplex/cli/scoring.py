"""For toplex evaluate: loading, training and running the models whose answers it judges."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from rasa_toplex.artifact.archive import read_model_files
from rasa_toplex.artifact.contents import read_artifact
from rasa_toplex.artifact.seen import were_seen
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tokens import text_key
from rasa_toplex.evaluation import splits
from rasa_toplex.evaluation.comparison import compare_all
from rasa_toplex.evaluation.differences import Differences, find_differences
from rasa_toplex.evaluation.report import Fold
from rasa_toplex.evaluation.suspects import Opinion
from rasa_toplex.lexicon.examples.live import LiveExamples
from rasa_toplex.review.messages import read_messages
from rasa_toplex.runtime.model import Model, load

logger = logging.getLogger(__name__)


def score_model(path: Path, examples: Sequence[Example], *, live_examples: bool) -> Fold:
    with read_model_files(path) as folder, _loaded(folder, None if live_examples else []) as model:
        trained = frozenset(e.text for e in compress(examples, were_seen(examples, folder)))
        return replace(_scored(model, examples, examples), trained=trained)


def cross_validate(path: Path, corpus: Corpus, count: int) -> Iterator[Fold]:
    """Each fold's model has all the lookup tables, and the live examples that it is not tested on.

    It is scored as exported.
    """
    options = read_artifact(path).manifest.options
    parts = splits.folds(corpus.examples, count, options.random_seed)
    with closing(LiveExamples(options, lambda _: None)) as sources:
        sources.refresh()
        live = sources.current

    from rasa_toplex.training.train import train

    for number, (training, test) in enumerate(parts, start=1):
        logger.info("Fold %d of %d", number, count)
        held_out = {text_key(example.text) for example in test}
        others = [example for example in live if text_key(example.text) not in held_out]
        with (
            TemporaryDirectory(prefix="toplex-fold-") as scratch,
            patch.dict(os.environ, XDG_STATE_HOME=scratch),  # no copy of the file is left behind
            splits.example_files(others) as files,
        ):
            folder = Path(scratch) / "model"
            train(splits.training_corpus(corpus, training), options, folder)
            with _loaded(folder, files) as model:
                yield _scored(model, test, corpus.examples)


def compare_on_messages(path: Path, old_path: Path, addresses: Sequence[str]) -> Differences:
    counts = Counter(text for address in addresses for text in read_messages(address))
    with _loaded(old_path, []) as old, _loaded(path, []) as new:
        found = find_differences(counts, old.parse_batch(counts), new.parse_batch(counts))
    return Differences(str(path), str(old_path), counts.total(), found)


@contextmanager
def _loaded(path: Path, example_sources: Sequence[str] | None) -> Iterator[Model]:
    """None stands for the model's own sources, which the environment may replace."""
    with patch.dict(os.environ):
        if example_sources is not None:
            os.environ.pop("TOPLEX_EXAMPLE_SOURCES", None)
        model = load(path, example_sources=example_sources)
    with closing(model):
        model.lexicon.refresh()  # loading does not wait for a large source
        model.examples.refresh()
        yield model


def _scored(model: Model, examples: Sequence[Example], labelled: Sequence[Example]) -> Fold:
    """`labelled` are all the examples at hand, which give each other a second opinion."""
    rows = compare_all(examples, model.parse_batch([example.text for example in examples]))
    live = {text_key(example.text) for example in model.examples.current}
    opinions = _opinions(model, labelled) if model.learns_live else {}
    return Fold(
        rows,
        model.intents,
        live=frozenset(example.text for example in examples if text_key(example.text) in live),
        opinions={example: opinions[example] for example in examples if example in opinions},
    )


def _opinions(model: Model, examples: Sequence[Example]) -> dict[Example, Opinion]:
    distinct = list(dict.fromkeys(examples))  # or a repeat would vouch for its twin
    labels = [example.full_intent for example in distinct]
    embeddings = model.embed(example.text for example in distinct)
    names, probabilities = model.classifier.held_out(embeddings, labels)
    columns = {name: column for column, name in enumerate(names)}
    return {
        example: Opinion(names[row.argmax()], float(row.max()), float(row[columns[label]]))
        for example, label, row in zip(distinct, labels, probabilities, strict=True)
    }
