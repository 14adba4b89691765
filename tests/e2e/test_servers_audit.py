"""audit, on what real libraries and our own locks send to a real server."""
import json
import os
import pathlib
import signal
import subprocess
import time

import pytest
import redis.cluster

from captures import SECRET, noise, recording, troubles
from harness import (ROOT, UserRedis, arguments, fail_on_a_crash, flashlock, report_of, sale,
                     wait_until)
from test_servers_cluster import members  # noqa: F401 (a fixture)
from test_servers_tls import tls_server

pytestmark = pytest.mark.asleep
HOLDERS = ROOT / "tests/e2e/holders"
LIBRARIES = {
    "redis-py": (1, "/usr/bin/python3", HOLDERS / "redis_py.py"),
    "node-redlock": (1, "node", HOLDERS / "node.mjs", "redlock"),
    "redis-semaphore": (1, "node", HOLDERS / "node.mjs", "semaphore"),
    "symfony": (2, "php", HOLDERS / "symfony.php"),
}
NOISE = {"cache:page:*", "rate:*", "idem:*"}


def hold_with(library, server, ttl, works):
    copies, *command = LIBRARIES[library]
    processes = [subprocess.Popen([*map(str, [*command, server.port, ttl, *works])],
                                  stdout=subprocess.PIPE, text=True) for _ in range(copies)]
    logs = [json.loads(line) for process in processes
            for line in process.communicate()[0].splitlines()]
    assert len(logs) == copies * len(works)
    return logs


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("ttl, works", [(60000, [3] * 60), (300, ([3] * 29 + [600]) * 2)],
                         ids=["healthy", "overrun"])
def test_the_audit_agrees_with_a_real_librarys_own_log(library, ttl, works):
    with UserRedis() as server, recording(server):
        logs = hold_with(library, server, ttl, works)
    report = report_of("audit", "capture.txt")
    lost = sum(log["lost"] for log in logs)
    assert troubles(report) == {"holds": len(logs), **({"overruns": lost} if lost else {})}
    assert (lost > 0) == (ttl < max(works)) and len(report["findings"]) == lost
    lock, = report["locks"]
    assert lock["keys"] == 2 and lock["ttl_ms"] == pytest.approx(ttl, abs=1)
    assert {candidate["name"] for candidate in report["candidates"]} == NOISE
    if lost:
        assert lock["timing"]["hold_ms"]["max"] == pytest.approx(max(log["ms"] for log in logs),
                                                                 rel=0.3)


@pytest.mark.parametrize("lock", ["setnx", "setnx-expire", "set-del", "set-get-del", "set-lua",
                                  "watchdog", "queue", "redlock"])
@pytest.mark.parametrize("fault", [[], "kind=pause,hold=20,for=1s"], ids=["healthy", "paused"])
def test_the_audit_agrees_with_our_own_sale(lock, fault):
    keys = {} if lock == "setnx" else {"ttl": "400ms" if fault else "60s"}
    keys |= {"nodes": 1} if lock == "redlock" else {}
    with UserRedis() as server, recording(server):
        sold = sale(redis=server.url, lock=lock, stock=60, buyers=6, purchases=10, work="3ms",
                    retry="2ms..6ms", fault=fault, **keys)
    report = report_of("audit", "capture.txt", stock_key="flashlock:*:stock")
    totals = report["totals"]
    assert len(report["locks"]) == 1 and totals["uncertain"] <= 1
    assert totals["holds"] + totals["uncertain"] == len(sold["holds"])
    for name in ("overruns", "foreign_releases"):
        assert totals[name] == sold["totals"][name]
    assert (report["verdict"], totals["unreleased"]) == (sold["verdict"], 0)
    assert bool(totals["lost_updates"]) == (sold["verdict"] == "corrupt")
    if not fault:
        kinds = [finding["kind"] for finding in report["findings"]]
        assert kinds == ["no-expiry"] * (lock == "setnx")


def test_the_audit_follows_a_real_chain_of_wrong_deletes():
    with UserRedis() as server, recording(server):
        sold = sale(redis=server.url, lock="set-del", ttl="400ms", stock=200, buyers=6,
                    purchases=25, work="2ms..8ms", retry="2ms..6ms",
                    fault="kind=pause,hold=60,for=500ms")
    totals = report_of("audit", "capture.txt")["totals"]
    assert totals["uncertain"] <= 3
    assert totals["foreign_releases"] == pytest.approx(sold["totals"]["foreign_releases"], abs=3)


class Watch:
    """A live audit, which has begun once each of the servers has its monitor."""

    def __init__(self, servers, **keys):
        self.process = subprocess.Popen(arguments("audit", out="-", **keys), text=True,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        for server in servers:
            wait_until(lambda: any("O" in each["flags"] for each in server.client.client_list()))

    def end(self, interrupt=True):
        if interrupt:
            time.sleep(0.5)
            self.process.send_signal(signal.SIGINT)
        report, said = self.process.communicate(timeout=30)
        fail_on_a_crash(self.process.returncode, said)
        assert report and SECRET not in report + said, said
        return {**json.loads(report), "exit": self.process.returncode}


def test_live_over_tls_with_an_acl_and_saved():
    with tls_server("IP:127.0.0.1") as server:
        server.client.execute_command(f"ACL SETUSER auditor on >{SECRET} +monitor +info")
        watch = Watch([server], redis=f"rediss://auditor:{SECRET}@127.0.0.1:{server.tls_port}/2",
                      redis_ca="ca.crt", save="holds.txt", stock_key="stock:*")
        with noise(server):
            server.client.mset({"stock:1": 7, "other": SECRET})
            with server.client.lock("py:product:0", timeout=0.3) as lock:
                owner = lock.local.token.decode()
            logs = hold_with("redis-py", server, 300, [3] * 9 + [600])
        report = watch.end()
    assert troubles(report) == {"holds": 11, "overruns": sum(log["lost"] for log in logs)}
    assert {candidate["name"] for candidate in report["candidates"]} == NOISE
    saved = pathlib.Path("holds.txt").read_text()
    assert os.stat("holds.txt").st_mode & 0o777 == 0o600 and '"stock:1" "7"' in saved
    assert not any(word in saved for word in (SECRET, owner, "cache", "idem", "rate", "other"))
    assert '"SET" "py:product:' in saved.split("\n")[report["findings"][0]["lines"][0] - 1]
    assert report_of("tune", work="@holds.txt", runs=1)["work_file"]["count"] == 11


def test_every_primary_of_a_cluster_is_watched(members):  # noqa: F811
    watch = Watch(members, redis=members[1].url)
    cluster = redis.cluster.RedisCluster(host="127.0.0.1", port=members[0].port)
    assert len({cluster.get_node_from_key(f"lock:{n}").port for n in range(12)}) == 3
    for n in range(12):
        cluster.set(f"lock:{n}", f"{SECRET}{n}", nx=True, ex=60)
        cluster.delete(f"lock:{n}")
    assert troubles(watch.end()) == {"holds": 12}


def test_it_ends_by_itself_writes_nothing_and_takes_no_server_unasked():
    with UserRedis() as server:
        environment = {"FLASHLOCK_REDIS": server.url}
        server.client.config_resetstat()
        assert flashlock("audit", env=environment).returncode == 2
        assert flashlock("audit", "--for", "100ms", redis="env", env=environment,
                         save="none.txt").returncode == 3
        sent = {name.split("_")[1] for name in server.client.info("commandstats")}
        assert {name for name in sent if "config" not in name} == {"ping", "info", "monitor"}


@pytest.mark.parametrize("options, login, fix", [
    (["--user", "shop", "on", ">pw", "+get"], "shop:pw@", "+monitor"),
    (["--rename-command", "MONITOR", ""], "", "denies MONITOR"),
    (["--requirepass", "pw"], "", "wants a password"),
])
def test_a_denied_monitor_is_no_answer(options, login, fix):
    with UserRedis(*options, password="pw" if "--requirepass" in options else None) as server:
        done = flashlock("audit", redis=server.url.replace("//", "//" + login))
    assert done.returncode == 3 and fix in done.stderr


def test_a_replica_is_refused():
    with UserRedis() as primary, UserRedis("--replicaof", "127.0.0.1", primary.port) as replica:
        done = flashlock("audit", redis=replica.url)
    assert done.returncode == 3 and "primary" in done.stderr


def test_a_watch_that_falls_behind_or_loses_its_server_is_never_safe():
    with UserRedis() as server:
        watch = Watch([server], redis=server.url)
        hold_with("redis-py", server, 60000, [3])
        watch.process.send_signal(signal.SIGSTOP)
        for _ in range(200):
            server.client.set("big", "x" * 50000)
        time.sleep(1)
        watch.process.send_signal(signal.SIGCONT)
        report = watch.end(interrupt=False)
        assert (report["exit"], report["totals"]["holds"]) == (3, 1)
        assert "faster than it could be read" in report["cut_short"]

        watch = Watch([server], redis=server.url)
    assert "closed the connection" in watch.end(interrupt=False)["cut_short"]
