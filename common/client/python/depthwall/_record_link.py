"""One subscription to one node's records: puts its replies together into batches."""
import time

from ._connection import SILENCE_MAX_S, Connection
from ._mailbox import Mailbox
from ._record_batch import Layout, RecordBatch
from ._servers import Endpoint
from .control_pb2 import Position, Records, RecordsRequest, Reply, Request


class RecordLink:
    def __init__(
        self, endpoint: Endpoint, wish: RecordsRequest, layout: Layout, tries_shared_memory: bool, patience_s: float
    ) -> None:
        self.layout = layout
        self.state = ""  # The venue's; empty until it has been heard.
        self.failure = ""
        self.was_refused = False
        self._connection = Connection(endpoint)
        self._mailbox = Mailbox() if tries_shared_memory else None
        self._unknown: list[bytes] = []
        self._batch = RecordBatch(layout)
        self._give_up_at = time.monotonic() + patience_s
        request = Request(records=wish)
        if self._mailbox:
            request.records.mailbox.CopyFrom(self._mailbox.address)
        self._connection.send(request)

    def close(self) -> None:
        self._connection.close()
        if self._mailbox:
            self._mailbox.close()

    def receive(self, deadline: float) -> RecordBatch | None:
        """None at the deadline, or once it has failed."""
        while not self.failure:
            answer = self._next_reply(min(deadline, self._give_up_at))
            now = time.monotonic()
            if not answer:
                if self._connection.has_hung_up or (self._mailbox and self._mailbox.has_hung_up):
                    self.failure = "it hung up"
                elif now >= self._give_up_at:
                    self.failure = "it fell silent" if self.layout.venue else "no answer"
                break
            self._give_up_at = now + SILENCE_MAX_S
            reply, cells = answer
            if reply.HasField("error"):
                self._refuse(reply.error)
            elif self._add(reply.records, cells):
                batch, self._batch = self._batch, RecordBatch(self.layout)
                return batch
        return None

    def _refuse(self, why: str) -> None:
        self.failure = why
        self.was_refused = True

    def _next_reply(self, deadline: float) -> tuple[Reply, bytes] | None:
        if self._mailbox and self.layout.is_shared_memory:
            return self._mailbox.receive(deadline)
        answer = self._connection.receive(deadline)
        return (answer.reply, answer.reply.records.cells) if answer else None

    def _greet(self, records: Records) -> None:
        self.layout.venue = records.venue
        self.layout.is_shared_memory = records.shared_memory
        self._unknown = list(records.unknown)
        if records.shared_memory and not (self._mailbox and self._mailbox.open()):
            self._refuse("its shared memory cannot be opened; give shared_memory=False")

    def _add(self, records: Records, cells: bytes) -> bool:
        """Returns whether the batch is whole."""
        if records.venue:
            self._greet(records)
        self.layout.columns += records.columns
        self.layout.words += records.words
        self.state = records.state or self.state
        if records.first:
            self._batch = RecordBatch(self.layout, records.snapshot, list(records.missed))
        if cells and (not self.layout.columns or len(cells) % (8 * len(self.layout.columns))):
            self._refuse("its records do not fit their columns")
        self._batch.cells += cells
        if not records.last or self.was_refused:
            return False
        if records.HasField("position"):
            self._batch.position = Position()
            self._batch.position.CopyFrom(records.position)  # Or it would keep the whole reply alive.
        self._batch.state = self.state
        self._batch.unknown, self._unknown = self._unknown, []
        return True
