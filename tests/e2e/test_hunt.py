"""flashlock hunt: it finds planted bugs, shrinks them, and blames only what is to blame."""
import json
import pathlib
import shlex

import pytest

from harness import ROOT, SANITIZED, flashlock, on_a_calm_machine, report_of, sale

pytestmark = pytest.mark.cpu
FEW = 300 if SANITIZED else 10000
NEVER_FREES_ANOTHERS = {"update": "atomic", "expect": "foreign_releases=0"}

# Each with options that examples/right passes, so that a find is the bug's own.
PLANTED = {
    "no-owner-check": {"hazards": "pause", **NEVER_FREES_ANOTHERS},
    "zero-is-true-release": {"hazards": "pause", **NEVER_FREES_ANOTHERS},
    "renew-revives": {"hazards": "pause", **NEVER_FREES_ANOTHERS},
    "zero-is-true-acquire": {"hazards": "none"},
    "ttl-too-short": {"hazards": "none"},
    "release-wrong-argument": {"hazards": "none", "expect": "failed_releases=0"},
    "ttl-too-long": {"hazards": "crash"},
    "waiters-extend": {"hazards": "crash"},
    "no-expiry": {"hazards": "crash"},
    "renew-wrong-key": {"hazards": "slow"},
    "renew-drops-expiry": {"hazards": "slow,crash"},
    "renew-adds-up": {"hazards": "slow,crash"},
}


def hunt(*words, **keys):
    return report_of("hunt", *words, **{"seed": 1, **keys})


def replay(report, purpose):
    command = next(advice["command"] for advice in report["advice"] if purpose in advice["text"])
    return report_of(*shlex.split(command)[1:])


def test_every_wrong_example_is_planted():
    assert {path.name for path in (ROOT / "examples/wrong").iterdir()} == set(PLANTED)


@pytest.mark.parametrize("bug", PLANTED)
def test_a_planted_bug_is_found_small_and_is_its_own(bug):
    found = hunt(lock_script=ROOT / "examples/wrong" / bug, **PLANTED[bug])
    assert (found["exit"], found["found"], found["sturdy"]) == (1, True, True)
    assert found["sales_tried"] <= 1024
    assert found["scenario"]["buyers"] <= 3 and len(found["scenario"].get("faults", [])) <= 2
    again = replay(found, "virtual time")
    assert (again["exit"], again["holds"]) == (1, found["holds"])

    right = hunt(lock_script=ROOT / "examples/right", runs=FEW // 3, **PLANTED[bug])
    assert (right["exit"], right["found"], right["verdict"]) == (0, False, None)


@pytest.mark.parametrize("keys", [
    {"lock": "set-lua"}, {"lock": "watchdog"}, {"lock": "redlock"},
    {"lock": "redlock", "hazards": "restart"},
    {"lock_script": ROOT / "examples/wrong/renew-wrong-key", "hazards": "slow"},
    {"lock_script": ROOT / "examples/wrong/waiters-extend", "hazards": "crash", "ttl": "300ms"},
], ids=str)
@on_a_calm_machine
def test_a_find_replays_on_real_servers(keys):
    found = hunt(**keys)
    assert (found["blame"], found["scenario"]["buyers"], found["scenario"]["stock"]) == \
        ("lock", 2, 1)
    real = replay(found, "real Redis")
    assert (real["engine"], real["verdict"]) == ("real", found["verdict"])


@pytest.mark.parametrize("keys", [
    {"update": "work-first"}, {"lock": "set-get-del", **NEVER_FREES_ANOTHERS}], ids=str)
def test_it_finds_a_window_of_one_round_trip_and_says_how_narrow_that_is(keys):
    found = hunt(hazards="slow", runs=100000, **keys)
    assert found["found"] and not found["sturdy"] and not found["scenario"].get("faults")
    assert any("exact timing" in note for note in found["notes"])
    assert replay(found, "virtual time")["totals"] == found["totals"]


@pytest.mark.parametrize("keys", [{"lock": "queue", "update": "fenced"}, {"update": "atomic"},
                                  {"lock": "watchdog", "hazards": "slow,crash"}], ids=str)
def test_it_finds_nothing_in_a_safe_design_and_says_that_is_no_proof(keys):
    done = flashlock("hunt", runs=FEW, **keys)
    assert done.returncode == 0, done.stdout
    assert f"{FEW:,} sales" in done.stdout and "no proof" in done.stdout
    assert not list(pathlib.Path("results").glob("*found*"))


@pytest.mark.parametrize("keys", [{"update": "decrement-first", "hazards": "crash"},
                                  {"update": "release-first"}], ids=str)
def test_it_does_not_blame_the_lock_for_the_update(keys):
    found = hunt(**keys)
    assert (found["verdict"], found["blame"]) == ("corrupt", "update")
    assert f"No lock can prevent this: the {keys['update']} update" in found["steps"][-1]


def test_the_story_says_only_what_the_fault_did_to_this_lock():
    def told(**keys):
        return " ".join(hunt(**keys)["steps"])

    assert " of the lock's servers, a restart" in told(lock="redlock", hazards="restart")
    assert "on the lock's server, a restart" in told(lock="set-lua", hazards="restart")
    assert "renewal" not in told(lock="set-lua", hazards="pause")
    assert "its renewal froze with it" in told(lock="watchdog", hazards="pause")


def test_a_hunt_that_a_script_cut_short_does_not_claim_that_nothing_was_found():
    for name in "acquire.lua", "release.lua":
        pathlib.Path(name).write_text("return redis.call('nonsense')")
    done = flashlock("hunt", lock_script=".")
    assert done.returncode == 3 and done.stdout.startswith("NO ANSWER")
    assert "Hazards tried" not in done.stdout and "acquire.lua:1" in done.stdout


def test_the_result_does_not_depend_on_the_jobs():
    def result(jobs):
        report = hunt(update="work-first", hazards="slow", jobs=jobs, runs=20000)
        return report["sales_tried"], report["scenario"], report["steps"]
    assert result(1) == result(2) == result(7)


def test_without_slow_the_work_stays_the_scenarios_own():
    assert hunt(hazards="pause", work="20ms..30ms")["scenario"]["work"] == "20ms..30ms"
    assert not hunt(hazards="crash", work="20ms..30ms", runs=FEW)["found"]


def test_an_expectation_of_the_whole_stock_is_not_failed_by_shrinking_it():
    assert not hunt(stock=5, buyers=8, hazards="none", expect="orders=5", runs=100)["found"]


def test_a_find_never_replaces_an_earlier_one_and_its_report_shows_again():
    first = flashlock("hunt", lock="watchdog", out="first.json")
    paths = {json.loads(pathlib.Path("first.json").read_text())["saved_as"]}
    paths |= {hunt()["saved_as"] for _ in range(2)}
    assert len(paths) == 3
    assert all(sale(path, engine="virtual")["verdict"] == "corrupt" for path in paths)
    assert first.stdout.startswith(flashlock("report", "first.json").stdout)


def test_a_report_of_nothing_shows_again():
    first = flashlock("hunt", update="atomic", runs=10, out="first.json")
    assert first.stdout.startswith(flashlock("report", "first.json").stdout)


@pytest.mark.parametrize("keys, message", [
    ({"hazards": "pasue"}, "pause"),
    ({"hazards": "renew-error", "lock": "set-del"}, "cannot renew"),
    ({"expect": "oversold.share<=1%"}, "many sales"),
    ({"lock_command": "true"}, "virtual time"),
], ids=str)
def test_what_cannot_be_hunted_is_refused(keys, message):
    done = flashlock("hunt", **keys)
    assert done.returncode == 2 and message in done.stderr
