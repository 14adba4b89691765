"""Products, carts, quantities, repeats and returns: the known answers, in both engines."""
import pytest
from harness import ROOT, flashlock, sale

pytestmark = pytest.mark.cpu

ENGINES = ["virtual", pytest.param("real", marks=pytest.mark.asleep)]
SEED_OF_OPPOSITE_CARTS = 1
STORES = ["redis", "memory", "postgres"]


def totals(report, *names):
    return [report["totals"][name] for name in names]


@pytest.mark.parametrize("lock", ["none", "local", "set-lua", "watchdog", "redlock", "queue"])
def test_a_stale_read_oversells_under_any_lock(lock):
    report = sale(engine="virtual", update="stale-read", stock=1, buyers=2, work="50ms", lock=lock)
    assert (report["verdict"], *totals(report, "orders", "overruns")) == ("corrupt", 2, 0)
    assert "before it asked for the lock" in report["cause"]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("dedupe, store, orders", [
    ("none", "redis", 2), ("before-lock", "memory", 2), ("in-lock", "redis", 1),
    ("in-lock", "postgres", 1), ("atomic", "redis", 1), ("atomic", "memory", 1)])
def test_a_double_click(engine, dedupe, store, orders):
    report = sale(engine=engine, buyers=1, stock=5, work="500ms", ttl="9s", update="atomic",
                  store=store, fault="repeat,hold=1", dedupe=dedupe)
    assert totals(report, "orders", "repeat_orders") == [orders, orders - 1]
    assert report["verdict"] == ("safe" if orders == 1 else "corrupt")


@pytest.mark.parametrize("keys, code", [
    ({}, 3), (dict(dedupe="before-lock"), 3), (dict(products=3), 3),
    (dict(dedupe="in-lock", precheck="true", fault="repeat,hold=1,after=1s"), 3),
    (dict(fault="repeat,chance=50%", runs=20), 3), (dict(fault=[], client_timeout="10ms"), 3),
    (dict(update="own", update_script=ROOT / "examples/stock/check-then-take"), 3),
    (dict(lock="none", work="50ms,1ms"), 3),
    (dict(fault=["repeat,hold=1", "crash,hold=1"]), 3),
    (dict(fault=["repeat,hold=1", "pause,hold=1,for=3s"], update="fenced"), 3),
    (dict(dedupe="atomic"), 0), (dict(dedupe="in-lock", lock="queue"), 0),
    (dict(dedupe="before-lock", fault="repeat,hold=1,after=1s"), 0),
    (dict(dedupe="atomic", fault=[], client_timeout="10ms"), 0),
    (dict(fault=[], client_timeout="1s"), 0), (dict(tries=1), 0)], ids=str)
def test_a_repeat_that_finds_no_stock_proves_nothing(keys, code):
    report = sale(**{**dict(engine="virtual", buyers=1, stock=1, update="atomic", work="50ms",
                            retry="100ms", fault="repeat,hold=1", seed=1), **keys})
    assert (report["verdict"], report["exit"]) == ("inconclusive" if code else "safe", code)


def test_a_later_return_does_not_excuse_an_item_that_was_sold_twice():
    report = sale(engine="virtual", lock="none", stock=9, buyers=6, work="10ms", unpaid="30%",
                  seed=1)
    totals = report["totals"]
    assert totals["returned_orders"] > 0 and totals["duplicate_items"] == totals["orders"] - 1 > 0


@pytest.mark.parametrize("keys, says", [
    (dict(unpaid="0.01%", update="atomic"), "no order was returned"),
    (dict(unpaid="100%"), "after the last checkout"),
    (dict(unpaid="0.01%", fault="repeat,at=return,hold=1"), "no unpaid order"),
    (dict(unpaid="100%", update="atomic", fault="repeat,at=return,chance=0.01%"), "repeat fault")])
def test_a_return_that_met_no_danger_proves_nothing(keys, says):
    report = sale(engine="virtual", buyers=3, work="10ms", seed=1, **keys)
    assert report["exit"] == 3 and says in report["no_answer"]


def test_a_double_restock_that_another_error_hides_is_not_safe():
    report = sale(engine="virtual", lock="queue", buyers=2, work="100ms", unpaid="100%",
                  return_after="50ms", fault="repeat,hold=1,at=return,after=1s")
    assert (report["verdict"], *totals(report, "stock_drift")) == ("at-risk", 0)
    assert "came twice" in report["cause"]


def test_carts_that_only_had_luck_are_told_to_sort_their_locks():
    keys = dict(engine="virtual", lock="queue", products=1000, cart=2, buyers=2, seed=1)
    for order, is_told in [("cart", True), ("sorted", False)]:
        report = sale(lock_order=order, **keys)
        assert (report["verdict"], "deadlock" in str(report["advice"])) == ("safe", is_told)


def test_a_repeat_reaches_another_host():
    report = sale(engine="virtual", buyers=1, work="50ms", update="atomic", lock="local",
                  fault="repeat,hold=1", dedupe="in-lock")
    assert report["totals"]["repeat_orders"] == 1


@pytest.mark.parametrize("timeout, resends, orders", [("1s", 3, 1), ("30ms", 1, 2), ("30ms", 3, 4)])
def test_a_customer_resends_until_an_answer_comes(timeout, resends, orders):
    report = sale(engine="virtual", buyers=1, work="50ms", client_timeout=timeout, resends=resends)
    assert report["totals"]["orders"] == orders
    assert report["totals"]["duration_ms"] < 60 * orders


def test_carts_deadlock_unless_their_locks_are_sorted():
    keys = dict(engine="virtual", products=2, cart=2, buyers=20, lock="watchdog", seed=1)
    assert sale(runs=100, **keys)["verdicts"]["stuck"] > 50
    assert sale(runs=100, lock_order="sorted", **keys)["verdicts"]["safe"] == 100
    assert "and waits for product" in sale(**keys)["cause"]


@pytest.mark.parametrize("breaker", [{"lock": "set-lua"}, {"lock": "watchdog", "wait": "2s"}])
def test_a_deadlock_that_is_broken_is_still_at_risk(breaker):
    report = sale(engine="virtual", products=2, cart=2, buyers=20, work="9ms", update="atomic",
                  seed=1, **breaker)
    assert report["verdict"] == "at-risk"
    finding = next(each for each in report["findings"] if each["kind"] == "deadlock")
    assert report["steps"][finding["step"]]["kind"] == "deadlock"


@pytest.mark.parametrize("hosts, verdict", [(20, "at-risk"), (1, "stuck")])
def test_tries_break_a_deadlock_on_the_server_but_not_one_of_local_locks(hosts, verdict):
    report = sale("--local-lock", engine="virtual", products=2, cart=2, buyers=20, lock="set-lua",
                  renew="auto", tries=3000, hosts=hosts, seed=1)
    assert report["verdict"] == verdict


@pytest.mark.parametrize("cure, verdict", [
    ({}, "corrupt"), ({"restock": "locked"}, "safe"), ({"update": "atomic"}, "safe")])
def test_a_return_beside_a_checkout(cure, verdict):
    report = sale(engine="virtual", lock="queue", work="100ms", buyers=8, unpaid="100%",
                  return_after="150ms", **cure)
    assert (report["verdict"], report["totals"]["returned_orders"]) == (verdict, 8)
    assert (report["totals"]["stock_drift"] < 0) == (verdict == "corrupt")


def test_a_return_does_not_undo_an_oversell():
    report = sale(engine="virtual", lock="none", stock=1, buyers=2, unpaid="100%",
                  update="check-decrement", work="10ms")
    assert report["verdict"] == "corrupt" and "2 units were sold" in report["cause"]
    assert totals(report, "oversold", "returned_orders", "units_sold") == [1, 2, 0]
    assert "oversold" in [finding["kind"] for finding in report["findings"]]


def test_a_returned_unit_may_be_sold_again():
    report = sale(engine="virtual", lock="none", stock=1, buyers=200, arrival="2000/s", work="0ms",
                  unpaid="100%", return_after="1ms", update="atomic", runs=50, seed=1)
    assert report["verdicts"]["safe"] == 50
    assert report["summary"]["returned_orders"]["mean"] > 10


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("store", STORES)
def test_three_units_each(engine, store):
    report = sale(engine=engine, quantity=3, stock=10, buyers=20, work="1ms", ttl="9s", store=store)
    assert totals(report, "orders", "units_sold", "final_stock", "unsold") == [3, 9, 1, 0]


@pytest.mark.asleep
@pytest.mark.parametrize("keys", [
    dict(lock="queue", update="fenced", cart=2),
    dict(lock="postgres-lease", store="postgres", update="fenced", cart=2),
    dict(lock="zookeeper", store="postgres", update="atomic", cart=2),
    dict(lock="postgres-row", update="versioned", cart="1..3", pool=3),
    dict(lock="postgres-advisory", store="postgres", update="atomic", cart="1..3", pool=3)],
    ids=lambda keys: keys["lock"])
def test_real_servers_sell_what_the_model_does(keys):
    orders = dict(products=3, segments=2, stock=60, buyers=8, quantity="1..3", lock_order="sorted",
                  work="5ms", ttl="9s", unpaid="40%", return_after="20ms", restock="locked",
                  dedupe="in-lock", seed=4)
    real = sale(**orders, **keys)
    virtual = sale(engine="virtual", **{**orders, **keys, "lock": "queue"})
    names = ("orders", "units_sold", "returned_orders", "final_stock")
    assert (real["verdict"], totals(real, *names)) == ("safe", totals(virtual, *names))
    assert real["totals"]["returned_orders"] > 0


@pytest.mark.asleep
@pytest.mark.parametrize("lock", ["postgres-row", "postgres-advisory"])
def test_postgres_breaks_a_deadlock_by_aborting_one_cart(lock):
    report = sale(lock=lock, products=2, cart=2, buyers=2, work="1ms", seed=SEED_OF_OPPOSITE_CARTS,
                  fault="late-reply,hold=1,by=500ms")
    assert report["verdict"] == "at-risk" and "does the reverse" in report["cause"]
    assert totals(report, "deadlocks", "orders", "gave_up", "overruns") == [1, 1, 1, 0]


@pytest.mark.asleep
def test_a_cart_in_a_transaction_is_ordered_whole_or_not_at_all():
    report = sale(lock="postgres-row", products=2, cart=2, buyers=5, lock_order="sorted",
                  work="1ms", fault=["release-error,hold=2", "lost-reply,hold=4",
                                     "crash,hold=6,at=before-release"])
    assert report["verdict"] == "safe"
    assert totals(report, "orders", "final_stock", "overruns") == [2, 36, 0]


def test_one_products_error_never_cancels_anothers():
    """Hold 1 crashes with its item taken, and the other product gets an item back twice."""
    report = sale(engine="virtual", products=2, buyers=2, arrival="0ms,1ms", work="50ms",
                  update="decrement-first", unpaid="100%", seed=1,
                  fault=["crash,hold=1,at=before-write", "repeat,hold=2,at=return"])
    assert len({hold["key"] for hold in report["holds"]}) == 2
    assert (report["verdict"], *totals(report, "final_stock", "stock_drift")) == ("corrupt", 40, 2)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("stock, buyers, left, unsold", [
    (20, 9, 8, 8), (20, 5, 8, 3), (14, 9, 2, 0)])
def test_units_that_segments_keep_apart_are_unsold(engine, stock, buyers, left, unsold):
    report = sale(engine=engine, stock=stock, buyers=buyers, segments=4, quantity=3, work="5ms",
                  lock="queue")
    assert totals(report, "final_stock", "unsold") == [left, unsold]
    assert ("no one segment had enough" in report["cause"]) == (unsold > 0)


@pytest.mark.parametrize("stock, is_advised", [(30, False), (40, True)])
def test_segments_are_advised_only_if_they_leave_nothing_unsold(stock, is_advised):
    report = sale(engine="virtual", stock=stock, quantity=2, lock="watchdog", products=2,
                  popularity="zipf(1.1)", seed=1)
    assert ("--segments" in str(report["advice"])) == is_advised


def test_a_check_for_repeats_under_no_lock_is_named_as_the_risk():
    report = sale(engine="virtual", stock=5, buyers=20, work="0ms..100ms", lock="none", seed=64,
                  update="atomic", dedupe="in-lock", client_timeout="300ms")
    assert report["verdict"] == "at-risk" and "check for repeats" in report["cause"]
    assert ["--dedupe atomic" in each["command"] for each in report["advice"]] == [True]


def test_a_deadlock_that_outlasts_its_leases_is_put_down_to_the_local_locks():
    report = sale("--local-lock", engine="virtual", products=2, cart=2, buyers=4, work="10ms",
                  seed=1)
    assert report["verdict"] == "stuck" and "the local locks" in report["cause"]


@pytest.mark.asleep
def test_a_real_sale_of_several_products_says_so_in_its_first_line():
    done = flashlock("run", products=2, stock=3, buyers=4, work="1ms")
    assert done.stdout.startswith("Selling 2 products, 3 of each, to 4 buyers\n")


def test_segments_sell_every_item_and_sooner():
    keys = dict(engine="virtual", stock=203, buyers=250, work="10ms", lock="queue", seed=1)
    one, ten = sale(**keys)["totals"], sale(segments=10, **keys)["totals"]
    assert (ten["orders"], ten["final_stock"]) == (203, 0)
    assert ten["last_order_ms"] * 8 < one["last_order_ms"]


@pytest.mark.parametrize("words, shows", [
    ("cart-deadlock --seed 1", ["\nproduct 1\n", "\nproduct 2\n", ", deadlock"]),
    ("hot-product --seed 1", ["holds of product 1:"]),
    ("return-overwritten --products 3 --buyers 6 --seed 3", ["stock of product 3", "^ return",
                                                             "holds of product 3:"]),
    ("--products 2 --stock 3 --buyers 8 --work 10ms --lock setnx --update atomic --seed 2 "
     "--fault evict,hold=1 --fault crash,hold=6", ["holds of product 1:", "crash"])])
def test_the_timeline_opens_on_the_product_in_trouble(words, shows):
    text = flashlock("run", *words.split(), engine="virtual").stdout
    assert [each for each in shows if each not in text] == []


@pytest.mark.parametrize("keys", [
    dict(stock=500, buyers=5, purchases=60, work="0ms", unpaid="100%", return_after="500ms",
         restock="locked", update="atomic", lock="queue"),
    dict(stock=30, buyers=20, work="50ms", client_timeout="50ms", resends=5, dedupe="in-lock")],
    ids=["returns", "resends"])
@pytest.mark.asleep
def test_a_private_server_has_room_for_far_more_follow_ups_than_buyers(keys):
    report = sale(ttl="20s", seed=1, **keys)
    assert (report["verdict"], report["exit"]) == ("safe", 0)


@pytest.mark.parametrize("engine", ENGINES)
def test_every_one_of_many_waiting_returns_is_made(engine):
    report = sale(engine=engine, stock=400, buyers=4, purchases=100, work="0ms", lock="none",
                  update="atomic", unpaid="100%", return_after="500ms")
    assert totals(report, "returned_orders", "final_stock") == [400, 400]
    assert 500 <= report["totals"]["duration_ms"] < 5000


def test_a_lock_that_jams_is_found_among_many():
    report = sale(engine="virtual", products=50, buyers=400, lock="setnx", work="5ms",
                  fault="crash,hold=30", seed=1)
    assert report["verdict"] == "stuck" and "Hold 30 crashed" in report["cause"]


@pytest.mark.parametrize("words, code, says", [
    ("run --cart 2", 2, "--products 2"),
    ("run --quantity 3..1", 2, "write 1..3"),
    ("run --quantity 3 --stock 10 --segments 5", 2, "no segment has more than 2"),
    ("run --popularity steep", 2, "zipf(1.1)"),
    ("run --fault repeat,hold=1,at=return", 2, "--unpaid"),
    ("run --unpaid 5% --fault crash,hold=1,at=return", 2, "only a repeat"),
    ("run --products 2 --cart 2 --lock postgres-row --local-lock", 2, "postgres-lease"),
    ("lab --update-script examples/stock/one-per-buyer", 2, "--update-script: the lab"),
    ("tune --products 2000 --stock 1000", 3, "--buyers")])
def test_what_cannot_work_is_refused_by_name(words, code, says):
    done = flashlock(*words.split())
    assert done.returncode == code and says in " ".join(done.stderr.split())
