"""Our proxy beside HAProxy. Each takes TCP on loopback, and passes it to Redis's unix socket."""
import contextlib
import pathlib
import socket
import statistics
import subprocess
import time
from typing import Iterator

from measure import PROGRAM, heading, run, show

HAPROXY_PORT = 26380
HAPROXY_CONFIG = """
global
    nbthread 1
    maxconn 200
listen redis
    mode tcp
    timeout connect 5s
    timeout client 1m
    timeout server 1m
    bind 127.0.0.1:{port}
    server redis unix@{redis}
"""


@contextlib.contextmanager
def running(*command: object) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def await_redis(port: int) -> None:
    for _ in range(500):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as line:
            line.sendall(b"PING\r\n")
            if line.recv(100):
                return
        time.sleep(0.01)
    raise SystemExit(f"no Redis answers on port {port}")


def commands_a_second(port: int) -> float:
    await_redis(port)
    table = run("redis-benchmark", "-p", port, "-c", 50, "-n", 100000, "-t", "set", "--csv").output
    return float(table.splitlines()[-1].split(",")[1].strip('"'))


def proxy() -> None:
    heading("Commands through a proxy, by redis-benchmark -c 50 (median of 5)")
    redis, config = pathlib.Path("redis.sock").resolve(), pathlib.Path("haproxy.cfg")
    config.write_text(HAPROXY_CONFIG.format(port=HAPROXY_PORT, redis=redis))
    with running("redis-server", "--port", 0, "--unixsocket", redis, "--save", ""), \
            running("/usr/sbin/haproxy", "-q", "-f", config), \
            running(pathlib.Path(PROGRAM).with_name("proxy_alone"), redis) as ours:
        assert ours.stdout
        port = int(ours.stdout.readline())
        rounds = [(commands_a_second(port), commands_a_second(HAPROXY_PORT)) for _ in range(5)]
    our_rate = statistics.median(rate for rate, _ in rounds)
    their_rate = statistics.median(rate for _, rate in rounds)
    show("HAProxy, one thread, TCP mode", their_rate, "a second")
    show("ours", our_rate, "a second")
    show("  of HAProxy's rate", 100 * our_rate / their_rate, "%", at_least=90)
