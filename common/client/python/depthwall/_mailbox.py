"""Where a node on this host delivers shared memory, and the replies that then come through it."""
import contextlib
import math
import mmap
import os
import secrets
import select
import socket
import struct
import time

from .control_pb2 import RecordsRequest, Reply

_SLOTS = 8
_SLOT_BYTES = 2 << 20
_SECRET_BYTES = 16
_LENGTHS = struct.Struct("<II")


class Mailbox:
    def __init__(self) -> None:
        self.address = RecordsRequest.Mailbox(
            name=secrets.token_hex(16),
            greeting=secrets.token_bytes(_SECRET_BYTES),
            password=secrets.token_bytes(_SECRET_BYTES),
        )
        self.has_hung_up = False
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)  # And once it is open, the node's.
        self._socket.setblocking(False)
        self._memory: mmap.mmap | None = None
        self._received = 0
        with contextlib.suppress(OSError):  # The node then finds no mailbox, and uses TCP.
            self._socket.bind(f"\0depthwall-records-{self.address.name}")

    def close(self) -> None:
        self._socket.close()
        if self._memory:
            self._memory.close()

    def open(self) -> bool:
        """Once the node has said that the memory is there. Any program can write here, but only it has the greeting."""
        with contextlib.suppress(OSError):
            while not self._memory:
                greeting, descriptors, _, _ = socket.recv_fds(self._socket, _SECRET_BYTES, 2)
                if greeting == self.address.greeting and len(descriptors) == 2:
                    self._socket.close()
                    self._socket = socket.socket(fileno=descriptors.pop())
                    self._socket.set_inheritable(False)
                    self._socket.setblocking(False)
                    self._memory = mmap.mmap(descriptors[0], _SLOTS * _SLOT_BYTES, access=mmap.ACCESS_READ)
                for descriptor in descriptors:
                    os.close(descriptor)
            return self._socket.send(self.address.password, socket.MSG_NOSIGNAL) > 0
        return False

    def receive(self, deadline: float) -> tuple[Reply, bytes] | None:
        """With its cells. None at the deadline, or once the node has hung up."""
        assert self._memory
        waiting = select.poll()
        waiting.register(self._socket, select.POLLIN)
        if not waiting.poll(math.ceil(1000 * max(deadline - time.monotonic(), 0))):
            return None
        try:
            notice = self._socket.recv(_LENGTHS.size)
        except ConnectionResetError:  # It closed with receipts unread. What it sent can still be read.
            return self.receive(deadline)
        if not notice:
            self.has_hung_up = True
            return None
        cell_bytes, reply_bytes = _LENGTHS.unpack(notice)
        start = self._received % _SLOTS * _SLOT_BYTES
        self._received += 1
        cells = self._memory[start:start + cell_bytes]
        reply = Reply.FromString(self._memory[start + cell_bytes:start + cell_bytes + reply_bytes])
        with contextlib.suppress(OSError):
            self._socket.send(b"\0", socket.MSG_NOSIGNAL)
        return reply, cells
