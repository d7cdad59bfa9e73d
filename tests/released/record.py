"""Run by the released code, in its own folder: train, store, and note down its answers.

Usage: record.py PLAN.json
"""

import json
import sys
from pathlib import Path

import rasa_toplex
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.options import read_options
from rasa_toplex.training.train import train
from tests import toy

assert Path.cwd() in Path(rasa_toplex.__file__).parents, "this must be the released code"
plan = json.loads(Path(sys.argv[1]).read_bytes())
out = Path(plan["out"])

stored = {}
for kind, url in plan["stores"].items():
    store = rasa_toplex.open_store(url)
    store.add("city", ["Tromsø", "Atlantis", {"text": "the smoke", "value": "London"}])
    store.remove("city", ["atlantis"])
    store.replace("contact", ["Kofi", {"text": "Mum", "value": "id-7"}, "王芳"])
    store.add("genre", [f"style number {number}" for number in range(3000)])  # too many for the log
    stored[kind] = {name: list(map(tuple, store.entries(name))) for name in store.counts()}
    store.close()

encoder = toy.build_encoder(out / "encoder")
answers = {}
for name, (network, config) in plan["models"].items():
    options = read_options(network, {"encoder": str(encoder), **config})
    train(read_corpus([plan["data"]]), options, out / name)
    model = rasa_toplex.load(out / name)
    answers[name] = [model.parse(**message).to_dict() for message in plan["messages"]]
    model.close()

(out / "recorded.json").write_text(json.dumps({"stored": stored, "answers": answers}))
