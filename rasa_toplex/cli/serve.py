"""toplex serve: answer over HTTP."""

import logging
import os
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from rasa_toplex.errors import OptionError


def serve(
    model: Annotated[Path, typer.Argument(help="A model folder or a Rasa archive.")],
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 5006,
    threshold: Annotated[
        float, typer.Option(help="Answer nlu_fallback below this confidence, from 0 to 1.")
    ] = 0.0,
) -> None:
    """Serve a model over HTTP, with a playground at /.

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
