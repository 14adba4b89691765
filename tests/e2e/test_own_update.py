"""--update-script: the user's buy.lua in place of the read and the update."""
import json

import pytest
from harness import ROOT, UserRedis, flashlock, report_of, sale

pytestmark = pytest.mark.cpu

ONE_PER_BUYER = ROOT / "examples/stock/one-per-buyer"
CHECK_THEN_TAKE = ROOT / "examples/stock/check-then-take"
ENGINES = ["virtual", pytest.param("real", marks=pytest.mark.asleep)]
SMALL = dict(lock="none", stock=5, buyers=12, work="5ms")


def script(folder, text, **calls):
    (folder / "buy.lua").write_text(text)
    (folder / "calls.json").write_text(json.dumps(calls))
    return folder


@pytest.mark.parametrize("engine", ENGINES)
def test_one_per_buyer_is_safe_with_no_lock_in_sale_after_sale(engine):
    report = sale(engine=engine, update_script=ONE_PER_BUYER, runs=3, fault="repeat,chance=100%",
                  **{**SMALL, "buyers": 4})
    assert (report["verdicts"]["safe"], report["summary"]["orders"]["mean"]) == (3, 4)
    assert "only that the script refuses a repeat" in " ".join(report["notes"])


@pytest.mark.parametrize("engine", ENGINES)
def test_the_default_call_gives_the_key_and_the_quantity(engine):
    report = sale(engine=engine, update_script=CHECK_THEN_TAKE, quantity=2, **SMALL)
    assert (report["verdict"], report["totals"]["units_sold"]) == ("safe", 4)


def test_a_script_that_checks_for_one_unit_and_takes_two_oversells(tmp_path):
    text = (CHECK_THEN_TAKE / "buy.lua").read_text().replace("< quantity", "< 1")
    report = sale(engine="virtual", update_script=script(tmp_path, text), quantity=2, **SMALL)
    assert (report["verdict"], report["totals"]["oversold"]) == ("corrupt", 1)
    assert "the lock is not the cause" in report["cause"]


def test_a_sale_that_never_tried_the_quantity_says_so(tmp_path):
    blind = script(tmp_path, "if redis.call('GET', KEYS[1]) == '0' then return 0 end "
                             "redis.call('DECRBY', KEYS[1], ARGV[2]) return 1")
    keys = dict(engine="virtual", lock="none", quantity=2)
    [note] = sale(update_script=blind, stock=4, **keys)["notes"]
    assert "--stock 3 --quantity 2" in note
    assert sale(update_script=blind, stock=3, **keys)["verdict"] == "corrupt"
    assert sale(update_script=CHECK_THEN_TAKE, stock=3, **keys)["notes"] == []


def test_a_script_that_keeps_the_last_item_is_told_so(tmp_path):
    timid = script(tmp_path, "if redis.call('GET', KEYS[1]) == '1' then return 0 end "
                             "redis.call('DECR', KEYS[1]) return 1")
    report = sale(engine="virtual", update_script=timid, **SMALL)
    assert report["exit"] == 3 and "while there was enough stock" in report["no_answer"]


SEEN = "if redis.call('SISMEMBER', 'seen', ARGV[3]) == 1 then return 1 end "
MARK = "redis.call('SADD', 'seen', ARGV[3]) "
CHECK = "if redis.call('GET', KEYS[1]) == '0' then return 0 end "
TAKE = "redis.call('DECR', KEYS[1]) return 1"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("text, verdict", [
    (SEEN + CHECK + MARK + TAKE, "safe"),
    (SEEN + MARK + CHECK + TAKE, "corrupt"),  # It confirms an order that it had refused.
    (CHECK.replace("return 0", "return 1") + SEEN + MARK + TAKE, "corrupt"),
    (CHECK + TAKE, "corrupt")], ids=["idempotent", "marks-early", "always-yes", "takes-twice"])
def test_a_yes_that_takes_nothing_may_only_confirm_an_order(tmp_path, engine, text, verdict):
    report = sale(engine=engine, update_script=script(tmp_path, text), arrival="5/s", seed=1,
                  fault="repeat,chance=100%", **{**SMALL, "lock": "queue"})
    assert report["verdict"] == verdict
    assert verdict == "corrupt" or report["totals"]["orders"] == 5


def test_a_script_that_never_says_yes_is_no_answer(tmp_path):
    assert sale(engine="virtual", update_script=script(tmp_path, "return 0"), **SMALL)["exit"] == 3
    assert flashlock("hunt", update_script=tmp_path, runs=9, out="-").returncode == 3


def test_a_script_that_never_has_to_say_no_is_no_answer(tmp_path):
    unchecked = script(tmp_path, "redis.call('DECR', KEYS[1]) return 1")
    few = {**SMALL, "buyers": 5, "engine": "virtual", "update_script": unchecked}
    report = sale(**few)
    assert report["exit"] == 3 and "never said no" in report["no_answer"]
    table = report_of("compare", runs=1, **few)
    assert (table["exit"], table["rows"][0]["verdict"]) == (0, "corrupt")


@pytest.mark.parametrize("keys", [
    dict(buyers=3, purchases=2), dict(buyers=5, purchases=2),
    dict(buyers=5, fault="repeat,chance=100%")])
def test_a_no_to_a_buyer_who_has_an_order_does_not_test_the_stock(tmp_path, keys):
    unchecked = script(tmp_path, "if redis.call('SADD', 'seen', ARGV[1]) == 0 then return 0 end "
                                 "redis.call('DECR', KEYS[1]) return 1")
    report = sale(engine="virtual", update_script=unchecked, **{**SMALL, **keys})
    assert report["exit"] == 3 and "check of the stock was not tested" in report["no_answer"]


@pytest.mark.parametrize("keys, advice", [
    (dict(lock="none", precheck="true", arrival="0ms,100ms"), "--precheck false"),
    (dict(lock="set-lua", rtt="2ms", arrival="0ms,6ms"), "more buyers")])
def test_a_buyer_who_sees_no_stock_and_leaves_does_not_test_the_script(tmp_path, keys, advice):
    unchecked = script(tmp_path, "redis.call('DECR', KEYS[1]) return 1")
    report = sale(engine="virtual", update_script=unchecked, stock=1, buyers=2, work="5ms", **keys)
    assert (report["exit"], len(report["holds"])) == (3, 1) and advice in report["no_answer"]


def test_a_built_in_key_may_name_the_product(tmp_path):
    folder = script(tmp_path, (ONE_PER_BUYER / "buy.lua").read_text(),
                    stock_key="deal:{product}:left",
                    buy={"keys": [], "args": ["{product}", "{buyer}"], "yes": [0]})
    report = sale(engine="virtual", update_script=folder, products=2, seed=1,
                  **{**SMALL, "buyers": 60})
    assert (report["verdict"], report["totals"]["orders"]) == ("safe", 10)


CART = """local count = tonumber(ARGV[1])
for i = 1, count do
  if tonumber(redis.call('GET', KEYS[i])) < tonumber(ARGV[1 + i]) then return 0 end
  if EARLY then redis.call('DECRBY', KEYS[i], ARGV[1 + i]) end
end
for i = 1, EARLY and 0 or count do redis.call('DECRBY', KEYS[i], ARGV[1 + i]) end
return 1"""


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("early, verdict", [("false", "safe"), ("true", "corrupt")])
def test_one_call_takes_a_whole_cart_or_none_of_it(tmp_path, engine, early, verdict):
    folder = script(tmp_path, CART.replace("EARLY", early), buy={"args": ["{cart}", "{quantity}"]})
    # In any order of these buyers, some cart has a product in stock before one that is sold out.
    report = sale(engine=engine, update_script=folder, products=20, cart="2..3", quantity="1..2",
                  popularity="zipf(2)", seed=1, **{**SMALL, "buyers": 60})
    assert report["verdict"] == verdict and report["totals"]["orders"] > 1


def test_a_secret_reaches_the_script_and_not_the_trace(tmp_path, monkeypatch):
    text = ("return #ARGV[1] == 10 and redis.call('GET', KEYS[1]) == '1' and "
            "redis.call('DECR', KEYS[1]) + 1")
    keys = dict(engine="virtual", lock="none", stock=1, buyers=2,
                update_script=script(tmp_path, text, buy={"args": ["k:{env:SALT}"]}))
    assert "set SALT" in flashlock("run", **keys).stderr
    monkeypatch.setenv("SALT", "hunter{2")
    done = flashlock("run", "--trace", **keys)
    assert done.returncode == 0 and "k:{env:SALT}" in done.stdout + done.stderr
    assert "hunter" not in done.stdout + done.stderr


def test_hunt_tells_the_two_examples_apart():
    keys = dict(lock="none", hazards="repeat", runs=500, seed=1)
    assert report_of("hunt", update_script=CHECK_THEN_TAKE, **keys)["totals"]["repeat_orders"] == 1
    assert report_of("hunt", update_script=ONE_PER_BUYER, **keys)["exit"] == 0


def test_hunt_blames_the_script_and_not_the_missing_lock(tmp_path):
    marks_early = script(tmp_path, SEEN + MARK + CHECK + TAKE)
    assert report_of("hunt", lock="none", update_script=marks_early, hazards="repeat",
                     seed=1)["blame"] == "update"


def test_a_cancelled_order_was_still_a_yes():
    report = sale(engine="virtual", update_script=CHECK_THEN_TAKE, on_lost_lock="compensate",
                  ttl="300ms", work="400ms", stock=5, buyers=10, seed=1)
    assert report["totals"]["cancelled_orders"] == 10 and "never said yes" not in str(report)


@pytest.mark.parametrize("keys, says", [
    (dict(update_script=CHECK_THEN_TAKE, hazards="repeat"), "Fix the script"),
    (dict(update_script=ONE_PER_BUYER, unpaid="10%", hazards="repeat"), "--dedupe atomic"),
    (dict(update="read-write", unpaid="10%", hazards="none"), "--restock locked"),
    (dict(update="stale-read", unpaid="10%", restock="locked", dedupe="atomic", hazards="none"),
     "reads the stock before it has the lock")])
def test_hunt_names_the_cure_for_what_it_found(keys, says):
    assert says in report_of("hunt", lock="watchdog", seed=1, **keys)["steps"][-1]


def test_a_table_says_that_it_sent_the_script_no_repeat():
    report = report_of("compare", update_script=CHECK_THEN_TAKE, lock="none", runs=3)
    assert "--hazards repeat" in " ".join(report["notes"])


def test_compare_sets_it_beside_our_updates():
    report = report_of("compare", engine="virtual", update_script=ONE_PER_BUYER, runs=3,
                       vary="update=own,read-write", **SMALL)
    assert [row["verdict"] for row in report["rows"]] == ["safe", "corrupt"]


@pytest.mark.asleep
def test_on_a_users_server_only_our_keys_are_touched(tmp_path):
    text = "redis.call('SADD', KEYS[2], ARGV[1]); return redis.call('DECR', KEYS[1]) + 1"
    folder = script(tmp_path, text, buy={"keys": ["{key}", "{key}:buyers"]})
    with UserRedis() as server:
        server.client.set("deal:3:left", 77)
        refused = flashlock("run", update_script=ONE_PER_BUYER, redis=server.url, **SMALL)
        assert refused.returncode == 2 and "stock_key" in refused.stderr
        report = sale(update_script=folder, redis=server.url, **{**SMALL, "buyers": 3})
        assert report["totals"]["orders"] == 3
        assert (server.client.keys(), server.client.get("deal:3:left")) == ([b"deal:3:left"], b"77")


@pytest.mark.parametrize("more, says", [
    ("--store memory", "--store redis"), ("--update atomic", "keep one"),
    ("--products 2", "{product}"), ("--products 2 --cart 2", "{cart}"),
    ("--quantity 2", "{quantity}"), ("--segments 2", "one stock_key")])
def test_what_the_script_cannot_do_is_refused(more, says):
    done = flashlock("run", *more.split(), update_script=ONE_PER_BUYER)
    assert done.returncode == 2 and says in " ".join(done.stderr.split())


def test_a_scenario_alone_cannot_run_a_script():
    done = flashlock("run", update="own")
    assert done.returncode == 2 and "--update-script" in done.stderr
