"""The virtual engine: beside SimPy, lock by lock, and as the sale grows."""
from measure import PEERS, flashlock, heading, median_of, run, seconds_a_sale, show

POLLING_LOCKS = ["setnx", "setnx-expire", "set-del", "set-get-del", "set-lua", "redlock"]
LOCKS = ["none", "local", *POLLING_LOCKS, "queue", "watchdog"]
NODES = {"redlock": 5}
FAULTS = ["pause,for=2s", "crash", "release-error", "lost-reply", "partition,for=2s", "evict",
          "restart", "failover", "clock-jump,by=500ms", "slowdown,for=1s,times=3"]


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
    show("  faster than SimPy", median_of(3, lambda: times_simpy(100, 20, 2000)), "x", at_least=10)
    for buyers, stock, work in [(10, 5, 50), (10, 10, 2000), (100, 100, 50), (300, 30, 10000),
                                (1000, 200, 50), (1000, 200, 2000)]:
        show(f"  with {buyers:,} buyers, {stock} stock, work up to {work:,} ms",
             median_of(3, lambda: times_simpy(buyers, stock, work)), "x", at_least=8)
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


def seconds_a_hold(lock: str, fault: str = "") -> float:
    """Every buyer buys, so that every lock grants 100 holds, or a few more."""
    faults = f"--fault kind={fault},chance=5%" if fault else ""
    return seconds_a_sale(f"--lock {lock} --stock 100 {faults}")


def locks() -> None:
    heading("The cost of a virtual hold, over set-lua's (redlock: for each node)")
    base = median_of(3, lambda: seconds_a_hold("set-lua"))
    show("set-lua", base / 100 * 1e6, "us")
    crowd = "--stock 2000 --buyers 10000 --lock"
    show("a sale of 10,000 buyers with watchdog", median_of(3, lambda: seconds_a_sale(
        f"{crowd} watchdog") / seconds_a_sale(f"{crowd} set-lua")), "x", at_most=5)
    for lock in LOCKS:
        cost = base * NODES.get(lock, 1)
        goal = 0 if lock == "watchdog" else 5
        show(lock, seconds_a_hold(lock) / cost, "x", at_most=goal)
        if lock in ("set-del", "set-lua", "redlock", "queue"):
            worst, fault = max((seconds_a_hold(lock, fault), fault) for fault in FAULTS)
            show(f"  with its dearest fault on 5% of holds, {fault}", worst / cost, "x",
                 at_most=goal)


def scale() -> None:
    heading("Ten times the buyers and the stock")
    for lock in LOCKS[:-1]:
        small, medium, large = (seconds_a_sale(f"--lock {lock} --buyers {n} --stock {n // 5}")
                                for n in (100, 1000, 10000))
        show(f"{lock}, 100 to 1,000 buyers", medium / small, "x", at_most=15)
        show(f"{lock}, 1,000 to 10,000", large / medium, "x", at_most=30)

    heading("Large virtual sales, with their reports")
    huge = flashlock("run --engine virtual --stock 1000000 --buyers 1000 --purchases 1000")
    show("a million purchases", huge.seconds, "s", at_most=15)
    show("  peak memory", huge.megabytes, "MB", at_most=300)
    stream = flashlock("run --engine virtual --buyers 1000000 --arrival 100/s")
    show("a million buyers who arrive over time", stream.seconds, "s")
    show("  peak memory", stream.megabytes, "MB")
