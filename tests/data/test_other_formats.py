import pytest

from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.errors import DataError

TREE = "[IN:GO \"to [SL:WHO Dad ] 's, now ]"
TEXT = "\"to Dad's, now"


def shown(corpus):
    return [(e.text, e.intent, write_brackets(e.text, e.nodes)) for e in corpus.examples]


def spreadsheet(separator):
    return separator.join('"' + cell.replace('"', '""') + '"' for cell in (TEXT, TREE))


@pytest.mark.parametrize(
    "table",
    [
        f"{TEXT}\t\" to Dad 's , now\t{TREE}",
        f"domain\tutterance\tsemantic_parse\nmaps\t{TEXT}\t{TREE}\n",
        f"My rows\n\nUtterance\tTree\r\n\t\r\n{TEXT} \t{TREE}\t\t\r\n\r\nUtterance\tTree\n",
        f"{TREE}\t{TEXT}",
        f"{TREE}\t\" to Dad 's , now\t{TEXT}",
        spreadsheet("\t"),
        spreadsheet(","),
        spreadsheet(";") + "\n;;\n",
    ],
)
def test_top_tables_as_people_save_them(read, table):
    assert shown(read("a.tsv", table)) == [(TEXT, "GO", TREE)]


def test_top_drops_no_row(read, caplog):
    row = "hi\thi\t[IN:UNSUPPORTED hi ]\n"
    corpus = read("a.tsv", row * 2 + "don't\t[IN:A do not [SL:B ] ]\n")
    assert [example.text for example in corpus.examples] == ["hi", "hi", "do not"]
    assert shown(corpus)[2][2] == "[IN:A do not ]"
    assert "spell no column gives the text itself (line 3)" in caplog.text
    assert "no words is left out of its tree (line 3)" in caplog.text


@pytest.mark.parametrize(
    ("row", "message"),
    [("x\t[IN:A x", "never closed"), ("x\t[SL:A x ]", "out of place"), ("x\tx", "has no tree")],
)
def test_a_top_fault_names_its_line(read, row, message):
    with pytest.raises(DataError, match=f"a.tsv, line 2, in 'x .*{message}"):
        read("a.tsv", f"hi\t[IN:A hi ]\n{row}\n")


def test_a_first_row_that_lacks_its_tree_is_reported(read, caplog):
    assert len(read("a.tsv", "plant a tree\t\nhi\t[IN:A hi ]\n").examples) == 1
    assert "taken as a title (line 1)" in caplog.text


def test_snips_and_mixsnips(read):
    text = "add O\n# O\nham B-food\nolives B-food\nnow I-time\nAdd#Order\n\n\nO O\nGreet"
    assert shown(read("train.txt", text)) == [
        (
            "add # ham olives now",
            "Add+Order",
            "[IN:Add+Order add # [SL:food ham ] [SL:food olives ] [SL:time now ] ]",
        ),
        ("O", "Greet", "[IN:Greet O ]"),
    ]


def test_xsid_takes_its_text_line_when_the_words_spell_it(read, caplog):
    rows = "1\t去\tgo/far\tO\n2\t上\tgo/far\tB-city\n3\t\tgo/far\tI-city\n4\t海\tgo/far\tI-city\n\n"
    text = f"# text-en = go\n# text = 去上海\n# intent = go/far\n{rows}# text = other\n{rows}"
    assert shown(read("zh.conll", text)) == [
        ("去上海", "go/far", "[IN:go/far 去 [SL:city 上海 ] ]"),
        ("去 上 海", "go/far", "[IN:go/far 去 [SL:city 上 海 ] ]"),
    ]
    assert "do not spell is ignored" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hi O\nGreet\n\nto O\nOslo city\n", "line 5: 'Oslo city' is not a word and its tag"),
        ("to O\nOslo\nnow O\nGo\n", "line 2: 'Oslo' stands alone inside a sentence"),
        ("hi O\nGreet\n\nto O\nOslo B-city\n", "line 4, in 'to Oslo': .* an intent"),
    ],
)
def test_a_conll_fault_names_its_line(read, text, message):
    with pytest.raises(DataError, match=message):
        read("a.conll", text)


def command(sentence, *frames):
    """A HuRIC file. A frame is its name, its trigger, and its elements' tokens by name."""

    def tokens(ids):
        return "".join(f'<token id="{number}"/>' for number in ids)

    words = "".join(f'<token id="{n}" surface="{w}"/>' for n, w in enumerate(sentence.split(), 1))
    marked = "".join(
        f'<frame name="{name}"><lexicalUnit>{tokens([trigger])}</lexicalUnit><frameElements>'
        + "".join(f'<frameElement type="{k}">{tokens(v)}</frameElement>' for k, v in parts.items())
        + "</frameElements></frame>"
        for name, trigger, parts in frames
    )
    return (
        f"<huricExample><commands><command><sentence>{sentence}</sentence><tokens>{words}</tokens>"
        f"<semantics><frames>{marked}</frames></semantics></command></commands></huricExample>"
    )


@pytest.mark.parametrize(
    ("sentence", "frames", "tree"),
    [
        (
            "please stop and go home",
            [("Go", 4, {"Goal": [5]}), ("Stop", 2, {})],
            "please [IN:Stop stop ] and [IN:Go go [SL:Goal home ] ]",
        ),
        (
            "get tea that is hot",
            [("Get", 1, {"Theme": [2, 3, 4, 5]}), ("Be", 4, {"Theme": [3], "State": [5]})],
            "[IN:Get get [SL:Theme tea ] ] [IN:Be [SL:Theme that ] is [SL:State hot ] ]",
        ),
        (
            "you stop and go",
            [("Stop", 2, {"Agent": [1]}), ("Go", 4, {"Agent": [1]})],
            "[IN:Stop [SL:Agent you ] stop ] and [IN:Go go ]",
        ),
        (
            "get a b c d",
            [("Get", 1, {"Broken": [2, 3, 5], "Shared": [3, 4], "Empty": []})],
            "[IN:Get get [SL:Broken a b ] [SL:Shared c ] d ]",
        ),
    ],
)
def test_huric_frames_stand_side_by_side(read, sentence, frames, tree):
    first_label = tree.split("[IN:")[1].split()[0]
    assert shown(read("a.hrc", command(sentence, *frames))) == [(sentence, first_label, tree)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY b "bb">]><a>&b;</a>', "has a DOCTYPE"),
        ("<a>\n<b></a>", "not valid XML .*line 2"),
        ("<a/>", "not a HuRIC file"),
        (command("go"), "command 1, in 'go': .* no <frame>"),
        (command("go", ("Go", 9, {})), "token '9', which is absent"),
    ],
)
def test_a_huric_fault_is_named(read, text, message):
    with pytest.raises(DataError, match=message):
        read("a.hrc", text)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("topv2/low_resource_splits/reminder_train_25spis.tsv", 493),
        ("snips/SNIPS/test.txt", 700),
        ("snips/MixSNIPS_clean/test.txt", 2199),
        ("xsid/zh.test.conll", 500),
        ("huric", 656),
    ],
)
def test_public_data_is_read_whole(shared_data, name, count):
    assert len(read_corpus([shared_data / name]).examples) == count
