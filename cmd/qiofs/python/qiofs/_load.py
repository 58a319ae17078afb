"""Records and propagators as arrays."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, overload

from . import _mpi, _npy, _program
from ._flags import Path, View, check_keywords, flag_words, path_word
from ._listing import listing_of
from ._npy import Array

if TYPE_CHECKING:
    import dask.array
    from typing_extensions import Unpack


@overload
def load(
    path: Path, record: int = ..., *, comm: _mpi.Comm | None = ..., chunks: None = ..., **view: Unpack[View]
) -> Array: ...
@overload
def load(path: Path, record: int = ..., *, chunks: int, **view: Unpack[View]) -> dask.array.Array: ...
def load(
    path: Path, record: int = 0, *, comm: _mpi.Comm | None = None, chunks: int | None = None, **view: Unpack[View]
) -> Array | dask.array.Array:
    """Return one record of a file of any format, verified.

    The keywords are the flags of ``qiofs cat``, such as ``layout="pyquda"``,
    ``float=32`` or ``t=slice(0, 4)``. With ``comm`` and ``grid``, each process
    gets its own block. With ``chunks``, the result is a Dask array that reads
    so many time slices at a time.
    """
    return _load(path, operator.index(record), comm, chunks, view)


@overload
def load_propagator(path: Path, *, comm: _mpi.Comm | None = ..., chunks: None = ..., **view: Unpack[View]) -> Array: ...
@overload
def load_propagator(path: Path, *, chunks: int, **view: Unpack[View]) -> dask.array.Array: ...
def load_propagator(
    path: Path, *, comm: _mpi.Comm | None = None, chunks: int | None = None, **view: Unpack[View]
) -> Array | dask.array.Array:
    """Return the whole propagator of a file, however many records hold it.

    Its shape is ``t,z,y,x,4,4,3,3``, or ``t,z,y,x,3,3`` if it is staggered.
    ``basis`` names the gamma basis that is wanted; the rest is as for `load`.
    """
    return _load(path, None, comm, chunks, view)


def _load(
    path: Path, record: int | None, comm: _mpi.Comm | None, chunks: int | None, view: View
) -> Array | dask.array.Array:
    """A record of None is the file's propagator."""
    check_keywords(view, View.__annotations__)
    if chunks is not None:
        if comm is not None:
            raise ValueError("give comm= or chunks=, not both")
        from ._dask import lazy_array  # Dask is optional, and slow to import

        return lazy_array(path, record, chunks, view)
    if comm is None:
        return read_array(path, array_name(path, record, view), view)
    _mpi.check_grid(comm, view.get("grid"))
    return _mpi.together(comm, lambda: read_array(path, array_name(path, record, view), view, comm.Get_rank()))


def array_name(path: Path, record: int | None, view: View) -> str:
    if record is None:
        return "propagator.npy"
    return f"npy/{record if record >= 0 else listing_of(path, view).number(record)}.npy"


def read_array(path: Path, name: str, view: View, node: int | None = None) -> Array:
    return _program.run(_cat(path, name, {**view, "node": node}), _npy.receive)


def read_header(path: Path, name: str, view: View) -> _npy.Header:
    return _program.run(_cat(path, name, view), _npy.receive_header, to_the_end=False)


def _cat(path: Path, name: str, flags: Mapping[str, object]) -> list[str]:
    # The array is thrown away if the program fails, so one pass over the file will do.
    return ["cat", *flag_words({**flags, "verdict_last": True}), "--", path_word(path), name]
