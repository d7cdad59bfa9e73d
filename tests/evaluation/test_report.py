import base64
import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len

from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.evaluation import plots, tables
from rasa_toplex.evaluation.comparison import compare, compare_all
from rasa_toplex.evaluation.mistakes import Fault, find_mistakes
from rasa_toplex.evaluation.report import Fold, build_report
from rasa_toplex.evaluation.saving import render_page, save_report
from tests.evaluation.cases import Page, answer, faq, gold, parsed, printed

CITY = Node(SLOT, "city", 3, 7)


def report_of(rows, known=None):
    return build_report("model", [Fold(rows, known or {r.example.intent for r in rows})])


def test_confident_wrong_intents_come_first_then_entity_faults():
    mistakes = find_mistakes(
        [
            answer("a", "a", 0.99, "to Rome", [replace(CITY, role="to")], [CITY]),
            answer("a", "a", 0.99, "to Oslo", [CITY], [replace(CITY, label="name")]),
            answer("a", "b", 0.3, "unsure"),
            answer("a", "a", 0.9, "right"),
            answer("a", "b", 0.9, "sure"),
        ]
    )
    assert [mistake.text for mistake in mistakes] == ["sure", "unsure", "to Oslo", "to Rome"]
    assert mistakes[2].faults == [Fault("missed", "city", "Oslo"), Fault("extra", "name", "Oslo")]
    assert mistakes[3].faults == [Fault("role none, not to", "city", "Rome")]
    assert not any(mistake.tree for mistake in mistakes)


def test_a_fault_deep_in_a_tree_shows_both_trees():
    wanted, found = "[IN:go [SL:to [IN:home house ] ] ]", "[IN:go [SL:to [IN:work house ] ] ]"
    [mistake] = find_mistakes([compare(gold(wanted), parsed(found))])
    assert (mistake.tree, mistake.predicted_tree) == (wanted, found)


def test_swapped_roles_and_unresolved_values_are_not_all_right():
    to, sku = replace(CITY, role="to"), replace(CITY, value="SKU-1")
    pairs = [(to, replace(to, role="from")), (sku, CITY), (sku, sku), (CITY, sku)]
    rows = [answer("a", "a", 1, "to Rome", [labelled], [found]) for labelled, found in pairs]
    rows.append(answer("a", "a", 1, "to Rome", [sku], []))
    scores = report_of(rows).scores.to_dict()
    assert [row.all_right for row in rows] == [False, False, True, True, False]
    assert (scores["overall_accuracy"], round(scores["value_accuracy"])) == (40, 33)


def test_faq_answers_are_scored_apart_from_their_intent():
    pairs = [faq("faq/hours", "faq/hours"), faq("faq/hours", "faq/price")]
    report = report_of(compare_all(*zip(*pairs, strict=True)))
    scores = report.scores.to_dict()
    assert (scores["intent_accuracy"], scores["exact_match"]) == (100, 100)
    assert (scores["response_accuracy"], scores["overall_accuracy"]) == (50, 50)
    assert "faq/hours taken for faq/price" in printed(report)
    assert report.to_dict()["responses"]["faq/hours"]["recall"] == 50


def test_a_model_that_leaves_faqs_to_a_selector_is_not_blamed_for_them():
    report = report_of(compare_all(*zip(faq("faq/hours", None), strict=True)))
    assert not report.mistakes and "response_accuracy" not in report.scores.to_dict()
    assert "no FAQ answers" in report.notes[0]


def test_with_no_row_in_scope_no_threshold_is_recommended():
    report = report_of([answer("other", "a", 0.6), answer("nlu_fallback", "a", 0.2)], known={"a"})
    assert report.threshold is None and "no fallback threshold" in report.notes[-1]
    assert report.thresholds[2].out_of_scope_recall == 50
    assert "Recommended" not in printed(report)
    assert "FallbackClassifier" not in render_page(report)


def test_intents_that_the_model_lacks_are_out_of_scope():
    rows = [answer("a", "a", 0.9), answer("other", "a", 0.6), answer("a+b", "a+b", 0.9)]
    report = report_of(rows, known={"a", "b"})
    assert "does not know 1 intent (other)" in report.notes[0]
    assert report.threshold == 0.61
    assert "Out of scope stopped" in printed(report)


def test_folds_are_pooled_and_give_a_deviation():
    folds = [Fold([answer("a", "a")], {"a"}), Fold([answer("a", "a"), answer("b", "a")], {"a"})]
    report = build_report("model", folds)
    assert ["Intent accuracy", "66.7 ± 35.4"] in tables.share_table(report).rows
    assert "Too few examples to both train and test 1 intent (b)" in report.notes[0]
    assert all(effect.out_of_scope_recall is None for effect in report.thresholds)


def test_scores_of_trees_are_shown_only_for_labels_that_are_trees():
    def report_for(tree):
        return report_of([compare(gold(tree), parsed(tree))])

    flat, nested = report_for("[IN:a [SL:x one ] ]"), report_for("[IN:a [SL:x [IN:b one ] ] ]")
    for title in ("Labelled brackets", "Exact match, whole tree"):
        assert title in printed(nested) and title not in printed(flat)
    assert flat.to_dict()["scores"]["bracket_f1"] == 100


def test_a_share_of_nothing_is_shown_as_a_dash():
    table = tables.label_table("Intent", report_of([answer("a", "b")]).scores.by_intent)
    assert table.rows == [["a", "–", "0.0", "0.0", "1"], ["b", "0.0", "–", "0.0", "0"]]


def test_examples_are_shown_without_the_folder_that_they_share():
    row = answer("a", "b")
    origins = [f"{Path('bot', 'data', name)}, line 1" for name in ("nlu.yml", "names.yml")]
    report = report_of([replace(row, example=replace(row.example, origin=o)) for o in origins])
    assert "hello  names.yml, line 1" in printed(report)
    assert Page(render_page(report)).text.count(str(Path("bot", "data"))) == 1
    assert [mistake["origin"] for mistake in report.to_dict()["mistakes"]] == origins


def test_150_intents_stay_readable():
    names = [f"意図_{n}" for n in range(150)]
    rows = [answer(name, name, 0.9, name) for name in names]
    rows += [answer(a, b, 0.6, a + b) for a, b in pairwise(names)]
    rows += [answer(names[140], names[7], 0.6, str(n)) for n in range(3)]
    report = report_of(rows)
    matrix = tables.confusion_matrix(report)
    assert (len(matrix.intents), matrix.left_out) == (30, 120)
    counts = matrix.counts[matrix.intents.index(names[140])]
    assert (counts[matrix.intents.index(names[7])], counts[-1], sum(counts)) == (3, 1, 5)
    lines = printed(report).splitlines()
    assert len(lines) < 110 and max(map(cell_len, lines)) <= 80
    assert all(name in render_page(report) for name in names[::50])


@pytest.mark.parametrize("odd", ['"><script>alert(1)</script>', "[/bold][red]:smile:", "{{ 7*7 }}"])
def test_markup_in_labels_and_examples_stays_text(odd):
    slot = Node(SLOT, odd, 0, len(odd), role=odd)
    rows = [
        answer(odd, "b", 0.99, odd, [slot], [replace(slot, role=None)]),
        answer("b", odd, 0.99, odd, [], [slot]),
    ]
    report = replace(report_of(rows, known={"b"}), model=odd)
    assert printed(report).count(odd) >= 8
    page = Page(render_page(report))
    assert page.text.count(odd) >= 8 and "script" not in page.tags
    addresses = [value for name, value in page.attributes if name in ("src", "href")]
    assert addresses and all(address.startswith(("#", "data:")) for address in addresses)


def test_control_characters_are_spelt_out_but_kept_in_json(tmp_path):
    odd = "a\x1b[2J\n\u202e\ud800b"
    report = report_of([answer(odd, "b", 0.99, odd)], known={"b"})
    for shown in (printed(report), save_report(report, tmp_path).read_text(encoding="utf-8")):
        assert r"a\x1b[2J\n\u202e\ud800b" in shown and not set(shown) & set("\x1b\u202e")
    results = json.loads((tmp_path / "results.json").read_bytes())
    assert (results["format"], results["mistakes"][0]["text"]) == (1, odd)


def test_a_model_without_intents_gets_a_report_of_its_entities():
    row = compare(gold("[IN:a [SL:x one ] ]"), parsed("[IN:b one ]", intent_classification=False))
    report = report_of([row])
    assert report.threshold is None and report.mistakes[0].predicted_intent is None
    assert "threshold" not in printed(report)
    assert "img" not in Page(render_page(report)).tags


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_a_plot_keeps_any_label_as_text():
    figure, axes = plots.new_plot()
    axes.set_title(plots.plain_label("天气 طقس $a_$ <b>\x00"))
    svg = base64.b64decode(plots.inline_image(figure).partition(",")[2])
    assert r"天气 طقس $a_$ <b>\x00" in "".join(ElementTree.fromstring(svg).itertext())
