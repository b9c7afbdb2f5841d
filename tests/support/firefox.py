"""The installed Firefox, driven through WebDriver BiDi. Playwright drives only its own build."""

import json
import re
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from .browsing import program

# It can look up no name, so it reaches nothing but loopback.
PREFERENCES = """
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"""
FIND = """async (selector, words) => {
    for (const deadline = Date.now() + 30_000; Date.now() < deadline; ) {
        const all = [...document.querySelectorAll(selector)];
        const found = all.find((each) => each.textContent.includes(words));
        if (found) return JSON.stringify(found.getBoundingClientRect());
        await new Promise((resume) => setTimeout(resume, 10));
    }
    throw new Error(`no ${selector} with "${words}" in: ${document.body.innerText}`);
}"""


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers, self.events = socket, count(1), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded", "browsingContext.load"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := self.receive()).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def receive(self):
        message = json.loads(self.socket.recv(120))
        self.events.append(message.get("params", {}))
        return message

    def open(self, url, size):
        self.send("browsingContext.setViewport", context=self.context, viewport=size)
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def wait_for_page(self, words):
        while not any(words in event.get("url", "") for event in self.events):
            self.receive()

    def wait_for(self, selector, words=""):
        """The box of the first such element that holds these words."""
        call = f"({FIND})({json.dumps(selector)}, {json.dumps(words)})"
        target = {"context": self.context}
        found = self.send("script.evaluate", expression=call, target=target, awaitPromise=True)
        assert found["type"] == "success", found["exceptionDetails"]["text"]
        return json.loads(found["result"]["value"])

    def click(self, selector):
        box = self.wait_for(f"body:not(:has(.settling)) {selector}")
        x, y = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def press(self, key):
        self.act("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])


@contextmanager
def firefox(profile):
    """A tab in which no script may fail."""
    profile.mkdir()
    (profile / "user.js").write_text(PREFERENCES)
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    command = [program("firefox-esr", "firefox"), *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        try:
            addresses = (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in browser.stderr)
            with connect(f"{next(filter(None, addresses))[0]}/session", proxy=None) as socket:
                yield (tab := Tab(socket))
                assert [
                    each["text"] for each in tab.events if each.get("type") == "javascript"
                ] == []
        finally:
            browser.terminate()
