"""Figures from the papers, to stand beside the measured ones. None was measured here."""

from typing import NamedTuple

_LIU = "Liu et al. 2019, as tabled by Vanzo et al. 2019"
_VANZO = "Vanzo et al. 2019"
_LEXICON_PAPER = "Lexicon-injected Semantic Parsing for Task-Oriented Dialog, 2022"


class Published(NamedTuple):
    system: str
    source: str
    figures: dict[str, tuple[float, float | None]]  # the mean, and the deviation if there is one
    case: str = ""


def _rows(source: str, columns: list[str], rows: dict[str, str], case: str = "") -> list[Published]:
    def figure(written: str) -> tuple[float, float | None]:
        mean, _, deviation = written.partition("±")
        return float(mean), float(deviation) if deviation else None

    return [
        Published(name, source, dict(zip(columns, map(figure, row.split()), strict=True)), case)
        for name, row in rows.items()
    ]


_LEVELS = ("intent", "entity_overlap", "combined")
_F1 = [f"{level}_f1" for level in _LEVELS]
_PRF = [f"{level}_{measure}" for level in _LEVELS for measure in ("precision", "recall", "f1")]
_TREES = ["exact_match", "bracket_f1"]

_SERVICES = {
    "Rasa": """86.31±1.07 86.31±1.07 86.31±1.07  85.93±1.05 69.40±1.66 76.78±1.27
               86.16±0.90 78.66±1.28 82.24±1.08""",
    "Dialogflow": """86.97±2.02 85.87±2.33 86.42±2.18  78.21±3.35 70.85±4.70 74.30±3.74
                     83.19±2.43 79.07±3.10 81.07±2.64""",
    "LUIS": """85.53±1.14 85.51±1.15 85.52±1.15  83.69±1.31 72.46±2.05 77.66±1.45
               84.76±0.67 79.61±1.25 82.10±0.90""",
    "Watson": """88.41±0.68 88.08±0.74 88.24±0.70  35.39±0.93 78.70±2.01 48.82±1.14
                 54.02±0.75 83.83±1.02 65.70±0.75""",
}
_HERMIT = """87.41±0.63 87.70±0.64 87.55±0.63  87.65±0.98 82.04±2.12 84.74±1.18
             87.52±0.61 85.03±1.11 86.25±0.66"""
_ABLATIONS = {
    "HERMIT": "87.55±0.63 84.74±1.18 86.25±0.66",
    "HERMIT without SA": "87.03±0.74 84.35±1.15 85.81±0.81",
    "HERMIT without SA, CN": "87.09±0.78 82.43±1.42 84.97±0.72",
    "HERMIT without SA, CRF": "83.57±0.75 84.77±1.06 84.09±0.79",
    "HERMIT without SA, CN, CRF": "83.78±1.10 82.22±1.41 83.10±1.06",
}
_TOP = {
    "BERT-base parser": "83.06 94.23",
    "with span splitting": "83.97 94.55",
    "lexicon, no disambiguation": "81.83 93.87",
    "lexicon, disambiguation": "85.63 96.13",
    "lexicon, disambiguation, generalised": "86.80 96.34",
    "lexicon, disambiguation, generalised, RoBERTa": "87.62 96.60",
}
_ORACLES = {
    "oracle, on validation rows": "94.52 98.52",
    "oracle, generalised, on validation rows": "95.26 98.86",
}
_NEW_VALUES = {
    "RoBERTa parser, no lexicon": "74.35 92.10",
    "lexicon, disambiguation": "84.80 95.92",
    "lexicon, disambiguation, generalised": "86.30 96.25",
}

# By the name of the part whose table they join.
PUBLISHED: dict[str, list[Published]] = {
    "nlubm": [
        *_rows(_VANZO, _PRF, {"HERMIT": _HERMIT}),
        *_rows("Bunk et al. 2020", _F1[:2], {"DIET, best features": "90.18 86.04"}),
        *_rows(_LIU, _PRF, _SERVICES),
    ],
    "ablations": _rows(_VANZO, _F1, _ABLATIONS),
    "top": _rows(_LEXICON_PAPER, _TREES, _TOP),
    "steps": [
        *_rows(_LEXICON_PAPER, _TREES, _TOP | _ORACLES),
        *_rows(_LEXICON_PAPER, ["match_accuracy"], {"the classifier alone": "98.26"}),
    ],
    "new-values": _rows(_LEXICON_PAPER, _TREES, _NEW_VALUES, "all rows, a fifth changed"),
    "mixsnips": _rows(
        "Qin et al. 2020", ["overall_accuracy"], {"AGIF, trained on mixed rows": "74.2"}, "mixsnips"
    ),
    "clinc": _rows(
        "Larson et al. 2019", ["in_scope_accuracy", "out_of_scope_recall"], {"BERT": "96.2 52.3"}
    ),
}
