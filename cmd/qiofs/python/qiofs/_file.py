"""A file's records, described without reading their data."""

from __future__ import annotations

import html
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt

from . import _program
from ._flags import Path, View, check_keywords, flag_words, path_word
from ._listing import listing_of
from ._load import load
from ._npy import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack

_ROWS_SHOWN = 30


def open(path: Path, **view: Unpack[View]) -> File:
    """Describe a file's records, as they are in the view that the keywords give."""
    check_keywords(view, View.__annotations__)
    return File(path, view)


class File:
    """A sequence of records. It holds nothing open, so it need not be closed."""

    def __init__(self, path: Path, view: View) -> None:
        self._listing, self._view = listing_of(path, view), view
        self.path = os.path.join(os.getcwd(), os.fsdecode(path))
        self.format = self._listing.format
        self.extents = self._listing.extents
        self.records = [Record(self, number) for number in range(len(self._listing.entries))]

    @property
    def xml(self) -> str:
        """The user's metadata of the whole file."""
        return self._text("file.xml")

    def _text(self, name: str) -> str:
        text = _program.output(["cat", *flag_words(self._view), "--", path_word(self.path), name])
        return text.decode(errors="backslashreplace")

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, index: int) -> Record:
        return self.records[index]

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    def __enter__(self) -> File:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def _title(self) -> str:
        lattice = "x".join(map(str, self.extents)) or "unknown"
        count = "1 record" if len(self) == 1 else f"{len(self)} records"
        return f"{os.path.basename(self.path)!r}: {self.format}, lattice {lattice}, {count}"

    def _rest(self) -> list[str]:
        return [f"and {len(self) - _ROWS_SHOWN} more"] if len(self) > _ROWS_SHOWN else []

    def __repr__(self) -> str:
        lines = [*map(repr, self.records[:_ROWS_SHOWN]), *self._rest()]
        return "\n  ".join([f"qiofs.File {self._title()}", *lines])

    def _repr_html_(self) -> str:
        def row(tag: str, *cells: object) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

        heading = row("th", "record", "kind", "datatype", "dtype", "shape", "bytes")
        rows = [
            row("td", r.number, r.kind, r.datatype, r.dtype, r.shape, f"{r.nbytes:,}")
            for r in self.records[:_ROWS_SHOWN]
        ]
        body = "".join([*rows, *(row("td", rest) for rest in self._rest())])
        return f"<p><b>{html.escape(self._title())}</b></p><table><thead>{heading}</thead><tbody>{body}</tbody></table>"


class Record:
    """One field, or one array of global numbers."""

    def __init__(self, file: File, number: int) -> None:
        entry = file._listing.entries[number]
        self._file = file
        self.number = number
        self.kind = entry["kind"]
        self.datatype = entry.get("datatype", "")
        self.basis = entry.get("basis")
        self.dtype = np.dtype(entry["dtype"])
        self.shape = tuple(entry["shape"])
        self.nbytes = entry["size"]

    @property
    def xml(self) -> str:
        """The user's metadata of this record."""
        return self._file._text(f"records/{self.number}/record.xml")

    def load(self, **view: Unpack[View]) -> Array:
        """Read and verify the data. The keywords add to those that the file was opened with."""
        both: View = {**self._file._view, **view}
        return load(self._file.path, self.number, **both)

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.load(), dtype)

    def __repr__(self) -> str:
        return f"record {self.number}: {self.kind} {self.datatype!r}, {self.dtype} {self.shape}"
