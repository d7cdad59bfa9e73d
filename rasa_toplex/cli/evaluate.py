"""toplex evaluate: score a model on labelled examples, or cross-validate its options."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from rasa_toplex.cli.settings import PATH
from rasa_toplex.errors import DataError

if TYPE_CHECKING:
    from rasa_toplex.data.corpus import Corpus, Example
    from rasa_toplex.evaluation.report import Fold
    from rasa_toplex.options import Options

logger = logging.getLogger(__name__)


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", type=PATH, nargs=-1, required=True)
@click.option("--out", type=PATH, metavar="DIR", help="Write results.json and report.html here.")
@click.option(
    "--folds",
    type=click.IntRange(min=2),
    metavar="N",
    help="Cross-validate: train N models with MODEL's options.",
)
def evaluate(model: Path, data: tuple[Path, ...], out: Path | None, folds: int | None) -> None:
    """Score a model, and show its mistakes and the fallback threshold that suits it.

    MODEL is a model folder or a Rasa archive, and DATA files or folders of labelled examples.
    """
    from rich.console import Console

    from rasa_toplex.artifact.archive import read_model_files
    from rasa_toplex.artifact.seen import count_seen
    from rasa_toplex.data.reading import read_corpus
    from rasa_toplex.evaluation.report import build_report
    from rasa_toplex.evaluation.terminal import print_report
    from rasa_toplex.runtime.model import load

    corpus = read_corpus(data)
    if not corpus.examples:
        raise DataError(f"There are no examples to score in {', '.join(map(str, data))}.")
    if out:  # a folder that cannot be made should fail before the long work
        _make_folder(out)
    with read_model_files(model) as folder:
        if folds:
            with closing(load(folder)) as loaded:
                options = loaded.options
            report = build_report(str(model), list(_cross_validate(corpus, options, folds)))
        else:
            scored = _parse_all(folder, corpus.examples)
            report = build_report(str(model), [scored], count_seen(corpus.examples, folder))
    if out:  # before printing, so that a closed pipe loses nothing
        from rasa_toplex.evaluation.saving import save_report

        page = save_report(report, out)
    print_report(report, Console())
    if out:
        click.echo(f"The full report is in {page}")


def _make_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise DataError(f"--out takes a folder, but {out} is a file.")
    out.mkdir(parents=True, exist_ok=True)


def _parse_all(folder: Path, examples: "Sequence[Example]") -> "Fold":
    from rasa_toplex.evaluation.comparison import compare_all
    from rasa_toplex.evaluation.report import Fold
    from rasa_toplex.runtime.model import load

    with closing(load(folder)) as model:
        model.lexicon.refresh()  # loading does not wait for a large source
        parses = model.parse_batch([example.text for example in examples])
        return Fold(compare_all(examples, parses), model.intents)


def _cross_validate(corpus: "Corpus", options: "Options", count: int) -> "Iterator[Fold]":
    """Each fold's model has all the lookup tables, and is scored as exported."""
    from rasa_toplex.evaluation import splits

    parts = splits.folds(corpus.examples, count, options.random_seed)

    from rasa_toplex.training.train import train

    for number, (training, test) in enumerate(parts, start=1):
        logger.info("Fold %d of %d", number, count)
        with TemporaryDirectory(prefix="toplex-fold-") as scratch:
            folder = Path(scratch) / "model"
            train(splits.training_corpus(corpus, training), options, folder)
            yield _parse_all(folder, test)
