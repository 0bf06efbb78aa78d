"""Stands for the network between a browser and a wall: it can be slow, or lead to another wall."""

import contextlib
import socket
import socketserver
import threading
import time


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port = port
        self.delay_seconds = 0  # For each part of an answer.
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, browser, _):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as wall:
            threading.Thread(target=self._copy, args=[browser, wall, False], daemon=True).start()
            self._copy(wall, browser, True)

    def _copy(self, source, sink, is_answer):
        with contextlib.suppress(OSError):
            while part := source.recv(1 << 20):
                time.sleep(self.delay_seconds if is_answer else 0)
                sink.sendall(part)
            sink.shutdown(socket.SHUT_WR)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
