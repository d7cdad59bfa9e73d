"""toplex train"""

import os
from pathlib import Path

import click

from rasa_toplex.cli.settings import PATH, read_settings, settings_option
from rasa_toplex.errors import ToplexError
from rasa_toplex.options import read_options


@click.command()
@click.argument("data", type=PATH, nargs=-1, required=True)
@click.option("--out", type=PATH, required=True, help="The model folder to write.")
@click.option("--network", default="hermit", help="hermit or top.")
@settings_option
def train(data: tuple[Path, ...], out: Path, network: str, settings: tuple[str, ...]) -> None:
    """Train a model on the files and folders in DATA, without Rasa."""
    from rasa_toplex.data.reading import read_corpus

    os.environ.setdefault("USE_TF", "0")  # or transformers 4 spends seconds importing it
    options = read_options(network, read_settings(settings))
    corpus = read_corpus(data)
    try:
        from rasa_toplex.training.train import train
    except ModuleNotFoundError as error:
        raise ToplexError(
            f"Training needs {error.name}, which the serving-only install leaves out. "
            "Install rasa-toplex with its dependencies."
        ) from error
    report = train(corpus, options, out)
    click.echo(f"Wrote the {report.precision} model to {out} in {report.seconds:.0f} s.")
