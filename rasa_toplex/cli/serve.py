"""toplex serve: answer over HTTP."""

import logging
import os
from pathlib import Path

import click

from rasa_toplex.cli.settings import PATH
from rasa_toplex.errors import OptionError


@click.command()
@click.argument("model", type=PATH)
@click.option("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in.")
@click.option("--port", type=click.IntRange(0, 65535), default=5006, help="0 takes any free port.")
@click.option("--threshold", default=0.0, help="Answer nlu_fallback below this confidence, 0 to 1.")
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    show_default="one for each usable core",
    help="Processes that parse, each with a copy of the model.",
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    metavar="NAME",
    multiple=True,
    help="A name under which callers reach the server, such as a reverse proxy's; repeatable.",
)
def serve(
    model: Path,
    host: str,
    port: int,
    threshold: float,
    workers: int | None,
    allowed_hosts: tuple[str, ...],
) -> None:
    """Serve a model folder or Rasa archive over HTTP, with a playground at /.

    Given a folder of archives, it serves the newest, and swaps when that changes.

    Set TOPLEX_TOKEN to open the routes that read and change lexicons and examples. Set
    TOPLEX_PARSE_TOKEN to make parsing need a token.
    """
    import asyncio

    from rasa_toplex.server.access import PARSE_TOKEN_VARIABLE, TOKEN_VARIABLE, Access
    from rasa_toplex.server.app import Service
    from rasa_toplex.server.cores import usable_cores
    from rasa_toplex.server.deployment import Deployment
    from rasa_toplex.server.running import serve_until_stopped

    if not 0 <= threshold <= 1:
        raise OptionError(f"--threshold must be from 0 to 1, such as 0.5, not {threshold:g}.")
    if not host.strip():  # from an unset shell variable, say; asyncio would listen everywhere
        raise OptionError("--host is empty. Give an address, such as 127.0.0.1 or 0.0.0.0.")
    tokens = (os.environ.get(name, "").strip() for name in (TOKEN_VARIABLE, PARSE_TOKEN_VARIABLE))
    access = Access(host, allowed_hosts, *tokens)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    deployment = Deployment(model, workers or usable_cores(), threshold)
    asyncio.run(serve_until_stopped(Service(deployment, access), host, port))
