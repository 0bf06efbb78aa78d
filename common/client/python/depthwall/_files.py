"""Captures and recordings as Arrow tables."""
from __future__ import annotations

import datetime
import os
import sys
import traceback
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from ._errors import DataWarning, SuspectData, UsageError
from ._export import Export, command_line

if TYPE_CHECKING:
    import pyarrow

Path = str | os.PathLike[str]
Schema = Literal["orders", "trades", "ticks", "bars", "status", "imbalances"]
Time = str | datetime.time | datetime.datetime


def _frames_inside() -> int:
    """How many calls deep the caller is in this module."""
    frames = traceback.walk_stack(sys._getframe(1))
    return next((depth for depth, (frame, _) in enumerate(frames) if frame.f_globals is not globals()), 0)


class Batches(Iterator["pyarrow.RecordBatch"]):
    """Record batches of one `schema`, from batches(). Closing it, or dropping it, stops the reading."""

    def __init__(self, command: list[str], source: str, allow_suspect: bool) -> None:
        try:
            import pyarrow.parquet
        except ImportError as error:
            raise ImportError("reading files needs pyarrow, with Parquet: pip install pyarrow") from error
        self._pyarrow = pyarrow
        self._source = source
        self._allow_suspect = allow_suspect
        self._ready: deque[pyarrow.RecordBatch] = deque()
        self._export = Export(command)
        self.schema: pyarrow.Schema
        self._read_part()

    def __next__(self) -> pyarrow.RecordBatch:
        while not self._ready:
            if not self._export.stop.alive:
                raise StopIteration
            self._read_part()
        return self._ready.popleft()

    def __enter__(self) -> Batches:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Lets DuckDB, Polars and others take the batches that are left."""
        return self._pyarrow.RecordBatchReader.from_batches(self.schema, self).__arrow_c_stream__(requested_schema)

    def close(self) -> None:
        self._ready.clear()
        self._export.stop()

    def _read_part(self) -> None:
        try:
            part = self._export.next_part()
            if part is None:
                return self._finish()
            table = self._pyarrow.parquet.ParquetFile(self._pyarrow.BufferReader(part)).read()
        except BaseException:
            self.close()
            raise
        self.schema = table.schema
        self._ready.extend(batch for batch in table.to_batches() if batch.num_rows)

    def _finish(self) -> None:
        is_suspect, message = self._export.finish()
        self.close()
        if is_suspect and not self._allow_suspect:
            raise SuspectData(f"{self._source}: {message}; allow_suspect=True gives the rows all the same")
        if is_suspect or message:
            warnings.warn(f"{self._source}: {message}", DataWarning, stacklevel=_frames_inside() + 1)


def batches(
    paths: Path | Iterable[Path],
    schema: Schema = "trades",
    *,
    symbols: str | bytes | Iterable[str | bytes] | None = None,
    watchlist: Path | None = None,
    start: Time | None = None,
    end: Time | None = None,
    depth: int | None = None,
    consolidated: bool = False,
    interval: str | None = None,
    prices: Literal["dollars", "fixed"] | None = None,
    timestamps: Literal["utc", "naive"] | None = None,
    date: str | datetime.date | None = None,
    feed: str | None = None,
    venue: str | Sequence[str] | None = None,
    address: str | None = None,
    market: str | None = None,
    backend: Literal["auto", "gpu", "cpu"] | None = None,
    gpu: int | str | None = None,
    threads: int | None = None,
    max_orders: int | None = None,
    max_levels: int | None = None,
    allow_suspect: bool = False,
) -> Batches:
    """The rows of read(), a batch at a time. Damage to a file is raised after the last batch."""
    if symbols is not None:
        symbols = [symbols] if isinstance(symbols, (str, bytes)) else list(symbols)
        if not symbols:
            raise UsageError("symbols is empty; give None for every symbol")
    flags = {"schema": schema, "symbol": symbols, "watchlist": watchlist, "start": start, "end": end, "depth": depth,
             "consolidated": bool(consolidated), "interval": interval, "prices": prices, "feed": feed,
             "timestamps": timestamps,
             "date": date.date() if isinstance(date, datetime.datetime) else date,
             "venue": venue if venue is None or isinstance(venue, str) else list(venue), "address": address,
             "market": market, "backend": backend, "gpu": gpu, "threads": threads,
             "max-orders": max_orders, "max-levels": max_levels}
    names = [os.fsdecode(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)]
    if not names:
        raise UsageError("paths is empty")
    source = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"
    return Batches(command_line(names, flags), source, allow_suspect)


def read(
    paths: Path | Iterable[Path],
    schema: Schema = "trades",
    *,
    symbols: str | bytes | Iterable[str | bytes] | None = None,
    watchlist: Path | None = None,
    start: Time | None = None,
    end: Time | None = None,
    depth: int | None = None,
    consolidated: bool = False,
    interval: str | None = None,
    prices: Literal["dollars", "fixed"] | None = None,
    timestamps: Literal["utc", "naive"] | None = None,
    date: str | datetime.date | None = None,
    feed: str | None = None,
    venue: str | Sequence[str] | None = None,
    address: str | None = None,
    market: str | None = None,
    backend: Literal["auto", "gpu", "cpu"] | None = None,
    gpu: int | str | None = None,
    threads: int | None = None,
    max_orders: int | None = None,
    max_levels: int | None = None,
    allow_suspect: bool = False,
) -> pyarrow.Table:
    """The rows of `depthwall export`, whose flags these arguments are. A time without a zone is New York's.

    Files that were cut, had gaps or began in mid-session raise SuspectData, or with `allow_suspect` give a DataWarning.
    """
    with batches(**locals()) as rows:
        import pyarrow
        return pyarrow.Table.from_batches(list(rows), rows.schema)
