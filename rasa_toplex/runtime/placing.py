"""From a tree over tokens to one over the text as typed, with its values."""

import math

from rasa_toplex.data.parse import MatchDecision, Repair
from rasa_toplex.data.tokens import trimmed_span
from rasa_toplex.data.tree import INTENT, SLOT, Node, TokenNode, entities_of, leaf_slots
from rasa_toplex.features.inputs import Message
from rasa_toplex.features.label_space import Tree
from rasa_toplex.intents.ranking import IntentRanker
from rasa_toplex.lexicon.matchers.base import Surroundings
from rasa_toplex.lexicon.view import LexiconView
from rasa_toplex.runtime.reader import Reading

_SURE = 0.7  # a slot that is less likely may be the rest of its neighbour's name


def place(
    tree: Tree, message: Message, lexicon: LexiconView, ranker: IntentRanker
) -> tuple[Node, ...]:
    text, tokens = message.text, message.tokens
    sure = [slot for slot in leaf_slots(tree) if slot.confidence >= _SURE]

    def around(slot: TokenNode, start: int, end: int) -> Surroundings:
        others = [it for it in sure if (it.label, it.role) != (slot.label, slot.role)]
        ends = (tokens[it.stop - 1].end for it in others if it.stop <= slot.first)
        starts = (tokens[it.first].start for it in others if it.first >= slot.stop)
        return Surroundings(
            text[max(ends, default=0) : start], text[end : min(starts, default=None)]
        )

    def placed(node: TokenNode, in_slot: bool) -> Node:
        start, end = tokens[node.first].start, tokens[node.stop - 1].end
        children = tuple(placed(child, in_slot or node.kind == SLOT) for child in node.children)
        if node.kind == SLOT:
            return Node(
                *(SLOT, node.label, start, end, children, node.role, node.group),
                confidence=node.confidence,
                role_confidence=node.role_confidence,
                group_confidence=node.group_confidence,
                **lexicon.resolve(node.label, text[start:end], around(node, start, end))._asdict(),
            )
        if not in_slot and (node.first, node.stop) == (0, len(tokens)):
            start, end = trimmed_span(text)
        label, key = ranker.split(node.label) if node.kind == INTENT else (node.label, None)
        return Node(
            node.kind, label, start, end, children, response_key=key, confidence=node.confidence
        )

    return tuple(placed(node, False) for node in tree)


def slot_places(tree: Tree) -> set[tuple[str, int, int]]:
    return {(slot.label, slot.first, slot.stop) for slot in entities_of(tree, nested=True)}


def decisions(reading: Reading, tree: Tree) -> tuple[MatchDecision, ...]:
    tokens, matches = reading.message.tokens, reading.message.matches
    if not matches:
        return ()
    slots = slot_places(tree)
    return tuple(
        MatchDecision(
            *(match.entity, tokens[match.first].start, tokens[match.stop - 1].end),
            (1 + math.tanh(logit / 2)) / 2,
            (match.entity, match.first, match.stop) in slots,
            *(match.kind, match.score, match.entry.text if match.entry else None),
        )
        for match, logit in zip(matches, reading.scores["match_logits"], strict=True)
        if match.origin != "annotated"
    )


def repairs(message: Message) -> tuple[Repair, ...]:
    pairs = zip(message.tokens, message.read, strict=True)
    return tuple(Repair(read.start, read.end, read.text) for typed, read in pairs if typed != read)
