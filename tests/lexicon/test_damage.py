import pytest

from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.formats.parsing import Contents, parse_contents

WHOLE = {
    ".yml": (
        '# Edit me\nversion: "3.1"\n\nnlu:\n- lookup: city\n  examples: |\n    - Bern\n    - Oslo\n'
        "    - Bernau\n- synonym: New York\n  examples: |\n    - NYC\n"
    ),
    ".csv": 'name,value,price\nPot,S10,19.99\n"Pan, big",S20,5.50\nLid,S30,1.00\n',
    ".txt": "Bern\nOslo\nBernau\nRome\n",
    ".json": '{"city": [\n"Oslo",\n{"text": "NYC", "value": "New York"}]}',
}


def parse(text, suffix=".txt", before=None, **settings):
    return parse_contents(text, suffix, "city", "it", before=before, **settings)


def is_refused(*arguments, **settings):
    try:
        parse(*arguments, **settings)
    except LexiconError:
        return True
    return False


def cuts_inside_lines(text):
    return [
        text[:end] for end in range(len(text)) if end == 0 or "\n" not in text[end - 1 : end + 1]
    ]


@pytest.mark.parametrize("suffix", WHOLE)
@pytest.mark.parametrize("ending", ["\n", ""])
def test_every_cut_inside_a_line_is_refused(suffix, ending):
    text = WHOLE[suffix].rstrip()
    before = parse(text + ending, suffix)
    assert [cut for cut in cuts_inside_lines(text) if not is_refused(cut, suffix, before)] == []


@pytest.mark.parametrize("suffix", WHOLE)
def test_a_model_s_copy_lets_no_cut_give_a_wrong_entry_or_none(suffix):
    before = Contents(parse(WHOLE[suffix], suffix).tables)
    former = {entry for table in before.tables.values() for entry in table}
    for cut in cuts_inside_lines(WHOLE[suffix]):
        if not is_refused(cut, suffix, before):
            found = {entry for table in parse(cut, suffix).tables.values() for entry in table}
            assert found, cut
            assert found <= former, cut


@pytest.mark.parametrize(
    ("before", "text"),
    [
        ("Bern\nOslo\nRome\nLima\n", "Bern\nVelm"),
        ("Bern\nOslo\nRome\nLima", "Kyiv\nBern\nOs"),
        ("Bern\nOslo\n", "Oops, try later"),
    ],
)
def test_a_cut_is_seen_in_a_changed_file_too(before, text):
    with pytest.raises(LexiconError, match="end it with a line break"):
        parse(text, before=parse(before))


@pytest.mark.parametrize("ending", ["\n", ""])
@pytest.mark.parametrize(
    "lines",
    [
        ["Bernau", "Oslo"],
        ["Bernau", "Rome"],
        ["Bernau", "Oslo", "Lima"],
        ["Bernau", "Oslo", "Rome", "Bern"],
        ["Rome", "Bern"],
    ],
)
def test_an_edit_needs_no_final_line_break(ending, lines):
    before = parse("Bernau\nOslo\nRome" + ending)
    assert [entry.text for entry in parse("\n".join(lines), before=before).tables["city"]] == lines


def test_a_spreadsheet_that_ends_no_line_can_replace_its_whole_list():
    before = parse("text,value\nA,1\nB,2\nC,3", ".csv")
    assert len(parse("text,value\nD,4", ".csv", before, reply=True).tables["city"]) == 1
    before = parse('[\n"A",\n"B",\n"C"\n]\n', ".json")
    assert len(parse('["D"]', ".json", before, reply=True).tables["city"]) == 1


@pytest.mark.parametrize("suffix", WHOLE)
@pytest.mark.parametrize(
    "body",
    ["Service Unavailable", "502 Bad Gateway\n", "Error: forbidden.", "\n<!DOCTYPE html>\n<p>a\n"],
)
def test_an_error_is_no_lexicon_even_at_first(suffix, body):
    assert is_refused(body, suffix)


def test_a_reply_of_one_new_line_does_not_replace_a_list():
    before = parse(WHOLE[".txt"])
    assert is_refused("no healthy upstream\n", before=before, reply=True)
    assert not is_refused("Oslo\n", before=before, reply=True)
    assert not is_refused("Velmora\n\n", before=before, reply=True)
    assert not is_refused("Velmora\n", before=before)


def test_a_blank_line_withdraws_everything():
    for suffix in (".txt", ".csv"):
        assert not list(parse("\n", suffix, parse(WHOLE[suffix], suffix)).tables["city"])
