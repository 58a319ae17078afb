"""What ``qiofs ls --json`` says of a file."""

from __future__ import annotations

import errno
import json
import os
from dataclasses import dataclass
from typing import TypedDict

from . import _program
from ._flags import Path, View, flag_words, path_word


class Entry(TypedDict, total=False):
    kind: str
    datatype: str
    dtype: str
    shape: list[int]
    size: int
    basis: str


@dataclass(frozen=True)
class Listing:
    path: Path
    format: str
    extents: tuple[int, ...]
    entries: list[Entry]

    def number(self, index: int) -> int:
        """Return the number of a record, where -1 is the last."""
        if not -len(self.entries) <= index < len(self.entries):
            raise IndexError(f"{os.fsdecode(self.path)} has no record {index}: it holds {len(self.entries)}")
        return index % len(self.entries)


def listing_of(path: Path, view: View) -> Listing:
    if os.path.isdir(path):
        raise IsADirectoryError(errno.EISDIR, "name one lattice file in it", os.fsdecode(path))
    flags = flag_words({**view, "no_verify": None})
    listed = json.loads(_program.output(["ls", "--json", *flags, "--", path_word(path)]))
    if not isinstance(listed, dict):
        raise IsADirectoryError(errno.EISDIR, "name one lattice file in the archive", os.fsdecode(path))
    return Listing(path, listed["container"], tuple(listed["extents"] or ()), listed["records"])
