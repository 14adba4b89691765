"""Every cure, and the fault that breaks it, in clear-cut sales on both engines."""
import pytest

from harness import SANITIZED, flashlock, on_a_calm_machine, sale

pytestmark = pytest.mark.asleep
both_engines = pytest.mark.parametrize("engine", ["virtual", "real"])
SLOW = "700ms,50ms,50ms"
PAUSE = "kind=pause,hold=1,at=before-write,for=700ms"


def small_sale(engine, **keys):
    return sale(engine=engine, **{"stock": 3, "buyers": 4, "ttl": "300ms", "work": "50ms",
                                  "retry": "5ms", **keys})


def texts(report):
    return " ".join(finding["text"] for finding in report["findings"])


CASES = [
    # keys, verdict, words of a finding
    (dict(lock="none", work="200ms"), "corrupt", "already sold"),
    (dict(lock="local", hosts=1), "safe", ""),
    (dict(lock="local", hosts=2, work="200ms"), "corrupt", "already sold"),
    (dict(lock="local", hosts=1, fault="kind=crash,hold=1"), "stuck", "hold 1 crashed"),
    (dict(lock="setnx", work=SLOW), "safe", ""),
    (dict(lock="setnx", fault="kind=crash,hold=2"), "stuck", "hold 2 crashed"),
    (dict(lock="setnx", fault="kind=crash,hold=1", wait="100ms"), "stuck", "hold 1 crashed"),
    (dict(lock="setnx", fault="kind=crash,hold=1,at=before-write", wait="50ms", work="300ms"),
     "stuck", "hold 1 crashed"),
    (dict(lock="setnx", fault="kind=release-error,hold=1"), "stuck", "failed to release"),
    (dict(lock="setnx", fault="kind=lost-reply,hold=1"), "stuck", "never got the reply"),
    (dict(lock="setnx-expire", fault="kind=crash,hold=1"), "safe", "hold 1 crashed"),
    (dict(lock="setnx-expire", fault="kind=crash,hold=1,at=mid-acquire"), "stuck", "an expiry"),
    (dict(lock="setnx-expire", fault="kind=pause,hold=1,at=mid-acquire,for=1200ms"), "safe", ""),
    (dict(lock="set-del", work="400ms,250ms,250ms"), "corrupt", "late release freed"),
    (dict(lock="set-get-del", work="50ms,250ms,250ms",
          fault="kind=pause,hold=1,at=mid-release,for=350ms"), "corrupt", "paused for 350 ms"),
    (dict(owner="shared", work="400ms,250ms,250ms"), "corrupt", "late release freed"),
    (dict(work=SLOW), "corrupt", "worked 700 ms on a 300 ms lease"),
    (dict(work=SLOW, timeout="150ms"), "safe", ""),
    (dict(work=SLOW, renew="auto"), "safe", ""),
    (dict(work=SLOW, on_lost_lock="abort"), "safe", "placed no order"),
    (dict(fault=PAUSE, on_lost_lock="abort"), "corrupt", "paused for 700 ms"),
    (dict(fault=PAUSE, update="fenced"), "safe", "rejected"),
    (dict(work=SLOW, on_lost_lock="compensate", update="check-decrement"), "safe", "cancelled"),
    (dict(work=SLOW + ",50ms", on_lost_lock="compensate"), "corrupt", "cancelled"),
    (dict(fault="kind=slowdown,hold=1,for=20ms,times=14"), "corrupt", "worked 700 ms"),
    (dict(fault="kind=lost-reply,hold=1"), "safe", "never got the reply"),
    (dict(fault="kind=release-error,hold=1"), "safe", "never reached"),
    (dict(fault="kind=crash,hold=1", update="decrement-first"), "safe", "crashed"),
    (dict(fault="kind=crash,hold=1,at=before-write", update="decrement-first"), "corrupt",
     "crashed during its update"),
    (dict(work="200ms", fault="kind=evict,hold=1"), "corrupt", "an eviction removed hold 1's lock"),
    (dict(work="200ms", fault="kind=clock-jump,hold=1,by=1s"), "corrupt", "a clock jump"),
    (dict(work="200ms", fault="kind=failover,hold=1"), "corrupt", "a failover"),
    (dict(work="250ms", fault="kind=restart,hold=1", ttl="2s"), "corrupt", "a restart"),
    (dict(work="250ms", fault="kind=restart,hold=2", ttl="2s", update="fenced"), "safe",
     "rejected"),
    (dict(lock="watchdog", work=SLOW), "safe", ""),
    (dict(like="redisson-lease", work=SLOW), "corrupt", "worked 700 ms"),
    (dict(lock="watchdog", fault=PAUSE), "corrupt", "its renewal froze"),
    (dict(lock="watchdog", fault=PAUSE, update="fenced"), "safe", "rejected"),
    (dict(lock="watchdog", work=SLOW, fault="kind=renew-error,hold=1"), "corrupt",
     "renewal stopped"),
    (dict(lock="watchdog", work=SLOW, fault="kind=partition,hold=1,for=1s"), "corrupt",
     "a partition cut hold 1 off"),
    (dict(lock="watchdog", work=SLOW, ttl="600ms", fault="kind=partition,hold=1,for=250ms"),
     "safe", ""),
    (dict(lock="watchdog", work="250ms", fault="kind=failover,hold=2"), "corrupt", "a failover"),
    (dict(lock="redlock", work=SLOW), "corrupt", "worked 700 ms"),
    (dict(lock="redlock", work=SLOW, renew="auto"), "safe", ""),
    (dict(lock="queue", work=SLOW), "safe", ""),
    (dict(lock="queue", fault=PAUSE), "corrupt", "its renewal froze"),
    (dict(lock="queue", fault=PAUSE, update="fenced"), "safe", "rejected"),
    (dict(lock="queue", fault="kind=crash,hold=2"), "safe", "hold 2 crashed"),
    (dict(lock="queue", fault="kind=lost-reply,hold=2"), "safe", ""),
    (dict(lock="queue", work="250ms", fault="kind=restart,hold=2", update="fenced"), "safe",
     "rejected"),
]


@both_engines
@pytest.mark.parametrize("keys, verdict, words", CASES, ids=[str(case[0]) for case in CASES])
@on_a_calm_machine
def test_verdict_and_cause(engine, keys, verdict, words):
    report = small_sale(engine, **keys)
    assert report["verdict"] == verdict, report["cause"]
    assert report["exit"] == int(verdict != "safe")
    assert words in texts(report)


@both_engines
@pytest.mark.parametrize("kind", ["evict", "restart"])
@pytest.mark.parametrize("lost, verdict", [(2, "safe"), (3, "corrupt")])
@on_a_calm_machine
def test_redlock_holder_with_five_keys(engine, kind, lost, verdict):
    """With this seed the second buyer comes well after the first, who so has all five."""
    report = small_sale(engine, lock="redlock", buyers=2, arrival="10/s", seed=2,
                        work="900ms", ttl="5s", fault=f"kind={kind},hold=1,nodes={lost}")
    first, second = report["holds"]
    assert 30 < second["requested_ms"] - first["requested_ms"] < 400
    assert (report["verdict"], report["totals"]["overruns"]) == (verdict, 0)


@both_engines
@on_a_calm_machine
def test_queue_survives_departed_waiters_and_then_a_dead_holder(engine):
    report = small_sale(engine, lock="queue", buyers=30, stock=60, purchases=2, work="40ms",
                        wait="500ms", fault="kind=crash,hold=14")
    assert report["verdict"] == "safe"
    assert report["totals"]["gave_up"] > 0
    crashed, next_hold = report["holds"][13:15]
    assert 250 < next_hold["acquired_ms"] - crashed["acquired_ms"] < 600


@both_engines
@pytest.mark.parametrize("kind", ["restart", "failover"])
@on_a_calm_machine
def test_queue_waiters_on_their_way_to_sleep_hear_that_the_line_is_gone(engine, kind):
    report = small_sale(engine, lock="queue", stock=5, buyers=10, ttl="5s", work="300ms",
                        fault=f"kind={kind},hold=1")
    assert report["verdict"] == "corrupt"
    assert report["totals"]["duration_ms"] < 4500


@pytest.mark.parametrize("engine, runs", [("virtual", 20), ("real", 8)])
@on_a_calm_machine
def test_redlock_with_one_owner_for_all_is_broken_by_split_votes(engine, runs):
    keys = dict(lock="redlock", stock=5, buyers=20, ttl="10s", work="20ms", runs=runs, seed=1)
    assert small_sale(engine, owner="shared", **keys)["verdict"] == "corrupt"
    assert small_sale(engine, owner="unique", **keys)["verdict"] == "safe"


@pytest.mark.parametrize("lock", ["set-lua", "redlock", "watchdog", "queue"])
def test_a_long_disconnect_is_slept_out(lock):
    report = small_sale("virtual", lock=lock, buyers=1, purchases=2, retry="1ms", seconds=20,
                        fault="kind=disconnect,hold=1,for=1000h")
    assert report["holds"][1]["acquired_ms"] == pytest.approx(1000 * 3600_000, abs=20)


def test_a_buyer_who_is_cut_off_still_sees_the_stock_run_out():
    report = small_sale("virtual", purchases=3, fault="kind=disconnect,hold=1,for=1000h")
    totals = report["totals"]
    assert totals["orders"] == 3
    assert totals["duration_ms"] - totals["last_order_ms"] < 50


def test_queue_wakes_a_deep_sleeper_to_watch_a_dead_holder():
    report = small_sale("virtual", lock="queue", buyers=500, stock=500, work="1ms",
                        fault="kind=crash,hold=400")
    crashed, next_hold = report["holds"][399:401]
    assert next_hold["acquired_ms"] - crashed["acquired_ms"] == pytest.approx(300, abs=3)


def test_queue_traffic_does_not_grow_with_the_line():
    def trips_an_order(waiters):
        totals = sale(engine="virtual", lock="queue", buyers=waiters, stock=waiters, seed=1,
                      work="800ms..1200ms", ttl="1s")["totals"]
        return totals["lock_round_trips"] / totals["orders"]

    assert trips_an_order(3000 if SANITIZED else 10000) < 1.2 * trips_an_order(100)


@pytest.mark.parametrize("keys, words", [
    (dict(lock="setnx", update="fenced"), "set-lua, watchdog"),
    (dict(lock="none", fault="kind=evict,hold=1"), "has no Redis server"),
    (dict(lock="setnx", fault="kind=clock-jump,hold=1,by=1s"), "has no expiry"),
    (dict(fault="kind=crash,hold=1,at=mid-acquire"), "use setnx-expire"),
    (dict(fault="kind=renew-error,hold=1"), "--renew auto"),
    (dict(fault="kind=evict,hold=1,nodes=2"), "has only 1"),
    (dict(fault="kind=lost-reply,chance=100%"), "could never end"),
    (dict(lock="redlock", ttl="2ms"), "could never be granted"),
    (dict(lock="set-del", on_lost_lock="abort"), "no owner to check"),
    (dict(lock="setlua"), 'did you mean "set-lua"'),
    (dict(buyers=10001), "--engine virtual"),
])
def test_what_cannot_work_is_refused(keys, words):
    done = flashlock("run", **keys)
    assert done.returncode == 2
    assert words in done.stderr


@both_engines
@pytest.mark.parametrize("update", ["decrement-first", "read-write"])
def test_limit_cuts_a_sale_short_with_no_false_drift(engine, update):
    report = small_sale(engine, work="5s", ttl="20s", limit="200ms", update=update)
    assert (report["verdict"], report["exit"]) == ("inconclusive", 3)
    assert report["totals"]["stock_drift"] == 0
    assert report["totals"]["duration_ms"] < 2000


def test_a_sale_already_corrupt_when_cut_short_exits_1():
    report = small_sale("virtual", lock="none", work="10ms,10ms,1h", limit="1s")
    assert (report["verdict"], report["exit"]) == ("corrupt", 1)
