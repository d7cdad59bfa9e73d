"""toplex review: label real messages on a local page."""

import sys
from contextlib import closing
from pathlib import Path

import click

from rasa_toplex.cli.settings import PATH


@click.command()
@click.argument("model", type=PATH)
@click.argument("sources", metavar="MESSAGES...", nargs=-1, required=True)
@click.option("--data", type=PATH, multiple=True, help="The training data; repeatable.")
@click.option("--out", type=PATH, required=True, help="The Rasa YAML file that takes the labels.")
@click.option(
    "--last", metavar="N", type=click.IntRange(min=1), help="Only each source's newest N."
)
@click.option("--port", type=click.IntRange(0, 65535), default=5007, help="0 takes any free port.")
def review(
    model: Path,
    sources: tuple[str, ...],
    data: tuple[Path, ...],
    out: Path,
    last: int | None,
    port: int,
) -> None:
    """Label the messages that a model is least sure of, and find new topics among them.

    MESSAGES are text, CSV or JSON Lines files, or Rasa's SQL tracker store, as an SQLite file or a
    database's URL. They are only read.
    """
    from aiohttp import web
    from rich.console import Console
    from rich.progress import Progress

    from rasa_toplex.data.reading import read_corpus
    from rasa_toplex.review.app import application, listen
    from rasa_toplex.review.history import History
    from rasa_toplex.review.label_file import LabelFile
    from rasa_toplex.review.messages import read_messages
    from rasa_toplex.review.opening import open_review
    from rasa_toplex.review.pile import fold_repeats
    from rasa_toplex.runtime.model import load

    # Whatever can be refused is refused before the slow part.
    with listen(port) as listener, closing(load(model, threads=1)) as loaded:
        loaded.require_index()
        pile = fold_repeats(text for source in sources for text in read_messages(source, last))
        examples = read_corpus(data).examples if data else []
        file = LabelFile(out)
        with History(out).locked():
            file.check_writable()
        with Progress(console=Console(file=sys.stderr)) as progress:
            session, screen = open_review(loaded, model, pile, examples, file, progress)
        with session:
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            web.run_app(
                application(session, screen),
                sock=listener,
                access_log=None,
                print=lambda _: click.echo(f"Reviewing on {address}\nCtrl-C stops.", err=True),
            )
