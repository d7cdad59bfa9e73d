from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from rasa_toplex.cli.convert import convert as convert_command
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.reading import collect, read_corpus
from rasa_toplex.data.tree import SLOT, Node, frames_of
from rasa_toplex.data.writing import convert, write_corpus
from rasa_toplex.errors import DataError
from tests.data.strategies import LABELS, TEXTS, trees

NLU = r"""
version: "3.1"

nlu:
- intent: go
  examples: |
    - to [NYC]{"entity": "city", "role": "to", "value": "New York"} 🎉

- intent: go
  examples:
  - text: "to [Dad's house](place)"
    metadata:
      tree: "[IN:go to [SL:place [IN:home [SL:who Dad ] 's house ] ] ]"
  - text: "to [Bo]{\"entity\": \"who\", \"group\": \"1\"}'s"
    metadata:
      tree: "[IN:go to [SL:place [IN:home [SL:who Bo ] 's ] ] ]"

- intent: a+b
  examples:
  - text: "x and y"
    metadata:
      tree: "[IN:a x ] and [IN:b y ]"

- intent: faq/hours
  examples: |
    - when

- synonym: "New York"
  examples: |
    - NYC

- regex: zip
  examples: |
    - \d{5}

- lookup: "no"
  examples: |
    - 007
"""


def test_rasa_yaml_is_written_as_it_was_read(save, tmp_path, caplog):
    convert(save("in.yml", NLU), tmp_path / "new/out.yml")
    assert (tmp_path / "new/out.yml").read_text(encoding="utf-8") == NLU.lstrip()
    assert not caplog.records


def test_top_says_what_it_cannot_hold(save, tmp_path, caplog):
    source = save("in.yml", NLU + "responses:\n  utter_faq/hours:\n  - text: always\n")
    convert(source, tmp_path / "out.tsv")
    losses = [
        "role",
        "group",
        "value",
        "lookup",
        "synonyms",
        "regexes",
        "joined",
        "faq/x",
        "responses",
    ]
    assert [loss for loss in losses if loss not in caplog.text] == []
    rows = (tmp_path / "out.tsv").read_text(encoding="utf-8").splitlines()
    assert len(rows) == 5
    assert rows[2] == "to Bo's\tto Bo 's\t[IN:go to [SL:place [IN:home [SL:who Bo ] 's ] ] ]"


def test_a_formula_stays_text_in_a_table(tmp_path):
    corpus = Corpus([Example.flat("=1+1", "sum")])
    write_corpus(corpus, tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_text() == " =1+1\t =1+1\t[IN:sum =1+1 ]\n"
    assert read_corpus([tmp_path / "a.tsv"]) == corpus


def test_a_slash_does_not_merge_intents(tmp_path, caplog):
    intents = ["alarm/set", "alarm/stop", "alarm_set"]
    write_corpus(Corpus([Example.flat("x", intent) for intent in intents]), tmp_path / "a.yml")
    written = [example.intent for example in read_corpus([tmp_path / "a.yml"]).examples]
    assert written == ["alarm_set_", "alarm_stop", "alarm_set"]
    assert "Rasa reserves /" in caplog.text


def test_brackets_in_a_text_move_its_slots_to_the_tree_or_are_reported(tmp_path, caplog):
    held = Example.flat("see a[0]", "ask", [Node(SLOT, "code", 4, 8)])
    write_corpus(Corpus([held, Example.flat("a [link](url)", "ask")]), tmp_path / "a.yml")
    assert read_corpus([tmp_path / "a.yml"]).examples == [held]
    assert "Rasa would misread is left out (In 'a [link](url)')" in caplog.text


@pytest.mark.parametrize("suffix", [".yml", ".tsv"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.filter_too_much])
@given(data=st.data(), text=TEXTS)
def test_any_example_comes_back_or_is_reported(suffix, tmp_path, caplog, data, text):
    nodes = data.draw(trees(text, labels=LABELS.filter(lambda s: s == s.strip() and "/" not in s)))
    assume(frames_of(nodes))
    example = Example(text, frames_of(nodes)[0].label, nodes)
    path = tmp_path / f"a{suffix}"
    caplog.clear()
    write_corpus(Corpus([Example.flat("hi", "first"), example]), path)
    expected = [] if "left out" in caplog.text else [(example.intent, write_brackets(text, nodes))]
    back = read_corpus([path]).examples[1:]
    assert [(e.intent, write_brackets(e.text, e.nodes)) for e in back] == expected


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(details=st.tuples(LABELS, LABELS, LABELS, LABELS))
def test_any_name_role_group_and_value_come_back(tmp_path, details):
    label, role, group, value = details
    slot = replace(Node(SLOT, label, 3, 13), role=role, group=group, value=value)
    examples = [Example.flat("to the centre", "go", [slot])]
    write_corpus(Corpus(examples), tmp_path / "a.yml")
    assert read_corpus([tmp_path / "a.yml"]).examples == examples


def test_the_input_is_never_replaced(save, tmp_path):
    source = save("data/in.yml", NLU)
    (tmp_path / "link.yml").symlink_to(source)
    for given_input, target in [(source, source), (source.parent, source), (source, "link.yml")]:
        with pytest.raises(DataError, match="part of the input"):
            convert(given_input, tmp_path / target, replace=True)
    assert source.read_text(encoding="utf-8") == NLU.lstrip()


def test_a_failed_conversion_changes_nothing(save, tmp_path):
    target = save("out.yml", "old")
    with pytest.raises(DataError, match="never closed"):
        convert(save("in.tsv", "a\t[IN:A a ]\nb\t[IN:B b\n"), target, replace=True)
    with pytest.raises(DataError, match=r"End its name in \.yml"):
        convert(save("in.yml", NLU), tmp_path / "out.json")
    assert target.read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 3


def test_the_command_replaces_other_data_only_when_forced(save):
    paths = [str(save("in.tsv", "a\t[IN:A a ]\n")), str(save("out.yml", "old"))]
    assert "add --force" in str(CliRunner().invoke(convert_command, paths).exception)
    for options in (["--force"], []):
        assert "Read 1 example," in CliRunner().invoke(convert_command, paths + options).output
    assert collect(paths[1:]).corpus.examples == [Example.flat("a", "A")]
