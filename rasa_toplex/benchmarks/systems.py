"""The systems by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from rasa_toplex.benchmarks.rasa_system import (
    DIET_EPOCHS,
    Rasa,
    diet_config,
    light_config,
    response_selector,
)
from rasa_toplex.benchmarks.recorded import RECORDED, Recorded
from rasa_toplex.benchmarks.system import BenchmarkError, System
from rasa_toplex.benchmarks.toplex_system import Toplex
from rasa_toplex.benchmarks.variants.steps import ORACLES, Oracle
from rasa_toplex.data.files import read_text
from rasa_toplex.errors import nearest_hint
from rasa_toplex.networks import COMPONENT_NAMES, NETWORKS
from rasa_toplex.options import Options, read_options

DIET = "rasa"
SHORT_DIET = "rasa-30-epochs"  # for data on which the default's hundred take hours
TIMED_DIET = "rasa-3-epochs"
IN_RASA = ("rasa-hermit", "rasa-top")
CLOUD = ("dialogflow", "luis", "clu")


def _without(*parts: str) -> dict[str, Any]:
    return {"ablation": dict.fromkeys(parts, False)}


# The name starts with the network's.
OURS: dict[str, dict[str, Any]] = {
    "hermit": {},
    "hermit-no-sa": _without("self_attention"),
    "hermit-no-sa-cn": _without("self_attention", "shortcuts"),
    "hermit-no-sa-crf": _without("self_attention", "crf"),
    "hermit-no-sa-cn-crf": _without("self_attention", "shortcuts", "crf"),
    "hermit-no-lexicon": {"ablation": {"lexicon": "none"}},
    "hermit-multi-intent": {"multi_intent": True},
    "top": {},
    "top-no-lexicon": {"ablation": {"lexicon": "none"}},
    "top-spans": {"ablation": {"loss": "spans"}},
    "top-margin": {"ablation": {"loss": "margin"}},
    "top-split": {"ablation": {"span_splitting": True}},
    **{
        f"top-{kind}": {"ablation": {"lexicon": kind}}
        for kind in ("annotated", "plain", "markers", "generalised")
    },
}


@dataclass(frozen=True)
class Setup:
    """What the user asked of the systems."""

    settings: Mapping[str, Any] = field(default_factory=dict)  # options for ours
    language: str = "en"  # for Rasa's built-in pipelines
    overwrite: bool = False  # a cloud client may replace what it did not create


def make_system(name: str, data: str, setup: Setup) -> System:
    """The system of that name, set up for the data set of that name."""
    language = data.removeprefix("xsid-") if data.startswith("xsid-") else setup.language
    if name in OURS:
        return _ours(name, data, setup.settings)
    if name in ORACLES:
        return Oracle.of(name, _ours("top", data, setup.settings))
    if name in RECORDED:
        return Recorded(name, data)
    if name in CLOUD:
        from rasa_toplex.benchmarks.cloud import cloud_system

        return cloud_system(name, overwrite=setup.overwrite)
    if name.startswith("rasa:"):
        return Rasa(name, _read_config(Path(name.removeprefix("rasa:"))))
    if name in IN_RASA:
        ours = _ours(name.removeprefix("rasa-"), data, setup.settings)
        component = {"name": f"rasa_toplex.{COMPONENT_NAMES[ours.options.network]}"}
        pipeline = [{**component, **ours.options.to_config()}]
        return Rasa(f"rasa-{ours.name}", {"language": language, "pipeline": pipeline})
    built_in = {
        DIET: Rasa(name, diet_config(language), response_selector()),
        SHORT_DIET: Rasa(name, diet_config(language, 30), response_selector(30), DIET_EPOCHS),
        TIMED_DIET: Rasa(name, diet_config(language, 3), response_selector(3), DIET_EPOCHS),
        "rasa-light": Rasa(name, light_config(language)),
    }
    if name not in built_in:
        known = [*OURS, *ORACLES, *built_in, *IN_RASA, *CLOUD, *RECORDED, "rasa:CONFIG.yml"]
        hint = nearest_hint(name, known)
        raise BenchmarkError(f"There is no system '{name}'. {hint}")
    return built_in[name]


def _ours(name: str, data: str, settings: Mapping[str, Any]) -> Toplex:
    network = name.split("-")[0]
    own = _for_network(network, settings)
    config = {**OURS[name], **own}
    if isinstance(own.get("ablation"), dict):
        config["ablation"] = {**OURS[name].get("ablation", {}), **own["ablation"]}
    if network == "hermit" and data.startswith("nlubm"):  # the paper's scenario and action
        config.setdefault("act_separator", "_")
    return Toplex(" ".join([name, *_written(own)]), read_options(network, config))


def _for_network(network: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the other network's options, so that one command can set both."""

    def known(name: str) -> set[str]:
        config = Options(name).to_config()
        return {*config, *config["ablation"]}

    foreign = set().union(*map(known, NETWORKS)) - known(network)
    own = {name: value for name, value in settings.items() if name not in foreign}
    if isinstance(own.get("ablation"), dict):
        own["ablation"] = {k: v for k, v in own["ablation"].items() if k not in foreign}
    return own


def _written(settings: Mapping[str, Any], prefix: str = "") -> list[str]:
    """Other settings make another row in the report, so they are part of the name."""
    words = []
    for name, value in sorted(settings.items()):
        is_group = isinstance(value, dict)
        words += _written(value, f"{name}.") if is_group else [f"{prefix}{name}={value}"]
    return words


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise BenchmarkError(f"{path} is not YAML: {error}") from None
    if not isinstance(config, dict) or not config.get("pipeline"):
        raise BenchmarkError(f"{path} has no 'pipeline'. Name a Rasa config that has one.")
    return {"language": config.get("language", "en"), "pipeline": config["pipeline"]}
