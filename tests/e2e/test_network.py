"""Traffic that is held, late or lost; renewal beside its holder; and crowds out of step."""
import pytest

from harness import ROOT, flashlock, on_a_calm_machine, sale

pytestmark = pytest.mark.cpu
both_engines = pytest.mark.parametrize("engine", ["virtual", "real"])
LATE_DEL = dict(lock="set-del", work="100ms,800ms,800ms")


def small_sale(engine="virtual", **keys):
    return sale(engine=engine, **{"stock": 3, "buyers": 3, "work": "50ms", "seed": 1, **keys})


def gap_after_first_hold(report):
    first, second = report["holds"][:2]
    return second["acquired_ms"] - first["acquired_ms"]


CASES = [
    (dict(LATE_DEL, fault="kind=partition,hold=1,for=1500ms"), "corrupt"),
    (dict(LATE_DEL, fault="kind=partition,hold=1,for=1500ms", command_timeout="100ms"), "corrupt"),
    (dict(LATE_DEL, fault="kind=disconnect,hold=1,for=1500ms"), "safe"),
    # The release lands long after its buyer gave up, and after the lock first looked jammed.
    (dict(lock="setnx", fault="kind=partition,hold=1,for=1200ms", command_timeout="50ms"), "safe"),
    (dict(lock="setnx", fault="kind=disconnect,hold=1,for=1200ms"), "stuck"),
    (dict(lock="setnx-expire", fault="kind=lost-reply,hold=1"), "stuck"),
    (dict(ttl="300ms", work="600ms,50ms,50ms", fault="kind=late-reply,hold=1,by=500ms"), "corrupt"),
    (dict(lock="redlock", ttl="300ms", fault="kind=late-reply,hold=1,by=500ms"), "safe"),
    (dict(like="node-redlock", ttl="300ms", fault="kind=late-reply,hold=1,by=500ms", buyers=1),
     "at-risk"),
    (dict(ttl="300ms", fault="kind=late-reply,hold=1,by=9s", command_timeout="100ms"), "safe"),
    (dict(ttl="300ms", fault="kind=forgotten-release,hold=1"), "safe"),
    (dict(lock="watchdog", ttl="300ms", fault="kind=forgotten-release,hold=1"), "stuck"),
    (dict(lock="watchdog", ttl="300ms", tries=1, fault="kind=forgotten-release,hold=1"), "stuck"),
]


@both_engines
@pytest.mark.parametrize("keys, verdict", CASES, ids=[str(case[0]) for case in CASES])
@on_a_calm_machine
def test_verdict(engine, keys, verdict):
    report = small_sale(engine, **keys)
    assert report["verdict"] == verdict, report["cause"]


@pytest.mark.asleep
@pytest.mark.parametrize("keys", [dict(lock="postgres-row"), dict(lock="zookeeper", ttl="2s"),
                                  dict(lock="postgres-lease", ttl="2s", renew="200ms")], ids=str)
def test_a_forgotten_release_jams_a_lock_that_its_buyer_keeps_alive(keys):
    report = small_sale("real", fault="kind=forgotten-release,hold=1", **keys)
    # The end of the sale closes the holder's connection, which may grant the lock once more.
    readers = [hold for hold in report["holds"] if hold["read_ms"] is not None]
    assert (report["verdict"], len(readers)) == ("stuck", 1)


@pytest.mark.asleep
def test_a_statement_that_was_given_up_on_still_lands():
    report = small_sale("real", lock="postgres-lease", ttl="60s", command_timeout="50ms",
                        fault="kind=partition,hold=1,for=1s")
    assert report["holds"][0]["release"] != "ok"
    assert 1000 < gap_after_first_hold(report) < 30_000


@pytest.mark.parametrize("lock", ["set-lua", "redlock", "watchdog", "queue"])
@pytest.mark.parametrize("kind, gap", [("partition", 100), ("disconnect", 5000)])
def test_a_short_partition_over_a_release_costs_its_length_and_not_a_ttl(lock, kind, gap):
    report = small_sale(lock=lock, ttl="5s", work="0", retry="1ms", arrival="200/s",
                        fault=f"kind={kind},hold=1,at=before-release,for=100ms")
    assert gap_after_first_hold(report) == pytest.approx(gap, abs=5)


def test_an_attempt_that_was_given_up_on_takes_the_lock_for_nobody():
    report = small_sale(lock="setnx", buyers=1, purchases=2, command_timeout="100ms",
                        fault="kind=partition,hold=1,for=1s", retry="5s")
    assert report["verdict"] == "stuck"
    assert report["holds"][1]["ending"] == "unheard"


def test_with_no_command_timeout_a_buyer_waits_out_any_partition():
    report = small_sale(buyers=1, command_timeout="none", fault="kind=partition,hold=1,for=1000h")
    assert report["holds"][0]["released_ms"] == pytest.approx(1000 * 3600_000, abs=5)


@pytest.mark.parametrize("lock", ["set-lua", "redlock", "watchdog", "queue"])
def test_a_long_partition_takes_little_time(lock):
    report = small_sale(lock=lock, buyers=1, purchases=2, retry="1ms", command_timeout="1ms",
                        fault="kind=partition,hold=1,for=1000h", seconds=30)
    assert report["totals"]["orders"] == 2


def test_a_renewal_that_is_held_does_not_hold_up_the_work():
    report = small_sale(lock="watchdog", buyers=1, work="600ms",
                        fault="kind=partition,hold=1,for=900ms")
    assert report["holds"][0]["finished_ms"] == pytest.approx(600, abs=2)
    assert report["verdict"] == "safe"


def test_a_renewal_lands_on_either_side_of_its_release():
    """Both are sent at the same moment."""
    def last_command(seed):
        done = flashlock("run", "--trace", engine="virtual", buyers=1, store="memory", seed=seed,
                         work="100ms", renew="100ms", out="/dev/null")
        scripts = [line for line in (done.stdout + done.stderr).splitlines() if "EVAL" in line]
        return "renewal" if "extend" in scripts[-1] else "release"
    assert {last_command(seed) for seed in range(12)} == {"renewal", "release"}


@pytest.mark.parametrize("engine, store", [
    ("virtual", "redis"), ("virtual", "memory"), ("virtual", "postgres"),
    ("real", "memory"), ("real", "postgres")])
@on_a_calm_machine
def test_a_failover_repeats_a_counted_token_and_no_store_hides_it(engine, store):
    keys = dict(update="fenced", work="200ms", store=store, fault="kind=failover,hold=1")
    counted = small_sale(engine, lock_script=ROOT / "tests/locks/counter-token", **keys)
    assert counted["verdict"] == "corrupt"
    assert small_sale(engine, **keys)["verdict"] == "safe"


def test_a_failover_undoes_a_hand_over_however_long_the_sale_has_run():
    report = small_sale(lock="queue", buyers=3, purchases=1100, stock=3300, work="1ms", ttl="5s",
                        update="fenced", fault="kind=failover,hold=3073")
    before, struck, after = report["holds"][3071:3074]
    assert (report["verdict"], struck["release"]) == ("safe", "lost")
    assert after["acquired_ms"] - before["acquired_ms"] == pytest.approx(5000, abs=20)


@pytest.mark.parametrize("fault, low, high", [("failover,hold=3", 0.1, 0.25),
                                              ("evict,chance=100%", 0.6, 0.9)])
def test_redlock_votes_split_about_as_often_as_on_real_servers(fault, low, high):
    """On real servers, 13 of 80 such sales were corrupt, and 38 of 50."""
    report = small_sale(lock="redlock", stock=10, buyers=20, work="10ms..50ms", ttl="500ms",
                        fault=f"kind={fault}", runs=400)
    assert low < report["verdicts"]["corrupt"] / 400 < high


@pytest.mark.parametrize("work, retry, real_ms", [("10ms", "100ms", 2400), ("1ms", "10ms", 115)])
def test_a_crowd_sells_out_about_as_fast_as_on_a_real_server(work, retry, real_ms):
    report = small_sale(stock=50, buyers=200, work=work, retry=retry)
    assert real_ms / 1.5 < report["totals"]["last_order_ms"] < real_ms * 1.5


def test_buyers_who_come_at_once_meet_however_short_their_work():
    assert small_sale(lock="none", work="0", store="memory")["totals"]["overlaps"] == 2
