"""The installed Python client against nodes and aggregators on loopback."""
import itertools
import signal
import sys
import unittest
from pathlib import Path

import depthwall
from depthwall import Error, Refused, Servers, Stream
from depthwall._trade_filter import TradeFilter
from depthwall.control_pb2 import Status, Trade, Update, Venue
from python_rig import HOUR_NS, LISTING, Line, Rig, eventually, read_until, run, trade

ROOT = Path(__file__).resolve().parents[2]


def is_snapshot(event):
    return event.update.snapshot


def is_stale(event):
    return event.stale


def has_quote(state):
    return lambda event: any(quote.state == state for quote in event.update.quotes)


def await_close(node):
    eventually(lambda: [venue.state for venue in depthwall.status(Servers(node.address)).venues] == ["closed"])


class Package(Rig):
    def test_it_is_typed(self):
        names = {path.name for path in Path(depthwall.__file__).parent.iterdir()}
        self.assertLessEqual({"py.typed", "control_pb2.pyi"}, names)

    def test_the_example_prints_quotes(self):
        example = ROOT / "common/client/example/quotes.py"
        self.assertIn(example.read_text(), (ROOT / "docs/clients.md").read_text())
        node = self.node(*self.small_day)
        quotes = self.start(sys.executable, example, "ABC", node.address)
        self.assertEqual(quotes.logged("closed, bid "), "5000000")
        node.end()
        self.assertIn(node.address, quotes.logged("stale: "))


class Streams(Rig):
    def test_a_late_joiner_gets_a_snapshot_and_then_numbered_updates(self):
        node = self.node(*self.small_day)
        await_close(node)
        with Stream(Servers(node.address), ["ABC", b"NONE"], depth=5, trades=True) as stream:
            first = read_until(stream, is_snapshot).update
            self.assertEqual((first.number, list(first.unknown), len(first.trades)), (1, [b"NONE"], 0))
            self.assertEqual((list(first.books[0].bids.prices), first.books[0].volume), ([5_000_000, 4_000_000], 7))
            beat = read_until(stream, lambda event: event.update.number == 3)
            self.assertEqual((beat.missed, beat.update.status.venues[0].state), (0, "closed"))

    def test_it_does_not_fail_over_to_yesterday(self):
        today, yesterday = (self.node(*self.small_day, "--date", date) for date in ("2026-12-15", "2026-12-14"))
        await_close(today)
        await_close(yesterday)
        with Stream(Servers([today.address, yesterday.address]), ["ABC"]) as stream:
            read_until(stream, lambda event: event.server == today.address and is_snapshot(event))
            today.end()
            event = read_until(stream, lambda event: event.server == yesterday.address and "answer" not in event.stale)
            self.assertIn("earlier trading date than 2026-12-15", event.stale)
            self.assertEqual(len(event.update.quotes), 0)

    def test_a_stalled_reader_is_told_what_it_missed(self):
        run("sim", "--messages", "1000000", "--rate", "15000", "--output", self.folder / "day")
        node = self.node("--file", self.folder / "day", "--speed", "1")
        servers = Servers(node.address)
        eventually(lambda: len(depthwall.books(servers).books) >= 200)
        symbols = [book.symbol for book in depthwall.books(servers).books[:200]]
        with Stream(servers, symbols, depth=32) as stalled, Stream(servers, []) as other:
            numbers = itertools.count(read_until(stalled, is_snapshot).update.number + 2)
            eventually(lambda: "depthwall_stream_stalls_total 1" in node.metrics())
            read_until(other, lambda event: event.update.number > 10)  # The backlog is then a second old.
            self.assertIn("fallen behind", stalled.next(1).stale)
            gap = read_until(stalled, lambda event: event.update.number != next(numbers))
            self.assertTrue(gap.update.snapshot)
            self.assertGreater(gap.missed, 0)
            self.assertEqual(gap.update.number, next(numbers) - 1 + gap.missed)
            self.assertGreater(read_until(stalled, lambda event: not event.stale).update.number, gap.update.number)

    def test_a_failover_to_a_lagging_aggregator_repeats_no_trade(self):
        def trades_through(last, line, aggregator):
            def is_live(event):
                line.send(1, [LISTING])
                return event.server == aggregator.address and has_quote("live")(event)

            def has_last(event):
                sequences.extend(each.sequence for each in event.update.trades)
                return last in sequences

            sequences = []
            read_until(stream, is_live)
            line.send(2, [trade(number) for number in range(2, last + 1)])
            read_until(stream, has_last)
            return sequences

        def site():
            line = Line()
            return line, self.aggregator(self.node("--feed", "itch", "--line-a", f":{line.port}"))

        (line_1, first), (line_2, second) = site(), site()
        with Stream(Servers([first.address, second.address]), "ABC", trades=True) as stream:
            self.assertEqual(trades_through(4, line_1, first), [2, 3, 4])
            first.send_signal(signal.SIGSTOP)
            self.assertEqual(read_until(stream, is_stale).stale, f"{first.address}: it fell silent")
            self.assertEqual(trades_through(6, line_2, second), [5, 6])

    def test_it_subscribes_again_after_a_restart(self):
        node = self.node(*self.small_day)
        with Stream(Servers(node.address), "ABC") as stream:
            read_until(stream, has_quote("closed"))
            node.end()
            read_until(stream, lambda event: event.stale == f"{node.address}: it hung up")
            self.node(*self.small_day, listen=node.address)
            self.assertEqual(read_until(stream, is_snapshot).update.number, 1)

    def test_requests_pass_over_a_silent_server_and_name_a_mistake(self):
        frozen, node = self.node(*self.small_day), self.node(*self.small_day)
        servers = Servers([frozen.address, node.address])
        frozen.send_signal(signal.SIGSTOP)
        await_close(node)
        self.assertEqual(list(depthwall.books(servers, "ABC", depth=1).books[0].bids.prices), [5_000_000])
        self.assertRaisesRegex(Refused, "unknown symbol", depthwall.books, Servers(node.address), "NONE")
        self.assertRaisesRegex(Refused, r"'\\xFF\\x1B'", depthwall.books, Servers(node.address), "\udcff\x1b")
        for call in [depthwall.books, Stream]:
            self.assertRaisesRegex(Error, "limit of 2 MiB", call, Servers(node.address), ["ABC"] * 500_000)
        for address in ["127.0.0.1", ":0", ":70000", "tcp://127.0.0.1:1"]:
            self.assertRaisesRegex(Error, "HOST:PORT", Servers, address)


class Keys(Rig):
    def setUp(self):
        super().setUp()
        self.public = {name: run("keygen", "--output", self.folder / name) for name in ["server", "reader", "stranger"]}
        self.allow = self.folder / "allow"
        self.allow.write_text(f"read {self.public['reader']} desk\n")
        self.address = self.node(*self.small_day, "--key", self.folder / "server.key", "--allow", self.allow).address

    def servers(self, key, server_key):
        return Servers(self.address, key and self.folder / key, server_key)

    def test_files_from_windows_are_read(self):
        text = "# The desk's\n" + (self.folder / "reader.key").read_text()
        for encoding in ["utf-8-sig", "utf-16"]:
            (self.folder / "windows.key").write_text(text, encoding, newline="\r\n")
            self.assertEqual(depthwall.status(self.servers("windows.key", self.folder / "server.pub")).role, "node")

    def test_each_mistake_is_named(self):
        server = self.public["server"]
        for kind, words, key, server_key in [
            (Refused, "give a key", "", ""),
            (Refused, "must be its public key", "reader.key", self.public["stranger"]),
            (Refused, "not in its --allow list", "stranger.key", server),
            (Error, "cannot open", "absent.key", server),
            (Error, "is not a secret key", "reader.pub", server),
            (Error, "is not a public key", "reader.key", self.folder / "server.key"),
            (Error, "needs key", "", server),
        ]:
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                read_until(Stream(self.servers(key, server_key), "ABC"), is_snapshot)

    def test_two_keys_are_tried_in_turn_and_a_file_that_goes_wrong_changes_nothing(self):
        known = self.folder / "known.pub"
        known.write_text(f"public {self.public['stranger']}\n")
        servers = self.servers("reader.key", known)
        self.assertRaisesRegex(Refused, "must be its public key", depthwall.status, servers)
        known.write_text(f"public {self.public['stranger']}\npublic {self.public['server']}\n")
        self.assertEqual(depthwall.status(servers).role, "node")
        self.assertRaisesRegex(Refused, "--allow list", depthwall.status, self.servers("stranger.key", known))
        known.write_text(f"public {self.public['stranger']}\n" * 3)
        self.assertEqual(depthwall.status(servers).role, "node")
        self.assertRaisesRegex(Error, "over two keys", self.servers, "reader.key", known)

    def test_a_revoked_key_ends_the_stream(self):
        with Stream(self.servers("reader.key", self.public["server"]), "ABC") as stream:
            read_until(stream, has_quote("closed"))
            self.allow.write_text("# No one.\n")
            self.assertRaisesRegex(Refused, "no longer allowed", read_until, stream, has_quote("live"))


class Repeats(unittest.TestCase):
    @staticmethod
    def passes(*changes, state="live"):
        """Whether the last of these variants of a trade passes, after the trade itself."""
        trades = TradeFilter()
        for change in [{}, *changes]:
            fields = {"venue": "XNAS", "session": 7, "sequence": 100, "time_ns": 10 * HOUR_NS, **change}
            update = Update(trades=[Trade(**fields)], status=Status(venues=[Venue(venue="XNAS", state=state)]))
            trades.drop_repeats(update)
        return len(update.trades) == 1

    def test_what_the_session_has_already_brought_is_dropped(self):
        broken = {"sequence": 101, "time_ns": 9 * HOUR_NS, "kind": Trade.BREAK}
        self.assertFalse(self.passes({"sequence": 99, "time_ns": 10 * HOUR_NS - 60 * 10**9}))
        self.assertFalse(self.passes({"sequence": 9, "time_ns": 9 * HOUR_NS}, state="recovering"))
        self.assertFalse(self.passes(broken, broken))
        self.assertFalse(self.passes(broken, {}))

    def test_each_channel_and_its_restarts_are_followed_apart(self):
        def on(channel, sequence, after):
            return {"session": 7 + 2 * channel, "channel": channel, "sequence": sequence,
                    "time_ns": 10 * HOUR_NS + after}

        self.assertTrue(self.passes(on(1, 50, 5), on(2, 40, 5)))
        self.assertFalse(self.passes(on(1, 50, 5), on(2, 40, 5), on(3, 30, 5), on(1, 50, 5)))
        self.assertFalse(self.passes(on(1, 49, 9), on(1, 50, 5), on(1, 49, 9)))
        self.assertTrue(self.passes(on(1, 50, 5), on(1, 3, 6)))

    def test_other_venues_sessions_and_days_pass(self):
        for change in [{"sequence": 101}, {"venue": "IEXG"}, {"session": 9}, {"sequence": 9, "time_ns": 9 * HOUR_NS}]:
            self.assertTrue(self.passes(change), change)
        self.assertTrue(self.passes({"session": 0}, {"session": 0}))


if __name__ == "__main__":
    unittest.main()
