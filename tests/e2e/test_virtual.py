"""The virtual engine as its user sees it: many sales, one seed, no servers, and great sizes."""
import shlex
import subprocess

import pytest

from harness import PROGRAM, SANITIZED, arguments, flashlock, sale

pytestmark = pytest.mark.cpu
large = pytest.mark.skipif(SANITIZED, reason="sanitizers change time and memory")


@pytest.mark.parametrize("keys", [
    dict(),
    dict(lock="queue", fault="kind=restart,chance=10%", update="fenced"),
    dict(lock="redlock", retry="5ms..50ms", arrival="50/s", fault="kind=evict,chance=30%,nodes=3"),
])
def test_a_seed_gives_the_same_report_for_any_jobs(keys):
    reports = {flashlock("run", "iphone-overrun", engine="virtual", runs=60, seed=9, jobs=jobs,
                         buyers=20, stock=5, out="-", **keys).stdout for jobs in (1, 1, 2, 7)}
    assert len(reports) == 1


def test_the_printed_command_replays_the_worst_sale():
    many = sale(engine="virtual", runs=100, work="exp(250ms)", buyers=30, seed=1)
    assert 0 < many["verdicts"]["corrupt"] < 100
    assert "totals" not in many and "holds" not in many and "findings" not in many
    worst = sale(*shlex.split(many["replay"])[2:])
    assert (worst["seed"], worst["verdict"]) == (many["worst_seed"], "corrupt")
    assert worst["totals"]["oversold"] == many["summary"]["oversold"]["max"]


def test_many_sales_are_the_single_sales_of_their_seeds():
    keys = dict(engine="virtual", work="exp(400ms)", buyers=30)
    orders = [sale(seed=seed, **keys)["totals"]["orders"] for seed in range(5, 10)]
    assert sale(seed=5, runs=5, **keys)["summary"]["orders"]["mean"] == sum(orders) / 5


@pytest.mark.parametrize("expect, code", [("oversold.share<=90%", 0), ("oversold.share<=1%", 1),
                                          ("oversold.mean<=5", 0), ("oversold.mean>=5", 1)])
def test_expectations_across_sales(expect, code):
    assert sale(engine="virtual", runs=100, work="exp(250ms)", buyers=30, seed=1,
                expect=expect)["exit"] == code


def test_no_redis_is_needed():
    done = subprocess.run([PROGRAM, "run", "--engine", "virtual", "--lock", "queue"],
                          env={"PATH": "/nowhere", "G_SLICE": "always-malloc"}, capture_output=True)
    assert done.returncode == 0


def test_a_sale_that_can_never_end_is_noticed():
    report = sale(engine="virtual", lock="setnx", fault="kind=crash,hold=1", retry=0)
    assert report["verdict"] == "stuck"
    endless = sale(engine="virtual", lock="setnx", work="1000h", stock=1000, buyers=1,
                   purchases=1000)
    assert (endless["verdict"], endless["exit"]) == ("inconclusive", 3)
    assert "never end" in endless["cut_short"]


@large
def test_a_crowd_that_keeps_splitting_redlocks_votes_is_told_what_to_change():
    crowd = {"engine": "virtual", "lock": "redlock", "buyers": 1000, "stock": 100, "seed": 1}
    split = sale(**crowd, retry=0)
    assert (split["verdict"], split["exit"]) == ("inconclusive", 3)
    assert "use a longer retry" in split["cut_short"]
    assert sale(**crowd, retry="100ms")["verdict"] == "safe"


def peak_megabytes(**keys):
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *arguments(
        "run", engine="virtual", out="report.json", **keys)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return int(done.stderr.split()[-1]) / 1024


@large
def test_buyers_who_have_come_and_gone_take_little_memory():
    assert peak_megabytes(buyers=1000000, arrival="100/s") < 80


@large
def test_more_sales_take_no_more_memory():
    assert peak_megabytes(runs=30000, jobs=1) < peak_megabytes(runs=1000, jobs=1) + 2


def test_totals_cover_the_holds_that_a_report_leaves_out():
    report = sale(engine="virtual", buyers=12000, arrival="10/s", work="1ms", store="memory",
                  seed=1, fault="kind=pause,hold=11500,for=2s")
    assert report["timing"]["hold_ms"]["count"] == len(report["holds"]) + report["holds_omitted"]
    assert [hold["n"] for hold in report["holds"][9999:]] == [10000, 11500, 11501]
    assert report["timing"]["hold_ms"]["p50"] == report["timing"]["wait_ms"]["p50"] == 0.2
    assert report["totals"]["overruns"] == 1


@large
def test_too_many_buyers_at_a_time_is_no_answer():
    report = sale(engine="virtual", buyers=200000, arrival="100000/s", work="1s", ttl="2s")
    assert report["exit"] == 3
    assert "100,000 buyers" in report["cut_short"]
