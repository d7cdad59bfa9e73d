"""toplex bench: measure us and other systems on the same rows."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rasa_toplex.cli.settings import Settings, read_settings

if TYPE_CHECKING:
    from rasa_toplex.benchmarks.records import Record

_NAMES = (
    "nlubm, ablations, top, topv2, huric, mixsnips, clinc, small, lexicon, compare or speed; "
    "report only redraws what --out holds."
)


def _list_option(description: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="A,B", help=description, show_default=False)


def _count_option(description: str) -> typer.models.OptionInfo:
    return typer.Option(min=1, metavar="N", help=description)


def bench(
    experiment: Annotated[str, typer.Argument(help=_NAMES)],
    out: Annotated[Path, typer.Option(help="Models, predictions and the report add up here.")],
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[DATA]...", help="For compare: your NLU data.")
    ] = None,
    systems: Annotated[
        str, _list_option("hermit, top, rasa, rasa-light, rasa:CONFIG, dialogflow, luis, clu...")
    ] = "",
    folds: Annotated[str, _list_option("Only these folds.")] = "",
    parts: Annotated[str, _list_option("Only these parts of the experiment.")] = "",
    data: Annotated[str, _list_option("Only these data sets.")] = "",
    settings: Settings = None,
    variants: Annotated[bool, typer.Option("--variants", help="Add the variants.")] = False,
    validation: Annotated[
        bool, typer.Option("--validation", help="Score validation rows, not test rows.")
    ] = False,
    torch: Annotated[
        bool, typer.Option("--torch", help="Also score our networks before their export.")
    ] = False,
    rows: Annotated[int | None, _count_option("Train on a fixed sample of rows.")] = None,
    test_rows: Annotated[int | None, _count_option("Score a fixed sample of rows.")] = None,
    language: Annotated[str, typer.Option(help="For Rasa's built-in pipelines.")] = "en",
    keep_models: Annotated[
        bool, typer.Option("--keep-models", help="Reuse models that older code trained.")
    ] = False,
    export: Annotated[
        bool, typer.Option("--export", help="Only write the services' upload files.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Let a client replace what it did not create.")
    ] = False,
    seconds: Annotated[int | None, _count_option("For speed: the length of a load.")] = None,
    entries: Annotated[int, _count_option("For speed: the largest lexicon.")] = 1_000_000,
) -> None:
    """Run a benchmark, and write results.json and report.html."""
    from rasa_toplex.benchmarks import runner
    from rasa_toplex.benchmarks.experiments import EXPERIMENTS
    from rasa_toplex.benchmarks.rasa_system import regexes_in
    from rasa_toplex.benchmarks.system import BenchmarkError
    from rasa_toplex.benchmarks.systems import Setup

    runner.check_names("experiment", [experiment], [*EXPERIMENTS, "speed", "report"])
    if bool(paths) != (experiment == "compare"):
        raise BenchmarkError(
            "Your own data goes with compare, which needs it: toplex bench compare DATA --out DIR."
        )
    if export and experiment not in EXPERIMENTS:
        raise BenchmarkError(f"'{experiment}' has nothing to export. Try nlubm.")
    plan = runner.Plan(
        out,
        systems=_items(systems),
        parts=_items(parts),
        data=_items(data),
        folds=_items(folds),
        setup=Setup(read_settings(settings), language, regexes_in(paths or []), overwrite),
        own_data=paths or [],
        variants=variants,
        validation=validation,
        rows=rows,
        test_rows=test_rows,
        torch=torch,
        keep_models=keep_models,
    )
    if export:
        for path in runner.export(EXPERIMENTS[experiment], plan):
            typer.echo(f"Wrote {path}")
    elif experiment == "report":
        _report(out, None)
    elif experiment == "speed":
        from rasa_toplex.benchmarks.speed import parts as speed

        _keep(speed.run(plan, seconds, entries), out)
    else:
        _keep(runner.run(EXPERIMENTS[experiment], plan), out)


def _items(written: str) -> list[str]:
    return list(dict.fromkeys(item.strip() for item in written.split(",") if item.strip()))


def _keep(records: Iterable["Record"], out: Path) -> None:
    """Store each result as it comes. A run that stops early still reports what it has."""
    from rasa_toplex.benchmarks.report import one_line

    titles = set()
    try:
        for record in records:
            record.save(out)
            titles.add(record.table)
            typer.echo(one_line(record), err=True)
    finally:
        if titles:
            _report(out, titles)


def _report(out: Path, titles: set[str] | None) -> None:
    from rasa_toplex.benchmarks.report import print_tables, write_report

    print_tables(table for table in write_report(out) if titles is None or table.title in titles)
    typer.echo(f"Wrote {out / 'results.json'} and {out / 'report.html'}")
