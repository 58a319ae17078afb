"""Steps that the processes of an MPI job take together."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Protocol, TypeVar

from ._flags import Extents

T = TypeVar("T")


class Comm(Protocol):
    """What is used of an ``mpi4py.MPI.Comm``."""

    def Get_rank(self) -> int: ...
    def Get_size(self) -> int: ...
    def allgather(self, sendobj: T) -> list[T]: ...


def together(comm: Comm, step: Callable[[], T]) -> T:
    """Take a step on every process. If it fails on one, raise on all, so that none waits for ever."""
    try:
        result = step()
    except BaseException as error:
        comm.allgather(error)
        raise
    nothing: BaseException | None = None
    for failure in comm.allgather(nothing):
        if failure is not None:
            raise failure
    return result


def check_same(comm: Comm, what: str, value: object) -> None:
    first, *others = comm.allgather(value)
    for other in others:
        if other != first:
            raise ValueError(f"the processes give different {what}: {first!r} and {other!r}")


def check_grid(comm: Comm, grid: Extents | None) -> None:
    """Refuse, on every process, a grid that would leave a block unread or unwritten."""
    counts = None if grid is None or isinstance(grid, str) else tuple(grid)
    check_same(comm, "grids", counts)
    if counts is None:
        raise ValueError("comm= needs the processes in each direction, x first, as in grid=(1, 1, 2, 2)")
    if math.prod(counts) != comm.Get_size():
        raise ValueError(f"the grid {counts} has {math.prod(counts)} blocks, but comm has {comm.Get_size()} processes")
