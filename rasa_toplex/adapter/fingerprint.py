"""A digest of what training reads besides the config and the data, for Rasa's cache."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from rasa_toplex.lexicon.sources.snapshots import source_fingerprint
from rasa_toplex.options import Ablation, Options

PACKAGE = Path(__file__).parents[1]
# Naming what is left out makes new code count until someone says otherwise.
NOT_IN_TRAINING = {"actions.py", "benchmarks", "cli", "evaluation", "review", "server", "web"}


def training_fingerprint(options: Options) -> str:
    """Covers our code, the lexicon files and a local encoder. Live examples are not trained on."""
    code = [
        path
        for path in PACKAGE.rglob("*.py")
        if path.relative_to(PACKAGE).parts[0] not in NOT_IN_TRAINING
    ]
    if options.ablation != Ablation():
        code += (PACKAGE / "benchmarks" / "variants").glob("*.py")
    encoder = Path(options.encoder).expanduser().glob("*")
    return f"{_digest(code)} {source_fingerprint(options)} {_digest(encoder)}"


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, paths)):
        digest.update(path.read_bytes())
    return digest.hexdigest()
