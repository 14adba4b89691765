"""Retries a test of a real sale, but only when the machine was late during it."""
import collections
import contextlib
import copy
import fcntl
import functools
import os
import threading
import time
import warnings

RETRIES = 2
# A few delays of this size add up to the margin of a tight test.
LATE_MS = 5


class Turns:
    """Tests of one run share the machine. A test that retries waits to have it alone."""

    def __init__(self, folder):
        # Whoever waits keeps the gate, so no other test can start in the meantime.
        self.gate = open(folder / "gate.lock", "w")
        self.machine = open(folder / "machine.lock", "w")

    def take(self, alone=False):
        self.leave()
        fcntl.flock(self.gate, fcntl.LOCK_EX)
        fcntl.flock(self.machine, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        fcntl.flock(self.gate, fcntl.LOCK_UN)

    def leave(self):
        fcntl.flock(self.machine, fcntl.LOCK_UN)


turns = None  # set by conftest.py
attempt = None  # set while a test runs under on_a_calm_machine


class Attempt:
    """What one run of a test has seen."""

    def __init__(self, virtual_reports):
        self.virtual_reports = virtual_reports
        self.times_run = collections.Counter()
        self.had_real_sale = False
        self.delays = [(0, "")]  # (milliseconds, what was late)

    def excuse(self):
        """The evidence that a real sale missed its timing, or None."""
        late_ms, what = max(self.delays)
        if self.had_real_sale and late_ms > LATE_MS:
            return f"{what} {late_ms:.0f} ms late"


def late_holds(report):
    """How much longer than its work each hold took, where no fault was there to delay it."""
    struck = {strike["hold"] for strike in report.get("strikes", [])}
    return [(hold["finished_ms"] - hold["acquired_ms"] - hold["work_ms"], f"hold {hold['n']} ended")
            for hold in report.get("holds", [])
            if hold["n"] not in struck and None not in (hold["finished_ms"], hold["work_ms"])]


def note_real_sale(report=None):
    if attempt:
        attempt.had_real_sale = True
        attempt.delays += late_holds(report or {})


def watch(command, run):
    """Gives run()'s report. A retry gets the first report of a virtual sale, not a new one."""
    if not attempt:
        return run()
    attempt.times_run[command] += 1
    call = command, attempt.times_run[command]
    if earlier := attempt.virtual_reports.get(call):
        return copy.deepcopy(earlier)
    report = run()
    if report.get("engine") == "real":
        note_real_sale(report)
    elif report.get("engine") == "virtual":
        attempt.virtual_reports[call] = copy.deepcopy(report)
    return report


@contextlib.contextmanager
def timers_watched(delays):
    """Records late timers on each of a few cores: a report cannot show every delay."""
    done = threading.Event()

    def tick(core, seconds=0.005):
        os.sched_setaffinity(0, {core})
        while not done.is_set():
            due = time.monotonic() + seconds
            time.sleep(seconds)
            delays.append((1000 * (time.monotonic() - due), "a timer woke"))

    threads = [threading.Thread(target=tick, args=[core])
               for core in list(os.sched_getaffinity(0))[:4]]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()


def on_a_calm_machine(test):
    """For a test of a real sale with margins of tens of ms. See docs/testing.md."""
    @functools.wraps(test)
    def patient(*given, **named):
        global attempt
        virtual_reports = {}
        for retry in range(1, RETRIES + 2):
            attempt = this = Attempt(virtual_reports)
            try:
                with timers_watched(this.delays):
                    return test(*given, **named)
            except AssertionError as failure:
                if retry > RETRIES or not this.excuse():
                    raise
                name = os.environ["PYTEST_CURRENT_TEST"].removesuffix(" (call)")
                first_line = str(failure).partition("\n")[0][:200]
                warnings.warn(f"Retry {retry} of {name}, since {this.excuse()}: {first_line}")
            finally:
                attempt = None
            turns.take(alone=True)

    patient.has_tight_timing = True
    return patient
