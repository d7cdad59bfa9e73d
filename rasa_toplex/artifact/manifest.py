"""The manifest: all that shapes a model, so that no later default can change it."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from rasa_toplex.features.answers import AnswerShape
from rasa_toplex.intents.calibration import Calibration
from rasa_toplex.intents.traits import IntentTraits
from rasa_toplex.options import Options

Space = TypeVar("Space")


@dataclass(frozen=True)
class Manifest(Generic[Space]):
    """A field that has a default holds a feature, which a model may lack."""

    options: Options
    label_space: Space
    intent_names: dict[str, str]  # each label or `a+b` name -> the intent that Rasa knows
    encoder: str
    encoder_config: dict[str, Any]
    max_subwords: int
    precision: str = "int8"
    calibration: Calibration = field(default_factory=Calibration)
    salt: bytes = b""  # of the digests of texts
    responses: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # for every `faq/x`
    traits: IntentTraits | None = None
    answers: dict[str, AnswerShape] = field(default_factory=dict)  # by entity type
    rejectable: tuple[str, ...] = ()  # the entity types whose value a "not" takes back
    weighs_matches: bool = True  # whether a variant's network learnt with its classifier's doubt
    tensor_names: dict[str, str] = field(default_factory=dict)  # the graph's, if not the code's
