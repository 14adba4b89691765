"""The account of a sale: its steps, its spans, and the step of each finding."""
import json

import pytest

from harness import ROOT, flashlock, report_of, sale

pytestmark = pytest.mark.cpu
SCENARIOS = sorted(path.stem for path in (ROOT / "scenarios").glob("*.json")
                   if not any(word in path.read_text() for word in ('"postgres-', '"zookeeper"')))
SAVED = [path for path in sorted((ROOT / "tests/released").glob("*/*.json"))
         if "holds" in json.loads(path.read_text())]

# The kinds of step that each kind of finding may be about.
ABOUT = {
    "overrun": {"expiry", "loss"}, "lock-lost": {"admit", "fault", "release", "loss", "expiry",
                                                 "renewal"},
    "foreign-release": {"release"}, "release-error": {"release"}, "overlap": {"read"},
    "duplicate": {"finish"}, "oversold": {"finish"}, "rejected": {"finish"},
    "cancelled": {"cancel"}, "stuck": {"fault", "leave", "release"},
    "stall": {"fault", "leave", "release"}, "drift": {"end"}, "gave-up": {"gave-up", "end"},
    "deadlock": {"deadlock"}, "repeat-order": {"finish"}, "double-return": {"return"},
}


def virtual(*scenario, **keys):
    return sale(*scenario, **{"engine": "virtual", "seed": 1, **keys})


def told(steps):
    return " ".join(step["text"] for step in steps)


def check_account(report, steps):
    assert (steps[0]["kind"], steps[-1]["kind"]) == ("start", "end")
    times = [step["at_ms"] for step in steps]
    assert times == sorted(times)
    if not any("key" in step for step in steps):  # A state is that of one key.
        assert steps[-1]["state"]["orders"] == report["totals"]["orders"]
    assert all(hold["spans"] for hold in report["holds"])
    for finding in report["findings"]:
        step = steps[finding["step"]]
        assert step["kind"] in ABOUT[finding["kind"]], (finding, step)
        assert not finding["holds"] or {step["hold"], step.get("other")} & set(finding["holds"])
    overlaps = [step["hold"] for step in steps if step["kind"] == "read" and
                step["state"].get("working", [step["hold"]])[0] != step["hold"] and
                "nothing to sell" not in step["text"]]
    if not report["holds_omitted"]:
        assert sorted(overlaps) == [hold["n"] for hold in report["holds"] if hold["overlapped"]]


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_finding_of_a_lesson_has_its_own_step(name):
    report = virtual(name)
    check_account(report, report["steps"])


def test_the_holds_that_findings_name_have_steps_beyond_the_cap():
    report = virtual(stock=10100, buyers=4, purchases=3000, work="1ms", ttl="100ms",
                     fault="kind=pause,hold=10050,for=120ms")
    check_account(report, report["steps"])
    gap = next(step for step in report["steps"] if step["kind"] == "gap")
    assert "leaves out 49 holds" in gap["text"] and gap["state"]["orders"] == 10049


@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_a_report_saved_without_steps_gets_them(path, tmp_path):
    done = flashlock("report", path, out=tmp_path / "again.json")
    report = json.loads((tmp_path / "again.json").read_text())
    check_account(report, report.get("events") or report["steps"])
    assert "holding" in done.stdout or "no lock" in done.stdout


@pytest.mark.parametrize("name, point", [
    ("fencing", "it has token 1, but the store has seen"),
    ("no-expiry", "is refused: hold 2 has gone, but the lock is still its own"),
    ("check-then-pause", "asks whether the lock is still its own, and is told yes. Hold 1 freezes"),
    ("compensation-fails", "so it overwrites the 2 writes made since"),
    ("no-lock", "sells an item that does not exist"),
])
def test_a_lesson_makes_its_point(name, point):
    report = virtual(name)
    assert point in told(report["steps"])
    for hold in report["holds"]:
        del hold["item"]
    assert "item -" not in json.dumps(report)


def test_tokens_are_kept_as_given_and_told_from_1():
    holds = virtual("fencing")["holds"]
    assert [hold["token_rank"] for hold in holds] == [hold["n"] for hold in holds]
    assert holds[0]["token"] > 10**12
    assert virtual("no-expiry")["holds"][0]["token"] is None


@pytest.mark.parametrize("is_saved", [False, True])
def test_events_of_one_moment_keep_the_checker_s_order(is_saved, tmp_path):
    saved = ROOT / "tests/released/format-1/run-one-moment.json"
    flashlock("report", saved, out=tmp_path / "r.json")
    report = json.loads((tmp_path / "r.json").read_text()) if is_saved else \
        virtual(lock="none", work="0ms", store="memory", stock=3, buyers=3)
    assert [step["tone"] for step in report["steps"][2:4]] == ["warning"] * 2
    stock = 3
    for step in report["steps"]:
        assert step["kind"] != "read" or f"a stock of {stock}" in step["text"]
        stock = step["state"]["stock"]


def test_an_acquire_that_says_yes_to_all_takes_nobody_s_lock():
    found = report_of("hunt", lock_script=ROOT / "examples/wrong/zero-is-true-acquire",
                      hazards="crash", seed=1)
    assert "yes, but hold 1 still has the lock" in " ".join(found["steps"])
    assert found["totals"]["foreign_releases"] == 0
    assert all(step["state"].get("holders", [1]) == [1] for step in found["events"])


@pytest.mark.parametrize("faults, work, cause", [
    (["renew-error,hold=1", "pause,hold=1,for=1ms"], "2s", "Hold 1's renewal stopped"),
    (["renew-error,hold=1", "pause,hold=1,for=2s"], "10ms", "Hold 1 was paused for 2,000 ms"),
    (["disconnect,hold=1,for=3s", "pause,hold=1,for=1ms"], "2s", "A disconnect cut hold 1 off"),
], ids=str)
def test_a_fault_too_short_to_cost_the_lease_is_not_blamed(faults, work, cause):
    options = [word for fault in faults for word in ("--fault", f"kind={fault}")]
    report = virtual(*options, lock="watchdog", stock=1, buyers=2, work=work)
    assert report["cause"].startswith(cause)


@pytest.mark.parametrize("keys, cause", [
    (dict(lock="watchdog", work="3s", fault="kind=late-reply,hold=1,by=700ms"),
     "Hold 1 got the reply to its acquire 700 ms late, so it did not renew its 1,000 ms lease"),
    (dict(work="600ms", fault="kind=pause,hold=1,for=500ms"),
     "Hold 1 worked 600 ms and was paused for 500 ms on a 1,000 ms lease"),
    (dict(work="600ms", fault="kind=late-reply,hold=1,by=700ms"),
     "Hold 1 worked 600 ms and got the reply to its acquire 700 ms late"),
    (dict(lock="setnx-expire", work="3s", stock=3, buyers=4,
          fault=["kind=forgotten-release,hold=1", "kind=lost-reply,hold=2"]),
     "Hold 2 never got the reply to its acquire"),
    (dict(lock="set-lua", buyers=1, work="1ms", fault="kind=crash,hold=1"),
     "Hold 1 crashed at 0.4 ms, but no buyer asked for the lock after that"),
], ids=["late renewal", "pause and work", "late reply and work", "who jammed it", "nobody came"])
def test_the_cause_is_the_whole_cause(keys, cause):
    assert virtual(**{"stock": 1, "buyers": 2, **keys})["cause"].startswith(cause)


def test_a_lock_that_a_release_leaves_entered_is_a_stall():
    report = virtual(like="redisson", stock=5, buyers=5, work="50ms",
                     fault="kind=lost-reply,hold=1")
    assert report["timing"]["stall_ms"]["max"] == pytest.approx(30000, abs=100)
    assert "entered the lock twice, but released it only once" in report["cause"]


def test_a_stall_that_no_grant_ends_counts_too():
    keys = {"stock": 2, "buyers": 2, "work": "10ms", "fault": "kind=crash,hold=1"}
    for giving_up in ({"wait": "5s"}, {"tries": 2}):
        assert virtual(ttl="30s", **giving_up, **keys)["timing"]["stall_ms"]["max"] == \
            pytest.approx(30000, abs=1)
    stuck = virtual(lock="setnx", **keys)
    assert stuck["timing"]["stall_ms"]["max"] == \
        pytest.approx(stuck["totals"]["duration_ms"], abs=5)


def test_a_mutex_stays_with_its_dead_holder():
    report = virtual(lock="local", hosts=1, stock=2, buyers=2, fault="kind=crash,hold=1")
    assert (report["verdict"], report["steps"][-1]["state"]["holders"]) == ("stuck", [1])
