"""A green answer needs evidence: the hazard struck, the data reach that far, enough sales ran."""
import pytest

from harness import ROOT, flashlock, report_of, sale

pytestmark = pytest.mark.cpu
CRASH = "kind=crash,hold=3"
OVERFLOW = """hold_seconds_bucket{le="0.1"} 500
hold_seconds_bucket{le="0.5"} 600
hold_seconds_bucket{le="+Inf"} 1000
hold_seconds_sum 4000
hold_seconds_count 1000
"""


def virtual(**keys):
    return sale(engine="virtual", seed=1, **keys)


@pytest.mark.parametrize("crowd", [{"tries": 1}, {"buyers": 2}, {"stock": 1, "precheck": "true"}])
@pytest.mark.parametrize("runs", [1, 20])
@pytest.mark.parametrize("expect", [[], "verdict=safe", "oversold=0", "verdict=stuck"])
def test_a_fault_that_never_struck_is_no_answer(crowd, runs, expect):
    report = virtual(lock="setnx", fault="kind=crash,hold=30", runs=runs, expect=expect, **crowd)
    assert (report["exit"], report["verdict"]) == (3, "inconclusive")
    assert "crash fault never happened" in report["no_answer"]


def test_a_fault_that_never_struck_is_no_answer_on_a_real_server():
    report = sale(stock=2, buyers=2, work="1ms", fault=CRASH)
    assert (report["exit"], report["verdict"]) == (3, "inconclusive")


def test_what_went_wrong_is_an_answer_even_if_a_fault_never_struck():
    assert virtual(lock="none", buyers=2, fault=CRASH)["exit"] == 1
    faults = ["kind=crash,hold=1", CRASH]
    assert virtual(lock="setnx", fault=faults, expect="verdict=stuck")["exit"] == 0


@pytest.mark.parametrize("keys, kind, code", [
    (dict(lock="setnx"), "crash", 3), (dict(lock="set-lua", ttl="none"), "crash", 3),
    (dict(lock="watchdog"), "forgotten-release", 3), (dict(lock="local"), "forgotten-release", 3),
    (dict(lock_script=ROOT / "examples/wrong/no-expiry"), "crash", 3),
    (dict(lock_script=ROOT / "examples/right"), "crash", 0),
    (dict(lock="set-lua"), "crash", 0), (dict(lock="watchdog"), "crash", 0)])
def test_a_lock_that_is_left_behind_is_safe_only_if_it_comes_free(keys, kind, code):
    report = virtual(buyers=1, work="1ms", fault=f"kind={kind},hold=1", **keys)
    assert (report["exit"], report["verdict"]) == (code, "inconclusive" if code else "safe")
    assert not code or "left behind" in report["no_answer"]


def test_a_fault_that_strikes_by_chance_may_miss():
    report = virtual(fault="kind=crash,chance=0.0001%")
    assert (report["exit"], report["verdict"]) == (0, "safe")
    assert any("never happened" in note for note in report["notes"])


def test_a_row_whose_fault_never_struck_is_no_answer(tmp_path):
    keys = dict(vary="buyers=2,20", fault=CRASH, runs=5, expect="verdict=safe", seed=1)
    report = report_of("compare", junit=tmp_path / "junit.xml", **keys)
    assert report["exit"] == 3
    assert [row["verdict"] for row in report["rows"]] == ["inconclusive", "safe"]
    assert 'failures="0" errors="1"' in (tmp_path / "junit.xml").read_text()
    assert "No answer for buyers=2" in flashlock("compare", out="/dev/null", **keys).stdout


def test_a_sale_in_which_nobody_got_the_lock_is_no_answer():
    report = sale(lock="redlock", nodes=1, ttl="3ms", rtt="0.95ms", tries=1, buyers=1)
    assert (report["exit"], report["verdict"]) == (3, "inconclusive")
    assert virtual(stock=0)["exit"] == 0


@pytest.mark.parametrize("name", ["wait_ms.p99", "wait_ms.max", "wait_ms.p99.mean"])
def test_a_buyer_who_gave_up_has_waited_for_ever(name):
    keys = dict(arrival="100/s", stock=500, buyers=300, work="50ms", wait="1900ms")
    report = virtual(expect=f"{name}<=2s", **keys)
    assert report["exit"] == 1 and "gave up" in report["checks"][0]["found"]
    assert virtual(expect=[f"{name}<=2s", "gave_up<=300"], **keys)["exit"] == 0


def test_buyers_who_gave_up_move_a_percentile_only_by_their_share():
    keys = dict(lock="queue", stock=10, buyers=10, work="100ms", wait="850ms")
    assert virtual(**keys)["totals"]["gave_up"] == 1
    assert virtual(expect="wait_ms.p50<=450ms", **keys)["exit"] == 0
    assert virtual(expect="wait_ms.p99<=1h", **keys)["exit"] == 1


@pytest.mark.parametrize("keys, verdict, code", [
    ({}, "inconclusive", 3),
    ({"runs": 10, "expect": "oversold=0"}, "inconclusive", 3),
    ({"timeout": "2s"}, "inconclusive", 3),
    ({"timeout": "800ms"}, "safe", 0),
    ({"lock": "watchdog"}, "safe", 0),
    ({"update": "atomic"}, "safe", 0),
    ({"update": "atomic", "expect": "duration_ms<=1m"}, "safe", 3),
    ({"ttl": "200ms"}, "corrupt", 1),
])
def test_work_from_an_open_bucket_may_have_any_length(keys, verdict, code, tmp_path):
    (tmp_path / "holds.prom").write_text(OVERFLOW)
    report = virtual(work=f"@{tmp_path}/holds.prom", **keys)
    assert (report["verdict"], report["exit"]) == (verdict, code)


@pytest.mark.parametrize("runs, code", [(1, 3), (298, 3), (299, 0)])
@pytest.mark.parametrize("expect", ["oversold.share<=1%", "oversold.mean<=0.01"])
def test_a_small_share_needs_enough_sales(runs, code, expect):
    assert virtual(stock=2, buyers=2, runs=runs, expect=expect)["exit"] == code


@pytest.mark.parametrize("expect", ["duration_ms<=9500ms", "duration_ms.mean<=8s"])
def test_the_replay_is_of_a_sale_that_fails(expect):
    report = virtual(runs=50, expect=expect)
    assert report["exit"] == 1 and f"--seed {report['worst_seed']}" in report["replay"]
    assert sale(engine="virtual", seed=report["worst_seed"], expect=expect)["exit"] == 1


def test_the_largest_drift_keeps_its_sign():
    keys = dict(update="decrement-first", fault="kind=crash,chance=5%,at=before-write", runs=50)
    drift = virtual(**keys)["summary"]["stock_drift"]
    assert drift["max"] == drift["bins"][0]["from"] < 0


def test_a_sale_with_stock_left_has_no_sell_out():
    table = flashlock("compare", vary="buyers=5,50", work="100ms", runs=2, out="/dev/null").stdout
    few, many = (next(line for line in table.splitlines() if line.split()[:1] == [buyers])
                 for buyers in ("5", "50"))
    assert (few.count(" ms"), many.count(" ms")) == (1, 2)


def test_a_table_states_every_key_that_was_given():
    keys = dict(lock="set-lua", update="atomic", rtt="1ms", runs=1)
    assert report_of("compare", **keys)["given"] == {
        "lock": "set-lua", "update": "atomic", "rtt": "1ms"}
    assert "update atomic" in flashlock("compare", out="/dev/null", **keys).stdout
    given = report_of("compare", vary="ttl=1s,2s", ttl="3s", fault=CRASH, runs=1)["given"]
    assert list(given) == ["faults"]
    table = flashlock("compare", vary="ttl=1s,2s", fault=CRASH, runs=1, out="/dev/null").stdout
    assert f"With faults [{CRASH},at=after-read]" in table


@pytest.mark.parametrize("keys, is_luck", [
    (dict(lock="none"), True), (dict(lock="local"), True), (dict(update="stale-read"), True),
    (dict(lock="local", hosts=1), False), (dict(lock="none", update="atomic"), False),
    ({}, False)], ids=str)
def test_a_sale_that_only_its_timing_saved_says_so(keys, is_luck):
    report = sale(engine="virtual", buyers=2, arrival="0ms,1s", work="10ms", **keys)
    assert (report["verdict"], "only the timing" in report["cause"]) == ("safe", is_luck)


def test_sales_that_all_went_wrong_do_not_prove_a_small_share():
    report = sale("cart-deadlock", "--expect", "verdict=stuck", engine="virtual", seed=1, runs=3,
                  expect="oversold.share<=1%")
    assert report["exit"] == 3 and "at least 299 sales" in report["no_answer"]


@pytest.mark.parametrize("keys, says", [(dict(depth=0, hazards="pause"), "give --depth 1"),
                                        (dict(stock=0), "no sale can go wrong")])
def test_a_hunt_that_could_find_nothing_is_refused(keys, says):
    done = flashlock("hunt", **keys)
    assert done.returncode == 2 and says in done.stderr


def test_a_hunt_names_no_hazard_that_it_could_not_try():
    assert report_of("hunt", update="fenced", depth=0, runs=2000)["hazards"] == ["slow"]
    assert "Hazards allowed: slow, pause" in flashlock("hunt", update="fenced", runs=1).stdout


def test_a_table_credits_the_update_that_made_a_lock_safe():
    done = flashlock("compare", lock="set-lua", update="fenced", runs=1)
    assert done.stdout.startswith("Safe under every hazard that was tried: set-lua + fenced\n")
