"""A gate for CI: what a new model broke and mended, and floors under its scores."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import comb
from typing import NamedTuple

from rasa_toplex.errors import OptionError, nearest_hint
from rasa_toplex.evaluation.comparison import Comparison, is_flat, without_responses
from rasa_toplex.evaluation.metrics import SCORE_NAMES, score_comparisons
from rasa_toplex.evaluation.mistakes import Mistake, find_mistakes
from rasa_toplex.evaluation.text import counted

SIGNIFICANCE = 0.05

# Whether a row is right, or None where it is not scored. Each is tested apart, so that a row
# whose entities are wrong under both models still counts when its intent breaks.
_ASPECTS: dict[str, Callable[[Comparison], bool | None]] = {
    "intents": lambda row: row.answer_right if row.intent_scored else None,
    "entities": lambda row: row.entities_right if row.entities_scored else None,
    "trees": lambda row: (
        row.tree_right if row.tree_scored and not is_flat(row.example.nodes) else None
    ),
}


class PairedTest(NamedTuple):
    aspect: str
    broke: int
    mended: int
    p_value: float

    @property
    def worse(self) -> bool:
        return self.p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Changes:
    """The new model beside the old one, on the same examples."""

    model: str  # the old one
    scores: dict[str, float]
    tests: list[PairedTest]
    broke: list[Mistake]  # the new model's
    mended: list[Mistake]  # the old model's

    def failures(self) -> list[str]:
        return [
            f"The new model is significantly worse at {test.aspect}: it broke "
            f"{counted(test.broke, 'example')} and mended {test.mended:,} (p = {test.p_value:.2g})."
            for test in self.tests
            if test.worse
        ]


def find_changes(model: str, old: Sequence[Comparison], new: Sequence[Comparison]) -> Changes:
    """FAQ answers count only if both models choose them."""
    scores = score_comparisons(old).to_dict()
    if any(a.gold_response != b.gold_response for a, b in zip(old, new, strict=True)):
        old, new = without_responses(old), without_responses(new)
    tests, all_broke, all_mended = [], set(), set()
    for aspect, is_right in _ASPECTS.items():
        pairs = list(zip(map(is_right, old), map(is_right, new), strict=True))
        broke = [index for index, pair in enumerate(pairs) if pair == (True, False)]
        mended = [index for index, pair in enumerate(pairs) if pair == (False, True)]
        if any(None not in pair for pair in pairs):
            p_value = mcnemar(len(broke), len(mended))
            tests.append(PairedTest(aspect, len(broke), len(mended), p_value))
        all_broke.update(broke)
        all_mended.update(mended)
    return Changes(
        model,
        scores,
        tests,
        broke=find_mistakes([new[index] for index in sorted(all_broke)]),
        mended=find_mistakes([old[index] for index in sorted(all_mended)]),
    )


def mcnemar(broke: int, mended: int) -> float:
    """The exact one-sided test: how often two equally good models would look this unequal."""
    changed = broke + mended
    total, ways = 0, comb(changed, broke)
    for count in range(broke, changed + 1):
        total += ways
        ways = ways * (changed - count) // (count + 1)
    return total / 2**changed


def read_floors(settings: Iterable[str]) -> dict[str, float]:
    """Turn `intent_accuracy=90` into a floor."""
    floors: dict[str, float] = {}
    for setting in settings:
        name, _, written = map(str.strip, setting.partition("="))
        try:
            floor = float(written.removesuffix("%"))
        except ValueError:
            raise OptionError(
                f"--fail-under takes KEY=VALUE, such as intent_accuracy=90, not '{setting}'."
            ) from None
        if name == "calibration_error":
            raise OptionError("calibration_error is better when it is lower, so it has no floor.")
        if name not in SCORE_NAMES:
            raise OptionError(f"There is no score '{name}'. {nearest_hint(name, SCORE_NAMES)}")
        if not (floor == 0 or 1 < floor <= 100):  # a fraction would let every model through
            raise OptionError(
                f"--fail-under {setting}: scores are in percent, so give a floor above 1 and up "
                "to 100, such as 90."
            )
        floors[name] = max(floor, floors.get(name, 0))
    return floors


def below_floors(scores: Mapping[str, float], floors: Mapping[str, float]) -> list[str]:
    return [
        f"{name} is {scores[name]:.2f}, below its floor of {floor:g}."
        if name in scores
        else f"{name} has a floor, but this model and these examples give nothing to count."
        for name, floor in floors.items()
        if name not in scores or scores[name] < floor
    ]
