import pytest

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.formats.brackets import read_brackets, write_brackets
from rasa_toplex.data.tree import SLOT, Node, entities_of, frames_of, split_intent, walk, with_acts

TEXT, NODES = read_brackets(
    "[DA:ask [IN:go to [SL:place [IN:home [SL:who my ] house ] ] ] ] "
    "[IN:music_play [SL:kind jazz ] ]"
)


def labels(nodes):
    return [node.label for node in nodes]


def test_walking_gives_parents_first_in_text_order():
    assert labels(walk(NODES)) == ["ask", "go", "place", "home", "who", "music_play", "kind"]


def test_frames_are_found_with_and_without_an_act():
    assert labels(frames_of(NODES)) == ["go", "music_play"]


def test_entities_are_the_outer_slots_unless_nested():
    assert labels(entities_of(NODES)) == ["place", "kind"]
    assert labels(entities_of(NODES, nested=True)) == ["place", "who", "kind"]


@pytest.mark.parametrize(
    ("intent", "parts"),
    [("a_b_c", ("a", "b_c")), ("greet", ("greet", "greet")), ("_a", ("_a", "_a"))],
)
def test_an_intent_splits_at_its_first_separator(intent, parts):
    assert split_intent(intent, "_") == parts


def test_acts_are_added_only_where_there_are_none():
    written = write_brackets(TEXT, with_acts(NODES, "_"))
    assert written.startswith("[DA:ask [IN:go to")
    assert written.endswith("[DA:music [IN:play [SL:kind jazz ] ] ]")


def test_a_flat_example_orders_its_slots_under_one_trimmed_intent():
    example = Example.flat(" a b ", "x", [Node(SLOT, "two", 3, 4), Node(SLOT, "one", 1, 2)])
    (root,) = example.nodes
    assert (root.start, root.end, labels(root.children)) == (1, 4, ["one", "two"])
