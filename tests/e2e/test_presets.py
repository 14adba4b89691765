"""Each preset behaves as its library does, in every command."""
import json
import shlex

import pytest

from harness import ROOT, flashlock, report_of, sale

pytestmark = pytest.mark.cpu

NO_TTL = ["redis-py", "laravel"]
CRASH = {"stock": 3, "buyers": 4, "work": "10ms", "fault": "kind=crash,hold=1"}
SLOW = {"stock": 2, "buyers": 2, "ttl": "1s", "work": "2s"}


def virtual(*words, **keys):
    return sale(*words, engine="virtual", seed=1, **keys)


def trips(**keys):
    return virtual(**keys)["totals"]["lock_round_trips"]


@pytest.mark.parametrize("engine", ["virtual", "real"])
@pytest.mark.parametrize("keys", [
    {"like": "redis-py"}, {"like": "laravel", "update": "fenced"},
    {"lock": "set-del", "ttl": "none"}, {"lock": "set-get-del", "ttl": "none"}], ids=str)
def test_with_no_ttl_a_crash_stops_the_sale_for_good(keys, engine):
    report = sale(engine=engine, **keys, **CRASH)
    assert (report["verdict"], report["scenario"]["ttl"]) == ("stuck", "none")
    assert report["holds"][0]["lease_end_ms"] is None


@pytest.mark.parametrize("keys", [{"like": "laravel"}, {"ttl": "none"}], ids=str)
def test_with_no_ttl_slow_work_is_safe_and_the_advice_cures_a_crash(keys):
    assert virtual(**keys, stock=2, buyers=3, work="1h")["verdict"] == "safe"
    cure = shlex.split(virtual(**keys, **CRASH)["advice"][0]["command"])
    assert report_of(*cure[1:])["verdict"] == "safe"


@pytest.mark.parametrize("runs", [1, 3])
@pytest.mark.parametrize("like, words", [("redis-py", "ttl none"), ("spring", "local_lock")])
def test_the_heading_names_what_the_preset_changed(like, words, runs):
    done = flashlock("run", like=like, engine="virtual", runs=runs, out="-")
    assert words in " ".join(done.stderr.split("Repeat")[0].split())


@pytest.mark.parametrize("keys", [{"lock": "queue"}, {"lock_script": ROOT / "examples/right"}],
                         ids=["queue", "own"])
def test_a_lock_that_needs_a_ttl_gets_the_default_and_refuses_none(keys):
    report = virtual(like="redis-py", **keys, **CRASH)
    assert (report["verdict"], report["scenario"]["ttl"]) == ("safe", "1s")
    refused = flashlock("run", ttl="none", **keys)
    assert refused.returncode == 2 and "needs a TTL" in refused.stderr


@pytest.mark.parametrize("fault", ["kind=clock-jump,hold=1,by=1s", "kind=renew-error,hold=1"])
def test_a_fault_of_the_lease_asks_for_a_ttl(fault):
    refused = flashlock("run", like="redis-py", fault=fault)
    assert refused.returncode == 2 and "--ttl" in refused.stderr


@pytest.mark.parametrize("like", NO_TTL)
def test_compare_and_hunt_know_that_there_is_no_ttl(like):
    rows = report_of("compare", like=like, update="read-write", runs=3)["rows"]
    verdicts = {row["scenario"]: row.get("verdict") for row in rows}
    assert [verdicts[hazard] for hazard in ("slow", "pause", "crash", "release-error")] == [
        "safe", "safe", "stuck", "stuck"]
    assert flashlock("hunt", like=like, hazards="slow,pause", runs=300, out="-").returncode == 0
    found = report_of("hunt", like=like, hazards="crash", runs=300)
    assert (found["verdict"], found["scenario"]["ttl"]) == ("stuck", "none")


def test_tune_finds_the_ttl_that_such_a_preset_should_be_given():
    keys = {"like": "redis-py", "work": "10ms..700ms", "stock": 5, "buyers": 6, "runs": 20}
    bare, given = report_of("tune", seed=1, **keys), report_of("tune", seed=1, ttl="1s", **keys)
    assert bare["exit"] == 0 and 690 < bare["ttl_ms"] == given["ttl_ms"]
    assert set(given["marks"].values()) - set(bare["marks"].values()) == {1000}


def test_laravel_takes_whole_seconds():
    assert any("whole seconds" in note for note in virtual(like="laravel", ttl="1500ms")["notes"])


@pytest.mark.parametrize("keys, overlap", [
    ({"hosts": 1}, False), ({"hosts": 2}, True), ({"hosts": 1, "local_lock": "false"}, True)])
def test_spring_keeps_the_buyers_of_one_host_apart(keys, overlap):
    report = virtual(like="spring", **SLOW, **keys)
    assert report["verdict"] == ("corrupt" if overlap else "at-risk")
    assert bool(report["totals"]["overlaps"]) == overlap


def test_a_local_lock_does_not_guard_a_write_after_the_release():
    report = virtual(like="spring", hosts=1, update="release-first", work="1ms")
    assert report["verdict"] == "corrupt"


@pytest.mark.parametrize("engine", ["virtual", "real"])
@pytest.mark.parametrize("fault", ["crash", "release-error"])
def test_a_local_lock_is_not_left_behind(fault, engine):
    report = sale(like="spring", engine=engine, hosts=1, ttl="300ms", stock=3, buyers=5, work="1ms",
                  fault=f"kind={fault},hold=1")
    assert report["totals"]["orders"] == 3 and report["verdict"] != "stuck"


@pytest.mark.parametrize("keys, verdict", [
    ({}, "stuck"), ({"arrival": "1/m"}, "stuck"), ({"wait": "5s"}, "stuck"),
    ({"local_lock": "false"}, "safe"), ({"hosts": 6}, "inconclusive")], ids=str)
def test_a_forgotten_release_jams_its_host_for_good(keys, verdict):
    assert virtual(like="spring", ttl="1s", stock=6, buyers=6, work="1ms",
                   fault="kind=forgotten-release,hold=1", **keys)["verdict"] == verdict


def test_a_forgotten_local_lock_does_not_hide_the_jam_on_redis():
    assert virtual(like="redis-py", local_lock="true", hosts=3, stock=3, buyers=3, work="1ms",
                   limit="1m", fault="kind=forgotten-release,hold=1")["verdict"] == "stuck"


@pytest.mark.parametrize("like, cause", [
    ("spring", "its host's mutex"), ("redisson", "renewal goes on"), ("redis-py", "not expire")])
def test_a_forgotten_release_has_its_cause_and_a_cure(like, cause):
    report = virtual(like=like, stock=3, buyers=4, fault="kind=forgotten-release,hold=1")
    assert cause in report["cause"]
    assert report_of(*shlex.split(report["advice"][0]["command"])[1:])["verdict"] == "safe"


@pytest.mark.parametrize("keys", [{"tries": 1}, {"wait": "50ms"}], ids=str)
def test_a_buyer_gives_up_on_a_local_lock_without_asking_redis(keys):
    totals = virtual(like="spring", hosts=1, buyers=5, work="1s", **keys)["totals"]
    assert (totals["orders"], totals["gave_up"], totals["lock_round_trips"]) == (1, 4, 2)


def test_redisson_wakes_one_waiter_on_each_host():
    assert 4500 <= trips(like="redisson", work="20ms", stock=500, buyers=1000) <= 5500
    assert trips(like="redisson", work="20ms", stock=100, buyers=100, hosts=100) > 100 * 99 / 2


@pytest.mark.parametrize("fault, version", [
    ("renew-error", "3.44"), ("disconnect,for=1s", "3.44"), ("failover", "3.17"), ("crash", None)])
def test_redisson_names_its_version_where_that_changes_the_answer(fault, version):
    notes = " ".join(virtual(like="redisson", fault=f"kind={fault},hold=1")["notes"])
    assert version in notes if version else "Redisson" not in notes


@pytest.mark.parametrize("style, releases", [("standard", 0), ("redsync", 5), ("node-redlock", 1)])
def test_each_redlock_releases_after_the_attempts_that_its_library_does(style, releases):
    assert trips(lock="redlock", nodes=1, redlock_style=style, buyers=2, work="500ms",
                 tries=5) == 2 + 5 + releases


@pytest.mark.parametrize("like, verdict", [("redsync", "safe"), ("node-redlock", "corrupt")])
def test_node_redlock_takes_a_grant_that_comes_too_late(like, verdict):
    assert virtual(like=like, ttl="1s", command_timeout="none", stock=2, buyers=2, work="600ms",
                   fault="kind=late-reply,hold=1,by=1500ms")["verdict"] == verdict


def test_redsync_waits_for_a_reply_a_twentieth_of_its_ttl():
    assert virtual(like="redsync", ttl="2s")["scenario"]["command_timeout"] == "100ms"


@pytest.mark.parametrize("like, lock", [("spring", "set-lua"), ("redsync", "redlock")])
def test_a_scenario_saved_before_a_key_existed_gets_none_from_its_preset(like, lock, tmp_path):
    saved = json.loads((ROOT / "tests/released/format-1/run-redis-py.json").read_text())["scenario"]
    (tmp_path / "saved.json").write_text(json.dumps({**saved, "like": like, "lock": lock}))
    now = virtual(tmp_path / "saved.json")["scenario"]
    assert now["ttl"] == saved["ttl"]
    assert (now["local_lock"], now["redlock_style"]) == (False, "standard")


def test_a_lease_below_the_round_trip_ends_and_is_not_safe():
    report = sale(engine="virtual", lock="queue", stock=5, buyers=4, arrival="100/s", work="10ms",
                  ttl="10ms", rtt="100ms", seed=6)
    assert report["verdict"] != "safe"


def test_a_lock_that_nobody_ever_gets_ends_with_no_answer():
    report = virtual(ttl="10ms", limit="1000h", fault="kind=lost-reply,chance=100%")
    assert (report["exit"], report["verdict"]) == (3, "inconclusive")
    assert "nobody got the lock" in report["cut_short"]
