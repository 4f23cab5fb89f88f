"""Messages to and from a sandboxed process: one line of JSON each."""

import json
from typing import IO, Any

MOST_BYTES = 32_000_000


def send(stream: IO[bytes], message: Any) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """Raises ValueError at the end of the stream, and on a message past the size limit."""
    return json.loads(stream.readline(MOST_BYTES))
