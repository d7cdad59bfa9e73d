import pytest

from rasa_toplex.benchmarks.cloud import cloud_system
from rasa_toplex.benchmarks.system import BenchmarkError, QuotaSpent
from tests.benchmarks.cloud.rows import TEST, run_job, spans
from tests.benchmarks.cloud.stand_ins.server import StandIn


@pytest.mark.parametrize("status", [500, None])
def test_luis_does_not_repeat_an_import_that_may_have_worked(luis, folder, status, caplog):
    luis.fail(luis.upload_call, status, after_acting=True)
    with pytest.raises(BenchmarkError, match="not repeated"):
        run_job("luis", folder)
    (app,) = luis.held.values()
    assert len(luis.log) == 1
    assert app["name"] in caplog.text


@pytest.mark.parametrize("call", [":import", ":train"])
@pytest.mark.parametrize("status", [500, None])
def test_clu_does_not_repeat_a_job_that_may_have_started(clu, folder, call, status):
    clu.fail(call, status, after_acting=True)
    with pytest.raises(BenchmarkError, match="not repeated"):
        run_job("clu", folder)
    assert len(clu.requests(call)) == 1
    assert not clu.held


def test_other_apps_and_projects_stay(luis, clu, folder):
    for service in (luis, clu):
        service.held["toplex"] = {"name": "toplex"}
        run_job(service.name, folder, overwrite=True)
        assert service.held == {"toplex": {"name": "toplex"}}


def test_clu_neither_replaces_nor_deletes_a_project_of_its_name(clu, folder):
    clu.fail("GET .*/projects/", 200, {})
    with pytest.raises(BenchmarkError, match="exists"):
        run_job("clu", folder)
    assert [request.method for request in clu.log] == ["GET"]


def test_clu_does_not_poll_another_server(clu, folder, request):
    elsewhere = StandIn()
    request.addfinalizer(elsewhere.close)
    clu.fail(":train", 202, headers={"operation-location": f"{elsewhere.url}/jobs/1"})
    with pytest.raises(BenchmarkError, match="its endpoint alone"):
        run_job("clu", folder)
    assert not elsewhere.log


@pytest.mark.parametrize(
    ("name", "status", "code"),
    [("luis", 403, "Forbidden"), ("clu", 403, "QuotaExceeded"), ("clu", 429, "QuotaExceeded")],
)
def test_a_spent_quota_is_not_retried(request, folder, name, status, code):
    service = request.getfixturevalue(name)
    service.fail(service.query_call, status, {"error": {"code": code}})
    with pytest.raises(QuotaSpent):
        run_job(name, folder)
    assert len(service.requests(service.query_call)) == 1
    assert not service.held


def test_clu_out_of_training_hours_is_a_spent_quota(clu, folder):
    clu.fail("/jobs/1", 200, {"status": "failed", "errors": [{"code": "QuotaExceeded"}]})
    with pytest.raises(QuotaSpent):
        run_job("clu", folder)


def test_clu_training_mode_is_sent_and_is_part_of_the_identity(clu, folder, monkeypatch):
    standard = cloud_system("clu").training_identity()
    monkeypatch.setenv("CLU_TRAINING_MODE", "Advanced")
    run_job("clu", folder)
    assert clu.requests(":train")[0].json["trainingMode"] == "advanced"
    assert cloud_system("clu").training_identity() != standard


def test_luis_offsets_may_count_code_points_too(luis, folder):
    luis.length_of = len
    parses = run_job("luis", folder)
    assert [spans(parse.nodes) for parse in parses] == [spans(row.nodes) for row in TEST]


def test_luis_publishes_again_when_told_to(luis, folder):
    luis.fail(luis.query_call, 410)
    assert run_job("luis", folder)[0].intent == "greet"
    assert len(luis.requests("/publish")) == 2


def test_luis_reports_regions_that_failed(luis, folder):
    luis.fail("/publish", 207, {"failedRegions": "westus"})
    with pytest.raises(BenchmarkError, match="publishing failed in westus"):
        run_job("luis", folder)


def test_the_ranking_is_sorted_and_the_surer_of_two_overlapping_entities_stays(luis, folder):
    scores = {"greet": 0.1, "None": 0.3, "play": 0.2, "travel": 0.9}
    instances = {
        "genre": [{"text": "new", "startIndex": 3, "length": 3, "score": 0.4}],
        "city": [{"text": "new york", "startIndex": 3, "length": 8, "score": 0.7}],
    }
    prediction = {
        "topIntent": "travel",
        "intents": {name: {"score": score} for name, score in scores.items()},
        "entities": {"$instance": instances},
    }
    luis.fail(luis.query_call, 200, {"prediction": prediction})
    (parse,) = run_job("luis", folder, ["to new york"])
    assert parse.ranking == (("travel", 0.9), ("play", 0.2), ("greet", 0.1))
    assert spans(parse.nodes) == [("city", 3, 11)]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CLU_ENDPOINT", "made-up-clu-key"),
        ("CLU_ENDPOINT", "http://clu.invalid"),
        ("CLU_ENDPOINT", "https://user:made-up@clu.invalid"),
        ("CLU_ENDPOINT", "https://clu.invalid/?key=made-up"),
        ("CLU_KEY", "made-up\nkey"),
        ("CLU_QUERIES_PER_MINUTE", "0"),
        ("CLU_TRAINING_MODE", "fast"),
    ],
)
def test_a_wrong_setting_is_named_and_no_key_is_shown(clu, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(BenchmarkError, match=name) as caught:
        cloud_system("clu").check()  # which opens no connection
    assert "made-up" not in str(caught.value)
