from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.formats.brackets import MAX_TREE_DEPTH, read_brackets, write_brackets
from rasa_toplex.data.tree import INTENT, SLOT, Node, walk
from rasa_toplex.errors import DataError
from tests.data.strategies import TEXTS, trees


def covered(tree, text=None):
    text, nodes = read_brackets(tree, text)
    return [(node.label, text[node.start : node.end]) for node in walk(nodes)]


def test_spans_follow_the_text_whatever_its_white_space():
    tree = "[IN:go to [SL:place [IN:home [SL:who Dad ] 's house ] ] ]"
    assert covered(tree, " to\tDad's  house\n") == [
        ("go", "to\tDad's  house"),
        ("place", "Dad's  house"),
        ("home", "Dad's  house"),
        ("who", "Dad"),
    ]


def test_without_a_text_the_leaves_are_the_text():
    assert read_brackets("well [in:go to [sl:Who Dad]'s]")[0] == "well to Dad 's"


def test_escapes_in_words_and_labels():
    tree = r"[IN:a\ b\] \[x\] [SL:c\\ \\ ] ]"
    assert covered(tree) == [("a b]", "[x] \\"), ("c\\", "\\")]
    assert write_brackets(*read_brackets(tree)) == tree


def test_a_backslash_that_escapes_nothing_is_itself():
    assert read_brackets(r"[IN:open C:\temp ]")[0] == r"C:\temp"


@pytest.mark.parametrize("text", ["", "  "])
def test_a_blank_message_has_a_tree(text):
    nodes = Example.flat(text, "silence").nodes
    assert read_brackets(write_brackets(text, nodes), text) == (text, nodes)


@pytest.mark.parametrize(
    ("tree", "text", "message"),
    [
        ("[IN:a x [SL:b y ]", None, "character 1 .* never closed"),
        ("[IN:a x ] ]", None, "character 11 .* closes nothing"),
        ("[SL:a x ]", None, "a slot stands directly inside an intent"),
        ("[DA:a [SL:b x ] ]", None, "character 7 .* out of place"),
        ("[IN:a [IN:b x ] ]", None, "an intent stands at the top"),
        ("[IN:a [SL:b [SL:c x ] ] ]", None, "character 13 .* out of place"),
        ("[IN:a [SL:b [DA:c x ] ] ]", None, "an act stands at the top"),
        ("[IN: a x ]", None, "needs a label"),
        ("[IN:a [x] ]", None, r"Write \\\[ for a bracket"),
        ("[IN:a x [SL:b ] ]", None, "character 9 .* holds no words"),
        ("[IN:a to Rome ]", "to Roma", "character 4 the text has 'Roma', and the tree has 'Rome'"),
        ("[IN:a caf\xe9 ]", "cafe\u0301", "different Unicode forms"),
        ("[IN:a to ]", "to Rome", "the tree has nothing more"),
        ("[IN:a to Rome ]", "to", "the text has nothing more"),
    ],
)
def test_a_fault_is_named_with_its_place(tree, text, message):
    with pytest.raises(DataError, match=message):
        read_brackets(tree, text)


def test_nesting_is_read_up_to_the_limit():
    def nested(pairs):
        return "[IN:a [SL:b " * pairs + "x" + " ] ]" * pairs

    assert len(covered(nested(MAX_TREE_DEPTH // 2))) == MAX_TREE_DEPTH
    with pytest.raises(DataError, match=f"limit of {MAX_TREE_DEPTH}"):
        read_brackets(nested(50_000))


def test_any_depth_is_written():
    nodes = ()
    for kind in [SLOT, INTENT] * 2000:
        nodes = (Node(kind, "a", 0, 1, nodes),)
    assert write_brackets("x", nodes).count("]") == 4000


@given(st.data(), TEXTS)
def test_any_tree_over_any_text_is_read_back(data, text):
    nodes = data.draw(trees(text))
    assert read_brackets(write_brackets(text, nodes), text) == (text, nodes)


@given(st.lists(st.one_of(st.sampled_from(["[IN:a ", "[SL:b ", "[DA:c ", "]", " x"]), TEXTS)))
def test_any_string_is_refused_or_gives_spans_that_fit(pieces):
    with suppress(DataError):
        text, nodes = read_brackets("".join(pieces))
        for node in walk(nodes):
            assert text[node.start : node.end] == text[node.start : node.end].strip()
            assert all(node.start <= c.start < c.end <= node.end for c in node.children)
