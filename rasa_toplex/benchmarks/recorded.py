"""Other systems' answers as HINT3's authors recorded them, for our scorer to judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_toplex.benchmarks.datasets import OUT_OF_SCOPE, hint3_table
from rasa_toplex.benchmarks.system import BenchmarkError, System
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.parse import FALLBACK_INTENT, Parse, Ranked

RECORDED = tuple(f"{name}-recorded" for name in ("dialogflow", "luis", "rasa", "haptik", "bert"))


@dataclass
class Recorded(System):
    name: str
    data: str
    recorded = True

    def training_identity(self) -> dict[str, Any]:
        return {"recorded": self.name}

    def train(self, corpus: Corpus, folder: Path) -> dict[str, Any]:
        return {}

    def parse(self, texts: Sequence[str], folder: Path) -> Iterator[Parse]:
        name = f"preds/{self.name.removesuffix('-recorded')}_{self.data.removeprefix('hint3-')}"
        lines = hint3_table(name) if self.data.startswith("hint3-") else []
        answers = {line["sentence"]: line for line in lines}
        for text in texts:
            if text not in answers:
                raise BenchmarkError(
                    f"'{self.name}' has answers only to HINT3's test rows. Leave it out here."
                )
            intent = answers[text]["predicted_node"]
            intent = FALLBACK_INTENT if intent == OUT_OF_SCOPE else intent
            ranked = Ranked(intent, float(answers[text]["predicted_node_score"]))
            yield Parse(text, (ranked,), Example.flat(text, intent).nodes)
