"""Writes MONITOR's output by hand, and records it from a real server among unrelated traffic."""
import contextlib
import itertools
import pathlib
import subprocess
import threading

import redis

from harness import ROOT, report_of, wait_until

OVERSELL = ROOT / "examples/audit/capture.txt"
A, B, C = "10.0.0.1:4001", "10.0.0.2:4002", "10.0.0.3:4003"
SECRET = "s3cretVALUEzz"
EPOCH = 1700000000


class Capture:
    """Times are in ms. It begins a minute early, so no lease from before it can still run."""

    def __init__(self, start=-60000):
        self.lines = ["OK"]
        self.add(start, C, "PING")

    def add(self, ms, client, command, *calls, db=0):
        for who, words in [(client, command), *(("lua", call) for call in calls)]:
            quoted = " ".join(f'"{word}"' for word in words.split())
            self.lines.append(f"{EPOCH + 0.0005 + ms / 1000:.6f} [{db} {who}] {quoted}")
        return self

    def take(self, ms, client, owner, key="lock:1", ttl=500):
        return self.add(ms, client, f"SET {key} {owner} NX" + f" PX {ttl}" * bool(ttl))

    def release(self, ms, client, owner, key="lock:1", works=True):
        return self.add(ms, client, f"EVALSHA release 1 {key} {owner}", f"get {key}",
                        *[f"del {key}"] * works)

    def save(self, path="capture.txt"):
        pathlib.Path(path).write_text("\n".join(self.lines) + "\n")
        return path

    def audit(self, **keys):
        return report_of("audit", self.save(), **keys)


def troubles(report):
    """The totals that are not 0."""
    return {name: value for name, value in report["totals"].items()
            if value and name != "duration_ms"}


def make_noise(port, stop):
    """A cache, sessions, rate limits, idempotency keys and a job queue."""
    client = redis.Redis(host="127.0.0.1", port=port)
    window = client.register_script("""
        if redis.call('ZCARD', KEYS[1]) < 1000 then redis.call('ZADD', KEYS[1], 1, ARGV[1]) end
        redis.call('PEXPIRE', KEYS[1], 50)""")
    for n in itertools.count():
        if client.get(f"cache:page:{n % 7}") is None:
            client.set(f"cache:page:{n % 7}", f'{{"a": "{SECRET}\n\xff"}}', nx=True, px=200)
        if n % 11 == 0:
            client.delete(f"cache:page:{n % 7}")
        client.set(f"session:{SECRET}", SECRET, ex=60)
        client.pipeline().set(f"rate:{n % 3}", 0, nx=True, px=100).incr(f"rate:{n % 3}").execute()
        client.set(f"idem:{SECRET}{n}", SECRET, nx=True, ex=60)
        if n % 10 == 0:
            client.delete(f"idem:{SECRET}{n}")
        window([f"window:{n % 2}"], [f"{SECRET}{n}"])
        client.pipeline().rpush("jobs", SECRET).lpop("jobs").execute()
        if stop.wait(0.01):
            return


@contextlib.contextmanager
def noise(server):
    stop = threading.Event()
    thread = threading.Thread(target=make_noise, args=(server.port, stop))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextlib.contextmanager
def recording(server, path="capture.txt"):
    file = pathlib.Path(path)
    with file.open("w") as out:
        monitor = subprocess.Popen(["redis-cli", "-h", "127.0.0.1", "-p", str(server.port),
                                    "MONITOR"], stdout=out)
    try:
        wait_until(file.read_text)
        with noise(server):
            yield
        server.client.echo("the end")
        wait_until(lambda: "the end" in file.read_text())
    finally:
        monitor.kill()
        monitor.wait()
