"""`tune` with products, quantities, repeats, returns and carts, checked against `run`."""
import pytest
from harness import report_of, sale

pytestmark = pytest.mark.cpu

WORK = "lognormal(median=50ms, p99=400ms)"
CARTS = dict(products=4, cart=2, stock=10, buyers=20, lock_order="sorted", work=WORK)


def tune(**keys):
    return report_of("tune", **{"risk": "10%", "runs": 200, "seed": 1, **keys})


def share_with_overruns(ttl_ms, **keys):
    report = sale(engine="virtual", runs=400, seed=5000, ttl=f"{ttl_ms}ms", **keys)
    return report["summary"]["overruns"]["share"]


@pytest.mark.parametrize("keys, holds", [
    (dict(products=3, stock=5, buyers=90), 15),
    (dict(quantity=3, stock=10, buyers=20), 3),
    (dict(segments=4, stock=12, buyers=20), 12),
    (dict(stock=2, buyers=8, arrival="0s,5s,10s,15s,20s,25s,30s,35s", unpaid="100%",
          restock="locked"), 8),
    (dict(stock=20, buyers=6, fault="repeat,chance=100%", dedupe="atomic"), 6)])
def test_the_holds_with_work_are_counted(keys, holds):
    report = tune(work=WORK, **keys)
    assert (report["exit"], report["working_holds"]) == (0, pytest.approx(holds, abs=0.1))
    assert 0.04 < share_with_overruns(report["ttl_ms"], work=WORK, **keys) < 0.16


def test_our_own_crowd_buys_every_product():
    assert tune(work=WORK, products=10, stock=20, runs=20)["working_holds"] > 190


def test_a_carts_ttl_covers_its_waits():
    report = tune(**CARTS)
    assert report["exit"] == 0 and "is waiting for" in " ".join(report["explanation"])
    assert "may lose a lock" in " ".join(report["explanation"])
    assert 0.01 < share_with_overruns(report["ttl_ms"], **CARTS) <= 0.1
    longest = report["curve"][-1]
    assert longest["beyond_data"] and longest["risk_at_most"] == pytest.approx(3 / 200, rel=0.02)

    for_work_alone = tune(work=WORK, stock=20)["ttl_ms"]
    assert share_with_overruns(for_work_alone, **CARTS) > 0.2
    assert tune(check=f"{for_work_alone}ms", **CARTS)["check"] == "too-short"
    assert tune(check=f"{report['ttl_ms'] - 1}ms", **CARTS)["check"] == "unknown"
    assert tune(check=f"{report['ttl_ms']}ms", **CARTS)["check"] == "passed"


@pytest.mark.parametrize("keys, found, says", [
    (dict(lock_order="cart"), "no-ttl-helps", "lock_order sorted"),
    (dict(lock_order="cart", lock="watchdog", pause="1s"), "no-ttl-helps", "lock_order sorted"),
    (dict(risk="0.1%"), "too-few-sales", "3,001 simulated sales"),
    (dict(fault="crash,hold=3", update="atomic"), "no-ttl-helps", "very long TTL"),
    (dict(fault="repeat,hold=1", stock=99), "no-ttl-helps", "repeat")])
def test_carts_with_no_answer_pass_no_ttl(keys, found, says):
    report = tune(check="10m", **{**CARTS, **keys})
    assert (report["exit"], report["found"], report["check"]) == (3, found, "unknown")
    assert says in " ".join(report["explanation"])


@pytest.mark.parametrize("count, found", [(500, "too-few-times"), (5000, "ttl")])
def test_carts_need_enough_measured_times(tmp_path, count, found):
    times = tmp_path / "holds.txt"
    times.write_text("".join(f"{20 + i % 100}ms\n" for i in range(count)))
    assert tune(**{**CARTS, "work": f"@{times}"})["found"] == found
