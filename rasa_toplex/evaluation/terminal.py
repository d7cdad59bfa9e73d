"""The report in a terminal. Users' text goes in as `Text`, in which rich reads no markup."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from rasa_toplex.evaluation import tables
from rasa_toplex.evaluation.mistakes import Conflict, Mistake, Suspect
from rasa_toplex.evaluation.report import Report
from rasa_toplex.evaluation.text import counted, printable

LABELS_SHOWN = 30
EXAMPLES_SHOWN = 8


def print_report(report: Report, console: Console) -> None:
    """The details come first, so that the main figures and the notes stay on the screen."""
    scores = report.scores
    _table(console, "Intents, weakest first", tables.label_table("Intent", scores.by_intent))
    _table(console, "Entities, weakest first", tables.label_table("Entity", scores.by_entity))
    _table(console, "Commonest confusions", tables.confusion_table(report), EXAMPLES_SHOWN)
    _examples(console, report, "Wrong examples, worst first", report.mistakes)
    _examples(console, report, "Examples that look mislabelled", report.suspects)
    _examples(console, report, "Texts that are labelled in two ways", report.conflicts)
    if report.threshold is not None:
        title = f"Recommended fallback threshold: {report.threshold:.2f}"
        _table(console, title, tables.threshold_table(report))
    folds = f", in {len(report.fold_scores)} folds" if report.fold_scores else ""
    _table(console, f"{counted(report.examples, 'example')}{folds}", tables.tally_table(report))
    _table(console, "Whole examples", tables.share_table(report))
    for note in report.notes:
        console.print(Text.assemble(("Note: ", "bold yellow"), printable(note)))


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
    console: Console, report: Report, title: str, found: Sequence[Mistake | Suspect | Conflict]
) -> None:
    if not found:
        return
    _heading(console, title, len(found), EXAMPLES_SHOWN)
    for item in found[:EXAMPLES_SHOWN]:
        origin = "" if isinstance(item, Conflict) else report.short_origin(item.origin)
        line = Text.assemble(" ", printable(item.text), "  ", (printable(origin), "dim"))
        console.print(line, soft_wrap=True)
        for detail in _details(report, item):
            console.print(Text(f"    {printable(detail)}", "cyan"), soft_wrap=True)
    console.print()


def _details(report: Report, item: Mistake | Suspect | Conflict) -> Iterator[str]:
    if isinstance(item, Conflict):
        for reading in item.readings:
            yield f"{reading.tree}  {report.short_origin(reading.origin)}"
    elif isinstance(item, Suspect):
        doubt = f'"{item.words}" is unmarked' if item.words else f"labelled {item.intent}"
        yield f"{doubt}, but looks like {item.suggested} ({item.confidence:.2f})"
    else:
        if item.predicted_intent:
            yield f"{item.intent} taken for {item.predicted_intent} ({item.confidence:.2f})"
        for fault in item.faults:
            yield f'{fault.entity} "{fault.text}": {fault.problem}'
        if item.tree:
            yield f"labelled {item.tree}"
            yield f"parsed   {item.predicted_tree}"
