"""How figures are named and written, in the terminal and on the page."""

from collections.abc import Sequence

from rasa_toplex.benchmarks.summary import Figure, Result

_HEADINGS = {
    "entity_overlap_f1": "Entity F1, paper's rule",
    "entity_f1": "Entity F1, exact span",
    "calibration_error": "Calibration error, %",
    "intent_errors": "Intent errors, % of DIET's",
    "entity_errors": "Entity errors, % of DIET's",
    "response_accuracy": "Right FAQ answers, %",
    "response_errors": "Wrong answers, % of DIET's",
    "answer_accuracy": "Right, %",
    "best_correlation": "Best Matthews' correlation",
    "confident_accuracy": "Right at threshold 0.5",
    "confident_out_of_scope_recall": "Out of scope stopped at 0.5",
    "taught_share": "Taught rows right, %",
    "mended_share": "Other wrong rows mended, %",
    "broken_share": "Right rows broken, %",
    "new_intents_accuracy": "The ten intents' accuracy",
    "other_intents_accuracy": "The others' accuracy",
    "own_value_share": "Its own entry, %",
    "other_value_share": "Another entry, %",
    "miscorrected_share": "Another by a near match, %",
    "candidates_share": "Candidates, %",
    "found_share": "Span found, %",
    "unseen_recall": "Unseen values found, %",
    "rows_judged_right": "Rows with every match right, %",
    "rows_all_listed": "Rows with every slot in the lexicon, %",
    "exact_match_all_listed": "Exact match on those",
    "exact_match_not_all_listed": "Exact match on the rest",
    "tree_match_accuracy": "Matches that the tree gets right, %",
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
    places = 3 if name.endswith("correlation") else 2
    mean = f"{figure.mean:{'+' * (name == 'change')}.{places}f}"
    return mean if figure.deviation is None else f"{mean} ±{figure.deviation:.{places}f}"


def row_label(row: Result) -> str:
    if row.source:
        return f"{', '.join(filter(None, [row.system, row.case]))} (published {row.source[-4:]})"
    folds = f"fold{'s' * (len(row.folds) > 1)} {fold_list(row.folds)}" if row.folds else ""
    seeds = f"{row.seeds} seeds" if row.seeds > 1 else ""
    return ", ".join(filter(None, [row.system, row.case, folds, seeds]))


def fold_list(folds: Sequence[int]) -> str:
    if len(folds) > 2 and list(folds) == list(range(folds[0], folds[-1] + 1)):
        return f"{folds[0]}–{folds[-1]}"
    return ", ".join(map(str, folds))
