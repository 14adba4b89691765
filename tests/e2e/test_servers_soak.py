"""Real sales ended at random moments. SOAK_SALES=200 is the full run."""
import contextlib
import os
import random
import signal
import time

import pytest

from harness import UserRedis, wait_until
from running import ENDLESS, RunningSale, signal_each

# After a signal, flashlock waits only 300 ms for a server to remove its keys.
pytestmark = pytest.mark.tight
SALES = int(os.environ.get("SOAK_SALES", 16))
ENDINGS = ("SIGINT", "SIGTERM", "SIGKILL", "killed-server")
LOCKS = (dict(lock="set-lua"), dict(lock="setnx"), dict(lock="watchdog"),
         dict(lock="queue", update="fenced"), dict(lock="set-del", on_lost_lock="compensate"))
PRIVATE_LOCKS = (dict(lock="redlock"),
                 dict(fault="kind=restart,chance=0.05", update="atomic", ttl="300ms"))


def kill_a_server(running, own):
    if own:
        own.process.kill()
        return
    # One that a restart fault is about to kill anyway would not be missed, so keep at it.
    while running.process.poll() is None:
        signal_each(running.servers()[:1], signal.SIGKILL)
        time.sleep(0.05)


@pytest.mark.parametrize("seed", range(SALES))
def test_a_sale_ended_at_any_moment_leaves_nothing_behind(seed):
    chance = random.Random(seed)
    ending = ENDINGS[seed % len(ENDINGS)]
    with contextlib.ExitStack() as stack:
        own = stack.enter_context(UserRedis()) if seed // len(ENDINGS) % 2 else None
        keys = {**ENDLESS, **chance.choice(LOCKS if own else LOCKS + PRIVATE_LOCKS),
                "buyers": chance.choice((10, 100)), "redis": [own.url] if own else []}
        running = stack.enter_context(RunningSale(**keys))
        time.sleep(0.002 * 250 ** chance.random())  # as often in the start-up as in the sale
        if ending == "killed-server":
            kill_a_server(running, own)
        else:
            running.process.send_signal(signal.Signals[ending])

        # A signal that comes before flashlock can catch it finds nothing to clean up.
        expected = {3} if ending == "killed-server" else {3, -signal.Signals[ending]}
        assert running.finish() in expected, running.said
        wait_until(lambda: not running.servers())
        if running.out.exists():
            assert running.report()["verdict"] == "inconclusive"
        if ending != "SIGKILL":
            assert set(running.home.rglob("*")) <= {running.tmp, running.out}
        if own and ending in ("SIGINT", "SIGTERM"):
            assert own.client.keys() == []
