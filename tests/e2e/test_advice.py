"""A sale's story names its cause, and every command that it suggests runs and does as it says."""
import json
import pathlib
import random
import shlex

import pytest

from harness import ROOT, SANITIZED, flashlock, report_of, sale

pytestmark = pytest.mark.cpu
BUILT_IN = sorted(path.stem for path in (ROOT / "scenarios").glob("*.json"))


def follow_advice(report):
    for advice in report["advice"]:
        words = shlex.split(advice["command"])[1:]
        cured = report_of(*words, engine="virtual")
        # A cured sale may have fewer holds, and then its fault no longer strikes.
        is_cured = cured["verdict"] == "safe" or (
            cured["verdict"] == "inconclusive" and "never happened" in cured["no_answer"])
        assert is_cured or advice["text"].startswith("See "), advice


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_that_goes_wrong_gets_advice_that_cures_it(name):
    report = sale(name, engine="virtual", seed=1)
    assert report["advice"] or name in ("fencing", "compensation-works", "redlock-loses-two")
    follow_advice(report)


def exit_code_of(command):
    return flashlock(*shlex.split(command)[1:], out="/dev/null").returncode


@pytest.mark.parametrize("in_file", [False, True])
def test_a_command_for_one_sale_has_no_bound_that_needs_many(in_file):
    expect = {"oversold.share": {"max": "1%"}, "orders": {"min": 1}, "verdict": ["safe", "corrupt"]}
    pathlib.Path("sale.json").write_text(json.dumps({"expect": expect} if in_file else {}))
    keys = dict(engine="virtual", seed=1, runs=20, work="0ms..2s")
    if not in_file:
        keys["expect"] = ["oversold.share<=1%", "orders>=1", "verdict=safe,corrupt"]
    report = sale("sale.json", **keys)
    assert [exit_code_of(advice["command"]) for advice in report["advice"]] == [0, 0]
    assert "--expect oversold=0 --expect 'orders>=1' --expect verdict=safe,corr" in report["replay"]
    assert exit_code_of(report["replay"]) == exit_code_of(report["repeat"]) == 1
    [row] = report_of("compare", "sale.json", **keys)["rows"]
    assert ".share" not in row["replay"]


def test_too_few_sales_lead_to_a_command_with_enough():
    [advice] = sale(engine="virtual", work="1ms", runs=2, expect="oversold.share<=1%")["advice"]
    assert advice["command"].endswith("--runs 299") and exit_code_of(advice["command"]) == 0


def random_sale(draw):
    faults = ["kind=pause,for=900ms", "kind=crash", "kind=release-error", "kind=renew-error",
              "kind=lost-reply", "kind=partition,for=900ms", "kind=evict", "kind=failover",
              "kind=slowdown,for=1s,times=5", "kind=crash,at=mid-acquire",
              "kind=pause,at=mid-release,for=900ms", "kind=crash,at=before-write"]
    keys = {
        "lock": ["none", "local", "setnx", "setnx-expire", "set-del", "set-get-del", "set-lua",
                 "watchdog", "redlock", "queue"],
        "update": ["decrement-first", "read-write", "check-decrement", "work-first",
                   "release-first", "versioned"],
        "ttl": ["5ms", "300ms", "600ms", "3s"],
        "work": ["20ms", "0ms..1s"],
    }
    extras = [("renew", "off"), ("renew", "2s"), ("owner", "shared"), ("tries", 3), ("retry", 0),
              ("on_lost_lock", "compensate"), ("on_lost_lock", "abort"), ("wait", "500ms")]
    return {
        **{key: draw.choice(values) for key, values in keys.items()},
        **dict(draw.sample(extras, draw.randrange(3))),
        "fault": [f"{fault},hold={draw.randint(1, 3)}"
                  for fault in draw.sample(faults, draw.randrange(3))],
        "stock": 4, "buyers": 6, "seed": draw.randrange(1000), "engine": "virtual",
    }


def test_advice_on_random_sales_cures_them():
    draw, advised = random.Random(1), 0
    for _ in range(100 if SANITIZED else 300):
        keys = random_sale(draw)
        if flashlock("run", out="/dev/null", **keys).returncode != 2:
            report = sale(**keys)
            advised += bool(report["advice"])
            follow_advice(report)
    assert advised >= 20


@pytest.mark.parametrize("name, phrases", {
    "get-then-del": ["between its GET and its DEL", "late release freed hold 2's lock"],
    "check-then-pause": ["just before its write"],
    "moutai": ["Hold 97 worked 1,000 ms on a 400 ms lease", "101 orders"],
    "wrong-delete": ["releases deleted another buyer's lock"],
    "release-before-commit": ["each write reaches the store only after its release"],
    "fencing": ["1 stale write was rejected"],
    "compensation-works": ["cancelled and its item put back"],
    "compensation-fails": ["did not repair the stock"],
    "delete-fails": ["Hold 1 failed to release", "39 of the purchases gave up"],
    "redlock-loses-two": ["Hold 2 kept its lock through the restart"],
}.items())
def test_the_cause_says_what_the_lesson_is_about(name, phrases):
    cause = sale(name, engine="virtual", seed=1)["cause"].replace("\N{NO-BREAK SPACE}", " ")
    assert all(phrase in cause for phrase in phrases), cause


def test_a_lock_that_was_taken_from_its_holder_is_no_stall():
    findings = sale("redlock-bare-majority", engine="virtual", seed=1)["findings"]
    assert "stall" not in {finding["kind"] for finding in findings}


def small_sale(**keys):
    return sale(**{"engine": "virtual", "seed": 1, "stock": 5, "buyers": 10, "work": "100ms",
                   **keys})


def cause_of(report):
    return report["cause"].replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize("lock, words", [("watchdog", "re-entry"),
                                         ("redlock", "a buyer who was refused")])
def test_a_shared_owner_that_defeats_the_lock_is_no_overrun(lock, words):
    report = small_sale(lock=lock, owner="shared", buyers=30, work="10ms", renew="auto")
    assert report["verdict"] in ("at-risk", "corrupt") and report["totals"]["overruns"] == 0
    assert words in cause_of(report)
    advice = report["advice"][0]
    assert "renew" not in advice["text"] and advice["command"].endswith("--owner unique")
    follow_advice(report)


def test_a_mutex_that_is_both_jammed_and_per_host_is_told_of_both():
    report = small_sale(lock="local", fault="kind=crash,hold=3")
    assert report["verdict"] == "corrupt"
    assert "every host shares and that expires" in report["advice"][0]["text"]
    follow_advice(report)


def test_stock_leaked_by_a_crash_is_not_blamed_on_a_stale_write():
    keys = dict(update="decrement-first", fault="kind=crash,hold=1,at=before-write")
    report = small_sale(**keys)
    assert ["crash loses no item" in advice["text"] for advice in report["advice"]] == [True]
    follow_advice(report)
    assert ("ended at 3, but 5 minus 0 orders is 5: besides 1 still in progress, 1 left the stock"
            in cause_of(small_sale(limit="1050ms", **keys)))


def test_a_renewal_that_did_nothing_is_named():
    report = small_sale(lock_script=ROOT / "examples/wrong/renew-wrong-key", work="1500ms",
                        renew="auto")
    assert "told that its 1,000 ms lease was renewed" in cause_of(report)


@pytest.mark.parametrize("expect", ["verdict=corrupt", "oversold>=1"])
def test_a_cure_does_not_keep_an_expect_that_predicts_the_failure(expect):
    report = sale("release-before-commit", engine="virtual", seed=1, expect=expect)
    assert report["exit"] == 0
    assert [exit_code_of(advice["command"]) for advice in report["advice"]] == [0]
