"""The two Rasa components. Rasa's archives name this module, so the classes must stay in it."""

import hashlib
import logging
import traceback
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Optional

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.classifiers.classifier import IntentClassifier
from rasa.nlu.tokenizers.tokenizer import Token
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.exceptions import InvalidConfigException, RasaException
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.formats.rasa_examples import build_example, table_entries
from rasa_toplex.data.tokens import MAX_MESSAGE_CHARACTERS, tokenize
from rasa_toplex.errors import LexiconError, OptionError, ToplexError, nearest_hint
from rasa_toplex.lexicon.trained import source_fingerprint
from rasa_toplex.options import Options, default_config, read_options
from rasa_toplex.runtime.model import Model, load

logger = logging.getLogger(__name__)

_PACKAGE = Path(__file__).parent
_EPOCH_FRACTION = "finetuning_epoch_fraction"

# Rasa knows only its own classes as users of this data, and would call it unused.
warnings.filterwarnings(
    "ignore",
    category=UserWarning,
    message=r"You have defined (training data (consisting of (entity examples|lookup tables)"
    r"|with (entities that have roles/groups|regexes))|synonyms in your training data)"
    r", but your NLU configuration does not include",
)


class _Component(GraphComponent, IntentClassifier):
    """Translates between Rasa's objects and ours."""

    network: ClassVar[str]
    _model: Model  # set by `load`, for serving

    def __init__(
        self, config: dict[str, Any], storage: ModelStorage, resource: Resource, finetuning: bool
    ) -> None:
        self._config = config
        self._storage = storage
        self._resource = resource
        self._finetuning = finetuning
        self._unknown_slots: set[str] = set()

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
                options = cls._options(config)
                sources = source_fingerprint(options)
        except RasaException:
            # `--force` calls us only from a hook that turns errors into tracebacks.
            # `train` comes next and meets the same fault.
            if any(frame.name == "on_before_node" for frame in traceback.extract_stack()):
                return None
            raise
        code = _digest(_PACKAGE.rglob("*.py"))
        return f"{code} {sources} {_digest(Path(options.encoder).expanduser().glob('*'))}"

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
        return component

    def train(self, training_data: TrainingData) -> Resource:
        with _rasa_errors(), self._storage.write_to(self._resource) as folder:
            options = self._options(self._config)
            corpus = _read_corpus(training_data)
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
        conversation = self._conversation_entries(tracker)
        for message in messages:
            text = message.get("text") or ""
            try:
                fields = self._parse(text, _dig(message.data, "metadata", "lexicon"), conversation)
            except Exception:
                # Raising would leave the user with no answer at all.
                logger.exception("Could not parse a message, so it falls back.")
                fields = self._model.fallback(text).to_dict()
            _annotate(message, fields)
        return messages

    def _parse(self, text: str, own: Any, conversation: Any) -> dict[str, Any]:
        try:
            return self._model.parse(text, own, conversation=conversation).to_dict()
        except LexiconError:
            own = self._usable("a message's metadata", message=own)
            conversation = self._usable("a conversation's slots", conversation=conversation)
            return self._model.parse(text, own, conversation=conversation).to_dict()

    def _usable(self, place: str, message: Any = None, conversation: Any = None) -> Any:
        try:
            self._model.lexicon.view(message, conversation)
        except LexiconError as error:
            logger.warning("Ignoring the lexicon entries in %s. %s", place, error)
            return None
        return message or conversation

    def _conversation_entries(self, tracker: DialogueStateTracker | None) -> dict[str, Any] | None:
        wanted = self._model.options.lexicon_slots
        # Outside a conversation, as on /model/parse, the tracker has no slots at all.
        slots = tracker.current_slot_values() if tracker and wanted else {}
        if slots:
            for name in set(wanted.values()) - slots.keys() - self._unknown_slots:
                self._unknown_slots.add(name)
                hint = nearest_hint(name, slots)
                logger.warning("lexicon_slots names '%s', which the domain lacks. %s", name, hint)
        return {entity: slots[name] for entity, name in wanted.items() if slots.get(name)} or None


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


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, paths)):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def _dig(data: Any, *keys: str) -> Any:
    """Look into metadata, where any level may be missing or of another type."""
    for key in keys:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def _read_corpus(data: TrainingData) -> Corpus:
    corpus = Corpus(
        examples=[
            build_example(
                message.get("text"),
                message.get_full_intent(),
                message.get("entities") or [],
                _dig(message.data, "metadata", "example", "tree"),
                origin=f"intent '{message.get_full_intent()}'",
            )
            for message in data.nlu_examples
        ],
        synonyms={str(text): str(value) for text, value in data.entity_synonyms.items()},
    )
    for feature in data.regex_features:
        corpus.patterns.setdefault(str(feature["name"]), []).append(str(feature["pattern"]))
    for table in data.lookup_tables:
        corpus.tables.setdefault(str(table["name"]), []).extend(table_entries(table["elements"]))
    corpus.tables = {name: sorted(set(entries)) for name, entries in sorted(corpus.tables.items())}
    for name, count in Counter(table["name"] for table in data.lookup_tables).items():
        if count > 1:
            logger.warning(
                "The lookup table '%s' is spread over %d files. All are used here, but `rasa data "
                "split`, `rasa data convert` and cross-validation keep only the last.",
                name,
                count,
            )
    return corpus


def _annotate(message: Message, fields: dict[str, Any]) -> None:
    text = fields.pop("text")
    earlier = message.get("entities") or []
    fields["entities"] = earlier + [
        entity
        for entity in fields["entities"]
        if not any(_repeats(entity, other) for other in earlier)
    ]
    if message.get("text_tokens") is None:  # `rasa test nlu` scores entities over these
        tokens = tokenize(text[:MAX_MESSAGE_CHARACTERS])
        fields["text_tokens"] = [Token(*token) for token in tokens]
    for key, value in fields.items():
        message.set(key, value, add_to_output=True)


def _repeats(entity: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether another extractor's entity covers ours and says all that it says."""
    return (
        all(entity[key] == other.get(key) for key in ("entity", "role", "group") if key in entity)
        and None not in (other.get("start"), other.get("end"))
        and other["start"] <= entity["start"]
        and entity["end"] <= other["end"]
    )
