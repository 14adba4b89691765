"""The zookeeper lock, on private servers and on a user's."""
import os
import pathlib
import re
import signal
import time

import pytest

from harness import SANITIZED, flashlock, free_port, on_a_calm_machine, sale, wait_until
from other_servers import (PASSWORD, UserZookeeper, outcome, run_as_an_ordinary_user, side_by_side,
                           zookeeper_shell)
from running import ENDLESS, RunningSale, assert_no_answer, frozen

pytestmark = pytest.mark.asleep
SMALL = dict(lock="zookeeper", store="memory", stock=3, buyers=6, work="5ms", ttl="1s")
BLOCKED = {**SMALL, "work": "1h", "ttl": "30s"}
SLOW_SECOND_HOLD = "5ms,2500ms,5ms,5ms"


@pytest.fixture(scope="module")
def shared_server():
    with UserZookeeper(minSessionTimeout=800, maxClientCnxns=40) as server:
        yield server


@pytest.fixture
def server(shared_server):
    nodes = shared_server.count("znode_count")
    yield shared_server
    assert shared_server.count("znode_count") == nodes


def small_sale(server, **keys):
    return sale(**{**SMALL, "zookeeper": server.hosts, **keys})


def check_all(server, totals, cases):
    reports = side_by_side(lambda case: small_sale(server, **case[0]), cases)
    assert [outcome(report, *totals) for report in reports] == [case[1] for case in cases]
    return reports


@on_a_calm_machine
def test_slow_work_and_waiting_keep_the_session(server):
    reports = check_all(server, ["orders", "failed_releases"], [
        (dict(work=SLOW_SECOND_HOLD), ("safe", 3, 0)),
        (dict(work=SLOW_SECOND_HOLD, renew="off", on_lost_lock="abort"), ("safe", 3, 0)),
        (dict(fault="kind=pause,hold=2,for=200ms"), ("safe", 3, 0)),
    ])
    assert "Unused with the zookeeper lock: renew." in reports[1]["notes"]
    # A waiter whose session had expired would have drawn a second ticket.
    said = flashlock("run", "--trace", zookeeper=server.hosts, **{**SMALL, "work": "2s,0ms,0ms"})
    assert len(re.findall("create -e -s", said.stdout)) == SMALL["buyers"]


@on_a_calm_machine
def test_what_stops_the_heartbeats_loses_the_lock(server):
    pause = "kind=pause,hold=2,at=before-write,for=2500ms"
    reports = check_all(server, ["oversold", "overruns", "rejected_writes"], [
        (dict(fault=pause), ("corrupt", 1, 1, 0)),
        (dict(fault=pause, update="fenced"), ("safe", 0, 1, 1)),
        (dict(fault=pause, update="fenced", store="postgres"), ("safe", 0, 1, 1)),
        (dict(fault=pause, on_lost_lock="compensate"), ("corrupt", 1, 1, 0)),
        (dict(fault="kind=pause,hold=2,for=2500ms", on_lost_lock="abort"), ("safe", 0, 1, 1)),
        (dict(fault="kind=partition,hold=2,for=2s", work=SLOW_SECOND_HOLD), ("corrupt", 1, 1, 0)),
        (dict(fault="kind=renew-error,hold=2", work=SLOW_SECOND_HOLD), ("corrupt", 1, 1, 0)),
    ])
    assert reports[0]["holds"][1]["release"] == "lost"


@on_a_calm_machine
def test_a_session_that_is_left_behind_expires_and_is_not_closed(server):
    reports = check_all(server, ["orders", "overlaps"], [
        (dict(fault=fault), ("safe", 3, 0)) for fault in
        ("kind=crash,hold=2", "kind=release-error,hold=2", "kind=disconnect,hold=2,for=100ms")])
    for report in reports:
        assert 700 < report["holds"][2]["acquired_ms"] - report["holds"][1]["acquired_ms"] < 3000


def test_after_a_lost_reply_a_buyer_finds_its_own_ticket(server):
    holds = small_sale(server, fault="kind=lost-reply,hold=2", ttl="30s")["holds"]
    assert holds[1]["ending"] == "unheard" and holds[2]["buyer"] == holds[1]["buyer"]


@on_a_calm_machine
def test_waiters_give_up_and_hand_their_tickets_back(server):
    check_all(server, ["orders", "gave_up"], [
        (dict(work="700ms", wait="100ms"), ("safe", 1, 5)),
        (dict(work="700ms", tries=1), ("safe", 1, 5)),
        (dict(work="1h", limit="500ms"), ("inconclusive", 0, 0)),
    ])
    # A ticket that was not handed back would hold up the later purchases for its whole session.
    report = small_sale(server, work="500ms", wait="100ms", purchases=30, ttl="30s")
    assert report["totals"]["gave_up"] > 0 and outcome(report, "orders") == ("safe", 3)


@on_a_calm_machine
def test_the_granted_time_out_is_reported_and_is_the_lease(server):
    report = small_sale(server, ttl="200ms", fault="kind=pause,hold=1,for=300ms")
    assert report["verdict"] == "safe"
    assert "a session time-out of 800 ms, not the ttl of 200 ms" in " ".join(report["notes"])
    hold = report["holds"][1]
    assert hold["lease_end_ms"] - hold["acquired_ms"] == pytest.approx(800)


@on_a_calm_machine
def test_ctrl_c_ends_blocked_waiters_at_once(server):
    with RunningSale(zookeeper=server.hosts, **BLOCKED) as running:
        wait_until(lambda: server.count("ephemerals_count") == SMALL["buyers"])
        running.process.send_signal(signal.SIGINT)
        assert running.finish() == 3
        assert running.seconds_to_end < (5 if SANITIZED else 1)


def test_the_nodes_go_from_a_server_that_is_slow_to_answer(server):
    nodes = server.count("znode_count")
    with RunningSale(zookeeper=server.hosts, **BLOCKED) as running:
        wait_until(lambda: server.count("ephemerals_count") == SMALL["buyers"])
        with frozen([server.process.pid], seconds=1.5):
            running.process.terminate()
        assert running.finish() == 3 and "is left" not in running.said
    assert server.count("znode_count") <= nodes


def test_ctrl_c_gives_up_on_a_hung_server():
    with UserZookeeper() as hung, RunningSale(zookeeper=hung.hosts, **BLOCKED) as running:
        wait_until(lambda: hung.count("ephemerals_count") == SMALL["buyers"])
        hung.process.send_signal(signal.SIGSTOP)
        running.process.send_signal(signal.SIGINT)
        assert running.finish() == 3 and "is left on ZooKeeper" in running.said
        assert running.seconds_to_end < 10


def test_a_login_and_a_chroot_are_used_and_the_password_is_never_shown(server):
    login = f"addauth digest ann:{PASSWORD}"
    zookeeper_shell(server.hosts, login, "create /shop x auth::cdrwa")
    good = flashlock("run", env={"FLASHLOCK_ZOOKEEPER": f"ann:{PASSWORD}@{server.hosts}/shop"},
                     **SMALL)
    typed = flashlock("run", zookeeper=f"ann:{PASSWORD}@{server.hosts}/shop/", **SMALL)
    assert (good.returncode, typed.returncode) == (0, 0)
    saved = "".join(path.read_text() for path in pathlib.Path("results").iterdir())
    wrong = flashlock("run", zookeeper=f"ann:{PASSWORD}2@{server.hosts}/shop", **SMALL)
    assert wrong.returncode == 3 and "password is wrong" in wrong.stderr
    assert PASSWORD not in saved + "".join(run.stdout + run.stderr for run in (good, typed, wrong))
    zookeeper_shell(server.hosts, login, "delete /shop")


def test_a_server_that_says_no(server):
    for keys, cause in [(dict(zookeeper=server.hosts, buyers=300), "maxClientCnxns"),
                        (dict(zookeeper=server.hosts + "/absent"), "no such chroot"),
                        (dict(zookeeper=f"127.0.0.1:{free_port()}"), "Connection refused")]:
        assert_no_answer(flashlock("run", **{**SMALL, **keys}), cause)


def test_the_node_goes_from_a_slow_server_that_refused_some_buyers(server):
    with RunningSale(zookeeper=server.hosts, **{**SMALL, "buyers": 300}) as running:
        while running.process.poll() is None:
            with frozen([server.process.pid], seconds=0.3):
                pass
            time.sleep(0.01)
        assert running.finish() == 3 and "maxClientCnxns" in running.said
        assert "is left" not in running.said


def test_one_live_server_in_the_list_is_enough(server):
    hosts = f"127.0.0.1:{free_port()}, {server.hosts}"
    assert outcome(small_sale(server, zookeeper=hosts, ttl="30s"), "orders") == ("safe", 3)


@pytest.mark.parametrize("keys, cause", [
    (dict(zookeeper="zk://127.0.0.1:1"), "not a list of servers"),
    (dict(zookeeper="127.0.0.1:port"), "not a list of servers"),
    (dict(zookeeper=","), "not a list of servers"),
    (dict(fault="kind=evict,hold=1"), "fault evict"),
    (dict(engine="virtual"), "zookeeper lock runs only on a real server"),
])
def test_what_cannot_work_is_refused_by_name(keys, cause):
    done = flashlock("run", **SMALL, **keys)
    assert done.returncode == 2 and cause in done.stderr


# ---- Private servers ----

def await_private_server(running):
    """Waits until the buyers are connected, and returns the server's address."""
    def sockets():
        files = pathlib.Path(f"/proc/{running.process.pid}/fd").iterdir()
        return sum(file.is_socket() for file in files)
    wait_until(lambda: sockets() > SMALL["buyers"], 60)
    time.sleep(0.5)
    config = next(running.tmp.glob("*/zoo.cfg")).read_text()
    return "127.0.0.1:" + re.search(r"clientPort=(\d+)", config)[1]


def test_a_private_server_takes_a_hundred_buyers_of_an_ordinary_user():
    done, left = run_as_an_ordinary_user(**{**SMALL, "buyers": 100, "ttl": "10s"})
    assert (done.returncode, left) == (0, []), done.stderr
    assert "granted a session time-out of 10,000 ms." in done.stdout


def test_a_private_server_is_closed_to_others_and_dies_with_a_killed_flashlock():
    with RunningSale(**BLOCKED) as running:
        said = zookeeper_shell(await_private_server(running), "ls /", "create /mine")
        assert "Insufficient permission : /\n" in said and "Insufficient permission : /mine" in said
        assert running.servers()
        running.process.kill()
        wait_until(lambda: not running.servers())


@pytest.mark.parametrize("number, cause", [(signal.SIGKILL, "closed the connection"),
                                           (signal.SIGSTOP, "has hung")])
def test_a_server_that_dies_or_hangs_in_mid_sale(number, cause):
    with RunningSale(**{**SMALL, **ENDLESS, "ttl": "2s"}) as running:
        await_private_server(running)
        os.kill(*running.servers(), number)
        assert running.finish() == 3 and cause in running.said
        assert running.report()["verdict"] == "inconclusive"
        assert running.servers() == [] and list(running.tmp.iterdir()) == []


def test_with_no_server_to_start_it_names_the_package(tmp_path):
    assert_no_answer(flashlock("run", env={"PATH": str(tmp_path)}, **SMALL), "package zookeeper")
