"""toplex evaluate: score a model, cross-validate its options, or set it beside an old one."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from rasa_toplex.cli.settings import PATH
from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.reading import holds_examples, read_corpus
from rasa_toplex.errors import DataError, OptionError


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", nargs=-1, required=True)
@click.option("--out", type=PATH, metavar="DIR", help="Write results.json and report.html here.")
@click.option(
    "--folds",
    type=click.IntRange(min=2),
    metavar="N",
    help="Cross-validate: train N models with MODEL's options.",
)
@click.option(
    "--against",
    type=PATH,
    metavar="OLD_MODEL",
    help="List what broke and what was mended, and fail if MODEL is significantly worse.",
)
@click.option(
    "--fail-under",
    metavar="KEY=VALUE",
    multiple=True,
    help="Fail if a score is below a floor, as in intent_accuracy=90; repeatable.",
)
def evaluate(
    model: Path,
    data: tuple[str, ...],
    out: Path | None,
    folds: int | None,
    against: Path | None,
    fail_under: tuple[str, ...],
) -> None:
    """Score a model, and show its mistakes and the fallback threshold that suits it.

    MODEL is a model folder or a Rasa archive, and DATA files or folders of labelled examples. With
    --against, DATA may be lists of messages with no labels, on which the two models are compared.
    """
    from rich.console import Console

    from rasa_toplex.cli import scoring
    from rasa_toplex.evaluation.differences import Differences
    from rasa_toplex.evaluation.gate import read_floors
    from rasa_toplex.evaluation.report import Report, build_report
    from rasa_toplex.evaluation.terminal import print_differences, print_report

    floors = read_floors(fail_under)
    if folds and against:
        raise OptionError("--against compares two models, and --folds trains others. Give one.")
    if out:  # a folder that cannot be made should fail before the long work
        _make_folder(out)
    if against and not _labelled(data):
        if floors:
            raise DataError("--fail-under needs labelled examples, and DATA has none.")
        report: Report | Differences = scoring.compare_on_messages(model, against, data)
    elif folds:
        scored = scoring.cross_validate(model, _read(data), folds)
        report = build_report(str(model), list(scored), floors=floors)
    else:
        examples = _read(data).examples
        score = partial(scoring.score_model, examples=examples, live_examples=not against)
        new, old = score(model), (str(against), score(against)) if against else None
        report = build_report(str(model), [new], old, floors)

    if out:  # before printing, so that a closed pipe loses nothing
        from rasa_toplex.evaluation.saving import save_report

        page = save_report(report, out)
    if isinstance(report, Report):
        print_report(report, Console())
    else:
        print_differences(report, Console())
    if out:
        click.echo(f"The full report is in {page}")
    if isinstance(report, Report) and report.failures:
        sys.exit(1)


def _labelled(data: Sequence[str]) -> bool:
    """YAML is never a list of messages, so a broken file gets the data reader's message."""
    return any(path.suffix in (".yml", ".yaml") or holds_examples(path) for path in map(Path, data))


def _read(data: Sequence[str]) -> Corpus:
    try:
        return read_corpus(data)
    except DataError as error:
        if _labelled(data):
            raise
        raise DataError(f"{error} Messages with no labels need --against OLD_MODEL.") from None


def _make_folder(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise DataError(f"--out takes a folder, but {out} is a file.")
    out.mkdir(parents=True, exist_ok=True)
