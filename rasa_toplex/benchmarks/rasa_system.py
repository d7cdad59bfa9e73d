"""Any Rasa pipeline as a system to compare, with the two that are built in."""

import asyncio
import json
import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import distributions
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from rasa_toplex.benchmarks.system import BenchmarkError, System, code_digest
from rasa_toplex.benchmarks.toplex_system import parsing_code, training_code
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.parse import FALLBACK_INTENT, Parse, Ranked
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.data.writing import write_corpus
from rasa_toplex.networks import COMPONENT_NAMES

DIET_EPOCHS = 100
ARCHIVE = "model.tar.gz"

_COUNT_VECTORS = [
    {"name": "CountVectorsFeaturizer"},
    {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
]


def diet_config(language: str, epochs: int = DIET_EPOCHS) -> dict[str, Any]:
    """The part of Rasa's default pipeline that finds intents and entities."""
    featurizers = [{"name": "RegexFeaturizer"}, {"name": "LexicalSyntacticFeaturizer"}]
    diet = {**response_selector(epochs), "name": "DIETClassifier"}
    return _config(language, [*featurizers, *_COUNT_VECTORS, diet, {"name": "EntitySynonymMapper"}])


def response_selector(epochs: int = DIET_EPOCHS) -> dict[str, Any]:
    """As Rasa's default pipeline has it."""
    settings = {"epochs": epochs, "constrain_similarities": True, "random_seed": 42}
    return {"name": "ResponseSelector", **settings}


def light_config(language: str) -> dict[str, Any]:
    learners = [{"name": "LogisticRegressionClassifier"}, {"name": "CRFEntityExtractor"}]
    return _config(language, [*_COUNT_VECTORS, *learners])


def _config(language: str, components: list[Any]) -> dict[str, Any]:
    tokenizer = "JiebaTokenizer" if language == "zh" else "WhitespaceTokenizer"
    return {"language": language, "pipeline": [{"name": tokenizer}, *components]}


@dataclass
class Rasa(System):
    name: str
    config: Mapping[str, Any]
    for_faqs: Mapping[str, Any] | None = None  # a component to add if there are retrieval intents
    projected_epochs: int | None = None  # also work out what this many of DIET's would take

    def training_identity(self) -> dict[str, Any]:
        ours = [training_code(network) for network in self._our_networks()]
        return {
            "config": self.config,
            "for_faqs": self.for_faqs,
            "projected_epochs": self.projected_epochs,
            "rasa": _rasa_version(),
            "code": ours,
        }

    def parsing_identity(self) -> dict[str, Any]:
        ours = [parsing_code(network) for network in self._our_networks()]
        adapter = ["components.py", "adapter"] if ours else []
        return {"code": [code_digest("benchmarks/rasa_system.py", *adapter), *ours]}

    def check(self) -> None:
        if not find_spec("rasa"):
            raise BenchmarkError(f"'{self.name}' needs Rasa: pip install 'rasa>=3.6,<3.7'.")
        if "JiebaTokenizer" in repr(self.config) and not find_spec("jieba"):
            raise BenchmarkError("Rasa needs jieba for Chinese: pip install jieba.")

    def train(self, corpus: Corpus, folder: Path) -> dict[str, Any]:
        _quieten()
        from rasa.model_training import train_nlu
        from rasa.shared.exceptions import RasaException

        data, config = folder / "data", folder / "config.yml"
        data.mkdir()
        write_corpus(corpus, data / "nlu.yml")
        settings = {"recipe": "default.v1", **self.config}
        if self.for_faqs and any(example.response_key for example in corpus.examples):
            settings["pipeline"] = [*self.config["pipeline"], self.for_faqs]
        config.write_text(json.dumps(settings, default=str))
        try:
            with _epoch_clock() as trainings:
                train_nlu(str(config), str(data), str(folder), fixed_model_name=ARCHIVE)
        except RasaException as error:
            raise BenchmarkError(f"Rasa cannot train '{self.name}': {error}") from None
        facts = {"size_mb": (folder / ARCHIVE).stat().st_size / 2**20}
        if self.projected_epochs:
            # The first epoch also builds TensorFlow's graph, which is a fixed cost.
            each = sum(fmean(b - a for a, b in pairwise(ends)) for ends in trainings)
            facts.update(epoch_seconds=each, epochs=len(trainings[0]))
            facts["untimed_seconds"] = each * (self.projected_epochs - len(trainings[0]))
        return facts

    def parse(self, texts: Sequence[str], folder: Path) -> Iterator[Parse]:
        agent = load_agent(folder)
        with closing(asyncio.new_event_loop()) as loop:
            for text in texts:
                yield as_parse(text, loop.run_until_complete(agent.parse_message(text)))

    def _our_networks(self) -> list[str]:
        return [network for network, name in COMPONENT_NAMES.items() if name in repr(self.config)]


def load_agent(folder: Path) -> Any:
    _quieten()
    from rasa.core.agent import Agent

    return Agent.load(str(folder / ARCHIVE))


def rasa_environment() -> dict[str, str]:
    """No telemetry, no cache to flatter a training time, and OMP_NUM_THREADS for TensorFlow."""
    threads = os.environ.get("OMP_NUM_THREADS")
    limits = ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS")
    return {
        "RASA_TELEMETRY_ENABLED": "false",
        "RASA_MAX_CACHE_SIZE": "0",
        "TF_CPP_MIN_LOG_LEVEL": "3",
        **(dict.fromkeys(limits, threads) if threads else {}),
    }


def _quieten() -> None:
    import structlog

    os.environ.update(rasa_environment())
    logging.captureWarnings(True)  # a filter would not do: Rasa's imports set their own
    logging.getLogger("py.warnings").setLevel(logging.ERROR)
    # Unconfigured, Rasa prints a debug line for every parse, and that would be timed too.
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))


def _rasa_version() -> list[str]:
    """Rasa Pro installs under the same import name."""
    return [found.version for name in ("rasa", "rasa-pro") for found in distributions(name=name)]


@contextmanager
def _epoch_clock() -> Iterator[list[list[float]]]:
    """For each component that trains, the times at which its epochs end. Rasa has no hook."""
    from rasa.utils import train_utils
    from tensorflow.keras.callbacks import LambdaCallback

    trainings: list[list[float]] = []
    clock = LambdaCallback(
        on_train_begin=lambda *_: trainings.append([]),
        on_epoch_end=lambda *_: trainings[-1].append(time.perf_counter()),
    )
    usual = train_utils.create_common_callbacks
    with patch.object(train_utils, usual.__name__, lambda *given: [*usual(*given), clock]):
        yield trainings


def as_parse(text: str, reply: Mapping[str, Any]) -> Parse:
    intent = reply["intent"].get("name") or FALLBACK_INTENT
    slots = {  # two extractors may report one entity
        (e["entity"], e["start"], e["end"]): Node(
            *(SLOT, e["entity"], e["start"], e["end"]),
            role=e.get("role"),
            group=e.get("group"),
            value=str(e["value"]),
        )
        for e in reply["entities"]
    }
    answer = Example.flat(text, intent, slots.values()).answered_by(_response_key(intent, reply))
    ranked = Ranked(intent, float(reply["intent"].get("confidence") or 0))
    return Parse(text, (ranked,), answer.nodes)


def _response_key(intent: str, reply: Mapping[str, Any]) -> str | None:
    """The answer that Rasa would utter: that of the intent's own selector, or the common one's."""
    selectors = reply.get("response_selector") or {}
    if intent not in selectors.get("all_retrieval_intents", ()):
        return None
    selector = selectors.get(intent) or selectors.get("default") or {}
    return selector.get("response", {}).get("intent_response_key")
