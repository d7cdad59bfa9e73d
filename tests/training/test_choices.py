"""What training chooses from the data: the encoder, the schedule and the extra rows."""

import random

import pytest
from rasa_toplex.training.mark_rows import MarkTeacher, TrainingMatcher

from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.tree import SLOT, Node
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.options import Options
from rasa_toplex.training import encoders
from rasa_toplex.training.augment import Augmenter
from rasa_toplex.training.edits import joined, leaf_slots, with_ending, with_values
from rasa_toplex.training.rows import Row
from rasa_toplex.training.schedule import choose_schedule
from tests import toy

ENGLISH = [example.text for example in toy.corpus().examples]


@pytest.fixture(scope="module")
def vocabulary(tiny_encoder):
    return encoders.load_encoder(str(tiny_encoder)).vocabulary


@pytest.mark.parametrize(
    ("texts", "english"),
    [
        (ENGLISH, True),
        (["hi", "thx", "ok", "bye", "yes", "no", "help me", "pls help"], True),
        ([*ENGLISH, "my vpn dosnt wrk", "adios"], True),
        (["hola", "gracias", "adiós", "sí", "no", "ayuda"], False),
        (["je veux une table pour deux", "quel temps fait-il demain", "merci beaucoup"], False),
        (["wat is het weer in de stad", "ik wil een pizza", "hoe laat is het"], False),
        (["你好", "明天天气"], False),
        ([*ENGLISH, "schalte das Licht aus", "ruf meine Mutter an", "выключи свет дома"], False),
    ],
)
def test_auto_takes_the_english_encoder_for_english_alone(texts, english):
    chosen = encoders.choose_encoder([Example.flat(text, "any") for text in texts], Options())
    assert chosen == (encoders.ENGLISH if english else encoders.MULTILINGUAL)["fast"]


def test_foreign_names_do_not_make_data_foreign():
    example = Example.flat("fly to Ürümqi Diwopu Jichang", "fly", [Node(SLOT, "city", 7, 28)])
    assert encoders.choose_encoder([example] * 5, Options()) == encoders.ENGLISH["fast"]


def test_the_schedule_follows_the_data_the_preset_and_the_user(caplog):
    def epochs(examples, fraction=1.0, **options):
        return choose_schedule(examples, Options(**options), 384, fraction).epochs

    assert epochs(100) > epochs(1000) > epochs(30_000) >= 3
    assert epochs(1000, preset="accurate") > epochs(1000) > epochs(1000, fraction=0.2)
    assert epochs(1000, epochs=7, preset="accurate") == 7
    assert not caplog.text
    assert epochs(1000, epochs=100) == 100
    assert "left over from DIET" in caplog.text


def test_edits_keep_the_tree_true():
    example = toy.example("[IN:go to [SL:place [IN:home [SL:who Bo]'s ] ] on [SL:day Monday ] ]")
    who, day = leaf_slots(example.nodes)
    example = with_ending(with_values(example, {who: "Aunt Li", day: "Fri"}), "?")
    example = joined(example, " and ", toy.example("[IN:play [SL:genre jazz ] ]"))
    assert write_brackets(example.text, example.nodes) == (
        "[IN:go to [SL:place [IN:home [SL:who Aunt Li ] 's ] ] on [SL:day Fri ] ? ] "
        "and [IN:play [SL:genre jazz ] ]"
    )


def test_an_example_never_sees_a_match_that_only_it_annotates(vocabulary):
    trees = [
        "[IN:a call [SL:who Ana ] ]",
        "[IN:a ring [SL:who Ana ] ]",
        "[IN:a call [SL:who Bo ] ]",
    ]
    examples = [toy.example(tree) for tree in trees]
    rows = [Row.of(example, vocabulary) for example in examples]
    matcher = TrainingMatcher(rows, TrainedLexicon.build(Corpus(examples), Options()))
    found = [[match.listed for match in matcher.matches(row, annotated=True)] for row in rows]
    assert found == [[False], [False], []]


def test_marks_are_taught_with_new_values_and_with_decoys(vocabulary):
    corpus, rng = toy.corpus(), random.Random(0)
    teacher = MarkTeacher(
        [Row.of(example, vocabulary) for example in corpus.examples],
        TrainedLexicon.build(corpus, Options()),
        vocabulary,
        Augmenter(corpus.examples, False, rng),
        False,
        rng,
    )
    rows = [teacher.row() for _ in range(300)]
    verdicts = [held for row in rows for held in row.holding()]
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8
    assert any("zürich" in row.example.text.lower() for row in rows)
    assert len({row.example.text for row in rows}) > 3 * len(corpus.examples)
