"""Draws a parse in the terminal. Everything goes through `Text`, so nothing is read as markup."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from rasa_toplex.data.formats.brackets import PREFIXES
from rasa_toplex.data.parse import MatchDecision, Parse, Ranked
from rasa_toplex.data.tree import ACT, INTENT, SLOT, Node
from rasa_toplex.evaluation.text import printable

if TYPE_CHECKING:
    from rasa_toplex.review.explanation import Explanation

RANKED_INTENTS = 5
_BAR_WIDTH = 20
_STYLES = {ACT: "bold magenta", INTENT: "bold cyan", SLOT: "bold yellow"}
_FALLBACK_CAUSES = {"empty": "it has no words", "too_long": "it is longer than the model reads"}


def draw_parse(parse: Parse) -> RenderableType:
    """The tree under the message, the rankings, the repaired words and the matches."""
    tree = Tree(_text(parse.text, "bold"), guide_style="dim")
    for node in parse.tree:
        _add_node(tree, node, parse.text)
    parts: list[RenderableType] = [tree]
    if reason := parse.fallback_reason:
        parts.append(Text(f"Not parsed ({reason}): {_FALLBACK_CAUSES[reason]}.", "yellow"))
    if parse.layout.intent_classification:
        parts.append(_ranking("Intent", parse.ranking))
        if parse.response_key:
            parts.append(_ranking("Response", parse.responses))
    if parse.repairs:
        parts.append(_repairs(parse))
    if parse.matches:
        parts.append(_matches(parse))
    return _spaced(parts)


def draw_explanation(explanation: "Explanation") -> RenderableType:
    return _spaced([Group(), _omissions(explanation), _neighbours(explanation)])


def _add_node(parent: Tree, node: Node, text: str) -> None:
    words = text[node.start : node.end]
    line = Text()
    label = node.response_key or node.label
    line.append(f"{PREFIXES[node.kind]}{printable(label)}", _STYLES[node.kind])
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
    if node.corrected:
        notes.append("corrected")
    line.append(f"  {printable(', '.join(notes))}", "dim")
    branch = parent.add(line)
    for entry, value, score in node.candidates:
        shown = f'"{entry}"' if value == entry else f'"{entry}" = {value}'
        branch.add(_text(f"candidate {shown}  {score:.2f}", "dim"))
    for child in node.children:
        _add_node(branch, child, text)


def _ranking(heading: str, ranking: Sequence[Ranked]) -> Table:
    table = _table(heading, "Confidence", "")
    for place, (name, confidence) in enumerate(ranking[:RANKED_INTENTS]):
        table.add_row(
            _text(name, _STYLES[INTENT] if place == 0 else ""),
            Text(f"{confidence:.3f}"),
            Text("#" * round(confidence * _BAR_WIDTH), "cyan"),
        )
    return table


def _repairs(parse: Parse) -> Table:
    table = _table("Repaired", "Read as")
    for start, end, word in parse.repairs:
        table.add_row(_text(parse.text[start:end]), _text(word, "green"))
    return table


def _matches(parse: Parse) -> Table:
    table = _table("Lexicon match", "Entity", "Confidence", "", "")
    for match in parse.matches:
        table.add_row(
            _text(parse.text[match.start : match.end]),
            _text(match.entity),
            Text(f"{match.confidence:.3f}"),
            Text("used", "green") if match.used else Text("not used", "dim"),
            _text(_how_matched(match), "dim"),
        )
    return table


def _how_matched(match: MatchDecision) -> str:
    if match.kind == "near" and match.entry:
        return f'near "{match.entry}", {match.score:.2f}'
    return "" if match.kind == "exact" else match.kind


def _omissions(explanation: "Explanation") -> RenderableType:
    intent, confidence = explanation.intent
    table = _table("Without", _text(f"{intent}, from {confidence:.3f}"), "Becomes")
    for words, left, best in explanation.omissions:
        other = f"{best.name} {best.confidence:.3f}" if best.name != intent else ""
        table.add_row(_text(words, "bold"), Text(f"{left:.3f}"), _text(other))
    return table


def _neighbours(explanation: "Explanation") -> RenderableType:
    if not explanation.neighbours:
        return Text("Name the training data after the text to see the nearest examples.", "dim")
    lines = [Text("Nearest examples", "dim")]  # not a table, which would break a long path
    for example, similarity, state in explanation.neighbours:
        style = _STYLES[INTENT] if example.full_intent == explanation.intent.name else "bold"
        intent, text = _text(example.full_intent, style), _text(f'"{example.text}"')
        lines.append(Text("  ").join([Text(f"{similarity:.3f}"), intent, text]))
        note = "" if state == "trained" else f" ({state})"
        lines.append(_text(f"       {example.origin}{note}", "dim"))
    return Group(*lines)


def _text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


def _spaced(parts: Sequence[RenderableType]) -> Group:
    return Group(*[line for part in parts for line in (Text(), part)][1:])


def _table(*headers: str | Text) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for header in headers:
        table.add_column(header, overflow="fold")
    return table
