"""From a trainer to the artifact: the graph, the example index and what the data says of itself."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from rasa_toplex.artifact.contents import Artifact
from rasa_toplex.artifact.files import NETWORK
from rasa_toplex.artifact.manifest import Manifest
from rasa_toplex.data.corpus import Corpus, Example
from rasa_toplex.data.tree import leaf_slots
from rasa_toplex.features.answers import ASIDES, answer_shapes, value_share
from rasa_toplex.intents.negation import rejection_before
from rasa_toplex.intents.ranking import intent_names
from rasa_toplex.intents.traits import COURTESIES, IntentTraits, Sample, find_traits
from rasa_toplex.runtime.reader import Reader
from rasa_toplex.runtime.session import OnnxSession
from rasa_toplex.runtime.teaching import response_keys
from rasa_toplex.training import encoders
from rasa_toplex.training.anchoring import name_as_text
from rasa_toplex.training.exporting import export_network
from rasa_toplex.training.indexing import build_index, weights_of_ngrams
from rasa_toplex.training.rows import Row
from rasa_toplex.training.trainer import Trainer


def traits_of(trainer: Trainer) -> IntentTraits:
    """Before any step, since training draws every sentence toward some intent."""

    def sample(texts: Sequence[str]) -> Sample:
        rows = [trainer.row(Example.flat(text, "")) for text in texts]
        return Sample(texts, trainer.anchors_of(rows, trainer.anchors).cpu().numpy())

    samples = {
        label: sample([*(row.example.text for row in rows), name_as_text(label) or "?"])._replace(
            value_share=fmean(value_share(row.example) for row in rows)
        )
        for (label, *others), rows in trainer.samples.items()
        if not others
    }
    return find_traits(samples, sample(COURTESIES).vectors) if samples else IntentTraits()


def assemble(
    trainer: Trainer,
    rows: Sequence[Row],
    corpus: Corpus,
    traits: IntentTraits,
    earlier: Artifact | None,
) -> Artifact:
    with TemporaryDirectory(prefix="toplex-") as scratch:
        graph, precision = export_network(trainer, Path(scratch))
        graphs = {NETWORK: graph, **trainer.other_graphs(Path(scratch))}
    examples, encoder = [row.example for row in rows], trainer.encoder
    # The same data must give the same model, and no two assistants the same digests.
    salt = blake2b(ascii([each.text for each in examples]).encode(), digest_size=16).digest()
    manifest = Manifest(
        trainer.options,
        trainer.label_space,
        intent_names(corpus.examples, earlier.manifest.intent_names if earlier else {}),
        encoder.name,
        encoders.describe_transformer(encoder.transformer),
        encoder.max_subwords,
        precision,
        salt=salt,
        responses={key: corpus.responses.get(key, []) for key in sorted(response_keys(examples))},
        traits=traits,
        answers=answer_shapes(examples),
        rejectable=_rejectable(examples),
    )
    artifact = Artifact(
        manifest,
        graphs,
        trainer.network.decoder_arrays(),
        encoder.vocabulary,
        trainer.inputs.speller.wordlist,
        trainer.lexicon.stored(),
        weights={name: it.half().numpy() for name, it in trainer.network.state_dict().items()},
    )
    ngram_weights = weights_of_ngrams(rows)
    reader = Reader(artifact, OnnxSession(graph, threads=1), ngram_weights)
    index, calibration = build_index(trainer, rows, reader, ngram_weights, salt)
    manifest = replace(manifest, calibration=calibration)
    return replace(artifact, manifest=manifest, index=index, asides=reader.embed(ASIDES).vectors)


def _rejectable(examples: Sequence[Example]) -> tuple[str, ...]:
    """The entity types that the data never annotates after a "not", unless with a role."""
    slots = [(each.text, slot) for each in examples for slot in leaf_slots(each.nodes)]
    kept = {
        s.label
        for text, s in slots
        if s.role is None and rejection_before(text, s.start) is not None
    }
    return tuple(sorted({slot.label for _, slot in slots} - kept))
