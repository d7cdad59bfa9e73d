import json
import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

from rasa_toplex.benchmarks.columns import row_label
from rasa_toplex.benchmarks.experiments import EXPERIMENTS
from rasa_toplex.benchmarks.plan import Plan
from rasa_toplex.benchmarks.records import Record, read_records
from rasa_toplex.benchmarks.report import print_tables, write_report
from rasa_toplex.benchmarks.summary import summarise
from rasa_toplex.benchmarks.system import BenchmarkError


def record(experiment, system, figures, **more):
    part = EXPERIMENTS[experiment][0]
    return Record(part.name, part.title, part.note, part.columns, system, figures, **more)


def test_means_deviations_and_wilcoxon_by_hand():
    ours = [record("nlubm", "hermit", {"intent_f1": 90 + f}, fold=f) for f in range(1, 7)]
    theirs = [record("nlubm", "rasa-light", {"intent_f1": 90}, fold=f) for f in range(1, 8)]
    (table,) = summarise(theirs + ours)
    assert table.measured[0].figures["intent_f1"] == pytest.approx((93.5, 3.5**0.5))
    # Six gaps of one sign: two of the 64 ways to sign them are as extreme.
    assert table.tests == [("hermit", "rasa-light", "intent_f1", 6, 3.5, pytest.approx(2 / 64))]
    assert "different folds" in table.warnings[0]
    published = {row.system: row.figures["intent_f1"] for row in table.published}
    assert published["Watson"] == (88.24, 0.70)


def test_errors_are_pooled_with_equal_weight_against_diets():
    scores = {("hermit", "a"): 96, ("hermit", "b"): 90, ("rasa", "a"): 80, ("rasa", "b"): 50}
    scores["top", "a"] = 95
    (table,) = summarise(
        record("small", system, {"intent_accuracy": score}, case=case)
        for (system, case), score in scores.items()
    )
    errors = {(row.system, row.case): row.figures["intent_errors"].mean for row in table.measured}
    assert errors["top", "a"] == 25
    assert errors["hermit", "pooled over 2 sets"] == pytest.approx(100 * (4 + 10) / (20 + 50))
    assert ("top", "pooled over 2 sets") not in errors


def test_seeds_are_averaged_and_never_taken_for_folds(tmp_path):
    for system, repeat in product(("hermit", "top"), range(5)):
        figures = {"intent_f1": 80 + repeat + (system == "top")}
        record("nlubm", system, figures, fold=1, repeat=repeat).save(tmp_path)
    (table,) = summarise(read_records(tmp_path))
    assert table.measured[0].figures["intent_f1"].mean == 82 and not table.tests
    assert row_label(table.measured[0]) == "hermit, fold 1, 5 seeds"


def test_shares_of_rows_are_pooled_by_row():
    figures = [{"mended_share": 50, "mended_share_rows": 2}, {"mended_share_rows": 0}]
    figures.append({"mended_share": 0, "mended_share_rows": 8})
    (table,) = summarise(record("live", "top", f, case=f"{n}: x") for n, f in enumerate(figures))
    pooled = table.measured[-1]
    assert (pooled.case, pooled.figures["mended_share"].mean) == ("pooled over 3 sets: x", 10)


def test_published_figures_stand_only_beside_the_published_rows():
    whole = record("nlubm", "hermit", {"intent_f1": 90})
    tables = summarise([whole, replace(whole, table=Plan(Path(), rows=300).title(whole.table))])
    assert [bool(table.published) for table in tables] == [True, False]


def test_the_report_is_whole_marks_stand_ins_and_keeps_labels_as_text(tmp_path, capsys):
    label = "<img src=x>[bold]$x^$"
    figures = {"intent_f1": 90, "train_seconds": 60, "median_ms": 2}
    details = {"scenarios": {label: figures}, "errors": {label: 3}, "facts": {"rows": 9}}
    for system in (label, "luis"):
        record("nlubm", system, figures, fold=1, stand_in=system == "luis", **details).save(
            tmp_path
        )
    print_tables(write_report(tmp_path))

    page, terminal = (tmp_path / "report.html").read_text(), capsys.readouterr().out
    assert "&lt;img src=x&gt;" in page and label in terminal
    assert [source[:5] for source in re.findall(r'<img src="?([^ ]*)', page)] == ["data:"] * 4
    assert (tmp_path / "scores.png").read_bytes().startswith(b"\x89PNG")
    (results,) = json.loads((tmp_path / "results.json").read_text())["tables"]
    assert [row["system"] for row in results["measured"]] == [label, "luis (stand-in)"]
    assert all(row["source"] for row in results["published"])
    assert all(
        "luis (stand-in)" in shown and "published 2019" in shown for shown in (page, terminal)
    )


def test_costs_from_a_gpu_or_another_machine_are_marked():
    ours = record("nlubm", "hermit", {"intent_f1": 90}, facts={"device": "cuda"}, machine="large")
    theirs = record("nlubm", "rasa", {"intent_f1": 80}, machine="small")
    (both,), (alone,) = summarise([ours, theirs]), summarise([theirs])
    assert "hermit was trained on a GPU" in both.warnings[0]
    assert "different machines" in both.warnings[1]
    assert not alone.warnings


def test_results_add_up_and_a_repeat_replaces(tmp_path):
    for fold, score in [(1, 10), (2, 20), (1, 30)]:
        record("nlubm", "hermit", {"intent_f1": score}, fold=fold).save(tmp_path)
    assert sorted(r.figures["intent_f1"] for r in read_records(tmp_path)) == [20, 30]
    (tmp_path / "records" / "new.json").write_text('{"format": 99}')
    with pytest.raises(BenchmarkError, match=r"new\.json.*another version"):
        read_records(tmp_path)
