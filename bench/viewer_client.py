"""Starts `photic view` on loopback, and drives it over HTTP or through its page in headless Chromium."""

import base64
import http.client
import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from arrays import Json

T = TypeVar("T")


def wait_for(check: Callable[[], T], seconds: float = 60) -> T:
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return value


def exchange(port: int, method: str, path: str, body: bytes | None = None, **headers: str) -> tuple[int, bytes]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


class RefusedError(Exception):
    """The viewer has answered a call with this message."""


class Viewer:
    """Dropped files and temporary ones go under `folder`."""

    def __init__(self, program: str, folder: Path, *arguments: object) -> None:
        environment = os.environ | {"XDG_DATA_HOME": str(folder / "data"), "TMPDIR": str(folder)}
        self.process = subprocess.Popen(
            [program, "view", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=environment,
            cwd=folder,
        )
        assert self.process.stdout
        self.address = self.process.stdout.readline().strip()
        if not self.address:
            raise RefusedError(self.process.communicate()[1])
        self.port, self.root = urlsplit(self.address).port or 0, urlsplit(self.address).path

    def stop(self) -> str:
        """What it said on standard error."""
        self.process.terminate()
        errors = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 0, errors
        return errors

    def send(self, method: str, name: str, body: bytes) -> bytes:
        status, answer = exchange(self.port, method, self.root + name, body)
        if status >= 400:
            raise RefusedError(json.loads(answer)["error"])
        return answer

    def fetch(self, call: str, /, **request: object) -> bytes:
        return self.send("POST", call, json.dumps(request).encode())

    def call(self, call: str, /, **request: object) -> Json:
        answer: Json = json.loads(self.fetch(call, **request))
        return answer

    def values(self, group: str, number: int = 0) -> Json:
        values: Json = self.call("values", group=group, number=number)["values"]
        return values

    def edit(self, group: str, number: int = 0, /, **values: object) -> Json:
        return self.call("edit", group=group, number=number, values=values)

    def news(self, after: int = 0) -> tuple[Json, bytes]:
        line, _, picture = self.fetch("news", after=after).partition(b"\n")
        return json.loads(line), picture

    def wait_until(self, check: Callable[[Json], object]) -> Json:
        """The first news that passes."""
        deadline, news = time.monotonic() + 120, self.news()[0]
        while not check(news):
            assert time.monotonic() < deadline, news
            news = self.news(news["serial"])[0]
        return news

    def finish(self) -> None:
        edits = self.call("scene")["edits"]
        self.wait_until(lambda news: news["status"].get("edits") == edits and news["status"]["phase"] == "finished")

    def drop(self, files: dict[str, bytes]) -> int:
        drop: int = self.call("drop", files=len(files), bytes=sum(map(len, files.values())))["drop"]
        for name, content in files.items():
            self.send("PUT", f"{drop}/{quote(name, safe='')}", content)
        return drop


class Browser:
    """Chromium through WebDriver. It can look up no name, so it reaches nothing but loopback."""

    @staticmethod
    def is_installed() -> bool:
        return bool(shutil.which("chromedriver"))

    def __init__(self, folder: Path) -> None:
        self.downloads = folder / "downloads"
        self.process = subprocess.Popen(
            ["chromedriver", "--port=0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        assert self.process.stdout
        ports = (re.search(r"successfully on port (\d+)", line) for line in self.process.stdout)
        self.port, self.session = int(next(filter(None, ports))[1]), ""
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", f"--user-data-dir={folder / 'profile'}"]
        options = {"args": flags, "prefs": {"download.default_directory": str(self.downloads)}}
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}
        self.session = "/" + self.command("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def command(self, path: str, /, **request: object) -> Any:
        status, answer = exchange(self.port, "POST", f"/session{self.session}{path}", json.dumps(request).encode())
        assert status == 200, json.loads(answer)["value"]["message"]
        return json.loads(answer)["value"]

    def close(self) -> None:
        exchange(self.port, "DELETE", f"/session{self.session}")
        self.process.terminate()
        self.process.communicate()

    def devtools(self, method: str, /, **parameters: object) -> Any:
        return self.command("/goog/cdp/execute", cmd=method, params=parameters)

    def run(self, script: str, *arguments: object) -> Any:
        return self.command("/execute/sync", script=script, args=arguments)

    def open(self, address: str, width: int, height: int, is_phone: bool = False, density: int = 1) -> None:
        metrics = {"width": width, "height": height, "deviceScaleFactor": density, "mobile": is_phone}
        self.devtools("Emulation.setDeviceMetricsOverride", **metrics)
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=is_phone)
        self.command("/url", url=address)
        wait_for(lambda: self.texts("#figures") != [""])

    def texts(self, selector: str) -> list[str]:
        """Of the elements that match and are in sight."""
        script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        return list(self.run(script + ".map(e => e.textContent)", selector))

    def element(self, selector: str) -> str:
        found = wait_for(lambda: self.command("/elements", using="css selector", value=selector))
        return f"/element/{next(iter(found[0].values()))}"

    def click(self, selector: str) -> None:
        self.command(self.element(selector) + "/click")

    def type(self, selector: str, text: str) -> None:
        self.command(self.element(selector) + "/value", text=text)

    def drag(self, *paths: list[tuple[int, int]], kind: str = "mouse", button: int = 0) -> None:
        """Each pointer goes down at its first point and up at its last."""
        sources = []
        for number, path in enumerate(paths):
            first, *rest = ({"type": "pointerMove", "x": x, "y": y, "duration": 0} for x, y in path)
            steps = [first, {"type": "pointerDown", "button": button}, *rest, {"type": "pointerUp", "button": button}]
            sources.append(
                {"type": "pointer", "id": f"{kind}{number}", "parameters": {"pointerType": kind}, "actions": steps}
            )
        self.command("/actions", actions=sources)

    def screenshot(self) -> bytes:
        return base64.b64decode(self.devtools("Page.captureScreenshot")["data"])

    def errors(self) -> list[str]:
        """What the page's console has had since the last call."""
        return [entry["message"] for entry in self.command("/se/log", type="browser")]
