"""A slot's value depends on the words beside it, but not on those of another slot."""

from types import SimpleNamespace

from rasa_toplex.data.tokens import tokenize
from rasa_toplex.data.tree import ACT, SLOT, TokenNode
from rasa_toplex.lexicon.matchers.base import Resolution
from rasa_toplex.runtime.placing import place


def test_the_lexicon_sees_as_far_as_a_sure_slot_of_another_type_or_role():
    text, seen = "Ana flies Oslo Bergen today", {}

    def resolve(entity, words, around):
        seen[words] = around
        return Resolution()

    slots = (
        TokenNode(SLOT, "name", 0, 1),
        TokenNode(SLOT, "city", 2, 3, role="from"),
        TokenNode(SLOT, "city", 3, 4, role="to"),
        TokenNode(SLOT, "dish", 4, 5, confidence=0.4),
    )
    tree = (TokenNode(ACT, "inform", 0, 5, children=slots),)
    message = SimpleNamespace(text=text, tokens=tokenize(text))
    place(tree, message, SimpleNamespace(resolve=resolve), None)
    assert seen == {
        "Ana": ("", " flies "),
        "Oslo": (" flies ", " "),
        "Bergen": (" ", " today"),
        "today": (" ", ""),
    }
