"""For toplex evaluate: loading, training and running the models whose answers it judges."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

from rasa_toplex.artifact.archive import read_model_files
from rasa_toplex.artifact.seen import were_seen
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.evaluation import splits
from rasa_toplex.evaluation.comparison import compare_all
from rasa_toplex.evaluation.differences import Differences, find_differences
from rasa_toplex.evaluation.report import Fold
from rasa_toplex.review.messages import read_messages
from rasa_toplex.runtime.model import Model, load

logger = logging.getLogger(__name__)


@contextmanager
def _loaded(path: Path, example_sources: Sequence[str] | None) -> Iterator[Model]:
    with closing(load(path, example_sources=example_sources)) as model:
        model.lexicon.refresh()  # loading does not wait for a large source
        yield model


def score_model(
    path: Path,
    examples: Sequence[Example],
    example_sources: Sequence[str] | None,
    labelled: Sequence[Example] = (),
) -> Fold:
    with read_model_files(path) as folder, _loaded(folder, example_sources) as model:
        rows = compare_all(examples, model.parse_batch([example.text for example in examples]))
        trained = frozenset(e.text for e in compress(examples, were_seen(examples, folder)))
        return Fold(rows, model.intents, trained)


def cross_validate(path: Path, corpus: Corpus, count: int) -> Iterator[Fold]:
    """Each fold's model has all the lookup tables, and is scored as exported."""
    with _loaded(path, None) as model:
        options = replace(model.options, example_sources=())
    parts = splits.folds(corpus.examples, count, options.random_seed)

    from rasa_toplex.training.train import train

    for number, (training, test) in enumerate(parts, start=1):
        logger.info("Fold %d of %d", number, count)
        with TemporaryDirectory(prefix="toplex-fold-") as scratch:
            folder = Path(scratch) / "model"
            train(splits.training_corpus(corpus, training), options, folder)
            yield replace(score_model(folder, test, None), trained=frozenset())


def compare_on_messages(path: Path, old_path: Path, addresses: Sequence[str]) -> Differences:
    counts = Counter(text for address in addresses for text in read_messages(address))
    with _loaded(old_path, []) as old, _loaded(path, []) as new:
        found = find_differences(counts, old.parse_batch(counts), new.parse_batch(counts))
    return Differences(str(path), str(old_path), counts.total(), found)
