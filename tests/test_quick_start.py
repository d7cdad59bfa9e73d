"""The quick start, as it is written, with the real encoder."""

import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "quick-start.md"
RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}


def test_its_commands_and_snippets_run(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shown = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(), re.DOTALL):
        if language == "yaml":
            (tmp_path / "nlu.yml").write_text(code)
            continue
        done = subprocess.run(
            [*RUNNERS[language], code],
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        shown += done.stdout
    assert "book_trip" in shown and "IN:goodbye" in shown
