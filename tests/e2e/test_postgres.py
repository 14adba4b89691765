"""The postgres store and the three PostgreSQL locks, on private servers and on a user's."""
import itertools
import os
import pathlib
import signal
import stat
import time

import pytest

from harness import SANITIZED, flashlock, on_a_calm_machine, sale, wait_until
from other_servers import PASSWORD, UserPostgres, outcome, run_as_an_ordinary_user, side_by_side
from running import ENDLESS, RunningSale, assert_no_answer, frozen, signal_each

pytestmark = pytest.mark.asleep
ROW, ADVISORY, LEASE = LOCKS = ["postgres-row", "postgres-advisory", "postgres-lease"]
SMALL = dict(store="postgres", stock=4, buyers=8, work="5ms", ttl="60s")
BOOKS = ("orders", "final_stock", "stock_drift")


@pytest.fixture(scope="module")
def shared_server():
    with UserPostgres("max_connections=60") as server:
        yield server


@pytest.fixture
def server(shared_server):
    yield shared_server
    assert shared_server.schemas() == []


def small_sale(server, **keys):
    return sale(**{**SMALL, "postgres": server.url, **keys})


def test_every_update_sells_the_stock_once_under_every_lock(server):
    updates = "decrement-first read-write check-decrement work-first atomic versioned".split()
    cases = [*itertools.product([*LOCKS, "queue"], updates), (LEASE, "fenced"), ("queue", "fenced")]
    reports = side_by_side(lambda case: small_sale(server, lock=case[0], update=case[1]), cases)
    assert [outcome(report, *BOOKS) for report in reports] == [("safe", 4, 0, 0)] * len(cases)


@pytest.mark.parametrize("lock", ["set-lua", LEASE])
@pytest.mark.parametrize("keys, expected", [
    (dict(update="read-write"), ("corrupt", 3, 0, 1)),
    (dict(update="check-decrement"), ("corrupt", 3, -1, 0)),
    (dict(update="atomic"), ("safe", 2, 0, 0)),
    (dict(update="fenced"), ("safe", 2, 0, 0)),
    (dict(update="versioned"), ("safe", 2, 0, 0)),
    (dict(on_lost_lock="abort"), ("safe", 2, 0, 0)),
    (dict(update="check-decrement", on_lost_lock="compensate"), ("safe", 2, 0, 0)),
])
@on_a_calm_machine
def test_a_lapsed_lease_does_to_this_store_what_the_model_says(server, lock, keys, expected):
    lapse = dict(stock=2, buyers=3, work="0ms,700ms,0ms", ttl="200ms", **keys)
    assert outcome(small_sale(server, lock=lock, **lapse), *BOOKS) == expected
    assert outcome(sale(engine="virtual", store="postgres", **lapse), *BOOKS) == expected


@on_a_calm_machine
def test_a_commit_after_the_release_oversells(server):
    report = small_sale(server, lock=ADVISORY, update="release-first", stock=10, buyers=20)
    assert outcome(report, "failed_releases") == ("corrupt", 0)


@pytest.mark.parametrize("update", ["read-write", "decrement-first"])
@pytest.mark.parametrize("fault, ending", [
    ("kind=crash,at=after-read", "crashed"),
    ("kind=crash,at=before-write", "crashed"),
    ("kind=crash,at=before-release", "rolled-back"),
    ("kind=release-error", "rolled-back"),
    ("kind=lost-reply", "unheard"),
])
def test_a_row_locks_order_stands_only_once_committed(server, update, fault, ending):
    report = small_sale(server, lock=ROW, update=update, fault=fault + ",hold=2", pool=2,
                        on_lost_lock="compensate")
    assert outcome(report, *BOOKS, "cancelled_orders") == ("safe", 4, 0, 0, 0)
    assert [(hold["ending"], hold["item"]) for hold in report["holds"][1:3]] == [
        (ending, None), ("ordered", 3)]


def test_an_advisory_lock_goes_with_its_connection_but_takes_back_no_write(server):
    for fault in "kind=crash", "kind=release-error", "kind=lost-reply":
        report = small_sale(server, lock=ADVISORY, fault=fault + ",hold=2")
        assert outcome(report, *BOOKS) == ("safe", 4, 0, 0)
    report = small_sale(server, lock=ADVISORY, update="decrement-first",
                        fault="kind=crash,hold=2,at=before-write")
    assert outcome(report, *BOOKS) == ("corrupt", 3, 0, -1)


@pytest.mark.parametrize("seed", range(3))
def test_no_mix_of_faults_breaks_a_row_lock(server, seed):
    faults = ["kind=crash,chance=5%,at=before-release", "kind=release-error,chance=20%",
              "kind=lost-reply,chance=20%", "kind=pause,chance=10%,for=20ms"]
    report = small_sale(server, lock=ROW, stock=30, buyers=12, purchases=8, work=0, wait="15ms",
                        pool=1 + 4 * seed, fault=faults, seed=seed)
    assert outcome(report, "stock_drift", "overlaps") == ("safe", 0, 0)


@pytest.mark.parametrize("lock", LOCKS)
@pytest.mark.parametrize("pool", [1, 3])
def test_a_small_pool_never_starves_the_holder(server, lock, pool):
    report = small_sale(server, lock=lock, pool=pool, buyers=100, precheck="true", retry=0,
                        on_lost_lock="abort", limit="30s")
    assert outcome(report, *BOOKS) == ("safe", 4, 0, 0)


@pytest.mark.parametrize("lock", [ROW, ADVISORY])
@pytest.mark.parametrize("keys", [dict(wait="100ms"), dict(tries=1), dict(wait="100ms", pool=2)])
@on_a_calm_machine
def test_blocked_waiters_give_up(server, lock, keys):
    report = small_sale(server, lock=lock, work="700ms", **keys)
    assert outcome(report, "orders", "gave_up") == ("safe", 1, 7)


@pytest.mark.parametrize("lock", [ROW, ADVISORY])
def test_a_limit_ends_a_sale_whose_order_awaits_its_commit(server, lock):
    report = small_sale(server, lock=lock, limit="1s",
                        fault="kind=pause,hold=2,at=before-release,for=1h")
    orders = 1 if lock == ROW else 2
    assert outcome(report, *BOOKS) == ("inconclusive", orders, 4 - orders, 0)


@pytest.mark.parametrize("lock", LOCKS)
@on_a_calm_machine
def test_ctrl_c_ends_blocked_waiters_at_once_and_drops_the_schema(server, lock):
    with RunningSale(postgres=server.url, lock=lock, **{**SMALL, "work": "0ms,1h"}) as running:
        server.await_orders()
        running.process.send_signal(signal.SIGINT)
        assert running.finish() == 3
        assert running.seconds_to_end < (5 if SANITIZED else 1)
        assert outcome(running.report(), *BOOKS) == ("inconclusive", 1, 3, 0)


def test_the_schema_goes_from_a_server_that_is_slow_to_answer(server):
    with RunningSale(postgres=server.url, lock=ROW, **{**SMALL, "work": "0ms,1h"}) as running:
        server.await_orders()
        backends = server.sql("SELECT pid FROM pg_stat_activity WHERE usename = 'shop'")
        with frozen([server.process.pid, *map(int, backends)], seconds=1.5):
            running.process.terminate()
        assert running.finish() == 3 and "may be left" not in running.said
    assert server.schemas() == []


@pytest.mark.tight
def test_sales_share_a_server_with_each_other_and_with_the_users_tables(server):
    server.sql("CREATE TABLE stock AS SELECT 7 AS quantity; GRANT ALL ON stock TO shop")
    with RunningSale(postgres=server.url, lock=ADVISORY, **{**SMALL, "work": "0ms,1h"}) as other:
        server.await_orders()
        assert outcome(small_sale(server, lock=ADVISORY, limit="30s"), "orders") == ("safe", 4)
        other.process.terminate()
        other.finish()
    assert server.sql("TABLE stock") == ["7"]


def test_the_servers_own_time_outs_and_isolation_do_not_apply(server):
    server.sql("ALTER USER shop SET lock_timeout = 1; ALTER USER shop SET "
               "default_transaction_isolation = serializable")
    try:
        assert outcome(small_sale(server, lock=ROW), "orders") == ("safe", 4)
    finally:
        server.sql("ALTER USER shop RESET ALL")


def test_idle_sessions_outlast_the_servers_time_out(server):
    report = small_sale(server, lock=ADVISORY, work="2s,0ms,0ms,0ms",
                        postgres=server.url + "?options=-cidle_session_timeout%3D700")
    assert outcome(report, *BOOKS) == ("safe", 4, 0, 0)


def test_pgoptions_applies_unless_the_url_has_options(server):
    env = {"PGOPTIONS": "-c default_transaction_read_only=on"}
    assert_no_answer(flashlock("run", postgres=server.url, env=env, **SMALL), "read-only")
    report = small_sale(server, postgres=server.url + "?options=-cwork_mem%3D8MB", env=env)
    assert report["verdict"] == "safe"


def test_an_orders_table_that_disagrees_gives_no_answer(server):
    with RunningSale(postgres=server.url, lock=LEASE, **{**SMALL, "work": "0ms,2s,0ms,0ms"}) as run:
        server.sql(f"DELETE FROM {server.await_orders()}.orders")
        assert run.finish() == 3
        assert "placed 4 orders, but the orders table has 3 rows" in run.said
        assert run.report()["verdict"] == "inconclusive"


def test_the_password_is_never_shown(server):
    keywords = f"host=127.0.0.1 port={server.port} user=shop password={PASSWORD}"
    runs = [flashlock("run", lock=ROW, postgres=address, html="page.html", **SMALL)
            for address in (server.url, keywords)]
    runs.append(flashlock("run", lock=ROW, env={"FLASHLOCK_POSTGRES": server.url}, **SMALL))
    assert [(done.returncode, "your own" in done.stdout) for done in runs] == [(0, True)] * 3
    for spoilt in f"x@{PASSWORD}", f"x/{PASSWORD}", f"{PASSWORD}/x", f"%{PASSWORD}":
        runs.append(flashlock("run", lock=ROW, postgres=server.url.replace(PASSWORD, spoilt)))
        assert runs[-1].returncode == 2 and "not a PostgreSQL URL" in runs[-1].stderr
    files = [path.read_text() for path in pathlib.Path().rglob("*.*")]
    assert PASSWORD not in "".join(files + [done.stdout + done.stderr for done in runs])


@pytest.mark.parametrize("old, new, keys, cause", [
    (PASSWORD, "wrong", {}, "password authentication failed"),
    (":" + PASSWORD, "", {}, "no password supplied"),
    ("/shop", "/postgres", {}, "Grant this user CREATE"),
    ("/shop", "/absent", {}, "Check the database"),
    ("", "", dict(buyers=70), "it allows 57, and this sale needs 71"),
])
def test_a_server_that_says_no(server, old, new, keys, cause):
    url = new.join(server.url.rsplit(old, 1)) if old else server.url
    assert_no_answer(flashlock("run", lock=ROW, postgres=url, **{**SMALL, **keys}), cause)


def test_a_user_with_too_few_connections(server):
    server.sql("ALTER USER shop CONNECTION LIMIT 5")
    try:
        assert_no_answer(flashlock("run", lock=ROW, postgres=server.url, **SMALL),
                         "too many connections for role", "--pool")
    finally:
        server.sql("ALTER USER shop CONNECTION LIMIT -1")


def test_dropped_connections_end_the_sale_and_the_schema_still_goes(server):
    with RunningSale(postgres=server.url, lock=ROW, **ENDLESS) as running:
        server.await_orders()
        server.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'shop'")
        assert running.finish() == 3 and "closed the connection" in running.said
        # If the holder is dropped first, a waiter gets its lock while it is still working.
        assert running.report()["verdict"] in ("inconclusive", "at-risk")


@pytest.mark.parametrize("keys, cause", [
    (dict(lock=ROW, update="release-first"), "released by the commit itself"),
    (dict(lock=ADVISORY, update="fenced"), "postgres-lease or zookeeper"),
    (dict(lock=ROW, fault="kind=partition,hold=1,for=1s"), "fault partition"),
    (dict(lock=ADVISORY, fault="kind=renew-error,hold=1"), "fault renew-error"),
    (dict(lock=LEASE, fault="kind=restart,hold=1"), "fault restart"),
    (dict(lock=LEASE, engine="virtual"), "postgres-lease lock runs only on a real server"),
    (dict(lock=LEASE, buyers=5000), "--pool"),
])
def test_what_cannot_work_is_refused_by_name(keys, cause):
    done = flashlock("run", **keys)
    assert done.returncode == 2 and cause in done.stderr


def test_keys_that_mean_nothing_are_noted(server):
    report = small_sale(server, lock=ROW, store="memory")
    assert report["scenario"]["store"] == "postgres"
    assert "Unused with the postgres-row lock: ttl, store." in report["notes"]
    assert "Unused with the set-lua lock: pool." in sale(engine="virtual", pool=5)["notes"]


# ---- Private servers ----

def await_private_server(running):
    """Waits until the buyers are connected, and returns the lines of postmaster.pid."""
    wait_until(lambda: len(running.servers()) > ENDLESS["buyers"] + 5, 60)
    return next(running.tmp.glob("*/pg/data/postmaster.pid")).read_text().splitlines()


def shared_memory_ids():
    return [line.split()[1] for line in pathlib.Path("/proc/sysvipc/shm").read_text().splitlines()]


@pytest.mark.alone
def test_a_private_server_takes_a_thousand_buyers_and_leaves_nothing():
    with RunningSale(lock=LEASE, store="postgres", buyers=1000, work=0, ttl="10s") as running:
        assert running.finish(200) == 0, running.said
        assert running.report()["totals"]["orders"] == 20
        assert running.servers() == [] and list(running.tmp.iterdir()) == []


def test_a_private_server_works_for_an_ordinary_user_whatever_libpq_is_told(monkeypatch):
    for name, value in dict(PGHOSTADDR="127.0.0.1", PGPORT="1", PGSSLMODE="require",
                            PGOPTIONS="-c default_transaction_read_only=on").items():
        monkeypatch.setenv(name, value)
    done, left = run_as_an_ordinary_user(lock=ROW, **SMALL)
    assert (done.returncode, left) == (0, []), done.stderr


def test_a_private_server_is_closed_to_others_and_dies_with_a_killed_flashlock():
    with RunningSale(lock=ROW, **ENDLESS) as running:
        pid_file = await_private_server(running)
        [folder] = running.tmp.iterdir()
        assert (stat.S_IMODE(folder.stat().st_mode), folder.stat().st_uid) == (0o700, os.geteuid())
        assert pid_file[5] == ""  # the address that it listens on
        memory = pid_file[6].split()[1]
        assert memory in shared_memory_ids()
        running.process.kill()
        wait_until(lambda: not running.servers() and memory not in shared_memory_ids())


@pytest.mark.parametrize("delay", [0.05, 0.3])
def test_ctrl_c_while_the_database_is_made_leaves_nothing(delay):
    with RunningSale(lock=ROW, **ENDLESS) as running:
        wait_until(lambda: list(running.tmp.glob("*/pg/data")))
        time.sleep(delay)
        running.process.send_signal(signal.SIGINT)
        assert running.finish() == 3 and running.seconds_to_end < 3
        assert running.servers() == [] and list(running.tmp.iterdir()) == []


@pytest.mark.parametrize("number, cause", [(signal.SIGKILL, "PostgreSQL server"),
                                           (signal.SIGSTOP, "has hung")])
def test_a_server_that_dies_or_hangs_in_mid_sale(number, cause):
    with RunningSale(lock=ROW, **ENDLESS) as running:
        await_private_server(running)
        time.sleep(0.5)
        signal_each(running.servers(), number)
        assert running.finish() == 3 and cause in running.said
        wait_until(lambda: not running.servers())
