"""The report as files: results.json and one self-contained page."""

import json
from pathlib import Path

from rasa_toplex import __version__
from rasa_toplex.data.files import write_text
from rasa_toplex.evaluation import pages, plots, remarks, tables
from rasa_toplex.evaluation.differences import Differences
from rasa_toplex.evaluation.report import Report

FORMAT_VERSION = 1


def save_report(report: Report | Differences, folder: Path) -> Path:
    """Write both files into the folder, and return the page's path."""
    stored = {"format": FORMAT_VERSION, "version": __version__, **report.to_dict()}
    results = json.dumps(stored, ensure_ascii=False, indent=2) + "\n"
    # Half a surrogate pair is not UTF-8, but its backslash form is JSON.
    write_text(folder / "results.json", results.encode(errors="backslashreplace").decode())
    page = folder / "report.html"
    write_text(page, render_page(report))
    return page


def render_page(report: Report | Differences) -> str:
    if isinstance(report, Differences):
        return pages.render("differences.html", report=report, wording=remarks, folder="")
    reliability = None
    if report.threshold is not None:
        plot = plots.reliability_plot(report.reliability, report.threshold)
        reliability = plots.inline_image(plot)
    shared = {"wording": remarks, "folder": report.folder, "tables": tables}
    return pages.render("evaluation.html", report=report, reliability=reliability, **shared)
