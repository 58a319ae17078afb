"""A record as a Dask array of time slices."""

from __future__ import annotations

import os
from dataclasses import dataclass

import dask.array
import numpy as np

from ._flags import Path, View
from ._listing import Entry, listing_of
from ._load import read_array
from ._npy import Array


def lazy_record(path: Path, record: int, chunks: int, view: View) -> dask.array.Array:
    if chunks < 1:
        raise ValueError(f"chunks= is the number of time slices in a chunk, so it cannot be {chunks}")
    if view.get("grid") is not None:
        raise ValueError("give grid= or chunks=, not both")
    path = os.path.join(os.getcwd(), os.fsdecode(path))  # a worker may be in another directory
    listing = listing_of(path, {**view, "t": None})
    number = listing.number(record)
    stored = listing.entries[number]
    if stored["kind"] != "field":
        raise ValueError(f"chunks= needs a field on every site, and record {number} is {stored['kind']}")

    whole = listing_of(path, view).entries[number]["shape"]  # the program refuses times that the file lacks
    start, stop, _ = (view.get("t") or slice(None)).indices(listing.extents[-1])

    # Time is the axis that a single slice shortens, wherever the layout puts it.
    single = listing_of(path, {**view, "t": slice(start, start + 1)}).entries[number]["shape"]
    axis = next((i for i, size in enumerate(whole) if size != single[i]), single.index(1) if 1 in single else 0)
    if whole[axis] != stop - start:
        raise ValueError(f"chunks= needs an axis of time, and the shape {tuple(whole)} has none")

    source, blocks = _Source(path, number, view, stored, start, axis), []
    for t in range(start, stop, chunks):
        end = min(t + chunks, stop)
        shape = (*whole[:axis], end - t, *whole[axis + 1 :])
        blocks.append(dask.array.from_delayed(dask.delayed(source.read)(t, end), shape, np.dtype(stored["dtype"])))
    return dask.array.concatenate(blocks, axis=axis)


@dataclass(frozen=True)
class _Source:
    path: str
    number: int
    view: View
    stored: Entry  # it has the record's checksum
    start: int
    axis: int

    def read(self, start: int, stop: int) -> Array:
        # Even and odd sites are counted from the first slice read, so a chunk must keep the whole's parity.
        extra = (start - self.start) % 2 if self.view.get("layout") or self.view.get("order") else 0
        array = read_array(self.path, f"npy/{self.number}.npy", {**self.view, "t": slice(start - extra, stop)})
        # Chunks are read at different times, and must all be of one record.
        if listing_of(self.path, {**self.view, "t": None}).entries[self.number : self.number + 1] != [self.stored]:
            raise OSError(f"{self.path} has changed since load() was called")
        return array[(slice(None),) * self.axis + (slice(extra, None),)]
