"""The --network and --set options, which several commands share."""

from typing import Annotated, Any

import typer
import yaml

from rasa_toplex.errors import OptionError

Network = Annotated[str, typer.Option("--network", help="hermit or top.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="OPTION=VALUE", help="An option as in config.yml; repeatable."),
]


def read_settings(settings: list[str] | None) -> dict[str, Any]:
    """Turn `epochs=3` and `ablation.crf=false` into a config. Values are YAML."""
    config: dict[str, Any] = {}
    for setting in settings or []:
        name, equals, written = setting.partition("=")
        if not equals:
            raise OptionError(f"--set takes OPTION=VALUE, such as epochs=5, not '{setting}'.")
        option, _, key = name.strip().partition(".")
        value = written if option == "act_separator" else _read_value(name, written)
        earlier = config.get(option)
        siblings = earlier if isinstance(earlier, dict) else {}
        config[option] = {**siblings, key: value} if key else value
    return config


def _read_value(name: str, written: str) -> Any:
    try:
        return yaml.safe_load(written)
    except yaml.YAMLError:
        raise OptionError(
            f"The value of --set {name} is not YAML. Write it as you would in config.yml."
        ) from None
