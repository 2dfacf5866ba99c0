"""A real browser, and a Jupyter server that a test starts."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.support import COMMAND


@contextmanager
def open_browser_page():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (executable := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium or Chrome on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        page = browser.new_page(viewport={"width": 1200, "height": 1000})
        page.set_default_timeout(90_000)
        yield page
        browser.close()


@contextmanager
def run_server(scratch, *arguments):
    """Run a pca-course command until the block ends, and yield the URL that it prints."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [*COMMAND, *map(str, arguments), "--no-browser", f"--port={port}"]
    variables = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")
    environment = os.environ | {name: str(scratch / name) for name in variables}
    log = scratch / "server.log"
    with log.open("wb") as file:
        streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
        server = subprocess.Popen(command, env=environment, start_new_session=True, **streams)
    try:
        while not (match := re.search(r"http://127\S+token=\w+\s", log.read_text("utf-8"))):
            assert server.poll() is None, log.read_text("utf-8")
            time.sleep(0.1)
        yield match[0].strip()
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        assert server.wait(90) == 0, log.read_text("utf-8")
