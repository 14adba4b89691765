"""The --html page, in a real browser: what each kind of report shows."""
import pathlib
import re
import shlex
import urllib.parse
import xml.etree.ElementTree

import pytest

from harness import ROOT, flashlock, report_of

pytestmark = pytest.mark.cpu
pytest_plugins = ["browser"]

HOSTILE = '</script><img src=x onerror="alert(1)"><!-- {{script}} \u2028 手机'
PAUSED = dict(buyers=2, stock=1, work="100ms", fault="kind=pause,hold=1,for=2s")
KINDS = {
    "sale": ["run", "iphone-oversell", "--engine", "virtual"],
    "many": ["run", "--work", "0ms..1050ms", "--runs", 50, "--engine", "virtual"],
    "grid": ["compare", "--runs", 1, "--lock", "setnx"],
    "compare": ["compare", "--vary", "lock=set-del,set-lua", "--vary", "update=atomic,fenced",
                "--runs", 2, "--expect", "oversold=0"],
    "tune": ["tune", "--stock", 3, "--buyers", 5, "--work", "exp(100ms)", "--risk", "10%"],
    "untunable": ["tune", "--stock", 3, "--buyers", 5, "--lock", "setnx"],
    "found": ["hunt", "--lock", "set-del"],
    "not-found": ["hunt", "--update", "atomic", "--runs", 50],
    "no-holds": ["run", "--engine", "virtual", "--stock", 0, "--precheck", "true"],
}
RELEASED = ROOT / "tests/released/format-1"


def check_fit(browser):
    """On a phone and a projector, in both themes."""
    backgrounds = set()
    for width, height in (360, 640), (1920, 1080):
        browser.resize(width, height)
        browser.js("document.querySelector('.theme').click()")
        assert browser.js("document.documentElement.scrollWidth") <= width
        assert not re.search(r"undefined|NaN|Infinity|\[object",
                             browser.js("document.querySelector('main').innerHTML"))
        backgrounds.add(browser.js("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def draw_saved(browser, path, size=(1280, 720)):
    flashlock("report", path, html="page.html")
    browser.open("page.html", *size)


def draw_sale(browser, *words, **keys):
    return browser.draw("run", *words, engine="virtual", **keys)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_fits_a_phone_and_a_projector_in_light_and_dark(browser, kind):
    browser.draw(*KINDS[kind], size=(360, 640))
    check_fit(browser)


@pytest.mark.parametrize("name", ["compare-grid", "compare-vary",
                                  "hunt", "hunt-nothing", "run-many", "tune"])
def test_a_report_of_an_earlier_release_draws_whole(browser, name):
    draw_saved(browser, RELEASED / f"{name}.json", (360, 640))
    check_fit(browser)
    assert browser.texts("footer")


def test_the_iphone_page_is_small_and_a_saved_report_draws_the_same():
    flashlock("run", "iphone", engine="virtual", out="report.json", html="page.html")
    flashlock("report", "report.json", html="again.html")
    page = pathlib.Path("page.html").read_bytes()
    assert len(page) < 200_000 and page == pathlib.Path("again.html").read_bytes()


def test_the_page_says_what_was_read_from_a_file_and_what_was_left_out(browser):
    pathlib.Path("times.csv").write_text("step,hold_ms\na,10\nb,\nc,30\nd,20\n")
    draw_sale(browser, work="@times.csv")
    read, left_out = browser.texts(".notes li")
    assert read.endswith("(CSV, hold_ms, in ms): 3 times, p50 20 ms, p99 30 ms, max 30 ms.")
    assert left_out == "1 row left out (line 3): no value."


def test_many_sales_show_their_verdicts_and_the_worst_seed(browser):
    report = browser.draw(*KINDS["many"])
    assert report["replay"] in browser.texts("code")
    assert f"Corrupt {report['verdicts']['corrupt']} sales" in browser.text(".shares ul")
    sales = [int(re.search(r"(\d+) sales?$", text)[1])
             for text in browser.texts("figure:first-child .bin")]
    assert sales == [each["sales"] for each in report["summary"]["oversold"]["bins"]]


def test_a_given_fault_is_shown_as_it_is_typed(browser):
    browser.draw("compare", "--vary", "ttl=1s,2s", "--runs", 1, "--fault", "kind=crash,hold=1")
    assert "kind=crash,hold=1" in browser.text("header")


def test_each_cell_of_a_comparison_gives_its_replay(browser):
    report = browser.draw(*KINDS["grid"])
    rows = report["rows"]
    shown = browser.each(".cell", "(e.click(), [e.ariaLabel, "
                                  "document.querySelector('.panel code')?.textContent ?? null])")
    for (name, replay), row in zip(shown, rows, strict=True):
        assert name.lower().replace(" ", "-").startswith(row.get("verdict", "does-not-apply"))
        assert replay == row.get("replay")
    assert dict(zip(browser.texts(".hazards dt"), browser.texts(".hazards dd"))) == {
        row["scenario"]: report["hazards"][row["scenario"]] for row in rows}

    browser.click(".cell")
    browser.click(".panel .copy")
    assert browser.js("getSelection().toString()").strip() == rows[0]["replay"]
    for is_reset in "!==", "===":
        browser.wait_for(f"document.querySelector('.panel .copy').textContent {is_reset} 'Copy'")


def test_the_grid_is_one_tab_stop_and_its_cells_fit_a_finger(browser):
    report = report_of("report", RELEASED / "compare-grid.json", html="page.html")
    rows = [{**row, "vary": {**row["vary"], "lock": f"lock {n}"}}
            for n in range(7) for row in report["rows"]]
    browser.redraw({**report, "rows": rows}, (360, 640))
    assert browser.each(".cell", "e.tabIndex").count(0) == 1
    assert min(browser.each(".cell", "Math.min(e.offsetWidth, e.offsetHeight)")) >= 36

    columns = len(browser.texts(".matrix tbody tr:first-child .cell"))
    browser.js("document.querySelector('.cell').focus()")
    browser.press("ArrowRight", "ArrowRight", "ArrowLeft")
    assert browser.text(".panel code") == rows[1]["replay"]
    browser.press("End")
    assert browser.each(".cell", "e.tabIndex").index(0) == columns - 1
    assert browser.js("""[...document.querySelectorAll('.cell')].every((cell, i) => {
        if (i % 7) return true;
        cell.scrollIntoView({block: 'end', inline: 'nearest'});
        cell.click();
        const {x, y, width, height} = cell.getBoundingClientRect();
        return cell.contains(document.elementFromPoint(x + width / 2, y + height - 2));
    })""")


def test_a_cell_that_failed_its_expectation_is_not_green(browser):
    browser.draw("compare", vary=["lock=set-lua,queue", "stock=2,5"], buyers=5, work="1ms", runs=2,
                 expect="orders=5")
    assert browser.each(".matrix .cell", "e.className") == ["cell bad", "cell good"] * 2


def test_a_cell_that_is_not_complete_or_was_not_reached_says_so(browser):
    report = report_of("report", RELEASED / "compare-grid.json", html="page.html")
    safe = next(row for row in report["rows"] if row.get("verdict") == "safe")
    rows = [{**safe, "complete": True}, {**safe, "scenario": "b", "complete": False},
            {"scenario": "c", "vary": safe["vary"], "skipped": "it stopped", "unreached": True}]
    browser.redraw({**report, "rows": rows})
    assert browser.each(".cell", "[e.className, e.ariaLabel]") == [
        ["cell good", "Safe"], ["cell neutral", "Safe so far"], ["cell neutral", "Not run"]]


def test_a_row_that_was_corrupt_when_it_stopped_early_fails_as_on_the_terminal(browser):
    report = browser.draw("compare", vary="stock=50,60", lock="none", buyers=5, purchases=9,
                          work="1s", limit="2500ms", runs=1, expect="oversold=0")
    assert report["exit"] == 1 and {row["verdict"] for row in report["rows"]} == {"corrupt"}
    assert browser.texts("td .badge") == ["✕Not met"] * 2


def test_a_sale_with_no_answer_is_not_green(browser):
    report = draw_sale(browser, buyers=2, stock=2, fault="kind=crash,hold=9")
    assert report["exit"] == 3 and not browser.texts(".banner.good")
    assert report["no_answer"][1:] in browser.text(".banner")


def test_a_hunt_tells_its_find_and_its_page_alone_replays_it(browser):
    report = browser.draw(*KINDS["found"])
    assert browser.texts("ol.story li") == report["steps"] != []
    assert len(browser.texts(".lane")) == len(report["holds"])
    assert browser.each(".stepping input", "Number(e.max)") == [len(report["events"]) - 1]

    pathlib.Path(report["saved_as"]).unlink()
    ((name, address),) = browser.each("a[download]", "[e.download, e.href]")
    pathlib.Path(name).write_text(urllib.parse.unquote(address.partition(",")[2]))
    replayed = report_of(*shlex.split(browser.texts("code")[0])[1:])
    assert (replayed["verdict"], replayed["totals"]) == (report["verdict"], report["totals"])
    assert report["saved_as"] not in browser.text("main")


def test_a_hunt_that_found_nothing_is_green_only_if_it_was_complete(browser):
    report = browser.draw(*KINDS["not-found"])
    assert not report.get("complete") and not browser.texts(".banner.good")
    assert "no proof" in browser.text(".banner")
    browser.redraw({**report, "complete": True, "schedules_tried": 7, "sales_tried": 9,
                    "bounds": {"buyers": 2}})
    assert "7 schedules and 2 random sales" in browser.text(".banner.good")
    assert browser.text(".banner dl") == "buyers2"

    for name in "acquire.lua", "release.lua":
        pathlib.Path(name).write_text("return redis.call('nonsense')")
    browser.draw("hunt", lock_script=".")
    assert browser.text(".answer") == "? No answer"


@pytest.mark.parametrize("words", [["run"], ["compare", "--vary", "ttl=3s,4s"]], ids=str)
def test_a_check_that_was_cut_short_is_not_met(browser, words):
    keys = dict(engine="virtual", work="1s", ttl="3s", limit="2s", expect="oversold=0")
    browser.draw(*words, **keys)
    assert "?No answer" in browser.texts(".badge") and "✓Met" not in browser.texts(".badge")
    assert "✓" not in flashlock(*words, **keys).stdout


def test_the_users_text_stays_text(browser):
    draw_sale(browser, product=HOSTILE, title=HOSTILE, about=HOSTILE, junit="junit.xml",
              markdown="table.md", **PAUSED)
    assert browser.text("h1") == HOSTILE and HOSTILE in browser.text(".settings")
    assert not browser.texts("img") and len(browser.texts("script")) == 3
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
