"""What a report looks like: on a terminal, as Markdown and JUnit, and when it is shown again."""
import json
import os
import pty
import re
import subprocess
import xml.etree.ElementTree as xml

import pytest

from captures import Capture
from harness import ROOT, arguments, flashlock

pytestmark = pytest.mark.cpu
VIRTUAL = ("--engine", "virtual", "--seed", "1")
BY_HAND = ("run", "--stock", 3, "--buyers", 20, "--ttl", "400ms", "--retry", "2ms",
           "--work", "200ms,300ms,500ms,250ms")
VARIED = ("compare", "--seed", 1, "--runs", 10, "--work", "0ms..2s",
          "--vary", "lock=none,set-lua", "--vary", "update=read-write,fenced")
GRID = ("compare", "--seed", 1, "--runs", 3, "--lock", "setnx")
HOSTILE = "</script><img src=x> a|b `c` ]]> \x1b[2J\n# 茅台 \uffff"


def text_of(*words, **keys):
    return flashlock(*words, out="r.json", **keys).stdout


def file_text(name):
    with open(name, encoding="utf-8") as file:
        return file.read()


def on_terminal(*words, **env):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(arguments(*words), stdout=theirs, stderr=theirs,
                               env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **env})
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 65536):
            shown += chunk
    except OSError:  # how Linux says that the other end has closed
        pass
    os.close(ours)
    process.wait()
    return shown.decode()


def hold_lines(text):
    """The timeline's lines, by hold number."""
    return {int(line.split()[0]): line for line in text.splitlines()
            if re.match(r" *\d+ +[-\d]+ +[=#*]", line)}


@pytest.mark.parametrize("job", [
    ("run", "iphone-oversell", *VIRTUAL), ("run", "iphone-overrun", "--runs", 50, *VIRTUAL),
    BY_HAND, VARIED, GRID])
def test_a_saved_report_shows_what_the_run_showed(job):
    ran = text_of(*job, markdown="ran.md", junit="ran.xml")
    again = flashlock("report", "r.json", markdown="again.md", junit="again.xml")
    assert again.returncode == 0
    shown = again.stdout.split("Wrote ")[0]
    assert len(shown.splitlines()) > 10 and shown in ran
    assert file_text("again.md") == file_text("ran.md")
    assert file_text("again.xml") == file_text("ran.xml")
    assert all(len(line) <= 80 for line in ran.splitlines() if "flashlock " not in line)


def test_one_screen_tells_what_went_wrong_and_markdown_tells_more():
    text = text_of("run", "iphone-oversell", *VIRTUAL, markdown="all.md")
    for part in ("1,495 ms on a 1,000 ms lease", "34 orders", "✓ Checks passed", "--seed 1"):
        assert part in text
    assert len(hold_lines(file_text("all.md"))) == 12 and "stock drift" in file_text("all.md")


@pytest.mark.parametrize("job, answer", [
    (("run", "iphone-oversell", *VIRTUAL), "CORRUPT: "),
    (("run", "iphone-replay", *VIRTUAL), "SAFE: "),
    (("run", "iphone-oversell", "--runs", 20, *VIRTUAL), "CORRUPT in 20 of 20 sales"),
    (("run", "iphone-replay", "--runs", 2, "--expect", "oversold.share<=1%", *VIRTUAL),
     "NO ANSWER: safe in 2 of 2 sales"),
    (VARIED, "4 combinations: 2 corrupt, 1 safe, 1 skipped"),
    (GRID, "This lock fails under some hazards"),
    (("hunt", "--seed", 1), "FOUND after"),
    (("list",), "Scenarios, for "), (("compare", "-h"), "Usage"),
    (("compare", "--seed", 1, "--runs", 3), "Safe under every hazard"),
    *((("hunt", name, "--seed", 1), "FOUND after") for name in ("moutai", "cart-deadlock")),
    (("hunt", "--lock-script", ROOT / "examples/wrong/renew-wrong-key", "--seed", 1), "FOUND"),
    (("audit", ROOT / "examples/audit/capture.txt", "--stock-key", "stock:*"), "CORRUPT: "),
    (("--help",), "flashlock: "), (("run", "-h"), "Usage")])
def test_the_answer_comes_first_and_all_fits_a_screen(job, answer):
    text = flashlock(*job).stdout
    assert text.startswith(answer) and len(text.splitlines()) <= 30


def test_every_built_in_fits_a_screen_with_its_advice():
    for path in (ROOT / "scenarios").glob("*.json"):
        text = text_of("run", path.stem, *VIRTUAL)
        assert len(text.splitlines()) <= 30, text
        assert all(advice["command"] in text
                   for advice in json.loads(file_text("r.json"))["advice"])


def test_a_find_that_is_cut_to_fit_keeps_its_harm_and_says_where_the_rest_is():
    text = text_of("hunt", "moutai", "--seed", 1)
    assert "sells an item that does not exist" in text and "--html shows all" in text
    assert any("reads a stock" in step for step in json.loads(file_text("r.json"))["steps"])


TOO_FEW = ("--work", "1ms", "--runs", 2, "--expect", "oversold.share<=1%", *VIRTUAL)


@pytest.mark.parametrize("job, words", [
    (("run", *TOO_FEW), "no answer"),
    (("compare", "--vary", "ttl=1s,2s", *TOO_FEW), "no answer"),
    (("run", "--fault", "kind=crash,hold=500", *VIRTUAL), "no answer"),
    (("run", "--limit", "1s", *VIRTUAL), "stopped early"),
    (("run", "--work", "2s", *VIRTUAL), "corrupt"),
    (("audit", ROOT / "examples/audit/capture.txt"), "lasted 700 ms")])
def test_a_thing_is_said_once(job, words):
    assert text_of(*job).lower().count(words) == 1


def test_a_ttl_that_is_long_enough_has_no_unknown_chance_of_an_overrun():
    text = text_of("tune", ROOT / "examples/ci/checkout.json", "--pause", "2s", "--check", "10s")
    assert text.startswith("A TTL of 10s is long enough")
    assert re.search(r"^10,000 ms +up to 0\.\d+% .* checked$", text, re.M), text


def test_an_audit_that_finds_trouble_still_says_that_it_saw_no_stock():
    text = text_of("audit", ROOT / "examples/audit/capture.txt", "--stock-key", "stok:*")
    assert text.startswith("AT-RISK") and "no key that --stock-key stok:* names" in text


def test_an_audit_of_many_locks_fits_a_screen():
    capture = Capture()
    for n, name in enumerate("abcdefghijklmn"):
        key, at = f"{name}lock", n * 1000
        capture.take(at, 1, f"first-{n}", key)
        capture.take(at + 600, 2, f"second-{n}", key)
        capture.release(at + 700, 1, f"first-{n}", key, works=False)
        capture.release(at + 800, 2, f"second-{n}", key)
    capture.save()
    text = text_of("audit", "capture.txt")
    assert text.startswith("AT-RISK") and "14 locks in all" in text and text.count("\n") <= 30


def test_a_check_of_a_sale_that_stopped_early_is_not_called_failed():
    text = text_of("run", "--limit", "1s", "--expect", "orders=20", *VIRTUAL)
    assert "Check not decided" in text and "Check failed" not in text


def test_the_timeline_marks_trouble_without_colour():
    holds = hold_lines(text_of(*BY_HAND, *VIRTUAL, lock="set-del"))
    assert list(holds) == [1, 2, 3, 4]
    assert re.search(r" =+\.+ .* ok$", holds[1])
    assert re.search(r" =+!+ .* foreign$", holds[3])
    assert re.search(r" #+x+ .* lost +duplicate oversold$", holds[4])
    assert holds[3].index("!") == holds[4].index("#")


def test_a_long_sale_is_drawn_around_its_first_trouble():
    holds = hold_lines(text_of("run", *VIRTUAL, stock=500, buyers=500, work="100ms",
                               fault="kind=crash,hold=300"))
    assert list(holds) == list(range(299, 304))
    assert re.search(r"\*-+ .* crash$", holds[300])


def test_a_small_real_sale_tells_each_order_and_a_large_one_does_not():
    small = text_of("run", stock=5, work="1ms")
    assert re.findall(r"ordered iphone #(\d)", small) == list("54321")
    assert small.count("released the lock") == 5
    assert "ordered iphone" not in text_of("run", stock=101, buyers=1, purchases=101, work=0)


@pytest.mark.parametrize("lock, releases", [("none", 0), ("local", 1)])
def test_a_release_is_told_only_where_there_is_a_lock(lock, releases):
    told = text_of("run", lock=lock, stock=1, buyers=1, work="1ms")
    assert "ordered iphone #1" in told and told.count("released the lock") == releases


def test_colour_and_progress_are_for_terminals():
    job = ("run", "--stock", 101, "--buyers", 1, "--purchases", 101, "--work", "8ms")
    piped = flashlock(*job)
    assert not re.search("[\x1b\r]", piped.stdout + piped.stderr)
    shown = on_terminal(*job)
    assert "\x1b[1;32mSAFE" in shown and " of 101 orders [" in shown
    plain = on_terminal(*job, NO_COLOR="1")
    assert "SAFE" in plain and not re.search(r"\x1b\[[\d;]*m", plain)
    assert "\x1b" not in on_terminal(*job, TERM="dumb")


def test_the_grid_has_a_cell_for_each_lock_and_hazard():
    text = text_of(*GRID, markdown="grid.md")
    rows = [row for row in json.loads(file_text("r.json"))["rows"]
            if row["vary"]["lock"] == "setnx"]
    letters = {"safe": ".", "at-risk": "R", "stuck": "S", "corrupt": "C", None: "-"}
    cells = re.search(r"^setnx +(.*)", text, re.M)[1].split()
    assert [cell[0] for cell in cells] == [letters[row.get("verdict")] for row in rows]
    assert "S" in cells and "for ever" in text
    assert "| lock | " + " | ".join(row["scenario"] for row in rows) in file_text("grid.md")


def results_of(path):
    suite = xml.parse(path).getroot().find("testsuite")
    results = {case.get("name"): case[0].tag for case in suite.iter("testcase")}
    assert int(suite.get("tests")) == len(results)
    for count, tag in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        assert int(suite.get(count)) == list(results.values()).count(tag)
    return results


def test_junit_has_a_case_for_each_check_or_combination():
    text_of(*BY_HAND, *VIRTUAL, expect=["orders=4", "oversold=0", "verdict=corrupt"], junit="j")
    assert results_of("j") == {"orders = 4": "system-out", "oversold = 0": "failure",
                               "verdict is corrupt": "system-out"}
    text_of(*VARIED, expect="oversold=0", junit="j")
    assert list(results_of("j").values()) == ["failure", "skipped", "failure", "system-out"]
    text_of("run", *VIRTUAL, limit="1s", expect="oversold=0", junit="j")
    assert "error" in results_of("j").values()


@pytest.mark.parametrize("job", [
    ("run", *VIRTUAL, "--product", HOSTILE, "--title", HOSTILE),
    ("compare", "--runs", 1, "--vary", f"product=plain,{HOSTILE}")])
def test_a_name_stays_text(job):
    text = text_of(*job, junit="j.xml", markdown="m.md")
    markdown = file_text("m.md")
    assert "</script>" in text and "\x1b" not in text + markdown
    assert "&lt;/script&gt;" in markdown and "<img" not in markdown and "\n# " not in markdown
    assert not any(line.startswith("|") and "a|b" in line for line in markdown.splitlines())
    assert "</script><img" in xml.parse("j.xml").find(".//testsuite/system-out").text


@pytest.mark.parametrize("change, message", [
    (lambda report: report["scenario"], "flashlock run"),
    (lambda report: [report], "not a flashlock report"),
    (lambda report: {**report, "format": 2}, "newer flashlock"),
    (lambda report: {**report, "verdict": "fine"}, "verdict must be safe"),
    (lambda report: {**report, "totals": {}}, "totals.orders is missing"),
    (lambda report: {**report, "holds": [{"n": "one"}]}, "holds[0].n must be a number"),
    (lambda report: {**report, "x": json.loads("[" * 50 + "]" * 50)}, "nested too deeply")])
def test_a_bad_report_is_refused_with_the_place_and_cause(change, message, tmp_path):
    text_of("run", *VIRTUAL)
    (tmp_path / "bad.json").write_text(json.dumps(change(json.loads(file_text("r.json")))))
    done = flashlock("report", "bad.json")
    assert done.returncode == 2 and "bad.json" in done.stderr
    assert message in " ".join(done.stderr.split())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_saved_on_windows_reads_the_same(encoding, tmp_path):
    text_of("run", *VIRTUAL, product="茅台")
    (tmp_path / "w.json").write_bytes(file_text("r.json").replace("\n", "\r\n").encode(encoding))
    assert flashlock("report", "w.json").stdout == flashlock("report", "r.json").stdout != ""


def test_a_wide_total_stays_beside_its_title():
    lines = flashlock("run", engine="virtual", work="1000h", update="atomic",
                      seed=1).stdout.splitlines()
    assert any("duration" in line and "3,600," in line for line in lines)


@pytest.mark.parametrize("lock, is_shown", [("none", False), ("setnx", False), ("set-lua", True)])
@pytest.mark.parametrize("runs", [1, 2])
def test_the_heading_names_a_ttl_only_where_there_is_one(lock, is_shown, runs):
    text = flashlock("run", engine="virtual", lock=lock, runs=runs).stdout
    assert (f"lock {lock}, ttl 1s" in text) == is_shown
