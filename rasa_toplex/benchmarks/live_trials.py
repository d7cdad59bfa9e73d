"""The trials of what live examples mend, and what they break."""

import random
from functools import partial

from rasa_toplex.benchmarks.datasets import SEED, Split, sample
from rasa_toplex.benchmarks.trials import Rows, Trial, all_figures, counted_only, in_scope
from rasa_toplex.evaluation.confidence import percent
from rasa_toplex.evaluation.splits import distinct_texts

NEW_INTENTS = 10
_TRAINED = "trained with them"


def mending(split: Split) -> list[Trial]:
    """Repeated texts are scored once: a copy of a taught message is not another one mended."""
    examples = list(distinct_texts(in_scope(split.test)).values())
    return [Trial("as trained", examples, figures=_with_answers, sequel=_teach_half)]


def _teach_half(before: Rows) -> Trial:
    wrong = [row.example for row in before if not row.answer_right]
    taught = sample(wrong, (len(wrong) + 1) // 2)
    return Trial(
        "half of the wrong rows live",
        [row.example for row in before] if taught else [],
        live=taught,
        figures=partial(_changes, before, {example.text for example in taught}),
        against="as trained",
    )


def _with_answers(rows: Rows) -> dict[str, float]:
    answers = percent([row.answer_right for row in rows])
    return counted_only({**all_figures(rows), "answer_accuracy": answers})


def _changes(before: Rows, taught: set[str], after: Rows) -> dict[str, float]:
    others = [(a, b) for a, b in zip(before, after, strict=True) if a.text not in taught]
    outcomes = {
        "taught": [row.answer_right for row in after if row.text in taught],
        "mended": [new.answer_right for old, new in others if not old.answer_right],
        "broken": [not new.answer_right for old, new in others if old.answer_right],
    }
    shares = counted_only({f"{name}_share": percent(found) for name, found in outcomes.items()})
    counts = {f"{name}_share_rows": len(found) for name, found in outcomes.items()}
    return {**_with_answers(after), **shares, **counts}


def new_intents(split: Split) -> list[Trial]:
    """Some intents are trained, or else left out of training and given as live examples."""
    intents = sorted({example.intent for example in split.train.examples})
    new = frozenset(random.Random(SEED).sample(intents, NEW_INTENTS))
    live = [example for example in split.train.examples if example.intent in new]
    trial = partial(Trial, examples=split.test, figures=partial(_with_new_intents, new))
    return [trial(_TRAINED), trial("added live", live=live, untrained=new, against=_TRAINED)]


def _with_new_intents(new: frozenset[str], rows: Rows) -> dict[str, float]:
    figures = {
        f"{name}_intents_accuracy": percent(
            [row.intent_right for row in rows if (row.gold_intent in new) == is_new]
        )
        for name, is_new in (("new", True), ("other", False))
    }
    return {**all_figures(rows), **counted_only(figures)}
