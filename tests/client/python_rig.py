"""Real services for the Python client to talk to."""
import os
import re
import socket
import struct
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

PATIENCE_S = 60  # It only ends a test that has already failed.
DEPTHWALL = os.environ["DEPTHWALL"]
HOUR_NS = 3600 * 10**9


def eventually(attempt):
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        if result := attempt():
            return result
        time.sleep(0.005)
    raise TimeoutError("it never happened")


def read_until(stream, condition):
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        if (event := stream.next(1)) and condition(event):
            return event
    raise TimeoutError("the event never came")


def run(*words):
    return subprocess.run([DEPTHWALL, *words], check=True, capture_output=True, text=True).stdout.strip()


def itch(kind, body):
    """With its length in front."""
    message = kind + struct.pack(">HH", 1, 0) + (10 * HOUR_NS).to_bytes(6, "big") + body
    return struct.pack(">H", len(message)) + message


def order(number, side, shares, price):
    return itch(b"A", struct.pack(">QcI8sI", number, side, shares, b"ABC     ", price))


def trade(number):
    return itch(b"P", struct.pack(">QcI8sIQ", 0, b"B", 7, b"ABC     ", 55000, number))


LISTING = itch(b"R", b"ABC".ljust(28))


class Line:
    """On which a test plays the exchange."""

    def __init__(self):
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def send(self, sequence, messages):
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            header = struct.pack(">10sQH", b"DAY1      ", sequence, len(messages))
            sender.sendto(header + b"".join(messages), ("127.0.0.1", self.port))


class Process(subprocess.Popen):
    def __init__(self, words, log):
        self.log = log
        with open(log, "w") as output:
            super().__init__(words, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def logged(self, lead):
        return eventually(lambda: re.search(re.escape(lead) + "(.*)\n", self.log.read_text()))[1]

    @property
    def address(self):
        return self.logged("listening on ")

    def metrics(self):
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with without_proxy.open(f"http://{self.logged('metrics on ')}/metrics") as response:
            return response.read().decode()

    def end(self):
        self.kill()
        self.wait()


class Rig(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.started = 0
        day = self.folder / "small.itch"
        day.write_bytes(LISTING + order(1, b"B", 100, 50000) + order(2, b"B", 200, 40000) + trade(1))
        self.small_day = ["--file", day, "--speed", "max"]

    def start(self, *words):
        self.started += 1
        process = Process(words, self.folder / f"{self.started}.log")
        self.addCleanup(process.end)
        return process

    def node(self, *flags, listen=":0"):
        common = ["--venue", "XNAS", "--listen", listen, "--backend", "cpu", "--max-orders", "400000"]
        return self.start(DEPTHWALL, "node", *common, *flags)

    def aggregator(self, node):
        return self.start(DEPTHWALL, "aggregator", "--from", node.address, "--listen", ":0")
