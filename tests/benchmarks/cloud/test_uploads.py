import json
from collections import Counter

import pytest

from rasa_toplex.benchmarks.cloud.uploads import clu_project, dialogflow_zip, luis_app
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.errors import DataError
from tests.benchmarks.cloud.rows import example
from tests.benchmarks.cloud.stand_ins.dialogflow import read_zip

FOLD_1 = "NLU-Evaluation-Data/CrossValidation/{}/*/CrossValidation/KFold_1/{}"
BUILDERS = [dialogflow_zip, lambda rows: luis_app(rows, "x"), lambda rows: clu_project(rows, "x")]


def published(shared_data, service, pattern):
    (path,) = shared_data.glob(FOLD_1.format(service, pattern))
    return path


@pytest.fixture
def fold_1(shared_data):
    return read_corpus([published(shared_data, "out4RasaReal", "merged/*.json")]).examples


def test_luis_rows_equal_the_published_export(shared_data, fold_1):
    def rows(app):
        # The published app hangs its types under made-up parents: Hier9::transport_type.
        return Counter(
            (
                row["text"],
                row["intent"],
                frozenset(
                    (label["entity"].split("::")[-1], label["startPos"], label["endPos"])
                    for label in row["entities"]
                ),
            )
            for row in app["utterances"]
        )

    def names(items):
        return {item["name"] for item in items}

    theirs = json.loads(published(shared_data, "out4LuisReal", "merged/*.json").read_bytes())
    ours = luis_app(fold_1, "x")
    assert rows(ours) == rows(theirs)
    assert names(ours["intents"]) == names(theirs["intents"]) | {"None"}
    assert names(ours["entities"]) == {name for e in theirs["entities"] for name in e["children"]}


def test_dialogflow_files_equal_the_published_export(shared_data, fold_1):
    def phrases(said):
        # A published phrase that opens with an entity has an empty piece before it.
        pieces = ([piece for piece in phrase["data"] if piece["text"]] for phrase in said)
        return Counter(json.dumps(each, sort_keys=True) for each in pieces)

    def parameters(intent):
        listed = intent["responses"][0]["parameters"]
        return {(each["name"], each["dataType"], each["value"]) for each in listed}

    # The published ZIP has an older layout, with phrases and values inside their owner's file.
    theirs = read_zip(published(shared_data, "out4ApiaiReal", "*.zip").read_bytes())
    theirs = {name.removeprefix("merged/"): content for name, content in theirs.items()}
    ours = read_zip(dialogflow_zip(fold_1))
    assert {name for name in ours if not name.endswith("_en.json")} == {*theirs, "package.json"}
    unequal = Counter()
    for name, content in theirs.items():
        if name.startswith("intents/"):
            said = ours[name.replace(".json", "_usersays_en.json")]
            assert len(said) == len(content["userSays"])
            unequal += phrases(content["userSays"]) - phrases(said)
            assert parameters(ours[name]) == parameters(content)
        elif name.startswith("entities/"):
            entries = ours[name.replace(".json", "_entries_en.json")]
            # It lists only some of the values that its own phrases label.
            assert {e["value"] for e in entries} >= {e["value"] for e in content["entries"]}
    # And twice it puts a label inside a word, where the other published exports do not.
    assert sorted([piece["text"] for piece in json.loads(each)] for each in unequal) == [
        ["pl", "a", "y podcast a"],
        ["what is open ", "la", "te in la"],
    ]


def test_azure_offsets_count_utf16_units():
    rows = [example("play", "😀 play [🎸 rock](genre)")]
    (luis,) = luis_app(rows, "x")["utterances"][0]["entities"]
    (clu,) = clu_project(rows, "x")["assets"]["utterances"][0]["entities"]
    assert (luis["startPos"], luis["endPos"]) == (8, 14)
    assert (clu["offset"], clu["length"]) == (8, 7)


@pytest.mark.parametrize("build", BUILDERS, ids=["dialogflow", "luis", "clu"])
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([example("faq/hours?", "when")], "faq/hours"),
        ([example("x" * 101, "hi")], "shorten"),
        ([example("greet", "hi " * 300)], "longer than"),
        ([example(f"intent_{n}", "hi") for n in range(2001)], "the data has 2,00"),
    ],
)
def test_data_past_a_limit_is_refused_before_the_upload(build, rows, message):
    with pytest.raises(DataError, match=message):
        build(rows)


def test_luis_refuses_a_name_shared_by_an_intent_and_an_entity():
    with pytest.raises(DataError, match="'city'"):
        luis_app([example("city", "[Oslo](city)")], "x")


def test_dialogflow_refuses_a_name_whose_file_is_anothers():
    with pytest.raises(DataError, match="greet_usersays_en"):
        dialogflow_zip([example("greet", "hi"), example("greet_usersays_en", "ho")])
