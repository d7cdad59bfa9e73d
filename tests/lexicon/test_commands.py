import csv
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from rasa_toplex import open_store
from rasa_toplex.cli.lexicon import lexicon
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.entries import Entry
from rasa_toplex.lexicon.formats.parsing import parse_contents
from rasa_toplex.lexicon.formats.sheets import write_csv
from rasa_toplex.lexicon.tables import Table
from tests.lexicon.helpers import warnings_in


def run(*arguments):
    result = CliRunner().invoke(lexicon, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_add_list_and_remove(url):
    run("add", "city", "NYC", "--value", "New York", "--store", url)
    run("add", "city", "Oslo", "Be\x1brn", "--store", url)
    assert "Removed 1 entry" in run("remove", "city", "oslo", "--store", url)
    assert run("list", "--store", url) == "city\t2\n"
    assert run("list", "city", "--store", url) == "Be\\x1brn\nNYC\tNew York\n"
    with pytest.raises(LexiconError, match="Did you mean 'city'"):
        run("remove", "ctiy", "NYC", "--store", url)


@pytest.mark.parametrize("command", [["list"], ["export"], ["remove", "city", "Oslo"]])
def test_only_adding_makes_a_store(command):
    with pytest.raises(LexiconError, match="no lexicon store"):
        run(*command)
    assert not Path("lexicon.db").exists()


def test_an_import_is_all_or_nothing():
    run("add", "city", "Rome")
    Path("towns.txt").write_text("Oslo\n\n")
    Path("bad.csv").write_text("a,b,c\n")
    with pytest.raises(LexiconError, match=r"bad\.csv"):
        run("import", "towns.txt", "bad.csv", "--entity", "city", "--replace")
    assert run("list", "city") == "Rome\n"
    run("import", "towns.txt", "--entity", "city", "--replace")
    assert run("list", "city") == "Oslo\n"


def test_an_import_names_its_columns():
    Path("shop.csv").write_text("Handle,Title,Variant SKU\nblue-kettle,Blue Kettle,SKU-114\n")
    run("import", "shop.csv#text=Title&value=Variant SKU", "--entity", "product")
    assert run("list", "product") == "Blue Kettle\tSKU-114\n"


@pytest.mark.parametrize("flags", [[], ["--replace"]])
def test_an_imported_text_with_no_value_keeps_its_stored_one(url, flags):
    run("add", "product", "blue kettle", "--value", "SKU-114", "--store", url)
    Path("product.txt").write_text("Blue Kettle\nRed Pot\n")
    run("import", "product.txt", *flags, "--store", url)
    assert run("list", "product", "--store", url) == "Blue Kettle\tSKU-114\nRed Pot\n"


def test_an_import_of_a_folder_names_its_workbooks(caplog):
    Path("lists").mkdir()
    Path("lists/city.txt").write_text("Oslo\n")
    Path("lists/state.xlsx").write_bytes(b"PK")
    run("import", "lists")
    [warning] = warnings_in(caplog)
    assert "state.xlsx is left out" in warning


def test_an_empty_table_clears_its_type_only_with_replace(url):
    run("add", "city", "Rome", "--store", url)
    run("add", "*", "NYC", "--value", "New York", "--store", url)
    run("add", "state", "Utah", "--store", url)
    Path("all.json").write_text('{"product": ["Blue Kettle"], "city": []}')
    Path("nlu.yml").write_text("nlu:\n- intent: greet\n  examples: |\n    - hi\n")
    Path("state.txt").touch()
    run("import", "all.json", "--store", url)
    assert run("list", "city", "--store", url) == "Rome\n"
    run("import", "all.json", "nlu.yml", "state.txt", "--replace", "--store", url)
    assert run("list", "--store", url) == "*\t1\nproduct\t1\nstate\t1\n"


def test_a_new_type_near_a_stored_one_is_pointed_out(caplog):
    for entity in ("product", "product", "from_city", "to_city", "prodcut", "prodcut"):
        run("add", entity, "X")
    [warning] = warnings_in(caplog)
    assert "'prodcut' is a new entity type here. Did you mean 'product'?" in warning


def test_an_export_replaces_only_an_export():
    run("add", "city", "Oslo")
    Path("sales.csv").write_text("month,total\n")
    with pytest.raises(LexiconError, match="--force"):
        run("export", "sales.csv")
    assert Path("sales.csv").read_text() == "month,total\n"
    run("export", "sales.csv", "--force")
    run("add", "city", "Bern")
    assert "Wrote 2 entries" in run("export", "sales.csv")


def test_the_limit_on_a_write_counts_all_its_tables(monkeypatch):
    monkeypatch.setattr("rasa_toplex.lexicon.entries.MAX_ENTRIES", 1)
    Path("both.csv").write_text("entity,text\ncity,Oslo\nstate,Utah\n")
    with pytest.raises(LexiconError, match="2 entries, and the limit is 1"):
        run("import", "both.csv")
    assert not Path("lexicon.db").exists()


def test_a_printed_export_is_utf8_in_any_locale():
    open_store().add("city", ["上海"])
    printed = CliRunner(charset="cp1252").invoke(lexicon, ["export"]).stdout_bytes
    assert '"上海"'.encode() in printed


def test_imported_synonyms_serve_every_type(follow):
    Path("nlu.yml").write_text("nlu:\n- synonym: New York\n  examples: |\n    - NY\n")
    run("import", "nlu.yml")
    found = follow("sqlite:///lexicon.db").view().resolve("state", "ny")
    assert (found.value, found.listed) == ("New York", False)


def test_an_export_opens_as_text_and_imports_back():
    risky = ["=1+1", "+47", "-x", "@home", "007", "1.10", "1/2", "1E5", "TRUE", "MARCH1", "'=x"]
    risky += ["#REF!", "4.01E+12", '="007"']
    plain = ["'s-Hertogenbosch", "'80s hits", "Zürich", 'a;"b",c', "text"]
    open_store().add("city", [Entry(text, text) for text in risky + plain])
    run("export", "out.csv")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as sheet:
        cells = {row["text"] for row in csv.DictReader(sheet)}
    assert cells == {*plain, *(f"'{text}" for text in risky)}
    run("import", "out.csv", "--store", "sqlite:///copy.db")
    assert open_store("sqlite:///copy.db").entries("city") == open_store().entries("city")


CELLS = st.text("'\"=,;|\t\n 1.aé\u2028\\", max_size=6)


@given(st.lists(st.builds(Entry, CELLS, CELLS), min_size=1))
def test_any_entries_survive_csv(entries):
    table = Table.of(entries)
    back = parse_contents(write_csv({"city": table}), ".csv", "city", "export").tables["city"]
    assert set(back) == set(table)
