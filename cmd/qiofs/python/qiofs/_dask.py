"""A record as a Dask array of time slices."""

from __future__ import annotations

import os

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

    times = view.get("t") or slice(None)
    whole = listing_of(path, view).entries[number]["shape"]  # the program refuses times that the file lacks
    start, stop, _ = times.indices(listing.extents[-1])
    spans = [slice(t, min(t + chunks, stop)) for t in range(start, stop, chunks)]

    # Time is the axis that a shorter span shortens, wherever the layout puts it.
    first = listing_of(path, {**view, "t": spans[0]}).entries[number]["shape"]
    axis = next((i for i, size in enumerate(whole) if size != first[i]), 0)
    blocks = []
    for span in spans:
        shape = list(whole)
        shape[axis] = whole[axis] * (span.stop - span.start) // (stop - start)
        block = dask.delayed(_read_span)(path, number, {**view, "t": span}, _Stored(stored))
        blocks.append(dask.array.from_delayed(block, tuple(shape), np.dtype(stored["dtype"])))
    return dask.array.concatenate(blocks, axis=axis)


class _Stored:
    """A record's entry, which has its checksum. The class keeps Dask from looking into it."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry


def _read_span(path: str, number: int, view: View, stored: _Stored) -> Array:
    array = read_array(path, f"npy/{number}.npy", view)
    # Chunks are read at different times, and must all be of one record.
    if listing_of(path, {**view, "t": None}).entries[number : number + 1] != [stored.entry]:
        raise OSError(f"{path} has changed since load() was called")
    return array
