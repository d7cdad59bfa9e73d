"""Draws a parse in the terminal. Everything goes through `Text`, so nothing is read as markup."""

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from rasa_toplex.data.formats.brackets import PREFIXES
from rasa_toplex.data.parse import Parse
from rasa_toplex.data.tree import ACT, INTENT, SLOT, Node
from rasa_toplex.evaluation.text import printable

RANKED_INTENTS = 5
_BAR_WIDTH = 20
_STYLES = {ACT: "bold magenta", INTENT: "bold cyan", SLOT: "bold yellow"}


def draw_parse(parse: Parse) -> RenderableType:
    """The intent ranking, the tree under the message, and the lexicon's matches."""
    tree = Tree(Text(printable(parse.text), "bold"), guide_style="dim")
    for node in parse.tree:
        _add_node(tree, node, parse.text)
    parts: list[RenderableType] = [tree]
    if parse.options.intent_classification:
        parts += [Text(), _ranking(parse)]
    if parse.matches:
        parts += [Text(), _matches(parse)]
    return Group(*parts)


def _add_node(parent: Tree, node: Node, text: str) -> None:
    words = text[node.start : node.end]
    line = Text()
    line.append(f"{PREFIXES[node.kind]}{printable(node.label)}", _STYLES[node.kind])
    line.append(f'  "{printable(words)}"')
    if node.value not in (None, words):
        line.append(f" = {printable(str(node.value))}", "green")
    notes = [f"{node.confidence:.2f}"]
    if node.role is not None:
        notes.append(f"role {node.role}")
    if node.group is not None:
        notes.append(f"group {node.group}")
    if node.listed:
        notes.append("listed")
    line.append(f"  {printable(', '.join(notes))}", "dim")
    branch = parent.add(line)
    for child in node.children:
        _add_node(branch, child, text)


def _ranking(parse: Parse) -> Table:
    table = _table("Intent", "Confidence", "")
    for place, (name, confidence) in enumerate(parse.ranking[:RANKED_INTENTS]):
        table.add_row(
            Text(printable(name), _STYLES[INTENT] if place == 0 else ""),
            Text(f"{confidence:.3f}"),
            Text("#" * round(confidence * _BAR_WIDTH), "cyan"),
        )
    return table


def _matches(parse: Parse) -> Table:
    table = _table("Lexicon match", "Entity", "Confidence", "")
    for match in parse.matches:
        table.add_row(
            Text(printable(parse.text[match.start : match.end])),
            Text(printable(match.entity)),
            Text(f"{match.confidence:.3f}"),
            Text("used", "green") if match.used else Text("not used", "dim"),
        )
    return table


def _table(*headers: str) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for header in headers:
        table.add_column(header, overflow="fold")
    return table
