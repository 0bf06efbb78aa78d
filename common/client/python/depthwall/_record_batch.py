"""The rows of whole messages, from a stream of records."""
from __future__ import annotations

import struct
from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .control_pb2 import Missed, Position, Records

if TYPE_CHECKING:
    import pyarrow

_NONE = -(2**63)
_BILLION = 10**9
_CHANNEL_COLUMN = 1
_Column = Records.Column


@dataclass
class Layout:
    """What one connection's batches share. Its words only ever grow."""

    has_fixed_prices: bool
    venue: str = ""
    is_shared_memory: bool = False
    columns: list[Records.Column] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    _arrow_words: pyarrow.Array | None = None

    @cached_property
    def row_type(self) -> Callable[..., Any]:
        return namedtuple("Record", [column.name for column in self.columns] + ["channel"])

    def reader_of(self, column: Records.Column) -> Callable[[int], object]:
        if column.type == _Column.WORD:
            return self.words.__getitem__
        if column.type == _Column.ID:
            return lambda cell: cell % 2**64
        if column.type == _Column.PRICE and not self.has_fixed_prices:
            return lambda cell: None if cell == _NONE else cell / _BILLION
        return lambda cell: None if cell == _NONE else cell

    def to_arrow(self, column: Records.Column, cells: pyarrow.Array) -> pyarrow.Array:
        import pyarrow.compute

        if column.type == _Column.WORD:
            if self._arrow_words is None or len(self._arrow_words) != len(self.words):
                self._arrow_words = pyarrow.array(self.words, pyarrow.string())
            return self._arrow_words.take(cells)
        if column.type == _Column.ID:
            return cells.view(pyarrow.uint64())
        if column.nullable:
            cells = pyarrow.compute.if_else(pyarrow.compute.equal(cells, _NONE), None, cells)
        if column.type == _Column.PRICE and not self.has_fixed_prices:
            return pyarrow.compute.divide(cells.cast(pyarrow.float64(), safe=False), float(_BILLION))
        return cells.view(pyarrow.timestamp("ns", "UTC")) if column.type == _Column.INSTANT else cells


@dataclass
class RecordBatch:
    """Iterating gives named tuples, with the schema's columns and `channel`. Their times are Unix nanoseconds."""

    layout: Layout = field(repr=False)
    snapshot: bool = False  # Empty every book before applying it.
    missed: Sequence[Missed] = ()  # Messages just before it, whose rows will not come.
    position: Position | None = None  # After it. Store this with its rows, to go on from there.
    state: str = ""  # The venue's; "stale" when a server was given up,
    stale: str = ""  # and then why.
    unknown: Sequence[bytes] = ()  # In a server's first batch: symbols that it has not listed so far.
    server: str = ""
    cells: bytearray = field(default_factory=bytearray, repr=False)

    def __len__(self) -> int:
        return len(self.cells) // (8 * len(self.layout.columns)) if self.cells else 0

    def __bool__(self) -> bool:
        return True  # Even with no rows, so that it is not taken for None.

    def __iter__(self) -> Iterator[Any]:
        if not self.cells:
            return
        layout = self.layout
        readers = [layout.reader_of(column) for column in layout.columns]
        readers[_CHANNEL_COLUMN] = lambda _: layout.venue
        for row in struct.iter_unpack(f"<{len(readers)}q", self.cells):
            yield layout.row_type(*(read(cell) for read, cell in zip(readers, row)), row[_CHANNEL_COLUMN])

    def to_arrow(self, *, with_channel: bool = False) -> pyarrow.RecordBatch:
        """With the columns of depthwall.read(), or with none if no server has answered yet."""
        import pyarrow.compute

        layout = self.layout
        if not layout.columns:
            return pyarrow.record_batch({})
        flat = pyarrow.Array.from_buffers(pyarrow.int64(), len(self.cells) // 8, [None, pyarrow.py_buffer(self.cells)])
        rows = pyarrow.FixedSizeListArray.from_arrays(flat, len(layout.columns))
        arrays = [
            pyarrow.repeat(layout.venue, len(self)) if place == _CHANNEL_COLUMN
            else layout.to_arrow(column, pyarrow.compute.list_element(rows, place))
            for place, column in enumerate(layout.columns)
        ]
        fields = [pyarrow.field(one.name, array.type, one.nullable) for one, array in zip(layout.columns, arrays)]
        if with_channel:
            arrays.append(pyarrow.compute.list_element(rows, _CHANNEL_COLUMN))
            fields.append(pyarrow.field("channel", pyarrow.int64(), False))
        return pyarrow.record_batch(arrays, pyarrow.schema(fields))
