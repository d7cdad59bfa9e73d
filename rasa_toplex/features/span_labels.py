"""Segment labels, and the parts that they share.

A label is a chain of nodes on one span, each with its role and group. Scoring it as the sum of
its parts lets `city` with role `from` learn from every city and from every `from`.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rasa_toplex.data.tree import SLOT, Kind, TokenNode


class Link(NamedTuple):
    """A node without its span."""

    kind: Kind
    label: str
    role: str | None = None
    group: str | None = None

    @classmethod
    def of(cls, node: TokenNode) -> "Link":
        return cls(node.kind, node.label, node.role, node.group)

    def parts(self) -> list[tuple[str, str]]:
        named = [(self.kind, self.label), ("role", self.role), ("group", self.group)]
        return [(kind, name) for kind, name in named if name is not None]


Chain = tuple[Link, ...]  # outermost first


def distinct(chains: Iterable[Chain]) -> list[Chain]:
    return sorted(set(chains), key=repr)


class SpanLabels:
    def __init__(self, chains: list[Chain]) -> None:
        self.chains = chains
        self.index = {chain: index for index, chain in enumerate(self.chains)}
        holders: dict[tuple[str, str], list[int]] = {}
        for index, chain in enumerate(self.chains):
            for link in chain:
                for part in link.parts():
                    holders.setdefault(part, []).append(index)
        self._part_ids = {part: index for index, part in enumerate(holders)}
        self.parts = np.zeros((len(holders), len(self.chains)), np.float32)  # part x label
        for row, labels in zip(self.parts, holders.values(), strict=True):
            row[labels] = 1
        self.entities = sorted(name for kind, name in holders if kind == SLOT)

    def __len__(self) -> int:
        return len(self.chains)

    def names(self) -> set[str]:
        return {
            " holding ".join(" with ".join(f"{k} '{n}'" for k, n in link.parts()) for link in chain)
            for chain in self.chains
        }

    def labels_of_entities(self) -> np.ndarray:
        """Entity x label: 1 where the label has a slot of that type."""
        return self.parts[[self._part_ids[SLOT, entity] for entity in self.entities]]

    def node(
        self,
        label: int,
        marginals: np.ndarray,
        first: int,
        stop: int,
        children: tuple[TokenNode, ...] = (),
    ) -> TokenNode:
        """The chain as nested nodes. `marginals` has each label's probability on this span."""
        for link in reversed(self.chains[label]):
            own = marginals * self.parts[self._part_ids[link.kind, link.label]]
            total = max(float(own.sum()), 1e-12)
            given = {
                f"{kind}_confidence": probability(
                    own @ self.parts[self._part_ids[kind, name]] / total
                )
                for kind, name in link.parts()[1:]
            }
            node = TokenNode(
                link.kind,
                link.label,
                first,
                stop,
                children,
                link.role,
                link.group,
                confidence=probability(total),
                **given,
            )
            children = (node,)
        return node


def probability(value: Any) -> float:
    """A plain float, kept from passing 1 by rounding."""
    return min(float(value), 1.0)
