"""The rule by which on_a_calm_machine retries a test."""
import concurrent.futures
import ctypes
import pathlib
import signal
import time
import warnings

import pytest

import calm
import harness
from harness import on_a_calm_machine, sale, wait_until
from running import ENDLESS, RunningSale

pytestmark = pytest.mark.asleep
QUICK = dict(stock=1, buyers=1, work=0, ttl="60s")
ALWAYS, NEVER = -1, 60_000


@pytest.fixture(autouse=True)
def turns_of_our_own(tmp_path, monkeypatch):
    """So that these retries do not wait for the other tests."""
    monkeypatch.setattr(calm, "turns", calm.Turns(tmp_path))


@pytest.fixture
def play(monkeypatch):
    """Runs a test that fails after body(), so many times. Gives its runs, end and warnings."""
    def run(body, late_ms, failures=99):
        monkeypatch.setattr(calm, "LATE_MS", late_ms)
        results, end = [], None

        @on_a_calm_machine
        def test():
            results.append(None)
            results[-1] = body()
            assert len(results) > failures, "the wrong verdict"

        with warnings.catch_warnings(record=True) as printed:
            warnings.simplefilter("always")
            try:
                test()
            except (AssertionError, pytest.fail.Exception) as failure:
                end = type(failure)
        return results, end, [str(each.message) for each in printed if each.category is UserWarning]
    return run


def test_a_late_real_sale_is_retried_and_says_so(play):
    runs, end, [printed] = play(lambda: sale(**QUICK), ALWAYS, failures=1)
    assert (len(runs), end) == (2, None)
    assert printed.startswith("Retry 1 of ") and "test_a_late_real_sale" in printed
    assert printed.endswith(" ms late: the wrong verdict")


def test_the_third_failure_stands(play):
    runs, end, printed = play(lambda: sale(**QUICK), ALWAYS)
    assert (len(runs), end, len(printed)) == (3, AssertionError, 2)


@pytest.mark.parametrize("engine, late_ms", [("real", NEVER), ("virtual", ALWAYS)])
def test_a_punctual_or_virtual_sale_is_not_retried(play, engine, late_ms):
    runs, end, printed = play(lambda: sale(engine=engine, **QUICK), late_ms)
    assert (len(runs), end, printed) == (1, AssertionError, [])


def test_a_retry_plays_only_the_real_sale_again(play):
    runs, _, _ = play(lambda: [sale(engine=engine, **QUICK)["seed"]
                               for engine in ("real", "virtual", "virtual")], ALWAYS)
    assert [len(set(seeds)) for seeds in zip(*runs)] == [3, 1, 1]
    assert len(set(runs[0])) == 3


@pytest.mark.parametrize("script", [
    "kill -SEGV $$", "exit 9", "exit 3",
    "echo {}; echo 'ERROR: AddressSanitizer: heap-use-after-free' >&2; exit 1",
    "echo {}; echo 'a.c:1:1: runtime error: signed integer overflow' >&2"])
def test_a_crash_or_a_sanitizers_report_is_not_retried(play, script, monkeypatch):
    broken = pathlib.Path("broken").resolve()
    broken.write_text(f"#!/bin/sh\n{script}\n")
    broken.chmod(0o700)

    def body():
        sale(**QUICK)
        monkeypatch.setattr(harness, "PROGRAM", str(broken))
        sale(**QUICK)

    runs, end, printed = play(body, ALWAYS)
    assert (len(runs), end, printed) == (1, pytest.fail.Exception, [])


def test_a_crash_in_the_background_outranks_a_failed_assertion(play):
    def body():
        with RunningSale(**ENDLESS) as running:
            running.private_client()  # by now, flashlock has its own handler for the signal
            running.process.send_signal(signal.SIGABRT)
            running.finish()
            raise AssertionError

    runs, end, _ = play(body, ALWAYS)
    assert (len(runs), end) == (1, pytest.fail.Exception)


def test_a_report_shows_a_frozen_hold_but_not_a_pause_that_was_asked_for():
    with RunningSale(**{**QUICK, "work": "1500ms"}) as running:
        client = running.private_client()
        wait_until(lambda: client.keys("flashlock:*:lock"))
        time.sleep(0.3)
        running.process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        running.process.send_signal(signal.SIGCONT)
        running.finish()
    assert max(calm.late_holds(running.report()))[0] > 400
    paused = sale(engine="virtual", stock=2, buyers=2, work="1s", ttl="60s",
                  fault="kind=pause,hold=1,for=5s")
    assert 0 <= max(calm.late_holds(paused))[0] < calm.LATE_MS


def test_a_late_timer_is_seen():
    delays = []
    with calm.timers_watched(delays):
        wait_until(lambda: delays)
        ctypes.PyDLL(None).usleep(200_000)  # keeps Python's lock, so no other thread runs
    assert max(delays)[0] > 100


def test_a_retry_has_the_machine_alone(tmp_path):
    other, retrier = calm.Turns(tmp_path), calm.Turns(tmp_path)
    other.take()
    retrier.take()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        for waiter, alone, holder in (retrier, True, other), (other, False, retrier):
            turn = pool.submit(waiter.take, alone)
            time.sleep(0.1)
            came_early = turn.done()
            holder.leave()
            turn.result()
            assert not came_early
