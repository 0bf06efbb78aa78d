"""`--web`, as programs that are not browsers meet it."""

import http.client
import re
import socket
import struct
import subprocess
import sys
import unittest
import zlib

try:
    import websocket
except ImportError:
    print("needs python3-websocket")
    sys.exit(77)

from processes import DEPTHWALL, PATIENCE_SECONDS, Child, get, wait_for
from served_wall import DESK, LOBBY, SMALL, ServedWall, certificate, day, path, write

BAD_ASK, TOKEN, FULL = 4400, 4401, 4429


class Viewer:
    def __init__(self, wall, first="watch ", trusted=None, **options):
        self.socket = websocket.create_connection(
            wall.url.replace("http", "ws") + "frames", timeout=PATIENCE_SECONDS, http_no_proxy=["127.0.0.1"],
            sslopt={"ca_certs": trusted}, **{"suppress_origin": "origin" not in options, **options})
        self.socket.send(first)

    def receive(self):
        """A frame's header and primitives, or the code and words with which the wall closed."""
        message = self.socket.recv_frame()
        if message.opcode == websocket.ABNF.OPCODE_CLOSE:
            return int.from_bytes(message.data[:2], "big"), message.data[2:].decode()
        return struct.unpack("<Ii8I", message.data[:40]), zlib.decompress(message.data[40:])

    def next(self):
        self.socket.send("next")
        return self.receive()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.shutdown()


def request(wall, method="GET", target="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", wall.port, timeout=PATIENCE_SECONDS)
    try:
        connection.request(method, target, headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.headers, answer.read().decode()
    finally:
        connection.close()


class OnLoopback(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        config = write("wall.toml", 'web-viewers = 2\nweb-embed = ["https://grafana.example:3000/"]\n')
        cls.wall = cls.enterClassContext(ServedWall("--config", config, "--speed", "max"))

    def setUp(self):
        self.wall.await_metric("web_viewers", 0)

    def test_the_page_loads_nothing_else_and_names_who_may_frame_it(self):
        status, headers, page = request(self.wall)
        self.assertEqual(status, 200)
        self.assertNotRegex(page, r'(src|href)="(?!data:)')
        self.assertRegex(headers["Content-Security-Policy"],
                         "^default-src 'none';.* frame-ancestors https://grafana.example:3000$")

    def test_other_requests_are_told_why_not(self):
        self.assertEqual(request(self.wall, "HEAD")[::2], (200, ""))
        self.assertEqual(request(self.wall, target="/index.html")[::2], (404, "the wall is at /\n"))
        self.assertEqual(request(self.wall, "POST")[0], 405)

    def test_it_answers_only_to_the_names_of_loopback(self):
        for host, status in [("localhost:9", 200), ("LOCALHOST", 200), ("127.0.0.2:80", 200), ("[::1]:9", 200),
                             ("other.example", 403), ("127.0.0.1.other.example", 403), ("localhost.example:80", 403),
                             ("localhost:80.example", 403), ("", 403)]:
            with self.subTest(host):
                self.assertEqual(request(self.wall, "HEAD", Host=host)[0], status)
        with self.assertRaisesRegex(websocket.WebSocketBadStatusException, "403"):
            Viewer(self.wall, host="other.example", origin="http://other.example")

    def test_no_other_page_gets_frames_though_it_may_embed(self):
        before = self.wall.metric('web_refusals_total{reason="site"}')
        origins = ["https://grafana.example:3000", "null", "http://127.0.0.1", f"http://127.0.0.1:{self.wall.port}0"]
        for origin in origins:
            with self.subTest(origin), self.assertRaisesRegex(websocket.WebSocketBadStatusException, "403"):
                Viewer(self.wall, origin=origin)
        self.assertEqual(self.wall.metric('web_refusals_total{reason="site"}'), before + len(origins))
        with Viewer(self.wall, origin=self.wall.url[:-1]) as viewer:
            header, primitives = viewer.receive()
        self.assertEqual(header[2:4], (640, 360))
        self.assertEqual(len(primitives), 16 * sum(header[5:]))

    def test_nothing_is_copied_or_sent_unless_it_is_asked_for(self):
        def work():
            return self.wall.metric('stage_latency_seconds_count{stage="web_copy"}')

        def rests():
            before = work()
            self.wall.await_frames(3)
            return work() == before

        wait_for("a wall that nobody watches to rest", rests, self.wall)
        sent = self.wall.metric("web_frames_total")
        with Viewer(self.wall) as viewer:
            viewer.receive()
            self.wall.await_frames(5)
        self.assertEqual(self.wall.metric("web_frames_total"), sent + 1)

    def test_one_viewer_too_many_is_told_so_until_another_leaves(self):
        with Viewer(self.wall) as first, Viewer(self.wall) as second:
            first.receive()
            second.receive()
            with Viewer(self.wall) as third:
                self.assertEqual(third.receive(), (FULL, "This wall is full: --web-viewers is 2"))
        self.wall.await_metric("web_viewers", 0)
        with Viewer(self.wall) as viewer:
            self.assertIsInstance(viewer.receive()[1], bytes)

    def test_an_ask_that_makes_no_sense_closes_the_connection(self):
        for ask in ["next", "hello", "watch " + "a" * 5000]:
            with self.subTest(ask[:10]), Viewer(self.wall, ask) as viewer:
                self.assertEqual(viewer.receive()[0], BAD_ASK)

    def test_a_viewer_that_never_reads_holds_up_no_one_and_loses_its_place(self):
        with Viewer(self.wall, sockopt=[(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)]) as deaf, \
                Viewer(self.wall) as viewer:
            viewer.receive()
            for _ in range(20):
                deaf.socket.send("next")
                self.assertIsInstance(viewer.next()[1], bytes)
            wait_for("the deaf one to go", lambda: viewer.next() and self.wall.metric("web_viewers") == 1, self.wall)
            self.assertIsInstance(viewer.next()[1], bytes)

    def test_a_port_in_use_is_named(self):
        result = subprocess.run([DEPTHWALL, "wall", "--file", day(), *SMALL, "--headless", "--web",
                                 f":{self.wall.port}"], capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "--web: .* already in use")


class WithTlsAndTokens(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        tokens = write("tokens", f"# The desk.\n{DESK} desk\n{LOBBY.upper()}\n")
        cls.wall = cls.enterClassContext(ServedWall(*certificate("wall"), "--web-tokens", tokens))

    def viewer(self, token, **options):
        return Viewer(self.wall, f"watch {token}", str(path("wall.pem")), **options)

    def test_only_a_listed_token_gets_frames(self):
        for token in ["", "desk", DESK[:-1], DESK[:-1] + "0", DESK + "0"]:
            with self.subTest(token), self.viewer(token) as viewer:
                self.assertEqual(viewer.receive()[0], TOKEN)
        with self.viewer(DESK, host="wall.example", origin="https://wall.example") as viewer:
            self.assertIsInstance(viewer.receive()[1], bytes)

    def test_nothing_is_served_in_the_clear_or_to_a_page_that_was(self):
        with self.assertRaises((ConnectionError, http.client.HTTPException)):
            request(self.wall)
        with self.assertRaisesRegex(websocket.WebSocketBadStatusException, "403"):
            self.viewer(DESK, host="wall.example", origin="http://wall.example")

    def test_revoking_cuts_off_that_viewer_alone_though_the_save_has_a_mistake(self):
        with self.viewer(DESK) as desk, self.viewer(LOBBY) as lobby:
            desk.receive()
            write("tokens", f"{DESK} desk\nlobby {LOBBY}\n")

            def closes():
                desk.next()
                code, words = lobby.receive()
                if code != TOKEN:
                    lobby.socket.send("next")
                return code == TOKEN and words

            self.assertIn("#token=", wait_for("the cut", closes, self.wall))
            self.assertIsInstance(desk.next()[1], bytes)
        with self.viewer(LOBBY) as lobby:
            self.assertEqual(lobby.receive()[0], TOKEN)
        self.assertIn("tokens:2: write `TOKEN NAME`", self.wall.log())
        self.assertNotRegex(self.wall.log(), f"(?i){DESK[:8]}|{LOBBY[:8]}")


class Demo(unittest.TestCase):
    def test_it_prints_where_its_page_is(self):
        with Child(DEPTHWALL, "demo", "--file", day(), "--backend", "cpu", "--size", "640x360", "--headless",
                   "--seconds", "600", "--metrics", ":0", "--screenshot", path("demo.png")) as demo:
            url = wait_for("an address", lambda: re.search(r"wall at (http://127\S+/)\n", demo.log()), demo)[1]
            self.assertIn("<canvas", get(url))


class Mistakes(unittest.TestCase):
    def test_each_is_named_and_no_token_is_quoted(self):
        tls, other = certificate("one"), certificate("other")
        tokens = ["--web-tokens", write("good", DESK)]
        for flags, message in [
            (["--web", "0.0.0.0:0", "--insecure", *tls], "beyond loopback"),
            (["--web", "0.0.0.0:0", *tokens], "beyond loopback"),
            (tokens, "--web-tokens needs --web"),
            (["--web", ":0", *tls[:2]], "both --web-cert and --web-key"),
            (["--web", ":0", "--web-embed", "https://a.example; script-src *"], "--web-embed .* is not valid"),
            (["--web", ":0", "--fps", "1"], "give 2 or more"),
            (["--web", ":0", "--web-tokens", DESK], "takes a file's name"),
            (["--web", ":0", "--web-tokens", write("short", f"\n{DESK[:-1]} desk")], "short:2: write"),
            (["--web", ":0", "--web-cert", path("absent"), *tls[2:]], "--web-cert .*absent: No such file"),
            (["--web", ":0", *tls[:2], *other[2:]], "--web-key .*other.key: key values mismatch"),
        ]:
            with self.subTest(message):
                result = subprocess.run([DEPTHWALL, "wall", "--file", day(), *SMALL, "--headless", *flags],
                                        capture_output=True, text=True, timeout=PATIENCE_SECONDS)
                self.assertEqual(result.returncode, 2, result.stderr)
                self.assertRegex(result.stderr, message)
                self.assertNotIn(DESK[:8], result.stderr)


if __name__ == "__main__":
    unittest.main()
