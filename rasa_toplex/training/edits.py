"""Changes to an example that keep its tree true to its text."""

from collections.abc import Mapping
from dataclasses import replace

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.tree import Node, shifted


def with_values(example: Example, values: Mapping[Node, str]) -> Example:
    """The example with other words in some of its leaf slots."""
    swaps = sorted(values.items(), key=lambda swap: swap[0].start)

    def moved(offset: int) -> int:
        growth = (len(new) - (old.end - old.start) for old, new in swaps if old.end <= offset)
        return offset + sum(growth)

    def move(node: Node) -> Node:
        children = tuple(map(move, node.children))
        return replace(node, start=moved(node.start), end=moved(node.end), children=children)

    text = example.text
    for old, new in reversed(swaps):
        text = text[: old.start] + new + text[old.end :]
    return replace(example, text=text, nodes=tuple(map(move, example.nodes)))


def with_ending(example: Example, ending: str) -> Example:
    """The example with a full stop or the like after it, inside its last act and frame."""
    end = len(example.text.rstrip())

    def extend(node: Node) -> Node:
        if node.kind == "slot" or node.end != end:
            return node
        return replace(node, end=end + len(ending), children=tuple(map(extend, node.children)))

    return replace(
        example, text=example.text[:end] + ending, nodes=tuple(map(extend, example.nodes))
    )


def joined(first: Example, joint: str, second: Example) -> Example:
    """Two examples as one sentence. The joint belongs to no frame."""
    before = first.text.rstrip() + joint
    after = second.text.lstrip()
    distance = len(before) - (len(second.text) - len(after))
    nodes = first.nodes + tuple(shifted(node, distance) for node in second.nodes)
    return replace(first, text=before + after, nodes=nodes)
