import re

import pytest
from click.testing import CliRunner

from rasa_toplex.cli.main import app
from rasa_toplex.runtime.model import Model

DATA = """\
nlu:
- intent: lights_off
  examples: |
    - turn the lights off
    - turn all the lights off [/b]
- intent: book_trip
  examples: |
    - fly to [Oslo](city)
"""


@pytest.fixture
def explain(hermit_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "nlu.yml").write_text(DATA)

    def run(text, *data):
        result = CliRunner().invoke(app, ["explain", str(hermit_folder), text, *data])
        assert result.exception is None
        return result.stdout

    return run


def nearest(output):
    return re.findall(r'^\d\.\d{3}  (\S+)  "(.*)"\n +(.*)$', output, re.MULTILINE)


def test_the_nearest_examples_come_with_their_file_and_line(explain):
    assert nearest(explain("turn the lights off", "nlu.yml")) == [
        ("lights_off", "turn the lights off", "nlu.yml, line 4"),
        ("lights_off", "turn all the lights off [/b]", "nlu.yml, line 5 (not trained)"),
        ("book_trip", "fly to Oslo", "nlu.yml, line 8"),
    ]


def test_a_live_example_explains_the_answer_that_it_caused(explain, tmp_path, monkeypatch):
    (tmp_path / "live.yml").write_text("nlu:\n- intent: faq/cost\n  examples: |\n    - zzz price\n")
    monkeypatch.setenv("TOPLEX_EXAMPLE_SOURCES", "live.yml")

    output = explain("zzz price")

    [(intent, text, place)] = nearest(output)
    assert (intent, text) == ("faq/cost", "zzz price")
    assert place.endswith("live.yml, line 4 (live)") and "faq/cost, from" in output


def test_it_names_the_word_that_decided_the_repairs_and_the_matches(explain):
    assert re.search(r"Without .*play_music.*\nplay ", explain("play it"))

    output = explain("dirrections to Lima")
    assert re.search(r"Read as *\ndirrections +directions", output)
    assert re.search(r"\nLima +city", output) and "Name the training data" in output


def test_an_empty_text_has_nothing_to_explain(explain):
    assert "Not parsed (empty)" in explain(" ", "nlu.yml")


def test_of_large_data_only_a_part_is_embedded(explain, tmp_path, monkeypatch):
    lines = "".join(f"    - filler {number}\n" for number in range(3000))
    (tmp_path / "more.yml").write_text(
        f"nlu:\n- intent: odd\n  examples: |\n{lines}    - fly to Lima now\n"
    )
    sizes, embed = [], Model.embed
    monkeypatch.setattr(
        Model, "embed", lambda self, texts: sizes.append(len(texts)) or embed(self, texts)
    )

    texts = [text for _, text, _ in nearest(explain("fly to Lima now", "nlu.yml", "more.yml"))]

    assert texts[0] == "fly to Lima now" and "fly to Oslo" in texts
    assert sum(sizes) <= 1001
