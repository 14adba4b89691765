"""hunt on carts, repeats, returns and stock scripts: it finds each bug, and clears its fix."""
import shlex

import pytest

from harness import ROOT, report_of

pytestmark = pytest.mark.cpu
CHECK_THEN_TAKE = (ROOT / "examples/stock/check-then-take/buy.lua").read_text()
ONE_PER_BUYER = ROOT / "examples/stock/one-per-buyer"


def hunt(*words, **keys):
    """The runs leave room for the search, and for only a few random sales."""
    return report_of("hunt", *words, **{"seed": 1, "depth": 1, "runs": 3000, **keys})


def find(*words, **keys):
    found = hunt(*words, **keys)
    assert found["found"] and found["sales_tried"] == found["schedules_tried"]
    command = next(item["command"] for item in found["advice"] if "virtual time" in item["text"])
    again = report_of(*shlex.split(command)[1:])
    assert (again["verdict"], again["holds"]) == (found["verdict"], found["holds"])
    return found


def assert_cleared(*words, **keys):
    report = hunt(*words, **keys)
    assert (report["exit"], report["complete"]) == (0, True)
    return report["bounds"]


def test_two_carts_deadlock_unless_their_locks_are_sorted():
    keys = dict(lock="watchdog", products=50, popularity="zipf(2)", cart="1..4", work="50ms",
                hazards="none")
    found = find(**keys)
    assert found["verdict"] == "stuck" and "waits for product" in found["cause"]
    assert [found["scenario"][key] for key in ("buyers", "products", "cart")] == [2, 2, 2]
    bounds = assert_cleared(lock_order="sorted", **keys)
    assert [bounds[key] for key in ("buyers", "products", "cart")] == [2, 3, 2]


@pytest.mark.parametrize("lesson, hazards, total, cure", [
    ("read-before-lock", "none", "oversold", {"update": "read-write"}),
    ("paid-twice", "repeat", "repeat_orders", {"dedupe": "atomic"}),
    ("dedupe-races", "repeat", "repeat_orders", {"dedupe": "in-lock"}),
    ("timeout-resend", "slow", "repeat_orders", {"dedupe": "atomic", "work": "300ms"}),
    ("return-overwritten", "none", "stock_drift", {"restock": "locked"}),
    ("double-restock", "all", "stock_drift", {"dedupe": "atomic"})])
def test_a_lesson_is_found_and_its_cure_is_cleared(lesson, hazards, total, cure):
    assert find(lesson, hazards=hazards)["totals"][total] != 0
    assert_cleared(lesson, hazards="repeat" if hazards in ("repeat", "all") else "none", **cure)


def test_a_customer_times_out_only_behind_another():
    found = find(lock="queue", update="atomic", work="50ms", client_timeout="70ms", hazards="none")
    assert (found["totals"]["orders"], found["totals"]["repeat_orders"]) == (3, 1)


def test_a_rare_unpaid_order_is_searched_as_a_common_one_is():
    found = find("return-overwritten", hazards="none", unpaid="0.01%")
    assert found["scenario"]["unpaid"] == 1


def test_a_sale_with_dedupe_meets_repeats_unasked():
    assert "repeat" in find(lock="queue", update="atomic", dedupe="before-lock")["hazards"]


@pytest.mark.parametrize("dedupe, verdicts", [
    ("none", []), ("before-lock", ["corrupt"]), ("atomic", ["safe"])])
def test_the_table_of_a_sale_with_dedupe_has_repeats(dedupe, verdicts):
    table = report_of("compare", engine="virtual", lock="none", update="atomic", dedupe=dedupe,
                      runs=1)
    assert [row["verdict"] for row in table["rows"] if row["scenario"] == "repeat"] == verdicts


@pytest.mark.parametrize("text, keys, total", [
    (CHECK_THEN_TAKE.replace("< quantity", "< 1"), {"quantity": 3}, "oversold"),
    (CHECK_THEN_TAKE.replace("< quantity", "< 0"), {}, "oversold"),
    (CHECK_THEN_TAKE.replace("[1], quantity", "[1], 1"), {"quantity": "1..5"}, "stock_drift"),
    (CHECK_THEN_TAKE, {}, "repeat_orders")], ids=["one-unit", "zero", "takes-one", "repeat"])
def test_a_wrong_stock_script_is_found(text, keys, total, tmp_path):
    (tmp_path / "buy.lua").write_text(text)
    hazards = "repeat" if total == "repeat_orders" else "none"
    assert find(update_script=tmp_path, lock="none", hazards=hazards, **keys)["totals"][total]


def test_the_right_stock_script_is_cleared():
    assert_cleared(update_script=ONE_PER_BUYER, lock="none", hazards="repeat,crash")


@pytest.mark.parametrize("line", ["redis.call('SET', 'seen', 1, 'EX', 3600)", "redis.call('TIME')"])
def test_a_stock_script_that_keeps_time_is_not_cleared(line, tmp_path):
    (tmp_path / "buy.lua").write_text(f"{line}\n{CHECK_THEN_TAKE}")
    report = hunt(update_script=tmp_path, lock="none", hazards="none")
    assert (report["found"], report["complete"]) == (False, False)
