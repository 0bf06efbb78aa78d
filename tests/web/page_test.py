"""The page of `--web`, in headless Chromium."""

import http.server
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
import unittest

try:
    from chromium import Chromium, Tab
    from PIL import Image, ImageChops
except ImportError:
    print("needs python3-pil and python3-websocket")
    sys.exit(77)

from processes import DEPTHWALL, Child, wait_for
from relay import Relay
from served_wall import DESK, ServedWall, certificate, path, write

ALARM = (0xFF, 0x6F, 0xB5)
ROUNDING = 8  # Of 255, in any channel of any pixel.
VEIL_OPACITY = "getComputedStyle(document.getElementById('veil')).opacity"
REASON = "document.getElementById('reason').textContent"


def setUpModule():
    global BROWSER
    BROWSER = unittest.enterModuleContext(Chromium())


class OtherSite(http.server.BaseHTTPRequestHandler):
    """An empty page."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def log_message(self, *_):
        pass


class PageTest(unittest.TestCase):
    def open(self, url, **options):
        tab = Tab(BROWSER, url, **options)
        self.addCleanup(tab.close)
        return tab

    def await_fresh(self, tab):
        wait_for("a fresh page", lambda: tab.evaluate(VEIL_OPACITY) == "0", self.wall, BROWSER)

    def await_reason(self, tab, words):
        wait_for(words, lambda: words in (tab.evaluate(REASON) or ""), BROWSER)
        self.assertEqual(tab.evaluate(VEIL_OPACITY), "1")


class Still(PageTest):
    def setUp(self):
        screen = self.enterContext(Child("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "960x540x24"))
        self.display = ":" + wait_for("Xvfb", lambda: re.search(r"^(\d+)\n", screen.log(), re.MULTILINE), screen)[1]
        self.wall = self.enterContext(ServedWall("--at", "09:38", "--layout", "floor", "--listen", ":0",
                                                 size="960x540", display=self.display))

    def walls_picture(self):
        subprocess.run([DEPTHWALL, "ctl", "--to", self.wall.logged(r"takes ctl on (\S+)\n"), "--screenshot",
                        path("wall.png")], check=True, capture_output=True)
        with Image.open(path("wall.png")) as picture:
            return picture.convert("RGB")

    def await_agreement(self, tab, picture):
        def agrees():
            apart = ImageChops.difference(tab.screenshot(), picture)
            return max(most for _, most in apart.getextrema()) <= ROUNDING

        wait_for("the same picture", agrees, self.wall, BROWSER)

    def test_the_picture_is_the_walls_and_stays_fresh(self):
        tab = self.open(self.wall.url, size=(960, 540))
        self.await_fresh(tab)
        plain = self.walls_picture()
        self.assertGreater(len(plain.getcolors(1 << 24)), 500, "the wall shows no market")
        self.await_agreement(tab, plain)

        subprocess.run(["xdotool", "mousemove", "100", "100", "key", "question"], check=True,
                       env={**os.environ, "DISPLAY": self.display})
        wait_for("the help", lambda: self.walls_picture() != plain, self.wall)
        self.await_agreement(tab, self.walls_picture())

        time.sleep(1)  # No frame so far is fresh now.
        self.await_fresh(tab)


class Live(PageTest):
    @classmethod
    def setUpClass(cls):
        cls.sites = [cls.enterClassContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), OtherSite))
                     for _ in range(2)]
        for site in cls.sites:
            threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
            cls.addClassCleanup(site.shutdown)
        cls.embedder, cls.stranger = (f"http://127.0.0.1:{site.server_port}" for site in cls.sites)
        cls.wall = cls.enterClassContext(ServedWall("--web-embed", cls.embedder))

    def test_a_frozen_wall_is_stale_a_second_later_until_it_thaws(self):
        tab = self.open(self.wall.url)
        self.await_fresh(tab)
        self.wall.process.send_signal(signal.SIGSTOP)
        try:
            os.waitid(os.P_PID, self.wall.process.pid, os.WSTOPPED)
            time.sleep(1)
            self.assertEqual(tab.screenshot().getpixel((2, 2)), ALARM)
            wait_for("the title", lambda: tab.evaluate("document.title").startswith("STALE"), BROWSER)
        finally:
            self.wall.process.send_signal(signal.SIGCONT)
        self.await_fresh(tab)

    def test_a_frame_that_was_long_on_its_way_is_stale_as_it_arrives(self):
        relay = self.enterContext(Relay(self.wall.port))
        tab = self.open(relay.url)
        self.await_fresh(tab)
        relay.delay_seconds = 1
        time.sleep(1)
        self.assertEqual(tab.evaluate(f"""new Promise((resolve) => {{
            const lift = Veil.prototype.lift;
            Veil.prototype.lift = function (at) {{ lift.call(this, at); resolve({VEIL_OPACITY}); }};
        }})"""), "1")
        relay.delay_seconds = 0
        self.await_fresh(tab)

    def test_it_finds_a_wall_that_has_been_restarted(self):
        with ServedWall() as first:
            relay = self.enterContext(Relay(first.port))
            tab = self.open(relay.url)
            self.await_fresh(tab)
        self.await_reason(tab, "Cannot reach the wall")
        relay.port = self.wall.port
        self.await_fresh(tab)

    def test_a_hidden_tab_is_stale_and_gives_up_its_place(self):
        tab = self.open(self.wall.url)
        self.await_fresh(tab)
        tab.set_window("minimized")
        self.wall.await_metric("web_viewers", 0)
        self.assertEqual(tab.evaluate(f"[document.hidden, {VEIL_OPACITY}]"), [True, "1"])
        tab.set_window("normal")
        self.await_fresh(tab)

    def test_it_is_stale_while_webgl_is_lost(self):
        tab = self.open(self.wall.url)
        self.await_fresh(tab)
        tab.evaluate("""globalThis.loser = document.querySelector("canvas").getContext("webgl2")
                            .getExtension("WEBGL_lose_context"); loser.loseContext()""")
        self.await_reason(tab, "taken WebGL2 away")
        tab.evaluate("loser.restoreContext()")
        self.await_fresh(tab)

    def test_only_a_named_site_may_frame_it_and_none_may_read_it(self):
        for site, is_framed in [(self.stranger, False), (self.embedder, True)]:
            tab = self.open(site)
            wait_for(site, lambda: tab.evaluate("document.body && location.origin") == site, BROWSER)
            self.assertEqual(tab.evaluate(f"""new Promise((resolve) => {{
                const socket = new WebSocket("ws://127.0.0.1:{self.wall.port}/frames");
                socket.onopen = socket.onerror = (event) => resolve(event.type);
            }})"""), "error")
            tab.evaluate(f"""new Promise((onload) => document.body.append(
                Object.assign(document.createElement("iframe"), {{src: "{self.wall.url}", onload}})))""")
            frames = tab.call("Page.getFrameTree")["frameTree"].get("childFrames", [])
            self.assertEqual([child["frame"]["url"] for child in frames] == [self.wall.url], is_framed)
        self.wall.await_metric("web_viewers", 1)


class WithTlsAndTokens(PageTest):
    def test_the_address_carries_the_token_until_it_is_revoked(self):
        self.wall = self.enterContext(ServedWall(*certificate("wall"), "--web-tokens", write("tokens", DESK)))
        tab = self.open(self.wall.url)
        self.await_reason(tab, "#token=TOKEN")
        tab.call("Page.navigate", url=f"{self.wall.url}#token={DESK}")
        self.await_fresh(tab)
        write("tokens", "")
        self.await_reason(tab, "#token=TOKEN")


if __name__ == "__main__":
    if missing := [name for name in ["chromium", "Xvfb", "xdotool", "openssl"] if not shutil.which(name)]:
        print("needs", *missing)
        sys.exit(77)
    unittest.main()
