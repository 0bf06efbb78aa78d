"""Headless Chromium, driven by its DevTools protocol. It can reach only this host."""

import base64
import io
import json
import os
import re
import tempfile

import websocket
from PIL import Image
from processes import PATIENCE_SECONDS, Child, wait_for

FLAGS = [
    "--headless", "--remote-debugging-port=0", "--use-angle=swiftshader", "--enable-unsafe-swiftshader",
    "--ignore-certificate-errors", "--no-first-run", "--no-proxy-server", "--disable-background-networking",
    "--disable-component-update", "--disable-dev-shm-usage", "--disable-quic", "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Chromium(Child):
    def __init__(self):
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        super().__init__("chromium", *FLAGS, *as_root, f"--user-data-dir={self._profile.name}", "about:blank")
        address = wait_for("Chromium", lambda: re.search(r"DevTools listening on (\S+)\n", self.log()), self)[1]
        self._socket = websocket.create_connection(address, timeout=PATIENCE_SECONDS, suppress_origin=True,
                                                   http_no_proxy=["127.0.0.1"], skip_utf8_validation=True)
        self._calls = 0

    def call(self, method, session=None, **parameters):
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": parameters}
        self._socket.send(json.dumps({**request, "sessionId": session} if session else request))
        while (answer := json.loads(self._socket.recv())).get("id") != self._calls:
            pass
        assert "error" not in answer, f"{method}: {answer['error']}"
        return answer["result"]

    def stop(self):
        self._socket.shutdown()
        super().stop()
        self._profile.cleanup()


class Tab:
    def __init__(self, browser, url, size=(640, 360)):
        self._browser = browser
        self._target = browser.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = browser.call("Target.attachToTarget", targetId=self._target, flatten=True)["sessionId"]
        self.call("Emulation.setDeviceMetricsOverride", width=size[0], height=size[1], deviceScaleFactor=1,
                  mobile=False)
        self.call("Page.navigate", url=url)

    def call(self, method, **parameters):
        return self._browser.call(method, self._session, **parameters)

    def evaluate(self, expression):
        """None if it throws, as it may while the page loads."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        return None if "exceptionDetails" in answer else answer["result"].get("value")

    def screenshot(self):
        return Image.open(io.BytesIO(base64.b64decode(self.call("Page.captureScreenshot")["data"]))).convert("RGB")

    def set_window(self, state):
        window = self._browser.call("Browser.getWindowForTarget", targetId=self._target)["windowId"]
        self._browser.call("Browser.setWindowBounds", windowId=window, bounds={"windowState": state})

    def close(self):
        self._browser.call("Target.closeTarget", targetId=self._target)
