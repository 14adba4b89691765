"""compare, tune and hunt; and each real store and reader, on inputs of growing size."""
import gzip
import json
import math
import pathlib
import random
import re
import tempfile
from typing import Callable, Iterator

from measure import PROGRAM, ROOT, flashlock, heading, run, show


def show_growth(what: str, seconds: list[float]) -> None:
    """Each input is ten times the last, so a ratio much above 10 is a fault."""
    steps = ", ".join(f"{s * 1000:,.0f}" for s in seconds)
    show(f"{what} ({steps} ms)", seconds[-1] / seconds[-2], "x", at_most=15)


def wrong_examples() -> Iterator[tuple[str, str]]:
    """Each with the options that the manual gives it, under which a right lock passes."""
    manual = (ROOT / "docs/own-lock.md").read_text().split("## The wrong examples")[1]
    for options, names in re.findall(r"^\| `(--.*?)` \| (.*) \|$", manual, re.M):
        for name in re.findall(r"`([a-z-]+)`", names):
            yield name, options


def studies() -> None:
    heading("compare, tune and hunt, on all cores")
    show("compare: every lock against every hazard", flashlock("compare").seconds, "s", at_most=10)
    show("  with 100 stock and 200 buyers, on one core",
         flashlock("compare --stock 100 --buyers 200 --jobs 1").seconds, "s", at_most=10)
    tune = "tune --work exp(200ms)"
    show("tune, 100 buyers and 20 stock", flashlock(tune).seconds, "s", at_most=2)
    show("tune, 10,000 buyers and 1,000 stock",
         flashlock(f"{tune} --buyers 10000 --stock 1000").seconds, "s", at_most=10)
    for arrival in "at-once", "1000/s":
        words = ("tune --work lognormal(median=120ms,p99=900ms) --stock 500 --renew off --jobs 1 "
                 f"--seed 1 --arrival {arrival}")
        show(f"tune of examples/right over set-lua, arrival {arrival}",
             flashlock(words, "--lock-script", ROOT / "examples/right").seconds
             / flashlock(words).seconds, "x", at_most=3)
    hunts = (run(PROGRAM, "hunt", "--lock-script", ROOT / "examples/wrong" / lock, "--out", "-",
                 *options.split()) for lock, options in wrong_examples())
    show("hunt, the slowest find among the wrong locks", max(hunt.seconds for hunt in hunts), "s",
         at_most=2)
    for name in "set-lua", "watchdog", "queue":
        hunt = flashlock(f"hunt --lock {name} --update fenced")
        is_complete = hunt.report["complete"]
        show(f"hunt, a complete search at depth 2 of {name} with fenced",
             hunt.seconds if is_complete else math.inf, "s", at_most=20)


def stores() -> None:
    heading("Real sales of 200 and 2,000 orders by 20 buyers, start-up included")
    sales = [f"--lock queue --store {store}" for store in ("memory", "redis", "postgres")]
    sales += [f"--lock {lock}" for lock in (
        "none --update atomic", "local --hosts 1", "setnx", "setnx-expire", "set-del",
        "set-get-del", "set-lua", "watchdog", "redlock", "postgres-row", "postgres-advisory",
        "postgres-lease", "zookeeper")]
    for words in sales:
        show_growth(words.replace("--", ""), [
            flashlock(f"run {words} --work 0 --ttl 10s --buyers 20", "--purchases", n,
                      "--stock", 20 * n).seconds for n in (10, 100)])


def k6_point(ms: float) -> str:
    return json.dumps({"metric": "http_req_duration", "type": "Point",
                       "data": {"time": "2025-01-01T00:00:00Z", "value": ms, "tags": {}}})


Format = tuple[str, Callable[[float], str]]
FORMATS: dict[str, Format] = {
    "lines.txt": ("ms", lambda ms: f"{ms:.3f}"),
    "lines.txt.gz": ("ms", lambda ms: f"{ms:.3f}"),
    "table.csv": ("step,hold_ms", lambda ms: f"pay,{ms:.3f}"),
    "k6.csv": ("metric_name,timestamp,metric_value,status",
               lambda ms: f"http_req_duration,1700000000,{ms:.6f},200"),
    "k6.json": (k6_point(1), k6_point),
    "jmeter.jtl": ("timeStamp,elapsed,label,responseCode,success",
                   lambda ms: f"1700000000000,{ms:.0f},buy,200,true"),
}


def write_times(path: pathlib.Path, count: int) -> pathlib.Path:
    header, row = FORMATS[path.name]
    chance = random.Random(count)
    with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w") as file:
        file.write(header + "\n")
        file.writelines(row(chance.lognormvariate(5, 1)) + "\n" for _ in range(count))
    return path


def write_histogram(path: pathlib.Path, series: int) -> pathlib.Path:
    bounds = ["0.01", "0.1", "0.5", "1", "5", "+Inf"]
    path.write_text("".join(f'hold_seconds_bucket{{pod="{pod}",le="{bound}"}} {min(n, 4) * 9}\n'
                            for pod in range(series) for n, bound in enumerate(bounds)))
    return path


def readers() -> None:
    heading("Reading 10,000 to a million measured times")
    with tempfile.TemporaryDirectory() as name:
        def seconds(path: pathlib.Path) -> float:
            return flashlock("run --engine virtual --work", f"@{path}").seconds

        folder = pathlib.Path(name)
        for file in FORMATS:
            show_growth(file, [seconds(write_times(folder / file, 10 ** n)) for n in (4, 5, 6)])
        show_growth("Prometheus, 1,000 to 100,000 series",
                    [seconds(write_histogram(folder / "metrics", 10 ** n)) for n in (3, 4, 5)])
        many = flashlock("run --engine virtual --work",
                         f"@{write_times(folder / 'lines.txt', 10 ** 7)}")
        show("10 million times, one to a line", many.seconds, "s", at_most=5)
        show("  peak memory", many.megabytes, "MB", at_most=200)
