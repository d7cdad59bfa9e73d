"""Rasa's regexes, read as RegexEntityExtractor reads them: anywhere in the text, in any case."""

import logging
import time
from collections.abc import Iterator, Sequence

import regex

from rasa_toplex.data.tokens import UNSPACED, trimmed_span
from rasa_toplex.lexicon.entries import Match
from rasa_toplex.lexicon.layers import Layers
from rasa_toplex.lexicon.matchers.base import Matcher, MatcherSettings, Pattern, Query, WordRanks

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 0.1  # for one regex on one text
_MAX_TIMEOUTS = 3  # in one message, after which its other regexes are skipped
_LOG_INTERVAL_SECONDS = 60

_PART = rf"(?:(?![{UNSPACED}])\w)"
_EDGE = rf"(?:(?<!{_PART})|(?!{_PART}))"
# What a match must not cut: an address, a code such as AB-12-C, or a number such as 1,000.50.
_INDIVISIBLE = regex.compile(
    rf"""{_PART}++ (?:
        (?:[-.+]{_PART}++){{0,9}}+ @ {_PART}++ (?:[-.]{_PART}++)*
      | (?: -(?={_PART}*\d){_PART}++ | (?<=\d) (?: -\p{{Lu}}+\b | [.:/]\d++ | ,\d{{3}}\b ) )*
    )""",
    regex.VERBOSE,
)


class CompiledPattern:
    """Raises `regex.error` for a bad regex. Its methods raise TimeoutError for a slow one."""

    def __init__(self, source: str) -> None:
        self._whole = regex.compile(source, regex.IGNORECASE)
        end = "\n" if self._whole.flags & regex.VERBOSE else ""  # of a comment
        self._within = regex.compile(f"{_EDGE}(?:{source}{end}){_EDGE}", regex.IGNORECASE)

    def fits(self, text: str) -> bool:
        return self._whole.fullmatch(text, timeout=TIMEOUT_SECONDS) is not None

    def spans(self, text: str) -> list[tuple[int, int]]:
        found = [it.span() for it in self._within.finditer(text, timeout=TIMEOUT_SECONDS) if it[0]]
        if not found:
            return []
        inside = {
            at for it in _INDIVISIBLE.finditer(text) for at in range(it.start() + 1, it.end())
        }
        spans = (self._trimmed(text, *trimmed_span(text, *span)) for span in found)
        return [span for span in spans if span[0] < span[1] and inside.isdisjoint(span)]

    def _trimmed(self, text: str, start: int, end: int) -> tuple[int, int]:
        """Without the sentence's own punctuation, where the regex does not need it."""
        bare = text[start:end].rstrip(".,;:!?")
        return start, start + len(bare) if start + len(bare) < end and self.fits(bare) else end


class PatternMatcher(Matcher):
    def __init__(self, settings: MatcherSettings, words: WordRanks) -> None:
        super().__init__(settings, words)
        self._patterns = {pattern: CompiledPattern(pattern.regex) for pattern in settings.patterns}
        self._quiet_until: dict[Pattern, float] = {}

    def find(self, query: Query, layers: Layers, found: Sequence[Match]) -> Iterator[Match]:
        spans = self._spans(query.text)
        if not spans:
            return
        firsts = {token.start: at for at, token in enumerate(query.tokens)}
        stops = {token.end: at for at, token in enumerate(query.tokens, 1)}
        reached: dict[str, int] = {}
        for entity, start, end in sorted(spans, key=lambda span: (span[1], -span[2])):
            # One that lies within another match of its type adds nothing.
            if start in firsts and end in stops and end > reached.get(entity, 0):
                reached[entity] = end
                yield Match(entity, firsts[start], stops[end], kind="pattern")

    def admits(self, entity: str, text: str) -> bool:
        if entity not in self.settings.pattern_entities:
            return True
        for pattern, compiled in self._patterns.items():
            try:
                if entity in pattern.entities and compiled.fits(text):
                    return True
            except TimeoutError:
                self._log_timeout(pattern)
                return True
        return False

    def _spans(self, text: str) -> set[tuple[str, int, int]]:
        spans: set[tuple[str, int, int]] = set()
        timeouts = 0
        for pattern, compiled in self._patterns.items():
            try:
                found = compiled.spans(text) if timeouts < _MAX_TIMEOUTS else []
                spans.update((entity, *span) for span in found for entity in pattern.entities)
            except TimeoutError:
                timeouts += 1
                self._log_timeout(pattern)
        return spans

    def _log_timeout(self, pattern: Pattern) -> None:
        if (now := time.monotonic()) >= self._quiet_until.get(pattern, now):
            self._quiet_until[pattern] = now + _LOG_INTERVAL_SECONDS
            log_timeout(pattern)


def log_timeout(pattern: Pattern) -> None:
    logger.warning(
        "The regex '%s' (%s) timed out after %s s on a message, and was skipped for it. Look for "
        "a repetition inside another, as in (a+)+.",
        pattern.name,
        pattern.regex,
        TIMEOUT_SECONDS,
    )
