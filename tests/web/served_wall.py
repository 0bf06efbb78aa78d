"""A wall that serves browsers, and the files that it needs."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from processes import DEPTHWALL, Child, get, wait_for

FOLDER = tempfile.TemporaryDirectory()
unittest.addModuleCleanup(FOLDER.cleanup)
DESK, LOBBY = "a1" * 32, "b2" * 32
SMALL = ["--backend", "cpu", "--max-orders", "10000", "--max-levels", "10000"]


def path(name):
    return Path(FOLDER.name) / name


def write(name, text):
    """In one step, so that a wall never reads half of it."""
    path("next").write_text(text)
    return path("next").replace(path(name))


def day():
    if not path("day.itch").exists():
        subprocess.run([DEPTHWALL, "sim", "--messages", "6000", "--rate", "10", "--output", path("day.itch")],
                       check=True, capture_output=True)
    return path("day.itch")


def certificate(name):
    """The flags for a new one."""
    cert, key = path(f"{name}.pem"), path(f"{name}.key")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=wall", "-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key],
                   check=True, capture_output=True)
    return ["--web-cert", cert, "--web-key", key]


class ServedWall(Child):
    """It replays a day, without a window unless it is given a display."""

    def __init__(self, *flags, size="640x360", display=None):
        super().__init__(DEPTHWALL, "wall", "--file", day(), *SMALL, "--size", size, "--fps", "10", "--seconds", "600",
                         "--web", ":0", "--metrics", ":0", *([] if display else ["--headless"]), *flags,
                         env={**os.environ, "DISPLAY": display or ""})
        try:
            self.url = self.logged(r"watch the wall at (\S+/)")
        except AssertionError:
            self.stop()
            raise
        self.port = int(re.search(r":(\d+)/", self.url)[1])

    def logged(self, pattern):
        return wait_for(pattern, lambda: re.search(pattern, self.log()), self)[1]

    def metric(self, series):
        address = self.logged(r"metrics on (\S+)\n")
        text = wait_for("metrics", lambda: get(f"http://{address}/metrics"), self)
        return float(re.search(rf"^depthwall_{re.escape(series)} (\S+)$", text, re.MULTILINE)[1])

    def await_metric(self, series, value):
        wait_for(f"{series} to be {value}", lambda: self.metric(series) == value, self)

    def await_frames(self, count):
        goal = self.metric("frames_total") + count
        wait_for(f"{count} more frames", lambda: self.metric("frames_total") >= goal, self)
