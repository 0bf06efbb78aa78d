"""Takes out the trades that a caller has had. A server that lags the last one, or has restarted, brings some again."""
from collections import defaultdict
from dataclasses import dataclass, field

from .control_pb2 import Trade, Update

_MINUTE_NS = 60_000_000_000


@dataclass
class _Mark:
    session: int = 0
    sequence: int = 0
    time_ns: int = 0
    latest_time_ns: int = 0

    def covers(self, trade: Trade, is_current: bool) -> bool:
        if trade.session == 0 or trade.session != self.session or trade.sequence > self.sequence:
            return False
        # One channel's sequence may start again in mid-session, but no repeat is the latest trade.
        if trade.channel != 0 and trade.time_ns > self.latest_time_ns:
            return False
        # A session's id may come again on another day. A source that is live is never a minute behind.
        return not is_current or trade.kind == Trade.BREAK or abs(trade.time_ns - self.time_ns) <= _MINUTE_NS


@dataclass
class _Channel:
    mark: _Mark = field(default_factory=_Mark)
    other: _Mark = field(default_factory=_Mark)  # A lagging server may still be on the session before.


@dataclass
class _Venue:
    channels: defaultdict[int, _Channel] = field(default_factory=lambda: defaultdict(_Channel))
    is_current: bool = True


class TradeFilter:
    def __init__(self) -> None:
        self._venues: defaultdict[str, _Venue] = defaultdict(_Venue)

    def drop_repeats(self, update: Update) -> None:
        for venue in update.status.venues:
            self._venues[venue.venue].is_current = venue.state in ("live", "closed")
        repeats = []
        for at, trade in enumerate(update.trades):
            seen = self._venues[trade.venue].channels[trade.channel]
            if trade.session != seen.mark.session:
                seen.mark, seen.other = seen.other, seen.mark
            mark = seen.mark
            if mark.covers(trade, self._venues[trade.venue].is_current):
                repeats.append(at)
                continue
            goes_on = trade.session == mark.session and trade.sequence > mark.sequence
            mark.latest_time_ns = max(mark.latest_time_ns if goes_on else 0, trade.time_ns)
            mark.session = trade.session
            mark.sequence = trade.sequence
            if trade.kind != Trade.BREAK:  # A break has its trade's time.
                mark.time_ns = trade.time_ns
        for at in reversed(repeats):
            del update.trades[at]
