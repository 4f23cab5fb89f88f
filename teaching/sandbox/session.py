"""The judge's end of a student's process: start it, ask it things, watch it and end it."""

import atexit
import contextlib
import dataclasses
import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO, Any

import psutil

from teaching.course.errors import CourseError
from teaching.course.limits import Limits
from teaching.sandbox import channel, confine
from teaching.submission import files

KEPT = """PATH HOME USERPROFILE APPDATA SYSTEMROOT PYTHONPATH LD_LIBRARY_PATH MPLCONFIGDIR
    XDG_CACHE_HOME OPENBLAS_CORETYPE OPENBLAS_L2_SIZE"""
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}


class Lost(BaseException):
    """The process died or had to be ended. It is no Exception, so that no test can swallow it."""


def require_confinement(limits: Limits) -> None:
    if confine.obstacle() and not limits.allow_unconfined:
        raise CourseError(
            f"No student's code was run, because {confine.obstacle()}.\n"
            "Unconfined, it could read and change your files. To go on anyway, add this line to "
            "nbgrader_config.py:\n    c.Grading.allow_unconfined = True"
        )


def _as_utf8(path: str | Path) -> str:
    """The path as the student's process spells it: that runs in UTF-8, whatever our locale."""
    return os.fsencode(path).decode("utf-8", "surrogateescape")


def _launch(limits: Limits, home: str, **streams: Any) -> subprocess.Popen[bytes]:
    env = {name: os.environ[name] for name in KEPT.split() if name in os.environ}
    env |= ONE_THREAD | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "IPYTHONDIR": home}
    protected = [_as_utf8(path) for path in limits.protected]
    settings = json.dumps(dataclasses.asdict(limits) | {"protected": protected})
    command = [sys.executable, "-P", "-m", "teaching.sandbox.student", settings, home]
    return subprocess.Popen(command, env=env, cwd=home, start_new_session=True, **streams)


@functools.cache
def _server(limits: Limits) -> tuple[str, socket.socket | None, object]:
    """A folder for scratch folders and, if forking, the line to the server and its process."""
    home = tempfile.mkdtemp(prefix="grading-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    if not limits.fork:
        return home, None, None
    ours, theirs = socket.socketpair()
    with theirs:
        return home, ours, _launch(limits, home, stdin=theirs, stdout=subprocess.DEVNULL)


class Session:
    """One process in a fresh scratch folder. Only one may be open at a time in a judge."""

    def __init__(self, limits: Limits, given: dict[str, bytes]):
        require_confinement(limits)
        home, server, _ = _server(limits)
        self.limits, self.scratch = limits, Path(tempfile.mkdtemp(dir=home))
        self.deadline, self.reason, self.closed = float("inf"), "", threading.Event()
        files.write(given, self.scratch)
        self.quota = (limits.disk_mb << 20) + sum(map(len, given.values()))
        self.requests: IO[bytes]
        self.replies: IO[bytes]
        try:
            if server:
                (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
                socket.send_fds(server, [b"."], [their_in, their_out])
                os.close(their_in)
                os.close(their_out)
                self.requests, self.replies = os.fdopen(our_out, "wb"), os.fdopen(our_in, "rb")
                self.spawned, pid = None, int.from_bytes(server.recv(8))
            else:
                self.spawned = _launch(limits, home, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                assert self.spawned.stdin and self.spawned.stdout
                self.requests, self.replies = self.spawned.stdin, self.spawned.stdout
                pid = self.spawned.pid
            channel.send(self.requests, _as_utf8(self.scratch))
            channel.receive(self.replies)  # It is ready, and confined.
        except (OSError, ValueError):
            raise CourseError("The grading process did not start. Its error is above.") from None
        self.process = psutil.Process(pid)
        self.watcher = threading.Thread(target=self._watch, daemon=True)
        self.watcher.start()

    def ask(self, action: str, arguments: Any, room: int = 0) -> dict[str, Any]:
        """The process's reply. It may hold anything, since the student controls that end."""
        self.deadline = time.monotonic() + self.limits.cell_seconds
        try:
            channel.send(self.requests, [action, room, arguments])
            return dict(channel.receive(self.replies))
        except (OSError, ValueError, TypeError, RecursionError):
            raise Lost(self.reason or "crashed, quit or returned far too much") from None
        finally:
            self.deadline = float("inf")

    def close(self) -> None:
        self.closed.set()
        self._kill()
        self.watcher.join()
        for stream in (self.requests, self.replies):
            with contextlib.suppress(OSError):
                stream.close()
        if self.spawned:
            self.spawned.wait()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _watch(self) -> None:
        while not self.closed.wait(0.1) and not self.reason:
            with contextlib.suppress(psutil.Error, OSError):
                self.reason = self._excess()
        self._kill()

    def _excess(self) -> str:
        limits = self.limits
        if time.monotonic() > self.deadline:
            return f"ran for over {limits.cell_seconds:g} seconds"
        family = self._family()
        if sum(process.num_threads() for process in family) > limits.threads:
            return f"started over {limits.threads} threads or processes"
        if sum(process.memory_info().rss for process in family) > limits.memory_mb << 20:
            return f"used over {limits.memory_mb} MB of memory"
        used = 0
        for path in self.scratch.rglob("*"):
            if (used := used + path.lstat().st_size + 4096) > self.quota:
                return f"wrote over {limits.disk_mb} MB"
        return ""

    def _family(self) -> list[psutil.Process]:
        alone = not self.limits.allow_programs and not confine.obstacle()
        return [self.process, *([] if alone else self.process.children(recursive=True))]

    def _kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in self._family():
                process.kill()
        if sys.platform != "win32":  # Confined, it cannot leave its group, so this ends orphans.
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
