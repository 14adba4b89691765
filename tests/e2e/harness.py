"""Runs the flashlock program, and the servers that a user might point it at."""
import contextlib
import errno
import json
import os
import pathlib
import random
import signal
import socket
import subprocess
import time

import pytest
import redis

import calm
from calm import on_a_calm_machine  # noqa: F401 (tests import it from here)

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("FLASHLOCK", str(ROOT / "build/test/flashlock"))
SANITIZED = bool(os.environ.get("FLASHLOCK_SANITIZE"))
UNDER_TSAN = os.environ.get("FLASHLOCK_SANITIZE") == "thread"
CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL, signal.SIGFPE,
           signal.SIGTRAP)


def is_searched_table(command):
    has_no_scenario = all(word.startswith("--") for word in command[2:3])
    return command[1:2] == ["compare"] and has_no_scenario and not {
        "--vary", "--shop", "--help", "real"} & set(command)


def arguments(*words, **keys):
    """Turns ttl="1s" into --ttl 1s. A list repeats the option."""
    command = [PROGRAM, *map(str, words)]
    for key, values in keys.items():
        for value in values if isinstance(values, list) else [values]:
            command += ["--" + key.replace("_", "-"), str(value)]
    if UNDER_TSAN and is_searched_table(command) and "setnx" not in command:
        pytest.skip("a search is 40 times slower under TSan; the table of setnx runs its threads")
    return command


def fail_on_a_crash(exit_code, said):
    """pytest.fail raises no AssertionError, so nothing retries it."""
    if -exit_code in CRASHES or "Sanitizer" in said or "runtime error:" in said:
        pytest.fail(f"flashlock crashed, with exit code {exit_code}:\n{said}")


def flashlock(*words, stdin=None, env=None, seconds=300, **keys):
    """Runs the program to its end, and returns the CompletedProcess."""
    done = subprocess.run(arguments(*words, **keys), input=stdin or "", capture_output=True,
                          text=True, timeout=seconds, env={**os.environ, **(env or {})})
    fail_on_a_crash(done.returncode, done.stderr)
    if done.returncode not in (0, 1, 2, 3):
        pytest.fail(f"flashlock ended with exit code {done.returncode}:\n{done.stderr}")
    return done


def report_of(*words, **keys):
    """Runs a command, and returns its JSON report with the exit code added as "exit"."""
    def run():
        done = flashlock(*words, out="-", **keys)
        if not done.stdout:
            pytest.fail(f"flashlock gave no report:\n{done.stderr}")
        return {**json.loads(done.stdout), "exit": done.returncode}
    return calm.watch(repr((words, keys)), run)


def sale(*words, **keys):
    return report_of("run", *words, **keys)


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            pytest.fail("waited in vain")
        time.sleep(0.01)
    return result


# Linux gives out ports from 32768 up. Ours stay below that, even with the 10000 that a Redis
# Cluster adds for its bus.
PORTS = range(12000, 22000)
PORT_CLAIMS = []


def free_port():
    """A port that no other test gets while this process lives, even in another run of the tests."""
    while True:
        port = random.SystemRandom().choice(PORTS)
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0flashlock-test-port-{port}")
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError as error:
            claim.close()
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            PORT_CLAIMS.append(claim)
            return port


class UserRedis:
    """A redis-server on loopback, as a user's own: `with UserRedis("--maxclients", 5) as s`."""

    def __init__(self, *options, password=None):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis(port=self.port, host="127.0.0.1", password=password)
        self.options = [*map(str, options), *(["--requirepass", password] if password else [])]

    def __enter__(self):
        self.process = subprocess.Popen(
            ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", "",
             *self.options], stdout=subprocess.DEVNULL)
        wait_until(self._answers)
        return self

    def _answers(self):
        with contextlib.suppress(redis.ConnectionError):
            return self.client.ping()

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
