"""toplex serve: answer over HTTP."""

import logging
import os
from contextlib import closing
from pathlib import Path

import click

from rasa_toplex.cli.settings import PATH
from rasa_toplex.errors import OptionError


@click.command()
@click.argument("model", type=PATH)
@click.option("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in.")
@click.option("--port", type=click.IntRange(0, 65535), default=5006, help="0 takes any free port.")
@click.option("--threshold", default=0.0, help="Answer nlu_fallback below this confidence, 0 to 1.")
def serve(model: Path, host: str, port: int, threshold: float) -> None:
    """Serve a model folder or Rasa archive over HTTP, with a playground at /.

    Set TOPLEX_TOKEN to open the routes that read and change lexicons.
    """
    import asyncio

    from rasa_toplex.runtime.model import load
    from rasa_toplex.server.app import Service
    from rasa_toplex.server.lexicons import TOKEN_VARIABLE
    from rasa_toplex.server.running import serve_until_stopped

    if not 0 <= threshold <= 1:
        raise OptionError(f"--threshold must be from 0 to 1, such as 0.5, not {threshold:g}.")
    if not host.strip():  # from an unset shell variable, say; asyncio would listen everywhere
        raise OptionError("--host is empty. Give an address, such as 127.0.0.1 or 0.0.0.0.")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    with closing(load(model)) as loaded:
        service = Service(loaded, threshold, os.environ.get(TOKEN_VARIABLE, "").strip())
        asyncio.run(serve_until_stopped(service, host, port))
