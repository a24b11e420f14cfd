"""What every benchmark shares: timing a process, a venv per peer, and printing a table."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
OLOPROOF = Path(sys.executable).with_name("oloproof")
PEERS = ROOT / "build" / "peers"
# A child's peak memory starts from its parent's, so a small process must be the parent.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
output_to_stderr = [(os.POSIX_SPAWN_DUP2, 2, 1)]
pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=output_to_stderr)
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Table:
    """One measurement: its title, how it was made, and its rows."""

    title: str
    method: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        grid = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
        return f"### {self.title}\n\n{self.method}\n\n{grid}\n"


class Cost(NamedTuple):
    """What a whole process took, start-up included."""

    seconds: float
    peak_mb: float


def timed_process(
    command: Sequence[str | Path],
    cwd: Path,
    exits: Sequence[int] = (0,),
    env: Mapping[str, str] | None = None,
) -> Cost:
    """Run a command to its end. An exit code outside `exits` is an error, not a fast result."""
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _LAUNCHER, *command],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
    )
    if done.returncode not in exits or not done.stdout:
        raise RuntimeError(f"{command} exited {done.returncode}: {done.stderr[-2000:]!r}")
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def best_in_turn(*jobs: Callable[[], Cost], rounds: int = 5) -> list[Cost]:
    """Give each job's least cost. Taking turns spreads the machine's slow spells over all."""
    costs = [[job() for job in jobs] for _ in range(rounds)]
    return [min(of_job) for of_job in zip(*costs, strict=True)]


def peer_venv(name: str, *requirements: str) -> Path:
    """Install a peer in a venv of its own, once, and return that venv's `bin` folder."""
    venv = PEERS / name
    if not (venv / "ready").exists():
        uv = [sys.executable, "-m", "uv", "--quiet", "--no-config"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, venv], check=True)
        install = ["pip", "install", "--compile-bytecode", "--python", str(venv), *requirements]
        subprocess.run([*uv, *install], check=True, cwd=tempfile.gettempdir())
        (venv / "ready").touch()
    return venv / "bin"


def report(measure: Callable[[bool], list[Table]]) -> None:
    """Print one module's tables. `--quick` asks for small sizes, to try the script out."""
    for table in measure("--quick" in sys.argv):
        print(table.markdown())
