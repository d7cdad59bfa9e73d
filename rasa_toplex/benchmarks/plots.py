"""The report's plots. Each is None where its table has nothing to show."""

from itertools import cycle
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from rasa_toplex.benchmarks.columns import heading, row_label
from rasa_toplex.benchmarks.summary import Result, Table
from rasa_toplex.evaluation.plots import COLOURS, GREY, new_plot, plain_label

_WIDTH = 11.0
_LONGEST_LABEL = 64


def scores_plot(table: Table) -> Figure | None:
    """A dot for each mean, with a line for the deviation over folds."""
    scores, rows = table.scores[:4], table.rows
    if not scores or len(rows) < 2:
        return None
    figure, panels = _panels(len(scores), 1.3 + 0.34 * len(rows))
    colours = _colours(table)
    for axes, score in zip(panels, scores, strict=True):
        for place, row in enumerate(rows):
            if found := row.figures.get(score):
                colour = GREY if row.source else colours[row.system]
                face = "white" if row.source else colour
                axes.errorbar(found.mean, place, None, found.deviation, "o", c=colour, mfc=face)
                end = found.mean + (found.deviation or 0), place
                axes.annotate(f"{found.mean:.2f}", end, (7, -3), textcoords="offset points", size=9)
        axes.set_title(heading(score), size=11)
        axes.margins(x=0.3)
    panels[0].set_yticks(range(len(rows)), [_label(row) for row in rows])
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
    figure.suptitle(plain_label(table.title), weight="bold")
    if table.published:
        dots = [Line2D([], [], marker="o", ls="", c=GREY, mfc=face) for face in (GREY, "white")]
        figure.legend(dots, ["measured", "published"], loc="upper left", ncol=2, frameon=False)
    return figure


def cost_plot(table: Table) -> Figure | None:
    """The best corner is the upper left one."""
    costs = [name for name in ("train_seconds", "median_ms") if name in table.columns]
    if not table.scores or not costs:
        return None
    score = "combined_f1" if "combined_f1" in table.scores else table.scores[0]
    case = table.measured[-1].case  # the pooled rows, where there are any
    rows = [row for row in table.measured if row.case == case and score in row.figures]
    if len(rows) < 2:
        return None
    figure, panels = _panels(len(costs), 3.6)
    colours = _colours(table)
    for axes, cost in zip(panels, costs, strict=True):
        for row in rows:
            mean, deviation = row.figures[score]
            at = row.figures[cost].mean
            axes.errorbar(at, mean, deviation, fmt="o", c=colours[row.system], label=_label(row))
        axes.set(xscale="log", xlabel=heading(cost))
        axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_formatter=NullFormatter())
        axes.xaxis.set_major_formatter("{x:g}")
        low, high = axes.get_xlim()
        axes.set_xlim(low / 1.6, high * 1.6)
    panels[0].set_ylabel(heading(score))
    _legend(panels[-1])
    return figure


def scenario_plot(table: Table) -> Figure | None:
    rows = [row for row in table.measured if any(record.scenarios for record in row.records)]
    names = sorted({name for row in rows for record in row.records for name in record.scenarios})
    if not names:
        return None
    figure, panels = _panels(2, 1.0 + 0.26 * len(names))
    colours = _colours(table)
    for axes, score in zip(panels, ("intent_f1", "entity_overlap_f1"), strict=True):
        for row in rows:
            means = [_scenario_mean(row, name, score) for name in names]
            axes.plot(means, range(len(names)), "o", c=colours[row.system], label=_label(row))
        axes.set_title(heading(score), size=11)
    panels[0].set_yticks(range(len(names)), map(plain_label, names))
    panels[0].invert_yaxis()
    _legend(panels[-1])
    return figure


def errors_plot(table: Table) -> Figure | None:
    """The first row's commonest errors, and how often the others of its case make them."""
    case = table.measured[0].case
    rows = [row for row in table.measured if row.case == case and row.errors]
    if not rows:
        return None
    errors = [error for error, _ in rows[0].errors.most_common(15)]
    figure, [axes] = _panels(1, 1.0 + 0.26 * len(errors))
    colours = _colours(table)
    for row in rows:
        counts, scored = row.errors, sum(record.facts["rows"] for record in row.records)
        rates = [1000 * counts[error] / scored for error in errors]
        axes.plot(rates, range(len(errors)), "o", c=colours[row.system], label=_label(row))
    axes.set_yticks(range(len(errors)), map(_short, errors))
    axes.set(xlabel="errors in 1,000 messages", xlim=(0, None))
    axes.invert_yaxis()
    _legend(axes)
    return figure


def _panels(count: int, height: float) -> tuple[Figure, list[Axes]]:
    """Axes side by side, in the pages' style, that share their vertical axis."""
    figure, first = new_plot(_WIDTH, height)
    grid = figure.add_gridspec(1, count)
    first.set_subplotspec(grid[0])
    others = [figure.add_subplot(grid[i], sharey=first, axisbelow=True) for i in range(1, count)]
    for axes in others:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color=first.get_xgridlines()[0].get_color())
        axes.tick_params(labelleft=False)
    return figure, [first, *others]


def _scenario_mean(row: Result, scenario: str, score: str) -> float:
    folds = [record.scenarios.get(scenario, {}) for record in row.records]
    return fmean([fold[score] for fold in folds if score in fold] or [float("nan")])


def _colours(table: Table) -> dict[str, str]:
    systems = dict.fromkeys(row.system for row in table.measured)
    return dict(zip(systems, cycle(COLOURS), strict=False))


def _label(row: Result) -> str:
    return _short(row_label(row))


def _short(text: str) -> str:
    half = _LONGEST_LABEL // 2
    return plain_label(text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[-half:]}")


def _legend(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
