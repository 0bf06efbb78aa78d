"""Takes out the trades that a caller has had. A server that lags the last one, or has restarted, brings some again."""
from collections import defaultdict
from dataclasses import dataclass

from .control_pb2 import Trade, Update

_MINUTE_NS = 60_000_000_000


@dataclass
class _Mark:
    session: int = 0
    sequence: int = 0
    time_ns: int = 0
    is_current: bool = True

    def covers(self, trade: Trade) -> bool:
        if trade.session == 0 or trade.session != self.session or trade.sequence > self.sequence:
            return False
        # A session's id may come again on another day. A source that is live is never a minute behind.
        return not self.is_current or trade.kind == Trade.BREAK or abs(trade.time_ns - self.time_ns) <= _MINUTE_NS


class TradeFilter:
    def __init__(self) -> None:
        self._marks: defaultdict[str, _Mark] = defaultdict(_Mark)  # By venue.

    def drop_repeats(self, update: Update) -> None:
        for venue in update.status.venues:
            self._marks[venue.venue].is_current = venue.state in ("live", "closed")
        repeats = []
        for at, trade in enumerate(update.trades):
            mark = self._marks[trade.venue]
            if mark.covers(trade):
                repeats.append(at)
                continue
            mark.session = trade.session
            mark.sequence = trade.sequence
            if trade.kind != Trade.BREAK:  # A break has its trade's time.
                mark.time_ns = trade.time_ns
        for at in reversed(repeats):
            del update.trades[at]
