"""What training chooses from the data: the encoder, the schedule and the extra rows."""

import random
from functools import partial

import pytest

from rasa_toplex.data.corpus import Example
from rasa_toplex.data.formats.brackets import write_brackets
from rasa_toplex.data.tree import SLOT, Node, leaf_slots
from rasa_toplex.features.spelling import Speller, Wordlist
from rasa_toplex.lexicon.trained import TrainedLexicon
from rasa_toplex.options import Options
from rasa_toplex.training import encoders
from rasa_toplex.training.augment import Augmenter, Joiner
from rasa_toplex.training.edits import joined, with_ending, with_values
from rasa_toplex.training.match_sampler import MatchSampler
from rasa_toplex.training.rows import Row
from rasa_toplex.training.schedule import choose_schedule
from rasa_toplex.training.values import ValueMaker
from tests import toy

ENGLISH = [example.text for example in toy.corpus().examples]


@pytest.fixture(scope="module")
def parts(tiny_encoder):
    """The toy corpus's rows, what makes a row, and what makes values and copies."""
    examples, rng = toy.corpus().examples, random.Random(0)
    vocabulary = encoders.load_encoder(str(tiny_encoder), examples).vocabulary
    make_row = partial(Row.of, vocabulary=vocabulary, speller=Speller(Wordlist(), vocabulary))
    rows = list(map(make_row, examples))
    maker = ValueMaker(rows, vocabulary, rng)
    return rows, make_row, maker, Augmenter(examples, maker, rng)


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


def test_bolder_steps_change_only_large_data():
    def rate(examples, bold):
        return choose_schedule(examples, Options(), 384, 1.0, bold).encoder_rate

    assert rate(10_000, True) > rate(400, True) == rate(400, False) == rate(10_000, False)


def test_edits_keep_the_tree_true():
    example = toy.example("[IN:go to [SL:place [IN:home [SL:who Bo]'s ] ] on [SL:day Monday ] ]")
    who, day = leaf_slots(example.nodes)
    example = with_ending(with_values(example, {who: "Aunt Li", day: "Fri"}), "?")
    example = joined(example, " and ", toy.example("[IN:play [SL:genre jazz ] ]"))
    assert write_brackets(example.text, example.nodes) == (
        "[IN:go to [SL:place [IN:home [SL:who Aunt Li ] 's ] ] on [SL:day Fri ] ? ] "
        "and [IN:play [SL:genre jazz ] ]"
    )


def test_matches_are_taught_with_new_values_and_with_negatives(parts):
    rows, make_row, maker, augmenter = parts
    lexicon = TrainedLexicon.build(toy.corpus(), Options())
    sampler = MatchSampler(rows, lexicon, make_row, augmenter, maker, random.Random(0))
    sampled = [sampler.row() for _ in range(600)]
    verdicts = [held for row in sampled for held in row.holding()]
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8
    assert {match.kind for row in sampled for match in row.message.matches} == {"exact", "near"}
    assert any(
        "reading" in row.example.text.lower() or "zürich" in row.example.text.lower()
        for row in sampled
    )
    assert len({row.example.text for row in sampled}) > 3 * len(rows)


def test_english_is_joined_in_english_though_it_lacks_the_word_the(parts):
    *_, augmenter = parts
    examples = [Example.flat(text, "any") for text in ["i want a pizza", "i need a taxi"] * 50]

    def joints(english):
        joiner = Joiner(examples, english, augmenter, random.Random(0))
        return {e.text[e.nodes[0].end : e.nodes[1].start].strip() for e, _ in joiner.sentences()}

    assert joints(english=True).isdisjoint({"i", "a"})
    assert joints(english=False) >= {"i", "a"}
