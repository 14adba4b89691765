"""audit, on random traffic from a small model of clients that knows what really happened."""
import heapq
import itertools
import json
import math
import pathlib
import random

import pytest

from captures import EPOCH, Capture
from harness import flashlock

pytestmark = pytest.mark.cpu
TTL = 40


class Model:
    """Clients are generators that yield how long they wait, in ms."""

    def __init__(self, seed, release, connections, is_troubled):
        self.random = random.Random(seed)
        self.release, self.connections, self.is_troubled = release, connections, is_troubled
        self.is_constant = release == "del" and seed % 2
        self.start = self.random.uniform(0, 100)
        self.capture = Capture(self.start)
        self.now, self.lock, self.stock, self.version, self.thefts = 0, None, 10**6, 0, set()
        self.grants, self.overruns, self.unreleased, self.stale = set(), set(), set(), set()
        clients = [(self.random.random(), n, self.client(n)) for n in range(4)]
        heapq.heapify(clients)
        while self.now < 3000:
            self.now, n, client = heapq.heappop(clients)
            heapq.heappush(clients, (self.now + next(client) + self.random.uniform(0.05, 0.3), n,
                                     client))

    def send(self, n, command, *calls):
        """Returns the command's line, or 0 before the capture begins."""
        if self.now < self.start:
            return 0
        port = {"own": n, "pool": self.random.randrange(4), "shared": 0}[self.connections]
        self.capture.add(self.now, f"10.0.0.1:{5000 + port}", command, *calls)
        return len(self.capture.lines) - len(calls)

    def clock(self):
        return math.floor(round((EPOCH + 0.0005 + self.now / 1000) * 1e6) / 1000)

    def owner(self):
        return self.lock[0] if self.lock and self.clock() <= self.lock[1] else None

    def client(self, n):
        for count in itertools.count():
            owner = "1" if self.is_constant else f"owner-{n}-{count:08}"
            while True:
                line = self.send(n, f"SET lock:1 {owner} NX PX {TTL}")
                if not self.owner():
                    break
                yield self.random.uniform(0, 6)
            self.lock = (owner, expiry := self.clock() + TTL, n)
            self.grants.add(line)
            yield 0
            self.send(n, "GET stock:1")
            stock, version = self.stock, self.version
            luck = self.random.random() if self.is_troubled else 1
            yield self.random.uniform(*((TTL - 3, 2 * TTL) if luck < 0.03 else (0, 5)))
            if 0.03 <= luck < 0.035:
                self.unreleased.add(line)
                continue
            written = self.send(n, f"SET stock:1 {stock - 1}")
            self.stale |= {written} if version != self.version else set()
            self.stock, self.version = stock - 1, self.version + 1
            yield 0
            yield from self.let_go(n, owner)
            self.overruns |= {line} if self.clock() > expiry else set()
            yield self.random.uniform(0, 3)

    def let_go(self, n, owner):
        frees = self.owner() == owner or self.release == "del"
        if self.release == "script":
            self.send(n, f"EVALSHA release 1 lock:1 {owner}", "get lock:1", *["del lock:1"] * frees)
        elif self.release == "ifeq":
            self.send(n, f"DELEX lock:1 IFEQ {owner}")
        else:
            if self.release == "get-del":
                self.send(n, "GET lock:1")
                yield 0
            if frees:
                self.send(n, "DEL lock:1")
        if frees and self.owner() is not None and self.lock[2] != n:
            self.thefts.add(len(self.capture.lines))
        self.lock = None if frees else self.lock


def lines_of(report, kind, place=0):
    return {finding["lines"][place] for finding in report["findings"] if finding["kind"] == kind}


@pytest.mark.parametrize("connections", ["own", "pool", "shared"])
@pytest.mark.parametrize("release", ["script", "ifeq", "get-del", "del"])
def test_a_healthy_run_has_no_finding_and_few_uncertain_holds(release, connections):
    for seed in range(2):
        model = Model(seed, release, connections, is_troubled=False)
        report = model.capture.audit(stock_key="stock:*")
        assert (report["verdict"], report["findings"]) == ("safe", []), seed
        assert 0.98 * len(model.grants) <= report["totals"]["holds"] <= len(model.grants), seed


@pytest.mark.parametrize("connections", ["own", "pool", "shared"])
@pytest.mark.parametrize("release", ["script", "ifeq", "get-del", "del"])
def test_a_troubled_run_is_never_safe_and_no_finding_is_wrong(release, connections):
    for seed in range(4):
        model = Model(seed, release, connections, is_troubled=True)
        assert model.capture.audit()["verdict"] == "at-risk", seed
        report = model.capture.audit(stock_key="stock:*")
        overruns = lines_of(report, "overrun")
        in_doubt = {each["lines"][0] for each in report["findings"] if "; or line" in each["text"]}
        assert overruns - in_doubt <= model.overruns, seed
        assert report["totals"]["foreign_releases"] <= len(model.thefts), seed
        assert all(model.thefts & set(each["lines"]) for each in report["findings"]
                   if each["kind"] == "foreign-release"), seed
        assert lines_of(report, "lost-update", -1) <= model.stale, seed
        if release in ("script", "ifeq"):
            assert overruns <= model.overruns and report["totals"]["lost_locks"] == 0, seed
            assert len(overruns) >= 0.8 * len(model.overruns), seed
            assert report["totals"]["lost_updates"] >= 0.8 * len(model.stale), seed
            assert report["totals"]["uncertain"] <= 0.02 * len(model.grants), seed


@pytest.mark.parametrize("seed, lines", [(14, None), (110, 100)])
def test_a_pool_that_no_release_has_shown_yet_gives_no_foreign_release(seed, lines):
    model = Model(seed, "get-del", "pool", is_troubled=True)
    model.capture.lines = model.capture.lines[:lines]
    totals = model.capture.audit()["totals"]
    assert (totals["foreign_releases"], totals["lost_locks"], model.thefts) == (0, 0, set())


@pytest.mark.parametrize("release", ["get-del", "del"])
def test_a_connection_for_each_client_settles_releases_that_name_no_owner(release):
    models = [Model(seed, release, "own", is_troubled=True) for seed in range(4)]
    totals = [model.capture.audit()["totals"] for model in models]
    assert sum(each["uncertain"] for each in totals) < 0.02 * sum(len(m.grants) for m in models)
    if release == "del":
        assert sum(each["foreign_releases"] for each in totals) > 0.8 * sum(
            len(model.thefts) for model in models)


def soup(seed, length):
    """Commands on locks and stock, in any order and from anyone."""
    chance, capture, ms = random.Random(seed), Capture(0), 0
    for _ in range(length):
        ms += chance.choice([0.01, 0.5, 1, 3, 9, 60, -0.5] + [-2000] * (chance.random() < 0.01))
        key, stock = f"lock:{chance.randrange(1 + seed % 3)}", f"stock:{chance.randrange(2)}"
        owner = chance.choice(["1", *(f"owner-{n:08}" for n in range(2 + seed % 5 * 200))])
        commands = [f"SET {key} {owner} NX PX 10"] * 4 + [f"DEL {key}", f"GET {key}"] * 2 + [
            f"SETNX {key} {owner}", f"PEXPIRE {key} 10", f"SET {key} {owner} PX 10",
            f"DELEX {key} IFEQ {owner}", f"HINCRBY {key} {owner} {chance.choice([1, -1])}",
            f"ZADD {key} 1 {owner}", f"ZREM {key} {owner}", f"DEL {key} other", f"GET {stock}",
            f"SET {stock} {chance.randrange(3)}", f"DECR {stock}"
        ] + ["FLUSHALL", f"PERSIST {key}", f"PEXPIREAT {key} 1"] * (chance.random() < 0.05)
        client = f"10.0.0.{chance.randrange(2)}:{chance.randrange(3)}"
        if chance.random() < 0.5:
            capture.add(ms, client, chance.choice(commands))
        else:
            capture.add(ms, client, f"EVALSHA {chance.randrange(4)} 1 {key} {owner}",
                        *[f"get {key}"] * chance.randrange(2),
                        *chance.choices(commands, k=chance.randrange(3)))
    return capture


@pytest.mark.parametrize("seed", range(1, 4))
def test_any_order_of_commands_gives_a_report_that_opens(seed):
    report = soup(seed, 1000).audit(stock_key="stock:*", html="page.html")
    totals = report["totals"]
    assert totals["holds"] == len(report["holds"]) + report["holds_omitted"] and report["findings"]
    assert all(finding["lines"] for finding in report["findings"])
    pathlib.Path("report.json").write_text(json.dumps(report))
    assert flashlock("report", "report.json").returncode == 0
