"""A cloud service as a system that the benchmark runner can compare."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rasa_toplex.benchmarks.cloud.account import endpoint, variable
from rasa_toplex.benchmarks.cloud.client import NOTE_FILE, Client
from rasa_toplex.benchmarks.system import BenchmarkError, System, code_digest
from rasa_toplex.data.corpus import Corpus
from rasa_toplex.data.parse import Parse

logger = logging.getLogger(__name__)


class CloudSystem(System):
    remote = True

    def __init__(self, name: str, client: type[Client], overwrite: bool) -> None:
        self.name = name
        self._client = client
        self._overwrite = overwrite
        # Whatever answers outside the vendor's domains is not the service.
        self.stand_in = any(
            not (endpoint(key).host or "").endswith(client.vendor_domains)
            for key in client.endpoint_variables
            if variable(key, "")
        )

    def training_identity(self) -> dict[str, Any]:
        return {
            "service": self.name,
            "stand_in": self.stand_in,
            "code": code_digest("benchmarks/cloud"),
            **self._client.settings(),
        }

    def check(self) -> None:
        with TemporaryDirectory() as empty, self._connected(Path(empty)):
            pass

    def train(self, corpus: Corpus, folder: Path) -> dict[str, Any]:
        with self._connected(folder) as client:
            client.note["intents"] = sorted({example.intent for example in corpus.examples})
            return client.train(corpus.examples)

    def parse(self, texts: Sequence[str], folder: Path) -> Iterator[Parse]:
        with self._connected(folder) as client:
            for text in texts:
                if text.strip() and len(text) <= client.longest_query:
                    parse, seconds = client.ask(text)
                else:
                    client.doubts["texts too long or empty, answered with the fallback"] += 1
                    parse, seconds = Parse(text), 0.0
                self.latency_ms = seconds * 1000  # the runner's own clock would count the pacing
                yield parse

    def clean_up(self, folder: Path) -> None:
        if not (folder / NOTE_FILE).exists():
            return
        with self._connected(folder) as client:
            if client.note["address"] == str(client.api.base):
                client.remove()
            else:
                logger.warning(
                    "%s: '%s' is left at %s, where the environment no longer points. "
                    "Remove it by hand.",
                    *(client.title, client.name, client.note["address"]),
                )
        (folder / NOTE_FILE).unlink()

    def export(self, corpus: Corpus, folder: Path) -> Path:
        path = folder / self._client.upload_name
        path.write_bytes(self._client.upload(corpus.examples))
        return path

    @contextmanager
    def _connected(self, folder: Path) -> Iterator[Client]:
        with ExitStack() as resources:
            client = self._client(folder, self._overwrite, resources)
            try:
                yield client
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                raise BenchmarkError(
                    f"{client.title}: a reply is not in the documented shape "
                    f"({client.api.quote(repr(error))}). Check the endpoint."
                ) from error
            finally:
                for doubt, count in (+client.doubts).items():
                    logger.warning("%s: %s: %d", client.title, doubt, count)
