import pytest

from rasa_toplex.benchmarks import datasets, runner
from rasa_toplex.benchmarks.experiments import EXPERIMENTS
from rasa_toplex.benchmarks.plan import Plan
from rasa_toplex.benchmarks.system import BenchmarkError, QuotaSpent
from tests.benchmarks.cloud.rows import TEST, TRAIN


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Runs one fold of our few rows. Its process has the real clock, so nothing may wait."""
    monkeypatch.setattr(datasets, "load", lambda *_, **__: datasets.Split(TRAIN, TEST))

    def run(service):
        service.polls, service.enforces_rates = 0, False
        monkeypatch.setenv(f"{service.name.upper()}_QUERIES_PER_MINUTE", "1000000")
        plan = Plan(tmp_path, systems=[service.name], folds=["1"])
        (record,) = runner.run(EXPERIMENTS["nlubm"], plan)
        return record

    return run


def test_gold_answers_score_100_and_are_marked_as_a_stand_ins(service, run, tmp_path):
    record = run(service)
    assert [record.figures[f"{kind}_f1"] for kind in ("intent", "entity", "combined")] == [100] * 3
    assert record.stand_in
    assert not service.held
    record.save(tmp_path)
    stored = [file.read_text() for file in tmp_path.rglob("*") if file.is_file()]
    assert "made-up" not in str(stored)


def test_answers_outlive_a_spent_quota_and_are_not_asked_for_again(luis, run):
    luis.fail(luis.query_call, 403, skip=3)
    with pytest.raises(QuotaSpent):
        run(luis)
    assert not luis.held
    luis.log.clear()
    assert run(luis).figures["entity_f1"] == 100
    assert [request.json["query"] for request in luis.requests(luis.query_call)] == [TEST[3].text]
    luis.log.clear()
    run(luis)
    assert not luis.log


def test_a_finished_fold_whose_clean_up_failed_is_cleaned_up_by_the_next_run(dialogflow, run):
    dialogflow.fail("DELETE", 401)
    with pytest.raises(BenchmarkError, match="401"):
        run(dialogflow)
    assert run(dialogflow).figures["intent_f1"] == 100
    assert not dialogflow.held
