import logging
import pickle
import traceback
from email.utils import formatdate

import pytest

from rasa_toplex.benchmarks.cloud import CLIENTS, cloud_system
from rasa_toplex.benchmarks.system import BenchmarkError, QuotaSpent
from tests.benchmarks.cloud.rows import TEST, TRAIN, labels, run_job, spans
from tests.benchmarks.cloud.stand_ins.server import StandIn


def test_gold_answers_come_back_exactly_and_nothing_is_left(service, folder):
    parses = run_job(service.name, folder)
    assert [(parse.intent, spans(parse.nodes)) for parse in parses] == [
        (row.intent, spans(row.nodes)) for row in TEST
    ]
    assert sorted(service.learnt) == sorted(map(labels, TRAIN.examples))
    assert not service.held
    assert not list(folder.iterdir())


def test_the_rates_are_kept(service, folder):
    texts = [TEST[0].text] * (CLIENTS[service.name].queries_per_minute + 5)
    assert len(run_job(service.name, folder, texts)) == len(texts)
    assert 429 not in {request.status for request in service.log}


def test_no_intent_and_texts_that_cannot_be_asked_give_the_fallback(service, folder, caplog):
    parses = run_job(service.name, folder, ["unheard of", " ", "long " * 300])
    assert [parse.intent for parse in parses] == ["nlu_fallback"] * 3
    assert "answered with the fallback: 2" in caplog.text


@pytest.mark.parametrize("status", [429, 503, None])
def test_a_query_is_retried_with_doubling_pauses(service, folder, clock, status):
    service.polls = 0
    service.fail(service.query_call, status, times=7)
    assert run_job(service.name, folder)[0].intent == "greet"
    assert [pause for pause in clock.sleeps if isinstance(pause, int)] == [1, 2, 4, 8, 16, 32, 32]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed_even_for_an_upload(service, folder, clock, as_date):
    value = formatdate(clock.now + 77, usegmt=True) if as_date else "77"
    service.fail(service.upload_call, 429, headers={"Retry-After": value})
    run_job(service.name, folder)
    assert max(clock.sleeps) == pytest.approx(77, abs=1)


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "86400"}])
def test_a_429_that_will_not_pass_is_a_spent_quota(service, folder, clock, headers):
    service.fail(service.query_call, 429, headers=headers, times=99)
    with pytest.raises(QuotaSpent):
        run_job(service.name, folder)
    assert sum(clock.sleeps) < 300
    assert not service.held


def test_a_failed_training_is_reported_and_cleaned_up(service, folder):
    service.training_fails = True
    with pytest.raises(BenchmarkError, match=r"training .*fail.*FewLabels"):
        run_job(service.name, folder)
    assert not service.held
    assert not service.requests(service.query_call)


def test_polling_has_a_deadline(service, folder, monkeypatch):
    monkeypatch.setenv("TOPLEX_CLOUD_WAIT_MINUTES", "1")
    service.polls = 10**9
    with pytest.raises(BenchmarkError, match="not over after 1 minutes"):
        cloud_system(service.name).train(TRAIN, folder)


def test_a_killed_job_is_cleaned_up_from_its_folder(service, folder):
    cloud_system(service.name).train(TRAIN, folder)
    assert service.held
    cloud_system(service.name).clean_up(folder)
    assert not service.held


def test_a_clean_up_that_fails_can_be_done_later(service, folder):
    service.fail("DELETE", 503, times=9)
    with pytest.raises(BenchmarkError, match="503"):
        run_job(service.name, folder)
    cloud_system(service.name).clean_up(folder)
    assert not service.held


def test_nothing_is_deleted_in_another_account(service, start, folder, caplog):
    cloud_system(service.name).train(TRAIN, folder)
    other = start(type(service))
    cloud_system(service.name).clean_up(folder)
    assert not other.log
    assert f"is left at {service.url}" in caplog.text


def test_a_reply_of_another_shape_is_a_clear_error(service, folder):
    service.fail(service.query_call, 200, "<html>")
    with pytest.raises(BenchmarkError, match="not in the documented shape"):
        run_job(service.name, folder)


def test_keys_reach_no_error_log_file_url_or_pickle(service, folder, caplog):
    caplog.set_level(logging.DEBUG)
    system = cloud_system(service.name)
    facts = system.train(TRAIN, folder)
    key = service.prediction_key if service.name == "luis" else service.secrets[0]
    service.fail(service.query_call, 500, {"message": f"you sent {key}"})
    service.fail(service.query_call, 401, {"message": f"{'x' * 475} {key}"})
    with pytest.raises(BenchmarkError, match="Check that the key") as caught:
        list(system.parse(["hello"], folder))
    seen = [
        caplog.text,
        traceback.format_exception(caught.value),
        pickle.dumps(system),
        facts,
        system.training_identity(),
        [file.read_text() for file in folder.iterdir()],
        [(request.path, request.query) for request in service.log],
    ]
    assert "you sent [secret]" in caplog.text
    assert "made-up" not in str(seen)


def test_a_redirect_is_not_followed(service, folder, request):
    elsewhere = StandIn()
    request.addfinalizer(elsewhere.close)
    service.fail(service.query_call, 307, headers={"Location": elsewhere.url})
    with pytest.raises(BenchmarkError, match="Redirects are not followed"):
        run_job(service.name, folder)
    assert not elsewhere.log


def test_a_stand_in_is_marked_as_one(service, monkeypatch):
    imitation = cloud_system(service.name)
    for name in service.environment():
        monkeypatch.delenv(name)
    assert imitation.stand_in
    assert not cloud_system(service.name).stand_in
    assert imitation.training_identity() != cloud_system(service.name).training_identity()


def test_each_missing_variable_is_named_before_anything_is_sent(service, monkeypatch):
    optional = {"DIALOGFLOW_ENDPOINT", "LUIS_PREDICTION_RESOURCE_ID"}
    for name in service.environment().keys() - optional:
        with monkeypatch.context() as patch:
            patch.delenv(name)
            with pytest.raises(BenchmarkError, match=name):
                cloud_system(service.name).check()
    assert not service.log


@pytest.mark.parametrize("name", CLIENTS)
def test_export_needs_no_account_and_repeats(name, folder):
    first = cloud_system(name).export(TRAIN, folder).read_bytes()
    assert first
    assert cloud_system(name).export(TRAIN, folder).read_bytes() == first
