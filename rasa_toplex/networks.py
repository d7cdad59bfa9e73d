"""The networks by name. Their classes are given as import paths, since serving has no torch."""

from typing import NamedTuple


class Architecture(NamedTuple):
    component: str  # its class in `components.py`
    label_space: str
    network: str
    own_options: frozenset[str]  # those that no other network takes


NETWORKS = {
    "hermit": Architecture(
        "HermitTagger",
        "rasa_toplex.hermit.levels:HermitLabelSpace",
        "rasa_toplex.hermit.network:HermitNetwork",
        frozenset({"act_separator", "multi_intent", "self_attention", "shortcuts", "crf"}),
    ),
    "top": Architecture(
        "TopParser",
        "rasa_toplex.top.chains:TopLabelSpace",
        "rasa_toplex.top.network:TopNetwork",
        frozenset({"nested_entities", "loss", "span_splitting"}),
    ),
}
COMPONENT_NAMES = {name: architecture.component for name, architecture in NETWORKS.items()}
