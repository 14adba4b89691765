"""Whether virtual buyers wait as long as real ones do."""
import statistics

from measure import flashlock, heading, show

SALES = [
    "--stock 50 --buyers 200 --work 10ms --retry 100ms",
    "--stock 50 --buyers 200 --work 1ms --retry 10ms",
    "--stock 5 --buyers 5 --work 1ms --retry 50ms",
    "--stock 20 --buyers 20 --work 10ms --retry 100ms",
    "--stock 50 --buyers 50 --work 2ms --retry 20ms",
    "--stock 20 --buyers 100 --work 5ms..20ms --retry 50ms",
    "--stock 20 --buyers 100 --work 5ms --retry 50ms..250ms",
    "--stock 20 --buyers 50 --work 2ms --retry 20ms --lock redlock",
    "--stock 100 --buyers 100 --work 1ms --lock queue",
    "--stock 100 --buyers 100 --work 1ms --lock watchdog",
]
SPLIT_VOTES = "run --lock redlock --stock 10 --buyers 20 --work 10ms..50ms --ttl 500ms --seed 1"


def medians(sale: str, engine: str) -> tuple[float, float]:
    """The time to sell out, and the 99th percentile of the waits."""
    reports = [flashlock(f"run {sale} --ttl 10s --engine {engine} --seed {seed}").report
               for seed in range(1, 8)]
    return (statistics.median(report["totals"]["last_order_ms"] for report in reports),
            statistics.median(report["timing"]["wait_ms"]["p99"] for report in reports))


def waits() -> None:
    heading("Virtual and real medians of 7 sales: the longer over the shorter")
    for sale in SALES:
        print(f"  {sale}")
        for name, virtual, real in zip(("sell-out", "p99 wait"), medians(sale, "virtual"),
                                       medians(sale, "real")):
            show(f"  {name}: {virtual:,.0f} ms virtual, {real:,.0f} ms real",
                 max(virtual, real) / min(virtual, real), "x", at_most=1.5)

    heading("Redlock sales that split votes leave corrupt")
    for fault in ("failover,hold=3", "evict,chance=100%"):
        for engine, runs in (("virtual", 2000), ("real", 40)):
            report = flashlock(f"{SPLIT_VOTES} --fault kind={fault} --engine {engine}",
                               "--runs", runs).report
            show(f"{fault}, {runs:,} {engine} sales",
                 100 * report["verdicts"].get("corrupt", 0) / runs, "%")
