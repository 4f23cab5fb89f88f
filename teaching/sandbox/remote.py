"""A student's values and functions, as a test that runs in the judge's process sees them."""

import ast
import builtins
from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.checks.tutor import UNANSWERED, CheckFailed, StudentError
from teaching.sandbox import channel
from teaching.sandbox.session import Lost, Session


class Remote:
    def __init__(self, session: Session):
        self.session = session

    def ask(self, action: str, *arguments: Any, room: int = 0) -> tuple[Any, Any]:
        """The request's value, or the exception that stands for its error, and its outputs."""
        reply = self.session.ask(action, channel.encode(arguments, _refuse), room)
        try:
            if "error" in reply:
                return _exception(reply), reply.get("outputs")
            return channel.decode(reply["value"], self._function), reply.get("outputs")
        except Exception:
            raise Lost("sent a reply that makes no sense") from None

    def _function(self, number: int) -> Callable[..., Any]:
        def function(*arguments: Any, **options: Any) -> Any:
            value, _ = self.ask("call", number, arguments, options)
            if isinstance(value, Exception):
                raise value
            if not (isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], tuple)):
                raise Lost("sent a reply that makes no sense")
            for ours, theirs in zip(arguments, value[1], strict=False):
                _mirror(ours, theirs)
            return value[0]

        return function


class Names(dict[str, Any]):
    """A test's globals. Builtins and the master's imports are ours, and the rest the student's."""

    def __init__(self, remote: Remote, imports: dict[str, str]):
        super().__init__()
        self.remote, self.imports = remote, imports

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):
            return getattr(builtins, name)
        if name in self.imports:
            exec(self.imports[name], self)
            return self[name]
        value, _ = self.remote.ask("get", name)
        if isinstance(value, Exception):
            raise CheckFailed(f"{name} is not defined, or is not made of plain values.", UNANSWERED)
        return value


def imports_in(sources: list[str]) -> dict[str, str]:
    """For each name that these cells import, the statement that does it."""
    found = {}
    for line in (line for source in sources for line in source.splitlines()):
        if line.startswith(("import ", "from ")) and "(" not in line:
            for alias in getattr(ast.parse(line).body[0], "names", []):
                found[alias.asname or alias.name.split(".")[0]] = line
    return found


def _refuse(function: Any) -> int:
    raise TypeError("a test that runs apart can pass only plain data to a student's function")


def _exception(reply: dict[str, Any]) -> Exception:
    """It is also the built-in kind that was raised, so that `except ValueError` works."""
    if "hint" in reply:
        observed, _, hint = str(reply["hint"])[:1000].rpartition("\n")
        return CheckFailed(observed, hint)
    kinds = (getattr(builtins, str(name), None) for name in reply["kinds"][:20])
    kind = next((k for k in kinds if isinstance(k, type) and issubclass(k, Exception)), Exception)
    error = type(kind.__name__, (StudentError, kind), {"__str__": lambda self: self.text})
    instance = error.__new__(error)  # type: ignore[call-overload]
    instance.text = str(reply["error"])[:400]
    return instance


def _mirror(ours: Any, theirs: Any) -> None:
    """Repeat on our argument whatever the function did to its copy."""
    if isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray):
        if ours.shape == theirs.shape and ours.tobytes() != theirs.tobytes():
            ours[...] = theirs
    elif isinstance(ours, list) and isinstance(theirs, list):
        ours[:] = theirs
    elif isinstance(ours, dict) and isinstance(theirs, dict):
        ours.clear()
        ours.update(theirs)
