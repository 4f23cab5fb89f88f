"""Plain data between the judge and a student's process: JSON, never pickle, so it cannot act."""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any, SupportsFloat

import numpy as np

MOST_BYTES = 32_000_000
CONTAINERS: dict[str, Callable[..., Any]] = {"list": list, "tuple": tuple, "set": set}


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""

    kind: str

    def __repr__(self) -> str:
        return f"a value of type {self.kind:.40}"


def send(stream: IO[bytes], message: Any) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """Raises ValueError at the end of the stream, and on a message past the size limit."""
    return json.loads(stream.readline(MOST_BYTES))


def encode(value: Any, keep: Callable[[Any], int]) -> Any:
    """`keep` stores a function on this side, and gives the number by which to call it."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufc":
        data = base64.b64encode(np.asarray(value).tobytes()).decode()
        return ["array", value.dtype.str, value.shape, data, isinstance(value, np.generic)]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray):
        return encode(value.tolist(), keep)
    if isinstance(value, Mapping):
        return ["dict", *([encode(k, keep), encode(v, keep)] for k, v in value.items())]
    if isinstance(value, Sequence | set | frozenset):
        kind = "tuple" if isinstance(value, tuple) else "set" if isinstance(value, set) else "list"
        return [kind, *(encode(item, keep) for item in value)]
    if callable(value):
        return ["function", keep(value)]
    if hasattr(value, "__array__"):  # Such as a pandas column.
        return encode(np.asarray(value), keep)
    if isinstance(value, SupportsFloat):  # Such as a Fraction.
        return float(value)
    return ["opaque", type(value).__name__]


def decode(data: Any, function: Callable[[int], Any]) -> Any:
    """`function` makes a stand-in for a function on the other side."""
    if isinstance(data, dict):
        raise ValueError("not a value")
    if not isinstance(data, list):
        return data
    kind, *parts = data
    if kind == "array":
        dtype, shape, text, scalar = np.dtype(str(parts[0])), *parts[1:]
        if dtype.kind not in "biufc" or max(shape, default=0) > MOST_BYTES:
            raise ValueError("not an array of numbers")
        array = np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()
        return array[()] if scalar else array
    if kind == "dict":
        return {decode(k, function): decode(v, function) for k, v in parts}
    if kind in CONTAINERS:
        return CONTAINERS[kind](decode(item, function) for item in parts)
    return function(int(parts[0])) if kind == "function" else Opaque(str(parts[0]))
