"""What all sources share: counted changes, the copy on disk, columns, and the list of kinds."""

import os
import stat
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_toplex import open_store
from rasa_toplex.errors import OptionError
from rasa_toplex.lexicon.formats.parsing import Contents
from rasa_toplex.lexicon.index import Index
from rasa_toplex.lexicon.kinds import KINDS, Kind
from rasa_toplex.lexicon.locations import locate, refuse_secrets
from rasa_toplex.lexicon.sources import changes
from rasa_toplex.lexicon.sources.documents import DocumentSource
from rasa_toplex.lexicon.sources.snapshots import snapshot_key
from rasa_toplex.lexicon.stores.sqlite import _uri
from rasa_toplex.lexicon.tables import Table
from rasa_toplex.options import Options
from tests.lexicon.helpers import eventually, listed, train, warnings_in

CITIES = ["Oslo", "Bern", "Rome", "Graz"]
MALFORMED = b"Oslo\n\xff\n"


def write(path, *lines):
    Path(path).write_text("".join(f"{line}\n" for line in lines))


def saved_files():
    return [path for path in Path(os.environ["XDG_STATE_HOME"]).rglob("*") if path.is_file()]


class EnvironmentSource(DocumentSource):
    """`env:///NAME` lists the cities in a variable."""

    interval = 0.02

    def fetch(self):
        cities = os.environ[self.location.address.removeprefix("env:///")].split()
        self.take({"cities": Contents({"city": Table.of(cities)})})


def test_a_new_kind_of_source_is_one_class_and_one_line(follow, monkeypatch):
    monkeypatch.setitem(KINDS, "env", Kind(f"{__name__}:EnvironmentSource", has_host=False))
    monkeypatch.setenv("CITIES", "Oslo Bern")
    live = follow("env:///CITIES")
    assert listed(live, *CITIES) == ["Oslo", "Bern"]
    monkeypatch.setenv("CITIES", "Oslo Rome")
    eventually(lambda: listed(live, *CITIES) == ["Oslo", "Rome"])
    live.close()
    monkeypatch.delenv("CITIES")
    restarted = follow("env:///CITIES")
    assert listed(restarted, *CITIES) == ["Oslo", "Rome"]
    assert restarted.states()[0].copy == "last good"


LINES = st.lists(st.sampled_from(["a", "A", "a\tx", "b c", "b", "é", "", "long one"]), max_size=40)


@given(
    st.lists(st.dictionaries(st.sampled_from("pq"), LINES), min_size=2, max_size=4), st.booleans()
)
def test_an_updated_index_equals_a_new_one_and_leaves_the_old_alone(versions, afresh):
    def held(index):
        batches = list(index.batches())
        return {(name, entry) for batch in batches for name, it in batch.items() for entry in it}

    old, index = {}, Index()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("rasa_toplex.lexicon.tables._BLOCK_CHARACTERS", 3)
        patch.setattr(changes, "_MAX_CHANGED_LINES", 0 if afresh else 100)
        for version in versions:
            new = {name: Table.of_lines(lines) for name, lines in version.items()}
            update = changes.Update(index)
            update.edit(old, new)
            assert (held(update.index), update.index.counts) == (
                held(Index(new)),
                Index(new).counts,
            )
            assert held(index) == held(Index(old))
            assert update._withdrawn.total() == len(held(index) - held(update.index))
            old, index = new, update.index


@pytest.mark.parametrize("kind", ["edit", "large edit", "write", "replace"])
def test_each_change_is_counted_and_a_large_loss_is_a_warning(kind, follow, caplog, monkeypatch):
    def change(old, new):
        if kind == "write":
            open_store().update("city", add=set(new) - set(old), remove=set(old) - set(new))
        elif kind == "replace":
            open_store().replace("city", new)
        else:
            write("city.txt", *new)

    if kind == "large edit":
        monkeypatch.setattr(changes, "_MAX_CHANGED_LINES", 0)
    caplog.set_level("INFO")
    change([], CITIES)
    live = follow("city.txt" if "edit" in kind else "sqlite:///lexicon.db")
    change(CITIES, more := [*CITIES[1:], "Nice", "Lima"])
    live.refresh()
    assert "city: 2 added, 1 withdrawn, 5 in force" in caplog.text
    assert warnings_in(caplog) == []
    change(more, ["Nice", "Kyiv"])
    live.refresh()
    [warning] = warnings_in(caplog)
    assert "city: 1 added, 4 withdrawn, 2 in force. Most" in warning


@pytest.mark.parametrize("content", [None, MALFORMED, b"Oslo\nRo"])
def test_a_restart_during_a_fault_has_the_real_last_good_copy(follow, caplog, content):
    write("city.txt", "Oslo", "Bern")
    trained = train(lexicon_sources="city.txt")
    live = follow("city.txt", trained=trained)
    write("city.txt", "Oslo", "Rome", "Graz")
    live.refresh()
    live.close()
    Path("city.txt").unlink() if content is None else Path("city.txt").write_bytes(content)
    for _ in range(2):
        restarted = follow("city.txt", trained=trained)
        assert listed(restarted, *CITIES) == ["Oslo", "Rome", "Graz"]
        assert restarted.states()[0].copy == "last good"
    assert "Its last good copy is in force, with 3 entries" in warnings_in(caplog)[-1]


@pytest.mark.parametrize("trouble", ["cannot write", "damaged", "newer"])
def test_with_no_copy_on_disk_trainings_stands_in_and_is_called_so(
    follow, caplog, monkeypatch, trouble
):
    write("city.txt", "Oslo", "Bern")
    trained = train(lexicon_sources="city.txt")
    if trouble == "cannot write":
        monkeypatch.setenv("XDG_STATE_HOME", str(Path("city.txt").absolute()))
    write("city.txt", "Rome")
    live = follow("city.txt", trained=trained)
    assert listed(live, *CITIES) == ["Rome"]
    live.close()
    for path in saved_files():
        kept = path.read_bytes()
        newer = kept.replace(b"format_version\x01", b"format_version\x02")
        path.write_bytes(newer if trouble == "newer" else kept[:-3])
    Path("city.txt").write_bytes(MALFORMED)
    restarted = follow("city.txt", trained=trained)
    assert listed(restarted, *CITIES) == ["Oslo", "Bern"]
    assert restarted.states()[0].copy == "training"
    [warning] = warnings_in(caplog)
    assert "the copy from training" in warning
    assert "last good" not in warning


def test_a_new_model_without_its_files_has_its_own_copy(follow):
    write("city.txt", "Oslo")
    follow("city.txt", trained=train(lexicon_sources="city.txt")).close()
    write("city.txt", "Bern")
    trained = train(lexicon_sources="city.txt")
    Path("city.txt").unlink()
    assert listed(follow("city.txt", trained=trained), *CITIES) == ["Bern"]


def test_an_old_copy_on_disk_casts_no_doubt_on_what_training_read(follow):
    write("city.txt", "Oslo", "Berne", "Rome")
    follow("city.txt").close()
    Path("city.txt").write_text("Oslo\nBern")
    live = follow("city.txt", trained=train(lexicon_sources="city.txt"))
    assert (listed(live, *CITIES), live.states()[0].live) == (["Oslo", "Bern"], True)


@pytest.mark.parametrize("source", ["city.txt", "sqlite:///lexicon.db"])
def test_a_withdrawn_entry_is_not_taken_for_its_neighbour_after_a_restart(follow, source):
    def hold(*cities):
        write("city.txt", *cities)
        open_store().replace("city", cities)

    hold("Velmorandia")
    live = follow(source)
    assert listed(live, "Velmorandria") == ["Velmorandria"]  # as a typo
    for cities in (["Velmorandia", "Velmorandria"], ["Velmorandia"]):
        hold(*cities)
        live.refresh()
    for replica in (live, follow(source), follow(source)):
        assert listed(replica, "Velmorandia", "Velmorandria") == ["Velmorandia"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_the_copy_on_disk_is_private(follow):
    write("city.txt", "Oslo")
    follow("city.txt")
    [path] = saved_files()
    assert [stat.S_IMODE(it.stat().st_mode) for it in (path, path.parent)] == [0o600, 0o700]


def test_a_sheet_that_is_now_refused_keeps_trainings_copy(follow, caplog):
    write("city.csv", "text,value", "NYC,New York")
    trained = train(lexicon_sources="city.csv")
    write("city.csv", "NYC,New York")
    assert follow("city.csv", trained=trained).view().resolve("city", "nyc")[0] == "New York"
    [warning] = warnings_in(caplog)
    assert "heading" in warning
    assert "the copy from training" in warning


def test_a_source_names_its_columns_in_the_option_and_in_the_variable(follow, monkeypatch, caplog):
    write("city.csv", "Code,Town name", "OSL,Oslo")
    address = "city.csv#text=Town name&value=Code"
    trained = train(lexicon_sources=address)
    assert trained.view().resolve("city", "oslo")[0] == "OSL"
    write("city.csv", "Code,Town name", "BRN,Bern")
    assert follow(address, trained=trained).view().resolve("city", "bern")[0] == "BRN"
    monkeypatch.setenv("TOPLEX_LEXICON_SOURCES", address)
    assert follow(trained=trained).view().resolve("city", "bern")[0] == "BRN"
    assert warnings_in(caplog) == []


def test_a_workbook_in_a_folder_is_named_once(follow, caplog):
    Path("data").mkdir()
    write("data/city.txt", "Oslo")
    Path("data/state.xlsx").write_bytes(b"PK")
    follow("data").refresh()
    [warning] = warnings_in(caplog)
    assert "state.xlsx is left out" in warning


@pytest.mark.parametrize("option", ["lexicon_sources", "example_sources"])
def test_only_a_parameter_that_names_a_secret_is_refused(option):
    def check(parameter):
        refuse_secrets(Options(**{option: (f"https://shop.invalid/city.csv?{parameter}=x",)}))

    for ordinary in ("keyword", "author", "design", "passenger", "country_code"):
        check(ordinary)
    secrets = "key apikey api_key2 AWSAccessKeyId accessToken auth X-Amz-Signature sig code passwd"
    for secret in secrets.split():
        with pytest.raises(OptionError, match=f"{option}.*TOPLEX_{option.upper()}"):
            check(secret)


def test_windows_paths():
    assert locate(r"C:\bot\lookups").kind == locate("C://bot").kind == "file"
    assert snapshot_key(r".\data\lookups") == snapshot_key("data/lookups/")
    assert _uri(PureWindowsPath(r"C:\my bot\a.db")) == "file:///C:/my%20bot/a.db"
    assert _uri(PureWindowsPath(r"\\server\share\a.db")) == "file:////server/share/a.db"
