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
    "renew-after-release": {"hazards": "slow"},
    "release-lands-late": {"hazards": "partition", "depth": 1},
    "recovery-never-expires": {"hazards": "crash"},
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
    assert (found["exit"], found["found"]) == (1, True)
    assert found["sturdy"] == (bug != "renew-after-release")
    assert found["sales_tried"] == found["schedules_tried"]  # so no random sale was needed
    assert found["scenario"]["buyers"] <= 3 and len(found["scenario"].get("faults", [])) <= 2
    again = replay(found, "virtual time")
    assert (again["exit"], again["holds"]) == (1, found["holds"])


@pytest.mark.parametrize("keys", [{"ttl": "30s"}, {"tries": 1, "ttl": "10s"}, {"wait": "50ms"},
                                  {"ttl": "1200ms", "tries": 3}], ids=str)
def test_a_planted_bug_is_found_whatever_the_buyers_patience(keys):
    for bug in list(PLANTED)[::8 if SANITIZED else 1]:
        found = hunt(lock_script=ROOT / "examples/wrong" / bug, **PLANTED[bug], **keys)
        assert found["found"] and replay(found, "virtual time")["exit"] == 1, bug


@pytest.mark.parametrize("keys", {str(keys): keys for keys in PLANTED.values()}.values(), ids=str)
def test_the_right_lock_is_cleared(keys):
    right = hunt(lock_script=ROOT / "examples/right", runs=FEW if SANITIZED else 40000, **keys)
    assert (right["exit"], right["found"], right["verdict"]) == (0, False, None)
    assert right["complete"] or SANITIZED


def test_a_bug_of_two_faults_is_beyond_depth_1():
    report = hunt(lock_script=ROOT / "examples/wrong/recovery-never-expires", depth=1, runs=FEW,
                  hazards="crash")
    assert (report["found"], report["bounds"]["faults"]) == (False, 1)
    assert report["complete"] or SANITIZED


def test_a_token_that_a_failover_repeats_gets_past_the_fence():
    found = hunt(lock_script=ROOT / "tests/locks/counter-token", update="fenced",
                 hazards="failover")
    assert (found["verdict"], found["sales_tried"]) == ("corrupt", found["schedules_tried"])


def test_a_buyer_comes_after_the_lease_has_ended():
    found = hunt(like="redsync", hazards="slow,pause", tries=1)
    assert found["verdict"] == "corrupt" and found["scenario"]["arrival"][0] == "0ms"


def test_deadlines_that_a_script_keeps_by_time_leave_the_search_incomplete():
    report = hunt(lock_script=ROOT / "tests/locks/clock-lease", hazards="none", buyers=2, runs=FEW)
    assert (report["found"], report["complete"]) == (False, False)
    assert report["schedules_tried"] < FEW and any("TIME" in note for note in report["notes"])
    assert hunt(lock_script=ROOT / "tests/locks/clock-lease", hazards="slow")["found"]


@pytest.mark.parametrize("acquire", [
    "if redis.call('SETNX', KEYS[1], ARGV[1]) == 0 then return 0 end\n"
    "return redis.call('EXPIREAT', KEYS[1], redis.call('TIME')[1] + 1)",
    "if math.random() < 0.02 then redis.call('DEL', KEYS[1]) end\n"
    "return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])",
], ids=["ends-with-the-second", "random"])
def test_the_search_does_not_clear_a_script_that_uses_time_or_chance(acquire, tmp_path):
    (tmp_path / "acquire.lua").write_text(acquire)
    (tmp_path / "release.lua").write_text((ROOT / "examples/right/release.lua").read_text())
    report = hunt(lock_script=tmp_path, hazards="none", work="0ms..200ms", stock=2, buyers=3)
    assert (report["verdict"], report["complete"]) == ("corrupt", False)


def test_a_schedule_gives_the_order_of_steps_and_fits_only_its_own_sale():
    keys = dict(engine="virtual", lock="set-lua", stock=1, buyers=2, work="1ms")
    second_first = "1:arrive 2:arrive 2:lock 1:lock"
    assert sale(schedule=second_first, **keys)["holds"][0]["buyer"] == 2
    assert sale(schedule="1:arrive 2:arrive 1:lock 2:lock", **keys)["holds"][0]["buyer"] == 1
    for schedule in "1:arrive 1:stock", "1:arrive@1s 1:lock@5ms", "1:arrive@soon", "@":
        done = flashlock("run", schedule=schedule, **keys)
        assert done.returncode == 3 and "cannot happen" in done.stdout + done.stderr


def test_buyers_come_at_the_listed_times_and_the_rest_with_the_last():
    holds = sale(engine="virtual", stock=3, buyers=3, work="1ms", arrival="0ms,2s")["holds"]
    assert [hold["requested_ms"] for hold in holds] == [0, 2000, 2000]
    assert flashlock("run", arrival="2s,1s").returncode == 2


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


@pytest.mark.parametrize("keys", [{"lock": "queue", "update": "fenced"}, {"update": "atomic"}],
                         ids=str)
def test_a_search_that_runs_out_says_so(keys):
    done = flashlock("hunt", runs=FEW, **keys)
    assert done.returncode == 0, done.stdout
    assert f"only {FEW:,} schedules" in done.stdout and "ran out of runs" in done.stdout
    assert not list(pathlib.Path("results").glob("*found*"))


def test_a_complete_search_says_what_it_covered_and_leaves_the_rest_to_random_sales():
    done = flashlock("hunt", hazards="crash", depth=1, buyers=2, runs=1000, out="hunt.json")
    report = json.loads(pathlib.Path("hunt.json").read_text())
    assert (report["complete"], report["sales_tried"]) == (True, 1000)
    assert f"all {report['schedules_tried']} schedules of 2 buyers and 1 fault" in done.stdout
    assert f"{1000 - report['schedules_tried']} random sales" in done.stdout


@pytest.mark.parametrize("keys", [{"update": "decrement-first", "hazards": "crash"},
                                  {"update": "release-first"}], ids=str)
def test_it_does_not_blame_the_lock_for_the_update(keys):
    found = hunt(**keys)
    assert (found["verdict"], found["blame"]) == ("corrupt", "update")
    assert f"No lock can prevent this: the {keys['update']} update" in found["steps"][-1]
    assert max(advice["command"].count("--update") for advice in found["advice"]) == 1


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
        report = hunt(lock="redlock", nodes=3, hazards="evict", depth=1, jobs=jobs)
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


@pytest.mark.parametrize("lesson", ["paid-twice", "dedupe-races", "double-restock"])
def test_a_sale_about_repeats_is_hunted_with_repeats(lesson):
    report = report_of("hunt", lesson, runs=3000, seed=1)
    assert report["verdict"] == "corrupt" and "came twice" in report["cause"]
    assert "repeat" not in report_of("hunt", lesson, runs=1, hazards="pause")["hazards"]


def test_a_report_of_nothing_shows_again():
    first = flashlock("hunt", update="atomic", runs=10, out="first.json")
    assert first.stdout.startswith(flashlock("report", "first.json").stdout)


@pytest.mark.parametrize("keys, message", [
    ({"hazards": "pasue"}, "pause"),
    ({"depth": 7}, "--depth"),
    ({"hazards": "renew-error", "lock": "set-del"}, "cannot renew"),
    ({"expect": "oversold.share<=1%"}, "many sales"),
    ({"lock_command": "true"}, "virtual time"),
], ids=str)
def test_what_cannot_be_hunted_is_refused(keys, message):
    done = flashlock("hunt", **keys)
    assert done.returncode == 2 and message in done.stderr
