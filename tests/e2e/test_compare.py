"""compare: every cell of its table, and comparisons of the user's own."""
import json
import pathlib
import shlex
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest

from harness import ROOT, SANITIZED, arguments, flashlock, on_a_calm_machine, report_of, sale

pytestmark = pytest.mark.cpu
HAZARDS = ("none slow pause crash slowdown release-error renew-error lost-reply late-reply "
           "partition disconnect evict restart failover clock-jump").split()
VERDICTS = {".": "safe", "R": "at-risk", "S": "stuck", "C": "corrupt", "-": None}
TABLE = {
    ("none", "read-write"):         "C C C C C - - - - - - - - - -",
    ("local", "read-write"):        "C C C C C - - - - - - - - - -",
    ("setnx", "read-write"):        ". . . S . S - S S . S C C C -",
    ("setnx-expire", "read-write"): ". C C S C . - S S C C C C C C",
    ("set-del", "read-write"):      ". C C . C . - . C C C C C C C",
    ("set-get-del", "read-write"):  ". C C . C . - . C C C C C C C",
    ("set-lua", "read-write"):      ". C C . C . - . C C C C C C C",
    ("set-lua", "fenced"):          ". . . . . . - . . . . . . . .",
    ("watchdog", "read-write"):     ". . C . . . C . C C C C C C C",
    ("watchdog", "fenced"):         ". . . . . . . . . . . . . . .",
    ("redlock", "read-write"):      ". C C . C . - . C C C C C C C",
    ("queue", "read-write"):        ". . C . . . C . C C C C C C C",
    ("queue", "fenced"):            ". . . . . . . . . . . . . . .",
    ("none", "atomic"):             ". . . . . - - - - - - - - - -",
}


@pytest.fixture(scope="module")
def grid():
    if SANITIZED:
        pytest.skip("the whole table is half a million schedules")
    return report_of("compare", seed=1, runs=20)


def test_every_cell_has_its_verdict(grid):
    assert grid["exit"] == 0
    found = {(row["vary"]["lock"], row["vary"]["update"], row["scenario"]): row.get("verdict")
             for row in grid["rows"]}
    assert found == {(*pair, hazard): VERDICTS[letter] for pair, letters in TABLE.items()
                     for hazard, letter in zip(HAZARDS, letters.split())}
    assert all(row["complete"] for row in grid["rows"] if "verdict" in row)
    assert all(row["skipped"] for row in grid["rows"] if "verdict" not in row)


def test_a_jammed_lock_stalls_for_ever_though_its_sales_are_corrupt():
    costs = flashlock("compare", lock="local", runs=5, seed=1).stdout.split("crash stall")[1]
    assert costs.splitlines()[1].endswith("for ever")


@pytest.mark.parametrize("buyers, sales", [(20, 200), (50, 80), (400, 20)])
def test_a_complete_cell_samples_fewer_large_sales_and_a_corrupt_one_stops(buyers, sales):
    done = flashlock("compare", lock="setnx", stock=buyers // 2, buyers=buyers, seed=1,
                     out="t.json")
    rows = [row for row in json.loads(pathlib.Path("t.json").read_text())["rows"] if "runs" in row]
    runs = {row["scenario"]: row["runs"] for row in rows}
    assert runs == dict.fromkeys(runs, sales) | {"evict": 20, "restart": 20, "failover": 20}
    assert [row["verdict"] for row in rows] == [
        VERDICTS[letter] for letter in TABLE["setnx", "read-write"].split() if letter != "-"]
    assert f"\n{sales} sales each for the costs" in done.stdout


def test_a_rare_fault_of_the_user_s_keeps_all_the_samples():
    report = report_of("compare", lock="set-lua", buyers=200, stock=10, seed=1,
                       fault="evict,chance=0.2%")
    assert (report["rows"][0]["verdict"], report["rows"][0]["runs"]) == ("corrupt", 200)
    assert "never happened" not in " ".join(report["notes"])


def test_an_expectation_keeps_all_the_samples():
    calm = report_of("compare", lock="none", update="atomic", buyers=50, stock=50,
                     expect="oversold=0")["rows"][0]
    assert (calm["complete"], calm["runs"]) == (True, 200)


def test_every_letter_replays(grid):
    for row in grid["rows"]:
        if row.get("verdict", "safe") != "safe":
            assert sale(*shlex.split(row["replay"])[2:])["verdict"] == row["verdict"], row["replay"]
            assert "{" not in row["replay"] and "--faults" not in row["replay"]


@pytest.mark.parametrize("lock, hazard, verdict", [
    ("setnx-expire", "crash", "stuck"), ("setnx", "disconnect", "stuck"),
])
@pytest.mark.tight
@on_a_calm_machine
def test_a_letter_that_only_the_search_finds_replays_on_real_servers(lock, hazard, verdict):
    row = report_of("compare", lock=lock, runs=1, seed=1)["rows"][HAZARDS.index(hazard)]
    assert (row["verdict"], row["verdicts"]["safe"]) == (verdict, 1)
    real = sale(*shlex.split(row["replay"].replace("--engine virtual", ""))[2:])
    assert (real["engine"], real["verdict"]) == ("real", verdict)


@pytest.mark.parametrize("hazard", ["disconnect", "release-error"])
def test_a_stuck_replay_keeps_a_buyer_waiting_until_the_release_has_failed(hazard):
    row = report_of("compare", lock="setnx", runs=1, seed=1)["rows"][HAZARDS.index(hazard)]
    late = sale(*shlex.split(row["replay"])[2:], fault="pause,hold=1,at=before-release,for=30ms")
    assert late["verdict"] == "stuck"


@pytest.mark.parametrize("keys", [{"tries": 1}, {"buyers": 1}, {"stock": 1}], ids=str)
def test_a_hazard_strikes_whatever_the_crowd_is(keys):
    report = report_of("compare", lock_script=ROOT / "examples/wrong/no-expiry", runs=5,
                       expect="verdict=safe", update="read-write", **keys)
    crash = report["rows"][HAZARDS.index("crash")]
    assert (report["exit"], crash["verdict"], crash["checks"][0]["passed"]) == (1, "stuck", False)
    assert sale(*shlex.split(crash["replay"])[2:])["verdict"] == "stuck"


def test_the_search_also_seeks_what_fails_an_expected_total():
    rows = report_of("compare", lock="set-get-del", update="atomic", runs=5, seed=1,
                     expect="foreign_releases=0")["rows"]
    none, slow = rows[:2]
    assert (none["checks"][0]["passed"], slow["checks"][0]["passed"]) == (True, False)
    assert sale(*shlex.split(slow["replay"])[2:])["totals"]["foreign_releases"] > 0


def test_a_cell_whose_deadlines_the_search_cannot_see_is_no_plain_dot():
    done = flashlock("compare", lock_script=ROOT / "tests/locks/clock-lease", buyers=21,
                     stock=2, update="read-write", out="t.json")
    letters = next(line for line in done.stdout.splitlines() if line.startswith("own")).split()
    assert letters[1:3] == [".?", "C"] and "." not in letters
    rows = json.loads(pathlib.Path("t.json").read_text())["rows"]
    assert {(row["complete"], row["runs"]) for row in rows
            if row.get("verdict") == "safe"} == {(False, 200)}


@pytest.mark.asleep
def test_a_table_on_real_servers_says_that_it_is_sampled():
    done = flashlock("compare", engine="real", lock="none", update="atomic", stock=2, buyers=2)
    assert "This table is sampled" in done.stdout and "schedule" not in done.stdout


def test_one_lock_against_hazards_scaled_to_its_ttl():
    rows = report_of("compare", like="redisson", update="read-write", runs=3)["rows"]
    assert {row["vary"]["lock"] for row in rows} == {"watchdog"}
    assert rows[HAZARDS.index("pause")]["verdict"] == "corrupt"


@pytest.mark.parametrize("engine", ["virtual", "real"])
def test_rows_are_every_combination_on_the_same_work_times(engine):
    report = report_of("compare", engine=engine, runs=2, stock=3, buyers=4, work="20ms..200ms",
                       ttl="5s", vary=["lock=set-del,queue", "update=read-write,fenced"])
    assert [tuple(row["vary"].values()) for row in report["rows"]] == [
        ("set-del", "read-write"), ("set-del", "fenced"), ("queue", "read-write"),
        ("queue", "fenced")]
    assert "fencing token" in report["rows"][1]["skipped"]
    longest = [row["summary"]["hold_ms.max"]["mean"] for row in report["rows"] if "summary" in row]
    assert max(longest) - min(longest) < (1 if engine == "virtual" else 100)


def test_commas_inside_a_value():
    rows = report_of("compare", runs=2, vary="work=mix(90% 1ms, 10% 2ms),[3ms,4ms],5ms")["rows"]
    assert [row["verdict"] for row in rows] == ["safe"] * 3


def test_only_expect_makes_it_fail():
    words = ("compare", "iphone-oversell", "iphone")
    assert report_of(*words, runs=3)["exit"] == 0
    assert report_of(*words, runs=3, expect="oversold=0")["exit"] == 1
    assert report_of(*words, runs=3, expect="oversold=0", update="atomic")["exit"] == 0


@pytest.mark.parametrize("vary, words", [
    ("ttl", "KEY=A,B"), ("ttl=1s,2", "no unit"), ("tll=1s", "ttl"), ("lock=queue,qeue", "qeue"),
    (["ttl=1s", "ttl=2s"], "twice"), ("ttl=1s,", "duration"),
    ("fault=kind=crash,hold=1", "each fault in brackets"),
    ([f"{key}=" + ",".join(map(str, range(1, 50))) for key in ("stock", "buyers")], "2,000"),
])
def test_bad_variations(vary, words):
    done = flashlock("compare", vary=vary)
    assert done.returncode == 2
    assert words in done.stderr


def test_faults_are_varied_in_brackets():
    vary = 'fault=[kind=crash,hold=1],{"kind": "evict", "hold": 1}'
    rows = report_of("compare", runs=2, lock="setnx", work="100ms", vary=vary)["rows"]
    assert [row["verdict"] for row in rows] == ["stuck", "corrupt"]


@pytest.mark.parametrize("keys, code", [
    (dict(lock="none"), 1), (dict(), 3), (dict(expect="orders>=3"), 1),
    (dict(expect="orders>=0"), 3),
])
@pytest.mark.asleep
def test_an_interruption_hides_no_failure(keys, code):
    words = arguments("compare", engine="real", stock=2, buyers=2, ttl="2h", out="-",
                      vary="work=200ms,1h", **keys)
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        time.sleep(4)  # ample for the first row; the second never ends
        process.send_signal(signal.SIGINT)
        first, _ = json.load(process.stdout)["rows"]
    assert (first["runs_cut_short"], process.returncode) == (0, code)


@pytest.mark.parametrize("keys", [{}, {"expect": "oversold=0"}])
def test_a_row_cut_short_by_its_limit_is_no_answer(tmp_path, keys):
    junit = tmp_path / "rows.xml"
    done = flashlock("compare", runs=2, work="100ms", vary="limit=1h,1s", junit=junit, **keys)
    assert done.returncode == 3
    assert "the limit was reached in 1 of the combinations" in done.stdout
    whole, short = [line for line in done.stdout.splitlines() if " 1h " in f" {line}"
                    or " 1s " in line][:2]
    assert short.startswith("?") and whole.startswith("✓") == bool(keys)
    cases = ElementTree.parse(junit).iter("testcase")
    assert [case[0].tag for case in cases] == ["system-out", "error", "error"]


def test_a_row_already_corrupt_at_its_limit_exits_1():
    assert report_of("compare", runs=2, work="100ms", lock="none", purchases=9, buyers=2,
                     vary="limit=150ms")["exit"] == 1


def test_no_sell_out_time_without_a_sell_out():
    assert "sell-out" in flashlock("compare", runs=2, vary="tries=unlimited").stdout
    assert "sell-out" not in flashlock("compare", runs=2, vary="tries=1").stdout


def test_keys_that_overrule_the_varied_presets_are_named():
    notes = " ".join(report_of("compare", runs=1, ttl="2s", retry="5ms",
                               vary="like=spring,redsync")["notes"])
    assert "The ttl is as given" in notes and "The retry is as given" in notes


def test_a_files_expect_is_said_not_to_apply(tmp_path):
    path = tmp_path / "sale.json"
    path.write_text('{"expect": {"orders": 1}}')
    report = report_of("compare", path, runs=1)
    assert report["exit"] == 0 and "not applied" in " ".join(report["notes"])
    assert not report_of("compare", path, runs=1, expect="orders=20")["notes"]


@pytest.mark.parametrize("keys", ['"expect": {"oversld": 0}', '"lock": "qeue"',
                                  '"update": "fenced", "lock": "setnx"'])
def test_a_files_mistake_is_refused_with_its_line(tmp_path, keys):
    path = tmp_path / "sale.json"
    path.write_text(f'{{"stock": 3,\n{keys}}}')
    done = flashlock("compare", path)
    assert done.returncode == 2
    assert "sale.json: line 2" in " ".join(done.stderr.split())


@pytest.mark.cpu
def test_a_table_searches_carts_with_two_buyers():
    report = report_of("compare", engine="virtual", lock="local", hosts=1, products=900,
                       cart="1..3", buyers=2, runs=2, seed=1)
    calm = report["rows"][0]
    assert (calm["verdict"], calm["verdicts"]["stuck"]) == ("stuck", 0)
    assert (calm["complete"], calm["buyers_searched"]) == (True, 2)
    assert report_of(*shlex.split(calm["replay"])[1:])["totals"]["deadlocks"] == 1
