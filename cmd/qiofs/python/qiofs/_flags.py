"""Keywords and paths as words of a command line."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict, Union

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Extents = Union[str, Sequence[int]]
Flag = Union[None, bool, int, float, slice, Path, Sequence[int]]


class Arrangement(TypedDict, total=False):
    """How an array is arranged, and what its numbers mean."""

    order: str | None
    grid: Extents | None
    layout: str | None
    node_order: str | None
    float: int | None
    basis: str | None
    stored_basis: str | None
    dims: Extents | None
    no_verify: bool


class View(Arrangement, total=False):
    """The keywords of reading: the flags of ``qiofs cat``."""

    t: slice | None
    byte_order: str | None
    type: str | None
    precision: int | None
    cache: Path | None


class Saving(Arrangement, total=False):
    """The further keywords of writing: flags of ``qiofs put``."""

    ildg: bool
    lfn: str | None
    plaquette: float | None


def check_keywords(given: Iterable[str], known: Iterable[str]) -> None:
    for name in sorted(set(given) - set(known)):
        raise TypeError(f"unexpected keyword {name!r}; the keywords are {', '.join(known)}")


def flag_words(keywords: Mapping[str, object]) -> list[str]:
    """Spell ``stored_basis="milc"`` as ``--stored-basis=milc``. ``for_`` stands for ``for``."""
    return [
        f"--{name.rstrip('_').replace('_', '-')}={_spell(value)}"
        for name, value in keywords.items()
        if value is not None and value is not False
    ]


def _spell(value: object) -> str:
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, slice):
        if value.step not in (None, 1):
            raise ValueError(f"time slices must follow one another, so {value} can have no step")
        return f"{value.start or 0}:{'' if value.stop is None else value.stop}"
    if isinstance(value, Iterable):
        return ",".join(map(str, value))
    return str(value)


def path_word(path: Path) -> str:
    """Spell a path so that it can be taken neither for a flag nor for standard input."""
    name = os.fsdecode(path)
    return os.path.join(os.curdir, name) if name.startswith("-") else name
