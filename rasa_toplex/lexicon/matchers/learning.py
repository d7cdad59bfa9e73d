"""What the matchers take from the training data and the options."""

import logging
from collections.abc import Iterator, Mapping, Sequence

import regex

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tree import entities_of
from rasa_toplex.errors import DataError, OptionError, nearest_hint
from rasa_toplex.lexicon.entries import Entry
from rasa_toplex.lexicon.folding import fold
from rasa_toplex.lexicon.links import Links
from rasa_toplex.lexicon.matchers.base import MatcherSettings, Pattern
from rasa_toplex.lexicon.matchers.near.forms import languages_of
from rasa_toplex.lexicon.matchers.pattern import CompiledPattern, log_timeout
from rasa_toplex.options import Options

logger = logging.getLogger(__name__)

# A regex of another name serves a type if it fits this share of its annotated values, two at
# least, and if this share of what it matches in the examples is annotated at all.
_FITTED_SHARE, _LEAST_FITTED, _ANNOTATED_SHARE = 0.8, 2, 0.6

Annotated = Mapping[str, Sequence[Entry]]  # by entity type


def learn_settings(
    corpus: Corpus, options: Options, links: Links, annotated: Annotated
) -> MatcherSettings:
    for entity in options.exact_entities:
        if entity not in links.entities:
            raise OptionError(
                f"exact_entities names '{entity}', which no example annotates. "
                f"{nearest_hint(entity, links.entities)}"
            )
    patterns = _link_patterns(corpus, options, links, annotated)
    return MatcherSettings(
        exact_entities=options.exact_entities,
        patterns=tuple(patterns),
        pattern_entities=tuple(
            entity
            for entity, entries in annotated.items()
            if _fitted([it for it in patterns if entity in it.entities], entries) == len(entries)
        ),
        languages=languages_of([example.text for example in corpus.examples]),
        synonym_entities=_synonym_entities(corpus.synonyms, annotated),
        strict_accents=True,
    )


def _link_patterns(
    corpus: Corpus, options: Options, links: Links, annotated: Annotated
) -> list[Pattern]:
    """Link by the user's word or by name, or else to the types that have no regex and fit."""
    named = {name: links.served_by(name) for name in sorted(corpus.patterns)}
    unclaimed = [entity for entity in annotated if not any(entity in it for it in named.values())]
    linked: list[Pattern] = []
    for name, entities in named.items():
        patterns = list(_valid_patterns(name, corpus.patterns[name], entities))
        if name not in options.lexicon_tables:
            fitting = tuple(it for it in unclaimed if _mostly_fit(patterns, annotated[it]))
            if fitting and _is_selective(patterns, corpus.examples):
                entities = tuple(sorted(entities + fitting))
        if entities != (name,):
            logger.info(
                "The regex '%s' serves %s.", name, " and ".join(entities) or "no entity type"
            )
        linked += [Pattern(name, pattern.regex, entities) for pattern in patterns if entities]
    return linked


def _valid_patterns(name: str, sources: list[str], entities: tuple[str, ...]) -> Iterator[Pattern]:
    for source in sorted(set(sources)):
        try:
            CompiledPattern(source)
        except (regex.error, OverflowError, RecursionError, ValueError) as error:
            fault = f"The regex '{name}' holds {source}, which is not valid: {error}."
            if entities:
                raise DataError(f"{fault} Mend it, or delete that line.") from None
            logger.warning("%s It is left out.", fault)
        else:
            yield Pattern(name, source, entities)


def _mostly_fit(patterns: list[Pattern], entries: Sequence[Entry]) -> bool:
    return _fitted(patterns, entries) >= max(_LEAST_FITTED, _FITTED_SHARE * len(entries))


def _fitted(patterns: list[Pattern], entries: Sequence[Entry]) -> int:
    fitted: set[Entry] = set()
    for pattern in patterns:
        fits = CompiledPattern(pattern.regex).fits
        try:
            fitted.update(entry for entry in entries if fits(entry.text))
        except TimeoutError:
            log_timeout(pattern)
    return len(fitted)


def _is_selective(patterns: list[Pattern], examples: Sequence[Example]) -> bool:
    """Whether what they match is mostly annotated. One that fits any word says nothing."""
    annotated = []
    for pattern in patterns:
        compiled = CompiledPattern(pattern.regex)
        for example in examples:
            slots = {(slot.start, slot.end) for slot in entities_of(example.nodes, nested=True)}
            try:
                annotated += [span in slots for span in compiled.spans(example.text)]
            except TimeoutError:
                log_timeout(pattern)
                return False
    return sum(annotated) >= _ANNOTATED_SHARE * len(annotated) > 0


def _synonym_entities(
    synonyms: Mapping[str, str], annotated: Annotated
) -> dict[str, tuple[str, ...]]:
    values = {fold(text): fold(value) for text, value in sorted(synonyms.items())}
    values |= {value: value for value in values.values()}
    entities: dict[str, dict[str, None]] = {}
    for entity, entries in annotated.items():
        for entry in entries if values else ():
            if value := values.get(fold(entry.value or entry.text)):
                entities.setdefault(value, {})[entity] = None
    return {value: tuple(found) for value, found in entities.items()}
