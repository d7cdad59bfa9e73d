import pytest

from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.formats.inline import read_inline
from rasa_toplex.data.formats.rasa_examples import build_example, table_entries
from rasa_toplex.data.tree import entities_of
from rasa_toplex.errors import DataError

HOUSE = "[IN:go to [SL:place [IN:home [SL:who Dad ] 's house ] ] ]"


def build(marked, tree=None, intent="go"):
    text, entities = read_inline(marked)
    return build_example(text, intent, entities, tree, "nlu.yml, line 7")


def slots(example):
    return [
        (slot.label, example.text[slot.start : slot.end], slot.role, slot.group, slot.value)
        for slot in entities_of(example.nodes, nested=True)
    ]


def test_every_inline_form():
    example = build(
        '[a](w) [b](x:B) [c]{"entity": "y", "role": "r", "group": "1", "value": 2}'
        '[d][{"entity": "z", "value": "d"}]'
    )
    assert example.text == "a b cd"
    assert slots(example) == [
        ("w", "a", None, None, None),
        ("x", "b", None, None, "B"),
        ("y", "c", "r", "1", "2"),
        ("z", "d", None, None, None),
    ]


def test_a_space_inside_the_brackets_is_trimmed_and_a_comma_stays():
    assert slots(build("to[ Oslo ](city)or [Rome, ](city)then")) == [
        ("city", "Oslo", None, None, None),
        ("city", "Rome,", None, None, None),
    ]


def test_of_two_annotations_on_one_span_the_first_stays(caplog):
    example = build('to [NY][{"entity": "city"}, {"entity": "state"}]')
    assert [slot[0] for slot in slots(example)] == ["city"]
    assert "line 7, in 'to NY': The annotation of 'NY' as 'state' overlaps" in caplog.text


def test_of_overlapping_annotations_the_longer_stays(caplog):
    short, long = {"entity": "a", "start": 4, "end": 8}, {"entity": "b", "start": 0, "end": 8}
    example = build_example("New York", "go", [short, long, long])
    assert [slot[0] for slot in slots(example)] == ["b"]
    assert len(caplog.records) == 1


@pytest.mark.parametrize(("start", "end"), [(1, 2), (2, 2), (2, 9), (-1, 1)])
def test_an_annotation_on_no_words_is_left_out(start, end, caplog):
    assert not slots(build_example("a b", "go", [{"entity": "x", "start": start, "end": end}]))
    assert "covers no words" in caplog.text


def test_offsets_that_just_miss_their_value_are_reported(caplog):
    build_example("🎉 Oslo now", "go", [{"entity": "city", "start": 3, "end": 7, "value": "Oslo"}])
    assert "cover 'slo', just beside the value 'Oslo'" in caplog.text


def test_json_after_an_annotation_stays_in_the_text_as_in_rasa(caplog):
    example = build('to [Paris](city){"entity": "city"}')
    assert example.text == 'to Paris{"entity": "city"}'
    assert slots(example) == [("city", "Paris", None, None, None)]
    assert "as words of the message" in caplog.text


def test_names_keep_their_case():
    assert [slot[0] for slot in slots(build("[A](PERSON) [b](person)"))] == ["PERSON", "person"]


def test_a_paragraph_and_an_empty_message_are_taken():
    assert slots(build("Some words. " * 1000 + "[Oslo](city)"))[0][1] == "Oslo"
    assert build("").nodes[0].label == "go"


@pytest.mark.parametrize("intent", ["faq", "faq/hours"])
@pytest.mark.parametrize("tree", [None, "[IN:faq when ]", "[IN:faq/hours when ]"])
def test_a_retrieval_intent_trains_as_its_first_part(intent, tree):
    example = build("when", tree, intent)
    assert (example.intent, example.nodes[0].label) == ("faq", "faq")


@pytest.mark.parametrize("intent", ["a", "a+b", "b+a"])
def test_several_frames_go_under_the_first_or_the_joined_name(intent):
    tree = "[DA:do [IN:a x ] ] and [IN:b y ]"
    example = build("x and y", tree, intent)
    assert (example.intent, write_brackets(example.text, example.nodes)) == (intent, tree)


def test_inline_details_reach_the_tree_at_any_depth():
    example = build('to [Dad]{"entity": "who", "role": "owner", "value": "Bo"}\'s house', HOUSE)
    assert slots(example) == [
        ("place", "Dad's house", None, None, None),
        ("who", "Dad", "owner", None, "Bo"),
    ]


@pytest.mark.parametrize(
    ("marked", "tree", "message"),
    [
        ("to [Dad's house](city)", HOUSE, "'city' contradicts the tree"),
        ("to Dad's [house](place)", HOUSE, "contradicts the tree"),
        ("to Mum's house", HOUSE, "do not spell the text"),
        ("x y", "[IN:a x ] [IN:go y ]", r"under the intent 'go', but its tree says 'a' or 'a\+go'"),
        ("x", "x", "has no intent"),
        ("x", ["IN:go x"], "must be text in quotes"),
        ("x \ud83d", None, "surrogate"),
        ('[x]{"role": "to"}', None, "needs a name"),
        ('[x]{"entity": "a", "role": ["to"]}', None, "role must be text"),
    ],
)
def test_a_fault_names_the_example(marked, tree, message):
    with pytest.raises(DataError, match=f"nlu.yml, line 7, in .*{message}"):
        build(marked, tree)


@pytest.mark.parametrize(
    "marked",
    [
        "[the [rome](city) fair](event)",
        "[[rome](city) fair](event)",
        '[from [a](x) to [b](y)]{"entity": "trip"}',
    ],
)
def test_nested_inline_brackets_are_shown_the_tree_form(marked):
    with pytest.raises(DataError, match=r'metadata:\n +tree: "\[IN:'):
        build(marked)


def test_brackets_that_annotate_nothing_are_text(caplog):
    assert build("tick [x] for [Oslo](city) :]").text == "tick [x] for Oslo :]"
    assert not caplog.records


def test_an_example_past_the_limits_is_refused():
    for marked in ("[" * 501, "a" * 50_001):
        with pytest.raises(DataError, match="at most"):
            read_inline(marked)


def test_a_table_is_a_list_a_path_or_a_text(save):
    path = save("cities", "Oslo\r\n\r\n Rome \r\n")
    for elements in (["Oslo", " Rome", "", "Oslo"], str(path), "Oslo\nRome\n"):
        assert table_entries(elements) == ["Oslo", "Rome"]
    assert table_entries("x" * 5000) == ["x" * 5000]
    with pytest.raises(DataError, match=r"absent\.txt"):
        table_entries(str(path.with_name("absent.txt")))
