"""Finding a model's files, in a folder or inside a Rasa archive."""

import logging
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rasa_toplex.artifact.files import MANIFEST, reading
from rasa_toplex.errors import ModelError
from rasa_toplex.networks import COMPONENT_NAMES

logger = logging.getLogger(__name__)

MAX_UNPACKED_BYTES = 8 * 2**30
MAX_MEMBERS = 10_000

# Rasa names a component's folder after the class and its place in the pipeline.
_MEMBER = re.compile(
    rf"(?:\./)?components/train_[\w.]*(?:{'|'.join(COMPONENT_NAMES.values())})(\d{{1,4}})"
    r"/(\w[\w.-]*)",
    re.ASCII,
)


@contextmanager
def read_model_files(path: Path) -> Iterator[Path]:
    """The model's folder. One taken from an archive is gone when the block ends."""
    if (path / MANIFEST).is_file():
        yield path
    elif path.is_dir():
        archives = sorted(path.glob("*.tar.gz"), key=lambda archive: archive.stat().st_mtime)
        if not archives:
            raise ModelError(
                f"{path} holds no {MANIFEST} and no Rasa archive. Name a folder that "
                "`toplex train` wrote, or an archive that `rasa train` wrote."
            )
        with read_model_files(archives[-1]) as folder:  # the newest, as Rasa itself chooses
            yield folder
    elif not path.exists():
        raise ModelError(f"There is no model at {path}. Check the path, or train one.")
    elif not tarfile.is_tarfile(path):
        raise ModelError(f"{path} is neither a model folder nor a Rasa archive (.tar.gz).")
    else:
        with tempfile.TemporaryDirectory(prefix="toplex-") as scratch:
            with reading(path):
                folder = _unpack(path, Path(scratch))
            yield folder


def _unpack(path: Path, scratch: Path) -> Path:
    """Copy out plain files only, to names that we make: nothing can land outside `scratch`."""
    size = 0
    with tarfile.open(path) as archive:
        for count, member in enumerate(archive):
            size += member.size
            if size > MAX_UNPACKED_BYTES or count >= MAX_MEMBERS:
                raise ModelError(
                    f"{path} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB or "
                    f"{MAX_MEMBERS} files, which no Rasa model does."
                )
            found = _MEMBER.fullmatch(member.name)
            if found and member.isfile() and (source := archive.extractfile(member)):
                folder = scratch / found[1]
                folder.mkdir(exist_ok=True)
                with (folder / found[2]).open("wb") as target:
                    shutil.copyfileobj(source, target, 2**20)
    folders = sorted(scratch.iterdir(), key=lambda folder: int(folder.name))
    if not folders:
        raise ModelError(
            f"The archive {path} has no HermitTagger or TopParser. Put one in the pipeline of "
            "config.yml and run `rasa train`."
        )
    if len(folders) > 1:
        logger.info("%s has several of our components: using the last, whose intent wins.", path)
    return folders[-1]
