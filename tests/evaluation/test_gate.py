import io
import json
from dataclasses import replace

import pytest
from rich.console import Console
from scipy.stats import binomtest

from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.errors import OptionError
from rasa_toplex.evaluation.comparison import compare, compare_all
from rasa_toplex.evaluation.differences import Differences, find_differences
from rasa_toplex.evaluation.gate import below_floors, find_changes, mcnemar, read_floors
from rasa_toplex.evaluation.metrics import SCORE_NAMES, score_comparisons
from rasa_toplex.evaluation.report import Fold, build_report
from rasa_toplex.evaluation.saving import render_page
from rasa_toplex.evaluation.terminal import print_differences
from tests.evaluation.cases import Page, answer, faq, gold, parsed, printed

CITY = Node(SLOT, "city", 3, 7)


def rows(outcomes):
    return [answer("a", "a" if right else "b", text=f"row {n}") for n, right in enumerate(outcomes)]


@pytest.mark.parametrize(("broke", "mended"), [(5, 0), (4, 0), (0, 3), (9, 4), (1100, 1000)])
def test_the_paired_test_is_the_exact_binomial_one(broke, mended):
    expected = binomtest(broke, broke + mended, alternative="greater").pvalue
    assert mcnemar(broke, mended) == pytest.approx(expected)


@pytest.mark.parametrize(("broke", "mended", "fails"), [(5, 0, 1), (4, 0, 0), (0, 9, 0), (0, 0, 0)])
def test_only_a_significantly_worse_model_fails(broke, mended, fails):
    old = rows([True] * broke + [False] * mended + [True] * 60)
    new = rows([False] * broke + [True] * mended + [True] * 60)
    report = build_report("new", [Fold(new, {"a", "b"})], ("old", Fold(old, {"a", "b"})))
    assert len(report.failures) == fails
    assert [m.text for m in report.changes.broke] == [f"row {n}" for n in range(broke)]
    assert len(report.changes.mended) == mended
    for shown in (printed(report), Page(render_page(report)).text):
        assert ("significantly worse at intents" in shown) == bool(fails)
        assert ("not significantly worse" in shown) != bool(fails)
    stored = json.loads(json.dumps(report.to_dict()))["against"]
    assert (stored["tests"][0]["worse"], len(stored["broke"])) == (bool(fails), broke)


def test_an_intent_that_breaks_counts_though_the_entities_were_never_right():
    old, new = ([answer("a", name, text="to Rome", found=[CITY])] * 6 for name in "ab")
    tests = {test.aspect: test.broke for test in find_changes("old", old, new).tests}
    assert tests == {"intents": 6, "entities": 0}


def test_a_lost_value_is_a_broken_entity():
    sku = replace(CITY, value="SKU-1")
    old, new = ([answer("a", "a", 1, "to Rome", [sku], [found])] for found in (sku, CITY))
    (broke,) = find_changes("old", old, new).broke
    assert broke.faults[0].problem == "value Rome, not SKU-1"


def test_faq_answers_count_only_if_both_models_choose_them():
    example, right = faq("faq/hours", "faq/hours")
    wrong, none = faq("faq/hours", "faq/price")[1], faq("faq/hours", None)[1]

    def broke(old, new):
        return len(find_changes("old", *(compare_all([example], [p]) for p in (old, new))).broke)

    assert (broke(right, wrong), broke(none, wrong)) == (1, 0)


def test_a_floor_fails_below_it_and_where_there_is_nothing_to_count():
    floors = read_floors(["intent_accuracy=90", "entity_f1 = 80.5%", "role_accuracy=50"])
    failures = below_floors({"intent_accuracy": 90, "entity_f1": 80.4}, floors)
    assert [failure.split()[0] for failure in failures] == ["entity_f1", "role_accuracy"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("90", "KEY=VALUE"),
        ("intent_acuracy=90", "Did you mean 'intent_accuracy'"),
        ("intent_accuracy=0.9", "in percent"),
        ("intent_accuracy=nan", "in percent"),
        ("calibration_error=5", "lower"),
    ],
)
def test_a_floor_that_could_never_fail_rightly_is_refused(setting, message):
    with pytest.raises(OptionError, match=message):
        read_floors([setting])


def test_every_score_can_have_a_floor():
    tree, slot = (
        "[DA:x [IN:a [SL:s b ] ] [IN:c d ] ]",
        replace(CITY, role="r", group="1", value="v"),
    )
    scored = [compare(gold(tree), parsed(tree)), compare(*faq("faq/a", "faq/a"))]
    scored.append(answer("a", "a", 1, "to Rome", [slot], [slot]))
    assert set(score_comparisons(scored).to_dict()) == {*SCORE_NAMES, "calibration_error"}


def test_unlabelled_messages_are_listed_where_the_answers_differ():
    pairs = {
        "same": (answer("a", "a", 0.9, "same"), answer("a", "a", 0.6, "same")),
        "<b>": (answer("a", "a", 0.9, "<b>"), answer("a", "b", 0.6, "<b>")),
        "to Rome": tuple(
            answer("a", "a", 0.9, "to Rome", found=[slot])
            for slot in (CITY, replace(CITY, value="ROM"))
        ),
    }
    counts = {"same": 9, "<b>": 1, "to Rome": 3}
    old, new = ([pair[side].parse for pair in pairs.values()] for side in (0, 1))
    report = Differences("new", "old", 13, find_differences(counts, old, new))
    assert [difference.text for difference in report.differences] == ["to Rome", "<b>"]
    console = Console(file=io.StringIO())
    print_differences(report, console)
    for shown in (console.file.getvalue(), Page(render_page(report)).text):
        assert all(part in shown for part in ("4 of 13", '"Rome" = ROM', "3 times", "<b>"))
