"""Where the public data lies, and the pinned download of NLU-BM."""

import json
import os
from pathlib import Path

from rasa_toplex.benchmarks.system import BenchmarkError
from rasa_toplex.data.files import cache_folder

NLUBM_URL = "https://raw.githubusercontent.com/xliuhw/NLU-Evaluation-Data/f6071b4"
_STAMP = "2018_03_22-13_01_25_169"
_FOLDS = f"CrossValidation/out4RasaReal/rasa_json_{_STAMP}_80Train/CrossValidation"
_CHECKSUMS = Path(__file__).with_name("nlubm_checksums.json")


def data_folder() -> Path:
    """TOPLEX_DATA, else the shared folder beside a checkout, else the user's cache."""
    if named := os.environ.get("TOPLEX_DATA"):
        return Path(named).expanduser()
    beside = Path("../shared/data")
    if beside.is_dir():
        return beside.resolve()
    return cache_folder() / "data"


def nlubm_names(fold: int) -> tuple[str, str]:
    """The paths of a fold's training and test files in their repository."""
    return (
        f"{_FOLDS}/KFold_{fold}/merged/RasaNlu_Merged_KFold_{fold}_{_STAMP}.json",
        f"{_FOLDS}/KFold_{fold}/mergedTestset/RasaNluTestset_Merged_{_STAMP}.json",
    )


def nlubm_files(fold: int) -> tuple[Path, ...]:
    """The training and the test file, downloaded if they are absent, and checked."""
    return tuple(map(_pinned, nlubm_names(fold), json.loads(_CHECKSUMS.read_bytes())[str(fold)]))


def _pinned(name: str, checksum: str) -> Path:
    import pooch

    path = data_folder() / "NLU-Evaluation-Data" / name
    if path.exists():  # pooch would replace a file that the user has changed
        if pooch.file_hash(str(path)) != checksum:
            raise BenchmarkError(
                f"{path} is not the published file: its checksum differs. "
                "Delete it to have it downloaded again."
            )
        return path
    url = f"{NLUBM_URL}/{name}"
    remedy = "Try again, or put a copy of NLU-Evaluation-Data in the folder that TOPLEX_DATA names."
    try:
        return Path(pooch.retrieve(url, checksum, path.name, path.parent))
    except OSError as error:
        raise BenchmarkError(f"Cannot download {url}: {error}. {remedy}") from None
    except ValueError:
        raise BenchmarkError(f"The download of {url} has the wrong checksum. {remedy}") from None
