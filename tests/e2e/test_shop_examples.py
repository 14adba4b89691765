"""Each example shop gets its verdict. SHOP_SALES=20 makes this the soak."""
import os
import pathlib
import shutil
import sys

import pytest

from harness import ROOT, flashlock, report_of, sale
from other_servers import PASSWORD, UserPostgres

pytestmark = pytest.mark.asleep
SALES = int(os.environ.get("SHOP_SALES", 1))
HAZARDS = "none late-reply lost-reply pause crash partition evict failover".split()
LATE = "kind=late-reply,hold=3,by=3s"

# The shop, its fault, its verdict, and a scenario that makes the same mistake.
MISTAKES = [
    ("no_lock", [], "corrupt", dict(lock="none")),
    ("local_mutex", [], "corrupt", dict(lock="local")),
    ("read_before_lock", [], "corrupt", dict(update="stale-read")),
    ("release_before_commit", [], "corrupt", dict(update="release-first")),
    ("no_expiry", ["kind=crash,hold=3"], "stuck", dict(lock="setnx")),
    ("plain_del", ["kind=pause,hold=3,for=3s"], "corrupt", dict(lock="set-del")),
    # A scenario does not end the delay at the next grant, so it is given the lease's length.
    ("lease_no_guard", [LATE], "corrupt",
     dict(update="check-decrement", fault="kind=late-reply,hold=3,by=1s")),
    ("lease_no_guard", ["kind=pause,hold=3,for=3s"], "corrupt", dict(update="check-decrement")),
    ("lease_no_guard", ["kind=evict,hold=3"], "corrupt", dict(update="check-decrement")),
    ("lease_no_guard", ["kind=failover,hold=3"], "corrupt", dict(update="check-decrement")),
]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """Gives the file of an example, in a copy of its folder, with PostgreSQL if it needs that."""
    shutil.copytree(ROOT / "examples/shops", tmp_path / "shops")
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")
    monkeypatch.setenv("PATH", str(pathlib.Path(sys.executable).parent), prepend=":")
    servers = []

    def file_of(name):
        path = tmp_path / f"shops/{name}.json"
        if "POSTGRES_DSN" in path.read_text():
            servers.append(UserPostgres().__enter__())
            monkeypatch.setenv("POSTGRES_DSN", f"pgsql:host=127.0.0.1;port={servers[0].port};"
                                               f"dbname=shop;user=shop;password={PASSWORD}")
        return path
    yield file_of
    for server in servers:
        server.__exit__()


def verdicts_of(report):
    counts = report.get("verdicts") or {report["verdict"]: 1}
    return {verdict: sales for verdict, sales in counts.items() if sales}


@pytest.mark.parametrize("name, faults, verdict, same", MISTAKES,
                         ids=[" ".join([name, *faults]) for name, faults, *_ in MISTAKES])
def test_each_mistake_is_caught(shop, name, faults, verdict, same):
    crowd = dict(stock=3 if faults else 10, buyers=8 if faults else 20, fault=faults)
    report = sale(shop=shop(name), runs=SALES, seconds=30 * SALES + 60, **crowd)
    assert (verdicts_of(report), report["exit"]) == ({verdict: SALES}, 1)
    assert sale(engine="virtual", work="40ms", seed=1, **crowd | same)["verdict"] == verdict


@pytest.mark.parametrize("name, hazards", [("right", [*HAZARDS, "repeat"]),
                                           ("right_script", ["none", "pause", "crash"]),
                                           ("right_update", ["none", "pause", "crash"])])
def test_the_right_shops_pass(shop, name, hazards):
    report = report_of("compare", shop=shop(name), stock=4, buyers=8, runs=SALES,
                       expect="verdict=safe", seconds=60 * SALES + 60)
    rows = [row for row in report["rows"] if "skipped" not in row]
    assert {row["scenario"]: verdicts_of(row) for row in rows} == {
        hazard: {"safe": SALES} for hazard in hazards}
    assert report["exit"] == 0


def test_a_plain_del_frees_the_lock_of_the_next_buyer(shop):
    # The traffic cannot settle a grant beside the lease's end, or beside another buyer's attempt.
    report = sale(shop=shop("plain_del"), stock=2, buyers=2, arrival="0ms,1500ms",
                  fault="kind=partition,hold=1,for=3s")
    assert report["totals"]["foreign_releases"] >= 1
    assert "deleted another buyer's lock" in report["cause"]


def test_a_late_reply_is_told_and_its_hold_times_are_for_tune(shop):
    report = sale(shop=shop("lease_no_guard"), stock=3, buyers=8, fault=LATE,
                  hold_times="holds.csv", html="sale.html")
    totals = report["totals"]
    assert (totals["orders"], totals["final_stock"], totals["oversold"]) == (4, -1, 1)
    assert report["cause"].startswith("Hold 3 got the reply to its acquire")
    assert [(strike["hold"], strike["kind"]) for strike in report["strikes"]] == [(3, "late-reply")]
    assert report["strikes"][0]["length_ms"] < 2900
    assert report["shop"]["answers"] == {"200": 4, "409": 4}
    assert report["shop"]["lock"] == "lock:stock"
    work = sale(engine="virtual", work="@holds.csv", stock=1, buyers=1)["work_file"]
    assert work["count"] == len(report["shop"]["hold_ms"]) and 40 <= work["max_ms"] < 1000


def test_a_table_names_what_oversells_and_opens_again(shop):
    done = flashlock("compare", shop=shop("no_lock"), out="table.json", expect="verdict=safe",
                     junit="table.xml", html="table.html")
    assert done.returncode == 1
    assert "none: The shop confirmed" in done.stdout
    assert "Skipped, because the shop takes no Redis lock." in done.stdout
    assert flashlock("report", "table.json").stdout.strip() in done.stdout


def test_a_hazard_that_finds_no_hold_is_no_answer(shop):
    report = sale(shop=shop("right_script"), stock=3, buyers=8, fault=LATE)
    assert (report["verdict"], report["exit"]) == ("inconclusive", 3)
    assert "saw no Redis lock" in report["no_answer"]


def test_a_hold_that_never_comes_is_no_answer(shop):
    report = sale(shop=shop("right"), stock=3, buyers=2, fault="kind=evict,hold=9")
    assert (report["verdict"], report["exit"]) == ("inconclusive", 3)
    assert "never came" in report["no_answer"]


def test_a_shop_that_asks_only_once_still_meets_its_race(shop):
    path = shop("lease_no_guard")
    code = path.with_suffix(".py")
    code.write_text(code.read_text().replace("sleep=0.03", "blocking_timeout=0"))
    report = sale(shop=path, stock=3, buyers=8, fault=LATE)
    assert (report["verdict"], report["totals"]["final_stock"]) == ("corrupt", -1)


def test_a_first_lease_of_five_minutes_is_stuck_and_not_waited_out(shop):
    path = shop("plain_del")
    code = path.with_suffix(".php")
    code.write_text(code.read_text().replace("1000]", "300000]").replace(
        "$left = stock", "$redis->pexpire('lock:stock', 1000); $left = stock"))
    report = sale(shop=path, stock=3, buyers=6, fault="kind=lost-reply,hold=2", seconds=100)
    assert report["verdict"] == "stuck"
    assert "far longer than the shop's usual lease" in report["cause"]
