import json
import os
import subprocess
from pathlib import Path

import pytest

os.environ.setdefault("ISOKERN_COMPILE", "always")  # The tests' arrays are too small to earn a kernel.
COMMAND = str(Path(os.environ.get("ISOKERN_BUILD", Path(__file__).parents[2] / "build"), "isokern"))


class Command:
    """The `isokern` program, run in a test's own folder."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, *words, env=None, **options):
        return subprocess.Popen(
            [COMMAND, *map(str, words)],
            cwd=self.folder,
            env={
                **os.environ,
                **{name: str(value) for name, value in (env or {}).items()},
            },
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )

    def __call__(self, *words, status=0, **options):
        process = self.start(*words, **options)
        out, errors = process.communicate(timeout=300)
        assert process.returncode == status, out + errors
        return errors if status == 2 else out

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options))


@pytest.fixture
def isokern(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(tmp_path)
