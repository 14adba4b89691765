"""The --html page, in a real browser: what it says, and that its controls work."""
import json
import pathlib
import random
import re
import xml.etree.ElementTree

import pytest

from browser import centre
from harness import ROOT, flashlock, report_of

pytestmark = pytest.mark.cpu
pytest_plugins = ["browser"]

HOSTILE = '</script><img src=x onerror="alert(1)"><!-- {{script}} \u2028 手机'
PAUSED = dict(buyers=2, stock=1, work="100ms", fault="kind=pause,hold=1,for=2s")
KINDS = {
    "sale": ["run", "iphone-oversell", "--engine", "virtual"],
    "many": ["run", "--work", "0ms..1050ms", "--runs", 50, "--engine", "virtual"],
    "grid": ["compare", "--runs", 1],
    "compare": ["compare", "--vary", "lock=set-del,set-lua", "--vary", "update=atomic,fenced",
                "--runs", 2, "--expect", "oversold=0"],
    "tune": ["tune", "--stock", 3, "--buyers", 5, "--work", "exp(100ms)", "--risk", "10%"],
    "untunable": ["tune", "--stock", 3, "--buyers", 5, "--lock", "setnx"],
    "found": ["hunt", "--lock", "set-del"],
    "not-found": ["hunt", "--update", "atomic", "--runs", 50],
    "no-holds": ["run", "--engine", "virtual", "--stock", 0, "--precheck", "true"],
}


def draw(browser, *words, **keys):
    report = report_of(*words, html="page.html", **{"seed": 1, **keys})
    browser.open("page.html")
    return report


def draw_sale(browser, *words, **keys):
    return draw(browser, "run", *words, **{"engine": "virtual", **keys})


def lanes(browser):
    return browser.each(".lane", "Number(e.dataset.hold)")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_fits_a_phone_and_a_projector_in_light_and_dark(browser, kind):
    draw(browser, *KINDS[kind])
    backgrounds = set()
    for width, height in (360, 640), (1920, 1080):
        browser.resize(width, height)
        browser.click(".theme")
        assert browser.js("document.documentElement.scrollWidth") <= width
        assert not re.search(r"undefined|NaN|Infinity|\[object",
                             browser.js("document.querySelector('main').innerHTML"))
        backgrounds.add(browser.js("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_iphone_page_is_small_and_a_saved_report_draws_the_same(browser):
    flashlock("run", "iphone", engine="virtual", out="report.json", html="page.html")
    flashlock("report", "report.json", html="again.html")
    page = pathlib.Path("page.html").read_bytes()
    assert len(page) < 150_000 and page == pathlib.Path("again.html").read_bytes()


def test_the_verdict_and_every_mark_come_from_the_report(browser):
    report = draw_sale(browser, "iphone-oversell")
    holds = report["holds"]
    assert "Corrupt" in browser.text(".answer") and browser.text(".cause") == report["cause"]
    browser.open("page.html", 1920, 1080)
    assert lanes(browser) == [hold["n"] for hold in holds]
    assert len(browser.texts(".lane .unlocked")) == report["totals"]["overruns"]
    assert len(browser.texts(".lane .oversold")) == report["totals"]["oversold"]
    assert len(browser.texts(".lane .duplicate")) == sum(
        bool(hold["duplicate_of"]) and not hold["oversold"] for hold in holds)
    assert len(browser.texts(".finding")) == len(report["findings"])


def test_no_word_figure_or_column_is_cut_off(browser):
    report = draw_sale(browser, "iphone-oversell")
    edge = browser.box(".lanes")["right"]
    assert edge - 40 < max(browser.each(".outcome", "e.getBoundingClientRect().right")) <= edge
    assert len(set(browser.each(".tiles dd", "e.offsetHeight"))) == 1
    assert f"{len(report['findings'])} findings" in browser.texts("h2")

    draw(browser, *KINDS["grid"])
    browser.open("page.html", 390, 800)
    assert browser.box(".matrix")["right"] <= browser.box(".scrolls")["right"] + 1


def test_the_page_says_what_was_read_from_a_file_and_what_was_left_out(browser):
    pathlib.Path("times.csv").write_text("step,hold_ms\na,10\nb,\nc,30\nd,20\n")
    draw_sale(browser, work="@times.csv")
    read, left_out = browser.texts(".notes li")
    assert read.endswith("(CSV, hold_ms, in ms): 3 times, p50 20 ms, p99 30 ms, max 30 ms.")
    assert left_out == "1 row left out (line 3): no value."


def test_the_lease_the_overlap_and_the_stock_share_one_axis(browser):
    draw_sale(browser, **PAUSED)
    lease, past = browser.box(".lane .lease"), browser.box(".lane .unlocked")
    tick = browser.each(".axis text", "[e.textContent, e.getBoundingClientRect().toJSON()]")
    (second,) = [centre(box)[0] for text, box in tick if text in ("1\xa0s", "1,000\xa0ms")]
    assert lease["right"] == pytest.approx(second, abs=2) == pytest.approx(past["left"], abs=2)
    assert past["width"] == pytest.approx(1.1 * lease["width"], abs=3)
    assert browser.box(".lanes .overlap")["width"] == pytest.approx(0.1 * lease["width"], abs=3)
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
    for action in ("move", x, y), ("down",), ("move", x - 50, y), ("up",):
        browser.do("mouse." + action[0], *action[1:])
    assert bar()["x"] == pytest.approx(zoomed["x"] - 50, abs=1)
    browser.do("mouse.move", *centre(bar()))
    assert browser.text(".tip strong").startswith("Hold 10, buyer ")
    browser.do("keyboard.down", "Control")
    browser.do("mouse.wheel", {"deltaY": -100})
    browser.do("keyboard.up", "Control")
    browser.do("waitForFunction", f"""document.querySelector(".lane[data-hold='10'] .lease")
        .getBoundingClientRect().width > {zoomed['width'] + 5}""")
    browser.click(".fit")
    assert bar()["width"] == whole["width"]
    browser.press("+", "-")
    assert bar()["x"] == pytest.approx(whole["x"])


def test_a_finding_goes_to_its_holds(browser):
    report = draw_sale(browser, "iphone-oversell")
    index, finding = [pair for pair in enumerate(report["findings"])
                      if pair[1]["kind"] == "duplicate"][-1]
    browser.click(".finding", index)
    chosen = browser.each(".lane:has(.chosen)", "Number(e.dataset.hold)")
    assert chosen == sorted(finding["holds"])
    assert f"hold {finding['holds'][0]} has already sold that item" in browser.text(".sentence")
    assert 0 <= browser.box(".chosen")["y"] < 720


def test_the_arrow_keys_tell_a_pause(browser):
    draw_sale(browser, **PAUSED)
    steps = browser.steps()
    assert [step[1:] for step in steps] == [
        ("nobody", "nobody", "nobody", "1, with 0 orders"),
        ("hold 1", "hold 1", "nobody", "1, with 0 orders"),
        ("hold 1", "hold 1", "hold 1 (read 1)", "1, with 0 orders"),
        ("hold 1 (frozen)", "hold 1", "hold 1 (read 1)", "1, with 0 orders"),
        ("nobody", "hold 1", "hold 1 (read 1)", "1, with 0 orders"),
        ("hold 2", "hold 1 and hold 2", "hold 1 (read 1)", "1, with 0 orders"),
        ("hold 2", "hold 1 and hold 2", "hold 1 (read 1) and hold 2 (read 1)", "1, with 0 orders"),
        ("hold 2", "hold 1 and hold 2", "hold 1 (read 1)", "0, with 1 order"),
        ("nobody", "hold 1", "hold 1 (read 1)", "0, with 1 order"),
        ("nobody", "hold 1", "hold 1 (read 1)", "0, with 1 order"),
        ("nobody", "hold 1", "nobody", "0, with 2 orders"),
        ("nobody", "nobody", "nobody", "0, with 2 orders"),
        ("nobody", "nobody", "nobody", "0, with 2 orders"),
    ]
    browser.press("ArrowLeft", "ArrowLeft")
    assert browser.text(".sentence") == steps[-3][0]
    browser.click(".back")
    assert browser.text(".sentence").startswith("Hold 1 wakes up, and carries on")
    browser.press("Escape")
    assert not browser.box(".sentence")["height"]


@pytest.mark.parametrize("options, words, holders", [
    ("--lock none", "takes no lock", "there is no lock"),
    ("--lock local", "that of another host", "hold 1 and hold 2"),
    ("--lock setnx --fault kind=crash,hold=1", "is stuck", "hold 1 (dead)"),
    ("--lock setnx-expire --fault kind=crash,hold=1,at=mid-acquire", "is stuck", "hold 1 (dead)"),
    ("--fault kind=crash,hold=1", "which frees the lock", "nobody"),
    ("--fault kind=lost-reply,hold=1", "never learns", "hold 1 (unaware)"),
    ("--fault kind=release-error,hold=1", "gets an error", "hold 1 (gone)"),
    ("--fault kind=evict,hold=1", "hold 1 has lost the lock", "nobody"),
    ("--fault kind=clock-jump,hold=1,by=5s,at=before-write", "hold 1 has lost the lock", "nobody"),
    ("--lock redlock --fault kind=restart,hold=1", "comes back empty.", "hold 1"),
    ("--lock redlock --fault kind=restart,hold=1,nodes=3", "as do 2 more of the 5", "nobody"),
    ("--lock set-del --work 1100ms,500ms", "deletes that of hold 2", "nobody"),
    ("--work 1100ms,500ms --update fenced", "rejects the write of hold 1", "hold 2"),
    ("--work 1100ms,500ms --on-lost-lock abort", "Hold 1 cannot confirm", "hold 2"),
    ("--work 1100ms,500ms --on-lost-lock compensate", "its order is cancelled", "hold 2"),
    ("--lock watchdog --owner shared", "has not released it", "hold 2 and perhaps hold 1"),
    ("--update release-first", "before its write has landed", "nobody"),
    ("--limit 50ms", "is cut short", "hold 1"),
    ("--lock redlock --fault kind=lost-reply,hold=1", "never learns", "perhaps hold 1 (unaware)"),
    ("--lock setnx-expire --fault kind=pause,hold=1,at=mid-acquire,for=2s --work 1100ms",
     "wakes up", "hold 1"),
])
def test_who_holds_the_lock(browser, options, words, holders):
    draw_sale(browser, "--buyers", 2, "--stock", 2, "--work", "100ms", *options.split())
    assert next(step[1] for step in browser.steps() if words in step[0]) == holders


def test_the_page_does_not_take_the_ttl_of_a_users_lock_on_trust(browser):
    crash = dict(buyers=2, stock=2, work="100ms", fault="kind=crash,hold=1")
    draw_sale(browser, lock_script=ROOT / "examples/wrong/ttl-too-long", **crash)
    assert [step[1] for step in browser.steps()[1:]] == ["hold 1"] * 2 + ["hold 1 (dead)"] * 2
    draw_sale(browser, lock_script=ROOT / "examples/right", **crash)
    assert ("The lease of hold 1 runs out now, if the lock keeps to its TTL.",
            "nobody, going by the TTL") in [step[:2] for step in browser.steps()]


def test_a_crash_before_the_commit_rolls_the_stock_back(browser):
    report = draw_sale(browser, engine="real", lock="postgres-row", store="postgres", buyers=2,
                       stock=2, work="10ms", fault="kind=crash,hold=1,at=before-release")
    steps = browser.steps()
    assert "The write of hold 1 is rolled back, and the stock goes up from 1 to 2." in [
        step[0] for step in steps]
    check_steps_against_audit(steps, report)


def random_sale(seed):
    pick = random.Random(seed).choice
    faults = ["pause,for=150ms", "crash", "release-error", "renew-error", "lost-reply", "evict",
              "partition,for=150ms", "restart", "failover", "clock-jump,by=60ms"]
    places = ["", "", ",at=before-write", ",at=before-release"]
    return dict(
        seed=seed, buyers=6, stock=4, ttl="100ms", work=pick(["0ms..150ms", "60ms", "0"]),
        lock=pick(["none", "local", "setnx", "setnx-expire", "set-del", "set-get-del", "set-lua",
                   "watchdog", "redlock", "queue"]),
        update=pick(["decrement-first", "read-write", "check-decrement", "work-first",
                     "release-first", "atomic", "fenced", "versioned"]),
        on_lost_lock=pick(["ignore", "ignore", "compensate", "abort"]),
        owner=pick(["unique", "unique", "shared"]), limit=pick(["none", "none", "none", "200ms"]),
        fault=[f"kind={pick(faults)},chance=30%{pick(places)}" for _ in range(pick([0, 1, 2]))])


def check_steps_against_audit(steps, report):
    totals, holds = report["totals"], report["holds"]

    def count(pattern):
        return sum(bool(re.search(pattern, step[0])) for step in steps)

    assert count(r"reads a stock.*, (just )?before") == totals["overlaps"]
    assert count("already sold that item") == totals["duplicate_items"]
    assert count("that makes") == totals["oversold"]
    assert count("so deletes") == totals["foreign_releases"]
    assert count("rejects the write|cannot confirm") == totals["rejected_writes"]
    assert count("is cancelled") == totals["cancelled_orders"]
    assert count("no longer its own|gets an error") == totals["failed_releases"]
    assert count("undefined|NaN|null") == 0
    stock, orders = map(int, re.findall(r"-?\d+", steps[-2][4]))
    assert orders == totals["orders"] and (report["cut_short"] or stock == totals["final_stock"])

    # The server's answer to a release or a renewal shows whose the lock was just before.
    for before, step in zip(steps, steps[1:]):
        said = re.match(r"Hold (\d+) (releases the|renews its|goes to|releases a)", step[0])
        if said:
            holders = re.findall(r"(?<!perhaps )hold (\d+)", before[1])
            assert (said[1] in holders) == (said[2] in ("releases the", "renews its")), step
    if not report["cut_short"]:
        assert steps[-1][2:4] == ("nobody", "nobody") and len(steps) > 2 * len(holds)


def test_the_steps_agree_with_the_audit_in_random_sales(browser):
    checked = 0
    for seed in [*range(50), 157, 265]:  # These two have a tie, and a lock with many holders.
        done = flashlock("run", engine="virtual", out="-", html="page.html", **random_sale(seed))
        if done.returncode != 2:  # Not every fault can strike every lock.
            browser.open("page.html")
            print(json.loads(done.stdout)["repeat"])
            check_steps_against_audit(browser.steps(), json.loads(done.stdout))
            checked += 1
    assert checked > 25


def test_the_steps_agree_with_the_audit_of_a_real_sale(browser):
    report = draw_sale(browser, engine="real", lock="set-del", buyers=6, stock=4, ttl="200ms",
                       work="300ms,50ms")
    check_steps_against_audit(browser.steps(), report)


def test_ten_thousand_holds_open_quickly_and_the_page_says_what_is_left_out(browser):
    report = draw_sale(browser, buyers=10, purchases=1200, stock=12000, work="1ms", lock="queue",
                       fault="kind=pause,hold=11000,for=2s")
    seconds = []
    for _ in range(3):  # The best of three, since other tests load the machine.
        browser.open("page.html")
        seconds.append(browser.js("performance.getEntriesByType('navigation')[0].duration") / 1000)
    assert min(seconds) < 2 and 0 < len(lanes(browser)) < 100
    assert f"leaves out {report['holds_omitted']:,} of " in browser.text(".stage .notice")

    browser.click(".fit")
    assert len(browser.texts(".timeline *")) < 2000
    browser.click(".finding")
    assert 11000 in lanes(browser)
    browser.click(".stepping input")
    browser.press("End")
    assert browser.text(".sentence").startswith("The steps end here")


def test_many_sales_show_their_verdicts_and_the_worst_seed(browser):
    report = draw(browser, *KINDS["many"])
    assert report["replay"] in browser.texts("code")
    assert f"Corrupt {report['verdicts']['corrupt']} sales" in browser.text(".shares ul")
    sales = [int(re.search(r"(\d+) sales?$", text)[1])
             for text in browser.texts("figure:first-child .bin")]
    assert sales == [each["sales"] for each in report["summary"]["oversold"]["bins"]]


def test_each_cell_of_a_comparison_gives_its_replay(browser):
    rows = draw(browser, *KINDS["grid"])["rows"]
    shown = browser.each(".cell", "(e.click(), [e.ariaLabel, "
                                  "document.querySelector('.panel code')?.textContent ?? null])")
    assert [(name.lower().replace(" ", "-"), replay) for name, replay in shown] == [
        (row.get("verdict", "does-not-apply"), row.get("replay")) for row in rows]
    browser.click(".cell.bad")
    browser.click(".panel .copy")
    assert browser.js("getSelection().toString()").strip() == rows[0]["replay"]


def test_a_hunt_draws_its_find_under_its_numbered_story(browser):
    report = draw(browser, *KINDS["found"])
    assert browser.texts("ol.story li") == report["steps"] != []
    assert lanes(browser) == [hold["n"] for hold in report["holds"]]
    check_steps_against_audit(browser.steps(), report)

    draw(browser, *KINDS["not-found"])
    assert "None of 50 sales" in browser.text(".banner") and "no proof" in browser.text(".banner")

    for name in "acquire.lua", "release.lua":
        pathlib.Path(name).write_text("return redis.call('nonsense')")
    draw(browser, "hunt", lock_script=".")
    assert browser.text(".answer") == "? No answer"


@pytest.mark.parametrize("words", [["run"], ["compare", "--vary", "ttl=3s,4s"]], ids=str)
def test_a_check_that_was_cut_short_is_not_met(browser, words):
    keys = dict(engine="virtual", work="1s", ttl="3s", limit="2s", expect="oversold=0")
    draw(browser, *words, **keys)
    assert "?No answer" in browser.texts(".badge") and "✓Met" not in browser.texts(".badge")
    assert "✓" not in flashlock(*words, **keys).stdout


def test_the_users_text_stays_text(browser):
    draw_sale(browser, product=HOSTILE, title=HOSTILE, about=HOSTILE, junit="junit.xml",
              markdown="table.md", **PAUSED)
    assert browser.text("h1") == HOSTILE and HOSTILE in browser.text(".settings")
    assert not browser.texts("img") and len(browser.texts("script")) == 2
    junit = xml.etree.ElementTree.parse("junit.xml")
    assert not junit.findall(".//img") and "<img src=x" in "".join(
        value for element in junit.iter() for value in element.attrib.values())
    markdown = pathlib.Path("table.md").read_text()
    assert "&lt;img src=x" in markdown and "<img" not in markdown


def test_the_policy_stops_any_other_script(browser):
    draw_sale(browser, **PAUSED)
    page = pathlib.Path("page.html")
    page.write_text(page.read_text().replace("<body>", "<body><script>window.ran = 1</script>"))
    with pytest.raises(AssertionError, match="Content.Security.Policy"):
        browser.open(page)
    assert browser.js("window.ran") is None
