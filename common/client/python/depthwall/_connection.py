"""One attempt to talk to one server."""
import contextlib
import itertools
import math
import struct
import time
import weakref
from typing import NamedTuple

import zmq
from google.protobuf.message import DecodeError

from ._errors import Error
from ._servers import Endpoint
from .control_pb2 import Reply, Request

SILENCE_MAX_S = 0.75  # A busy server's heartbeats are up to 450 ms apart.

# Small, because a slow reader is better served by a new snapshot than by a long backlog. The socket's buffer is left to
# Linux, which drops segments from a full one of fixed size; the sender then backs off until it looks dead.
_QUEUED_UPDATES_MAX = 16
_RECONNECT_MS = 50
_REQUEST_BYTES_MAX = 2 << 20
_HANG_UPS_OF_A_REFUSAL = 3  # One may be a server that was stopping.
_EVENTS = (
    zmq.EVENT_HANDSHAKE_SUCCEEDED
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_DISCONNECTED
)


def check_size(request: Request) -> None:
    """Raises for a request on which a server would hang up without a word."""
    if request.ByteSize() > _REQUEST_BYTES_MAX:
        raise Error("the request is over the limit of 2 MiB; name fewer symbols")


class Answer(NamedTuple):
    reply: Reply  # A failed handshake comes as an error.
    tag: bytes = b""


class Connection:
    _serials = itertools.count()

    def __init__(self, endpoint: Endpoint) -> None:
        self.was_admitted = False
        self.has_hung_up = False
        self._address = endpoint.address
        self._keys = endpoint.keys.current()  # Each failed handshake moves on to the next.
        self._unanswered: list[list[bytes]] = []  # Until a handshake succeeds.
        self._failed_handshakes = 0
        self._was_turned_away = False  # By the server's --allow list.
        self._dial()

    def _dial(self) -> None:
        context = zmq.Context.instance()
        self._socket = context.socket(zmq.DEALER)
        self._monitor = context.socket(zmq.PAIR)
        self._finalizer = weakref.finalize(self, _close, self._socket, self._monitor)
        self._socket.set(zmq.RCVHWM, _QUEUED_UPDATES_MAX)
        self._socket.set(zmq.RECONNECT_IVL, _RECONNECT_MS)
        self._monitor.set(zmq.RCVHWM, 0)  # A full queue would block ZeroMQ's thread.
        events = f"inproc://depthwall-events-{next(self._serials)}"
        self._socket.monitor(events, _EVENTS)
        self._monitor.connect(events)
        if self._keys:
            keys = self._keys[self._failed_handshakes % len(self._keys)]
            self._socket.set(zmq.CURVE_SERVERKEY, keys.server)
            self._socket.set(zmq.CURVE_PUBLICKEY, keys.public)
            self._socket.set(zmq.CURVE_SECRETKEY, keys.secret)
        try:
            self._socket.connect(f"tcp://{self._address}")
        except zmq.ZMQError as error:
            raise Error(f"cannot connect to {self._address}: {error}") from None
        for parts in self._unanswered:
            self._send_parts(parts)

    def close(self) -> None:
        self._finalizer()

    def send(self, request: Request, tag: bytes = b"") -> None:
        """The server returns the tag with its reply."""
        parts = ([tag] if tag else []) + [request.SerializeToString()]
        if not self.was_admitted:
            self._unanswered.append(parts)
        self._send_parts(parts)

    def _send_parts(self, parts: list[bytes]) -> None:
        with contextlib.suppress(zmq.Again):  # It shows as silence.
            self._socket.send_multipart(parts, zmq.DONTWAIT)

    def has_backlog(self) -> bool:
        return bool(self._socket.poll(0))

    def receive(self, deadline: float) -> Answer | None:
        """None at the deadline, or once the server has hung up."""
        while not self.has_backlog():
            if why := self._read_events():
                return Answer(Reply(error=why))
            left = deadline - time.monotonic()
            if self.has_hung_up or left <= 0:
                return None
            zmq.zmq_poll([(self._socket, zmq.POLLIN), (self._monitor, zmq.POLLIN)], math.ceil(left * 1000))
        *tags, body = self._socket.recv_multipart()
        try:
            return Answer(Reply.FromString(body), b"".join(tags))
        except DecodeError:
            return Answer(Reply(error="the answer is not a Depthwall reply"))

    def _read_events(self) -> str:
        """Says why the handshake failed, if it has."""
        while not self.has_hung_up and self._monitor.poll(0):
            (event,) = struct.unpack_from("=H", self._monitor.recv_multipart()[0])
            if event == zmq.EVENT_HANDSHAKE_SUCCEEDED:
                self.was_admitted = True
            elif event == zmq.EVENT_DISCONNECTED:
                self.has_hung_up = self.was_admitted
            else:
                self._was_turned_away |= event == zmq.EVENT_HANDSHAKE_FAILED_AUTH
                self._failed_handshakes += 1
                # Twice round, since the server may have changed its key meanwhile.
                if len(self._keys) > 1 and self._failed_handshakes < 2 * len(self._keys):
                    self.close()
                    self._dial()
                    continue
                if self._was_turned_away:
                    return "this key is not in its --allow list"
                if event == zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL and self._failed_handshakes < _HANG_UPS_OF_A_REFUSAL:
                    continue
                if self._keys:
                    return "the handshake failed; the server key must be its public key, or `none` if it has no --key"
                return "the handshake failed; if it has keys, give a key and its server key"
        return ""


def _close(socket: "zmq.Socket[bytes]", monitor: "zmq.Socket[bytes]") -> None:
    if not socket.closed:
        socket.disable_monitor()  # An event with no one to read it would block ZeroMQ's thread.
    socket.close(linger=0)
    monitor.close(linger=0)
