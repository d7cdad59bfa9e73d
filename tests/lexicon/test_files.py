from pathlib import Path

import pytest

from rasa_toplex.lexicon import entries
from rasa_toplex.lexicon.formats.files import list_files
from rasa_toplex.lexicon.sources import file as file_source
from tests.lexicon.helpers import YAML, eventually, listed, source_at, warnings_in


def test_an_edit_is_picked_up_and_an_earlier_view_does_not_change(follow):
    Path("city.txt").write_text("Oslo\n")
    live = follow("city.txt")
    earlier = live.view()
    Path("city.txt").write_text("Velmora\n")
    eventually(lambda: listed(live, "Oslo", "Velmora") == ["Velmora"])
    assert earlier.resolve("city", "Oslo")[:2] == (None, True)


@pytest.mark.parametrize("content", [None, b"", b"Oslo\nBe", b"Oslo\n\xff\n"])
def test_a_fault_keeps_the_last_good_copy_and_is_logged_once(follow, caplog, content):
    path = Path("city.txt")
    path.write_text("Oslo\nBern\nRome\n")
    live = follow(path)
    path.unlink() if content is None else path.write_bytes(content)
    live.refresh()
    live.refresh()
    assert listed(live, "Oslo", "Be", "Rome") == ["Oslo", "Rome"]
    assert len(warnings_in(caplog)) == 1
    assert not live.states()[0].live
    path.write_text("Oslo\nBern")
    live.refresh()
    assert listed(live, "Bern", "Rome") == ["Bern"]
    assert live.states() == [("city.txt", True, 2, None, 0, "current")]


def test_a_blank_line_withdraws_everything(follow):
    Path("city.txt").write_text("Oslo\n")
    live = follow("city.txt")
    Path("city.txt").write_text("\n")
    live.refresh()
    assert listed(live, "Oslo") == []


def test_a_file_is_not_read_while_it_changes(monkeypatch):
    path = Path("city.txt")
    path.write_text("Oslo\n")
    source = source_at("city.txt")
    source.poll()
    path.write_text("a\n")
    with monkeypatch.context() as patch:
        patch.setattr(file_source.time, "sleep", lambda seconds: path.write_text("a\nb\nc\n"))
        source.poll()
    assert source.index.counts == {"city": 1}
    source.poll()
    assert len(source.index) == 3


def test_a_folder_follows_each_of_its_files(follow, caplog):
    Path("data/more").mkdir(parents=True)
    Path("data/nlu.yml").write_text(YAML)
    Path("data/stories.yml").write_text("stories: []\n")
    Path("data/more/city.txt").write_text("Oslo\n")
    Path("data/.city.txt").write_text("Hidden\n")
    live = follow("data")
    assert listed(live, "007", "Oslo", "Hidden") == ["007", "Oslo"]
    assert warnings_in(caplog) == []
    Path("data/nlu.yml").write_text("nlu: [")
    Path("data/more/city.txt").unlink()
    Path("data/cities.csv").write_text("text\nBern\n")
    live.refresh()
    assert listed(live, "007", "Oslo", "Bern") == ["007", "Bern"]


def test_an_emptied_folder_is_down(follow):
    Path("data").mkdir()
    Path("data/city.txt").write_text("Oslo\n")
    live = follow("data")
    Path("data/city.txt").unlink()
    live.refresh()
    assert listed(live, "Oslo") == ["Oslo"]


def test_an_unknown_entity_type_is_reported_once(follow, caplog):
    Path("contcat.txt").write_text("Bo\n")
    follow("contcat.txt").refresh()
    [warning] = warnings_in(caplog)
    assert "Did you mean 'contact'?" in warning


def test_a_source_past_the_limit_keeps_its_last_good_copy(follow, monkeypatch):
    Path("city.txt").write_text("Oslo\n")
    live = follow("city.txt")
    monkeypatch.setattr(entries, "MAX_ENTRIES", 2)
    Path("city.txt").write_text("a\nb\nc\n")
    live.refresh()
    assert listed(live, "Oslo", "a") == ["Oslo"]
    assert "the limit is 2" in live.states()[0].fault


def test_a_folder_is_read_through_links_and_a_loop_ends():
    for name in ("data", "real"):
        Path(name).mkdir()
    Path("real/city.txt").write_text("Oslo\n")
    Path("data/nlu").symlink_to("../real")
    Path("real/again").symlink_to("../data")
    assert list(list_files(Path("data"))) == ["nlu/city.txt"]
