"""When two spellings are exactly the same name, email or id.

Case, punctuation, the order of a name's words, leading zeros and the accents on Latin letters do
not count, because file systems, spreadsheets and keyboards change them. Every word does.
"""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from anyascii import anyascii

COPY = re.compile(r"(?i)( ?\(\d{1,2}\)|[ _-]+copy ?\d*)+$")  # What a second download adds.

GENERIC = {"untitled", "notebook", "homework", "hw", "ps", "assignment", "submission", "solution"}
GENERIC |= {"solutions", "answers", "work", "final", "copy", "new", "my", "mine", "v", "version"}


@functools.cache
def _folded(letter: str) -> str:
    """In other scripts, different names can share one spelling in ours, so those stay."""
    if letter in "'’" or letter == "\N{COMBINING DOT ABOVE}":
        return ""
    return anyascii(letter) if unicodedata.name(letter, "").startswith("LATIN") else letter


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", re.sub(r"^(\d+)[.,]0+$", r"\1", text.strip()))
    folded = "".join(map(_folded, plain)).casefold()
    # A vowel sign is part of its word, although \w does not match it.
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded)
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\d ]+", spaced)]


@functools.lru_cache(maxsize=50_000)
def key(text: str) -> str:
    return " ".join(words(text))


def whole(name: str) -> str:
    return " ".join(sorted(key(name).split()))


def glued(name: str) -> str:
    return key(name).replace(" ", "")


def alike(one: str, other: str) -> bool:
    """Whether two names could be one person's. This only ever backs up an exact id."""
    return not (one and other) or bool(set(key(one).split()) & set(key(other).split()))


def label(text: str) -> str:
    """A file's name, as the instructor's answers remember it."""
    return key(COPY.sub("", text))


def is_generic(text: str) -> bool:
    """Whether any student might call a file this."""
    given = label(text).split()
    return bool(set(given) & GENERIC) and all(word in GENERIC or word.isdigit() for word in given)


def slug(name: str) -> str:
    """An id for the gradebook, which is also a folder's name."""
    return "-".join(re.findall(r"[a-z]+|\d+", anyascii(name).lower()))[:60] or "student"


@dataclass
class Known:
    name: str
    email: str
    ids: Iterable[str]


class Index:
    """Finds whom a file's name spells out: by id, email, email name, whole name, or id and name."""

    def __init__(self, people: dict[str, Known]):
        self.exact: dict[str, set[str]] = defaultdict(set)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_word: dict[str, set[str]] = defaultdict(set)
        self.by_id: dict[str, set[str]] = defaultdict(set)
        self.names: dict[str, list[str]] = {}
        for who, known in people.items():
            self.add(who, known)

    def add(self, who: str, known: Known) -> None:
        parts = self.names[who] = key(known.name).split()
        self.by_name[whole(known.name)].add(who)
        for spelling in (known.email, known.email.partition("@")[0]):
            self.exact[key(spelling)].add(who)
        for spelling in _glued_forms(parts):
            self.exact[spelling].add(who)
        for word in parts:
            self.by_word[word].add(who)
        for spelling in known.ids:
            self.by_id[key(spelling)].add(who)

    def find(self, text: str) -> set[str]:
        """Everyone whom it could mean. Only a lone one is a match."""
        given = label(text)
        if not given:
            return set()
        found = self.exact.get(given, set()) | self.by_name.get(whole(given), set())
        if found:  # ali.ipynb is not surely by ali@example.edu if there is another Ali.
            found |= self.by_word.get(given, set())
        return found | self._by_id(given.split()[:20])

    def _by_id(self, given: list[str]) -> set[str]:
        """An id at either end, with nothing beside it but words of that student's own name."""
        found = set()
        for cut in range(len(given) + 1):
            for id_words, rest in ((given[:cut], given[cut:]), (given[cut:], given[:cut])):
                for who in self.by_id.get(" ".join(id_words), ()) if id_words else ():
                    name = self.names[who]
                    if set(rest) <= {*name, *_glued_forms(name)}:
                        found.add(who)
        return found


def _glued_forms(parts: list[str]) -> list[str]:
    """As Canvas writes a name, and as people do in a file's: without spaces, either part first."""
    if not all(part.isalpha() for part in parts):
        return []
    return ["".join(parts[cut:] + parts[:cut]) for cut in range(len(parts))]
