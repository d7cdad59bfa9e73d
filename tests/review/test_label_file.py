import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_toplex.data.reading import read_corpus
from rasa_toplex.data.tree import SLOT, Node, entities_of
from rasa_toplex.errors import DataError
from rasa_toplex.review.label_file import LabelFile
from rasa_toplex.review.pile import fold_repeats, message_key

KEPT = """\
# Our own data.
version: "3.1"
nlu:
  # greetings first
  - intent: greet  # the oldest
    examples: |
      - hello
      # - howdy
      - hi there

  - intent: book_trip
    examples:
      - text: fly to [Oslo](city)
        metadata: {source: support}
  - lookup: city
    examples: |
      - Lima

# Answers
responses:
  utter_faq/hours:
    - text: "Nine to five."
"""
FORMS = {
    "plain": KEPT.encode(),
    "windows": KEPT.replace("\n", "\r\n").encode("utf-8-sig"),
    "nlu last": KEPT[: KEPT.index("\n# Answers")].encode(),
    "document marks": f"---\n{KEPT[: KEPT.index('# Answers')]}...\n".encode(),
    "empty list": b'version: "3.1"\nnlu: []  # soon\n',
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "labels.yml"


def examples(path):
    return [(each.text, each.full_intent) for each in read_corpus([path]).examples]


def test_a_label_joins_its_intent_and_a_new_intent_gets_a_block(path):
    path.write_text(KEPT)
    file = LabelFile(path)

    file.add("greet", [("yo", [])])
    file.add("faq/hours", [("open in Lima?", [Node(SLOT, "city", 8, 12, role="to")])])

    line = '- open in [Lima]{"entity": "city", "role": "to"}?'
    block = f"  - intent: faq/hours\n    examples: |\n      {line}\n"
    expected = KEPT.replace("- hi there\n", "- hi there\n      - yo\n")
    assert path.read_text() == expected.replace("- Lima\n", f"- Lima\n\n{block}")


@pytest.mark.parametrize("form", FORMS)
def test_undoing_every_label_gives_back_the_same_bytes(path, form):
    path.write_bytes(FORMS[form])
    file = LabelFile(path)
    labels = [("yo", "greet"), ("to Lima", "book_trip"), ("no", "no"), ("nay", "no")]

    for text, intent in labels:
        file.add(intent, [(text, [])])
    assert set(labels) <= set(examples(path))
    assert form != "windows" or b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    for text, intent in labels:
        file.remove(intent, [message_key(text)])

    assert path.read_bytes() == FORMS[form]


@pytest.mark.parametrize("content", ["", "# mine", 'version: "3.1"', "nlu:", KEPT.rstrip()])
def test_a_file_that_is_only_begun_takes_labels(path, content):
    path.write_text(content)

    LabelFile(path).add("thank", [("cheers", [])])

    assert ("cheers", "thank") in examples(path)
    assert set(content.splitlines()) <= set(path.read_text().splitlines())


@pytest.mark.parametrize(
    "content",
    [
        b'version: "3.1"\nintents:\n- greet\n',
        b"nlu:\n  url: http://localhost:5005\n",
        b'{"nlu": [{"intent": "greet", "examples": "- hi"}]}',
        b"nlu:\n- intent: greet\n  examples: |\n    - ol\\u00e1\n",
        b"nlu:\n- intent: greet\n  examples: |\n    - ol\xe1\n",
        b"nlu:\n- intent: [greet\n",
        b"My notes.\n",
    ],
)
def test_a_file_that_cannot_be_kept_whole_is_refused_at_the_start(path, content):
    path.write_bytes(content)

    with pytest.raises(DataError, match=r"labels\.yml"):
        LabelFile(path).check_writable()
    assert path.read_bytes() == content


def test_an_edit_by_hand_stays_and_its_label_wins(path):
    file = LabelFile(path)
    file.add("greet", [("yo", []), ("cheers", [])])
    path.write_text(
        path.read_text().replace(
            "    - cheers", "- intent: thank  # moved\n  examples: |\n    - Cheers!"
        )
    )

    assert file.add("greet", [("cheers", []), ("hiya", [])]) == ["hiya"]
    file.remove("greet", ["cheers"])

    assert examples(path) == [("yo", "greet"), ("hiya", "greet"), ("Cheers!", "thank")]
    assert "# moved" in path.read_text()


def test_a_failed_write_leaves_the_file_and_the_labels_as_they_were(path, monkeypatch):
    path.write_text(KEPT)
    file = LabelFile(path)

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(path), "replace", full_disk)
    with pytest.raises(DataError, match="No space"):
        file.add("greet", [("yo", []), ("hiya", [])])

    assert path.read_text() == KEPT and "yo" not in file.labels()


@pytest.mark.parametrize("name", ["", "two words", "a/b/c", "faq/", "a\x00"])
def test_a_name_that_rasa_cannot_take_is_refused(path, name):
    with pytest.raises(DataError, match="intent's name"):
        LabelFile(path).add(name, [("yo", [])])


AWKWARD = [
    ("see [the docs](http://a.b/c)", "see (the docs)(http://a.b/c)"),
    ('[x]{"entity": "y"} [z]{oops}', '(x){"entity": "y"} (z){oops}'),
    ("[urgent] help", "[urgent] help"),
    ("open C:\\users\\u0041", "open C:\\users\\u0041"),
    ("- a: b # ${HOME} |", "- a: b # ${HOME} |"),
    ("one\r\ntwo\u2028three\x00\x85", "one two three"),
]


def test_rasa_reads_awkward_messages_as_plain_text(path):
    reader = pytest.importorskip("rasa.shared.nlu.training_data.formats.rasa_yaml")
    pile = fold_repeats(typed for typed, _ in AWKWARD)
    file = LabelFile(path)
    file.check_writable()
    assert reader.RasaYAMLReader().read(path).is_empty()

    file.add("null", [(message.text, []) for message in pile])

    read = reader.RasaYAMLReader().read(path).training_examples
    assert [each.get("text") for each in read] == [written for _, written in AWKWARD]
    assert {(each.get("intent"), each.get("entities")) for each in read} == {("null", None)}
    assert set(file.labels()) == {message.key for message in pile}


@settings(max_examples=60)
@given(st.text('ab [](){}:"\\u#-é😀\n', max_size=16), st.booleans())
def test_any_message_reads_back_with_its_entity(tmp_path_factory, typed, marked):
    path = tmp_path_factory.mktemp("any") / "labels.yml"
    [message] = fold_repeats([f"{typed} Oslo"])
    slots = [Node(SLOT, "city", len(message.text) - 4, len(message.text))] * marked

    LabelFile(path).add("x", [(message.text, slots)])

    [example] = read_corpus([path]).examples
    assert message_key(example.text) == message.key
    assert entities_of(example.nodes) == slots
