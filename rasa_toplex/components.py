"""The two Rasa components. Rasa's archives name this module, so the classes must stay in it."""

import logging
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Optional

import rasa
from packaging.version import Version
from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.classifiers.classifier import IntentClassifier
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.exceptions import InvalidConfigException, RasaException
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_toplex.adapter.corpus import corpus_of, metadata_of
from rasa_toplex.adapter.fingerprint import training_fingerprint
from rasa_toplex.adapter.message import annotate
from rasa_toplex.adapter.tracker import SlotEntries, expected_entities
from rasa_toplex.data.parse import Parse
from rasa_toplex.errors import LexiconError, OptionError, ToplexError
from rasa_toplex.lexicon.own import Owner, read_own
from rasa_toplex.options import Options, default_config, read_options
from rasa_toplex.runtime.model import Model, load

logger = logging.getLogger(__name__)

_EPOCH_FRACTION = "finetuning_epoch_fraction"
_OLDEST_RASA = "3.6.10"  # the first to call `fingerprint_addon`

# Rasa knows only its own classes as users of this data, and would call it unused.
warnings.filterwarnings(
    "ignore",
    category=UserWarning,
    message=r"You have defined (training data (consisting of (entity examples|lookup tables)"
    r"|with (entities that have roles/groups|regexes|examples for training a response selector))"
    r"|synonyms in your training data), but your NLU configuration does not include",
)


class _Component(GraphComponent, IntentClassifier):
    """Translates between Rasa's objects and ours."""

    network: ClassVar[str]
    # Set by `load`, for serving.
    _model: Model
    _slot_entries: SlotEntries

    def __init__(
        self, config: dict[str, Any], storage: ModelStorage, resource: Resource, finetuning: bool
    ) -> None:
        self._config = config
        self._storage = storage
        self._resource = resource
        self._finetuning = finetuning

    @classmethod
    def get_default_config(cls) -> dict[str, Any]:
        return default_config(cls.network)

    @classmethod
    def _options(cls, config: Mapping[str, Any]) -> Options:
        own = {name: value for name, value in config.items() if name != _EPOCH_FRACTION}
        return read_options(cls.network, own)

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str | None:
        """What training reads besides its config and data: our code, sources and encoder.

        Rasa calls this before it trains anything, so a bad option is refused here.
        """
        try:
            with _rasa_errors():
                return training_fingerprint(cls._options(config))
        except RasaException:
            # `--force` calls us only from a hook that turns errors into tracebacks.
            # `train` comes next and meets the same fault.
            if any(frame.name == "on_before_node" for frame in traceback.extract_stack()):
                return None
            raise

    @classmethod
    def create(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> GraphComponent:
        return cls(config, model_storage, resource, finetuning=False)

    @classmethod
    def load(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> GraphComponent:
        component = cls(config, model_storage, resource, execution_context.is_finetuning)
        if not execution_context.is_finetuning:
            with _rasa_errors(), model_storage.read_from(resource) as folder:
                component._model = load(folder)
            component._slot_entries = SlotEntries(component._model.options.lexicon_slots)
        return component

    def train(self, training_data: TrainingData) -> Resource:
        if Version(rasa.__version__) < Version(_OLDEST_RASA):
            raise RasaException(
                f"Training with rasa-toplex needs Rasa {_OLDEST_RASA} or later. Rasa "
                f"{rasa.__version__} would reuse its cached model after a lexicon file or this "
                f"package had changed. Upgrade it: pip install 'rasa>={_OLDEST_RASA},<3.7'"
            )
        with _rasa_errors(), self._storage.write_to(self._resource) as folder:
            options = self._options(self._config)
            corpus = corpus_of(training_data)
            from rasa_toplex.training.train import train  # imports torch, which serving must not

            train(
                corpus,
                options,
                folder,
                start_from=folder if self._finetuning else None,
                # Rasa has already scaled a number of epochs that the user chose.
                epoch_fraction=1.0 if options.epochs else self._config.get(_EPOCH_FRACTION, 1.0),
            )
        return self._resource

    def process(
        self,
        messages: list[Message],
        tracker: Optional[DialogueStateTracker] = None,  # noqa: UP045 (Rasa cannot read `| None`)
    ) -> list[Message]:
        for message in messages:
            text = message.get("text") or ""
            try:
                parse = self._parse(text, metadata_of(message, "lexicon"), tracker)
            except Exception:
                # Raising would leave the user with no answer at all.
                logger.exception("Could not parse a message, so it falls back.")
                parse = self._model.fallback(text)
            annotate(message, parse, heed_patterns="pattern" in self._model.lexicon.match_kinds)
        return messages

    def _parse(self, text: str, own: Any, tracker: DialogueStateTracker | None) -> Parse:
        slots = self._slot_entries.read(tracker) if tracker else None
        expect = expected_entities(tracker) if tracker else []
        try:
            return self._model.parse(text, own, conversation=slots, expect=expect)
        except LexiconError:
            own = _usable(own, "message", "a message's metadata")
            slots = _usable(slots, "conversation", "a conversation's slots")
            return self._model.parse(text, own, conversation=slots, expect=expect)


_register = DefaultV1Recipe.register(
    [
        DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER,
        DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR,
    ],
    is_trainable=True,
)


@_register
class HermitTagger(_Component):
    """Tags the dialogue acts, frames and arguments of a message, several if it has several."""

    network = "hermit"


@_register
class TopParser(_Component):
    """Parses a message into a tree of intents and slots, nested to any depth."""

    network = "top"


@contextmanager
def _rasa_errors() -> Iterator[None]:
    """Rasa shows its own exceptions as they are, and any other as a traceback."""
    try:
        yield
    except OptionError as error:
        raise InvalidConfigException(str(error)) from error
    except (ToplexError, OSError) as error:
        raise RasaException(str(error)) from error
    except ModuleNotFoundError as error:
        raise RasaException(
            f"rasa-toplex needs the package '{error.name}' for this, and it is not installed."
        ) from error


def _usable(entries: Any, owner: Owner, place: str) -> Any:
    """The entries less the malformed ones. They are a user's own, so the log quotes none."""
    if entries is None:
        return None
    tables, faults = read_own(entries, owner)
    if faults:
        logger.warning(
            "Ignoring %d faulty lexicon item(s) in %s. %s", len(faults), place, faults[0]
        )
    return tables
