"""A copy of the example project with less data, driven through Rasa's own commands."""

import asyncio
import shutil
from pathlib import Path

import pytest
import yaml

EXAMPLE = Path(__file__).parents[2] / "examples"
COMPONENTS = ["HermitTagger", "TopParser"]
MEMORISING_EPOCHS = 60


class Bot:
    def __init__(self, folder, encoder):
        self.folder, self.encoder = folder, encoder
        unwanted = shutil.ignore_patterns("models", ".rasa", "lexicon.db*", "results")
        shutil.copytree(EXAMPLE, folder, ignore=unwanted, dirs_exist_ok=True)
        for name in ("faq.yml", "nested.yml", "several_frames.yml"):
            (folder / "data" / "nlu" / name).unlink()
        shutil.copy(Path(__file__).with_name("nlu.yml"), folder / "data" / "nlu")

    def step(self, component, **options):
        """A pipeline entry that trains in moments. Pass `epochs` where its answers matter."""
        defaults = {"encoder": str(self.encoder), "epochs": 1}
        return {"name": f"rasa_toplex.{component}", **defaults, **options}

    def configure(self, *pipeline):
        config = yaml.safe_load((EXAMPLE / "config.yml").read_text())
        self.write("config.yml", yaml.safe_dump({**config, "pipeline": list(pipeline)}))

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def add_data(self, *items, name="more.yml"):
        self.write(f"data/{name}", yaml.safe_dump({"version": "3.1", "nlu": list(items)}))

    def rasa(self, *arguments):
        """Run a command in this process, which saves loading TensorFlow each time."""
        from rasa.__main__ import create_argument_parser

        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            patch.setenv("RASA_CACHE_DIRECTORY", str(self.folder / ".rasa" / "cache"))
            parsed = create_argument_parser().parse_args(list(map(str, arguments)))
            parsed.func(parsed)

    def train(self, *arguments, name="model"):
        self.rasa("train", *arguments, "--fixed-model-name", name)
        return self.folder / "models" / f"{name}.tar.gz"

    def load(self, model):
        from rasa.core.agent import Agent

        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            return Agent.load(model)


def parse(agent, text, metadata=None, form=None, **slots):
    """Parse as in a conversation whose slots hold these values."""
    from rasa.core.channels import UserMessage
    from rasa.shared.core.events import ActiveLoop, SlotSet
    from rasa.shared.core.trackers import DialogueStateTracker

    events = [ActiveLoop(form), *(SlotSet(*slot) for slot in slots.items())]
    tracker = DialogueStateTracker.from_events("user", events, agent.domain.slots or None)
    return asyncio.run(agent.processor.parse_message(UserMessage(text, metadata=metadata), tracker))


def matches(parsed):
    return {(match["entity"], match["text"]) for match in parsed["lexicon_matches"]}
