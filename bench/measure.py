"""Runs a program and measures it, and prints each figure beside its goal."""
import json
import os
import pathlib
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from typing import Any, Callable

ROOT = pathlib.Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("FLASHLOCK", str(ROOT / "build/release/flashlock"))
PEERS = ROOT / "bench/peers"
missed: list[str] = []


@dataclass
class Run:
    seconds: float
    megabytes: float  # the peak, of the largest single process
    output: str

    @property
    def report(self) -> Any:
        return json.loads(self.output)


def run(*command: object, exit_codes: tuple[int, ...] = (0, 1)) -> Run:
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = subprocess.run(["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name,
                               *map(str, command)], capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode not in exit_codes:
            raise SystemExit(f"{' '.join(map(str, command))}\n{done.stderr}")
        return Run(seconds, int(peak.read()) / 1024, done.stdout)


def flashlock(words: str, *more: object) -> Run:
    return run(PROGRAM, *words.split(), *more, "--out", "-")


def median_of(times: int, figure: Callable[[], float]) -> float:
    return statistics.median(figure() for _ in range(times))


def seconds_a_sale(words: str, *more: object) -> float:
    """In virtual time on one core, over about a second, the start-up included."""
    def seconds(runs: int) -> float:
        return flashlock(f"run {words} --engine virtual --jobs 1 --seed 1", *more,
                         "--runs", runs).seconds

    runs = 2
    while (taken := seconds(runs)) < 0.15:
        runs *= 5
    runs = max(int(runs / taken), 2)
    return seconds(runs) / runs


def heading(title: str) -> None:
    print(f"\n{title}", flush=True)


def show(what: str, figure: float, unit: str, at_least: float = 0, at_most: float = 0) -> None:
    goal = f"at least {at_least:g}" if at_least else f"at most {at_most:g}" if at_most else ""
    is_missed = figure < at_least or 0 < at_most < figure
    if is_missed:
        missed.append(what)
    digits = 0 if figure >= 100 else 1 if figure >= 10 else 2 if figure >= 1.1 else 3
    print(f"  {what:<62}{figure:>9,.{digits}f} {unit:<9}{goal}{'  MISSED' * is_missed}".rstrip(),
          flush=True)
