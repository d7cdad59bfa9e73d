"""Plots for the pages. No window opens, and matplotlib's global settings stay as they were."""

import base64
import io
import warnings
from collections.abc import Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rasa_toplex.evaluation.confidence import BIN_COUNT, Bin
from rasa_toplex.evaluation.text import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
GREY = "#6b7480"


def new_plot(width: float = 6.4, height: float = 4.0) -> tuple[Figure, Axes]:
    """One pair of axes in the pages' style. Sizes are in inches."""
    figure = Figure(figsize=(width, height), constrained_layout=True)
    axes = figure.add_subplot()
    for side in ("top", "right"):
        axes.spines[side].set_visible(False)
    axes.set_prop_cycle(color=COLOURS)
    axes.grid(color="#e6e9ed")
    axes.set_axisbelow(True)
    return figure, axes


def plain_label(text: str) -> str:
    """A user's label, which matplotlib must not read as a formula."""
    return printable(text).replace("$", r"\$")


def inline_image(figure: Figure) -> str:
    """A `data:` address for an <img>. Text stays text, so the browser's fonts draw any script."""
    drawing = io.BytesIO()
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "toplex"})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    # Matplotlib 3.5 quotes the generic name, which browsers then take for a missing font.
    svg = drawing.getvalue().replace(b"'sans-serif'", b"sans-serif")
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def reliability_plot(bins: Sequence[Bin], threshold: float) -> Figure:
    """Accuracy against confidence, with the number of examples at the foot of each bar."""
    figure, axes = new_plot(6.0, 4.2)
    middles = [part.lowest + 0.5 / BIN_COUNT for part in bins]
    axes.bar(
        middles,
        [100 * part.accuracy for part in bins],
        width=0.9 / BIN_COUNT,
        color=COLOURS[5],
    )
    for middle, part in zip(middles, bins, strict=True):
        axes.text(middle, 2, f"{part.examples:,}", fontsize=8, horizontalalignment="center")
    axes.plot([0, 1], [0, 100], color=GREY, linestyle="--", label="perfect calibration")
    # The line starts above the numbers.
    axes.axvline(threshold, ymin=0.07, color=COLOURS[1], label=f"threshold {threshold:.2f}")
    axes.set(xlim=(0, 1), ylim=(0, 100), xlabel="confidence", ylabel="right intents, %")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncol=2, frameon=False)
    return figure
