"""A sale that runs in the background, and the traces that it may leave on the machine."""
import contextlib
import json
import os
import pathlib
import signal
import subprocess
import tempfile
import time

import redis

import calm
from harness import arguments, fail_on_a_crash, wait_until

# Outlasts any test, and is far from its lease.
ENDLESS = dict(stock=100000, buyers=10, purchases=10000, work="5ms", ttl="60s")


def unwrapped(text):
    return " ".join(text.split())


class RunningSale:
    """`with RunningSale(ttl="1s") as sale`. It has a TMPDIR of its own, and is killed on exit."""

    def __init__(self, *words, **keys):
        self.home = pathlib.Path(tempfile.mkdtemp(dir=".")).resolve()
        self.tmp = self.home / "tmp"
        self.tmp.mkdir()
        self.out = self.home / "report.json"
        self.command = arguments("run", *words, out=self.out, **keys)
        if "virtual" not in self.command:
            calm.note_real_sale()

    def __enter__(self):
        self.log = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(
            self.command, stdout=self.log, stderr=self.log,
            env={**os.environ, "TMPDIR": str(self.tmp)}, start_new_session=True)
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        with self.log:
            self._read_log()

    def _read_log(self):
        self.log.seek(0)
        said = self.log.read()
        fail_on_a_crash(self.process.returncode, said)
        self.said = unwrapped(said)

    def finish(self, seconds=60):
        """Waits for the end, and returns the exit code."""
        began = time.monotonic()
        self.process.wait(seconds)
        self.seconds_to_end = time.monotonic() - began
        self._read_log()
        return self.process.returncode

    def report(self):
        return json.loads(self.out.read_text())

    def servers(self):
        """The ids of the live processes that work in this sale's TMPDIR."""
        found = []
        for process in pathlib.Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(process / "cwd").startswith(f"{self.tmp}/"):
                    found.append(int(process.name))
        return found

    def private_client(self):
        """A client of the private server, by a path that is short however deep TMPDIR lies."""
        wait_until(lambda: list(self.tmp.glob("*/redis.sock")))
        client = redis.Redis(unix_socket_path=f"/proc/{self.servers()[0]}/cwd/redis.sock")
        wait_until(lambda: answers(client))
        return client


def signal_each(processes, number):
    """Any of them may have ended since it was listed."""
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, number)


@contextlib.contextmanager
def frozen(processes, seconds):
    """Stops them for the block, and for that long after it."""
    signal_each(processes, signal.SIGSTOP)
    try:
        yield
        time.sleep(seconds)
    finally:
        signal_each(processes, signal.SIGCONT)


def answers(client):
    with contextlib.suppress(redis.ConnectionError):
        return client.ping()


def await_selling(client, stock=ENDLESS["stock"]):
    """Waits until the server shows that something has been sold."""
    wait_until(lambda: any(int(client.get(key) or stock) < stock
                           for key in client.keys("flashlock:*:stock")))


def assert_no_answer(done, *causes):
    """Checks that a finished run gave exit 3, named the cause, and called nothing safe."""
    assert done.returncode == 3, done.stdout + done.stderr
    for cause in causes:
        assert cause in unwrapped(done.stdout + done.stderr)
    for path in pathlib.Path("results").glob("*.json"):
        assert json.loads(path.read_text())["verdict"] != "safe"
