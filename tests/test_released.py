"""Models and stores that the first release wrote open whole, and give the same answers."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

import pytest

import rasa_toplex
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.options import read_options
from tests.redis_server import RedisServer

RELEASE = "aaab9bc"
HERE = Path(__file__).parent
DATA = HERE / "released" / "nlu.yml"
GENRES = "text,value\njazz,genre-1\nblues,genre-2\n"

MODELS = {
    "hermit": ("hermit", {"epochs": 40, "multi_intent": True, "act_separator": "_"}),
    "top": ("top", {"epochs": 40, "nested_entities": True}),
    "markers": ("top", {"epochs": 10, "ablation": {"lexicon": "markers"}}),
}
TEXTS = [
    *["hello", "who are you", "play some jazz", "play blues", "call Dad", "track EF-789"],
    *["fly from Oslo to Lima", "fly to NYC", "fly to the big apple", "fly to zurich", "Reading"],
    *["directions to Ana's house", "lights off and play rock", "hi there, call Ana"],
    # Today's models treat these otherwise: typos, plurals, negation and mashed keys.
    *["helo", "trun the ligths off", "fly to Cario", "fly to NewYork", "play some jazzes"],
    *["don't call Ana", "fly to Oslo not Lima", "asdfghjkl", "qwer tyui", "asdasd", "call Ewert"],
    *["", "  ", " hello ", "?!", "👍🏽", "明天去上海吗", "la " * 1000],
]
MESSAGES = [
    *({"text": text} for text in TEXTS),
    {"text": "call Zed", "lexicon": {"contact": ["Zed"]}},
    {"text": "call Bo", "conversation": {"contact": [{"text": "Bo", "value": "id-3"}]}},
]
# A later release may add a key, but these would change what a reader takes from the old ones.
NEW_MEANINGS = {"corrected", "candidates"}


class Released(NamedTuple):
    folder: Path
    stores: dict
    stored: dict
    answers: dict


def check_out(folder):
    command = ["git", "archive", RELEASE, "rasa_toplex", "tests/toy.py"]
    found = shutil.which("git") and subprocess.run(command, cwd=HERE.parent, capture_output=True)
    if not found or found.returncode:
        pytest.skip(f"needs a git clone whose history reaches {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(found.stdout)) as archive:
        archive.extractall(folder)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    code, out = tmp_path_factory.mktemp("released-code"), tmp_path_factory.mktemp("released")
    check_out(code)
    (out / "genre.csv").write_text(GENRES)
    sources = {"lexicon_sources": [str(out / "genre.csv")]}
    with RedisServer(out) as redis:
        plan = {
            "out": str(out),
            "data": str(DATA),
            "stores": {"sqlite": f"sqlite:///{out}/lexicon.db", "redis": redis.url},
            "models": {name: (net, config | sources) for name, (net, config) in MODELS.items()},
            "messages": MESSAGES,
        }
        (out / "plan.json").write_text(json.dumps(plan))
        command = [sys.executable, HERE / "released" / "record.py", out / "plan.json"]
        subprocess.run(command, cwd=code, env=os.environ | {"PYTHONPATH": str(code)}, check=True)
        yield Released(out, plan["stores"], **json.loads((out / "recorded.json").read_bytes()))


def assert_holds(new, old, place):
    """All that the old answer said is in the new one, to within rounding."""
    if isinstance(old, dict):
        assert old.keys() <= new.keys() and not NEW_MEANINGS & new.keys(), place
        for key in old:
            assert_holds(new[key], old[key], f"{place}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for index, pair in enumerate(zip(new, old, strict=True)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert new == (pytest.approx(old, abs=1e-4) if isinstance(old, float) else old), place


def assert_same_answers(folder, answers):
    model = rasa_toplex.load(folder)
    for message, old in zip(MESSAGES, answers, strict=True):
        assert_holds(model.parse(**message).to_dict(), old, repr(message["text"][:40]))


def test_the_recorded_answers_are_worth_comparing(released):
    for name in ("hermit", "top"):
        entities = [entity for answer in released.answers[name] for entity in answer["entities"]]
        assert {"genre-1", "father", "New York", "id-3"} <= {entity["value"] for entity in entities}
        assert {"from", "to"} <= {entity.get("role") for entity in entities}
    assert any(len(answer["frames"]) > 1 for answer in released.answers["hermit"])


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_the_same_answers(released, name):
    assert_same_answers(released.folder / name, released.answers[name])


def test_a_form_s_question_changes_no_answer(released):
    model = rasa_toplex.load(released.folder / "hermit")
    for message, old in zip(MESSAGES, released.answers["hermit"], strict=True):
        assert_holds(model.parse(**message, expect=["genre"]).to_dict(), old, message["text"][:40])


def test_a_model_loads_with_an_option_that_the_code_has_dropped(released, tmp_path):
    folder = shutil.copytree(released.folder / "hermit", tmp_path / "model")
    manifest = json.loads((folder / "model.json").read_bytes())
    manifest["options"]["long_gone"] = True
    manifest["options"]["ablation"]["gone_too"] = 3
    (folder / "model.json").write_text(json.dumps(manifest))
    assert_same_answers(folder, released.answers["hermit"])


def test_a_model_opens_without_the_training_packages(released):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'transformers', 'onnx', 'scipy']));"
        "import rasa_toplex; print(rasa_toplex.load(sys.argv[1]).parse('play some jazz').intent)"
    )
    command = [sys.executable, "-c", script, released.folder / "top"]
    assert subprocess.check_output(command, text=True).strip() == "play_music"


@pytest.mark.parametrize("name", ["hermit", "top"])
def test_a_model_can_be_finetuned(released, name, tmp_path):
    from rasa_toplex.training.train import train

    network, config = MODELS[name]
    options = read_options(network, config | {"epochs": 2, "encoder": "no/download-is-needed"})
    train(read_corpus([DATA]), options, tmp_path, start_from=released.folder / name)
    parse = rasa_toplex.load(tmp_path).parse("fly from Oslo to Lima").to_dict()
    assert parse["intent"]["name"] == "book_trip"
    assert [(e["value"], e["role"]) for e in parse["entities"]] == [
        ("Oslo", "from"),
        ("Lima", "to"),
    ]


@pytest.mark.parametrize("kind", ["sqlite", "redis"])
def test_a_store_is_read_followed_and_written(released, kind):
    store = rasa_toplex.open_store(released.stores[kind])

    def contents():
        return {name: [[e.text, e.value] for e in store.entries(name)] for name in store.counts()}

    assert store.counts() == {"city": 2, "contact": 3, "genre": 3000}
    assert contents() == released.stored[kind]

    model = rasa_toplex.load(released.folder / "top", lexicon_sources=[released.stores[kind]])
    matches = model.parse("call Mum in Tromsø or Atlantis").to_dict()["lexicon_matches"]
    assert {match["text"] for match in matches} == {"Mum", "Tromsø"}
    model.close()

    store.add("colour", ["teal"])
    assert contents() == {"colour": [["teal", None]], **released.stored[kind]}
