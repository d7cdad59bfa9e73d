"""toplex train"""

from pathlib import Path
from typing import Annotated

import typer

from rasa_toplex.cli.settings import Network, Settings, read_settings
from rasa_toplex.errors import ToplexError
from rasa_toplex.options import read_options


def train(
    data: Annotated[list[Path], typer.Argument(help="Files and folders of training data.")],
    out: Annotated[Path, typer.Option(help="The model folder to write.")],
    network: Network = "hermit",
    settings: Settings = None,
) -> None:
    """Train a model, without Rasa."""
    from rasa_toplex.data.reading import read_corpus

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
    typer.echo(f"Wrote the {report.precision} model to {out} in {report.seconds:.0f} s.")
