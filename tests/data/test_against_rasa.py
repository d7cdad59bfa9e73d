"""Our readers and writer, held against Rasa's own reader."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.formats.inline import read_inline
from rasa_toplex.data.formats.rasa_examples import build_example
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.data.tree import SLOT, Node, entities_of
from rasa_toplex.data.writing import write_corpus
from rasa_toplex.errors import DataError

pytest.importorskip("rasa")
pytestmark = pytest.mark.filterwarnings("ignore")

from rasa.shared.exceptions import RasaException  # noqa: E402
from rasa.shared.nlu.training_data.entities_parser import parse_training_example  # noqa: E402
from rasa.shared.nlu.training_data.loading import load_data  # noqa: E402


def as_the_component_reads(path):
    return [
        build_example(
            message.get("text"),
            message.get("intent"),
            message.get("entities"),
            message.get("metadata", {}).get("example", {}).get("tree"),
        )
        for message in load_data(str(path)).nlu_examples
    ]


def rasa_row(message):
    text = message.get("text")
    entities = [
        (e["entity"], text[e["start"] : e["end"]].strip(), e["value"].strip(), e.get("role"))
        for e in sorted(message.get("entities", []), key=lambda e: e["start"])
    ]
    return text, message.get("intent"), entities


def our_row(example):
    slots = [(slot, example.text[slot.start : slot.end]) for slot in entities_of(example.nodes)]
    entities = [(slot.label, words, slot.value or words, slot.role) for slot, words in slots]
    return example.text, example.intent, entities


@pytest.mark.parametrize(
    "pattern",
    [
        "financial-demo/data/nlu",
        "helpdesk-assistant/nlu.yml",
        "NLU-Evaluation-Data/CrossValidation/out4RasaReal/*/CrossValidation/KFold_1/merged",
    ],
)
def test_real_data_is_read_as_rasa_reads_it(shared_data, pattern):
    (path,) = shared_data.glob(pattern)
    ours, theirs = read_corpus([path]), load_data(str(path))
    assert list(map(our_row, ours.examples)) == list(map(rasa_row, theirs.nlu_examples))
    assert ours.synonyms == theirs.entity_synonyms
    assert ours.tables == {table["name"]: table["elements"] for table in theirs.lookup_tables}
    assert set(ours.patterns) == {regex["name"] for regex in theirs.regex_features}


MARKUP = [*"[](){}:, \nx", "[a]", "(b)", "(b:c)", '{"entity": "e"}', '{"entity": "f", "value": 1}']


@given(st.lists(st.sampled_from(MARKUP), max_size=12).map("".join))
def test_any_markup_is_read_as_rasa_reads_it(marked):
    try:
        theirs = parse_training_example(marked)
    except RasaException:
        with pytest.raises(DataError):
            read_inline(marked)
    else:
        assert read_inline(marked) == (theirs.get("text"), theirs.get("entities", []))


def test_escapes_in_an_ascii_file_are_read_as_rasa_reads_them(save):
    path = save("a.yml", "nlu:\n- intent: a\n  examples: |\n    - caf\\u00e9 \\ud83d\\ude00\n")
    assert read_corpus([path]).examples == as_the_component_reads(path)
    assert read_corpus([path]).examples[0].text == "café 😀"


def test_awkward_text_survives_rasa(tmp_path):
    texts = ["C:\\users\\u0041", "${HOME} costs $5", "a: b # c", "two\nlines", '"', "- x", "~"]
    examples = [Example.flat(text, "1.0") for text in texts]
    examples.append(Example.flat("a]b", "${HOME}", [Node(SLOT, "a: b", 0, 2)]))
    examples.append(Example.flat("ab", "true", [Node(SLOT, "x", 0, 1, value="{y}")]))
    write_corpus(Corpus(examples), tmp_path / "a.yml")
    assert set(as_the_component_reads(tmp_path / "a.yml")) == set(examples)


def test_top_trees_survive_rasa_yaml_and_rasa(shared_data, tmp_path):
    corpus = Corpus(read_corpus([shared_data / "top/eval.tsv"]).examples[::5])
    write_corpus(corpus, tmp_path / "top.yml")
    assert set(as_the_component_reads(tmp_path / "top.yml")) == set(corpus.examples)
    assert set(read_corpus([tmp_path / "top.yml"]).examples) == set(corpus.examples)
