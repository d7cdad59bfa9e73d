from pathlib import Path

import pytest

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon import entries
from rasa_toplex.lexicon.entries import entries_of
from rasa_toplex.lexicon.formats.files import list_files, read_file
from rasa_toplex.lexicon.sources import file as file_source
from tests.lexicon.helpers import eventually, listed, warnings_in

YAML = """version: "3.1"
nlu:
- intent: inform
  examples: |
    - to [NY](state:New York)
- lookup: city
  examples: |
    - No
    # a comment
    - 007
- lookup: city
  examples:
  - on
  - 1.10
- synonym: New York
  examples: |
    - NYC
"""


def read(name, text):
    Path(name).write_bytes(text.encode())
    return {name: list(entries_of(lines)) for name, lines in read_file(Path(name)).items()}


def test_yaml_gives_lookups_and_synonyms_as_typed():
    assert read("nlu.yml", YAML) == {
        "city": [("No", None), ("007", None), ("on", None), ("1.10", None)],
        "*": [("NYC", "New York")],
    }


def test_text_is_an_entry_a_line():
    found = read("city.TXT", "\ufeff#1 Hits\r\n\r\n  Washington, DC \r\nA\tB")["city"]
    assert found == [("#1 Hits", None), ("Washington, DC", None), ("A B", None)]


@pytest.mark.parametrize(
    "text",
    [
        "NYC,New York\nOslo\n",
        "NYC;New York\nOslo;\n",
        "NYC\tNew York\nOslo\n",
        "text,value\nNYC, New York\n\n,\nOslo,\n",
        '\ufeff"Value";"TEXT"\r\n"New York";NYC\r\n;Oslo',
        "# Exported: today, by me\nNYC,New York\nOslo\n",
        "```csv\ntext,value\nNYC,New York\nOslo\n```\n",
        "sep=;\ntext;value\nNYC;New York\nOslo;\n",
        "Our cities\n\nid,City,Canonical value\n1,NYC,New York\n2,Oslo,\n",
        "entity,text,value,,\ncity,NYC,New York,,\ncity,Oslo,,,\n",
        "City\n\ntext,value\nNYC,New York\nOslo\n",
        "text,value\nNYC,New York\ntext,value\nOslo\n",
    ],
)
def test_csv_as_people_save_it(text):
    assert read("city.csv", text) == {"city": [("NYC", "New York"), ("Oslo", None)]}


def test_a_header_shows_the_separator_of_a_tsv_file():
    assert read("city.tsv", "text;value\nNYC;New York\n") == {"city": [("NYC", "New York")]}
    assert read("city.tsv", "Washington, DC\n") == {"city": [("Washington, DC", None)]}


def test_under_a_header_an_entry_may_read_like_one():
    assert read("way.csv", "text,value\ntext,SMS\n") == {"way": [("text", "SMS")]}


def test_a_title_is_reported_and_a_column_of_ids_ignored(caplog):
    assert read("city.csv", "Our places\n\nid,name\n1,Oslo\n") == {"city": [("Oslo", None)]}
    [warning] = warnings_in(caplog)
    assert "line 3 is taken as a title, from 'Our places'" in warning


def test_a_single_column_is_not_cut_at_a_semicolon():
    assert read("city.csv", "# Exported\ntext\nA;\n") == {"city": [("A;", None)]}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("city.csv", "a,b,c\n", "line 1: this row has 3 cells"),
        ("city.csv", 'text\n"Oslo\nBern\n', "not valid CSV"),
        ("city.csv", "text,vaule\na,b\n", "Did you mean 'value'"),
        ("city.csv", "label,value\na,b\n", "no column 'text'"),
        ("city.csv", f"entity,text\n{'x' * 201},a\nb,c\n", "line 2: The name"),
        ("city.csv", "value\nOslo\n", "no column 'text'"),
        ("way.csv", "text,SMS\ncall,Phone\n", "line 1: 'text,SMS' could be a header or an entry"),
        ("way.csv", "SMS;text\n", "make text;value the file's first row"),
        ("way.csv", "post\ncall\ntext,SMS\n", "line 3: 'text,SMS' could be"),
        ("way.csv", "text,\ncall,Phone\n", "line 2: this row has 2 cells"),
        ("city.csv", "NYC,New York\ntext,value\nZRH,Zürich\n", "line 2: .*Move it to the top"),
        ("city.yml", "nlu:\n- lookup: a\n  examples: |\n    - " + "b" * 301, "line 4: The entry"),
        ("city.csv", "text,value\n,b\n", "line 2: the value 'b' has no text"),
        ("city.txt", "a\n" + "b" * 301, "line 2: The entry"),
        ("city.txt", "O\0s\0l\0o\0", "not text"),
        ("city.yml", "nlu:\n- lookup: city\n  exmples: |\n    - a\n", "Did you mean 'examples'"),
        ("city.yml", "nlu: [", "not valid YAML"),
        ("city.yml", "city:\n- Oslo\n", "'nlu:'"),
        ("city.json", '{"city": "Oslo"}', "must map entity names to lists"),
        ("city.xlsx", "", "name ends in"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(name, text, cause):
    with pytest.raises(LexiconError, match=f"{name}.*{cause}"):
        read(name, text)


def test_an_edit_is_picked_up_and_an_earlier_view_does_not_change(follow):
    Path("city.txt").write_text("Oslo\n")
    live = follow("city.txt")
    earlier = live.view()
    Path("city.txt").write_text("Velmora\n")
    eventually(lambda: listed(live, "Oslo", "Velmora") == ["Velmora"])
    assert earlier.resolve("city", "Oslo") == (None, True)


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
    assert live.states() == [("city.txt", True, 2, None)]


def test_a_blank_line_withdraws_everything(follow):
    Path("city.txt").write_text("Oslo\n")
    live = follow("city.txt")
    Path("city.txt").write_text("\n")
    live.refresh()
    assert listed(live, "Oslo") == []


def test_a_file_is_not_read_while_it_changes(monkeypatch):
    path = Path("city.txt")
    path.write_text("Oslo\n")
    source = file_source.FileSource(path, {})
    source.poll()
    path.write_text("a\n")
    with monkeypatch.context() as patch:
        patch.setattr(file_source.time, "sleep", lambda seconds: path.write_text("a\nb\nc\n"))
        source.poll()
    assert source.indexes[0].rows("\noslo\t")
    source.poll()
    assert len(source.indexes[0]) == 3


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
    Path("data/cities.csv").write_text("Bern\n")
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


def test_an_entry_that_reads_like_a_heading_is_none_below_other_entries():
    found = read("field.csv", "Email\nPhone\nAddress\n\nName\nAge\n")["field"]
    assert [text for text, _ in found] == ["Email", "Phone", "Address", "Name", "Age"]


def test_a_folder_is_read_through_links_and_a_loop_ends():
    for name in ("data", "real"):
        Path(name).mkdir()
    Path("real/city.txt").write_text("Oslo\n")
    Path("data/nlu").symlink_to("../real")
    Path("real/again").symlink_to("../data")
    assert list(list_files(Path("data"))) == ["nlu/city.txt"]
