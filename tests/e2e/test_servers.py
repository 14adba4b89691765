"""A user's own Redis: how it is named, what is left on it, and each way in which it can fail."""
import contextlib
import http.server
import re
import signal
import threading

import pytest

from harness import UserRedis, flashlock, free_port, sale, wait_until
from running import ENDLESS, RunningSale, assert_no_answer, await_selling, frozen

pytestmark = pytest.mark.asleep
QUICK = dict(stock=3, buyers=5, work=0, ttl="60s")


@pytest.fixture
def server():
    with UserRedis() as started:
        yield started


def scripts_run(server):
    calls = server.client.info("commandstats")
    return sum(calls.get(f"cmdstat_{name}", {}).get("calls", 0) for name in ("eval", "evalsha"))


def with_login(server, login):
    return server.url.replace("//", f"//{login}@")


def test_the_option_the_variable_and_a_unix_socket_all_lead_to_it():
    with UserRedis("--unixsocket", "r.sock") as server:
        path = f"/proc/{server.process.pid}/cwd/r.sock"
        for way in (dict(redis=server.url), dict(redis=f"redis://localhost:{server.port}"),
                    dict(env={"FLASHLOCK_REDIS": server.url}), dict(redis="r.sock"),
                    dict(redis=path), dict(redis=f"unix://{path}?db=2")):
            before = scripts_run(server)
            assert sale(**way, **QUICK)["verdict"] == "safe"
            assert scripts_run(server) > before


def test_a_password_and_a_database_are_used_and_the_password_is_never_shown(tmp_path):
    with UserRedis(password="s3c/r@t") as server:
        url = with_login(server, ":s3c%2Fr%40t") + "/7"
        done = flashlock("run", "--trace", redis=url, junit="j.xml", markdown="m.md", **QUICK)
        assert done.returncode == 0, done.stderr
        written = "".join(path.read_text() for path in tmp_path.rglob("*.*"))
        assert "s3c" not in done.stdout + done.stderr + written
        with RunningSale(redis=url, **ENDLESS):
            assert list(wait_until(lambda: server.client.info("keyspace"))) == ["db7"]


@pytest.mark.parametrize("keys", [
    dict(lock="setnx"), dict(lock="set-lua", update="fenced"), dict(lock="watchdog"),
    dict(lock="queue", update="fenced", fault="kind=crash,hold=1", ttl="100ms"),
    dict(on_lost_lock="compensate", ttl="5ms", work="20ms"),
    dict(lock="setnx", fault="kind=crash,hold=1"), dict(runs=3)])
def test_only_the_users_own_keys_remain(server, keys):
    theirs = {b"flashlock:{theirs}:lock": b"1", b"lock": b"2", b"stock": b"3"}
    server.client.mset(theirs)
    assert flashlock("run", redis=server.url, **{**QUICK, **keys}).returncode in (0, 1)
    assert {key: server.client.get(key) for key in server.client.keys()} == theirs


def test_two_runs_share_a_server(server):
    keys = dict(redis=server.url, stock=20, buyers=30, work="40ms", ttl="60s")
    with RunningSale(**keys) as one, RunningSale(**keys) as other:
        wait_until(lambda: len(server.client.keys("flashlock:*:stock")) == 2)
        for running in (one, other):
            assert running.finish() == 0, running.said
            assert running.report()["totals"]["orders"] == 20


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT])
@pytest.mark.tight
def test_a_signal_cleans_up_and_still_writes_the_report(server, number):
    with RunningSale(redis=server.url, lock="queue", **ENDLESS) as running:
        await_selling(server.client)
        running.process.send_signal(number)
        assert running.finish() == 3
        assert running.report()["verdict"] == "inconclusive"
        assert server.client.keys() == []


@pytest.mark.parametrize("keys", [dict(update="versioned"), dict(lock="queue", update="fenced"),
                                  dict(lock="watchdog", on_lost_lock="compensate")])
def test_after_a_kill_the_keys_expire_by_themselves(server, keys):
    with RunningSale(redis=server.url, **keys, **ENDLESS):
        await_selling(server.client)
    left = server.client.keys()
    assert left
    for key in left:
        assert re.match(rb"flashlock:\{\w{20}\}:", key)
        assert server.client.pttl(key) != -1, key


def test_flushed_scripts_are_sent_again(server):
    with RunningSale(redis=server.url, stock=30, buyers=30, work="20ms", ttl="60s") as running:
        while running.process.poll() is None:
            server.client.script_flush()
        assert running.finish() == 0, running.said
        assert "errorstat_NOSCRIPT" in server.client.info("errorstats")


def test_a_refused_connection(server):
    server.process.kill()
    server.process.wait()
    assert_no_answer(flashlock("run", redis=server.url), f"{server.port}", "Connection refused")
    assert_no_answer(flashlock("run", redis="./missing.sock"), "No such file")


def test_a_wrong_missing_or_needless_password(server):
    with UserRedis(password="right") as guarded, UserRedis("--rename-command", "AUTH", "") as odd:
        for url, cause in ((with_login(guarded, ":s3cret"), "wrong password"),
                           (with_login(guarded, "ann:s3cret"), "wrong password or user"),
                           (guarded.url, "wants a password"),
                           (with_login(server, ":s3cret"), "has no password"),
                           (with_login(odd, ":s3cret"), "refused the login")):
            done = flashlock("run", redis=url)
            assert_no_answer(done, cause)
            assert "s3cret" not in done.stdout + done.stderr


@pytest.mark.parametrize("command, cause", [
    ("CONFIG SET maxclients 4", "too many clients"),
    ("CONFIG SET maxmemory 1", "out of memory"),
    ("CONFIG SET min-replicas-to-write 1", "too few replicas"),
    ("ACL SETUSER default -@scripting", "denies a command"),
    ("ACL SETUSER default -del", "denies a command"),
    ("ACL SETUSER default -get", "denies a command"),
    ("ACL SETUSER default resetkeys ~theirs:*", "denies a command or a key")])
def test_a_server_that_says_no(server, command, cause):
    server.client.execute_command(*command.split())
    assert_no_answer(flashlock("run", redis=server.url, **QUICK), cause, str(server.port))
    assert server.client.dbsize() == 0


def test_a_read_only_replica(server):
    with UserRedis("--replicaof", "127.0.0.1", server.port) as replica:
        assert_no_answer(flashlock("run", redis=replica.url), "read-only replica")


def test_a_database_that_is_not_there(server):
    assert_no_answer(flashlock("run", redis=server.url + "/99"), "no such database")


def test_a_server_of_another_kind():
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as web:
        threading.Thread(target=web.handle_request, daemon=True).start()
        assert_no_answer(flashlock("run", redis=f"redis://127.0.0.1:{web.server_port}"),
                         "does not answer as Redis does")


def test_an_acl_user_with_few_rights(server):
    server.client.execute_command(
        *"ACL SETUSER ann resetchannels on >s3cret ~flashlock:* &flashlock:*".split(),
        *"+@all -@dangerous -ping".split())
    for lock in ("set-del", "set-lua", "watchdog", "queue"):
        assert sale(redis=with_login(server, "ann:s3cret"), lock=lock, **QUICK)["exit"] == 0
    server.client.execute_command(*"ACL SETUSER ann -scan".split())
    assert sale(redis=with_login(server, "ann:s3cret"), lock="queue", **QUICK)["exit"] == 0
    assert server.client.keys() == []


@pytest.mark.parametrize("number, cause", [(signal.SIGKILL, "closed the connection"),
                                           (signal.SIGSTOP, "has hung")])
def test_a_server_that_dies_or_hangs_in_mid_sale(server, number, cause):
    with RunningSale(redis=server.url, **ENDLESS) as running:
        await_selling(server.client)
        server.process.send_signal(number)
        assert running.finish() == 3
        assert cause in running.said
        assert running.report()["verdict"] == "inconclusive"


def test_dropped_connections_end_the_sale_and_the_keys_still_go(server):
    with RunningSale(redis=server.url, **ENDLESS) as running:
        await_selling(server.client)
        server.client.client_kill_filter(_type="normal", skipme=True)
        assert running.finish() == 3
        assert server.client.keys() == []


# Long enough for a server with `timeout 1` to close every connection that is not blocked.
IDLE = dict(stock=2, buyers=2, work="4s,0ms", retry="4s", ttl="60s")


# The queue's waiter comes late. If BLPOP waits longer than the time-out, Redis may close the
# connection between the end of the wait and its reply, and the sale then has no answer.
@pytest.mark.parametrize("keys", [dict(lock="set-lua", update="check-decrement"),
                                  dict(lock="queue", arrival="0ms,3800ms"), dict(lock="watchdog")])
def test_connections_that_timed_out_are_opened_again(keys):
    with UserRedis("--timeout", 1) as server:
        report = sale(redis=server.url, **keys, **IDLE)
        assert (report["exit"], report["totals"]["orders"]) == (0, 2)
        assert report["totals"]["final_stock"] == 0
        assert server.client.keys() == []


@pytest.mark.parametrize("saves", [False, True])
def test_a_server_that_restarts_while_all_are_idle_gives_no_answer(server, saves):
    with RunningSale(redis=server.url, store="memory", **{**IDLE, "buyers": 1}) as running:
        wait_until(lambda: server.client.keys("flashlock:*:lock"))
        if saves:
            server.client.save()
        server.__exit__()
        with server:
            assert running.finish() == 3
        assert "has restarted" in running.said


def test_without_info_a_time_out_cannot_be_told_from_a_restart():
    with UserRedis("--timeout", 1, "--rename-command", "INFO", "") as server:
        assert_no_answer(flashlock("run", redis=server.url, **IDLE), "idle", "allow INFO")


def test_the_keys_go_from_a_server_that_is_slow_to_answer(server):
    with RunningSale(redis=server.url, lock="queue", **ENDLESS) as running:
        await_selling(server.client)
        with frozen([server.process.pid], seconds=1.5):
            running.process.terminate()
        assert running.finish() == 3 and "may be left" not in running.said
        assert server.client.keys() == []


def test_ctrl_c_gives_up_on_a_hung_server_and_names_the_keys_that_are_left(server):
    with RunningSale(redis=server.url, **ENDLESS) as running:
        await_selling(server.client)
        server.process.send_signal(signal.SIGSTOP)
        running.process.send_signal(signal.SIGINT)
        assert running.finish() == 3
        assert running.seconds_to_end < 10
        assert running.report()["verdict"] == "inconclusive"
        server.process.send_signal(signal.SIGCONT)
        pattern = running.said.split("--pattern '")[1].split("'")[0]
        assert set(server.client.keys(pattern)) == set(server.client.keys()) != set()


def test_redlock_takes_one_server_for_each_node():
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(UserRedis()) for _ in range(3)]
        urls = [server.url for server in servers]
        assert sale(lock="redlock", nodes=3, redis=urls, **QUICK)["verdict"] == "safe"
        assert all(scripts_run(server) and not server.client.keys() for server in servers)

        alias = urls[0].replace("127.0.0.1", "localhost")
        for wrong, cause in ((urls[:2], "uses 3 Redis servers"),
                             ([*urls[:2], alias], "are one server")):
            done = flashlock("run", lock="redlock", nodes=3, redis=wrong)
            assert done.returncode == 2 and cause in done.stderr, done.stderr


@pytest.mark.parametrize("fault", ["evict", "restart", "failover", "clock-jump,by=1s"])
def test_server_faults_are_refused_before_anything_connects(fault):
    done = flashlock("run", redis=f"redis://127.0.0.1:{free_port()}", fault=f"kind={fault},hold=1")
    assert done.returncode == 2 and "refused on your own server" in done.stderr


@pytest.mark.parametrize("kind, foreign_releases", [("partition", 1), ("disconnect", 0)])
def test_a_release_that_was_given_up_on_lands_late_unless_disconnected(kind, foreign_releases):
    with UserRedis() as server:
        report = sale(redis=server.url, lock="set-del", stock=2, buyers=2, work="0ms,2500ms",
                      ttl="2s", command_timeout="10ms", fault=f"kind={kind},hold=1,for=3s")
        assert report["totals"]["foreign_releases"] == foreign_releases
        assert not server.client.info("keyspace")
