"""The timeline and the steps of one sale's --html page, in a real browser."""
import json
import pathlib
import re

import pytest

from browser import centre
from harness import ROOT, report_of

pytestmark = pytest.mark.cpu
pytest_plugins = ["browser"]

PHONE = 360, 640
PAUSED = dict(buyers=2, stock=1, work="100ms", fault="kind=pause,hold=1,for=2s")
LARGE = dict(buyers=10, purchases=300, stock=3000, work="exp(20ms)", ttl="100ms", lock="set-del")
SCENARIOS = sorted(path.stem for path in (ROOT / "scenarios").glob("*.json"))

# Clicks the findings. For each it gives the step's number and sentence, and the holds that are
# marked and in sight: in the window, in the scrolled lanes, and in the time in view.
OPEN_FINDINGS = """(async (stride) => {
    const seen = [];
    for (const [i, finding] of document.querySelectorAll('.finding').entries()) {
        if (i % stride) continue;
        finding.click();
        await null;
        const view = document.querySelector('.scroller').getBoundingClientRect();
        const isInSight = (lane) => {
            const {top, bottom} = lane.querySelector('.chosen').getBoundingClientRect();
            return top >= Math.max(view.top, 0) - 2
                && bottom <= Math.min(view.bottom, innerHeight) + 2
                && lane.querySelector('.held, .lapsed, .taken, .unlocked, .left');
        };
        const lanes = [...document.querySelectorAll('.lane:has(.chosen)')].filter(isInSight);
        seen.push([document.querySelector('.stepping input').valueAsNumber,
                   document.querySelector('.sentence').textContent,
                   lanes.map((lane) => Number(lane.dataset.hold)).sort((a, b) => a - b)]);
    }
    return seen;
})"""

WALK_STEPS = """Array.from({length: +document.querySelector('.stepping input').max + 1}, () => {
    const texts = [...document.querySelectorAll('.sentence, .facts dd')].map((e) => e.textContent);
    dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight'}));
    return texts;
})"""


def draw_sale(browser, *words, **keys):
    return browser.draw("run", *words, engine="virtual", **keys)


def lanes(browser):
    """The holds whose lanes are drawn with a bar."""
    return browser.each(".lane:has(.held, .lapsed, .taken, .unlocked, .left)",
                        "Number(e.dataset.hold)")


def check_findings(browser, report, stride=1):
    assert browser.js(f"{OPEN_FINDINGS}({stride})") == [
        [finding["step"], report["steps"][finding["step"]]["text"], sorted(set(finding["holds"]))]
        for finding in report["findings"][::stride]]


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_finding_of_a_lesson_opens_its_own_step_with_its_holds_in_view(browser, name):
    check_findings(browser, draw_sale(browser, name))


def test_each_finding_of_a_large_sale_does_too(browser):
    report = draw_sale(browser, **LARGE)
    assert len(report["holds"]) >= 3000 and len(report["findings"]) > 50
    check_findings(browser, report)
    browser.resize(*PHONE)
    check_findings(browser, report, stride=9)
    assert browser.js("document.documentElement.scrollWidth") <= PHONE[0]


def test_a_finding_keeps_both_its_holds_in_view_in_a_crowd(browser):
    report = draw_sale(browser, lock="none", buyers=80, stock=50, work="10ms..50ms")
    assert any(max(each["holds"]) - min(each["holds"]) > 40
               for each in report["findings"] if each["holds"])
    check_findings(browser, report, stride=5)
    assert not re.search(r"item -\d", browser.text("main"))


@pytest.mark.parametrize("path", sorted((ROOT / "tests/released").glob("*/run-[ic]*.json")),
                         ids=lambda path: path.stem)
def test_a_report_of_an_earlier_release_has_its_lanes_and_steps(browser, path):
    report = report_of("report", path, html="page.html")
    browser.open("page.html")
    assert lanes(browser)[0] == 1 and len(report["steps"]) > 2 * len(report["holds"])
    check_findings(browser, report)


def test_the_steps_are_the_reports_own(browser):
    report = draw_sale(browser, **PAUSED)
    shown = browser.js(WALK_STEPS)
    assert [texts[0] for texts in shown] == [step["text"] for step in report["steps"]]
    for facts in (
        ["hold 1 (frozen)", "hold 1 (frozen)", "hold 1 (read 1)", "1, with 0 orders"],
        ["hold 2", "hold 1 (frozen) and hold 2", "hold 1 (read 1) and hold 2 (read 1)",
         "1, with 0 orders"],
        ["nobody", "hold 1", "nobody", "0, with 2 orders"],
    ):
        assert facts in [texts[1:] for texts in shown]
    browser.press("PageUp", "PageUp", "PageDown", "ArrowLeft")
    assert browser.each(".sentence", "e.textContent") == [shown[-3][0]]
    browser.press("Escape")
    assert browser.each(".sentence", "e.textContent") == [shown[0][0]]
    assert not browser.texts(".future")


@pytest.mark.parametrize("name, selector, words", [
    ("fencing", ".read", "token 1"), ("no-expiry", ".lane .refused", ""),
    ("check-then-pause", ".lane .check", ""), ("compensation-fails", ".harm", "overwrites hold 3")])
def test_a_lesson_shows_its_point(browser, name, selector, words):
    draw_sale(browser, name)
    assert any(words in text for text in browser.texts(selector))


def test_the_verdict_and_every_mark_come_from_the_report(browser):
    report = draw_sale(browser, "iphone-oversell", size=(1920, 1200))
    holds = report["holds"]
    assert "Corrupt" in browser.text(".answer") and browser.text(".cause") == report["cause"]
    assert lanes(browser) == [hold["n"] for hold in holds]
    assert browser.texts(".outcome") == [hold["outcome"] for hold in holds]
    assert len(browser.texts(".lane:has(.lapsed)")) == report["totals"]["overruns"]
    assert len(browser.texts(".lane .oversold")) == report["totals"]["oversold"]
    assert len(browser.texts(".lane .duplicate")) == sum(
        bool(hold["duplicate_of"]) and not hold["oversold"] for hold in holds)
    edge = browser.box(".lanes")["right"]
    assert edge - 40 < max(browser.each(".outcome", "e.getBoundingClientRect().right")) <= edge
    assert len(set(browser.each(".tiles dd", "e.offsetHeight"))) == 1


def test_the_lease_the_overlap_and_the_stock_share_one_axis(browser):
    draw_sale(browser, **PAUSED)
    held, past = browser.box(".lane .held"), browser.box(".lane .lapsed")
    tick = browser.each(".axis text", "[e.textContent, e.getBoundingClientRect().toJSON()]")
    (second,) = [centre(box)[0] for text, box in tick if text in ("1\xa0s", "1,000\xa0ms")]
    assert held["right"] == pytest.approx(second, abs=2) == pytest.approx(past["left"], abs=2)
    assert past["width"] == pytest.approx(1.1 * held["width"], abs=3)
    assert browser.box(".lanes .overlap")["width"] == pytest.approx(0.1 * held["width"], abs=3)
    assert centre(browser.box(".stock .oversold"))[0] == pytest.approx(past["right"], abs=2)


def test_zoom_pan_and_hover(browser):
    draw_sale(browser, "iphone")

    def bar():
        return browser.box(".lane[data-hold='10'] .lease")

    whole = bar()
    browser.click(".zoom-in")
    zoomed = bar()
    assert zoomed["width"] == pytest.approx(2 * whole["width"], abs=2)
    x, y = centre(zoomed)
    browser.drag((x, y), (x - 50, y))
    assert bar()["x"] == pytest.approx(zoomed["x"] - 50, abs=1)
    browser.do("mouse.move", *centre(bar()))
    assert browser.text(".tip strong").startswith("Hold 10, buyer ")
    browser.do("keyboard.down", "Control")
    browser.do("mouse.wheel", {"deltaY": -100})
    browser.do("keyboard.up", "Control")
    browser.wait_for(f"""document.querySelector(".lane[data-hold='10'] .lease")
        .getBoundingClientRect().width > {zoomed['width'] + 5}""")
    browser.click(".fit")
    assert bar()["width"] == whole["width"]
    browser.press("+", "-")
    assert bar()["x"] == pytest.approx(whole["x"])


def test_the_lanes_and_the_tooltip_follow_the_time_in_view(browser):
    report = draw_sale(browser, "moutai")
    (oversold, *_) = [hold["n"] for hold in report["holds"] if hold["oversold"]]
    assert oversold in lanes(browser) and min(lanes(browser)) > 50

    draw_sale(browser, stock=90, buyers=5, purchases=18, work="10ms", lock="queue")
    browser.click(".fit")
    assert lanes(browser) == list(range(1, 91))
    browser.press("+", "+", "+")
    assert 45 in lanes(browser) and len(lanes(browser)) == len(browser.texts(".lane")) < 15
    browser.press(*["Shift+ArrowRight"] * 4)
    assert 56 in lanes(browser) and 45 not in lanes(browser)

    x, y = centre(browser.box(".lane .held"))
    before = lanes(browser)
    browser.do("mouse.click", x + 600, y, {"count": 2})
    assert lanes(browser)[0] != before[0]
    assert browser.text(".tip strong").startswith(f"Hold {lanes(browser)[0]},")


@pytest.mark.parametrize("size", [(1280, 600), PHONE], ids=["wide", "phone"])
def test_the_controls_stay_under_the_pointer(browser, size):
    draw_sale(browser, "iphone-oversell", size=size)
    browser.js("document.querySelector('.forward').scrollIntoView({block: 'end'})")
    places = [browser.box(".forward"), browser.box(".stepping input")]
    for _ in range(3):
        browser.do("mouse.click", *centre(places[0]))
    assert browser.text(".place").startswith("Step 3 of ")
    x, y = centre(places[1])
    browser.drag((x, y), (places[1]["right"] - 20, y))
    browser.settle()
    assert [browser.box(".forward"), browser.box(".stepping input")] == places


def test_the_keyboard_reaches_the_times_of_each_hold(browser):
    draw_sale(browser, **PAUSED)
    browser.js("document.querySelector('.fit').focus()")
    browser.press("Tab", "ArrowDown", "ArrowDown")
    browser.settle()
    assert browser.text(".tip:not([hidden]) strong").startswith("Hold 2,")
    browser.press("ArrowUp")
    assert "Faultspause 2,000 ms" in browser.texts(".tip:not([hidden]) div")
    browser.press("Escape")
    assert browser.texts(".tip[hidden]")


def test_a_page_hides_the_verdict_until_the_class_has_voted(browser):
    report = draw_sale(browser, "paused-holder")
    browser.open("page.html", fragment="#vote")
    everything = browser.js("document.title + document.querySelector('main').textContent")
    for secret in report["cause"], report["scenario"]["title"], "Fix:", "again", "Oversold":
        assert secret not in everything
    assert "pause (hold 1" in browser.text(".banner h2") and not browser.texts(".mark")
    browser.press("ArrowRight", "ArrowRight")
    assert lanes(browser) == [1] and not browser.texts(".lapsed, .overlap, .duplicate")
    browser.click(".show-answer")
    assert browser.text(".cause") == report["cause"] and browser.texts(".lane .duplicate")
    browser.click(".hide-answer")
    assert browser.js("location.hash") == "#vote" and not browser.texts(".cause, .finding")


def test_holds_are_grouped_by_lock_and_the_page_opens_on_the_one_in_trouble(browser):
    report = draw_sale(browser, buyers=6, stock=6, work="100ms", fault="kind=pause,hold=6,for=2s",
                       ttl="500ms")
    keys = {1: "lock:10", 2: "lock:9", 3: "lock:10", 4: "lock:9", 5: "lock:9", 6: "lock:10"}
    for hold in report["holds"]:
        hold["key"] = keys[hold["n"]]
    for step in report["steps"]:
        step.update({"key": keys[step["hold"]]} if step["hold"] else {})
    report["findings"].append({**report["findings"][0], "holds": [2, 6]})
    browser.redraw(report)
    assert browser.each(".keys", "e.value") == ["lock:10"] and lanes(browser) == [1, 3, 6]

    browser.do("select", ".keys", "lock:9")
    assert lanes(browser) == [2, 4, 5]
    assert [texts[0] for texts in browser.js(WALK_STEPS)] == [
        step["text"] for step in report["steps"] if step.get("key") != "lock:10"]
    browser.click(".finding", len(report["findings"]) - 1)
    assert lanes(browser) == [2, 4, 5, 1, 3, 6]
    assert browser.texts(".lanes .heading") == ["lock:9", "lock:10"]


def test_a_report_with_a_clock_shows_clock_times(browser):
    report = draw_sale(browser, **PAUSED)
    browser.redraw({**report, "scenario": None, "epoch_ms": 1_700_000_000_250})
    assert "22:13:21.000" in browser.texts(".axis text")
    assert browser.text(".place").endswith("at 22:13:20.250 UTC")


def test_several_views_share_a_page_and_leave_nothing_behind(browser):
    draw_sale(browser, **PAUSED)
    other = report_of("run", "no-expiry", engine="virtual")
    page = pathlib.Path("page.html")
    text = re.sub(r'<meta http-equiv[^>]*>', "", page.read_text())
    page.write_text(text.replace("</script>\n</body>", f"""
        const picked = [];
        const views = [1, 2].map(() => new SaleView(report, {{
            laneRems: 8, onPick: (hold) => picked.push(hold.n)}}));
        fill(document.body, views.map((view) => view.element));
        Object.assign(window, {{views, picked, other: {json.dumps(other)}}});
        </script></body>"""))
    browser.open(page)
    browser.js("views[0].show(other)")
    browser.click(".forward", 1)
    assert [place.split(" of ")[0] for place in browser.texts(".place")] == ["Step 0", "Step 1"]
    assert len(browser.texts(".stage:first-child .lane")) == len(other["holds"])
    browser.click(".lane .held", 1)
    assert browser.js("picked") == [2]
    browser.js("views[0].dispose()")
    assert browser.js("document.body.children.length") == 1 and lanes(browser) == [1, 2]
    (fill,) = browser.each(".lane .lapsed", "getComputedStyle(e).fill")
    assert browser.texts(re.search(r"#[\w-]+", fill)[0]) == [""]


def test_ten_thousand_holds_draw_few_elements_and_the_page_says_what_is_left_out(browser):
    report = draw_sale(browser, buyers=10, purchases=1200, stock=12000, work="1ms", lock="queue",
                       fault="kind=pause,hold=11000,for=2s")
    assert 11000 in lanes(browser)
    assert f"leaves out {report['holds_omitted']:,} of " in browser.text(".stage .notice")
    browser.click(".fit")
    assert len(browser.texts(".timeline *")) < 2000 and browser.texts(".lanes .left-out")
    check_findings(browser, report)
