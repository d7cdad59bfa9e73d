import pytest

from rasa_toplex.benchmarks.cloud import cloud_system
from rasa_toplex.benchmarks.cloud.offsets import find_slots
from rasa_toplex.benchmarks.cloud.uploads import dialogflow_zip
from rasa_toplex.benchmarks.system import BenchmarkError
from tests.benchmarks.cloud.rows import TEST, TRAIN, example, run_job

OWN_SETTINGS = {
    "displayName": "Shop",
    "defaultLanguageCode": "en",
    "timeZone": "Europe/Oslo",
    "classificationThreshold": 0.45,
}
OWN_CONTENT = dialogflow_zip([example("order", "one [tea](drink)")])


@pytest.fixture
def occupied(dialogflow):
    dialogflow.held, dialogflow.content = dict(OWN_SETTINGS), OWN_CONTENT
    return dialogflow


@pytest.fixture
def key_file(dialogflow, tmp_path, monkeypatch):
    pytest.importorskip("google.auth")
    path = tmp_path / "key.json"
    path.write_text(dialogflow.key_file())
    monkeypatch.delenv("DIALOGFLOW_ACCESS_TOKEN")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(path))
    return path


def test_an_existing_agent_is_only_read(occupied, folder):
    with pytest.raises(BenchmarkError, match=r"'Shop'.*--overwrite"):
        run_job("dialogflow", folder)
    assert {request.method for request in occupied.log} == {"GET"}


def test_an_empty_reply_is_not_taken_for_an_empty_project(occupied, folder):
    occupied.fail("GET", 200)
    with pytest.raises(BenchmarkError, match="empty"):
        run_job("dialogflow", folder)
    assert occupied.held == OWN_SETTINGS


def test_overwrite_puts_the_agent_back_and_keeps_a_private_backup(occupied, folder):
    assert run_job("dialogflow", folder, overwrite=True)[0].intent == "greet"
    assert (occupied.held, occupied.content, occupied.trained) == (OWN_SETTINGS, OWN_CONTENT, True)
    (backup,) = folder.parent.glob("dialogflow-backup-*.zip")
    assert backup.read_bytes() == OWN_CONTENT
    assert backup.stat().st_mode & 0o077 == 0


def test_a_killed_run_puts_the_agent_back_next_time(occupied, folder):
    cloud_system("dialogflow", overwrite=True).train(TRAIN, folder)
    assert occupied.content != OWN_CONTENT
    cloud_system("dialogflow").clean_up(folder)
    assert (occupied.held, occupied.content) == (OWN_SETTINGS, OWN_CONTENT)


def test_the_agent_is_put_back_even_if_training_keeps_failing(occupied, folder):
    occupied.training_fails = True
    with pytest.raises(BenchmarkError, match="training failed"):
        run_job("dialogflow", folder, overwrite=True)
    assert (occupied.held, occupied.content) == (OWN_SETTINGS, OWN_CONTENT)


def test_nothing_is_replaced_without_a_backup(occupied, folder):
    occupied.fail(":export", 200, {"done": True, "error": {"message": "too large"}})
    with pytest.raises(BenchmarkError, match="the backup failed"):
        run_job("dialogflow", folder, overwrite=True)
    assert (occupied.held, occupied.content) == (OWN_SETTINGS, OWN_CONTENT)


def test_an_agent_made_since_a_killed_run_is_left_alone(dialogflow, folder):
    cloud_system("dialogflow").train(TRAIN, folder)
    dialogflow.held = dict(OWN_SETTINGS)
    cloud_system("dialogflow").clean_up(folder)
    assert dialogflow.held == OWN_SETTINGS


def test_a_threshold_that_did_not_take_stops_the_run(dialogflow, folder):
    dialogflow.fail("POST .*/agent$", 200, {}, skip=1)
    with pytest.raises(BenchmarkError, match="threshold is 0"):
        run_job("dialogflow", folder)


def test_a_region_is_part_of_every_path(dialogflow, folder, monkeypatch):
    monkeypatch.setenv("DIALOGFLOW_REGION", "europe-west1")
    run_job("dialogflow", folder)
    assert dialogflow.requests("/locations/europe-west1/") == dialogflow.log


def test_a_service_account_renews_its_token(dialogflow, key_file, folder, clock):
    system = cloud_system("dialogflow")
    system.train(TRAIN, folder)
    dialogflow.log.clear()
    parses = system.parse([row.text for row in TEST], folder)
    next(parses)
    clock.sleep(3601)
    next(parses)
    assert [request.status for request in dialogflow.log] == [200] * 4  # renewed in good time
    dialogflow.tokens = dict.fromkeys(dialogflow.tokens, 0)
    assert [parse.intent for parse in parses] == [row.intent for row in TEST[2:]]
    assert [request.status for request in dialogflow.log[4:]] == [401, 200, 200, 200]


def test_a_token_is_renewed_only_once_for_a_request(dialogflow, key_file, folder):
    dialogflow.fail("GET", 401, times=99)
    with pytest.raises(BenchmarkError, match="401"):
        run_job("dialogflow", folder)
    assert len(dialogflow.requests("/token")) == 2


def test_a_ready_token_that_has_expired_is_an_error(dialogflow, folder):
    dialogflow.tokens.clear()
    with pytest.raises(BenchmarkError, match="expired"):
        run_job("dialogflow", folder)
    assert len(dialogflow.log) == 1


def test_a_key_pasted_in_place_of_its_path_is_not_shown(key_file, monkeypatch):
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", key_file.read_text())
    with pytest.raises(BenchmarkError, match="must be the path") as caught:
        cloud_system("dialogflow").check()
    assert "PRIVATE KEY" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "words", "places", "missed", "ambiguous"),
    [
        ("often at ten", ["TEN"], [(9, 12)], 0, 0),
        ("ten to ten", ["ten", "ten"], [(0, 3), (7, 10)], 0, 1),
        ("new york or york", ["york", "new york"], [(0, 8), (12, 16)], 0, 0),
        ("at 5pm", ["5 pm"], [(3, 6)], 0, 0),
        ("learn c++ (now)", ["c++", "(now)"], [(6, 9), (10, 15)], 0, 0),
        ("at ten", ["10:00", " "], [], 2, 0),
    ],
)
def test_words_are_placed_in_the_text(text, words, places, missed, ambiguous):
    slots, *doubts = find_slots(text, [("x", each) for each in words])
    assert sorted((slot.start, slot.end) for slot in slots) == places
    assert doubts == [missed, ambiguous]
