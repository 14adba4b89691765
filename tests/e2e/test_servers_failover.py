"""Faults on a private server. Failover starts no replica, so here a real one is promoted."""
import contextlib
import socket
import socketserver
import threading

import pytest

from harness import ROOT, UserRedis, sale, wait_until
from running import RunningSale

pytestmark = pytest.mark.asleep
SALE = dict(stock=1, buyers=2, work="3s,100ms", ttl="60s", store="memory")
COUNTER_TOKEN = ROOT / "tests/locks/counter-token"
TOTALS = ("orders", "oversold", "duplicate_items", "final_stock", "overlaps", "failed_releases")


class Relay(socketserver.BaseRequestHandler):
    """Passes each command to whichever server is primary, as a managed service's proxy does."""

    def handle(self):
        while command := self.request.recv(65536):
            with self.server.switching, socket.create_connection(self.server.primary) as primary:
                primary.sendall(command)
                self.request.sendall(primary.recv(65536))


@contextlib.contextmanager
def proxy_to(server):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.primary = ("127.0.0.1", server.port)
        proxy.switching = threading.Lock()
        threading.Thread(target=proxy.serve_forever).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


def cut_off_replicas(primary):
    primary.client.execute_command("ACL", "SETUSER", "default", "-psync", "-sync")
    assert primary.client.execute_command("CLIENT", "KILL", "TYPE", "replica") == 1


def outcome(report):
    return report["verdict"], {name: report["totals"][name] for name in TOTALS}


@pytest.mark.parametrize("keys", [{}, {"lock_script": COUNTER_TOKEN, "update": "fenced"}],
                         ids=["set-lua", "counter-token"])
def test_promoting_a_replica_that_missed_the_grant_is_what_the_fault_does(keys):
    """The replica gives the same token again, so fencing does not help."""
    keys = {**SALE, **keys}
    with UserRedis("--repl-diskless-sync-delay", 0) as primary, proxy_to(primary) as proxy, \
            UserRedis("--replicaof", "127.0.0.1", primary.port, "--dbfilename", "r.rdb") as replica:
        primary.client.set("older", "data")
        # The link is "up" once the snapshot has loaded, which can be before later writes arrive.
        wait_until(lambda: replica.client.info("keyspace"))
        cut_off_replicas(primary)

        with RunningSale(redis=f"redis://127.0.0.1:{proxy.server_address[1]}", **keys) as running:
            wait_until(lambda: primary.client.keys("flashlock:*:lock"))
            with proxy.switching:
                primary.process.kill()
                assert replica.client.keys() == [b"older"]
                replica.client.execute_command("REPLICAOF", "NO", "ONE")
                proxy.primary = ("127.0.0.1", replica.port)
            assert running.finish() == 1, running.said
            promoted = running.report()

    assert promoted["verdict"] == "corrupt"
    for engine in "real", "virtual":
        assert outcome(promoted) == outcome(sale(fault="kind=failover,hold=1", engine=engine,
                                                 **keys))


def test_a_clock_jump_moves_what_scripts_see_of_time():
    keys = dict(lock_script=ROOT / "tests/locks/clock-lease", stock=2, buyers=2, work="1s,0ms",
                ttl="1m", fault="kind=clock-jump,hold=1,by=5m")
    assert sale(**keys)["verdict"] == sale(engine="virtual", **keys)["verdict"] == "corrupt"


@pytest.mark.spinning
def test_real_redlock_votes_split_while_a_failover_is_awaited():
    """One node's failover frees only a lock that was won with three votes: about one in three."""
    report = sale(lock="redlock", stock=200, buyers=20, purchases=20, work="2ms", retry="2ms",
                  fault="kind=failover,chance=100%")
    assert report["verdict"] == "corrupt"
