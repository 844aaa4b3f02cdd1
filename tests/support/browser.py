"""The real server, and real Chromium."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pyte
import pytest
from yarl import URL

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def serving(study, *options):
    """Gives the process, with the `url` that it printed."""
    process = subprocess.Popen(
        [sys.executable, "-m", "adjudica", "serve", "--port", "0", *options],
        env=os.environ | {"ADJUDICA_STUDY": str(study.folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    with process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            process.url = line.split()[-1]
            yield process
        finally:
            process.kill()


@contextmanager
def chromium():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        required = os.environ.get("ADJUDICA_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=found, args=_QUIET) as browser,
    ):
        yield browser


class Tab:
    """The terminal is a canvas, so its text is read from what the page was sent."""

    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.set_default_timeout(60_000)
        self.requests, self.problems = [], []
        self._screen, self._waiting = pyte.Screen(80, 24), 0
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", self._follow)
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda said: said.type == "error" and self.problems.append(said.text))
        self.page.goto(url)

    @property
    def text(self):
        return "\n".join(self._screen.display)

    def wait_for(self, wanted):
        """Until the screen holds this, and the page has said that it arrived."""
        deadline = time.monotonic() + 60
        while wanted not in self.text or self._waiting:
            assert time.monotonic() < deadline, f"never saw {wanted!r} in:\n{self.text}\n{self.problems}"
            self.page.wait_for_timeout(50)

    def ending(self):
        """The heading of the notice that ends a session."""
        return self.page.locator("#notice[data-ending] h1").inner_text()

    def _follow(self, socket):
        self.requests.append(socket.url)
        size = URL(socket.url).query
        self._screen = screen = pyte.Screen(int(size["width"]), int(size["height"]))
        stream = pyte.ByteStream(screen)

        def received(frame):
            if isinstance(frame, bytes):
                self._waiting += frame.count(b"\x1b[6n")
                stream.feed(frame)

        def sent(frame):
            match json.loads(frame):
                case ["stdin", keys] if keys.startswith("\x1b[") and keys.endswith("R"):
                    self._waiting -= 1
                case ["resize", size]:
                    screen.resize(size["height"], size["width"])

        socket.on("framereceived", received)
        socket.on("framesent", sent)
