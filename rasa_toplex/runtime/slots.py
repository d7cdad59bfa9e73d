"""Holding the decoded slots to the assistant's patterns, and dropping rejected values."""

from collections.abc import Callable, Collection, Mapping, Sequence

import regex

from rasa_toplex.data.tree import INTENT, SLOT, TokenNode, leaf_slots
from rasa_toplex.features.answers import AnswerShape, alphabet, compound_around
from rasa_toplex.features.inputs import Message
from rasa_toplex.features.label_space import Tree
from rasa_toplex.intents.negation import rejection_before
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.view import LexiconView

_EMOJI = regex.compile(r"\p{Emoji_Presentation}|.\uFE0F")
_WORD = regex.compile(r"[^\s,;]+")


def within_patterns(nodes: Tree, message: Message, lexicon: LexiconView) -> Tree:
    """A pattern knows better than the network where its value starts and ends."""
    patterns = [match for match in message.matches if match.kind == "pattern"]

    def held(slot: TokenNode) -> list[TokenNode]:
        touched = [it for it in patterns if it.first < slot.stop and slot.first < it.stop]
        own = [it for it in touched if it.entity == slot.label]
        if any(_is_strict_part(slot, it) for it in touched if it not in own):
            return []
        text = message.span_text(slot.first, slot.stop)
        if lexicon.admits(slot.label, text) or lexicon.resolve(slot.label, text).listed:
            own = [it for it in own if _is_strict_part(slot, it)]
            if not own:
                return [slot]
        return [slot._replace(first=it.first, stop=it.stop) for it in own]

    return with_slots(nodes, held)


def within_words(
    nodes: Tree, message: Message, shapes: Mapping[str, AnswerShape], plain: Collection[str]
) -> Tree:
    """Where no entry or pattern says otherwise, a value is cut as the annotated ones are.

    `plain` are the words that the examples use outside their entities.
    """
    matched, tokens = {match[:3] for match in message.matches}, message.tokens
    in_matches = {i for _, first, stop in matched for i in range(first, stop)}

    def moved(slot: TokenNode, start: int, end: int) -> TokenNode:
        inside = [i for i, token in enumerate(tokens) if start <= token.start and token.end <= end]
        return slot._replace(first=inside[0], stop=inside[-1] + 1) if inside else slot

    def cut(slot: TokenNode) -> list[TokenNode]:
        shape = shapes.get(slot.label)
        if shape is None:
            return [slot]
        unmatched = (slot.label, slot.first, slot.stop) not in matched
        while unmatched and slot.stop - slot.first > 1 and _EMOJI.match(tokens[slot.stop - 1].text):
            slot = slot._replace(stop=slot.stop - 1)
        start, end = tokens[slot.first].start, tokens[slot.stop - 1].end
        if not shape.cuts_compounds and (whole := compound_around(message.text, start, end)):
            kind = alphabet(message.text[slice(*whole)])
            if "@" in kind:
                return [moved(slot, *whole)] if any("@" in it for it in shape.alphabets) else []
            wider = moved(slot, *whole)
            ends = {wider.first, wider.stop - 1} - {*range(slot.first, slot.stop)}
            if unmatched and not any(i in in_matches or tokens[i].text in plain for i in ends):
                return [wider]
        if shape.is_code and unmatched:
            words = _WORD.finditer(message.text, start, end)
            codes = [word.span() for word in words if alphabet(word[0]) in shape.alphabets]
            if len(codes) > 1:
                return [moved(slot, *code) for code in codes]
        return [slot]

    return with_slots(nodes, cut) if shapes else nodes


def without_rejected(nodes: Tree, message: Message, rejectable: Collection[str]) -> Tree:
    """As the second id in "it's AB-2, not AB-1". A role says what such a value is, so it stays."""
    slots = leaf_slots(nodes)

    def kept(slot: TokenNode) -> list[TokenNode]:
        if slot.label not in rejectable or slot.role is not None:
            return [slot]
        if (start := rejection_before(message.text, message.tokens[slot.first].start)) is None:
            return [slot]
        opens_clause = not message.text[:start].rstrip()[-1:].isalnum()
        replaced = any(other.label == slot.label and other != slot for other in slots)
        return [] if replaced or opens_clause else [slot]

    return with_slots(nodes, kept) if slots else nodes


def with_slots(nodes: Tree, change: Callable[[TokenNode], Sequence[TokenNode]]) -> Tree:
    """With each leaf slot changed to none, one or several, as far as there is room for them."""

    def changed(node: TokenNode) -> TokenNode:
        if not node.children:
            return node
        children: list[TokenNode] = []
        for child in node.children:
            is_leaf = node.kind == INTENT and not child.children
            for new in change(child) if is_leaf else [changed(child)]:
                free = children[-1].stop if children else node.first
                if free <= new.first and new.stop <= node.stop:
                    children.append(new)
        return node._replace(children=tuple(children))

    return tuple(map(changed, nodes))


def _is_strict_part(slot: TokenNode, match: Match) -> bool:
    inside = match.first <= slot.first and slot.stop <= match.stop
    return inside and slot.kind == SLOT and (slot.first, slot.stop) != (match.first, match.stop)
