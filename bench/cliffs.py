"""Draws random commands, times each at two sizes, and lists the slowest for their work.

CLIFFS_SEED repeats a round, and CLIFFS_DRAWS sets its length.
"""
import json
import os
import pathlib
import random
import resource
import shlex
import statistics
import subprocess
from dataclasses import dataclass
from typing import Any

from captures import write_capture
from measure import PROGRAM, ROOT, heading, show

CAPS = ["timeout", "60", "prlimit", "--cpu=3", f"--as={2 << 30}", "--core=0"]
NOISE = 0.005  # seconds
REPORT = pathlib.Path("report.json")

LOCKS = [f"--lock {name}" for name in (
    "none", "local", "setnx", "setnx-expire", "set-del", "set-get-del", "set-lua", "watchdog",
    "queue", "redlock --retry 300ms")]  # Faster, these crowds would send more than a Redis serves.
LOCKS += [f"--like {name}" for name in (
    "redisson", "redis-py", "spring", "redis-semaphore", "redsync", "node-redlock")]
LOCKS += [f"--lock-script {shlex.quote(str(ROOT / 'examples/right'))}"]
FAULTS = ["pause,for=2s", "crash", "slowdown,for=1s,times=3", "release-error", "renew-error",
          "repeat", "lost-reply", "late-reply,by=2s", "partition,for=2s", "disconnect,for=2s",
          "evict", "clock-jump,by=2s"]
KEYS = {
    "retry": ["0", "1ms", "100ms", "50ms..250ms", "backoff(1ms..128ms)"],
    "wait": ["100ms", "10s", "10m"],
    "tries": ["1", "10", "1000"],
    "arrival": ["10/s", "1000/s"],
    "purchases": ["3"],
    "precheck": ["true"],
    "hosts": ["1", "20"],
    "local-lock": ["true"],
    "owner": ["shared"],
    "store": ["memory"],
    "update": ["atomic", "fenced", "versioned", "decrement-first", "stale-read"],
    "on-lost-lock": ["abort", "compensate"],
    "renew": ["off", "auto"],
    "ttl": ["300ms", "30s"],
    "rtt": ["2ms"],
    "fault": [f"kind={fault},{when}" for fault in FAULTS for when in ("hold=1", "chance=2%")]
    + [f"kind={fault},hold=1" for fault in ("restart", "failover")],  # Each reconnects every buyer.
    "products": ["10", "1000", "1000 --popularity zipf(1.1)", "20 --cart 1..3",
                 "20 --cart 1..3 --lock-order sorted"],
    "segments": ["10"],
    "quantity": ["1..3"],
    "unpaid": ["10%", "10% --restock locked"],
    "client-timeout": ["5s", "5s --dedupe atomic", "5s --dedupe in-lock"],
}
KEY_NAMES = [*KEYS, *["fault", "retry", "products"] * 2]  # These have had the most cliffs.
WORK = ["5ms", "10ms..50ms", "0ms..2s", "lognormal(median=120ms,p99=900ms)"]
FORMS = ["", "--html -", "--junit -", "--markdown -"]

# Each kind of command, and the smaller of its two sizes: buyers, schedules or lines.
KINDS = {"run": 1000, "run --trace": 300, "run --runs 2": 1000, "tune --runs 1": 200,
         "compare --runs 2 --vary seed=1,2": 500, "hunt": 300, "report": 1000, "audit": 10000}


@dataclass
class Draw:
    kind: str
    options: str
    form: str
    share: float  # items to a buyer; for audit, locks to a command

    def command(self, size: int) -> str:
        if self.kind == "audit":
            return f"audit capture-{size}-{self.share}.txt {self.form}"
        if self.kind == "hunt":
            return f"hunt --jobs 1 --runs {size} {self.options}"
        sale = f"--engine virtual --buyers {size} --stock {round(size * self.share)} {self.options}"
        if self.kind == "report":
            return f"run {sale} --out sale.json; report sale.json {self.form}"
        return f"{self.kind} --jobs 1 {sale} {self.form}"


def draw(chance: random.Random) -> Draw:
    kind = chance.choice(list(KINDS))
    names = sorted(set(chance.choices(KEY_NAMES, k=chance.randint(0, 4))))
    options = [*(f"--{name} {chance.choice(KEYS[name])}" for name in names),
               chance.choice(LOCKS), f"--work {chance.choice(WORK)}", "--seed 1"]
    return Draw(kind, " ".join(options), chance.choice(FORMS), chance.choice([0.05, 0.2, 1]))


def work_of(report: Any, size: int) -> float:
    """Purchases and holds, on each node. Polls are no work, since they can be counted."""
    if report["command"] in ("hunt", "audit"):
        return float(report.get("sales_tried") or report["commands"])
    scenario = report.get("scenario") or report["given"]
    nodes = scenario.get("nodes", 5) if scenario.get("lock") == "redlock" else 1
    is_sent_twice = scenario.get("client_timeout") not in (None, "none")
    purchases = size * scenario.get("purchases", 1) * (1 + is_sent_twice)
    if "timing" in report:
        return float(nodes * (purchases + report["timing"]["hold_ms"]["count"]))
    if report["command"] == "tune":  # About five sales come before those that it shows.
        sales = 5 + len(report.get("curve") or []) + len(report.get("sales_at_ttl") or [])
        return float(nodes * sales * (purchases + report["working_holds"]))
    return float(nodes * sum(row["runs"] * (purchases + row["summary"]["hold_ms.count"]["mean"])
                             for row in report.get("rows", [report])))


class Refused(Exception):
    """The options do not go together."""


class Died(Exception):
    """It crashed, or reached a cap."""


def cpu_seconds(words: str) -> float:
    REPORT.unlink(missing_ok=True)
    out = [] if "--out" in words else ["--out", str(REPORT)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*CAPS, PROGRAM, *shlex.split(words), *out], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode == 2:
        raise Refused
    if done.returncode not in (0, 1, 3) or (out and not REPORT.exists()):
        raise Died(words)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cost(drawn: Draw, size: int, start_up: float) -> float:
    """CPU seconds for a unit of work, of the last of the commands."""
    commands = drawn.command(size).split("; ")
    if drawn.kind == "audit" and not (capture := pathlib.Path(commands[0].split()[1])).exists():
        write_capture(capture, size / 10000, drawn.share)
    seconds = [cpu_seconds(words) for words in commands][-1]
    work = work_of(json.loads(REPORT.read_text()), size)
    if drawn.kind == "hunt" and work < size:
        raise Refused  # it ended early, so it has no size
    return max(seconds - start_up, NOISE) / work


def pasted(commands: str) -> str:
    return "; ".join(shlex.join(["flashlock", *shlex.split(words)])
                     for words in commands.split("; "))


def show_worst(title: str, factors: list[tuple[float, Draw]]) -> None:
    factors.sort(key=lambda pair: -pair[0])
    show(title, factors[0][0], "x", at_most=10)
    for factor, drawn in factors[:12]:
        print(f"  {factor:7.1f}  {pasted(drawn.command(10 * KINDS[drawn.kind]))}")


def cliffs() -> None:
    seed = int(os.environ.get("CLIFFS_SEED", random.randrange(10**6)))
    count = int(os.environ.get("CLIFFS_DRAWS", 300))
    heading(f"{count} random commands, with CLIFFS_SEED={seed}")
    chance = random.Random(seed)
    start_up = statistics.median(cpu_seconds("run --engine virtual --buyers 1") for _ in range(9))
    timed: list[tuple[Draw, float, float]] = []
    deaths: list[str] = []
    while len(timed) + len(deaths) < count:
        drawn = draw(chance)
        size = KINDS[drawn.kind]
        try:
            timed.append((drawn, cost(drawn, size, start_up), cost(drawn, 10 * size, start_up)))
        except Refused:
            pass
        except Died as death:
            deaths.append(str(death))

    show("ended, with no crash and within 3 s and 2 GB", len(timed), "", at_least=count)
    for words in deaths:
        print(f"           {pasted(words)}")
    usual = {kind: statistics.median(large for drawn, _, large in timed if drawn.kind == kind)
             for kind in {drawn.kind for drawn, _, _ in timed}}
    show_worst("the highest cost of a unit of work, over the command's median",
               [(large / usual[drawn.kind], drawn) for drawn, _, large in timed])
    show_worst("the most that this cost grows at ten times the size",
               [(large / small, drawn) for drawn, small, large in timed])
