"""flashlock tune, against closed forms and against independent runs of the sale."""
import gzip
import json
import math
import pathlib
import re
import shlex
import signal
import statistics
import subprocess
import time
from xml.etree import ElementTree

import pytest

from harness import ROOT, arguments, flashlock, report_of, sale

pytestmark = pytest.mark.cpu
# A smaller sale than the default has the same 20 holds, and is quicker under sanitizers.
SMALL = {"buyers": 25, "seed": 1}

W = "lognormal(median=120ms, p99=900ms)"


def tune(*words, **keys):
    return report_of("tune", *words, **{**SMALL, "runs": 40, **keys})


def overrun_share(ttl_ms, runs=2000, **keys):
    report = sale(engine="virtual", runs=runs, ttl=f"{ttl_ms}ms", **{**SMALL, "seed": 99, **keys})
    return report["summary"]["overruns"]["share"]


def each_hold(risk, holds):
    return -math.expm1(math.log1p(-risk) / holds)


def write_times(count, mean_ms=200):
    """The quantiles of an exponential distribution, so that the answer is known."""
    times = (-mean_ms * math.log((i + 0.5) / count) for i in range(count))
    pathlib.Path("times.txt").write_text("hold_ms\n" + "".join(f"{t:.3f}\n" for t in times))
    return "@times.txt"


def write_histogram(buckets, more=""):
    text = "".join(f'hold_seconds_bucket{{le="{le}"}} {count}\n' for le, count in buckets.items())
    pathlib.Path("hold.prom").write_text(text + more)
    return "@hold.prom"


def said(report):
    return " ".join([report["headline"], *report["explanation"]])


def lognormal_at(tail):
    normal = statistics.NormalDist()
    return 120 * (900 / 120) ** (-normal.inv_cdf(tail) / normal.inv_cdf(0.99))


@pytest.mark.parametrize("work, risk, time_at", [
    ("exp(200ms)", 0.01, lambda tail: -200 * math.log(tail)),
    ("0ms..2s", 0.1, lambda tail: 2000 * (1 - tail)),
    ("lognormal(median=120ms, p99=900ms)", 0.00001, lognormal_at),
])
def test_the_ttl_is_the_closed_form_plus_round_trips(work, risk, time_at):
    report = tune(work=work, risk=f"{risk * 100:g}%")
    assert (report["exit"], report["supported"]) == (0, True)
    assert report["risk"] == pytest.approx(risk)
    assert 0 < report["ttl_ms"] - time_at(each_hold(risk, 20)) < 2


def test_the_curve_prices_the_ttl_and_the_report_opens_again():
    done = flashlock("tune", work=write_times(20000), out="tune.json", **SMALL)
    report = json.loads(pathlib.Path("tune.json").read_text())
    assert report["ttl_ms"] == pytest.approx(1519, rel=0.02)
    assert report["work"]["count"] == 20000
    assert report["work"]["p99_ms"] == pytest.approx(921, abs=2)

    curve = {point["ttl_ms"]: point for point in report["curve"]}
    risks = [point["risk"] for point in report["curve"]]
    assert list(curve) == sorted(curve) and risks == sorted(risks, reverse=True)
    assert risks[-1] == pytest.approx(3 * 20 / 20000), "no tail is invented"
    assert curve[report["marks"]["p99_ms"]]["risk"] == pytest.approx(1 - 0.99 ** 20, abs=0.01)
    assert report["curve"][0]["corrupt_ci95"][0] > 0.5
    assert all(abs(point["crash_stall_ms"] - ttl) < 15 for ttl, point in curve.items())
    assert sum(part["share"] for part in report["histogram"]) == pytest.approx(1)

    locked, unlocked, *_, slowest, _ = report["sales_at_ttl"]
    assert locked["last_order_ms"] == pytest.approx(20 * 200, rel=0.15)
    assert unlocked["last_order_ms"] < 1000 and unlocked["oversell_share"] == 0
    assert slowest["slower"] == 5 and slowest["overrun_share"] > 0.8

    pathlib.Path("times.txt").unlink()
    again = flashlock("report", "tune.json")
    assert again.returncode == 0 and "p99 of the work" in again.stdout
    assert again.stdout.strip() in done.stdout
    del report["curve"][0]["ttl_ms"]
    pathlib.Path("tune.json").write_text(json.dumps(report))
    assert flashlock("report", "tune.json").returncode == 2


@pytest.mark.parametrize("keys", [
    {"rtt": "30ms", "lock": "redlock", "update": "work-first", "nodes": 3},
    {"tries": 3, "retry": "300ms", "arrival": "10/s"},
    {"fault": "kind=slowdown,hold=3,for=4s,times=3"},
], ids=["round trips", "give-ups", "slowdown"])
def test_independent_sales_meet_the_risk_and_little_more(keys):
    report = tune(work="exp(200ms)", risk="10%", runs=200, **keys)
    assert 0.06 < overrun_share(report["ttl_ms"], work="exp(200ms)", **keys) < 0.125


def test_the_default_crowd_grows_to_sell_the_stock():
    report = report_of("tune", work="exp(200ms)", stock=150, runs=2)
    assert report["ttl_ms"] == pytest.approx(-200 * math.log(each_hold(0.01, 150)), abs=2)


@pytest.mark.parametrize("keys", [{"tries": 1}, {"like": "redsync"}, {"wait": "1s"},
                                  {"limit": "2s"}, {"tries": 1, "arrival": "50/s"}], ids=str)
def test_our_own_crowd_never_makes_the_sale_shorter(keys):
    report = report_of("tune", work=W, stock=500, check="2500ms", runs=2, seed=1, **keys)
    assert (report["exit"], report["ttl_ms"], report["working_holds"]) == (1, 4206, 500)
    again = report_of(*shlex.split(report["repeat"])[1:])
    assert again["ttl_ms"] == 4206
    tried = report_of(*shlex.split(report["advice"][0]["command"])[1:], engine="virtual", seed=1)
    assert tried["totals"]["orders"] >= 500


def test_the_users_own_crowd_may_make_fewer_holds():
    report = tune(work=W, stock=500, buyers=30)
    assert report["ttl_ms"] == pytest.approx(lognormal_at(each_hold(0.01, 30)), abs=2)
    assert "only 30 holds" in said(report)


def test_a_large_crowd_is_thinned_except_for_its_waits():
    report = tune(work="exp(200ms)", buyers=1000, stock=100, risk="10%", runs=600)
    assert report["sales_overran"] / report["sales"] == pytest.approx(0.1, abs=0.03)
    assert report["sales_at_ttl"][0]["wait_p99_ms"] > 15000


def test_a_timeout_and_the_longest_pause_bound_the_ttl():
    pauses = ["kind=pause,hold=2,for=1s", "kind=pause,hold=5,for=3s"]
    assert tune(work="exp(200ms)", timeout="500ms", fault=pauses)["ttl_ms"] == 3501


def test_check_passes_the_shortest_ttl_and_fails_one_less():
    assert tune(work="100ms", pause="1s", check="1101ms")["exit"] == 0
    assert tune(work="100ms", pause="1s", check="1100ms")["exit"] == 1


def test_a_check_does_not_call_the_default_ttl_the_present_one():
    def present(**keys):
        return tune(work="100ms", stock=2, buyers=2, **keys)["marks"]["present_ms"]
    assert present(check="10s") is None
    assert present(check="10s", ttl="3s") == 3000
    assert present(check="10s", like="spring") == 60000
    assert present() == 1000


def test_too_few_times_say_what_they_need_and_support():
    report = tune(work=write_times(5999))
    assert (report["exit"], report["supported"], report["ttl_ms"]) == (3, False, None)
    assert report["times_needed"] == 6000
    advised = report_of(*shlex.split(report["advice"][0]["command"])[1:])
    assert (advised["exit"], advised["risk"]) == (0, pytest.approx(0.011))


def test_too_few_times_can_fail_a_ttl_but_only_a_timeout_can_pass_one():
    work = write_times(100)
    assert tune(work=work, check="1s")["exit"] == 1
    assert tune(work=work, check="1h")["exit"] == 3
    report = tune(work=work, check="6s", timeout="5s")
    assert (report["exit"], report["supported"], report["ttl_ms"]) == (0, True, 5001)


@pytest.mark.parametrize("longest, exit_code, ttl_ms", [
    ("2s", 0, 2001), ("2200ms", 0, 2201), ("2201ms", 3, None), ("10s", 1, None)])
def test_a_timeout_counts_only_if_the_times_obey_it(longest, exit_code, ttl_ms):
    pathlib.Path("times.txt").write_text("100ms\n" * 317 + longest)
    report = tune(work="@times.txt", timeout="2s", check="5s")
    assert (report["exit"], report["ttl_ms"]) == (exit_code, ttl_ms)
    assert ("measure again" in said(report)) == (ttl_ms is None)


@pytest.mark.parametrize("buckets, more, exit_code", [
    ({"1": 90, "5": 100, "+Inf": 100}, "", 0),
    ({"1": 90, "2.5": 90, "5": 100, "+Inf": 100}, "", 3),
    ({"0.5": 60, "3": 60, "+Inf": 100}, "", 3),
    ({"0.5": 60, "+Inf": 100}, "hold_seconds_sum 100\n", 0),
    ({"0.5": 60, "+Inf": 100}, "hold_seconds_sum 400\n", 3),
], ids=["a bound proves nothing", "a bucket above it", "an open bucket above it", "a low mean",
        "a high mean"])
def test_a_histogram_can_show_that_a_timeout_was_not_enforced(buckets, more, exit_code):
    report = tune(work=write_histogram(buckets, more), timeout="2s", check="6s")
    assert report["exit"] == exit_code


def test_a_table_with_no_count_cannot_pass_a_ttl():
    pathlib.Path("ab.csv").write_text("Percentage served,Time in ms\n50,80\n99,900\n100,2400\n")
    report = tune(work="@ab.csv", check="1h")
    assert report["exit"] == 3
    assert report["work"]["count"] is None and report["work_file"]["count"] is None
    assert tune(work="@ab.csv", check="500ms")["exit"] == 1


def test_a_ttl_that_only_a_lucky_sample_supports_is_not_passed():
    work = write_times(6000)
    report = tune(work=work)
    assert tune(work=work, check=f"{report['ttl_ms']}ms")["exit"] == 3
    assert tune(work=work, check=f"{report['marks']['round_ms']}ms")["exit"] == 0


def test_example_work_cannot_pass_a_ttl():
    report = tune(check="1h")
    assert (report["exit"], report["check"]) == (3, "unknown") and "no --work" in said(report)
    assert tune(runs=1)["headline"].startswith("For the example work")


def test_a_fault_that_never_strikes_gives_no_answer():
    report = tune(work="100ms", fault="kind=failover,hold=50", check="1s")
    assert (report["exit"], report["found"]) == (3, "untested")


def test_a_lock_that_is_lost_with_any_ttl_is_no_pass_even_if_the_stock_was_lucky():
    keys = {"work": "100ms", "fault": "kind=evict,hold=2", "stock": 2, "buyers": 3,
            "update": "decrement-first", "check": "1s"}
    assert tune(**keys)["found"] == "no-ttl-helps"
    assert tune(**{**keys, "update": "atomic"})["exit"] == 0


def test_a_rare_partition_delays_the_release():
    assert tune(work="100ms", fault="kind=partition,chance=0.1%,for=1s")["ttl_ms"] == 1101


def test_a_script_that_shortens_the_lease_gets_a_longer_ttl():
    pathlib.Path("lock").mkdir()
    pathlib.Path("lock/acquire.lua").write_text(
        "return redis.call('set', KEYS[1], ARGV[1], 'NX', 'PX', math.ceil(ARGV[2] * 0.8))")
    pathlib.Path("lock/release.lua").write_text((ROOT / "examples/right/release.lua").read_text())
    report = tune(lock_script="lock", work="exp(200ms)")
    assert report["ttl_ms"] == 2000 and "They needed 2,000 ms" in said(report)


@pytest.mark.parametrize("keys", [{}, {"pause": "500ms"}, {"buyers": 15}], ids=str)
def test_the_range_for_a_corrupt_sale_holds_the_true_chance(keys):
    report = tune(work="exp(200ms)", check="900ms", **keys)
    for point in report["curve"] + [row for row in report["sales_at_ttl"] if row["has_lock"]]:
        assert point["corrupt_ci95"][1] > 0, "none seen is not 0%"
        assert point["corrupt_share"] != 0 and point["oversell_share"] != 0
    [point] = [point for point in report["curve"] if point["ttl_ms"] == 900]
    pause = {"fault": "kind=pause,hold=1,at=before-write,for=500ms"} if "pause" in keys else {}
    many = sale(engine="virtual", runs=1000, ttl="900ms", work="exp(200ms)", seed=99,
                buyers=keys.get("buyers", 25), **pause)
    low, high = point["corrupt_ci95"]
    assert 0 < low <= many["verdicts"]["corrupt"] / 1000 <= high + 0.04


def test_a_sale_that_leaves_stock_has_no_sell_out():
    assert tune(work="10ms")["sales_at_ttl"][0]["sells_out"]
    assert not tune(work="10ms", buyers=5)["sales_at_ttl"][0]["sells_out"]


def test_the_output_starts_with_the_ttl_to_set_and_fits_a_screen():
    done = flashlock("tune", work=W, stock=500, ttl="2s", runs=2, seed=1)
    assert done.stdout.startswith("Set the TTL to 5s.\n") and done.stdout.count("\n") <= 24
    for command in re.findall("flashlock .*", done.stdout):
        options = re.findall(r"--[\w-]+", command)
        assert len(options) == len(set(options))


@pytest.mark.parametrize("check, result", [("1s", "system-out"), ("50ms", "failure")])
def test_junit_and_markdown_give_the_same_answer(check, result):
    report = tune(work="100ms", check=check, junit="tune.xml", markdown="tune.md")
    case = ElementTree.parse("tune.xml").find(f".//testcase/{result}")
    assert case.text == report["headline"]
    markdown = pathlib.Path("tune.md").read_text()
    assert markdown.startswith(report["headline"]) and "| corrupt |" in markdown


@pytest.mark.parametrize("like, round_ms", [("redis-py", 200), ("laravel", 1000)])
def test_a_preset_with_no_ttl_is_given_one_that_it_can_take(like, round_ms):
    report = tune(like=like, work="exp(20ms)")
    assert (report["ttl_ms"], report["marks"]["round_ms"]) == (153, round_ms)


def test_a_script_that_takes_seconds_is_given_whole_ones():
    pathlib.Path("lock").mkdir()
    pathlib.Path("lock/acquire.lua").write_text(
        "return redis.call('set', KEYS[1], ARGV[1], 'NX', 'EX', ARGV[2])")
    pathlib.Path("lock/release.lua").write_text((ROOT / "examples/right/release.lua").read_text())
    pathlib.Path("lock/calls.json").write_text('{"acquire": {"args": ["{owner}", "{ttl_s}"]}}')
    assert tune(lock_script="lock", work="1100ms", runs=2)["marks"]["round_ms"] == 2000


def test_a_histogram_rounds_up_and_its_open_bucket_gives_no_answer():
    buckets = {"0.1": 990000, "2.5": 999900, "+Inf": 1000000}
    text = "".join(f'hold_seconds_bucket{{le="{le}"}} {count}\n' for le, count in buckets.items())
    pathlib.Path("metrics.gz").write_bytes(gzip.compress(text.encode()))
    assert tune(work="@metrics.gz")["ttl_ms"] == 2501
    report = tune(work="@-", stdin=text, risk="0.1%", check="1m")
    assert (report["exit"], report["supported"], report["work"]["max_ms"]) == (3, False, None)


@pytest.mark.parametrize("keys", [
    {"update": "release-first"},
    {"update": "release-first", "buyers": 2, "arrival": "0.001/s"},
    {"lock": "none"},
    {"fault": "kind=failover,chance=0.0001"},
    {"lock": "setnx", "fault": "kind=crash,hold=2"},
], ids=str)
def test_where_no_ttl_helps_the_advice_does(keys):
    report = tune(**keys)
    assert (report["exit"], report["supported"], report["ttl_ms"]) == (3, False, None)
    assert report["advice"]
    for advice in report["advice"]:
        cured = sale(*shlex.split(advice["command"])[2:], engine="virtual", runs=50, seed=1)
        assert cured["exit"] == 0 and cured["scenario"]["update"] != "release-first"


def test_a_cure_may_leave_a_fault_no_place_to_strike():
    report = tune(lock="setnx-expire", fault="kind=crash,hold=2,at=mid-acquire")
    assert report["found"] == "no-ttl-helps" and "--lock set-lua" in report["advice"][0]["text"]


def test_a_lock_with_no_expiry_has_nothing_to_tune():
    report = tune(lock="setnx")
    assert (report["exit"], report["found"]) == (3, "no-expiry")


@pytest.mark.parametrize("bug, found, words", [
    ("no-expiry", "no-expiry", "still refused everyone"),
    ("ttl-too-long", "no-expiry", "still refused everyone"),
    ("zero-is-true-acquire", "no-ttl-helps", "the cause is in the lock"),
])
def test_no_ttl_is_vouched_for_in_broken_scripts_and_the_advice_shows_why(bug, found, words):
    report = tune(lock_script=ROOT / "examples/wrong" / bug, check="10s", stock=2, buyers=3)
    assert (report["exit"], report["found"], report["ttl_ms"]) == (3, found, None)
    assert words in report["explanation"][0]
    assert report_of(*shlex.split(report["advice"][0]["command"])[1:])["found"] is True


def test_scripts_that_do_not_renew_or_release_are_not_trusted():
    def overruled(bug):
        return tune(lock_script=ROOT / "examples/wrong" / bug, pause="1s", stock=2, buyers=3,
                    work="800ms")
    raised, in_vain = overruled("renew-wrong-key"), overruled("release-wrong-argument")
    assert raised["ttl_ms"] == 1801 and "renewal did not keep the lock" in said(raised)
    assert in_vain["ttl_ms"] is None and "even with a very long TTL" in said(in_vain)


@pytest.mark.parametrize("keys", [{}, {"pause": 0}], ids=str)
def test_a_renewing_lock_needs_a_pause(keys):
    done = flashlock("tune", lock="watchdog", **SMALL, **keys)
    assert done.returncode == 3 and "--pause" in done.stdout


@pytest.mark.parametrize("keys, ttl_ms, period", [
    ({"lock": "queue"}, 3000, 1000),
    ({"renew": "500ms"}, 2500, 500),
    ({"like": "redis-semaphore"}, 10000, 8000),
], ids=str)
def test_a_renewing_lock_survives_a_pause_just_before_a_renewal(keys, ttl_ms, period):
    report = tune(pause="2s", **keys)
    assert report["ttl_ms"] == pytest.approx(ttl_ms, abs=6)
    worst = {"work": f"{period - 10}ms", "fault": "kind=pause,hold=1,at=before-write,for=2s"}
    assert overrun_share(report["ttl_ms"], runs=2, **worst, **keys) == 0
    assert overrun_share(ttl_ms - 11, runs=2, **worst, **keys) == 1


def test_a_seed_gives_one_report_whatever_the_jobs():
    assert report_of("tune", jobs=1, **SMALL) == report_of("tune", jobs=3, **SMALL)


def test_the_advised_command_passes_on_a_real_redis():
    report = tune(work="1ms..5ms", stock=3, buyers=5, pause="600ms")
    assert sale(*shlex.split(report["advice"][0]["command"])[2:])["exit"] == 0


@pytest.mark.parametrize("keys", [{"risk": "0"}, {"risk": "100%"}, {"risk": "5"}, {"check": "10"},
                                  {"pause": "long"}, {"engine": "real"}], ids=str)
def test_bad_options_are_named(keys):
    done = flashlock("tune", **keys)
    assert done.returncode == 2 and next(iter(keys)) in done.stderr


def test_ctrl_c_ends_it():
    with subprocess.Popen(arguments("tune", buyers=10000, stock=1000000, purchases=200)) as process:
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=20) == 3


def test_the_guides_output_is_what_its_command_prints():
    guide = (ROOT / "docs/tune.md").read_text()
    command, shown = re.search(r"flashlock (tune .*)\n```\s+```text\n([^`]*)", guide).groups()
    printed = flashlock(*shlex.split(command)).stdout

    def computed(text):
        return text.splitlines()[0], re.findall(r"^ *([\d,]+ ms) +([\d.]+%)", text, re.M)
    assert computed(shown) == computed(printed) and len(computed(shown)[1]) == 6


def test_the_ci_example_fails_the_build_on_an_unsafe_ttl(monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    step = re.search(r"flashlock (tune .*)", pathlib.Path("ci/lock-ttl.yml").read_text())[1]
    for ttl, code in ("10s", 0), ("3s", 1):
        words = shlex.split(step.replace("$LOCK_TTL", ttl))
        assert report_of(*words, runs=2)["exit"] == code
