"""Any Unicode text, and any valid tree over it."""

from itertools import pairwise

from hypothesis import strategies as st

from rasa_toplex.data.tokens import trimmed_span
from rasa_toplex.data.tree import ACT, INTENT, SLOT, Node

AWKWARD = st.sampled_from("ab1u []\\(){}:#\"'-+/=$\t\n\x1c\x85\xa0\u2028\u0301\u200d\ufe0f👍🏽上ि")
CHARACTERS = st.one_of(AWKWARD, st.characters(codec="utf-8"))
TEXTS = st.text(CHARACTERS, max_size=40)
LABELS = st.text(CHARACTERS, min_size=1, max_size=6)
INNER = {ACT: INTENT, INTENT: SLOT, SLOT: INTENT}


@st.composite
def trees(draw, text, kinds=(ACT, INTENT), labels=LABELS, span=None, depth=4):
    start, end = span or (0, len(text))
    cuts = sorted({start, end, *draw(st.lists(st.integers(start, end), max_size=3))})
    nodes = []
    for piece in pairwise(cuts):
        first, last = trimmed_span(text, *piece)
        if depth and first < last and draw(st.integers(0, 3)) < 3:
            kind = draw(st.sampled_from(kinds))
            children = draw(trees(text, (INNER[kind],), labels, (first, last), depth - 1))
            nodes.append(Node(kind, draw(labels), first, last, children))
    return tuple(nodes)
