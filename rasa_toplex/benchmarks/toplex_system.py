"""Our own two networks as systems to compare."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, ClassVar

from rasa_toplex.benchmarks.system import BenchmarkError, System, code_digest
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.parse import Parse
from rasa_toplex.evaluation.splits import example_files
from rasa_toplex.lexicon.sources.snapshots import source_fingerprint
from rasa_toplex.options import Options

if TYPE_CHECKING:
    from rasa_toplex.runtime.model import Model
    from rasa_toplex.training.train import TrainingReport

Lexicon = Mapping[str, Sequence[str]]

_SHARED_CODE = ("features", "intents", "data/tokens.py", "data/tree.py")

_reports: dict[Path, "TrainingReport"] = {}  # of the trainings that this process did


@dataclass
class Toplex(System):
    name: str
    options: Options
    torch: bool = False  # parse with the network as it was before its export
    lexicon: Lexicon = field(default_factory=dict)
    watched: bool = False  # the lexicon is written into watched files, not sent with each message
    live: Sequence[Example] = ()
    asked: Sequence[Sequence[str]] = ()  # for each text, the entity types to expect

    from_trial: ClassVar[tuple[str, ...]] = ("lexicon", "watched", "live", "asked")

    @property
    def transient(self) -> bool:
        return self.torch

    def training_identity(self) -> dict[str, Any]:
        return {
            "network": self.options.network,
            "options": self.options.to_config(),
            "sources": source_fingerprint(self.options) if self.options.lexicon_sources else None,
            "versions": [version(name) for name in ("torch", "transformers")],
            "code": training_code(self.options.network) + self._variant_code(),
        }

    def parsing_identity(self) -> dict[str, Any]:
        # Parsing in torch again would mean training again, which a runtime edit is not worth.
        code = None if self.torch else parsing_code(self.options.network) + self._variant_code()
        engine = "torch" if self.torch else version("onnxruntime")
        live = [(example.text, example.intent, example.nodes) for example in self.live]
        return {
            "engine": engine,
            "given": [self.lexicon, self.watched, live, self.asked],
            "code": code,
        }

    def _variant_code(self) -> str:
        is_variant = self.options.ablation != Options(self.options.network).ablation
        return code_digest("benchmarks/variants") if is_variant else ""

    def train(self, corpus: Corpus, folder: Path) -> dict[str, Any]:
        from rasa_toplex.training.train import train

        report = train(corpus, self.options, folder)
        _reports[folder] = report
        size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        resumed = {"resumed_seconds": report.earlier_seconds} if report.earlier_seconds else {}
        how = {"precision": report.precision, "device": report.device}
        return {**how, "size_mb": size / 2**20, **resumed}

    def parse(self, texts: Sequence[str], folder: Path) -> Iterator[Parse]:
        own = None if self.watched else {k: list(v) for k, v in self.lexicon.items()} or None
        asked = self.asked[-len(texts) :] or [()] * len(texts)  # a resumed run has the last texts
        with self.open(folder) as model:
            for text, expect in zip(texts, asked, strict=True):
                yield model.parse(text, lexicon=own, expect=expect)

    def open(self, folder: Path) -> AbstractContextManager["Model"]:
        return nullcontext(_reports[folder].torch_model) if self.torch else self._load(folder)

    @contextmanager
    def _load(self, folder: Path) -> Iterator["Model"]:
        """With the trial's live examples and no others, which might hold the scored rows."""
        from rasa_toplex.runtime.model import load

        watched = self.lexicon if self.watched else {}
        with TemporaryDirectory() as lists, example_files(self.live) as examples:
            write_lexicon(Path(lists), {name: entries[:1] for name, entries in watched.items()})
            sources = [*self.options.lexicon_sources, *([lists] if watched else [])]
            with closing(load(folder, lexicon_sources=sources, example_sources=examples)) as model:
                write_lexicon(Path(lists), watched)
                for entity, entries in watched.items():
                    wait_until_listed(model, entity, entries[-1])
                yield model


def training_code(network: str) -> str:
    writers = (
        "artifact",
        "lexicon/trained.py",
        "data/typos.py",
    )  # they decide what a model folder holds
    return code_digest("training", "export", "nn", network, *writers, *_SHARED_CODE)


def parsing_code(network: str) -> str:
    return code_digest("runtime", "lexicon", "data/parse.py", network, *_SHARED_CODE)


def write_lexicon(folder: Path, lexicon: Lexicon) -> None:
    for entity, entries in lexicon.items():
        (folder / f"{entity}.txt").write_text("\n".join(entries) + "\n", encoding="utf-8")


def wait_until_listed(model: "Model", entity: str, text: str, patience: float = 120) -> None:
    """Wait for the model's own watching to bring in an entry."""
    deadline = time.monotonic() + patience
    while not (found := model.lexicon.view().resolve(entity, text)).listed or found.corrected:
        if time.monotonic() > deadline:
            raise BenchmarkError(f"'{text}' was not listed as {entity} after {patience} seconds.")
        time.sleep(0.01)
