"""A real Redis Cluster of three."""
import contextlib
import signal
import socket

import pytest

from harness import UserRedis, flashlock, sale, wait_until
from running import ENDLESS, RunningSale, assert_no_answer

pytestmark = pytest.mark.asleep
SLOTS = 16384
BUS_OFFSET = 10000
QUICK = dict(stock=3, buyers=5, work=0, ttl="60s")


def new_member(folder):
    """Redis 6.2 cannot be told its bus port, so look for a port whose partner is free."""
    while True:
        member = UserRedis("--cluster-enabled", "yes", "--dir", folder)
        with contextlib.suppress(OSError, OverflowError), socket.socket() as probe:
            probe.bind(("127.0.0.1", member.port + BUS_OFFSET))
            return member


def order(member, *words):
    return member.client.execute_command("CLUSTER", *words)


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        three = [stack.enter_context(new_member(tmp_path_factory.mktemp("member")))
                 for _ in range(3)]
        for i, member in enumerate(three):
            order(member, "ADDSLOTS", *range(i * SLOTS // 3, (i + 1) * SLOTS // 3))
            order(member, "SET-CONFIG-EPOCH", i + 1)
        for i, member in enumerate(three):
            order(member, "MEET", "127.0.0.1", three[i - 1].port)
        wait_until(lambda: all(b"cluster_state:ok" in order(each, "INFO") for each in three), 60)
        yield three


@pytest.mark.parametrize("keys", [
    dict(lock="set-del"), dict(lock="watchdog"), dict(lock="queue", update="fenced"),
    dict(on_lost_lock="compensate")])
def test_any_members_url_will_do(members, keys):
    for member in members:
        assert sale(redis=member.url, runs=4, **keys, **QUICK)["verdicts"]["safe"] == 4
    assert [member.client.dbsize() for member in members] == [0, 0, 0]


def test_each_sale_finds_its_own_slots_member(members):
    for member in members:
        member.client.config_resetstat()
    assert sale(redis=members[0].url, runs=50, **QUICK)["verdicts"]["safe"] == 50
    assert all("cmdstat_set" in member.client.info("commandstats") for member in members)


def test_a_cluster_has_one_database(members):
    assert_no_answer(flashlock("run", redis=members[0].url + "/1"), "database")


def test_one_cluster_cannot_be_redlocks_independent_nodes(members):
    done = flashlock("run", lock="redlock", nodes=3, redis=[member.url for member in members])
    assert done.returncode == 2 and "are one server" in done.stderr, done.stderr


def test_a_slot_that_moves_in_mid_sale_gives_no_answer_and_keeps_no_key(members):
    with RunningSale(redis=members[0].url, **ENDLESS) as running:
        [source] = wait_until(lambda: [each for each in members if each.client.keys("*:lock")])
        target = members[members.index(source) - 1]
        slot = order(source, "KEYSLOT", source.client.keys()[0])
        source_id, target_id = order(source, "MYID"), order(target, "MYID")
        order(target, "SETSLOT", slot, "IMPORTING", source_id)
        # Frozen, the sale meets the slot only once it has wholly moved.
        running.process.send_signal(signal.SIGSTOP)
        order(source, "SETSLOT", slot, "MIGRATING", target_id)
        while keys := source.client.keys():
            source.client.migrate("127.0.0.1", target.port, keys, 0, 5000)
        for member in (target, source):
            order(member, "SETSLOT", slot, "NODE", target_id)
        running.process.send_signal(signal.SIGCONT)

        assert running.finish() == 3
        assert "moved the sale's slot" in running.said
        assert running.report()["verdict"] == "inconclusive"
        assert [member.client.dbsize() for member in members] == [0, 0, 0]
