import logging

import pytest

from rasa_toplex.data.reading import holds_examples, read_corpus
from rasa_toplex.data.tree import entities_of
from rasa_toplex.errors import DataError

GREET = "nlu:\n- intent: greet\n  examples: |\n    - hi\n"


def pairs(corpus):
    return [(example.full_intent, example.text) for example in corpus.examples]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'text,intent\n"hello, you",greet\nto [Oslo](city),faq/trip\n'),
        ("a.csv", "\ufeffIntent;Utterance\r\ngreet;hello, you\r\n;\r\nfaq/trip;to [Oslo](city)"),
        ("a.tsv", "Ours\n\nid\ttext\tintent\n1\thello, you\tgreet\n2\tto [Oslo](city)\tfaq/trip\n"),
        ("a.txt", 'text\tintent\n"hello, you"\tgreet\nto [Oslo](city)\tfaq/trip\n'),
    ],
)
def test_a_sheet_of_texts_and_intents_is_read_in_a_folder(save, tmp_path, name, text):
    assert holds_examples(save(name, text))
    corpus = read_corpus([tmp_path])
    assert pairs(corpus) == [("greet", "hello, you"), ("faq/trip", "to Oslo")]
    assert [slot.label for slot in entities_of(corpus.examples[1].nodes)] == ["city"]


def test_an_intent_typed_in_two_ways_is_pointed_out(read, caplog):
    read("a.csv", "text,intent\nhi,say_hi\nhello,Say hi.\n")
    assert "'Say hi.' and 'say_hi' are two intents (line 3)" in caplog.text


def test_a_list_of_messages_holds_no_examples(save):
    assert not holds_examples(save("a.csv", "text,time\nhello,9:00\n"))
    assert not holds_examples(save("a.txt", "hello\nbye now\n"))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "text,intent\nhi,greet\nhello,\n", "line 3: 'hello' has no intent"),
        ("a.csv", "text,intent\nhi, you,greet\n", "line 2: .* put quotes"),
        ("a.csv", "sentence,label\nhi,greet\n", "'text' and 'intent'.* 'sentence', 'label'"),
        ("a.xlsx", "PK", "CSV UTF-8"),
    ],
)
def test_a_bad_sheet_is_refused_with_the_cause(read, name, text, cause):
    with pytest.raises(DataError, match=f"{name}.*{cause}"):
        read(name, text)


def test_every_file_that_looks_like_data_and_is_left_out_is_named(save, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    save("nlu.yml", GREET)
    suspect = {
        "a.csv": "sentence,label\nhi,greet\n",
        "b.tsv": "hi\tgreet\n",
        "c.xlsx": "PK",
        "d.jsonl": '{"text": "hi", "intent": "greet"}\n',
        "e.md": "## intent:greet\n- hi\n",
    }
    plain = {"city.txt": "Oslo\n", "product.csv": "text,value\nPot,S7\n", "report.json": "{}"}
    for name, text in {**suspect, **plain, "README.md": "# Ours\n", "logo.png": ""}.items():
        save(name, text)
    assert pairs(read_corpus([tmp_path])) == [("greet", "hi")]
    *warnings, note = caplog.records
    assert [(it.levelname, it.args[0].name) for it in warnings] == [("WARNING", n) for n in suspect]
    assert all(name in note.getMessage() for name in plain)
