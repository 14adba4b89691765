"""Sales whose answers are known: the published experiment, and one worked out on paper."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ROOT, SANITIZED, on_a_calm_machine, sale

pytestmark = pytest.mark.cpu
ENGINES = ["virtual", "real"]
# The buyers of the published program retry with no pause.
SPINNING_ENGINES = ["virtual", pytest.param("real", marks=pytest.mark.spinning)]
FAILED_ITEMS = [20, 19, 18, 16, 15, 14, 10, 8, 5, 3, 2]
FINISHING_ORDER = [20, 19, 17, 18, 16, 15, 14, 13, 12, 11, 9, 10, 8, 7, 6, 4, 5, 3, 2, 1]


def orders(report):
    return [hold for hold in report["holds"] if hold["item"] is not None]


def published_sale(name, **keys):
    """From its file, since a file's `expect` outlives options."""
    report = sale(ROOT / f"scenarios/{name}.json", **keys)
    assert report["exit"] == 0, (report["cause"], report["checks"])
    assert report["totals"]["duration_ms"] < 45_000
    return report


def finishing_order(report):
    return [hold["item"] for hold in sorted(orders(report), key=lambda h: h["finished_ms"])]


@pytest.mark.parametrize("engine", SPINNING_ENGINES)
def test_first_published_run(engine):
    report = published_sale("iphone-replay", engine=engine)
    assert report["verdict"] == "safe"
    assert finishing_order(report) == list(range(20, 0, -1))
    assert sum(hold["work_ms"] for hold in orders(report)) == 7054
    assert report["totals"]["failed_releases"] == 0


@pytest.mark.parametrize("engine", SPINNING_ENGINES)
@on_a_calm_machine
def test_second_published_run(engine):
    report = published_sale("iphone-overrun-replay", engine=engine,
                            retry="2ms" if SANITIZED else "0")
    assert report["verdict"] == "at-risk"
    assert [hold["item"] for hold in orders(report) if hold["release"] != "ok"] == FAILED_ITEMS
    assert finishing_order(report) == FINISHING_ORDER
    assert report["totals"]["oversold"] == 0
    if engine == "virtual":
        assert report["totals"]["overlaps"] == 14
    overruns = [f["text"] for f in report["findings"] if f["kind"] == "overrun"]
    assert overruns[2].startswith("hold 3 worked 1,993 ms on a 1,000 ms lease; hold 4 got the")


@pytest.mark.parametrize("engine", SPINNING_ENGINES)
def test_the_same_sale_oversells(engine):
    report = published_sale("iphone-oversell", engine=engine)
    assert report["verdict"] == "corrupt"
    assert sum(hold["oversold"] for hold in report["holds"]) == report["totals"]["oversold"] > 0
    if engine == "virtual":
        assert (report["totals"]["orders"], report["totals"]["failed_releases"]) == (34, 19)


@pytest.mark.parametrize("engine", ENGINES)
def test_try_once_turns_most_buyers_away(engine):
    report = sale("try-once", engine=engine)
    assert report["verdict"] == "safe"
    assert report["totals"]["gave_up"] > 0


COLUMNS = ("orders", "final_stock", "oversold", "duplicate_items", "stock_drift", "overlaps",
           "failed_releases", "foreign_releases", "rejected_writes")
BY_HAND = [
    ("set-lua", "decrement-first", (3, 0, 0, 0, 0, 0, 1, 0, 0), "at-risk"),
    ("set-lua", "read-write", (4, 0, 1, 1, 1, 1, 1, 0, 0), "corrupt"),
    ("set-lua", "check-decrement", (4, -1, 1, 0, 0, 1, 1, 0, 0), "corrupt"),
    ("set-lua", "work-first", (3, 0, 0, 0, 0, 1, 1, 0, 0), "at-risk"),
    ("set-lua", "atomic", (3, 0, 0, 0, 0, 1, 1, 0, 0), "safe"),
    ("set-lua", "fenced", (3, 0, 0, 0, 0, 1, 1, 0, 1), "safe"),
    ("set-lua", "versioned", (3, 0, 0, 0, 0, 1, 1, 0, 1), "safe"),
    ("set-del", "read-write", (4, 0, 1, 1, 1, 1, 2, 1, 0), "corrupt"),
]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("lock, update, totals, verdict", BY_HAND)
@on_a_calm_machine
def test_sale_worked_out_on_paper(engine, lock, update, totals, verdict):
    def run(store):
        return sale(stock=3, buyers=20, ttl="400ms", retry="2ms", work="200ms,300ms,500ms,250ms",
                    engine=engine, lock=lock, update=update, store=store)

    for report in ThreadPoolExecutor().map(run, ["redis", "memory"]):
        assert tuple(report["totals"][name] for name in COLUMNS) == totals
        assert report["totals"]["overruns"] == 1
        assert (report["verdict"], report["exit"]) == (verdict, int(verdict != "safe"))


def share_of(total, **keys):
    runs = 300 if SANITIZED else 20000
    spread = sale(engine="virtual", runs=runs, seed=1, **keys)["summary"][total]
    low, high = spread["share_ci95"]
    return pytest.approx(spread["share"], abs=high - low)


def test_half_of_the_releases_fail_on_average():
    report = sale("iphone-overrun", engine="virtual", runs=200 if SANITIZED else 20000, seed=1)
    assert report["summary"]["failed_releases"]["mean"] == pytest.approx(
        10, abs=0.6 if SANITIZED else 0.06)


def test_ttl_for_one_percent_of_exponential_work():
    assert share_of("overruns", work="exp(200ms)", ttl="1519ms", update="decrement-first") == 0.01


def test_ttl_at_the_99th_percentile_is_overrun_in_most_sales():
    assert share_of("overruns", work="0s..10s", ttl="9900ms", stock=100,
                    update="decrement-first") == 1 - 0.99 ** 100
