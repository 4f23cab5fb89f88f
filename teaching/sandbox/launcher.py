"""Start sandboxed processes: by asking the fork server, or as new interpreters.

This imports nothing heavy, so that a command can start the server first, and let it warm up while
the command loads nbgrader.
"""

import atexit
import contextlib
import dataclasses
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from teaching.course.limits import Limits

KEPT = """PATH HOME USERPROFILE APPDATA SYSTEMROOT PYTHONPATH LD_LIBRARY_PATH MPLCONFIGDIR
    XDG_CACHE_HOME OPENBLAS_CORETYPE OPENBLAS_L2_SIZE"""
SET = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # Otherwise glibc asks the kernel afresh for each array of a megabyte, which doubles its cost.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "USER": "student",
}


@dataclass
class Child:
    """Once the process has been killed, `reap` must be called. If asked, it gives the exit code."""

    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    reap: Callable[[bool], int | None]


def as_utf8(path: str | Path) -> str:
    """The path as a sandboxed process spells it: that runs in UTF-8, whatever our locale."""
    return os.fsencode(path).decode("utf-8", "surrogateescape")


class Launcher:
    """One for each environment. Any thread may use it."""

    def __init__(self, environment: dict[str, str]):
        self.home = tempfile.mkdtemp(prefix="grading-")  # It holds the scratch folders.
        atexit.register(shutil.rmtree, self.home, ignore_errors=True)
        self.environment = environment | SET | {"IPYTHONDIR": self.home}
        self.lock = threading.RLock()
        self.server: subprocess.Popen[bytes] | None = None

    def warm(self) -> None:
        """Start the fork server, unless it is running."""
        with self.lock:
            if self.server is None or self.server.poll() is not None:
                self.line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                with theirs:
                    self.server = self._python(stdin=theirs, stdout=subprocess.DEVNULL)

    def start(self, limits: Limits) -> Child:
        settings = dataclasses.asdict(limits) | {"protected": list(map(as_utf8, limits.protected))}
        if limits.fork:
            return self._fork(settings)
        process = self._python(json.dumps(settings), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdin and process.stdout
        return Child(process.pid, process.stdin, process.stdout, lambda wanted: process.wait())

    def _python(self, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "teaching.sandbox.server", self.home, *arguments]
        return subprocess.Popen(
            command, env=self.environment, cwd=self.home, start_new_session=True, **streams
        )

    def _fork(self, settings: dict[str, Any]) -> Child:
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        try:
            with self.lock:
                self.warm()
                order = json.dumps(["fork", settings]).encode()
                socket.send_fds(self.line, [order], [their_in, their_out])
                pid = int(self.line.recv(32))
        finally:
            os.close(their_in)
            os.close(their_out)

        def reap(wanted: bool) -> int | None:
            with self.lock, contextlib.suppress(OSError, ValueError):
                self.line.send(json.dumps(["wait" if wanted else "forget", pid]).encode())
                if wanted:
                    return int(self.line.recv(32))
            return None

        return Child(pid, os.fdopen(our_out, "wb"), os.fdopen(our_in, "rb"), reap)


_launchers: dict[str, Launcher] = {}
_choosing = threading.Lock()


def launcher() -> Launcher:
    environment = {name: os.environ[name] for name in KEPT.split() if name in os.environ}
    with _choosing:
        if str(environment) not in _launchers:
            _launchers[str(environment)] = Launcher(environment)
        return _launchers[str(environment)]
