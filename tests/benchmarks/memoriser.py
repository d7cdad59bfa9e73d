"""A system that learns nothing but its training rows, and notes what it is asked to do."""

import os
import signal
from dataclasses import dataclass
from pathlib import Path

from rasa_toplex.benchmarks.system import System
from rasa_toplex.data.corpus import Example
from rasa_toplex.data.parse import Layout, Parse, Ranked
from tests import toy

LAYOUT = Layout(nested_entities=True)


@dataclass
class Memoriser(System):
    diary: Path
    name: str = "memoriser"
    training_code: str = "1"
    parsing_code: str = "1"
    dies_at: str | None = None

    def training_identity(self):
        return {"code": self.training_code}

    def parsing_identity(self):
        return {"code": self.parsing_code}

    def train(self, corpus, folder):
        self._note("train")
        (folder / "texts").write_text("\n".join(example.text for example in corpus.examples))
        return {"size_mb": 1.5}

    def parse(self, texts, folder):
        known = (folder / "texts").read_text().splitlines()
        gold = {example.text: example for example in toy.corpus().examples}
        for text in texts:
            if text == self.dies_at:
                os.kill(os.getpid(), signal.SIGKILL)
            self._note(text)
            answer = gold[text] if text in known else Example.flat(text, "greet")
            yield Parse(text, (Ranked(answer.intent, 0.9),), answer.nodes, layout=LAYOUT)

    def work_done(self):
        """Since the last call."""
        lines = self.diary.read_text().splitlines() if self.diary.exists() else []
        self.diary.unlink(missing_ok=True)
        return lines

    def _note(self, line):
        with self.diary.open("a") as diary:
            print(line, file=diary)
