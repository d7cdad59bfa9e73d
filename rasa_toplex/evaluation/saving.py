"""The report as files: results.json and one self-contained page."""

import json
from pathlib import Path

from rasa_toplex.data.files import write_text
from rasa_toplex.evaluation import pages, plots, tables
from rasa_toplex.evaluation.report import Report


def save_report(report: Report, folder: Path) -> Path:
    """Write both files into the folder, and return the page's path."""
    results = json.dumps(report.to_dict(), ensure_ascii=False, indent=2) + "\n"
    # Half a surrogate pair is not UTF-8, but its backslash form is JSON.
    write_text(folder / "results.json", results.encode(errors="backslashreplace").decode())
    page = folder / "report.html"
    write_text(page, render_page(report))
    return page


def render_page(report: Report) -> str:
    reliability = None
    if report.threshold is not None:
        plot = plots.reliability_plot(report.reliability, report.threshold)
        reliability = plots.inline_image(plot)
    return pages.render("evaluation.html", report=report, tables=tables, reliability=reliability)
