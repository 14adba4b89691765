"""audit, on captures whose right answer is known."""
import gzip
import json
import pathlib
import random
import shlex

import pytest

from captures import A, B, C, OVERSELL, SECRET, Capture, troubles
from harness import flashlock, report_of

pytestmark = pytest.mark.cpu
X, Y, Z = "owner-xxxxxxxx", "owner-yyyyyyyy", "owner-zzzzzzzz"
POOL = [f"10.0.0.1:{port}" for port in (5001, 5002, 5003)]


def findings(report):
    return [(finding["kind"], finding["lines"]) for finding in report["findings"]]


def test_the_known_answer():
    report = report_of("audit", OVERSELL)
    assert (report["verdict"], report["exit"]) == ("at-risk", 1)
    assert troubles(report) == {"holds": 2, "overruns": 1}
    assert findings(report) == [("overrun", [3, 7, 10])]
    assert report["findings"][0]["clients"] == [A, B]
    lock, = report["locks"]
    assert (lock["name"], lock["ttl_ms"], lock["longest_overrun_ms"]) == ("lock:*", 500, 200.4)
    assert lock["timing"]["hold_ms"]["max"] == 700.4 and lock["timing"]["wait_ms"]["max"] == 500

    report = report_of("audit", OVERSELL, stock_key="stock:*")
    assert (report["verdict"], report["totals"]["lost_updates"]) == ("corrupt", 1)
    assert ("lost-update", [9, 12]) in findings(report)
    assert "hold 1 read 2 at line 4" in report["cause"]
    assert "hold 2 read 2 at line 8" in report["cause"]
    assert [hold["outcome"] for hold in report["holds"]] == ["item 2", "item 2"]


def test_a_saved_report_shows_the_same_and_its_advice_runs():
    first = flashlock("audit", OVERSELL, stock_key="stock:*", out="report.json")
    assert flashlock("report", "report.json").stdout + "Wrote report.json\n" == first.stdout
    advice = json.loads(pathlib.Path("report.json").read_text())["advice"]
    assert [item["command"].split()[1] for item in advice] == ["tune", "hunt", "compare"]
    for item in advice:
        assert flashlock(*shlex.split(item["command"])[1:], runs=20).returncode != 2


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-16"),
    lambda text: gzip.compress(text.encode()),
    lambda text: gzip.compress(text.encode())[:-8],
    lambda text: text.replace("OK", "user@host:~$ redis-cli MONITOR").encode() + b"^C\n$ ",
    lambda text: text.replace(A, "[fe80::1]:4001").replace(B, "unix:/run/redis.sock").encode(),
    lambda text: text.replace("aaaa", r"\x00\xff\"\\ \n").replace("[0 ", "[12 ").encode(),
    lambda text: text.replace("\n1", "\n+1").lower().encode(),
    lambda text: text.replace("card=", "x" * (3 << 20)).encode(),
    lambda text: text.encode() + b'1700000001.900000 [0 10.0.0.3:4003] "SET" "stock:42" "1',
])
def test_captures_as_people_save_them_read_alike(change):
    pathlib.Path("capture").write_bytes(change(OVERSELL.read_text()))
    report = report_of("audit", "capture", stock_key="stock:*")
    assert troubles(report) == {"holds": 2, "overruns": 1, "lost_updates": 1}
    assert ("lost-update", [9, 12]) in findings(report)


def test_a_capture_cut_anywhere_accuses_no_healthy_hold():
    capture = Capture().take(0, A, X).release(10, A, X).take(20, B, Y).release(30, B, Y)
    text = pathlib.Path(capture.save()).read_text()
    for end in range(len(text) - 170, len(text), 9):
        assert report_of("audit", "-", stdin=text[:end])["findings"] == []


def test_the_same_name_in_another_database_is_another_lock():
    capture = Capture().take(0, A, X).add(1, B, f"SET lock:1 {Y} NX PX 500", db=1)
    capture.release(10, A, X).add(20, B, f"EVALSHA release 1 lock:1 {Y}", "get lock:1",
                                  "del lock:1", db=1)
    report = capture.audit()
    assert troubles(report) == {"holds": 2} and report["locks"][0]["keys"] == 2


@pytest.mark.parametrize("gap", ["OK", "Error: Server closed the connection", "1700000000.1 [0"])
def test_a_hold_across_a_gap_is_uncertain(gap):
    capture = Capture().take(0, A, X).release(10, A, X).take(20, B, Y)
    capture.lines.append(gap)
    report = capture.take(2000, A, Z).release(2010, A, Z).audit()
    assert troubles(report) == {"holds": 2, "uncertain": 1}
    assert report["unreadable_lines"] == (gap != "OK")
    assert gap == "OK" or "line 8" in report["notes"][0]


def test_a_hold_from_before_the_capture_is_uncertain_and_its_waiter_is_no_holder():
    capture = Capture(start=0).take(1, B, Y).take(101, B, Y).release(150, A, X)
    report = capture.take(201, B, Y).release(250, B, Y).audit()
    assert troubles(report) == {"holds": 1, "uncertain": 1}
    assert (report["timing"]["hold_ms"]["max"], report["timing"]["wait_ms"]["max"]) == (49, 200)


@pytest.mark.parametrize("poll", [499.9, 500.4, 500.6, 501.2])
@pytest.mark.parametrize("winner", [Y, Z])
def test_what_an_owner_does_next_settles_a_poll_that_ties_with_an_expiry(poll, winner):
    capture = Capture().take(0, A, X).take(poll, B, Y).take(510, C, Z)
    capture.release(600, B if winner == Y else C, winner).release(700, A, X, works=False)
    report = capture.audit()
    assert troubles(report) == {"holds": 2, "overruns": 1}
    granted = poll if winner == Y else 510
    assert report["holds"][1]["acquired_ms"] == pytest.approx(60000 + granted)


def test_a_plain_del_that_ties_with_the_expiry_is_uncertain():
    capture = Capture().take(0, A, X).add(10, A, "DEL lock:1")
    assert troubles(capture.take(20, A, Y).add(520.5, A, "DEL lock:1").audit()) == {
        "holds": 1, "uncertain": 1}


@pytest.mark.parametrize("owners", [(X, Y), ("1", "1")])
def test_a_late_del_frees_anothers_lock(owners):
    capture = Capture().take(0, A, owners[0]).take(600, B, owners[1])
    report = capture.add(700, A, "DEL lock:1").add(800, B, "DEL lock:1").audit()
    assert troubles(report) == {"holds": 2, "overruns": 1, "foreign_releases": 1, "lost_locks": 1}
    assert sorted(findings(report)) == [("foreign-release", [3, 4, 5]), ("lock-lost", [4, 5, 6]),
                                        ("overrun", [3, 4, 5])]


def busy_lock():
    """Each connection is seen to do one thing at a time."""
    capture = Capture()
    for ms in range(-6000, 0, 100):
        capture.take(ms, A, "1").take(ms + 1, B, "1").add(ms + 2, A, "DEL lock:1")
    return capture


@pytest.mark.parametrize("winner, loser", [(B, C), (C, B)])
def test_a_chain_of_wrong_deletes_that_begins_with_a_tie_is_settled(winner, loser):
    capture = busy_lock().take(0, A, "1").take(500.6, B, "1").take(501, C, "1")
    capture.add(600, A, "DEL lock:1").take(610, loser, "1").add(700, winner, "DEL lock:1")
    assert troubles(capture.add(800, loser, "DEL lock:1").audit()) == {
        "holds": 63, "overruns": 1, "foreign_releases": 2, "lost_locks": 2}


def test_a_chain_that_a_stranger_begins_is_settled():
    capture = busy_lock().take(0, A, "1").add(10, C, "DEL lock:1").take(20, B, "1")
    report = capture.add(30, A, "DEL lock:1").add(40, B, "DEL lock:1").audit()
    assert troubles(report) == {"holds": 62, "foreign_releases": 1, "lost_locks": 2}


def test_a_connection_that_asks_again_has_left_its_hold():
    capture = busy_lock().take(0, A, "1").take(499.9, A, "1").add(510, A, "DEL lock:1")
    report = capture.add(9000, C, "PING").audit()
    assert [kind for kind, _ in findings(report)] == ["unreleased"]


def test_a_late_del_that_fits_two_holds_names_both():
    capture = Capture().take(0, A, "1").take(600, A, "1").take(1200, B, "1")
    report = capture.add(1300, A, "DEL lock:1").add(1400, B, "DEL lock:1").audit()
    assert report["totals"]["foreign_releases"] == 1
    assert "or line 6 came from the hold granted at line 3" in report["cause"]


def test_a_lease_that_ran_out_just_before_the_end_is_no_answer():
    capture = Capture().take(0, A, X).take(600, B, Y).release(700, B, Y)
    report = capture.audit()
    assert (report["exit"], troubles(report)) == (3, {"holds": 1, "uncertain": 1})
    assert "still working" in report["no_answer"]
    work = report_of("tune", work="@" + capture.save(), runs=1)["work_file"]
    assert (work["count"], work["max_ms"]) == (2, None)
    report = capture.add(9000, C, "PING").audit()
    assert (report["exit"], troubles(report)) == (0, {"holds": 2, "unreleased": 1})


def test_a_refused_client_that_deletes_the_key_takes_the_holders_lock():
    capture = Capture().take(0, A, "1").take(10, B, "1").add(11, B, "DEL lock:1")
    report = capture.add(100, A, "DEL lock:1").audit()
    assert findings(report) == [("lock-lost", [3, 5, 6])] and report["verdict"] == "at-risk"


@pytest.mark.parametrize("seed", range(5))
def test_a_pool_that_lends_any_connection_is_healthy(seed):
    capture, pick = Capture(), random.Random(seed).choice
    capture.add(0, C, "SET stock:1 500")
    stock = 500
    for ms in range(10, 2000, 10):
        capture.take(ms, pick(POOL), "1").add(ms + 1, pick(POOL), "GET stock:1")
        capture.take(ms + 2, pick(POOL), "1").add(ms + 3, pick(POOL), "GET stock:1")
        stock += pick([-1, -1, -2, 1])
        capture.add(ms + 4, pick(POOL), f"SET stock:1 {stock}")
        capture.add(ms + 5, pick(POOL), "DEL lock:1").add(ms + 6, pick(POOL), "GET stock:1")
    report = capture.audit(stock_key="stock:*")
    assert (troubles(report), report["findings"]) == ({"holds": 199}, [])

    capture.take(3000, POOL[0], "1").take(3600, POOL[1], "1").add(3700, POOL[1], "DEL lock:1")
    report = capture.add(3800, POOL[2], "DEL lock:1").audit()
    assert troubles(report) == {"holds": 200, "overruns": 1, "uncertain": 1}


class Redisson(Capture):
    """RedissonLock.java and renewal/LockTask.java."""

    def lock(self, ms, client, owner, outcome):
        grant = [f"hincrby myLock {owner} 1", "pexpire myLock 30000"]
        asks = ["exists myLock", f"hexists myLock {owner}"]
        calls = {"free": asks[:1] + grant, "own": asks + grant, "held": asks + ["pttl myLock"]}
        return self.add(ms, client, f"EVALSHA acquire 1 myLock 30000 {owner}", *calls[outcome])

    def renew(self, ms, client, owner, works=True):
        return self.add(ms, client, f"EVALSHA renew 1 myLock 30000 {owner}",
                        f"hexists myLock {owner}", *["pexpire myLock 30000"] * works)

    def unlock(self, ms, client, owner, outcome):
        latch = f"redisson_unlock_latch:{{myLock}}:{ms}"
        less = f"hincrby myLock {owner} -1"
        calls = {"lost": [], "nested": [less, "pexpire myLock 30000", f"set {latch} 0 px 13500"],
                 "freed": [less, "del myLock", "PUBLISH channel 0", f"set {latch} 1 px 13500"]}
        self.add(ms, client, f"EVALSHA release 3 myLock channel {latch} 0 30000 {owner} PUBLISH "
                 "13500", f"get {latch}", f"hexists myLock {owner}", *calls[outcome])
        return self.add(ms + 1, client, f"DEL {latch}")


def test_redisson_with_re_entry_and_its_watchdog():
    capture = Redisson().lock(0, POOL[0], X, "free").lock(5, POOL[1], X, "own")
    capture.lock(10, B, Y, "held").unlock(20, POOL[2], X, "nested")
    for ms in range(10000, 50000, 10000):
        capture.renew(ms, POOL[1], X)
    capture.unlock(45000, POOL[2], X, "freed").lock(45002, B, Y, "free")
    report = capture.unlock(45100, B, Y, "freed").audit()
    assert (troubles(report), report["verdict"], report["candidates"]) == ({"holds": 2}, "safe", [])
    lock, = report["locks"]
    assert (lock["ttl_ms"], lock["timing"]["hold_ms"]["max"]) == (30000, 45000)
    assert lock["scenario"]["lock"] == "watchdog"

    capture.lock(50000, A, X, "free").lock(81000, B, Y, "free").renew(82000, A, X, works=False)
    assert troubles(capture.audit()) == {"holds": 3, "overruns": 1, "uncertain": 1}
    capture.unlock(83000, A, X, "lost").unlock(84000, B, Y, "freed")
    assert troubles(capture.audit()) == {"holds": 4, "overruns": 1}


def test_redisson_in_mid_hold_is_uncertain():
    capture = Redisson(start=0).renew(1, A, X).lock(5, A, X, "own").unlock(10, A, X, "nested")
    capture.unlock(20, A, X, "freed").lock(30, B, Y, "free").unlock(40, B, Y, "freed")
    report = capture.audit()
    assert report["totals"]["holds"] == 1 and report["findings"] == []


@pytest.mark.parametrize("start", [-60000, 0])
def test_redsync_releases_after_each_refusal(start):
    capture = Capture(start)
    if start:
        capture.take(0, A, X)
    for ms in (10, 110, 210):
        capture.take(ms, B, Y).release(ms + 1, B, Y, works=False)
    capture.release(300, A, X).take(310, B, Y).take(320, C, Z).release(321, C, Z, works=False)
    report = capture.release(400, B, Y).audit()
    assert troubles(report) == ({"holds": 2} if start else {"holds": 1, "uncertain": 1})
    assert report["findings"] == []


def test_bsm_redislock():
    def obtain(ms, client, owner, last):
        capture.add(ms, client, f"EVALSHA obtain 1 lock:1 {owner} 22 500",
                    f"msetnx lock:1 {owner}", last)

    capture = Capture(start=0)
    obtain(1, C, Z, "getrange lock:1 0 21")
    obtain(5, A, X, "pexpire lock:1 500")
    obtain(10, B, Y, "getrange lock:1 0 21")
    capture.add(400, A, f"EVALSHA refresh 1 lock:1 {X} 500", "mget lock:1", "pexpire lock:1 500")
    capture.add(800, A, f"EVALSHA release 1 lock:1 {X}", "mget lock:1", "del lock:1")
    obtain(810, B, Y, "pexpire lock:1 500")
    report = capture.add(1400, B, f"EVALSHA release 1 lock:1 {Y}", "mget lock:1").audit()
    assert troubles(report) == {"holds": 2, "overruns": 1}


@pytest.mark.parametrize("release", [
    lambda c, ms, owner, works: c.add(ms, A, f"DELEX lock:1 IFEQ {owner}"),
    lambda c, ms, owner, works: c.add(ms, A, f"DELIFEQ lock:1 {owner}"),
    lambda c, ms, owner, works: c.add(ms, A, f"FCALL unlock 1 lock:1 {owner}", "GET lock:1",
                                      *["UNLINK lock:1"] * works),
    lambda c, ms, owner, works: [c.add(ms, A, command) for command in (
        "WATCH lock:1", "GET lock:1", *(["MULTI", "DEL lock:1", "EXEC"] if works else []))],
    lambda c, ms, owner, works: c.add(ms, A, f"EVALSHA unknown 1 lock:1 {owner}").add(
        ms, A, f"EVAL text 1 lock:1 {owner}", "get lock:1", *["del lock:1"] * works),
])
def test_each_way_to_release(release):
    capture = Capture()
    release(capture.take(0, A, X), 100, X, True)
    release(capture.take(200, A, Y), 300, Y, True)
    assert troubles(capture.audit()) == {"holds": 2}
    release(capture.take(400, A, Z), 1000, Z, False)
    assert troubles(capture.audit()) == {"holds": 3, "overruns": 1}


def test_a_lock_with_no_expiry_that_refuses_to_the_end_is_stuck():
    capture = Capture().take(0, A, X, ttl=0).add(100, A, "DEL lock:1").take(200, A, Y, ttl=0)
    assert capture.take(300, B, Z, ttl=0).audit()["verdict"] == "safe"
    report = capture.take(5000, B, Z, ttl=0).audit()
    assert report["verdict"] == "stuck"
    assert findings(report) == [("no-expiry", [3, 4]), ("stuck", [5, 7])]


def test_a_hold_that_never_released_is_a_lower_bound_and_an_overrun_counts_whole():
    capture = Capture().take(0, A, X).release(900, A, X, works=False)
    capture.take(1000, A, Y).release(1100, A, Y)
    work = report_of("tune", work="@" + capture.save(), runs=1)["work_file"]
    assert (work["count"], work["max_ms"]) == (2, 900)
    capture.take(2000, B, Z).add(9000, C, "PING")
    assert ("unreleased", [10]) in findings(capture.audit())
    work = report_of("tune", work="@" + capture.save(), runs=1)["work_file"]
    assert (work["count"], work["p50_ms"], work["max_ms"]) == (3, 900, None)


def test_tune_asks_which_lock():
    capture = Capture().take(0, A, X).release(100, A, X)
    path = capture.take(200, A, Y, "job:7").release(500, A, Y, "job:7").save()
    assert "--work-metric: " in flashlock("tune", work="@" + path).stderr
    report = report_of("tune", work="@" + path, work_metric="job:*", runs=1)
    assert report["work_file"]["max_ms"] == 300


def test_with_no_whole_hold_there_is_no_answer():
    capture = Capture().take(0, A, X).take(1, A, Y, "lock:2").add(9000, C, "PING")
    report = capture.audit()
    assert (report["exit"], report["candidates"]) == (3, [{"name": "lock:*", "keys": 2}])
    report = capture.audit(lock_key="lock:*")
    assert (report["verdict"], report["totals"]["unreleased"]) == ("inconclusive", 2)
    capture.take(9001, A, Z).release(9002, A, Z)
    assert capture.audit()["exit"] == 0
    assert capture.audit(stock_key="mistyped:*")["exit"] == 3


def test_each_glob_must_name_some_key():
    capture = Capture().take(0, A, X).add(1, A, "GET stock:1").release(2, A, X)
    capture.take(3, C, Y).release(4, C, Y)
    for option, glob in ("stock_key", "stock:*"), ("lock_key", "lock:*"):
        assert capture.audit(**{option: glob})["no_answer"] is None
        assert "mistyped:*" in capture.audit(**{option: [glob, "mistyped:*"]})["no_answer"]
    assert capture.audit(lock_key="mistyped:*")["exit"] == 3


def test_a_cache_whose_keys_are_each_filled_once_is_no_lock():
    capture = Capture()
    for n in range(10):
        capture.add(1000 * n, A, f"GET cache:{n}").take(1000 * n + 1, A, X, f"cache:{n}")
        capture.add(1000 * n + 600, A, f"DEL cache:{n}")
    report = capture.audit()
    assert (report["locks"], report["candidates"]) == ([], [{"name": "cache:*", "keys": 10}])


def one_time_codes(code, check, last_is_late):
    """Beside a healthy lock, people type their codes 20 s after they got them."""
    capture = Capture().take(0, A, X).release(10, A, X)
    for n in range(6):
        at, key, is_late = 100000 * (n + 1), f"otp:{n}", last_is_late and n == 5
        capture.take(at, A, code % n, key, ttl=60000)
        at += 70000 if is_late else 20000
        if check == "script":
            capture.release(at, A, code % n, key, works=not is_late)
        else:
            for command in check.split()[:1 if is_late else 2]:
                capture.add(at, A, f"{command} {key}")
    return capture


@pytest.mark.parametrize("check", ["GET DEL", "GETDEL", "script"])
@pytest.mark.parametrize("code", ["04821%d", "f3a9c0de7b11e5%d"])
def test_a_one_time_code_is_no_lock(code, check):
    report = one_time_codes(code, check, last_is_late=False).audit()
    assert (report["verdict"], [each["name"] for each in report["locks"]]) == ("safe", ["lock:*"])

    capture = one_time_codes(code, check, last_is_late=True)
    report = capture.audit()
    assert (report["exit"], report["findings"]) == (3, []) and "--lock-key" in report["no_answer"]
    assert capture.audit(lock_key="otp:*")["verdict"] == "at-risk"


def test_an_overwritten_lock_is_no_answer():
    capture = Capture().take(0, A, X).release(10, A, X).take(20, A, Y)
    report = capture.add(30, B, f"GETSET lock:1 {Z}").add(40, A, "DEL lock:1").audit()
    assert report["exit"] == 3 and "overwritten" in report["no_answer"]


@pytest.mark.parametrize("owners", [[Y] * 9, [f"{Y}{n}" for n in range(9)], ["1"] * 9])
def test_a_key_that_may_be_stuck_since_before_the_capture_is_no_answer(owners):
    capture = Capture(start=0).take(0, A, X, ttl=0).add(10, A, "DEL lock:1")
    for n, owner in enumerate(owners):
        capture.take(500 * n + 20, B, owner, "lock:2", ttl=0)
    assert "may be stuck" in capture.audit()["no_answer"]


@pytest.mark.parametrize("read, write, verdict", [
    ("GET s", "SET s", "corrupt"), ("HGETALL s", "HSET s n", "corrupt"),
    ("HMGET s price n", "HSET s n", "corrupt"), ("GET s", "SET s", "inconclusive")])
def test_a_read_before_the_lock_is_never_safe(read, write, verdict):
    capture = Capture().add(0, C, f"{write} 5").add(9, B, read)
    capture.take(10, A, X).add(11, A, read).add(12, A, f"{write} 4").release(13, A, X)
    capture.take(14, B, Y).add(15, B, f"{write} {4 if verdict == 'corrupt' else 2}")
    assert capture.release(16, B, Y).audit(stock_key="s")["verdict"] == verdict


def test_a_semaphore_is_left_out():
    capture = Capture()
    for ms, owner in enumerate([X, Y]):
        capture.add(ms, A, f"EVALSHA take 1 semaphore:1 {owner} 2 500", "zcard semaphore:1",
                    f"zadd semaphore:1 1 {owner}", "pexpire semaphore:1 500")
    report = capture.add(9, A, f"ZREM semaphore:1 {X}").add(10, A, f"ZREM semaphore:1 {Y}").audit()
    assert report["locks"] == report["findings"] == [] and "semaphore" in report["notes"][0]


@pytest.mark.parametrize("commands, kinds", [
    ([(A, "GET s"), (B, "GET s"), (A, "SET s 0"), (B, "SET s 0")], ["lost-update"]),
    ([(A, "GET s"), (A, "GET s"), (A, "SET s 0"), (A, "SET s 0")], ["lost-update"]),
    ([(A, "GET s"), (A, "SET s 0"), (A, "SET s 0")], []),
    ([(A, "GET s"), (B, "DECR s"), (A, "SET s 50")], []),
    ([(A, "DECR s"), (B, "DECRBY s 1")], ["below-zero"]),
    ([(A, "DECR s"), (B, "DECR s"), (B, "INCR s"), (A, "DECR s")], []),
    ([(A, "DECR s"), (B, "DECR s"), (C, "INCRBY s 50")], ["below-zero"]),
    ([(A, "DECR s"), (B, "DECR s"), (C, "INCR s")], ["below-zero"]),
    ([(A, "DECRBY s 2"), (B, "DECR s"), (A, "INCRBY s 2"), (B, "INCR s")], []),
    ([(A, "SET s -1"), (B, "DECR s"), (B, "INCR s")], ["below-zero"]),
])
def test_the_books_with_no_lock(commands, kinds):
    capture = Capture().add(0, C, "SET s 1")
    for ms, (client, command) in enumerate(commands):
        capture.add(ms, client, command)
    report = capture.audit(stock_key="s")
    assert [kind for kind, _ in findings(report)] == kinds
    assert report["verdict"] == ("corrupt" if kinds else "inconclusive")


def test_a_stock_that_rests_below_zero_is_corrupt_though_others_put_back():
    capture = Capture().add(0, C, "SET s 0").add(1, A, "DECR s").add(2, A, "INCR s")
    report = capture.add(3, B, "DECR s").add(5000, C, "PING").audit(stock_key="s")
    assert findings(report) == [("below-zero", [6])]


def test_a_stock_whose_figure_never_shows_has_a_note():
    assert "may be below 0" in Capture().add(1, A, "DECR s").audit(stock_key="s")["notes"][0]


def test_the_totals_stay_whole_when_the_report_keeps_only_some_holds():
    capture = Capture()
    for n in range(1000):
        ms, key = 1000 * n, f"lock:{n}"
        capture.take(ms, A, f"{X}{n}", key).take(ms + 600, B, f"{Y}{n}", key)
        capture.add(ms + 700, A, f"DEL {key}").add(ms + 800, B, f"DEL {key}")
    report = capture.audit()
    assert troubles(report) == dict.fromkeys(["overruns", "foreign_releases", "lost_locks"],
                                             1000) | {"holds": 2000}
    assert len(report["findings"]) + report["findings_omitted"] == 3000
    assert len(report["holds"]) + report["holds_omitted"] == 2000 > len(report["holds"])


def test_no_output_holds_a_value():
    text = OVERSELL.read_text().replace("aaaa", SECRET).replace("card=", SECRET)
    text = f"$ redis-cli -a {SECRET} MONITOR\n{text}" + "".join(
        f'1700000002.00000{n} [0 {C}] {words}\n' for n, words in enumerate([
            f'"SET" "idem:{SECRET}" "1" "NX"', f'"SET" "{SECRET}" "1" "NX"', f'"AUTH" "{SECRET}',
            f'"SET" "stock:1" "{SECRET}"', f'"HSET" "stock:2" "{SECRET}" "-1"']))
    files = dict(out="r.json", html="r.html", junit="r.xml", markdown="r.md")
    runs = [flashlock("audit", "-", stdin=text, stock_key="stock:*", **files),
            flashlock("tune", work="@-", stdin=text, runs=1, out="-"),
            flashlock("audit", "-", stdin=SECRET), flashlock("audit", f"redis://:{SECRET}@host"),
            flashlock("audit", redis=f"http://:{SECRET}@127.0.0.1")]
    assert [run.returncode for run in runs[2:]] == [2, 2, 2] and runs[0].returncode == 1
    for output in [*(pathlib.Path(path).read_text() for path in files.values()),
                   *(run.stdout + run.stderr for run in runs)]:
        assert SECRET not in output and "4111111111111111" not in output and "bbbb" not in output


def test_a_keys_name_stays_text():
    text = OVERSELL.read_text().replace("lock:42", r"\x1b[2J</script>\xff:42")
    done = flashlock("audit", "-", stdin=text, html="page.html")
    assert "\x1b" not in done.stdout and done.returncode == 1
    assert "[2J</script>" not in pathlib.Path("page.html").read_text()


@pytest.mark.parametrize("words, message", [
    ([], "name a source"), (["x", "--redis", "env"], "only one source"),
    (["x", "--save", "y"], "only for --redis"), (["--redis", "env"], "FLASHLOCK_REDIS is not set"),
    (["--redis", "x", "--for", "5"], "--for: "), (["--redis", "x", "--save", "-"], "regular file"),
    (["missing"], "cannot be opened"), (["-"], "redis-cli MONITOR"),
])
def test_bad_input(words, message):
    done = flashlock("audit", *words)
    assert done.returncode == 2 and message in done.stderr
