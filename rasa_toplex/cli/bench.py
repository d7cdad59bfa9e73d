"""toplex bench: measure us and other systems on the same rows."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rasa_toplex.cli.settings import PATH, read_settings, settings_option

if TYPE_CHECKING:
    from rasa_toplex.benchmarks.records import Record


def _items(_context: click.Context, _option: click.Parameter, written: str) -> list[str]:
    return list(dict.fromkeys(item.strip() for item in written.split(",") if item.strip()))


_list_option = partial(click.option, metavar="A,B", default="", show_default=False, callback=_items)
_count_option = partial(click.option, metavar="N", type=click.IntRange(min=1))
_flag = partial(click.option, is_flag=True)


@click.command()
@click.argument("experiment")
@click.argument("paths", metavar="[DATA]...", type=PATH, nargs=-1)
@click.option("--out", type=PATH, required=True, help="Models and the report add up here.")
@_list_option("--systems", help="hermit, top, rasa, rasa-light, rasa:CONFIG, dialogflow, luis...")
@_list_option("--folds", help="Only these folds.")
@_list_option("--parts", help="Only these parts of the experiment.")
@_list_option("--data", help="Only these data sets.")
@settings_option
@_flag("--variants", help="Add the variants.")
@_flag("--validation", help="Score validation rows, not test rows.")
@_flag("--torch", help="Also score our networks before their export.")
@_count_option("--rows", help="Train on a fixed sample of rows.")
@_count_option("--test-rows", help="Score a fixed sample of rows.")
@_count_option("--seeds", default=1, help="Train our networks with N seeds, and give the mean.")
@click.option("--language", default="en", help="For Rasa's built-in pipelines.")
@_flag("--keep-models", help="Reuse models that older code trained.")
@_flag("--export", help="Only write the services' upload files.")
@_flag("--overwrite", help="Let a client replace what it did not create.")
@_count_option("--seconds", help="For speed: the length of a load.")
@_count_option("--entries", default=1_000_000, help="For speed: the largest lexicon.")
def bench(
    experiment: str,
    paths: tuple[Path, ...],
    out: Path,
    settings: tuple[str, ...],
    language: str,
    export: bool,
    overwrite: bool,
    seconds: int | None,
    entries: int,
    **choices: Any,
) -> None:
    """Run a benchmark, and write results.json and report.html.

    EXPERIMENT is nlubm, ablations, top, topv2, huric, mixsnips, clinc, hint3, banking77, small,
    forms, lexicon, review or speed; faq, typos or live, which also take your NLU data as DATA; or
    compare, which needs it. report only redraws what --out holds.
    """
    from rasa_toplex.benchmarks import runner
    from rasa_toplex.benchmarks.experiments import EXPERIMENTS
    from rasa_toplex.benchmarks.plan import Plan, check_names
    from rasa_toplex.benchmarks.system import BenchmarkError
    from rasa_toplex.benchmarks.systems import Setup

    check_names("experiment", [experiment], [*EXPERIMENTS, "review", "speed", "report"])
    if paths and experiment not in EXPERIMENTS:
        raise BenchmarkError(f"'{experiment}' takes no DATA. Name a public data set with --data.")
    if export and experiment not in EXPERIMENTS:
        raise BenchmarkError(f"'{experiment}' has nothing to export. Try nlubm.")
    setup = Setup(read_settings(settings), language, overwrite)
    plan = Plan(out, setup=setup, own_data=paths, **choices)
    if export:
        for path in runner.export(EXPERIMENTS[experiment], plan):
            click.echo(f"Wrote {path}")
    elif experiment == "report":
        _report(out, None)
    elif experiment == "review":
        from rasa_toplex.benchmarks import review

        _keep(review.run(plan), out)
    elif experiment == "speed":
        from rasa_toplex.benchmarks.speed import parts as speed

        _keep(speed.run(plan, seconds, entries), out)
    else:
        _keep(runner.run(EXPERIMENTS[experiment], plan), out)


def _keep(records: Iterable["Record"], out: Path) -> None:
    """Store each result as it comes. A run that stops early still reports what it has."""
    from rasa_toplex.benchmarks.report import one_line

    titles = set()
    try:
        for record in records:
            record.save(out)
            titles.add(record.table)
            click.echo(one_line(record), err=True)
    finally:
        if titles:
            _report(out, titles)


def _report(out: Path, titles: set[str] | None) -> None:
    from rasa_toplex.benchmarks.report import print_tables, write_report

    print_tables(table for table in write_report(out) if titles is None or table.title in titles)
    click.echo(f"Wrote {out / 'results.json'} and {out / 'report.html'}")
