"""The real server, and real Chromium."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

_FLAGS = [
    # Without WebGL the terminal is drawn as elements, whose text can be read.
    "--disable-3d-apis",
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
        env=os.environ | {"ADJUDICA_STUDY": study.location},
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
        playwright.chromium.launch(executable_path=found, args=_FLAGS) as browser,
    ):
        yield browser


class Tab:
    def __init__(self, browser, url):
        self.page = browser.new_page(viewport={"width": 900, "height": 600})
        self.page.set_default_timeout(60_000)
        self.requests, self.problems, self._arrived = [], [], False
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("websocket", self._follow)
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda said: said.type == "error" and self.problems.append(said.text))
        self.page.goto(url)

    def wait_for(self, text):
        self.page.locator(".xterm-rows", has_text=text).wait_for()

    def next_item(self):
        """The id of the item on screen, once the page has told the server that it is there."""
        deadline = time.monotonic() + 60
        while not self._arrived:
            assert time.monotonic() < deadline, self.problems
            self.page.wait_for_timeout(50)
        self._arrived = False
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return re.search(r"─\s(i\d+)\s─", self.page.locator(".xterm-rows").inner_text())[1]

    def ending(self):
        """The heading of the notice that ends a session."""
        return self.page.locator("#notice[data-ending] h1").inner_text()

    def _follow(self, socket):
        def sent(frame):
            self._arrived |= bool(re.search(r"\[\d+;\d+R", frame))

        self.requests.append(socket.url)
        socket.on("framesent", sent)
