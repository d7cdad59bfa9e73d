"""Writing a model folder whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from rasa_toplex.artifact.files import MANIFEST, Listing
from rasa_toplex.errors import ModelError


@contextmanager
def writing(out: Path) -> Iterator[Path]:
    """A fresh folder that takes the place of `out` once the block has ended well."""
    out = out.resolve()
    _check_replaceable(out)
    draft = out.with_name(f".{out.name}.{secrets.token_hex(4)}")
    draft.mkdir(parents=True)
    try:
        new, old = draft / "new", draft / "old"
        new.mkdir()
        yield new
        _check_replaceable(out)
        if out.exists():
            out.rename(old)
        try:
            new.rename(out)
        except BaseException:
            if old.exists():
                old.rename(out)
            raise
    finally:
        shutil.rmtree(draft)


def _check_replaceable(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise ModelError(f"{out} is a file. Name a folder for the model.")
    if os.path.ismount(out):  # Path.is_mount raises on Windows
        raise ModelError(f"{out} is a mount point, which cannot be replaced. Name a folder in it.")
    try:
        ours = {
            MANIFEST,
            *msgspec.json.decode((out / MANIFEST).read_bytes(), type=Listing).checksums,
        }
    except (OSError, msgspec.DecodeError):
        ours = set()
    others = sorted({path.name for path in out.iterdir()} - ours - {".DS_Store"})
    if others:
        raise ModelError(
            f"{out} holds '{others[0]}', which is not part of a model and would be lost. "
            "Name a new or empty folder."
        )
