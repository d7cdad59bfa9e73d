"""results.json, report.html and the terminal's tables, from all the records in a folder."""

import json
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table as TerminalTable
from rich.text import Text

from rasa_toplex.benchmarks import plots
from rasa_toplex.benchmarks.columns import cell, fold_list, heading, row_label
from rasa_toplex.benchmarks.records import FORMAT, Record, read_records
from rasa_toplex.benchmarks.summary import Figure, Result, Table, is_score, summarise
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.data.files import write_text
from rasa_toplex.evaluation.pages import render
from rasa_toplex.evaluation.plots import inline_image
from rasa_toplex.evaluation.text import printable

_PLOTS = {
    "Scores": plots.scores_plot,
    "Accuracy against cost": plots.cost_plot,
    "Each scenario": plots.scenario_plot,
    "The commonest errors": plots.errors_plot,
}


def write_report(out: Path) -> list[Table]:
    records = read_records(out)
    if not records:
        raise BenchmarkError(f"{out} holds no results. Run a benchmark with --out {out} first.")
    tables = summarise(records)
    results = {"format": FORMAT, "tables": [_table_data(table) for table in tables]}
    write_text(out / "results.json", json.dumps(results, indent=1, ensure_ascii=False) + "\n")
    sections = [
        (table, {name: figure for name, plot in _PLOTS.items() if (figure := plot(table))})
        for table in tables
    ]
    if main := next((drawn["Scores"] for _, drawn in sections if "Scores" in drawn), None):
        main.savefig(out / "scores.png", dpi=130, facecolor="white")
    page = render(
        "report.html",
        "rasa_toplex.benchmarks",
        sections=sections,
        machines=sorted({record.machine for record in records}),
        days=sorted({record.day for record in records}),
        helpers=(inline_image, heading, cell, fold_list, _best, _in_detail, _fold_rows),
    )
    write_text(out / "report.html", page)
    return tables


def one_line(record: Record) -> str:
    """A result while the run goes on."""
    shown = [name for name in record.columns if name in record.figures][:4]
    figures = (f"{name} {cell(name, Figure(record.figures[name]))}" for name in shown)
    return printable(f"  {' '.join([record.system, record.case]).strip()}: {', '.join(figures)}")


def print_tables(tables: Iterable[Table]) -> None:
    console = Console(width=None if sys.stdout.isatty() else 160)
    for table in tables:
        # Scores and costs side by side would not fit a terminal.
        costs = [name for name in table.columns if name.endswith(("_seconds", "_ms", "_mb"))]
        groups = [[name for name in table.columns if name not in costs], costs]
        console.print(Text(f"\n{printable(table.title)}", style="bold"))
        for columns in groups if table.scores else [table.columns]:
            if columns:
                console.print(_terminal_table(table, columns))
        for test in table.tests:
            names = f"{test.first} less {test.second}, {heading(test.figure)}"
            line = f"{names}: {test.difference:+.2f}, Wilcoxon p = {test.p_value:.3f}"
            console.print(Text(printable(line)))
        for warning in table.warnings:
            console.print(Text(printable(warning), style="yellow"))


def _terminal_table(table: Table, columns: list[str]) -> TerminalTable:
    drawn = TerminalTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    drawn.add_column("System", overflow="fold")
    for name in columns:
        drawn.add_column(heading(name), justify="right", overflow="fold")
    for row in table.rows:
        if any(name in row.figures for name in columns):
            cells = (cell(name, row.figures.get(name)) for name in columns)
            drawn.add_row(
                Text(printable(row_label(row))), *cells, style="dim" if row.source else None
            )
    return drawn


def _table_data(table: Table) -> dict[str, Any]:
    def row_data(row: Result) -> dict[str, Any]:
        figures = {name: figure._asdict() for name, figure in row.figures.items()}
        rest = {"source": row.source} if row.source else {"runs": list(map(asdict, row.records))}
        return {"system": row.system, "case": row.case, "figures": figures, **rest}

    return {
        **{name: getattr(table, name) for name in ("title", "part", "note", "warnings")},
        "measured": [row_data(row) for row in table.measured],
        "published": [row_data(row) for row in table.published],
        "wilcoxon": [test._asdict() for test in table.tests],
    }


def _best(table: Table, row: Result, name: str) -> bool:
    """Whether a measured row beats all others of its case: a higher score, or a lower cost."""
    is_cost = name.endswith(("_seconds", "_ms", "_mb"))
    if row.source or name not in row.figures or not (is_cost or is_score(name)):
        return False
    sign = -1 if is_cost else 1
    rivals = [
        sign * other.figures[name].mean
        for other in table.measured
        if other is not row and other.case == row.case and name in other.figures
    ]
    return bool(rivals) and sign * row.figures[name].mean > max(rivals)


def _in_detail(table: Table) -> list[str]:
    """The precision and recall behind each F1."""
    levels = [name.removesuffix("_f1") for name in table.columns if name.endswith("_f1")]
    return [f"{level}_{measure}" for level in levels for measure in ("precision", "recall", "f1")]


def _fold_rows(table: Table) -> list[Result]:
    rows = [own for row in table.measured for own in row.by_fold().values()]
    has_means = any(len(row.folds) > 1 for row in table.measured)
    return sorted(rows, key=lambda row: row.folds) if has_means else []
