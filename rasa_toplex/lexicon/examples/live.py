"""The examples that a loaded model learns while it runs."""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from typing import cast

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.files import quoted
from rasa_toplex.lexicon.examples.content import ExampleContent
from rasa_toplex.lexicon.examples.index import ExampleSet
from rasa_toplex.lexicon.sources.base import Indexed, Source
from rasa_toplex.lexicon.sources.group import SourceGroup, locations_of
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)

LOAD_WAIT_SECONDS = 10.0  # for reading; the first `apply` is waited for, however long it takes
_MAX_LOGGED_CONFLICTS = 20


class LiveExamples(SourceGroup):
    """Calls `apply` with all live examples whenever they change, one call at a time.

    They are sorted by their words, and the first source that has a text decides its intent. If
    `apply` raises, the source that changed keeps its last good copy and reports the fault.
    """

    def __init__(
        self, options: Options, apply: Callable[[Sequence[Example]], None], *, follow: bool = True
    ) -> None:
        """Without `follow` it has no sources, whatever the options and the environment say."""
        self.current: tuple[Example, ...] = ()
        self._apply = apply
        self._sets: dict[int, ExampleSet] = {}  # in force, by the source's rank
        self._conflicts: set[tuple[str, str, str]] = set()
        self._locks: dict[int, threading.Lock] = {}  # by process: a fork may inherit a held one
        content = ExampleContent()
        locations = locations_of(content, options) if follow else []
        super().__init__(content, locations, LOAD_WAIT_SECONDS)

    def _adopt(self, rank: int, source: Source, index: Indexed) -> None:
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            sets = {**self._sets, rank: cast(ExampleSet, index)}
            examples = self._merged([sets[rank] for rank in sorted(sets)])
            if examples != self.current:
                self._apply(examples)
            self._sets, self.current = sets, examples

    def _merged(self, sets: list[ExampleSet]) -> tuple[Example, ...]:
        chosen: dict[str, Example] = {}
        conflicts = {}
        for examples in sets:
            for key, example in examples.keyed():
                first = chosen.setdefault(key, example)
                if first is not example and first.full_intent != example.full_intent:
                    conflicts[key, first.full_intent, example.full_intent] = first, example
        for conflict in sorted(conflicts.keys() - self._conflicts)[:_MAX_LOGGED_CONFLICTS]:
            first, other = conflicts[conflict]
            logger.warning(
                "The live example %s is %s in %s, and %s in %s. The first is in force.",
                *(quoted(first.text), first.full_intent, first.origin),
                *(other.full_intent, other.origin),
            )
        self._conflicts = set(conflicts)
        return tuple(chosen[key] for key in sorted(chosen))
