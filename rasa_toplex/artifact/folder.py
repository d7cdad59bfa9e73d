"""The model folder: its format version, its card, and writing it whole or not at all."""

import json
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_toplex import __version__
from rasa_toplex.errors import ModelError
from rasa_toplex.features.label_space import Scheme
from rasa_toplex.hermit.levels import HermitScheme
from rasa_toplex.options import Options, read_options
from rasa_toplex.runtime.confidence import Calibration
from rasa_toplex.top.chains import TopScheme

FORMAT_VERSION = 1

CARD_FILE = "model.json"
NETWORK_FILE = "network.onnx"
DECODER_FILE = "decoder.safetensors"
DISAMBIGUATOR_FILE = "disambiguator.onnx"
SEEN_FILE = "seen.json"  # read only to evaluate, and users may delete it
WEIGHTS_FILE = "weights.safetensors"  # read only to finetune

SCHEMES: dict[str, type[Scheme]] = {"hermit": HermitScheme, "top": TopScheme}


@dataclass(frozen=True)
class Card:
    """All that shapes a model, so that no later default can change it."""

    options: Options
    scheme: Scheme
    intent_names: dict[str, str]  # each frame label or `a+b` name -> the intent that Rasa knows
    calibration: Calibration
    encoder: str
    encoder_config: dict[str, Any]
    most_pieces: int
    precision: str = "int8"

    def write(self, folder: Path) -> None:
        """Last of the folder's files, since it lists the others."""
        stored = {
            "format_version": FORMAT_VERSION,
            "package_version": __version__,
            **vars(self),
            "network": self.options.network,
            "options": self.options.to_config(),
            "scheme": self.scheme.stored(),
            "calibration": self.calibration._asdict(),
            "checksums": {path.name: _checksum(path) for path in sorted(folder.iterdir())},
        }
        (folder / CARD_FILE).write_text(json.dumps(stored), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path, *, with_weights: bool = False) -> "Card":
        """Also checks the files that will be read. Call it inside `reading`."""
        stored = json.loads((folder / CARD_FILE).read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"This model has format {stored['format_version']}, and rasa-toplex {__version__} "
                f"reads formats up to {FORMAT_VERSION}. Upgrade rasa-toplex, or train it again."
            )
        present = {path.name: path for path in folder.iterdir()}
        for name, checksum in stored["checksums"].items():
            if name == SEEN_FILE or (name == WEIGHTS_FILE and not with_weights):
                continue
            if name not in present or _checksum(present[name]) != checksum:
                raise ValueError(f"{name} is {'changed' if name in present else 'missing'}")
        scheme = SCHEMES[stored["network"]](**stored["scheme"])
        if unnamed := set(scheme.intents) - stored["intent_names"].keys():
            raise KeyError(min(unnamed))
        return cls(
            read_options(stored["network"], stored["options"]),
            scheme,
            stored["intent_names"],
            Calibration(**stored["calibration"]),
            stored["encoder"],
            stored["encoder_config"],
            stored["most_pieces"],
            stored["precision"],
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report whatever goes wrong while a model's files are read as damage to the model."""
    try:
        yield
    except ModelError:
        raise
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # tokenizers and ONNX Runtime raise nothing narrower
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(
            f"The model {path} is damaged: {cause}. Copy it again, or train it again."
        ) from error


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
    if out.is_mount():
        raise ModelError(f"{out} is a mount point, which cannot be replaced. Name a folder in it.")
    try:
        ours = {CARD_FILE, *json.loads((out / CARD_FILE).read_bytes())["checksums"]}
    except (OSError, ValueError, KeyError, TypeError):
        ours = set()
    others = sorted({path.name for path in out.iterdir()} - ours - {".DS_Store"})
    if others:
        raise ModelError(
            f"{out} holds '{others[0]}', which is not part of a model and would be lost. "
            "Name a new or empty folder."
        )


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
