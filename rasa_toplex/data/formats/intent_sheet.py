"""Reading a sheet with a column of texts and a column of their intents."""

import re
import unicodedata
from pathlib import Path

from rasa_toplex.data.files import quoted
from rasa_toplex.data.formats.collection import Collection
from rasa_toplex.data.formats.losses import Losses
from rasa_toplex.data.formats.sheets import heading_key, listed, open_sheet
from rasa_toplex.data.formats.top_tsv import looks_like_top

TEXT_HEADINGS = ("text", "utterance", "example", "sentence", "message", "query", "phrase")
INTENT_HEADINGS = ("intent",)


def looks_like_intent_sheet(text: str) -> bool:
    sheet = open_sheet(text, ".csv", "", INTENT_HEADINGS)
    headings = set(map(heading_key, sheet.header)) if sheet.has_header else set()
    is_lexicon = "value" in headings
    return not (headings.isdisjoint(TEXT_HEADINGS) or is_lexicon or looks_like_top(text))


def add_intent_sheet(collection: Collection, text: str, path: Path) -> None:
    sheet, losses = open_sheet(text, path.suffix, path, INTENT_HEADINGS), Losses()
    if not sheet.header:
        return
    text_at, intent_at = sheet.column(TEXT_HEADINGS), sheet.column(INTENT_HEADINGS)
    if text_at is None or intent_at is None:
        raise sheet.error(
            sheet.line,
            "a sheet of examples needs a first row with the headings 'text' and 'intent', or else "
            f"a tree in each row. This row has {listed(sheet.headings())}.",
        )
    if sheet.titles:
        losses.add("What stands above the header is taken as a title", quoted(sheet.titles[0]))
    if others := sheet.headings(but=(text_at, intent_at)):
        losses.add("Only the text and the intent are read", f"not {listed(others)}")
    spellings: dict[str, str] = {}
    for line, row in sheet.rows():
        marked, intent = row[text_at].strip(), row[intent_at].strip()
        if marked and not intent:
            raise sheet.error(
                line, f"{quoted(marked)} has no intent. Fill it in, or delete the row."
            )
        first = spellings.setdefault(_letters(intent), intent)
        if intent and first != intent:
            losses.add(f"{quoted(intent)} and {quoted(first)} are two intents", f"line {line}")
        if marked:
            collection.add_marked_example(marked, intent, None, f"{path}, line {line}")
        elif intent:
            losses.add("A row with an intent and no text is skipped", f"line {line}")
    losses.report(path)


def _letters(intent: str) -> str:
    """What is left of a name that is typed anew in each row, without the usual slips."""
    return re.sub(r"[\s_.,-]", "", unicodedata.normalize("NFKC", intent).casefold())
