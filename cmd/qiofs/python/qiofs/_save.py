"""Arrays as records."""

from __future__ import annotations

import contextlib
import errno
import os
import tempfile
import uuid
from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt

from . import _mpi, _npy, _program
from ._flags import Path, Saving, check_keywords, flag_words, path_word

if TYPE_CHECKING:
    from typing_extensions import Unpack


def save(
    path: Path,
    array: npt.ArrayLike,
    *,
    xml: str | bytes | None = None,
    append: bool = False,
    overwrite: bool = False,
    comm: _mpi.Comm | None = None,
    **view: Unpack[Saving],
) -> None:
    """Store an array as a record, wholly or not at all.

    The extents come from the array's shape, and the format from the name's ending.
    A file that exists is refused, unless ``append`` adds to it or ``overwrite``
    replaces it. The keywords say how the array is arranged, as for `load`. With
    ``comm`` and ``grid``, each process gives its own block.
    """
    check_keywords(view, Saving.__annotations__)
    if append and overwrite:
        raise ValueError("give append=True or overwrite=True, not both")
    flags: dict[str, object] = {**view, "append": append, "overwrite": overwrite}
    if comm is None:
        _put(path, array, xml, {**flags, "create": not (append or overwrite)})
        return

    _mpi.check_grid(comm, view.get("grid"))
    if not (append or overwrite):
        # With --create, a job that fails would leave a file with no records.
        _mpi.together(comm, lambda: _check_absent(path))
        flags["append"] = True
    job = comm.allgather(f"python-{uuid.uuid4().hex}")[0]
    try:
        _mpi.together(comm, lambda: _put(path, array, xml, {**flags, "job": job, "node": comm.Get_rank()}))
    except BaseException:
        _mpi.together(comm, lambda: _abort(path, job) if comm.Get_rank() == 0 else None)
        raise


def _put(path: Path, array: npt.ArrayLike, xml: str | bytes | None, flags: dict[str, object]) -> None:
    numbers = np.asarray(array)
    if numbers.dtype.kind not in "iufc":
        raise TypeError(f"a record holds numbers, and the array holds {numbers.dtype}")
    with contextlib.ExitStack() as files:
        if xml is not None:
            text = files.enter_context(tempfile.NamedTemporaryFile(buffering=0))
            text.write(xml.encode() if isinstance(xml, str) else xml)
            flags = {**flags, "xml": text.name}
        words = ["put", *flag_words(flags), "--", path_word(path), "-"]
        _program.run(words, lambda pipe: _npy.send(pipe, numbers), feeds=True)


def _check_absent(path: Path) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), os.fsdecode(path))


def _abort(path: Path, job: str) -> None:
    # If every process failed before it began, there is no job; the first error is the one to tell.
    with contextlib.suppress(OSError, ValueError):
        _program.output(["put", f"--job={job}", "--abort", "--", path_word(path)])
