"""A headless browser. Any console message, script error or outside request fails the test.

PYTEST_DONT_REWRITE
"""
import json
import pathlib
import re
import subprocess

import pytest

from harness import report_of, wait_until


@pytest.fixture(scope="session", params=[pytest.param(name, marks=pytest.mark.xdist_group(name))
                                         for name in ("chromium", "firefox-esr")])
def browser(request):
    """A test file gets this with `pytest_plugins = ["browser"]`. One worker drives each."""
    started = Browser(request.param)
    yield started
    started.close()


def centre(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Browser:
    def __init__(self, name):
        self.name = name
        self.size = None
        driver = pathlib.Path(__file__).with_suffix(".mjs")
        self.process = subprocess.Popen(["node", driver, name], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, text=True)

    def close(self):
        self.process.communicate(timeout=60)

    def do(self, method, *arguments):
        """Calls a method of Puppeteer's page: do("keyboard.press", "ArrowRight")."""
        print(json.dumps([method, *arguments]), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        assert not reply["complaints"], reply["complaints"]
        return reply["result"]

    def resize(self, width, height):
        if self.size != (width, height):
            self.size = width, height
            self.do("setViewport", {"width": width, "height": height})
            self.wait_for(f"innerWidth === {width} && innerHeight === {height}")
            self.settle()

    def open(self, path, width=1280, height=720, fragment=""):
        self.resize(width, height)
        if fragment:  # Without this, a change of the fragment alone would not load the page.
            self.do("goto", "about:blank")
        self.do("goto", pathlib.Path(path).resolve().as_uri() + fragment)

    def draw(self, *words, size=(1280, 720), **keys):
        """Runs a command, opens its page, and returns its report."""
        report = report_of(*words, html="page.html", **{"seed": 1, **keys})
        self.open("page.html", *size)
        return report

    def redraw(self, report, size=(1280, 720)):
        """Opens page.html with another report in it."""
        page = pathlib.Path("page.html")
        page.write_text(re.sub(r'(?s)(?<=id="report">).*?(?=</script>)',
                               lambda _: json.dumps(report), page.read_text(), count=1))
        self.open(page, *size)

    def settle(self):
        """Waits until the page has drawn itself again after a change of size or a scroll."""
        self.js("""(async () => {
            for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
        })()""")

    def js(self, expression):
        return self.do("evaluate", expression)

    def wait_for(self, expression):
        """Puppeteer's own wait calls eval, which the page forbids in Firefox 140."""
        wait_until(lambda: self.js(expression))

    def each(self, selector, expression):
        """The value of an expression in `e`, for each element that the selector finds."""
        return self.js(f"[...document.querySelectorAll({json.dumps(selector)})]"
                       f".map((e) => {expression})")

    def texts(self, selector):
        return [text.replace("\xa0", " ") for text in self.each(selector, "e.textContent")]

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def box(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def click(self, selector, index=0):
        """With the mouse, once the element has been scrolled into sight."""
        box = self.js(f"""((e) => (e.scrollIntoView({{block: 'center', inline: 'nearest'}}),
            e.getBoundingClientRect().toJSON()))(
            document.querySelectorAll({json.dumps(selector)})[{index}])""")
        self.do("mouse.click", *centre(box))

    def press(self, *keys):
        """Each key may follow a modifier: "Shift+ArrowRight"."""
        for key in keys:
            modifier, _, key = key.partition("+") if "+" in key[1:] else ("", "", key)
            if modifier:
                self.do("keyboard.down", modifier)
            self.do("keyboard.press", key)
            if modifier:
                self.do("keyboard.up", modifier)

    def drag(self, start, end):
        for action in ("move", *start), ("down",), ("move", *end), ("up",):
            self.do("mouse." + action[0], *action[1:])
