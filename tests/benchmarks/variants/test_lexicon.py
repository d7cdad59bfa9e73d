"""Which matches each variant gets, in training and afterwards."""

import random
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from rasa_toplex import load
from rasa_toplex.artifact.files import WEIGHTS
from rasa_toplex.benchmarks.variants.classifier import case_losses
from rasa_toplex.benchmarks.variants.disambiguation import CaseSampler, Disambiguation
from rasa_toplex.data.corpus import Corpus
from rasa_toplex.lexicon.entries import Match
from tests import toy


def matched(row):
    return {(m.entity, row.message.span_text(m.first, m.stop)) for m in row.message.matches}


def decided(model, text, **given):
    return {(m.entity, text[m.start : m.end]): m for m in model.parse(text, **given).matches}


@pytest.fixture(scope="module")
def generalised(train_tiny):
    corpus = toy.corpus()
    corpus.tables["genre"] = ["the", "to"]
    ablation = {"lexicon": "generalised", "loss": "margin", "span_splitting": True}
    return train_tiny("top", corpus, epochs=25, ablation=ablation)


@pytest.mark.parametrize("network", ["hermit", "top"])
def test_the_network_is_the_same_with_and_without_lexicon_features(train_tiny, network):
    folders = [train_tiny(network, epochs=2, ablation={"lexicon": it}) for it in ("listed", "none")]
    usual, without = (load_file(folder / WEIGHTS) for folder in folders)
    assert without.keys() < usual.keys()
    assert all(torch.equal(weight, usual[name]) for name, weight in without.items())
    assert [len(load(folder).parse("fly to Oslo").matches) for folder in folders] == [1, 0]


def test_a_training_row_is_not_matched_by_its_own_annotation(untrained, monkeypatch):
    trees = ["call [SL:contact Ana ]", "ring [SL:contact Ana ]", "call [SL:contact Bo ]", "hi Bo"]
    corpus = Corpus([toy.example(f"[IN:call {tree} ]") for tree in trees])
    trainer = untrained("top", corpus, lexicon="plain")
    monkeypatch.setattr(trainer.augmenter, "vary", lambda example: example)
    ana, bo = {("contact", "Ana")}, {("contact", "Bo")}
    assert list(map(matched, trainer.epoch_rows(None))) == [ana, ana, set(), bo]


def test_annotated_values_are_matched_in_training_and_in_parsing(untrained, train_tiny):
    sampler = untrained("hermit", lexicon="annotated").match_sampler()
    rows = [sampler.row() for _ in range(30)]
    assert any(match.origin == "annotated" for row in rows for match in row.message.matches)

    ablation = {"lexicon": "annotated", "self_attention": False, "shortcuts": False, "crf": False}
    model = load(train_tiny("hermit", epochs=20, ablation=ablation))
    (match,) = model.reader.message("call Ana", model.lexicon.view()).matches
    assert (match.entity, match.origin) == ("contact", "annotated")
    assert model.parse("call Ana").to_dict()["top"] == "[IN:call_contact call [SL:contact Ana ] ]"


def test_the_classifier_learns_every_match_and_judges_no_row_that_it_learnt(untrained, monkeypatch):
    learnt = []

    def fit(self, cases):
        """A classifier that keeps a match only in a text that it has never seen."""
        learnt.append({(case.message.text, *matched(case)) for case in cases})
        return {case.message.text for case in cases}

    def scores(self, seen, cases, sign=1.0):
        logits = [[-sign if case.message.text in seen else sign] for case in cases]
        return {"match_logits": torch.tensor(logits)}

    monkeypatch.setattr(Disambiguation, "_fit", fit)
    monkeypatch.setattr(Disambiguation, "_scores", scores)
    trainer = untrained("top", lexicon="markers")
    rows = [row.with_matches(row.true_matches()) for row in trainer.rows]
    disambiguation = Disambiguation(trainer)
    *folds, served = learnt
    assert served == set().union(*folds) >= {(r.message.text, m) for r in rows for m in matched(r)}
    assert list(map(matched, disambiguation.filtered(rows))) == list(map(matched, rows))

    monkeypatch.setattr(Disambiguation, "_scores", lambda *given: scores(*given, sign=-1.0))
    trainer.disambiguation = Disambiguation(trainer)
    monkeypatch.setattr(trainer.augmenter, "vary", lambda example: example)
    assert not any(map(matched, trainer.epoch_rows(None)))


def test_a_repeated_match_is_drawn_less_and_weighs_more(untrained):
    trainer = untrained("top", lexicon="markers")

    def case(tree):
        return trainer.row(toy.example(tree)).with_matches([Match("city", 1, 2)])

    common, rare = case("[IN:go fly to Oslo ]"), case("[IN:go see [SL:city Oslo ] ]")
    sampler = CaseSampler([common] * 2000 + [rare] * 3)
    drawn = sampler.draw(random.Random(0))
    assert drawn.count(rare) == 3
    assert drawn.count(common) < 300
    assert drawn.count(common) / sampler.share(common) == pytest.approx(2000, rel=0.2)


def test_the_classifiers_tags_lie_on_the_slots_despite_the_markers(untrained):
    trainer = untrained("top", lexicon="markers")
    row = trainer.row(toy.example("[IN:go fly to [SL:city Oslo ] ]"))
    ids, (first, stop) = trainer.inputs.entity_ids, row.message.subwords.spans[2]
    tags = torch.full((1, row.length + 2, len(ids), 3), -30.0)
    own = tags[0, first + 2 : stop + 2, ids["city"]]  # both markers are before it
    own[0, 0] = own[:, 1] = own[-1, 2] = 30
    scores = {"match_logits": torch.tensor([[-30.0]]), "tags": tags}
    on_to, on_oslo = ([row.with_matches([Match("city", at, at + 1)])] for at in (1, 2))
    assert case_losses(scores, on_to, ids).max() < 1e-6
    assert case_losses(scores, on_oslo, ids).min() > 1


def test_the_parser_sees_only_the_matches_that_the_classifier_keeps(generalised):
    model = load(generalised)
    assert decided(model, "call Ana")["contact", "Ana"].confidence > 0.5
    assert decided(model, "turn the lights off")["genre", "the"].confidence < 0.5
    assert model.parse("fly to Oslo").to_dict()["top"] == "[IN:book_trip fly to [SL:city Oslo ] ]"

    def scores(text, lexicon):
        return model.reader.read(model.reader.message(text, lexicon)).scores["labels"].tolist()

    view = model.lexicon.view()
    assert scores("turn the lights off", view) == scores("turn the lights off", None)
    assert scores("call Ana", view) != scores("call Ana", None)


def test_a_variant_opens_without_the_training_packages(generalised):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'transformers', 'onnx', 'scipy']));"
        "import rasa_toplex; print(len(rasa_toplex.load(sys.argv[1]).parse('call Ana').matches))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, generalised]).strip() == b"1"
