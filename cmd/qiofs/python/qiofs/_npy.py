"""Arrays through a pipe, in NumPy's own format, with no second copy in memory."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from numpy.lib import format as npy

from ._program import CutShort

Array = npt.NDArray[np.generic]

_PIECE_BYTES = 1 << 20


class Header(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[np.generic]


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def receive_header(pipe: io.FileIO) -> Header:
    try:
        npy.read_magic(pipe)
        shape, _, dtype = npy.read_array_header_1_0(pipe)
    except ValueError as error:
        raise CutShort from error
    return Header(shape, dtype)


def receive(pipe: io.FileIO) -> Array:
    array: Array = np.empty(*receive_header(pipe))
    rest = _bytes_of(array)
    while rest:
        count = pipe.readinto(rest)
        if not count:
            raise CutShort
        rest = rest[count:]
    return array


def send(pipe: io.FileIO, array: Array, dtype: np.dtype[np.generic]) -> None:
    npy.write_array_header_1_0(pipe, {"descr": dtype.str, "fortran_order": False, "shape": array.shape})
    for piece in _pieces(array):
        rest = _bytes_of(_contiguous(piece, dtype))
        while rest:
            rest = rest[pipe.write(rest) :]


def _contiguous(piece: Array, dtype: np.dtype[np.generic]) -> Array:
    with np.errstate(over="ignore"):
        cast: Array = np.ascontiguousarray(piece, dtype)
    if dtype.itemsize < piece.itemsize and (np.isfinite(piece) & ~np.isfinite(cast)).any():
        raise ValueError(f"the array holds a number that is too large for {dtype}")
    return cast


def _pieces(array: Array) -> Iterator[Array]:
    """Cut the array up in C order, so that whatever must be copied is small."""
    if array.nbytes <= _PIECE_BYTES:
        yield array
    elif rows := _PIECE_BYTES // array[0].nbytes:
        for start in range(0, len(array), rows):
            yield array[start : start + rows]
    else:
        for row in array:
            yield from _pieces(row)
