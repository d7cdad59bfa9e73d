"""The options of both components, and the checks on what a user writes for them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from rasa_toplex.errors import OptionError, nearest_hint
from rasa_toplex.networks import COMPONENT_NAMES, NETWORKS

T = TypeVar("T")

_VARIANTS = "rasa_toplex.benchmarks.variants"


@dataclass(frozen=True)
class Ablation:
    """The papers' variants, for the benchmarks. They are no promise to users."""

    self_attention: bool = True
    shortcuts: bool = True
    crf: bool = True
    loss: str = "tree"  # or `spans`, a cross-entropy on each span alone, or the paper's `margin`
    span_splitting: bool = False
    # `listed` and `annotated` are ours, learnt after the network: the second also matches values
    # from the examples. `plain`, `markers` and `generalised` are the paper's, learnt with it.
    lexicon: str = "listed"


@dataclass(frozen=True)
class Options:
    """Checked options; docs/options.md explains each. Make them with `read_options`."""

    network: str = "hermit"
    preset: str = "fast"
    encoder: str = "auto"
    epochs: int = 0
    random_seed: int = 42
    device: str = "auto"
    threads: int = 1
    ranking_length: int = 10
    intent_classification: bool = True
    entity_recognition: bool = True
    lexicon_sources: tuple[str, ...] = ()
    lexicon_slots: Mapping[str, str] = field(default_factory=dict)
    lexicon_tables: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    exact_entities: tuple[str, ...] = ()
    example_sources: tuple[str, ...] = ()
    act_separator: str | None = None
    multi_intent: bool = False
    nested_entities: bool = False
    ablation: Ablation = Ablation()

    def to_config(self) -> dict[str, Any]:
        """Plain data that `read_options` turns back into these options."""
        config = _own(self.network, asdict(self))
        return {**config, "ablation": _own(self.network, config["ablation"])}

    def implementation(self, default: type[T], variant: str) -> type[T]:
        """`default` or, under an `ablation`, its subclass `module:Class` among the variants."""
        return default if self.ablation == Ablation() else resolve_name(f"{_VARIANTS}.{variant}")


def default_config(network: str) -> dict[str, Any]:
    """The defaults in the form that Rasa merges safely: None in place of a list or a mapping."""
    return {
        name: None if isinstance(value, dict | tuple) else value
        for name, value in Options(network).to_config().items()
    }


def read_options(network: str, config: Mapping[str, Any] | None = None) -> Options:
    """Check a user's options. One that is absent or None takes its default."""
    if network not in NETWORKS:
        raise OptionError(f"There is no network '{network}'. {nearest_hint(network, NETWORKS)}")
    values = _checked(network, config or {}, Options)
    values["ablation"] = Ablation(**_checked(network, values.get("ablation", {}), Ablation))
    options = Options(network, **values)
    if not (options.intent_classification or options.entity_recognition):
        raise OptionError(
            "'intent_classification' and 'entity_recognition' are both false, which leaves "
            "nothing to learn. Set one of them to true."
        )
    return options


_ONLY_FOR = {option: name for name, network in NETWORKS.items() for option in network.own_options}

_DIET_ONLY = frozenset(
    """
    BILOU_flag batch_size batch_strategy checkpoint_model concat_dimension connection_density
    constrain_similarities dense_dimension drop_rate drop_rate_attention drop_small_last_batch
    embedding_dimension evaluate_every_number_of_epochs evaluate_on_number_of_examples
    featurizers hidden_layers_sizes learning_rate loss_type max_relative_position
    maximum_negative_similarity maximum_positive_similarity model_confidence negative_margin_scale
    number_of_attention_heads number_of_negative_examples number_of_transformer_layers
    regularization_constant renormalize_confidences run_eagerly scale_loss share_hidden_layers
    similarity_type split_entities_by_comma tensorboard_log_directory tensorboard_log_level
    transformer_size unidirectional_encoder use_dense_input_dropout use_key_relative_attention
    use_masked_language_model use_maximum_negative_similarity use_sparse_input_dropout
    use_value_relative_attention weight_sparsity
    """.split()  # noqa: SIM905
)


def _own(network: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in values.items()
        if name != "network" and _ONLY_FOR.get(name, network) == network
    }


def _checked(network: str, config: Mapping[str, Any], shape: type) -> dict[str, Any]:
    known = _own(network, {option.name: None for option in fields(shape)})
    values = {}
    for name, value in config.items():
        if name not in known:
            raise OptionError(_unknown_option(network, str(name), known))
        if value is None:
            continue
        allowed, expected = _ALLOWED.get(name, (bool, "true or false"))
        try:
            values[name] = _converted(_plain(value), allowed)
        except msgspec.ValidationError:
            # A source's URL may hold a password.
            shown = "" if name.endswith("_sources") else f", not {value!r}"
            raise OptionError(f"The option '{name}' must be {expected}{shown}.") from None
    return values


def _unknown_option(network: str, name: str, known: Mapping[str, Any]) -> str:
    component = COMPONENT_NAMES[network]
    if name in _DIET_ONLY:
        return f"'{name}' is an option of DIET that means nothing to {component}: delete this line."
    if _ONLY_FOR.get(name, network) != network:
        owner = COMPONENT_NAMES[_ONLY_FOR[name]]
        return f"'{name}' is an option of {owner}, not of {component}: delete this line."
    return f"{component} has no option '{name}'. {nearest_hint(name, known)}"


def _plain(value: Any) -> Any:
    """Rasa's YAML reader gives subclasses of the built-in types, which msgspec turns down."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return next((kind(value) for kind in (bool, int, str) if isinstance(value, kind)), value)


def _converted(value: Any, allowed: Any) -> Any:
    """A lone text may stand for a list of one."""
    value = msgspec.convert(value, allowed)
    if allowed == _TABLES:
        return {name: _converted(texts, _TEXTS) for name, texts in value.items()}
    return (value,) if allowed == _TEXTS and isinstance(value, str) else value


def _whole_number(lowest: int, highest: int) -> tuple[Any, str]:
    return Annotated[int, Meta(ge=lowest, le=highest)], f"a whole number from {lowest} to {highest}"


def _one_of(*choices: str) -> tuple[Any, str]:
    return Literal[choices], f"one of {', '.join(choices)}"


_TEXT: Any = Annotated[str, Meta(min_length=1)]
_TEXTS = _TEXT | tuple[_TEXT, ...]
_TABLES: Any = dict[_TEXT, _TEXTS]  # type: ignore[valid-type]

# Each option's type, and that type in words. They stand apart from `Options`, because a stored
# model must open even if it has a value that a later release would refuse.
_ALLOWED: dict[str, tuple[Any, str]] = {
    "preset": _one_of("fast", "accurate"),
    "encoder": (_TEXT, "text"),
    "epochs": _whole_number(0, 10_000),
    "random_seed": _whole_number(0, 2**32 - 1),
    "device": (
        Annotated[str, Meta(pattern=r"^(auto|cpu|cuda(:\d+)?)\Z")],
        "auto, cpu, cuda or cuda:N",
    ),
    "threads": _whole_number(1, 256),
    "ranking_length": _whole_number(0, 100_000),
    "lexicon_sources": (_TEXTS, "a list of texts"),
    "example_sources": (_TEXTS, "a list of texts"),
    "exact_entities": (_TEXTS, "a list of entity names"),
    "lexicon_slots": (dict[_TEXT, _TEXT], "a mapping from entity names to slot names"),
    "lexicon_tables": (_TABLES, "a mapping from table names to entity names"),
    "act_separator": (_TEXT, "text"),
    "ablation": (dict[_TEXT, Any], "a mapping from the names of variants to their values"),
    "loss": _one_of("tree", "spans", "margin"),
    "lexicon": _one_of("listed", "annotated", "none", "plain", "markers", "generalised"),
}
