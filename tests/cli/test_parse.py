import io
import json
import subprocess
import sys

from click.testing import CliRunner
from rich.console import Console

from rasa_toplex.cli.drawing import draw_parse
from rasa_toplex.cli.main import app
from rasa_toplex.data.parse import MatchDecision, Parse, Ranked, Repair
from rasa_toplex.data.tree import INTENT, SLOT, Candidate, Node
from rasa_toplex.errors import ToplexError
from rasa_toplex.runtime.model import Model


def run(*arguments, typed=None):
    return CliRunner().invoke(app, ["parse", *map(str, arguments)], input=typed)


def drawn(parse):
    console = Console(file=io.StringIO(), width=120, color_system=None)
    console.print(draw_parse(parse))
    return [line.rstrip() for line in console.file.getvalue().splitlines()]


def test_it_draws_what_the_model_finds(top_folder):
    output = run(top_folder, "directions to Ana's house").stdout

    assert "└── IN:get_directions" in output
    assert '            └── SL:contact  "Ana"' in output


def test_the_drawing_has_the_tree_the_ranking_and_the_matches():
    slot = Node(SLOT, "city", 13, 16, role="to", value="New York", confidence=0.75, listed=True)
    parse = Parse(
        "nice, fly to NYC",
        (Ranked("book_trip", 0.9), Ranked("greet", 0.1)),
        (Node(INTENT, "book_trip", 0, 16, (slot,), confidence=0.9),),
        (MatchDecision("city", 0, 4, 0.1, False), MatchDecision("city", 13, 16, 0.8, True)),
    )

    assert drawn(parse) == [
        "nice, fly to NYC",
        '└── IN:book_trip  "nice, fly to NYC"  0.90',
        '    └── SL:city  "NYC" = New York  0.75, role to, listed',
        "",
        "Intent     Confidence",
        "book_trip  0.900       ##################",
        "greet      0.100       ##",
        "",
        "Lexicon match  Entity  Confidence",
        "nice           city    0.100       not used",
        "NYC            city    0.800       used",
    ]


def test_the_drawing_has_faq_keys_repairs_corrections_and_candidates():
    sure = Node(SLOT, "product", 0, 5, value="K-1", listed=True, corrected=True)
    near = (Candidate("red mug", "M-1", 0.8), Candidate("red rug", "red rug", 0.75))
    unsure = Node(SLOT, "product", 6, 13, candidates=near)
    parse = Parse(
        "ketle red nug prise",
        (Ranked("faq", 1.0),),
        (Node(INTENT, "faq", 0, 19, (sure, unsure), response_key="faq/price"),),
        (MatchDecision("product", 0, 5, 0.9, True, "near", 0.83, "kettle"),),
        responses=(Ranked("faq/price", 0.5),),
        repairs=(Repair(14, 19, "price"),),
    )

    assert [line for line in drawn(parse) if line][1:] == [
        '└── IN:faq/price  "ketle red nug prise"  1.00',
        '    ├── SL:product  "ketle" = K-1  1.00, listed, corrected',
        '    └── SL:product  "red nug"  1.00',
        '        ├── candidate "red mug" = M-1  0.80',
        '        └── candidate "red rug"  0.75',
        "Intent  Confidence",
        "faq     1.000       ####################",
        "Response   Confidence",
        "faq/price  0.500       ##########",
        "Repaired  Read as",
        "prise     price",
        "Lexicon match  Entity   Confidence",
        'ketle          product  0.900       used  near "kettle", 0.83',
    ]


def test_a_text_that_is_not_parsed_says_why(hermit_folder):
    assert "Not parsed (too_long)" in run(hermit_folder, "a " * 1500).stdout


def test_expect_names_the_types_that_were_asked_for(hermit_folder, monkeypatch):
    asked, parse = [], Model.parse
    monkeypatch.setattr(
        Model, "parse", lambda *given, expect: asked.append(expect) or parse(*given)
    )

    run(hermit_folder, "Qwin", "--expect", "city", "--expect", "contact")

    assert asked == [("city", "contact")]
    assert "Did you mean 'city'?" in str(run(hermit_folder, "Qwin", "--expect", "cty").exception)


def test_markup_and_control_characters_stay_text():
    text, shown = "[/b] :cat: \x1b[2J\u202e", r"[/b] :cat: \x1b[2J\u202e"
    slot = Node(SLOT, text, 0, len(text), role=text, value=f"{text}!")
    nodes = (Node(INTENT, text, 0, len(text), (slot,)),)
    matches = (MatchDecision(text, 0, len(text), 1.0, True),)

    output = "\n".join(drawn(Parse(text, (Ranked(text, 1.0),), nodes, matches)))

    assert "\x1b" not in output and "\u202e" not in output
    assert output.count(shown) >= 9


def test_each_line_of_input_gets_a_line_of_json(hermit_folder):
    typed = "hello\r\n\r\nfly to Zürich".encode("utf-8-sig")

    lines = run(hermit_folder, "--json", typed=typed).stdout.splitlines()

    parses = [json.loads(line) for line in lines]
    assert [parse["text"] for parse in parses] == ["hello", "", "fly to Zürich"]
    assert [parse["intent"]["name"] for parse in parses[:2]] == ["greet", "nlu_fallback"]


def test_an_empty_text_is_not_a_call_to_read_standard_input(hermit_folder):
    assert json.loads(run(hermit_folder, "", "--json", typed="hello").stdout)["text"] == ""


def test_input_that_is_not_utf8_names_its_line(hermit_folder):
    fault = run(hermit_folder, typed=b"hello\ncaf\xe9\n").exception

    assert isinstance(fault, ToplexError) and "Line 2" in str(fault)


def test_a_missing_model_is_named(tmp_path):
    fault = run(tmp_path / "absent", "hello").exception

    assert isinstance(fault, ToplexError) and "absent" in str(fault)


def test_it_imports_nothing_slow(hermit_folder):
    program = "from rasa_toplex.cli.main import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", program, "parse", hermit_folder, "hello"]

    ended = subprocess.run(command, capture_output=True, text=True, check=True)

    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    slow = {"aiohttp", "jinja2", "matplotlib", "rasa", "redis", "scipy", "torch", "transformers"}
    assert "onnxruntime" in imported and not imported & slow
