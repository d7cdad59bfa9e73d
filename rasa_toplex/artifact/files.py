"""The files of a model folder, their checksums, and the format's version."""

import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec

from rasa_toplex import __version__
from rasa_toplex.errors import ModelError

FORMAT_VERSION = 2

MANIFEST = "model.json"
NETWORK = "network.onnx"
DECODER = "decoder.safetensors"
TOKENIZER = "tokenizer.json"
SUBWORDS = "subwords.safetensors"
WORDLIST = "words.json"
LEXICON = "lexicon.json"
INDEX = "index.safetensors"
SEEN = "seen.json"  # read only to evaluate, and users may delete it
WEIGHTS = "weights.safetensors"  # read only to finetune

Files = dict[str, bytes]


class Version(msgspec.Struct):
    format_version: int


class Listing(Version):
    """What every format has in its manifest."""

    checksums: dict[str, int]


def checksums(files: Mapping[str, bytes]) -> dict[str, int]:
    return {name: zlib.crc32(content) for name, content in sorted(files.items())}


def read_files(folder: Path, *, with_weights: bool) -> tuple[int, Files]:
    """The format's version and the checked files. Call it inside `reading`."""
    manifest = (folder / MANIFEST).read_bytes()
    version = msgspec.json.decode(manifest, type=Version).format_version
    if version > FORMAT_VERSION:
        raise ModelError(
            f"This model has format {version}, and rasa-toplex {__version__} reads formats up to "
            f"{FORMAT_VERSION}. Upgrade rasa-toplex, or train it again."
        )
    present = {path.name: path for path in folder.iterdir()}
    files = {MANIFEST: manifest}
    for name, checksum in msgspec.json.decode(manifest, type=Listing).checksums.items():
        if name == SEEN or (name == WEIGHTS and not with_weights):
            continue
        if name not in present:
            raise ValueError(f"{name} is missing")
        files[name] = present[name].read_bytes()
        if zlib.crc32(files[name]) != checksum:
            raise ValueError(f"{name} is changed")
    return version, files


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Tell damage to a model's own bytes from a fault of this machine, such as a full disk."""
    try:
        yield
    except (ModelError, ImportError, MemoryError):
        raise
    except Exception as error:  # tarfile, zlib and msgspec have no base class in common
        if isinstance(error, OSError) and error.errno:
            place = f" ({error.filename})" if error.filename else ""
            raise ModelError(
                f"The model {path} cannot be read: {error.strerror}{place}."
            ) from error
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(
            f"The model {path} is damaged: {cause}. Copy it again, or train it again."
        ) from error


@contextmanager
def opened_by(library: str) -> Iterator[None]:
    """For a file whose checksum was right, so that the fault is the library's."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # tokenizers and ONNX Runtime raise nothing narrower
        raise ModelError(
            f"The model is whole, but {library} {sys.modules[library].__version__} cannot open it. "
            f"Install the version that trained it, or a newer one: pip install -U {library}. "
            f"The cause: {error}"
        ) from error
