"""--lock-script: the user's own Lua, in both engines."""
import json
import re
import shutil

import pytest

from harness import ROOT, SANITIZED, UserRedis, flashlock, on_a_calm_machine, report_of, sale

pytestmark = pytest.mark.asleep
RIGHT, WRONG = ROOT / "examples/right", ROOT / "examples/wrong"
SMALL = {"stock": 3, "buyers": 4, "work": "10ms", "ttl": "300ms"}
PAUSE = "kind=pause,hold=1,at=before-write,for=600ms"
both_engines = pytest.mark.parametrize("engine", ["virtual", "real"])


@pytest.fixture
def lock(tmp_path):
    """Makes a lock of the right one's acquire and release, and of the scripts given."""
    def make(**scripts):
        for name in "acquire", "release":
            shutil.copy(RIGHT / f"{name}.lua", tmp_path)
        for name, text in scripts.items():
            (tmp_path / f"{name}.lua").write_bytes(text.encode())
        return tmp_path
    return make


@both_engines
@on_a_calm_machine
def test_the_right_lock_renews_by_default_and_a_pause_still_breaks_it(engine):
    slow = {**SMALL, "work": "500ms,10ms,10ms", "engine": engine, "lock_script": RIGHT}
    report = sale(**slow)
    assert (report["verdict"], report["scenario"]["lock"]) == ("safe", "own")
    assert sale(renew="off", **slow)["verdict"] == "corrupt"
    assert sale(fault=PAUSE, **slow)["verdict"] == "corrupt"


@both_engines
@on_a_calm_machine
def test_a_release_is_foreign_only_if_it_freed_the_lock(engine, lock):
    keys = {**SMALL, "stock": 2, "buyers": 2, "ttl": "400ms", "work": "600ms,380ms"}
    assert sale(engine=engine, lock_script=WRONG / "no-owner-check",
                **keys)["holds"][0]["release"] == "foreign"
    assert sale(engine=engine, lock_script=lock(release="return 1"),
                **keys)["holds"][0]["release"] == "lost"


@both_engines
@pytest.mark.parametrize("patience", [{}, {"tries": 1}], ids=str)
def test_a_lock_that_never_grants_is_stuck(engine, patience, lock):
    report = sale(engine=engine, lock_script=lock(acquire="return 0"),
                  **{**SMALL, "ttl": "50ms"}, **patience)
    assert (report["verdict"], report["exit"], report["holds"]) == ("stuck", 1, [])


@both_engines
@on_a_calm_machine
def test_a_release_that_frees_nothing_is_slow_and_with_no_expiry_stuck(engine, lock):
    slow = sale(engine=engine, lock_script=lock(release="return 1"), **SMALL)
    assert (slow["verdict"], slow["totals"]["orders"]) == ("at-risk", 3)
    assert slow["totals"]["overruns"] == 0 and "release freed nothing" in slow["cause"]
    assert slow["totals"]["last_order_ms"] > 600
    jammed = lock(release="return 1", acquire=(WRONG / "no-expiry/acquire.lua").read_text())
    assert sale(engine=engine, lock_script=jammed, **SMALL)["verdict"] == "stuck"


@both_engines
def test_a_lock_that_refuses_a_buyer_for_good_is_stuck_though_others_can_have_it(engine, lock):
    picky = lock(acquire="return ARGV[1] ~= 'buyer-2.1' and "
                         "redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])")
    assert sale(engine=engine, lock_script=picky, **{**SMALL, "stock": 9})["verdict"] == "stuck"


def test_a_buyer_who_sleeps_long_between_attempts_is_not_stuck():
    assert sale(engine="virtual", lock_script=RIGHT, retry="1m", **SMALL)["verdict"] == "safe"


def test_the_probe_neither_keeps_a_lease_alive_nor_turns_a_buyer_away():
    gone = sale(engine="virtual", lock_script=WRONG / "waiters-extend", tries=3,
                fault="kind=crash,hold=1", **SMALL)
    assert gone["verdict"] == "safe"
    sparse = {"engine": "virtual", "stock": 3000, "buyers": 3000, "arrival": "0.5/s", "tries": 1,
              "work": "1ms", "ttl": "100ms", "rtt": "5ms", "seed": 1}
    assert sale(lock_script=RIGHT, **sparse)["totals"]["gave_up"] == \
        sale(lock="set-lua", **sparse)["totals"]["gave_up"]


@both_engines
def test_a_ttl_in_the_wrong_unit_is_not_put_down_to_the_machine(engine):
    report = sale(engine=engine, lock_script=WRONG / "ttl-too-short",
                  **{**SMALL, "work": "300ms", "ttl": "2s"})
    assert report["verdict"] == "corrupt"
    # A lease of 2 ms may be nearly over when a busy buyer hears of its grant.
    assert re.search("ms lease( had run out)?, although the TTL is 2,000 ms", report["cause"])
    assert report["holds"][0]["lease_end_ms"] - report["holds"][0]["acquired_ms"] < 3


@both_engines
def test_an_error_names_its_script_and_line(engine, lock):
    for script in "acquire", "release":
        done = flashlock("run", engine=engine, out="-", **SMALL,
                         lock_script=lock(**{script: "-- one\r\n\r\nreturn redis.call('NOPE')"}))
        assert done.returncode == 3 and f"{script}.lua:3" in done.stderr


def test_an_endless_script_is_stopped(lock):
    done = flashlock("hunt", lock_script=lock(acquire="while true do end"), out="-")
    assert done.returncode == 3 and "acquire.lua" in done.stderr


def test_files_as_people_save_them_read_alike(lock):
    text = "\ufeff" + (RIGHT / "acquire.lua").read_text().replace("\n", "\r\n")
    assert sale(lock_script=lock(acquire=text), **SMALL)["totals"]["orders"] == 3


@pytest.mark.parametrize("scripts, keys, message", [
    ({"release": "\n\nif then"}, {}, "release.lua:3:"),
    ({"acquire": " \n"}, {}, "acquire.lua: it is empty"),
    ({"Renew": "return 1"}, {}, "name it renew.lua"),
    ({}, {"update": "fenced"}, "no fencing token"),
    ({"acquire": "return redis.call('SETNX', KEYS[1], ARGV[1])"}, {"update": "fenced"}, "no fenc"),
    ({}, {"on_lost_lock": "abort"}, "renew.lua"),
    ({}, {"lock": "queue"}, "keep one"),
    ({}, {"lock_command": "true"}, "keep one"),
], ids=str)
def test_what_cannot_work_is_refused_before_the_start(scripts, keys, message, lock):
    done = flashlock("run", lock_script=lock(**scripts), **keys)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_a_missing_script_is_refused(lock):
    folder = lock()
    (folder / "release.lua").unlink()
    done = flashlock("run", lock_script=folder)
    assert done.returncode == 2 and "release.lua" in done.stderr


def test_a_saved_scenario_never_replays_on_another_lock(tmp_path):
    saved = tmp_path / "sale.json"
    saved.write_text(json.dumps(sale(engine="virtual", lock_script=RIGHT, **SMALL)["scenario"]))
    for command in "run", "compare", "tune", "hunt":
        done = flashlock(command, saved)
        assert done.returncode == 2 and "--lock-script" in done.stderr
    saved.write_text(json.dumps({"lock_command": "true"}))
    assert flashlock("run", saved).returncode == 2


@both_engines
@on_a_calm_machine
def test_a_rising_number_fences_and_derived_keys_leave_the_server(engine, lock):
    fencing = lock(acquire="""
        if not redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return 0 end
        redis.call('SET', 'last:' .. KEYS[1], ARGV[1])
        return redis.call('INCR', KEYS[1] .. ':fence')""")
    with UserRedis() as server:
        server.client.set("theirs", 1)
        report = sale(engine=engine, redis=server.url, lock_script=fencing, update="fenced",
                      fault=PAUSE, **SMALL)
        assert (report["verdict"], report["totals"]["rejected_writes"]) == ("safe", 1)
        assert server.client.keys() == [b"theirs"]


def test_abort_asks_renew_lua():
    report = sale(engine="virtual", lock_script=RIGHT, on_lost_lock="abort", renew="off",
                  **{**SMALL, "work": "500ms,10ms,10ms,10ms"})
    assert (report["verdict"], report["totals"]["rejected_writes"]) == ("safe", 1)


def test_the_grid_shows_it_alone_and_it_fares_as_the_same_lock_of_ours():
    def verdicts(**keys):
        rows = report_of("compare", runs=5, seed=1, update="read-write", **keys)["rows"]
        return [(row["scenario"], row["verdicts"]) for row in rows]
    assert verdicts(lock_script=RIGHT) == verdicts(lock="set-lua", renew="auto")
    rows = report_of("compare", lock_script=RIGHT, vary="lock=own,set-lua", runs=2,
                     **{**SMALL, "work": "500ms"})["rows"]
    assert [row["verdict"] for row in rows] == ["safe", "corrupt"]


@pytest.mark.skipif(SANITIZED, reason="it takes a minute there")
def test_tune_takes_it(lock):
    keys = {"stock": 3, "buyers": 4, "work": "0ms..200ms", "seed": 1}
    assert report_of("tune", lock_script=lock(), **keys)["ttl_ms"] == \
        pytest.approx(report_of("tune", **keys)["ttl_ms"], rel=0.05)
