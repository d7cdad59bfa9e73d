"""How figures are named and written, in the terminal and on the page."""

from collections.abc import Sequence

from rasa_toplex.benchmarks.summary import Figure, Row

_HEADINGS = {
    "entity_overlap_f1": "Entity F1, paper's rule",
    "entity_f1": "Entity F1, exact span",
    "calibration_error": "Calibration error, %",
    "intent_errors": "Intent errors, % of DIET's",
    "entity_errors": "Entity errors, % of DIET's",
    "unseen_recall": "Unseen values found, %",
    "errors_removed": "Errors removed, %",
    "tree_labelled_f1": "Tree-labelled F1",
    "in_scope_accuracy": "In-scope accuracy",
    "out_of_scope_recall": "Out-of-scope recall",
    "train_seconds": "Training, s",
    "projected_seconds": "100 epochs projected, s",
    "fixed_seconds": "Fixed cost, s",
    "epoch_seconds": "An epoch, s",
    "median_ms": "Median parse, ms",
    "p99_ms": "99th percentile, ms",
    "per_second": "Parses a second",
    "network_share": "In the ONNX pass, %",
    "times_diet": "Times as fast as DIET",
    "times_none": "Median, times that with none",
    "added_seconds": "One more entry live, s",
}


def heading(name: str) -> str:
    words = name.replace("_seconds", ", s").replace("_mb", ", MB").replace("_", " ")
    return _HEADINGS.get(name) or words.capitalize().replace(", mb", ", MB").replace("f1", "F1")


def cell(name: str, figure: Figure | None) -> str:
    if figure is None:
        return "–"
    if name.endswith(("_seconds", "_mb", "_ms", "_values", "per_second", "requests")):
        return f"{figure.mean:,.0f}" if abs(figure.mean) >= 100 else f"{figure.mean:.3g}"
    mean = f"{figure.mean:+.2f}" if name == "change" else f"{figure.mean:.2f}"
    return mean if figure.deviation is None else f"{mean} ±{figure.deviation:.2f}"


def row_label(row: Row) -> str:
    if row.source:
        return f"{', '.join(filter(None, [row.system, row.case]))} (published {row.source[-4:]})"
    folds = f"fold{'s' * (len(row.folds) > 1)} {fold_list(row.folds)}" if row.folds else ""
    return ", ".join(filter(None, [row.system, row.case, folds]))


def fold_list(folds: Sequence[int]) -> str:
    if len(folds) > 2 and list(folds) == list(range(folds[0], folds[-1] + 1)):
        return f"{folds[0]}–{folds[-1]}"
    return ", ".join(map(str, folds))
