"""The process that runs a student's code, and the server that forks such processes.

The server is a new interpreter with a bare environment. It imports the libraries once, and never
sees a test or a submission, so a process forked from it inherits nothing worth stealing. That is
why this is not multiprocessing's forkserver, which hands down its parent's environment.
"""

import ast
import contextlib
import gc
import json
import os
import random
import shutil
import signal
import socket
import sys
from typing import IO, Any

import numpy as np
from IPython.core.inputtransformer2 import TransformerManager

from helpers import plots
from helpers.checks.tutor import describe
from teaching.course import cells
from teaching.course.limits import Limits
from teaching.sandbox import channel, confine, shell


class Student:
    """Each public method answers one kind of request from the judge."""

    def __init__(self) -> None:
        self.shell, self.functions = shell.start(), list[Any]()

    def run(self, source: str) -> None:
        self.shell.run_cell(source, store_history=True)
        shell.show_figures()

    def test(self, source: str) -> Any:
        """Run a test here, past anything that was hooked into the shell. Returns its value."""
        tree, names = ast.parse(TransformerManager().transform_cell(source)), self.shell.user_ns
        last = cells.pop_value(tree, source)
        with self.shell.builtin_trap:
            exec(compile(tree, "<test>", "exec"), names)
            value = eval(compile(last, "<test>", "eval"), names)
        shell.show_figures()
        return value

    def get(self, name: str) -> Any:
        return self.shell.user_ns[name]

    def call(self, number: int, arguments: list[Any], options: dict[str, Any]) -> Any:
        """The result, and the arguments as the function left them."""
        return self.functions[number](*arguments, **options), arguments

    def serve(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        def keep(function: Any) -> int:
            self.functions.append(function)
            return len(self.functions) - 1

        while True:
            action, room, arguments = channel.receive(requests)
            sys.stdout = sys.stderr = shell.OUTPUTS
            shell.OUTPUTS.reset(room)
            try:
                value = getattr(self, action)(
                    *channel.decode(arguments, self.functions.__getitem__)
                )
                reply = {"value": channel.encode(value, keep)}
            except BaseException as error:
                reply = {
                    "error": describe(error),
                    "kinds": [k.__name__ for k in type(error).__mro__],
                }
                if isinstance(error, AssertionError) and hasattr(error, "hint"):
                    reply["hint"] = str(error)
            channel.send(replies, {**reply, "outputs": shell.OUTPUTS.items})


def live(student: Student, walls: confine.Walls | None, reading: int, writing: int) -> None:
    """Move into the scratch folder, shut the door, and serve until killed."""
    requests, replies = os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
    scratch = channel.receive(requests)
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch, NBGRADER_EXECUTION="autograde")
    sys.path.append(scratch)  # Last, so that a stray numpy.py cannot hide the real one.
    random.seed(0)
    np.random.seed(0)
    if walls:
        walls.enter(scratch)
    for standard in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    channel.send(replies, "ready")
    student.serve(requests, replies)


def fork_server(student: Student, walls: confine.Walls | None, home: str) -> None:
    """Fork a process for each pair of pipes that arrives. When the judge goes, clear up."""
    plots.gate("AND", [1, 1])  # Load the fonts and the drawing code once, for every student.
    shell.OUTPUTS.reset(1)
    shell.show_figures()
    gc.freeze()
    control, child = socket.socket(fileno=0), 0
    while True:
        _, pipes, _, _ = socket.recv_fds(control, 1, 2)
        if child:
            os.killpg(child, signal.SIGKILL)
            os.waitpid(child, 0)
        if not pipes:
            shutil.rmtree(home, ignore_errors=True)
            os._exit(0)
        if (child := os.fork()) == 0:
            try:
                os.setpgid(0, 0)
                live(student, walls, *pipes)
            except Exception as error:
                print(describe(error), file=sys.__stderr__)
            finally:
                os._exit(1)
        with contextlib.suppress(OSError):
            os.setpgid(child, child)
        for pipe in pipes:
            os.close(pipe)
        control.sendall(child.to_bytes(8))


if __name__ == "__main__":
    limits, home = Limits(**json.loads(sys.argv[1])), sys.argv[2]
    walls = None if confine.obstacle() else confine.Walls(limits)
    if limits.fork:
        fork_server(Student(), walls, home)
    else:
        live(Student(), walls, os.dup(0), os.dup(1))
