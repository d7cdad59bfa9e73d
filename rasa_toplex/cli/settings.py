"""What several commands share: the --set option, and the type of a path."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
import yaml

from rasa_toplex.errors import OptionError

PATH = click.Path(path_type=Path, readable=False)  # our readers say better what is wrong with one

settings_option = click.option(
    "--set",
    "settings",
    metavar="OPTION=VALUE",
    multiple=True,
    help="An option as in config.yml; repeatable.",
)


def read_settings(settings: Iterable[str]) -> dict[str, Any]:
    """Turn `epochs=3` and `ablation.crf=false` into a config. Values are YAML."""
    config: dict[str, Any] = {}
    for setting in settings:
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
