"""A subscription to records that outlives its nodes."""
import datetime
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from google.protobuf.message import DecodeError

from ._connection import SILENCE_MAX_S, check_size
from ._errors import Refused, UsageError
from ._files import Schema
from ._record_batch import Layout, RecordBatch
from ._record_link import RecordLink
from ._requests import Symbols, encode_symbols
from ._servers import Endpoint, Servers
from .control_pb2 import Position, RecordsRequest, Request

_STANDBY_CHECK_S = 0.1
_SOUND = ("live", "closed")


@dataclass
class _Node:
    endpoint: Endpoint
    link: RecordLink | None = None
    retry_at: float = 0  # As a standby.
    lacked_rows: bool = False  # It did not have those after the position.

    def hang_up(self) -> None:
        if self.link:
            self.link.close()
        self.link = None


class RecordStream:
    """The rows of `depthwall export` from a running node, with none left out.

    It reads from one node, and has those at the other addresses keep the same rows, so that it can go on there. It
    works only while read, on one thread at a time. `after` is a batch's position, or its bytes, to go on from.
    Reading raises Refused; a further read tries again.
    """

    def __init__(
        self,
        servers: Servers,
        schema: Schema = "orders",
        *,
        symbols: Symbols | None = None,
        venue: str = "",
        depth: int = 0,
        interval: datetime.timedelta = datetime.timedelta(0),
        prices: Literal["dollars", "fixed"] = "dollars",
        after: Position | bytes | None = None,
        shared_memory: bool = True,
    ) -> None:
        names = [] if symbols is None else encode_symbols(symbols)
        if symbols is not None and not names:
            raise UsageError("symbols is empty; give None for every symbol")
        if prices not in ("dollars", "fixed"):
            raise UsageError("prices must be 'dollars' or 'fixed'")
        if not isinstance(interval, datetime.timedelta):
            raise UsageError("interval must be a timedelta")
        interval_ns = 1000 * (interval // datetime.timedelta(microseconds=1))
        try:
            self._wish = RecordsRequest(
                schema=schema, symbols=names, venue=venue, depth=depth, interval_ns=interval_ns,
                after=Position.FromString(after) if isinstance(after, bytes) else after,
            )
        except (DecodeError, TypeError, ValueError) as error:
            raise UsageError(f"depth, after or another argument is not valid: {error}") from None
        check_size(Request(records=self._wish))
        self._nodes = [_Node(endpoint) for endpoint in servers.endpoints]
        self._layout = Layout(prices == "fixed")  # The last that had columns.
        self._tries_shared_memory = shared_memory
        self._in_use = 0
        self._failures = 0  # Attempts since the last batch.
        self._refusals: list[str] = []  # In a row.
        self._of_use_at = 0.0
        self._check_standbys_at = 0.0

    def __enter__(self) -> "RecordStream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[RecordBatch]:
        while batch := self.next(math.inf):
            yield batch

    def close(self) -> None:
        for node in self._nodes:
            node.hang_up()

    def next(self, wait_s: float) -> RecordBatch | None:
        deadline = time.monotonic() + wait_s
        while True:
            link = self._nodes[self._in_use].link or self._subscribe()
            self._keep_standbys()
            if batch := link.receive(min(deadline, time.monotonic() + _STANDBY_CHECK_S)):
                return self._accept(batch)
            if link.failure:
                return self._give_up(link)
            if time.monotonic() >= deadline:
                return None

    def _subscribe(self) -> RecordLink:
        node = self._nodes[self._in_use]
        # Each round of failures waits longer, for a server so distant that its handshake is slow.
        patience_s = SILENCE_MAX_S * min(1 + self._failures // len(self._nodes), 4)
        layout = Layout(self._layout.has_fixed_prices)
        node.link = RecordLink(node.endpoint, self._wish, layout, self._tries_shared_memory, patience_s)
        self._of_use_at = time.monotonic()
        return node.link

    def _keep_standbys(self) -> None:
        now = time.monotonic()
        if now < self._check_standbys_at:
            return
        self._check_standbys_at = now + _STANDBY_CHECK_S / 2
        for node in self._nodes[:self._in_use] + self._nodes[self._in_use + 1:]:
            if not node.link and now >= node.retry_at:
                wish = RecordsRequest(stands_by=True)
                wish.MergeFrom(self._wish)
                node.link = RecordLink(node.endpoint, wish, Layout(False), False, 4 * SILENCE_MAX_S)
                node.retry_at = now + SILENCE_MAX_S
            if node.link:
                node.link.receive(now)
                if node.link.failure:
                    node.hang_up()

    def _standby(self, states: tuple[str, ...] = _SOUND) -> int | None:
        for step in range(1, len(self._nodes)):
            at = (self._in_use + step) % len(self._nodes)
            node = self._nodes[at]
            if node.link and node.link.state in states and not node.lacked_rows:
                return at
        return None

    def _move_to(self, standby: int, why: str) -> RecordBatch:
        node = self._nodes[self._in_use]
        node.hang_up()
        node.retry_at = self._check_standbys_at = 0
        self._in_use = standby
        self._nodes[standby].hang_up()
        position = Position.FromString(self._wish.after.SerializeToString()) if self._wish.HasField("after") else None
        address = node.endpoint.address
        return RecordBatch(self._layout, position=position, state="stale", stale=f"{address}: {why}", server=address)

    def _accept(self, batch: RecordBatch) -> RecordBatch:
        node = self._nodes[self._in_use]
        self._layout = batch.layout
        self._failures = 0
        self._refusals = []
        other = standby = self._standby()
        if other is None and self._wish.schema not in ("orders", "ticks"):
            other = self._standby(("incomplete",))  # Rows that change no book are of use even from there.
        if batch.missed and other is not None:
            node.lacked_rows = True
            return self._move_to(other, "it lacks messages that another may have")
        if batch.cells or batch.missed:
            for each in self._nodes:
                each.lacked_rows = False
        if batch.position is not None:
            self._wish.after.CopyFrom(batch.position)
        batch.server = node.endpoint.address
        # A snapshot takes a while to make, and would take as long elsewhere.
        patience_s = SILENCE_MAX_S * (4 if batch.state == "recovering" else 1)
        if batch.state in _SOUND or (batch.cells and batch.state != "incomplete"):
            self._of_use_at = time.monotonic()
        if standby is not None and time.monotonic() - self._of_use_at > patience_s:
            self._move_to(standby, "")
        return batch

    def _give_up(self, link: RecordLink) -> RecordBatch:
        self._failures += 1
        standby = self._standby()
        batch = self._move_to((self._in_use + 1) % len(self._nodes) if standby is None else standby, link.failure)
        self._refusals = [*self._refusals, batch.stale] if link.was_refused else []
        if len(self._refusals) < len(self._nodes):
            return batch
        refusals, self._refusals = self._refusals, []
        raise Refused("; ".join(refusals))
