"""Arrays through a pipe, in NumPy's own format, with no second copy in memory."""

from __future__ import annotations

import io
from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
from numpy.lib import format as npy

from ._program import CutShort

Array = npt.NDArray[np.generic]

_PIECE_BYTES = 1 << 20


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def receive(pipe: io.FileIO) -> Array:
    try:
        npy.read_magic(pipe)
        shape, _, dtype = npy.read_array_header_1_0(pipe)
    except ValueError as error:
        raise CutShort from error
    array: Array = np.empty(shape, dtype)
    rest = _bytes_of(array)
    while rest:
        count = pipe.readinto(rest)
        if not count:
            raise CutShort
        rest = rest[count:]
    return array


def send(pipe: io.FileIO, array: Array) -> None:
    npy.write_array_header_1_0(pipe, {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape})
    for piece in _contiguous_pieces(array):
        rest = _bytes_of(piece)
        while rest:
            rest = rest[pipe.write(rest) :]


def _contiguous_pieces(array: Array) -> Iterator[Array]:
    """Yield the array in C order, copying only what is strided, and only a piece at a time."""
    if array.flags.c_contiguous:
        yield array
    elif rows := _PIECE_BYTES // array[0].nbytes:
        for start in range(0, len(array), rows):
            yield np.ascontiguousarray(array[start : start + rows])
    else:
        for row in array:
            yield from _contiguous_pieces(row)
