"""The report in a terminal. Users' text goes in as `Text`, in which rich reads no markup."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from rasa_toplex.evaluation import tables
from rasa_toplex.evaluation.differences import Differences
from rasa_toplex.evaluation.remarks import Listed, remarks, source_of
from rasa_toplex.evaluation.report import Report
from rasa_toplex.evaluation.text import counted, printable

LABELS_SHOWN = 30
EXAMPLES_SHOWN = 8
CHANGES_SHOWN = 50


def print_report(report: Report, console: Console) -> None:
    """The details come first, so that the main figures and the notes stay on the screen."""
    scores = report.scores
    _table(console, "Intents, weakest first", tables.label_table("Intent", scores.by_intent))
    _table(console, "FAQ answers, weakest first", tables.label_table("Answer", scores.by_response))
    _table(console, "Entities, weakest first", tables.label_table("Entity", scores.by_entity))
    _table(console, "Commonest confusions", tables.confusion_table(report), EXAMPLES_SHOWN)
    _examples(console, "Wrong examples, worst first", report.mistakes, report.folder)
    _examples(console, "Examples that look mislabelled", report.suspects, report.folder)
    _examples(console, "Texts that are labelled in two ways", report.conflicts, report.folder)
    title = "Fallback thresholds"
    if report.threshold is not None:
        title = f"Recommended fallback threshold: {report.threshold:.2f}"
    _table(console, title, tables.threshold_table(report))
    folds = f", in {len(report.fold_scores)} folds" if report.fold_scores else ""
    _table(console, f"{counted(report.examples, 'example')}{folds}", tables.tally_table(report))
    _table(console, "Whole examples", tables.share_table(report))
    if changes := report.changes:
        _examples(console, "Mended: the old model's mistakes", changes.mended, report.folder)
        _examples(
            console, "Broke: the new model's mistakes", changes.broke, report.folder, CHANGES_SHOWN
        )
        _table(
            console, f"Beside {printable(changes.model)}", tables.old_and_new_table(report, changes)
        )
        _table(console, "Examples that changed", tables.change_table(changes))
    for note in report.notes:
        console.print(Text.assemble(("Note: ", "bold yellow"), printable(note)))
    if changes and not changes.failures():
        console.print(Text("The new model is not significantly worse.", "bold green"))
    for failure in report.failures:
        console.print(Text.assemble(("Failed: ", "bold red"), failure))


def print_differences(found: Differences, console: Console) -> None:
    _examples(
        console, "Messages that the models read differently", found.differences, limit=CHANGES_SHOWN
    )
    console.print(Text(found.summary(), "bold"))


def _heading(console: Console, title: str, count: int, limit: int) -> None:
    rest = f" ({limit} of {count:,}; --out lists all)" if count > limit else ""
    console.print(Text.assemble((title, "bold"), (rest, "dim")))


def _table(console: Console, title: str, table: tables.Table, limit: int = LABELS_SHOWN) -> None:
    if not table.rows:
        return
    _heading(console, title, len(table.rows), limit)
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, header_style="dim")
    for index, header in enumerate(table.headers):
        is_label = index < table.labels
        drawn.add_column(
            header, justify="left" if is_label else "right", overflow="fold", no_wrap=not is_label
        )
    for index, row in enumerate(table.rows[:limit]):
        style = "bold" if index == table.best else None
        drawn.add_row(*(Text(printable(cell)) for cell in row), style=style)
    console.print(drawn, "")


def _examples(
    console: Console,
    title: str,
    found: Sequence[Listed],
    folder: str = "",
    limit: int = EXAMPLES_SHOWN,
) -> None:
    if not found:
        return
    _heading(console, title, len(found), limit)
    for item in found[:limit]:
        where = printable(source_of(item).removeprefix(folder))
        console.print(
            Text.assemble(" ", printable(item.text), "  ", (where, "dim")), soft_wrap=True
        )
        for remark in remarks(item):
            line = "".join(
                f"  {text.removeprefix(folder)}" if kind == "origin" else text
                for text, kind in remark
            )
            console.print(Text(f"    {printable(line.rstrip())}", "cyan"), soft_wrap=True)
    console.print()
