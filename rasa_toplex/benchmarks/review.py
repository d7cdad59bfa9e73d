"""`toplex bench review`: does the review page show a team the right things to teach?"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from statistics import mean
from typing import NamedTuple

import numpy as np
from rich.progress import Progress

from rasa_toplex.benchmarks import datasets
from rasa_toplex.benchmarks.plan import Plan, check_names
from rasa_toplex.benchmarks.records import Record
from rasa_toplex.benchmarks.system import BenchmarkError, System
from rasa_toplex.benchmarks.systems import make_system
from rasa_toplex.benchmarks.toplex_system import Toplex
from rasa_toplex.benchmarks.workspace import Workspace
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.intents.classifier import IntentClassifier
from rasa_toplex.intents.embeddings import Embeddings
from rasa_toplex.review.opening import embed_all
from rasa_toplex.review.pile import fold_repeats, message_key
from rasa_toplex.review.suggestions import Suggestions
from rasa_toplex.review.topics import find_topics, leading_topics
from rasa_toplex.runtime.model import Model, load

Cases = dict[str, dict[str, float]]

HELD_OUT_INTENTS = 5
LABELS = 300
POOL = 3000
_LABELS_BETWEEN_UPDATES = 10  # the page updates after each; this is quicker to simulate
_RANDOM_ORDERS = 5


def topics_found(model: Model, rows: Sequence[Example], held_out: set[str]) -> dict[str, float]:
    """An intent is found if it makes up over half of one of the proposed groups."""
    pile = fold_repeats(row.text for row in rows)
    intent_of = {message_key(row.text): row.intent for row in rows}
    embeddings = _embedded(model, [message.text for message in pile])
    topics = find_topics(pile, embeddings, model.classifier)
    found, right, size = set(), 0, 0
    for _, members in leading_topics(topics, np.ones(len(pile), dtype=bool)):
        [(intent, count)] = Counter(intent_of[pile[row].key] for row in members).most_common(1)
        if intent in held_out and count > len(members) / 2:
            found.add(intent)
            right, size = right + count, size + len(members)
    return {"intents_found": len(found), "purity": 100 * right / max(size, 1)}


def labelling_gains(
    model: Model, pool: Sequence[Example], scored: Sequence[Example], labels: int = LABELS
) -> Cases:
    """A person who is always right labels the pool, and the labels become live examples."""
    embeddings, test = (_embedded(model, [row.text for row in rows]) for rows in (pool, scored))

    def accuracy(rows: Sequence[int]) -> float:
        taught = model.classifier.with_examples(
            embeddings.take(rows), [pool[r].intent for r in rows]
        )
        return _accuracy(taught, test, scored)

    def at_random(count: int) -> float:
        orders = (random.Random(seed) for seed in range(_RANDOM_ORDERS))
        return mean(accuracy(order.sample(range(len(pool)), count)) for order in orders)

    before = accuracy([])
    scores = {
        "no labels": before,
        f"{labels} at random": at_random(labels),
        f"{2 * labels} at random": at_random(2 * labels),
        f"{labels} in review's order": accuracy(_as_reviewed(model, embeddings, pool, labels)),
    }
    return {case: {"intent_accuracy": it, "change": it - before} for case, it in scores.items()}


def _as_reviewed(
    model: Model, embeddings: Embeddings, pool: Sequence[Example], count: int
) -> list[int]:
    suggestions = Suggestions(model.classifier, embeddings, [1] * len(pool))
    waiting = np.ones(len(pool), dtype=bool)
    labels: dict[int, str] = {}
    while len(labels) < count:
        suggestions.teach(labels)
        while suggestions.update(waiting):
            pass
        rows = suggestions.order(waiting)[: min(_LABELS_BETWEEN_UPDATES, count - len(labels))]
        waiting[rows] = False
        labels.update((row, pool[row].intent) for row in rows.tolist())
    return list(labels)


def _embedded(model: Model, texts: Sequence[str]) -> Embeddings:
    return embed_all(model, texts, Progress(disable=True))


def _accuracy(classifier: IntentClassifier, test: Embeddings, rows: Sequence[Example]) -> float:
    best = classifier.probabilities(test).argmax(axis=1)
    return 100 * mean(
        classifier.labels[at] == row.intent for at, row in zip(best, rows, strict=True)
    )


def _trained(plan: Plan, system: System, corpus: Corpus) -> closing[Model]:
    folder = Workspace(plan.out, plan.keep_models).train(system, corpus).folder
    return closing(load(folder, example_sources=[], threads=1))


def _topics(plan: Plan, system: System) -> Cases:
    split = datasets.load("clinc", validation=plan.validation, rows=plan.rows)
    intents = sorted({example.intent for example in split.train.examples})
    # The settings were chosen on validation rows, so the test rows get other intents.
    choice = random.Random("validation" if plan.validation else "test")
    held_out = set(choice.sample(intents, HELD_OUT_INTENTS))
    examples = [example for example in split.train.examples if example.intent not in held_out]
    with _trained(plan, system, replace(split.train, examples=examples)) as model:
        rows = datasets.sample(split.test, plan.test_rows)
        return {"": topics_found(model, rows, held_out)}


def _order(plan: Plan, system: System) -> Cases:
    split = datasets.load("banking77-5", validation=plan.validation, rows=plan.rows)
    taken = {message_key(example.text) for example in (*split.train.examples, *split.test)}
    rest = [row for row in datasets.banking77_part("train") if message_key(row.text) not in taken]
    with _trained(plan, system, split.train) as model:
        scored = datasets.sample(split.test, plan.test_rows)
        return labelling_gains(model, datasets.sample(rest, POOL), scored)


class _Part(NamedTuple):
    measure: Callable[[Plan, System], Cases]
    data: str
    title: str
    columns: tuple[str, ...]
    note: str


_PARTS = {
    "topics": _Part(
        _topics,
        "clinc",
        "New topics on CLINC150",
        ("intents_found", "purity"),
        "Five intents are held out of training, and the scored rows, out-of-scope ones included, "
        "are reviewed. An intent is found if it makes up over half of one of the first ten groups. "
        "Purity is the percentage of those groups' messages that have that intent.",
    ),
    "order": _Part(
        _order,
        "banking77-5",
        "Labelling in review's order on BANKING77",
        ("intent_accuracy", "change"),
        "The model has five examples an intent. A simulated person labels from 3,000 other "
        "training rows, and the labels become live examples. The order is updated every ten "
        "labels. Each random row is the mean of five orders.",
    ),
}


def run(plan: Plan) -> Iterator[Record]:
    check_names("part", plan.parts, list(_PARTS))
    for name in plan.parts or _PARTS:
        part = _PARTS[name]
        for system in (make_system(it, part.data, plan.setup) for it in plan.systems or ["hermit"]):
            if not isinstance(system, Toplex):
                raise BenchmarkError(f"'{system.name}' has no review. Choose hermit or top.")
            for position, (case, figures) in enumerate(part.measure(plan, system).items()):
                heading = (f"review-{name}", plan.title(part.title), part.note, part.columns)
                yield Record(*heading, system.name, figures, case, position=position)
