import re
from pathlib import Path

import pytest

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.formats.columns import Columns, split_columns
from rasa_toplex.lexicon.formats.files import list_files, read_contents, read_snapshot
from tests.lexicon.helpers import YAML, train, warnings_in

SHOPIFY = "Handle,Title,Vendor,Type,Variant SKU,Variant Price\nkettle,Blue Kettle,A,B,SKU-114,9\n"


def read(address, text):
    name, columns = split_columns(address)
    Path(name).write_bytes(text.encode())
    tables = read_contents(Path(name), columns=columns).tables
    return {name: list(table) for name, table in tables.items()}


def texts(address, text):
    [entries] = read(address, text).values()
    assert not any(entry.value for entry in entries)
    return [entry.text for entry in entries]


def test_yaml_gives_lookups_and_synonyms_as_typed():
    assert read("nlu.yml", YAML) == {
        "city": [("No", None), ("007", None), ("on", None), ("1.10", None)],
        "*": [("NYC", "New York")],
    }


def test_text_is_an_entry_a_line():
    lines = ["#1 Hits", "Name, rank, number", '"Weird Al" Yankovic', '12" pizza', "a;b"]
    assert texts("city.TXT", "\ufeff" + " \t\r\n\r\n\t ".join(lines)) == lines


@pytest.mark.parametrize("name", ["cities.txt", "cities.csv", "cities.tsv"])
@pytest.mark.parametrize("heading", ["", "text\r\n", "City\r\n", '"city_name"\r\n'])
def test_one_column_as_a_spreadsheet_saves_it(name, heading):
    saved = f'{heading}"Washington, DC"\r\n"12"" pizza"\r\n"Two\nlines"\r\nOslo\r\n'
    assert texts(name, saved) == ["Washington, DC", '12" pizza', "Two lines", "Oslo"]


@pytest.mark.parametrize("name", ["city.csv", "city.tsv", "city.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "text,value\nNYC, New York\n\n,\nOslo,\n",
        "text\tvalue\r\nNYC\tNew York\r\nOslo\t\r\n",
        '\ufeff"Value";"TEXT"\r\n"New York";NYC\r\n;Oslo',
        "# Exported: today, by me\ntext|value\nNYC|New York\nOslo\n",
        "```csv\ntext,value\nNYC,New York\nOslo\n```\n",
        "sep=;\ntext;value\nNYC;New York\nOslo;\n",
        "Our cities\n\nid,City,Canonical value\n1,NYC,New York\n2,Oslo,\n",
        "entity,text,value,,\ncity,NYC,New York,,\ncity,Oslo,,,\n",
        ",,\n,text,value\n,NYC,New York\n,Oslo,\n",
        "City\n\ntext,value\nNYC,New York\nOslo\n",
        "text,value\nNYC,New York\ntext,value\nOslo\n",
        'text,value\nNYC,="New York"\nOslo\n',
    ],
)
def test_sheets_as_people_save_them(name, text):
    assert read(name, text) == {"city": [("NYC", "New York"), ("Oslo", None)]}


@pytest.mark.parametrize(
    ("name", "text", "fragment", "entry"),
    [
        ("cities.csv", "city,country\nOslo,Norway\n", "city&value=", ("Oslo", None)),
        ("a.csv", "First Name,Last Name\nAna,Silva\n", "First Name&value=", ("Ana", None)),
        ("a.csv", "First Name\nAna\n", "First Name&value=", ("Ana", None)),
        ("a.csv", "id,product_name\n1,Pot\n", "product_name&value=id", ("Pot", "1")),
        ("a.csv", "sku;title\nS7;Pot\n", "title&value=sku", ("Pot", "S7")),
        ("a.txt", "name\tsku\nPot\tS7\n", "name&value=sku", ("Pot", "S7")),
        ("a.csv", '"R&D, 5%",Code #\nPot,S7\n', "R&D%2C 5%25&value=Code #", ("Pot", "S7")),
        ("a.csv", SHOPIFY, "Title&value=Variant SKU", ("Blue Kettle", "SKU-114")),
    ],
)
def test_unclear_columns_are_asked_about_with_a_line_that_works(name, text, fragment, entry):
    with pytest.raises(LexiconError, match=r"line 1: .*The columns are '") as refusal:
        read(name, text)
    [address] = re.findall('as in "(.*)"', str(refusal.value))
    assert address == f"{name}#text={fragment}"
    assert list(read(address, text).values()) == [[entry]]


def test_any_column_can_be_named():
    assert read("a.csv#entity=type&text=vendor&value=HANDLE", SHOPIFY) == {"B": [("A", "kettle")]}
    assert read("a.csv#text=value&value=text", "text,value\nx,y\n") == {"a": [("y", "x")]}
    assert texts("a.csv#text=value", "text,value\nx,y\n") == ["y"]
    assert texts("a.csv#value=", "text,value\nx,y\n") == ["x"]
    assert texts("a.txt#text=Title", "Pot\n") == ["Pot"]  # as in a folder beside a sheet


def test_only_a_fragment_of_columns_leaves_an_address():
    for address in ("C#/list#2.csv", "https://shop.example/a.csv?text=b#gid=0"):
        assert split_columns(address) == (address, Columns())
    assert split_columns("a#1#value=A%20B") == ("a#1", Columns(value="A B"))


def test_columns_that_may_hold_a_value_are_not_ignored_in_silence(caplog):
    assert texts("a.csv", "entity_id,sku,name,price\n1,S7,Pot,3\n") == ["Pot"]
    [warning] = warnings_in(caplog)
    assert "'entity_id', 'sku', 'price' are ignored" in warning


def test_a_title_is_reported_and_a_column_of_ids_ignored(caplog):
    assert texts("city.csv", "Our places\n\nid,name\n1,Oslo\n") == ["Oslo"]
    assert "line 3 is taken as a title, from 'Our places'" in warnings_in(caplog)[0]


def test_an_entry_may_read_like_a_heading():
    assert read("way.csv", "text,value\ntext,SMS\n") == {"way": [("text", "SMS")]}
    fields = "Email\nPhone\nAddress\n\nName\nAge\n"
    assert texts("field.csv", fields) == fields.split()
    assert texts("way.txt", "text\ntext\ncall\n") == ["text", "call"]


def test_a_single_column_is_not_cut_at_a_stray_separator():
    assert texts("city.csv", "# Exported\ntext\nA;\n") == ["A;"]
    assert texts("city.csv", "A\nB;C\nD\n") == ["A", "B;C", "D"]
    assert texts("city.tsv", "Washington, DC\n") == ["Washington, DC"]


def test_examples_beside_the_lexicons_give_no_entries():
    assert not any(read("nlu.csv", "text,intent\nhello,greet\n").values())


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("city.csv", "NYC,New York\n", "line 1: no heading says which .* If this row is an entry"),
        ("city.csv", "NYC;New York\nOslo;\n", "which column is the text"),
        ("city.txt", "NYC\tNew York\nOslo\t\n", "which column is the text"),
        ("city.txt", "Oslo\nNYC\tNew York\n", "line 2: .* no heading above it"),
        ("city.csv", "Oslo\nBern\nWashington, DC\n", "line 3: .* put quotes"),
        ("city.csv", "NYC,New York\ntext,value\nZRH,Zürich\n", "line 1: no heading"),
        ("city.csv#text=Titel", SHOPIFY, "no column is headed 'Titel'.* 'Title'"),
        ("city.csv#value=sku", "text,value\na,b\n", "no column is headed 'sku'"),
        ("city.csv", 'text\n"Oslo\nBern\n', "not valid CSV"),
        ("city.csv", "text,vaule\na,b\n", "whether 'vaule' is the value"),
        ("city.csv", "text,value,Value\na,b,c\n", "two columns are headed 'value'"),
        ("city.csv", "label,value\na,b\n", "#text=label&value=value"),
        ("city.csv", f"entity,text\n{'x' * 201},a\nb,c\n", "line 2: The name"),
        ("city.csv", "entity,text\ncity,a\n,b\n", "line 3: 'b' has no entity"),
        ("city.csv", "text,\ncall,Phone\n", "line 2: .* no heading above it"),
        ("city.csv", "text,value\n,b\n", "line 2: the value 'b' has no text"),
        ("city.csv", "text;value\nPot;4,00638E+12\n", "line 2: .* rounded"),
        ("city.csv", "text,value\nPot,#N/A\n", "line 2: '#N/A' is a failed formula"),
        ("city.yml", "nlu:\n- lookup: a\n  examples: |\n    - " + "b" * 301, "line 4: The entry"),
        ("city.txt", "text\na\n" + "b" * 301, "line 3: The entry"),
        ("city.txt", "O\0s\0l\0o\0", "not text"),
        ("city.yml", "nlu:\n- lookup: city\n  exmples: |\n    - a\n", "Did you mean 'examples'"),
        ("city.yml", "nlu: [", "not valid YAML"),
        ("city.yml", "city:\n- Oslo\n", "'nlu:'"),
        ("city.json", '{"city": "Oslo"}', "must map entity names to lists"),
        ("city.xlsx", "", "name ends in .*CSV UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(name, text, cause):
    with pytest.raises(LexiconError, match=f"{name.partition('#')[0]}.*{cause}"):
        read(name, text)


def test_a_folder_names_the_files_that_it_leaves_out(caplog):
    Path("lists").mkdir()
    for name in ("city.txt", "state.xlsx", "~$state.xlsx", "all.json", "logo.png"):
        Path("lists", name).write_text("Oslo\n")
    assert list(read_snapshot(Path("lists"))) == ["city.txt"]
    assert [Path(line.split()[0]).name for line in warnings_in(caplog)] == [
        "all.json",
        "state.xlsx",
    ]


def test_a_folder_is_read_through_links_and_a_loop_ends():
    for name in ("data", "real"):
        Path(name).mkdir()
    Path("real/city.txt").write_text("Oslo\n")
    Path("data/nlu").symlink_to("../real")
    Path("real/again").symlink_to("../data")
    assert list(list_files(Path("data"))) == ["nlu/city.txt"]


def test_a_model_trained_on_a_sheet_with_no_header_keeps_its_copy(follow, caplog):
    Path("city.csv").write_text("text,value\nNYC,New York\n")
    trained = train(lexicon_sources=["city.csv"])
    Path("city.csv").write_text("NYC,New York\n")  # as version 0.1 read it
    assert follow("city.csv", trained=trained).view().resolve("city", "nyc").value == "New York"
    [warning] = warnings_in(caplog)
    assert "put a row with the headings 'text' and 'value' above it" in warning
