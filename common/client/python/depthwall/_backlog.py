"""Whether the updates being read may have waited too long in a queue to be called current."""
import math

from ._connection import SILENCE_MAX_S, Connection
from .control_pb2 import Request, StatusRequest

_ASK_EVERY_S = 0.1  # A full queue drops the reply.


class Backlog:
    """Once a reader is behind, an empty queue proves nothing, since more may be on its way from the server's.

    So it sends a request tagged with the time: whatever follows the reply is newer than that.
    """

    def __init__(self, now: float) -> None:
        self._clear_at = now  # Nothing that is still unread is older.
        self._asked_at = -math.inf
        self._is_behind = False

    def on_empty_queue(self, now: float) -> None:
        if not self._is_behind:
            self._clear_at = now

    def on_tag(self, tag: bytes) -> None:
        self._clear_at = float(tag)

    def is_behind(self, connection: Connection, now: float) -> bool:
        """For each update."""
        self._is_behind = now - self._clear_at > SILENCE_MAX_S
        if self._is_behind and now - self._asked_at > _ASK_EVERY_S:
            connection.send(Request(status=StatusRequest()), str(now).encode())
            self._asked_at = now
        if not connection.has_backlog():
            self.on_empty_queue(now)
        return self._is_behind
