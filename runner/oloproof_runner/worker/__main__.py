"""The worker's end of the pipe. Each message, either way, is one line of JSON.

The first line in says what to do. With `subjects`, the answer is how each looks now. Otherwise
the system is loaded, and each later line `[number, input]` gets a `done` message in return.
"""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

from oloproof_runner.worker.facts import Observer

EXIT_ALLOWANCE_S = 3.0


class Pipe:
    """Takes over standard input and output, so that the system's own `print` does no harm."""

    def __init__(self) -> None:
        self.incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        self._lock = threading.RLock()
        self._nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(self._nothing, 0)
        os.dup2(2, 1)

    def send(self, *message: object) -> None:
        line = json.dumps(message).encode() + b"\n"
        with self._lock:
            try:
                self._outgoing.write(line)
                self._outgoing.flush()
            except BrokenPipeError:
                _end_with_children()

    def abandon(self) -> None:
        """Let go in a forked child, which would otherwise hide this process's death."""
        os.dup2(self._nothing, self._outgoing.fileno())


def _end_with_children() -> None:
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)


def _serve(pipe: Pipe, orders: dict[str, Any]) -> None:
    from queue import SimpleQueue

    from oloproof_runner.worker.serve import Function, Requests, Server, place_of
    from oloproof_runner.worker.watch import Watch

    folder = Path(orders["folder"])
    watch = Watch(folder, Path(orders["store"]), lambda fact: pipe.send("fact", *fact))
    requests: Requests = SimpleQueue()

    def listen() -> None:
        for line in pipe.incoming:
            if line.endswith(b"\n"):
                requests.put(json.loads(line))
        # The runner has finished or been killed. A hung system must not outlive it.
        watch.active = False
        requests.put(None)
        time.sleep(EXIT_ALLOWANCE_S)
        _end_with_children()

    def after_fork() -> None:
        watch.active = False
        pipe.abandon()

    threading.Thread(target=listen, daemon=True).start()
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=after_fork)
    # What was imported on the way here must be imported again, under watch, if the system wants it.
    for name in list(sys.modules):
        if name.partition(".")[0] not in {*sys.stdlib_module_names, "__main__"}:
            del sys.modules[name]
    sys.path.insert(0, str(folder))
    watch.start()
    try:
        function = Function(orders["callable"], orders["config"])
    except BaseException as error:
        pipe.send("unusable", f"{type(error).__name__}{place_of(error, folder)}: {error}")
        return
    pipe.send("ready")
    server = Server(function, folder, orders["timeout_s"], pipe.send)
    server.serve(requests, orders["concurrency"])


def main() -> None:
    pipe = Pipe()
    orders = json.loads(pipe.incoming.readline() or sys.exit())
    if "subjects" in orders:
        observer = Observer(Path(orders["store"]))
        pipe.send(*(observer.observe(*subject) for subject in orders["subjects"]))
    else:
        _serve(pipe, orders)


if __name__ == "__main__":
    main()
