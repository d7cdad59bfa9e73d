"""The experiments: which systems meet which data, and which figures tell the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rasa_toplex.benchmarks import lexicon_trials, live_trials, trials
from rasa_toplex.benchmarks.datasets import HINT3_BOTS, HURIC_FOLDS, NLUBM_FOLDS, Split
from rasa_toplex.benchmarks.recorded import RECORDED
from rasa_toplex.benchmarks.systems import DIET, OURS
from rasa_toplex.benchmarks.trials import Trial
from rasa_toplex.benchmarks.variants import steps

COSTS = ("train_seconds", "median_ms", "train_memory_mb", "parse_memory_mb", "size_mb")
_BOTH = ("hermit", "top")
_HINT3 = tuple(f"hint3-{bot}" for bot in HINT3_BOTS)
_SLOTS = ("date", "time", "people", "first_name", "last_name")
_TREES = ("exact_match", "bracket_f1", "tree_labelled_f1", "tree_validity")
_NLUBM = ("intent_f1", "entity_overlap_f1", "combined_f1", "entity_f1", "calibration_error")


@dataclass(frozen=True)
class Part:
    """One table of the report."""

    name: str
    title: str
    data: tuple[str, ...]
    systems: tuple[str, ...]
    columns: tuple[str, ...]  # the first is the one that trials are compared by
    note: str
    folds: Sequence[int] = ()
    trials: Callable[[Split], list[Trial]] = trials.whole
    variants: tuple[str, ...] = ()  # further systems, for --variants
    pooled: bool = False  # also show each trial's mean over the data sets
    any_data: bool = False  # also runs on any other data set, and on the user's own


_nlubm = Part(
    "nlubm",
    "NLU-BM",
    ("nlubm",),
    ("hermit", "rasa-light"),
    (*_NLUBM, *COSTS),
    "Micro scores for each fold, then their mean and deviation. By the paper's rule an entity is "
    "a hit if its type is right and it shares a token with the true span. Settings were chosen "
    "on a fixed tenth of fold 1's training rows.",
    NLUBM_FOLDS,
)
_new_values = Part(
    "new-values",
    "New values and common words on TOP",
    ("top",),
    ("top",),
    ("exact_match", "change", "bracket_f1"),
    "In each changed row one value gives way to one that training never saw. The change is "
    "counted from the same rows without the new values, or without the common words.",
    trials=lexicon_trials.new_values,
    variants=("top-no-lexicon", "top-plain", "top-markers", "top-generalised"),
)
_small = Part(
    "small",
    "Small assistants",
    ("financial-demo", "helpdesk", "xsid-de", "xsid-zh", "xsid-ar"),
    (*_BOTH, DIET),
    ("intent_accuracy", "entity_f1", "intent_errors", "entity_errors", "calibration_error", *COSTS),
    "The assistants are split 70/30; xSID trains on its validation rows. Errors are 100 less the "
    "score, as a share of default DIET's on the same rows. Pooling weighs each set equally.",
    variants=("hermit-no-lexicon", "top-no-lexicon"),
    pooled=True,
)

EXPERIMENTS: dict[str, tuple[Part, ...]] = {
    "nlubm": (replace(_nlubm, variants=("hermit-no-lexicon", "top", "top-no-lexicon")),),
    "ablations": (
        replace(
            _nlubm,
            name="ablations",
            title="HERMIT's ablations on NLU-BM",
            systems=tuple(name for name in OURS if name == "hermit" or "hermit-no-" in name),
            note="sa is self-attention and cn the shortcut connections. " + _nlubm.note,
        ),
    ),
    "top": (
        Part(
            "top",
            "TOP",
            ("top",),
            ("top",),
            (*_TREES, *COSTS),
            "Trees that hold an UNSUPPORTED intent are dropped, as in the papers.",
            variants=tuple(name for name in OURS if name.startswith("top-")),
        ),
        _new_values,
        Part(
            "steps",
            "The TOP paper's method, step by step",
            ("top",),
            (),
            ("exact_match", "bracket_f1", *steps.MATCH_COLUMNS, "train_seconds", "median_ms"),
            "The lexicon is the training rows' values. An oracle is an upper bound, not a parser: "
            "the gold trees remove its wrong matches.",
            trials=steps.with_matches,
            variants=(*_new_values.variants, *steps.ORACLES),
        ),
    ),
    "topv2": (
        Part(
            "topv2",
            "TOPv2 at 25 samples a label",
            ("topv2-reminder", "topv2-weather"),
            ("top",),
            (*_TREES, *COSTS),
            "Trained on the published low-resource splits and on no other domain.",
        ),
    ),
    "huric": (
        Part(
            "huric",
            "HuRIC",
            ("huric",),
            ("hermit",),
            ("frame_f1", "argument_f1", "frame_sequence_accuracy", "exact_match", *COSTS),
            "Span F1. The sequence of frames is scored on commands that have several. Frames "
            "that overlap are flattened, for scoring as for training.",
            HURIC_FOLDS,
        ),
    ),
    "mixsnips": (
        Part(
            "mixsnips",
            "MixSNIPS and SNIPS",
            ("mixsnips", "snips"),
            ("hermit-multi-intent", "hermit"),
            ("overall_accuracy", "intent_accuracy", "entity_f1", *COSTS),
            "Trained on plain SNIPS alone. Overall accuracy wants the set of intents and every "
            "slot right.",
        ),
    ),
    "clinc": (
        Part(
            "clinc",
            "CLINC150",
            ("clinc",),
            ("hermit",),
            ("in_scope_accuracy", "out_of_scope_recall", "threshold", "intent_accuracy", *COSTS),
            "No out-of-scope row is trained on. Each threshold is chosen on the validation rows. "
            "Intent accuracy is that of the in-scope rows with no threshold.",
            trials=trials.clinc_thresholds,
        ),
    ),
    "small": (_small,),
    "faq": (
        Part(
            "faq",
            "FAQ answers",
            ("osm-chatbot",),
            (*_BOTH, DIET),
            ("response_accuracy", "response_errors", "intent_accuracy", "entity_f1", *COSTS),
            "Each faq/x is split 70/30, and DIET has a ResponseSelector. An answer is right if it "
            "is the one that would be uttered. Errors are a share of DIET's on the same rows.",
            any_data=True,
        ),
    ),
    "hint3": (
        Part(
            "hint3",
            "HINT3: real users' messages",
            _HINT3,
            (*_BOTH, *RECORDED[:3]),
            (
                *("in_scope_accuracy", "best_correlation"),
                *("confident_accuracy", "confident_out_of_scope_recall"),
            ),
            "In-scope accuracy is at threshold 0.1, and the correlation is over all rows at the "
            "best of the thresholds 0.1 to 0.9. The recorded answers are those that Arora et al. "
            "were given in 2020.",
            trials=trials.hint3_thresholds,
            variants=RECORDED[3:],
            pooled=True,
        ),
    ),
    "banking77": (
        Part(
            "banking77",
            "BANKING77 from 5 and 10 examples an intent",
            ("banking77-5", "banking77-10"),
            _BOTH,
            ("intent_accuracy", "calibration_error", *COSTS),
            "Trained on the usual few-shot splits and on no other data.",
        ),
    ),
    "typos": (
        Part(
            "typos",
            "Typos",
            ("financial-demo", "osm-chatbot", "xsid-de"),
            _BOTH,
            ("confident_accuracy", "change", "intent_accuracy", "entity_f1"),
            "A typo drops, doubles or swaps a letter, or takes the key beside it, in a word of "
            "four letters or more. For an FAQ, right means the right answer.",
            trials=trials.typos,
            variants=(DIET,),
            pooled=True,
            any_data=True,
        ),
    ),
    "forms": (
        Part(
            "forms",
            "Answers to a form on RESTAURANTS-8K",
            ("restaurant8k",),
            _BOTH,
            ("entity_f1", "change", *(f"{slot}_f1" for slot in _SLOTS)),
            "Trained on 256 rows, without the slots that were asked for.",
            trials=trials.asked_slots,
        ),
    ),
    "live": (
        Part(
            "mending",
            "Wrong rows as live examples",
            ("financial-demo", "osm-chatbot", *_HINT3),
            _BOTH,
            ("answer_accuracy", "change", "taught_share", "mended_share", "broken_share"),
            "Half of the in-scope rows that are wrong become live examples. For an FAQ, right "
            "means the right answer. The last three columns are pooled by row.",
            trials=live_trials.mending,
            pooled=True,
            any_data=True,
        ),
        Part(
            "new-intents",
            "Ten intents added live on BANKING77",
            ("banking77-10",),
            _BOTH,
            ("new_intents_accuracy", "change", "other_intents_accuracy", "intent_accuracy"),
            "The ten intents' examples are either trained, or left out and given as live examples.",
            trials=live_trials.new_intents,
        ),
    ),
    "lexicon": (
        _new_values,
        replace(
            _new_values,
            name="new-values-snips",
            title="New values and common words on SNIPS",
            data=("snips",),
            systems=("hermit",),
            columns=("overall_accuracy", "change", "entity_f1"),
            variants=("hermit-no-lexicon",),
        ),
        Part(
            "unseen",
            "Unseen values among 100,000 names",
            ("topv2-music", "snips"),
            _BOTH,
            ("unseen_recall", "errors_removed", "unseen_values", "entity_f1", "exact_match"),
            "The scored rows' values that training never saw are listed in watched files, with "
            "100,000 place names and the 1,000 commonest words dealt among their types.",
            trials=lexicon_trials.unseen_values,
        ),
        Part(
            "huge-table",
            "A 100,000-entry table on a small assistant",
            ("financial-demo",),
            _BOTH,
            ("entity_f1", "change", "intent_accuracy", "train_seconds", "median_ms"),
            "The table holds the assistant's 100 commonest words, NLU-BM's 1,000, and place names.",
            trials=lexicon_trials.huge_table,
        ),
        Part(
            "near",
            "Near matches of place names",
            ("topv2-weather", "snips"),
            _BOTH,
            (
                *("own_value_share", "other_value_share", "miscorrected_share"),
                *("candidates_share", "found_share"),
            ),
            "2,000 names take the place of those in the scored rows, and the list is in a watched "
            "file. A name that has no word of four letters gets no typo and is left out there. "
            "Another entry comes from a near match, or from a part of the name that is listed.",
            trials=lexicon_trials.near_matches,
        ),
    ),
    "compare": (
        replace(
            _small,
            name="compare",
            title="Your assistant",
            data=(),
            any_data=True,
            note="Repeated texts are removed, and each intent is split 70/30. Errors are 100 "
            "less the score, as a share of default DIET's on the same rows.",
        ),
    ),
}

PARTS = {part.name: part for parts in EXPERIMENTS.values() for part in parts}
