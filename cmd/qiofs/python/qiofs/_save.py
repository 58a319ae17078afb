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
    file_xml: str | bytes | None = None,
    append: bool = False,
    overwrite: bool = False,
    comm: _mpi.Comm | None = None,
    **view: Unpack[Saving],
) -> None:
    """Store an array as a record, wholly or not at all.

    The extents come from the array's shape, and the format from the name's ending.
    A file that exists is refused, unless ``append`` adds to it or ``overwrite``
    replaces it. The keywords say how the array is arranged, as for `load`, and
    ``float`` is the precision to store. With ``comm`` and ``grid``, each process
    gives its own block.
    """
    check_keywords(view, Saving.__annotations__)
    if append and overwrite:
        raise ValueError("give append=True or overwrite=True, not both")
    bits = view.pop("float", None)
    flags: dict[str, object] = {**view, "append": append, "overwrite": overwrite}
    texts = {"xml": xml, "file_xml": file_xml}
    if comm is None:
        _put(path, _numbers(array), bits, texts, {**flags, "create": not (append or overwrite)})
        return

    _mpi.check_grid(comm, view.get("grid"))
    block = _mpi.together(comm, lambda: _numbers(array))
    _mpi.check_same(comm, "blocks", (block.shape, block.dtype.name))
    _mpi.check_same(comm, "arguments", (os.path.basename(path), bits, texts, sorted(flag_words(flags))))
    if not (append or overwrite):
        # With --create, a job that fails would leave a file with no records.
        _mpi.together(comm, lambda: _check_absent(path))
        flags["append"] = True
    job = comm.allgather(f"python-{uuid.uuid4().hex}")[0]
    try:
        _mpi.together(comm, lambda: _put(path, block, bits, texts, {**flags, "job": job, "node": comm.Get_rank()}))
        # Processes that do not share the folder all succeed, each with a job that awaits the others.
        _mpi.together(comm, lambda: _end(path, job, "--finish") if comm.Get_rank() == 0 else None)
    except BaseException:
        _mpi.together(comm, lambda: _abort(path, job))
        raise


def _numbers(array: npt.ArrayLike) -> _npy.Array:
    if np.ma.is_masked(array):
        raise TypeError("a record has no mask, so fill the masked numbers first")
    numbers: _npy.Array = np.asarray(array)
    if numbers.dtype.kind not in "iufc":
        raise TypeError(f"a record holds numbers, and the array holds {numbers.dtype}")
    return numbers


def _stored_type(dtype: np.dtype[np.generic], bits: int | None) -> np.dtype[np.generic]:
    if bits not in (None, 32, 64):
        raise ValueError(f"float= is 32 or 64, so it cannot be {bits!r}")
    if bits is None or dtype.kind in "iu":
        return dtype
    return np.dtype(f"float{bits}" if dtype.kind == "f" else f"complex{2 * bits}")


def _put(
    path: Path, array: _npy.Array, bits: int | None, texts: dict[str, str | bytes | None], flags: dict[str, object]
) -> None:
    dtype = _stored_type(array.dtype, bits)
    with contextlib.ExitStack() as files:
        for flag, text in texts.items():
            if text is not None:
                file = files.enter_context(tempfile.NamedTemporaryFile())
                file.write(text.encode() if isinstance(text, str) else text)
                file.flush()
                flags = {**flags, flag: file.name}
        words = ["put", *flag_words(flags), "--", path_word(path), "-"]
        _program.run(words, lambda pipe: _npy.send(pipe, array, dtype), feeds=True)


def _check_absent(path: Path) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), os.fsdecode(path))


def _end(path: Path, job: str, how: str) -> None:
    _program.output(["put", f"--job={job}", how, "--", path_word(path)])


def _abort(path: Path, job: str) -> None:
    # There may be no job, or none any more; the first error is the one to tell.
    with contextlib.suppress(OSError, ValueError):
        _end(path, job, "--abort")
