import time

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tokens import tokenize
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.lexicon.locations import locate
from rasa_toplex.lexicon.sources.entries import EntryContent
from rasa_toplex.lexicon.sources.group import open_source
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.options import read_options

YAML = """version: "3.1"
nlu:
- intent: inform
  examples: |
    - to [NY](state:New York)
- lookup: city
  examples: |
    - No
    # a comment
    - 007
- lookup: city
  examples:
  - on
  - 1.10
- synonym: New York
  examples: |
    - NYC
"""


def annotated(entity, text, value=None):
    return Example.flat(text, "inform", [Node(SLOT, entity, 0, len(text), value=value)])


def train(tables=None, synonyms=None, examples=(), **config):
    """A lexicon for a bot with the entity types city, state and contact."""
    base = [annotated("city", "Rome"), annotated("state", "Utah"), annotated("contact", "Ana")]
    corpus = Corpus([*base, *examples], tables or {}, synonyms or {})
    return TrainedLexicon.build(corpus, read_options("hermit", config))


def found(view, text, annotated=False):
    """Each match as its entity type and the words that it covers."""
    tokens = tokenize(text)
    return [
        (match.entity, text[tokens[match.first].start : tokens[match.stop - 1].end])
        for match in view.matches(text, tokens, annotated)
    ]


def listed(live, *texts, entity="city"):
    """Those of the texts that one view of a live lexicon lists."""
    view = live.view()
    return [text for text in texts if view.resolve(entity, text)[1]]


def source_at(address):
    """A lexicon source that no thread polls."""
    return open_source(locate(address), EntryContent(train().links, {}))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.005)


def warnings_in(caplog, level="WARNING"):
    return [record.getMessage() for record in caplog.records if record.levelname == level]
