"""Commands whose results are plain lists and dicts: what they print with ``--json``."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Union

from . import _program
from ._errors import warn
from ._flags import Flag, Path, flag_words, path_word

Data = Union[None, bool, int, float, str, list["Data"], dict[str, "Data"]]
Rows = list[dict[str, Data]]


def _words(command: str, paths: Sequence[Path], flags: Mapping[str, Flag]) -> list[str]:
    return [command, "--json", *flag_words(flags), "--", *map(path_word, paths)]


def stats(*paths: Path, **flags: Flag) -> Rows:
    """Measure files, directories or archives, and return a dict for each record.

    The keywords are the flags of ``qiofs stats``, such as ``per_t=True``.
    """
    rows: Rows = json.loads(_program.output(_words("stats", paths, flags)))
    return rows


def verify(*paths: Path, **flags: Flag) -> Rows:
    """Check files, directories or archives, and return a dict for each file.

    Damage is what this looks for, so it raises nothing: the file's ``status`` says
    so, and there is a warning. The keywords are the flags of ``qiofs verify``.
    """
    printed = bytearray()
    try:
        _program.run(_words("verify", paths, flags), lambda pipe: printed.extend(pipe.readall()))
    except OSError as failure:
        if not printed.endswith(b"]\n"):
            raise
        if failure.errno is not None:  # a failure of the system, such as a path that is not there, is no finding
            causes = [cause for row in json.loads(printed) if row["status"] == "error" for cause in row["errors"]]
            raise OSError(failure.errno, "\n".join(causes) or failure.strerror) from None
        warn(str(failure))
    rows: Rows = json.loads(printed)
    return rows


def convert(*paths: Path, **flags: Flag) -> Rows:
    """Convert the files before the last path into that one, or one directory into another.

    Return a dict for each output. The keywords are the flags of ``qiofs convert``,
    with ``for_`` in the place of ``--for``.
    """
    rows: Rows = json.loads(_program.output(_words("convert", paths, flags)))
    return rows
