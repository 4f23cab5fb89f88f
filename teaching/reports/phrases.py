"""An answer as a set of short phrases, which renaming, spacing and comments do not change."""

import builtins
import functools
import keyword
import re

CODE_TOKENS, WORDS = 8, 4  # In a phrase.
MOST_CHARACTERS = 20_000  # Of one answer.
FIXED = {*keyword.kwlist, *dir(builtins)}
# Python's own tokeniser gives up on code that does not parse, and copies are often broken.
TOKEN = re.compile(
    r"""(?P<comment> \#[^\n]* | \"\"\".*?(?:\"\"\"|\Z) | '''.*?(?:'''|\Z) )
    | (?P<text> "[^"\n]*" | '[^'\n]*' )
    | (?P<number> \d[\d_]*\.?\d*(?:e[-+]?\d+)? )
    | (?P<attribute> \.[^\W\d]\w* )
    | (?P<name> [^\W\d]\w* )
    | [^\s;\\]""",
    re.S | re.X,
)


@functools.lru_cache(maxsize=2000)
def of_code(source: str) -> frozenset[int]:
    """A name counts only as how far back it was last used, if that was near."""
    tokens: list[object] = []
    last_seen: dict[str, int] = {}
    for found in TOKEN.finditer(source[:MOST_CHARACTERS]):
        kind, token = found.lastgroup, found[0]
        if kind == "name" and token not in FIXED:
            gap = len(tokens) - last_seen.get(token, -CODE_TOKENS)
            last_seen[token] = len(tokens)
            tokens.append(gap if gap < CODE_TOKENS else 0)
        elif kind == "number":
            tokens.append(repr(float(token.replace("_", ""))))
        elif kind != "comment":
            tokens.append(token.replace("'", '"'))
    return _runs(tokens, CODE_TOKENS)


def comments(source: str) -> str:
    found = TOKEN.finditer(source[:MOST_CHARACTERS])
    return "\n".join(token[0] for token in found if token.lastgroup == "comment")


@functools.lru_cache(maxsize=2000)
def of_prose(text: str) -> frozenset[int]:
    return _runs(list(re.findall(r"\w+", text[:MOST_CHARACTERS].casefold())), WORDS)


def _runs(tokens: list[object], length: int) -> frozenset[int]:
    return frozenset(map(hash, zip(*(tokens[k:] for k in range(length)), strict=False)))
