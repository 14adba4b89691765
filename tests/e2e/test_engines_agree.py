"""On generated sales whose events lie well apart, real and virtual time give the same totals."""
import itertools
import random

import pytest

from harness import on_a_calm_machine, sale

pytestmark = pytest.mark.tight
LOCKS = ["none", "local", "setnx", "setnx-expire", "set-del", "set-get-del", "set-lua",
         "watchdog", "redlock", "queue"]
UPDATES = ["decrement-first", "read-write", "check-decrement", "work-first", "atomic", "fenced",
           "versioned"]
FENCING = ["set-lua", "watchdog", "queue"]


def counts(report):
    return {name: value for name, value in report["totals"].items()
            if not name.endswith("_ms") and name != "lock_round_trips"}


def is_clear_cut(report):
    """Ends of work, lapses and arrivals cause all else, so no two of them may be close."""
    moments = []
    for hold in report["holds"]:
        if report["scenario"]["arrival"] != "at-once":
            moments.append(hold["requested_ms"])
        if hold["finished_ms"] is not None:
            moments.append(hold["finished_ms"])
            if hold["lease_end_ms"] is not None and hold["lease_end_ms"] < hold["finished_ms"] + 40:
                moments.append(hold["lease_end_ms"])
    moments.sort()
    return all(later - earlier >= 40 for earlier, later in zip(moments, moments[1:]))


def generate(lock, update):
    chance = random.Random(f"{lock} {update}")
    for seed in itertools.count():
        keys = dict(lock=lock, update=update, seed=seed, stock=chance.randint(2, 3), ttl="200ms",
                    retry="2ms", renew="off", nodes=3, buyers=5,
                    store=chance.choice(["redis", "memory"]),
                    work=",".join(f"{chance.randrange(50, 420, 10)}ms" for _ in range(5)))
        if lock in ("none", "local"):  # or who reads first would be a race
            keys.update(arrival="10/s", buyers=4)
        virtual = sale(engine="virtual", **keys)
        can_overlap = lock != "setnx" and update != "decrement-first"
        if is_clear_cut(virtual) and (virtual["totals"]["overlaps"] or not can_overlap):
            return keys, virtual


@pytest.mark.parametrize("lock, update", [(lock, update) for lock in LOCKS for update in UPDATES
                                          if update != "fenced" or lock in FENCING])
@on_a_calm_machine
def test_every_lock_and_update(lock, update):
    keys, virtual = generate(lock, update)
    real = sale(engine="real", **keys)
    assert (counts(real), real["verdict"]) == (counts(virtual), virtual["verdict"]), keys
