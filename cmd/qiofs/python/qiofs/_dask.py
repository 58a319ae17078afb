"""A record or propagator as a Dask array of time slices."""

from __future__ import annotations

import numbers
import os
from dataclasses import dataclass

import dask.array

from ._flags import Path, View
from ._listing import Entry, listing_of
from ._load import array_name, read_array, read_header
from ._npy import Array


def lazy_array(path: Path, record: int | None, chunks: int, view: View) -> dask.array.Array:
    if not isinstance(chunks, numbers.Integral) or chunks < 1:
        raise ValueError(f"chunks= is the number of time slices in a chunk, so it cannot be {chunks!r}")
    if view.get("grid") is not None:
        raise ValueError("give grid= or chunks=, not both")
    path = os.path.join(os.getcwd(), os.fsdecode(path))  # a worker may be in another directory
    listing = listing_of(path, {**view, "t": None})
    if record is not None and (kind := listing.entries[listing.number(record)]["kind"]) != "field":
        raise ValueError(f"chunks= needs a field on every site, and record {record} is {kind}")

    name = array_name(path, record, view)
    whole, dtype = read_header(path, name, view)  # the program refuses times that the file lacks
    start, stop, _ = (view.get("t") or slice(None)).indices(listing.extents[-1])

    # Time is the axis that a single slice shortens, wherever the layout puts it.
    single = read_header(path, name, {**view, "t": slice(start, start + 1)}).shape
    axis = next((i for i, size in enumerate(whole) if size != single[i]), single.index(1) if 1 in single else 0)
    if whole[axis] != stop - start:
        raise ValueError(f"chunks= needs an axis of time, and the shape {whole} has none")

    source, blocks = _Source(path, name, view, listing.entries, start, axis), []
    for t in range(start, stop, chunks):
        end = min(t + chunks, stop)
        shape = (*whole[:axis], end - t, *whole[axis + 1 :])
        blocks.append(dask.array.from_delayed(dask.delayed(source.read)(t, end), shape, dtype))
    return dask.array.concatenate(blocks, axis=axis)


@dataclass(frozen=True)
class _Source:
    path: str
    name: str
    view: View
    entries: list[Entry]  # they have the records' checksums
    start: int
    axis: int

    def read(self, start: int, stop: int) -> Array:
        # Even and odd sites are counted from the first slice read, so a chunk must keep the whole's parity.
        extra = (start - self.start) % 2 if self.view.get("layout") or self.view.get("order") else 0
        array = read_array(self.path, self.name, {**self.view, "t": slice(start - extra, stop)})
        # Chunks are read at different times, and must all be of the same contents.
        if listing_of(self.path, {**self.view, "t": None}).entries[: len(self.entries)] != self.entries:
            raise OSError(f"{self.path} has changed since load() was called")
        return array[(slice(None),) * self.axis + (slice(extra, None),)]
