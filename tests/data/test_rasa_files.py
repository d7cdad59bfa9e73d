import json
from pathlib import Path

import pytest

from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.reading import read_corpus
from rasa_toplex.errors import DataError

GREET = "nlu:\n- intent: greet\n  examples: |\n    - hi\n"


def pairs(corpus):
    return [(example.intent, example.text) for example in corpus.examples]


def test_every_kind_of_block(save, caplog):
    path = save(
        "nlu.yml",
        """
        version: "3.1"
        nlu:
        - intent: no
          examples: |
            - to [NYC](city:New York)

            # - switched off
            -
            - 007
        - intent: go
          examples:
          - text: |
              home
            metadata:
              tree: "[IN:go [SL:place [IN:home home ] ] ]"
        - synonym: 1.10
          examples: |
            - latest
        - lookup: answer
          examples: |
            - No
            - on
        - regex: zip
          examples: |
            - \\d{5}
        """,
    )
    corpus = read_corpus([path])
    assert [write_brackets(example.text, example.nodes) for example in corpus.examples] == [
        "[IN:no to [SL:city NYC ] ]",
        "[IN:no 007 ]",
        "[IN:go [SL:place [IN:home home ] ] ]",
    ]
    assert [example.origin for example in corpus.examples] == [
        f"{path}, line {line}" for line in (5, 9, 12)
    ]
    assert corpus.synonyms == {"NYC": "New York", "latest": "1.10"}
    assert (corpus.tables, list(corpus.patterns)) == ({"answer": ["No", "on"]}, ["zip"])
    assert {type(name) for name in (*corpus.tables, *corpus.synonyms.values())} == {str}
    assert not caplog.records


def test_a_project_folder_gives_its_nlu_data_alone(save, tmp_path, caplog):
    table = "- lookup: city\n  examples: |\n    - Oslo\n"
    save("data/a.yml", GREET + table)
    save("data/more/b.YAML", f"{GREET}- intent: bye\n  examples: |\n    - hi\n{table}    - Rome")
    save("data/comments.yml", "# nlu:\n# - intent: later\n")
    save("data/stories.yml", "stories:\n- story: s\n  steps:\n  - intent: greet\n")
    save("data/lookups/city.txt", "Paris\nJackie O\nLyon\n")
    save("data/lookups/city.tsv", "text\tvalue\nNYC\tNew York\n")
    save("domain.yml", "intents: [greet]\nresponses: {}\n")
    save("config.yml", "pipeline:\n- name: rasa_toplex.HermitTagger\n")
    save("endpoints.yml", "nlu:\n  url: http://localhost:5006\n")
    save("results/report.json", "{}")
    save(".rasa/old.yml", GREET.replace("hi", "hidden"))
    (tmp_path / "data/loop").symlink_to(tmp_path)
    corpus = read_corpus([tmp_path, tmp_path / "data/comments.yml"])
    assert pairs(corpus) == [("greet", "hi"), ("bye", "hi")]
    assert corpus.tables == {"city": ["Oslo", "Rome"]}
    assert all(record.levelname == "INFO" for record in caplog.records)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.yml", "# nothing\n"), ("a.yml", "nlu:\n"), ("a.json", ""), ("a.tsv", ""), ("a.txt", "")],
)
def test_no_examples_at_all_is_an_error(read, name, text):
    with pytest.raises(DataError, match=f"no examples in .*{name}"):
        read(name, text)


def test_an_absent_file_and_an_unknown_suffix_are_errors(read, tmp_path):
    with pytest.raises(DataError, match="no file or folder"):
        read_corpus([tmp_path / "absent"])
    with pytest.raises(DataError, match="does not say a format"):
        read("nlu.md", "## intent:greet")


def test_a_line_that_rasa_skips_is_reported(read, caplog):
    assert pairs(read("a.yml", GREET + "    hello\n")) == [("greet", "hi")]
    assert "a.yml, line 5: 'hello' is skipped" in caplog.text


def test_a_file_that_forgot_its_nlu_key_is_reported(save, tmp_path, caplog):
    save("a.yml", GREET)
    save("b.yml", "- intent: bye\n  examples: |\n    - bye\n")
    assert len(read_corpus([tmp_path]).examples) == 1
    assert "b.yml has no 'nlu:'" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GREET + "    - [x]{entity: a}\n", r"line 5, in '\[x\]{entity: a}': .* is not JSON"),
        (GREET + "- intnet: a\n", "line 5: an item under 'nlu:' starts with"),
        (GREET + "- intent:\n", "line 5: this intent needs a name"),
        (GREET + "- intent: a\n  example: x\n", "line 5: .* Did you mean 'examples'"),
        (GREET + "- intent: a\n  examples:\n  - text: x\n    tree: x\n", "line 7: .*'metadata:'"),
        (GREET.replace("greet", "a/b/c"), "line 4, in 'hi': Rasa takes no intent"),
        ("nlu:\n  intent: a\n", "line 2: 'nlu:' must hold a list"),
        (
            "nlu:\n- intent: a\n  examples:\n  - text: x\n    metadata:\n      tree: [IN:a x ]\n",
            "line 4, in 'x': metadata.tree must be text in quotes",
        ),
    ],
)
def test_a_yaml_fault_names_its_line(read, text, message):
    with pytest.raises(DataError, match=f"a.yml, {message}"):
        read("a.yml", text)


def test_json(read, save, caplog):
    city = {"start": 3, "end": 6, "entity": "city", "value": "New York", "role": "to"}
    tree = {"example": {"tree": "[DA:ask [IN:go home ] ]"}}
    data = {
        "common_examples": [
            {"text": "to NYC", "intent": "go", "entities": [city]},
            {"text": "to NYC", "intent": "go", "entities": [city]},
            {"text": "home", "intent": "go", "metadata": tree},
            {"text": "unlabelled"},
        ],
        "entity_synonyms": [{"value": "Oslo", "synonyms": ["Christiania"]}],
        "regex_features": [{"name": "zip", "pattern": "[0-9]+"}],
        "lookup_tables": [
            {"name": "city", "elements": ["Oslo"]},
            {"name": "city", "elements": str(save("cities.txt", "Rome\n"))},
        ],
    }
    corpus = read("a.json", json.dumps({"rasa_nlu_data": data}))
    first, second = corpus.examples
    (slot,) = first.nodes[0].children
    assert (slot.role, slot.value, second.nodes[0].label) == ("to", "New York", "ask")
    assert corpus.synonyms == {"Christiania": "Oslo"}
    assert (corpus.tables, list(corpus.patterns)) == ({"city": ["Oslo", "Rome"]}, ["zip"])
    assert "no intent are skipped" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"rasa_nlu_data": {\n,}}', "line 2, column 1: this is not valid JSON"),
        pytest.param("[" * 200_000, "nested too deeply", id="deep"),
        ('{"utterances": []}', "not Rasa NLU data"),
        ('{"rasa_nlu_data": {"common_examples": 1}}', "must be a list"),
        ('{"rasa_nlu_data": {"common_examples": [{"intent": "a"}]}}', "item 1 .* no 'text'"),
    ],
)
def test_a_json_fault_names_its_place(read, text, message):
    with pytest.raises(DataError, match=message):
        read("a.json", text)


def test_the_manuals_example_is_read(read):
    page = (Path(__file__).parents[2] / "docs/training-data.md").read_text(encoding="utf-8")
    corpus = read("a.yml", page.split("```yaml\n")[1].split("```")[0])
    assert [len(example.nodes) for example in corpus.examples] == [1, 2]


def test_the_responses_of_retrieval_intents_come_from_data_and_domain(save, tmp_path, caplog):
    save("nlu.yml", GREET + "responses:\n  utter_faq/cost:\n  - text: '5'\n")
    domain = """
        responses:
          utter_greet:
          - text: Hi
          utter_faq/hours:
          - buttons: [{title: Yes, payload: /affirm}]
            custom: {days: 5, open: true, code: 007}
    """
    save("domain.yml", domain)
    assert read_corpus([tmp_path]).responses == {
        "faq/cost": [{"text": "5"}],
        "faq/hours": [
            {
                "buttons": [{"title": "Yes", "payload": "/affirm"}],
                "custom": {"days": 5, "open": True, "code": "007"},
            }
        ],
    }
    assert not caplog.records


def test_a_payload_is_not_learnt_but_a_chat_command_is(read):
    lines = ['/inform{"city": "Oslo"}', "/inform", "/inform@0.9", "/tell", "/ or not"]
    block = "nlu:\n- intent: inform\n  examples: |\n" + "".join(f"    - {it}\n" for it in lines)
    assert pairs(read("a.yml", block)) == [("inform", "/tell"), ("inform", "/ or not")]
