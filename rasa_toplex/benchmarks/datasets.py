"""The public data sets, each as training rows and the rows to score."""

import csv
import io
import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from rasa_toplex.benchmarks.download import data_folder, nlubm_files
from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.files import read_text
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.data.tokens import text_key
from rasa_toplex.data.tree import INTENT, SLOT, Node, walk
from rasa_toplex.errors import nearest_hint
from rasa_toplex.evaluation import splits

SEED = 0
OUT_OF_SCOPE = "oos"  # the label of rows that fit no intent; no training row has it
HINT3_BOTS = ("sofmattress", "curekart", "powerplay11")
NLUBM_FOLDS = range(1, 11)
HURIC_FOLDS = range(1, 6)


@dataclass(frozen=True)
class Split:
    train: Corpus
    test: list[Example]


@dataclass(frozen=True, slots=True)
class Answer(Example):
    """An example that comes with the slots that the assistant had just asked for, if any."""

    asked: tuple[str, ...] = ()


def load(name: str, *, validation: bool = False, rows: int | None = None) -> Split:
    """The data set of that name in DATA_SETS, with a fixed sample of `rows` training rows.

    With `validation`, `test` holds validation rows. A set that has none gives up a fixed part
    of its training rows for them, so that choosing settings never touches a test row.
    """
    if name not in DATA_SETS:
        raise BenchmarkError(f"There is no data set '{name}'. {nearest_hint(name, DATA_SETS)}")
    return with_rows(DATA_SETS[name](validation), rows)


def with_rows(split: Split, rows: int | None) -> Split:
    return Split(replace(split.train, examples=sample(split.train.examples, rows)), split.test)


def sample(examples: Sequence[Example], count: int | None) -> list[Example]:
    """A fixed random choice, in the order given. None, or too large a count, keeps all."""
    if count is None or count >= len(examples):
        return list(examples)
    return [examples[i] for i in sorted(random.Random(SEED).sample(range(len(examples)), count))]


def assistant(paths: Sequence[Path], validation: bool = False) -> Split:
    """A 70/30 split of an assistant's own data."""
    return _validated(_hold_out(read_corpus(paths), 0.3), validation, 0.3)


def _hold_out(corpus: Corpus, share: float) -> Split:
    train, test = splits.split(corpus.examples, share, SEED)
    return Split(splits.training_corpus(corpus, train), test)


def _validated(split: Split, validation: bool, share: float) -> Split:
    return _hold_out(split.train, share) if validation else split


def _path(name: str) -> Path:
    path = data_folder() / name
    if not path.exists():
        raise BenchmarkError(
            f"{path} is missing. Set TOPLEX_DATA to a folder that holds {name}; "
            "docs/running-benchmarks.md says where each data set comes from."
        )
    return path


def _examples(name: str) -> list[Example]:
    return read_corpus([_path(name)]).examples


def _nlubm(fold: int, validation: bool) -> Split:
    train, test = (read_corpus([path]) for path in nlubm_files(fold))
    return _validated(Split(train, test.examples), validation, 0.1)


def _published_split(train: str, dev: str, test: str, validation: bool) -> Split:
    return Split(Corpus(_examples(train)), _examples(dev if validation else test))


def _top(validation: bool) -> Split:
    def supported(name: str) -> list[Example]:
        return [
            example
            for example in _examples(f"top/{name}.tsv")
            if not any(node.label.startswith("UNSUPPORTED") for node in walk(example.nodes))
        ]

    return Split(Corpus(supported("train")), supported("eval" if validation else "test"))


def _low_resource(domain: str, validation: bool) -> Split:
    train, dev = (f"topv2/low_resource_splits/{domain}_{p}_25spis.tsv" for p in ("train", "valid"))
    return _published_split(train, dev, f"topv2/{domain}_test.tsv", validation)


def _snips(scored: str, validation: bool) -> Split:
    dev, test = (f"snips/{scored}/{part}.txt" for part in ("dev", "test"))
    return _published_split("snips/SNIPS/train.txt", dev, test, validation)


def _huric(fold: int, validation: bool) -> Split:
    train, test = splits.folds(_examples("huric/en"), len(HURIC_FOLDS), SEED)[fold - 1]
    return _validated(Split(Corpus(list(train)), list(test)), validation, 0.2)


def _clinc(validation: bool) -> Split:
    parts = json.loads(read_text(_path("clinc150/data_full.json")))
    scored = "val" if validation else "test"
    train, test = (
        [Example.flat(text, intent) for text, intent in rows]
        for rows in (parts["train"], parts[scored] + parts[f"oos_{scored}"])
    )
    return Split(Corpus(train), test)


def _xsid(language: str, validation: bool) -> Split:
    train, test = (
        [_without_slashes(example) for example in _examples(f"xsid/{language}.{part}.conll")]
        for part in ("valid", "test")
    )
    return _validated(Split(Corpus(train), test), validation, 0.3)


def _without_slashes(example: Example) -> Example:
    """Rasa reads `a/b` as a retrieval intent, and would be asked for `a` alone."""

    def renamed(node: Node) -> Node:
        return replace(node, label=node.label.replace("/", "_")) if node.kind == INTENT else node

    nodes = tuple(map(renamed, example.nodes))
    return replace(example, intent=example.intent.replace("/", "_"), nodes=nodes)


def _bot(name: str, validation: bool) -> Split:
    return assistant([_path(name)], validation)


def _apart(split: Split, *others: Sequence[Example]) -> Split:
    """The split without those of its scored rows whose texts the other rows have too."""
    taken = {text_key(example.text) for rows in others for example in rows}
    return Split(split.train, [e for e in split.test if text_key(e.text) not in taken])


def hint3_table(name: str) -> list[dict[str, str]]:
    """The lines of one of HINT3's files, with OUT_OF_SCOPE for its own label for that."""
    lines = csv.DictReader(io.StringIO(read_text(_path(f"hint3/{name}.csv"))))
    return [
        {name: OUT_OF_SCOPE if cell == "NO_NODES_DETECTED" else cell for name, cell in line.items()}
        for line in lines
    ]


def _hint3(bot: str, validation: bool) -> Split:
    train, test = (
        [
            Example.flat(line["sentence"], line["label"])
            for line in hint3_table(f"dataset/v1/{part}/{bot}_{part}")
        ]
        for part in ("train", "test")
    )
    return _apart(_hold_out(Corpus(train), 0.3), test) if validation else Split(Corpus(train), test)


def banking77_part(name: str) -> list[Example]:
    files = (_path(f"banking77/{name}/{file}") for file in ("seq.in", "label"))
    return list(map(Example.flat, *(read_text(file).strip().split("\n") for file in files)))


def _banking77(shots: int, validation: bool) -> Split:
    train, test = Corpus(banking77_part(f"train_{shots}")), banking77_part("test")
    return _apart(Split(train, banking77_part("valid")), test) if validation else Split(train, test)


def _restaurant8k(validation: bool) -> Split:
    def part(name: str) -> list[Example]:
        return list(map(_booking_turn, json.loads(read_text(_path(f"restaurant8k/{name}.json")))))

    train, test = part("train_5"), part("test")
    corpus = Corpus([Example(example.text, example.intent, example.nodes) for example in train])
    if validation:
        return _apart(Split(corpus, part("train_0")), train, test)
    return Split(corpus, test)


def _booking_turn(turn: dict[str, Any]) -> Answer:
    """Where labels overlap, as date and time do in "in an hour", the first and longest stays."""
    labelled = (
        Node(SLOT, label["slot"], span.get("startIndex", 0), span["endIndex"])
        for label in turn.get("labels", ())
        for span in [label["valueSpan"]]
    )
    slots: list[Node] = []
    for slot in sorted(labelled, key=lambda slot: (slot.start, -slot.end)):
        if not slots or slots[-1].end <= slot.start:
            slots.append(slot)
    example = Example.flat(turn["userInput"]["text"], "inform", slots)
    asked = tuple(dict.fromkeys(turn.get("context", {}).get("requestedSlots", ())))
    return Answer(example.text, example.intent, example.nodes, asked=asked)


DATA_SETS: dict[str, Callable[[bool], Split]] = {
    **{f"nlubm-{fold}": partial(_nlubm, fold) for fold in NLUBM_FOLDS},
    "top": _top,
    "topv2-music": partial(
        _published_split, "topv2/music_train.tsv", "topv2/music_eval.tsv", "topv2/music_test.tsv"
    ),
    **{f"topv2-{domain}": partial(_low_resource, domain) for domain in ("reminder", "weather")},
    "snips": partial(_snips, "SNIPS"),
    "mixsnips": partial(_snips, "MixSNIPS_clean"),
    **{f"huric-{fold}": partial(_huric, fold) for fold in HURIC_FOLDS},
    "clinc": _clinc,
    "financial-demo": partial(_bot, "financial-demo/data/nlu/nlu.yml"),
    "helpdesk": partial(_bot, "helpdesk-assistant/nlu.yml"),
    **{f"xsid-{language}": partial(_xsid, language) for language in ("de", "zh", "ar")},
    **{f"hint3-{bot}": partial(_hint3, bot) for bot in HINT3_BOTS},
    **{f"banking77-{shots}": partial(_banking77, shots) for shots in (5, 10)},
    "osm-chatbot": partial(_bot, "osm-chatbot/data"),
    "restaurant8k": _restaurant8k,
}
