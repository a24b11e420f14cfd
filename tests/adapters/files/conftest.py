import fcntl
import os
import subprocess
from pathlib import Path

import pytest

from benchmarks.file_adapters import QUIET, eval_tools
from benchmarks.harness import PEERS


@pytest.fixture
def exports(shared):
    return shared / "exports"


@pytest.fixture(scope="session")
def written_by(tmp_path_factory):
    """Run a script of writers/ with the real library, and return the folder that it wrote to."""
    PEERS.mkdir(parents=True, exist_ok=True)
    with (PEERS / "eval-tools.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Test processes side by side would each install it.
        python = eval_tools()

    def write(script):
        folder = tmp_path_factory.mktemp(script)
        # Only these variables, so that no key of the developer's reaches the library.
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), **QUIET}
        command = [python, Path(__file__).parent / "writers" / f"{script}.py"]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return folder

    return write
