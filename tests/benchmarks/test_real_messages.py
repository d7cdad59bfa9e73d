"""The experiments on typos, FAQs, forms, near matches, live examples and HINT3."""

import csv
import random
from dataclasses import replace

import pytest
from rapidfuzz.distance import OSA

from rasa_toplex.benchmarks import datasets, lexicon_trials, live_trials, runner, trials, words
from rasa_toplex.benchmarks.datasets import Answer, Split
from rasa_toplex.benchmarks.experiments import EXPERIMENTS
from rasa_toplex.benchmarks.plan import Plan
from rasa_toplex.benchmarks.rasa_system import as_parse
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tokens import text_key
from rasa_toplex.data.tree import entities_of
from rasa_toplex.data.typos import with_typos
from rasa_toplex.evaluation.comparison import compare_all, response_of
from tests import toy
from tests.benchmarks.test_trials import answer, trip


def judged(trial, parses):
    return trial.figures(compare_all(trial.examples, list(parses)))


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("city", ["New York", "Zürich", "القاهرة", "Aaaa"])
def test_each_typo_is_one_edit_in_a_long_word_of_its_own(count, city):
    example, rng = toy.example(f"[IN:go book 1234 to [SL:city {city} ] today ]"), random.Random(0)
    for _ in range(50):
        typed = with_typos(example, count, rng)
        pairs = [
            p for p in zip(example.text.split(), typed.text.split(), strict=True) if p[0] != p[1]
        ]
        assert len(pairs) == min(count, 3)
        assert all(len(a) >= 4 and a.isalpha() and OSA.distance(a, b) == 1 for a, b in pairs)
        (slot,) = entities_of(typed.nodes)
        assert typed.text[slot.start : slot.end].split() == typed.text.split()[3:-1]
        assert typed.nodes[0].end == len(typed.text)


def test_typos_count_only_right_answers_over_the_threshold():
    test = [trip("Oslo"), trip("Lima"), trip("Rome"), Example.flat("moon", datasets.OUT_OF_SCOPE)]
    tidy, one, two = trials.typos(Split(Corpus(), test))
    parses = [answer(test[0], 0.5), answer(test[1], 0.49), answer(test[2], 0.9, "greet")]
    assert judged(tidy, parses)["confident_accuracy"] == pytest.approx(100 / 3)
    assert len(one.examples) == len(two.examples) == 30 and not set(one.examples) & set(test)


@pytest.mark.parametrize("bot", datasets.HINT3_BOTS)
def test_recorded_answers_get_their_published_scores(shared_data, monkeypatch, tmp_path, bot):
    monkeypatch.setenv("TOPLEX_DATA", str(shared_data))
    plan = Plan(tmp_path, systems=["dialogflow-recorded"], data=[f"hint3-{bot}"])
    (record,) = runner.run(EXPERIMENTS["hint3"], plan)
    with (shared_data / f"hint3/results/dialogflow_{bot}.csv").open() as file:
        published = {row["Threshold"]: row for row in csv.DictReader(file)}
    assert [record.figures[name] for name in record.columns] == pytest.approx(
        [
            100 * float(published["0.1"]["Inscope Accuracy"]),
            max(float(row["MCC"]) for row in published.values()),
            100 * float(published["0.5"]["Inscope Accuracy"]),
            100 * float(published["0.5"]["OOS Recall"]),
        ]
    )


@pytest.mark.parametrize("name", ["hint3-curekart", "banking77-5", "osm-chatbot", "restaurant8k"])
def test_no_validation_row_is_a_test_row_or_trained(shared_data, monkeypatch, name):
    monkeypatch.setenv("TOPLEX_DATA", str(shared_data))
    final, tuning = (datasets.load(name, validation=v) for v in (False, True))
    others = {text_key(e.text) for e in (*final.test, *tuning.train.examples)}
    assert tuning.test and not others & {text_key(e.text) for e in tuning.test}
    assert {e.full_intent for e in tuning.test} <= {e.full_intent for e in tuning.train.examples}


def test_rasa_is_credited_with_the_answer_that_it_would_utter():
    def chosen(intent, **selected):
        selectors = {k: {"response": {"intent_response_key": v}} for k, v in selected.items()}
        selectors["all_retrieval_intents"] = ["faq", "chitchat"]
        reply = {"intent": {"name": intent}, "entities": [], "response_selector": selectors}
        return response_of(as_parse("when", reply))

    assert chosen("chitchat", default="faq/hours") == "faq/hours"
    assert chosen("faq", default="faq/hours", faq="faq/price") == "faq/price"
    assert chosen("greet", default="faq/hours") is None


def test_only_answers_to_a_question_are_parsed_with_expect():
    rows = [
        Answer(e.text, e.intent, e.nodes, asked=a) for e in [trip("Oslo")] for a in [(), ("city",)]
    ]
    everything, without, expected = trials.asked_slots(Split(Corpus(), rows))
    assert (len(everything.examples), without.examples, without.asked) == (2, rows[1:], ())
    assert expected.asked == [("city",)]
    assert judged(expected, [answer(rows[1])])["city_f1"] == 100


def test_mended_and_broken_rows_leave_out_the_taught_ones():
    test = [Example.flat(f"row {n}", "a") for n in range(8)]
    (first,) = live_trials.mending(Split(Corpus(), [*test, test[0]]))
    before = [answer(e, intent="b" if n < 4 else "a") for n, e in enumerate(test)]
    second = first.sequel(compare_all(first.examples, before))
    untaught = [e for e in test[:4] if e not in second.live]
    assert len(second.live) == len(untaught) == 2
    after = (answer(e, intent="b" if e in (untaught[0], test[7]) else "a") for e in test)
    figures = judged(second, after)
    assert [figures[f"{name}_share"] for name in ("taught", "mended", "broken")] == [100, 50, 25]


def test_new_intents_are_live_and_untrained():
    train = [Example.flat(f"row {n}", f"intent {n % 12}") for n in range(24)]
    _, live = live_trials.new_intents(Split(Corpus(train), train))
    assert len(live.untrained) == 10 and len(live.live) == 20
    figures = judged(live, (answer(e, intent=None if e in live.live else "x") for e in train))
    assert (figures["new_intents_accuracy"], figures["other_intents_accuracy"]) == (100, 0)


def test_a_near_match_counts_by_the_value_that_a_form_would_get(monkeypatch):
    monkeypatch.setattr(words, "_places", lambda: [f"Place {n}" for n in range(400)])
    monkeypatch.setattr(lexicon_trials, "NEAR_NAMES", 4)
    _, misspelt, unlisted, *_ = lexicon_trials.near_matches(Split(Corpus(), [trip("Oslo")]))
    listed = misspelt.lexicon["city"]
    assert not any(name in e.text for name in listed for e in misspelt.examples)
    assert not set(unlisted.examples) & set(map(trip, listed))

    def given(example, value):
        (slot,) = entities_of(example.nodes)
        slots = [replace(slot, value=value, listed=bool(value), corrected=bool(value))]
        return answer(example, nodes=Example.flat(example.text, example.intent, slots).nodes)

    figures = judged(misspelt, map(given, misspelt.examples, [*listed[:2], listed[0], None]))
    assert (figures["own_value_share"], figures["other_value_share"]) == (50, 25)
    assert figures["miscorrected_share"] == 25
