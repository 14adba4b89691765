"""Real sales on a machine that is busy, or that freezes them. LOAD_SALES=50 is the full run."""
import contextlib
import os
import signal
import subprocess
import time

import pytest

from harness import sale, wait_until
from running import RunningSale

pytestmark = pytest.mark.tight
SALES = int(os.environ.get("LOAD_SALES", 10))


@contextlib.contextmanager
def every_core_busy():
    spinners = [subprocess.Popen(["timeout", "900", "sh", "-c", "while :; do :; done"])
                for _ in range(2 * os.cpu_count())]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.terminate()
            spinner.wait()


@pytest.mark.parametrize("keys", [dict(lock="set-lua"), dict(lock="set-del"),
                                  dict(lock="watchdog"), dict(lock="queue", update="fenced")],
                         ids=lambda keys: keys["lock"])
@pytest.mark.alone
def test_a_busy_machine_makes_no_false_alarm(keys):
    with every_core_busy():
        report = sale(work="0ms..5ms", ttl="5s", runs=SALES, **keys)
    assert (report["verdicts"]["safe"], report["exit"]) == (SALES, 0)


def freeze_once_locked(running, seconds):
    client = running.private_client()
    wait_until(lambda: client.keys("flashlock:*:lock"))
    time.sleep(0.1)
    running.process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    running.process.send_signal(signal.SIGCONT)
    running.finish()
    return running.report()


@pytest.mark.parametrize("lock", ["set-lua", "watchdog"])
def test_a_holder_that_the_machine_stalled_is_not_blamed_for_its_work(lock):
    with RunningSale(lock=lock, buyers=1, work="1500ms", ttl="2s") as running:
        report = freeze_once_locked(running, 3)
    assert report["verdict"] == "at-risk"
    assert "this machine stalled hold 1" in report["findings"][0]["text"]


def test_a_freeze_while_a_dead_holders_lease_runs_out_is_not_stuck():
    with RunningSale(buyers=3, stock=2, work=0, ttl="700ms", fault="kind=crash,hold=1") as running:
        report = freeze_once_locked(running, 3)
    assert (report["verdict"], report["totals"]["orders"]) == ("safe", 2)
