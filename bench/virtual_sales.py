"""The virtual engine: beside SimPy, and on large sales."""
from measure import PEERS, ROOT, flashlock, heading, median_of, run, seconds_a_sale, show


def times_simpy(buyers: int, stock: int, max_work_ms: int) -> float:
    peer = run("/usr/bin/python3", PEERS / "simpy_sale.py", 100000 // buyers, buyers, stock, 1000,
               max_work_ms).report["sales_per_s"]
    ours = seconds_a_sale(
        f"iphone-overrun --buyers {buyers} --stock {stock} --work 0ms..{max_work_ms}ms")
    return 1 / ours / float(peer)


def virtual() -> None:
    heading("Virtual sales on one core, beside the tuned SimPy model (median of 3)")
    base = median_of(3, lambda: seconds_a_sale("iphone-overrun"))
    show("iphone-overrun", 1 / base, "sales/s")
    show("  faster than SimPy", median_of(3, lambda: times_simpy(100, 20, 2000)), "x", at_least=20)
    for buyers, stock, work in [(10, 5, 50), (10, 10, 2000), (100, 100, 50), (300, 30, 10000),
                                (1000, 200, 50), (1000, 200, 2000)]:
        show(f"  with {buyers:,} buyers, {stock} stock, work up to {work:,} ms",
             median_of(3, lambda: times_simpy(buyers, stock, work)), "x",
             at_least=8 if buyers == stock else 15)
    for change in ["--store redis", "--retry 10ms", "--retry 50ms..250ms",
                   "--retry backoff(1ms..128ms)"]:
        show(f"time with {change}", median_of(3, lambda: seconds_a_sale(
            f"iphone-overrun {change}")) / base, "x", at_most=3)
    show("time with 1,000 buyers and 200 stock", median_of(3, lambda: seconds_a_sale(
        "iphone-overrun --buyers 1000 --stock 200")) / base, "x", at_most=15)

    many = "run iphone-overrun --engine virtual --seed 1"
    show("2 jobs, over 1", median_of(3, lambda: flashlock(f"{many} --runs 50000 --jobs 1").seconds
                                     / flashlock(f"{many} --runs 50000 --jobs 2").seconds),
         "x", at_least=1.8)
    show("memory for a thousand sales", flashlock(f"{many} --runs 1000").megabytes, "MB")
    show("memory for a million", flashlock(f"{many} --runs 1000000").megabytes, "MB", at_most=50)


def scale() -> None:
    heading("A virtual sale of 10,000 buyers and 2,000 stock, over set-lua's time")
    crowd = "--stock 2000 --buyers 10000"
    base = median_of(3, lambda: seconds_a_sale(crowd))
    show("watchdog", seconds_a_sale(f"{crowd} --lock watchdog") / base, "x", at_most=5)
    show("examples/right", seconds_a_sale(crowd, "--lock-script", ROOT / "examples/right") / base,
         "x", at_most=5)

    heading("Large virtual sales, with their reports")
    huge = flashlock("run --engine virtual --stock 1000000 --buyers 1000 --purchases 1000")
    show("a million purchases", huge.seconds, "s", at_most=15)
    show("  peak memory", huge.megabytes, "MB", at_most=300)
    stream = flashlock("run --engine virtual --buyers 1000000 --arrival 100/s")
    show("a million buyers who arrive over time", stream.seconds, "s")
    show("  peak memory", stream.megabytes, "MB")
