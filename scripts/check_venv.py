"""Exit with 0 if this Python has the checkout, the tools and each requirement in the arguments."""

import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import tomli
from packaging.requirements import Requirement

root = Path(__file__).resolve().parents[1]
settings = tomli.loads((root / "pyproject.toml").read_text(encoding="utf-8"))
wanted = [
    *settings["project"]["dependencies"],
    *settings["dependency-groups"]["dev"],
    *sys.argv[1:],
]
for requirement in map(Requirement, wanted):
    applies = requirement.marker is None or requirement.marker.evaluate()
    if applies and not requirement.specifier.contains(version(requirement.name), prereleases=True):
        sys.exit(f"{requirement} is not installed")

package = find_spec("rasa_toplex")
if package is None or Path(str(package.origin)).resolve().parents[1] != root:
    sys.exit("this checkout is not installed")
