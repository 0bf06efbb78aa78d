"""The installed Python client's stream of records, against nodes on loopback."""
import csv
import datetime
import importlib.util
import signal
import sys
import unittest
from pathlib import Path

import depthwall
from depthwall import RecordStream, Refused, Servers, UsageError
from python_rig import LISTING, Line, Rig, eventually, order, read_until, run, trade

ROOT = Path(__file__).resolve().parents[2]
DATE = "2026-01-02"


def has_position(batch):
    return batch.position is not None


class Day(Rig):
    """A simulated day, which a test sends a stretch at a time to two nodes."""

    def setUp(self):
        super().setUp()
        self.file = self.folder / f"{DATE}.itch"
        run("sim", "--messages", "4400", "--halt-every", "1000", "--output", self.file)
        day = self.file.read_bytes()
        self.messages = []
        while day:
            length = 2 + int.from_bytes(day[:2], "big")
            self.messages.append(day[:length])
            day = day[length:]
        self.sent = 0
        self.lines = [Line(), Line()]
        self.nodes = [self.node("--feed", "itch", "--line-a", f":{one.port}", "--metrics", ":0") for one in self.lines]
        self.addresses = [node.address for node in self.nodes]

    def send(self, count, lines=None):
        for first in range(self.sent, min(self.sent + count, len(self.messages)), 20):
            for line in lines or self.lines:
                line.send(first + 1, self.messages[first:first + 20])
        self.sent += count

    def open(self, schema, **options):
        """Returns once both nodes keep its rows."""
        stream = RecordStream(Servers(self.addresses), schema, prices="fixed", **options)
        self.addCleanup(stream.close)
        read_until(stream, lambda _: all("depthwall_record_readers 0" not in node.metrics() for node in self.nodes))
        for address in self.addresses:
            with RecordStream(Servers(address), schema) as probe:
                read_until(probe, has_position)
        return stream, read_until(stream, has_position)

    def exported(self, schema):
        rows = csv.reader(run("export", self.file, "--schema", schema, "--prices", "fixed").splitlines()[1:])
        return [row[2:] for row in rows]


class Failover(Day):
    def setUp(self):
        super().setUp()
        self.rows = []

    def take(self, batch):
        self.assertFalse(batch.missed)
        self.rows += [["" if cell is None else str(cell) for cell in row[2:5] + row[6:-1]] for row in batch]
        return batch

    def expect_whole_day(self, stream, schema):
        self.send(len(self.messages))
        expected = self.exported(schema)
        read_until(stream, lambda batch: self.take(batch) and len(self.rows) >= len(expected))
        self.assertEqual(self.rows, expected)

    def fail_over(self, times, schema, shared_memory):
        stream, batch = self.open(schema, shared_memory=shared_memory)
        for _ in range(times):
            left = batch.server
            node = self.nodes[self.addresses.index(left)]
            self.send(200)
            node.send_signal(signal.SIGSTOP)
            self.send(200)
            batch = read_until(stream, lambda new, left=left: self.take(new) and new.server != left and len(new))
            self.assertEqual(batch.layout.is_shared_memory, shared_memory)
            node.send_signal(signal.SIGCONT)
        self.expect_whole_day(stream, schema)

    def test_ten_through_shared_memory_leave_exports_rows(self):
        self.fail_over(10, "orders", True)

    def test_over_tcp(self):
        self.fail_over(2, "ticks", False)

    def test_a_stored_position_goes_on_at_the_standby(self):
        stream, batch = self.open("trades")
        self.send(2000)
        batch = read_until(stream, lambda new: self.take(new) and len(new))
        stream.close()
        self.send(400)
        stored = batch.position.SerializeToString()
        with RecordStream(Servers(self.addresses[1]), "trades", prices="fixed", after=stored) as stream:
            self.expect_whole_day(stream, "trades")

    def test_what_one_node_lost_comes_from_its_standby(self):
        stream, batch = self.open("orders")
        self.send(200)
        for _ in range(5):  # Long enough to hear that the standby is live.
            batch = read_until(stream, lambda new: self.take(new) and not len(new) and new.state == "live")
        self.send(200, [self.lines[1 - self.addresses.index(batch.server)]])
        self.expect_whole_day(stream, "orders")


class Requests(Rig):
    def test_no_row_is_missed_while_the_key_is_rotated(self):
        public = {name: run("keygen", "--output", self.folder / name) for name in ["rack", "new"]}
        key, line = self.folder / "rack.key", Line()
        node = self.node("--feed", "itch", "--line-a", f":{line.port}", "--key", key)
        servers = Servers(node.address, key)
        streams = [self.enterContext(RecordStream(servers, "trades", shared_memory=each)) for each in (True, False)]
        for stream in streams:
            read_until(stream, has_position)
        line.send(1, [LISTING])
        (self.folder / "new.key").replace(key)
        self.assertEqual(node.logged("now serving with key "), public["new"])
        self.assertEqual(depthwall.status(servers).role, "node")
        line.send(2, [trade(1)])
        for stream in streams:
            batch = read_until(stream, lambda new: len(new) or new.missed or "hung up" in new.stale)
            self.assertEqual(([row.sequence for row in batch], list(batch.missed)), ([2], []))
        self.assertNotIn("cut off", node.log.read_text())

    def test_the_example_prints_a_snapshot(self):
        example = ROOT / "common/client/example/orders.py"
        self.assertIn(example.read_text(), (ROOT / "docs/records.md").read_text())
        node = self.node(*self.small_day)
        eventually(lambda: "closed" in node.log.read_text())
        self.assertEqual(self.start(sys.executable, example, "ABC", node.address).logged("4 add 200 at "), "4.0")

    def test_a_gap_is_told_exactly(self):
        line = Line()
        node = self.node("--feed", "itch", "--line-a", f":{line.port}")
        with RecordStream(Servers(node.address), "trades", symbols=["ABC", "XYZ"]) as stream:
            self.assertEqual(read_until(stream, bool).unknown, [b"ABC", b"XYZ"])
            read_until(stream, has_position)
            line.send(1, [LISTING, order(1, b"B", 100, 50000)])
            line.send(6, [trade(1)])
            batch = read_until(stream, lambda new: new.missed)
        self.assertEqual([(gap.channel, gap.first, gap.last) for gap in batch.missed], [(0, 3, 5)])
        self.assertEqual([(row.venue, row.sequence, row.state, row.price) for row in batch],
                         [("XNAS", 6, "incomplete", 5.5)])

    def test_mistakes_are_named(self):
        servers = Servers(self.node(*self.small_day).address)
        with self.assertRaisesRegex(UsageError, "give None"):
            RecordStream(servers, symbols=[])
        with self.assertRaisesRegex(UsageError, "not valid"):
            RecordStream(servers, after=b"\xff")
        with self.assertRaisesRegex(Refused, "an interval is for bars"):
            read_until(RecordStream(servers, "trades", interval=datetime.timedelta(seconds=1)), has_position)


@unittest.skipUnless(importlib.util.find_spec("pyarrow"), "needs pyarrow; PythonRecordsAsArrow has it")
class Arrow(Day):
    def test_batches_make_the_table_of_the_file(self):
        import pyarrow

        for schema in "orders", "trades", "ticks", "status":
            with self.subTest(schema):
                line = Line()
                node = self.node("--feed", "itch", "--line-a", f":{line.port}")
                expected = depthwall.read(self.file, schema, venue="XNAS")
                with RecordStream(Servers(node.address), schema) as stream:
                    batches = [read_until(stream, has_position).to_arrow()]
                    for first in range(0, len(self.messages), 200):
                        line.send(first + 1, self.messages[first:first + 200])
                        read_until(stream, lambda new, first=first: batches.append(new.to_arrow())
                                   or sum(new.position.sequences) > first)
                    self.assertEqual(read_until(stream, bool).to_arrow(with_channel=True).schema.names[-1], "channel")
                table = pyarrow.Table.from_batches(batches)
                self.assertEqual(table.schema.field("receive_time").type, expected.schema.field("time").type)
                table = table.drop_columns("receive_time")
                self.assertEqual(table.schema, expected.schema)
                self.assertGreater(table.num_rows, 0)
                self.assertTrue(table.drop_columns("time").equals(expected.drop_columns("time")))


if __name__ == "__main__":
    unittest.main()
