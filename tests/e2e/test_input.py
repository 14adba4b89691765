"""Bad input gets exit 2 with the place, the cause and the fix; odd but good input just works."""
import json
import os
import pathlib
import shlex

import pytest

from harness import flashlock, sale

pytestmark = pytest.mark.cpu
QUICK = {"engine": "virtual", "seed": 1}


def assert_refused(done, *parts):
    assert done.returncode == 2, done.stdout + done.stderr
    assert done.stdout == "" and not os.path.exists("results")
    for part in parts:
        assert part in done.stderr


def write(content, name="sale.json"):
    pathlib.Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize("member, parts", [
    ('"stok": 5', ['"stok"', 'did you mean "stock"']),
    ('"on-lost-lock": "abort"', ['did you mean "on_lost_lock"']),
    ('"redis": "redis://127.0.0.1"', ['"redis"']),
    ('"buyers": 6', ['"buyers" is repeated']),
    ('"ttl": 500', ["ttl", "no unit", "500ms"]),
    ('"ttl": "0.5ms"', ["ttl", "1ms or more"]),
    ('"ttl": ["1s"]', ["ttl", "single value"]),
    ('"work": "2s..1s"', ["work", "reversed", "1s..2s"]),
    ('"work": ["1s", 5]', ["time 2 of the list", "no unit"]),
    ('"work": []', ["empty"]),
    ('"stock": 2.5', ["stock", "whole number"]),
    ('"stock": null', ["stock", "null"]),
    ('"stock": -1', ["stock", "too small"]),
    ('"stock": 99999999999999999999', ["stock", "too large", "10,000,000"]),
    ('"stock": 1e999', ["stock", "10,000,000"]),
    ('"seed": 1000000000000000', ["seed", "too large"]),
    ('"precheck": "maybe"', ["precheck", "true"]),
    ('"update": "atomik"', ['did you mean "atomic"']),
    ('"lock": "set-lau"', ['did you mean "set-lua"']),
    ('"lock": "Redisson"', ["--like redisson"]),
    ('"store": "disk"', ['"disk" is not a store', "postgres"]),
    ('"like": "redison"', ['did you mean "redisson"']),
    ('"work": "@missing.csv"', ["work", "missing.csv"]),
    ('"faults": [{"kind": "crash", "hold": 1}, {"kind": "pause", "hold": 1}]',
     ["fault 2", 'needs "for"']),
    ('"faults": [{"kind": "crash", "hold": 1, "hold": 2}]', ['"hold" is repeated']),
    ('"faults": [{"kind": "crash", "hold": 1, "at": "mid-release"}]', ["set-get-del"]),
    ('"expect": {"oversell": 0}', ['did you mean "oversold"']),
    ('"expect": {"verdict": "fine"}', ["safe, inconclusive, at-risk, stuck and corrupt"]),
    ('"expect": {"oversold": 0, "oversold": 1}', ["repeated"]),
    ('"expect": {"oversold": {"mx": 1}}', ['did you mean "max"']),
    ('"expect": {"oversold": {}}', ["expects nothing"]),
    ('"expect": "safe"', ['{"verdict"']),
    ('"stock": 5,', ["trailing comma"]),
    ('"stock": 5 // five', ["comments"]),
    ("'stock': 5", ["single quotes"]),
    ('"stock"：5', ["wide colon"]),
    ('"ttl": 1s', ["not valid JSON", "double quotes"]),
    ('"product": "open', ["not closed"]),
    ('"product": "a\\u0000b"', ["NUL"]),
    ('"product": "a\0b"', ["NUL"]),
    ('"work": "@C:\\data.csv"', ["backslash"]),
    ('"stock": 5} {"stock": 6', ["more after"]),
    pytest.param('"work": ' + "[" * 100000, ["nested too deeply"], id="deep"),
    pytest.param('"work": [' + "0," * 300000 + "0]", ["too many values"], id="many"),
    ('"expect": {"orders": {"max": 1e999}}', ["orders", "nothing that can be checked"]),
    pytest.param('"work": [' + "0," * 100000 + "0]", ["100,000", "@FILE"], id="long"),
    pytest.param('"work": "' + "mix(100% " * 9999 + "1s" + ")" * 9999 + '"', ["nested"], id="mix"),
    pytest.param('"faults": ' + json.dumps([{"kind": "crash", "hold": 1}] * 101),
                 ["limit is 100"], id="faults"),
    pytest.param('"ttl": "' + "x" * 1000000 + '"', ["like 500ms"], id="wordy"),
])
def test_a_bad_key_is_refused_with_its_line(member, parts):
    done = flashlock("run", write('{\r\n  "buyers": 5,\r\n  ' + member + "\r\n}\r\n"))
    assert_refused(done, "sale.json: line 3: ", *parts)
    assert len(done.stderr) < 4000


@pytest.mark.parametrize("content, cause", [
    ("", "empty"),
    ("[1]", "one JSON object"),
    ('{"stock": 5', "ends too soon"),
    ('{"product": "苹果手机"}'.encode("gbk"), "UTF-8"),
    ('{"stock": 5}'.encode("utf-16-le"), "UTF-8"),
    pytest.param(" " * 5000000 + "{}", "limit is 4 MB", id="large"),
])
def test_a_bad_file_is_refused(content, cause):
    assert_refused(flashlock("run", write(content)), "sale.json", cause)


def test_what_is_no_scenario_is_refused():
    assert_refused(flashlock("run", "iphone-overun"), 'did you mean "iphone-overrun"')
    assert_refused(flashlock("run", "."), "Is a directory")
    assert_refused(flashlock("run", "/dev/zero"), "too large")
    flashlock("run", out="report.json", **QUICK)
    assert_refused(flashlock("run", "report.json"), "flashlock report report.json", ".scenario")


@pytest.mark.parametrize("line, parts", [
    ("run --ttl 5", ["--ttl", "no unit"]),
    ("run --ttl", ["--ttl", "--help"]),
    ("run --ttl --stock 5", ["--ttl has no value"]),
    ("run --tll 1s", ["did you mean --ttl"]),
    ("run -ttl 1s", ["did you mean --ttl"]),
    ("run --on_lost_lock abort", ["did you mean --on-lost-lock"]),
    ("run --stock 1.000", ["--stock", "whole number"]),
    ("run --stock 1,000", ["digits alone"]),
    ("run --stock 0x10", ["whole number"]),
    ("run --buyers 0", ["too small"]),
    ("run --runs 0", ["--runs", "too small"]),
    ("run --jobs 1e9", ["--jobs", "too large"]),
    ("run --engine virtal", ['did you mean "virtual"']),
    ("run --renew sometimes", ['"off"', '"auto"']),
    ("run --arrival 200", ["200/s"]),
    ("run --arrival 0/s", ["out of range"]),
    ("run --work 1..2s", ['"1" has no unit']),
    ("run --work 1s...2s", ["two dots"]),
    ("run --work 1s-2s", ["two dots"]),
    ("run --work 0,5s", ["0.5s"]),
    ("run --work times.csv", ["@times.csv"]),
    ("run --work 'mix(90% 1s, 5% 2s)'", ["95%"]),
    ("run --work 'lognormal(median=2s, p99=1s)'", ["below the median"]),
    ("run --work 'backoff(1ms..2ms)'", ["retry only"]),
    ("run --retry 'backoff(0..2ms)'", ["never grows"]),
    ("run --fault kind=pause,for=1s", ['"hold"', '"chance"']),
    ("run --fault kind=crash,hold=1,chance=1%", ["both"]),
    ("run --fault kind=crash,chance=5", ["100%"]),
    ("run --fault kind=crash,hold=1,for=1s", ['takes no "for"']),
    ("run --fault kind=lost-reply,hold=1,at=after-read", ['takes no "at"']),
    ("run --fault kind=crash,hold=1,at=grant", ["not a place"]),
    ("run --fault kind=clock-jump,hold=1", ['needs "by"']),
    ("run --expect oversold", ["in quotes"]),
    ("run --expect 'oversold<1'", ["<="]),
    ("run --expect oversold=0 --expect oversold=1", ["repeated"]),
    ("run iphone try-once", ['"try-once" is one argument too many']),
    ("report", ["report FILE.json"]),
    ("list --ttl 1s", ["option of `run`"]),
    ("show --lock nonsense", ["set-lua"]),
    ("rnu", ['did you mean "run"']),
    ("iphone", ["flashlock run iphone"]),
    ("--ttl 1s", ["command comes first"]),
    ("", ["Usage:"]),
])
def test_bad_usage_is_refused(line, parts):
    assert_refused(flashlock(*shlex.split(line)), *parts)


def test_a_message_cannot_steer_the_terminal():
    done = flashlock("run", write('{"\\u001b[2J": 1}'))
    assert_refused(done, "\\u001b[2J")
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize("words", [["redis://me:sesame@127.0.0.1"],
                                   ["iphone", "redis://:sesame@127.0.0.1"],
                                   ["--rdis=redis://:sesame@127.0.0.1"]])
def test_a_misplaced_url_does_not_show_its_password(words):
    done = flashlock("run", *words)
    assert_refused(done)
    assert "sesame" not in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_files_read_the_same_as_people_save_them(encoding, locale):
    text = ('{"$schema": "x", "product": "茅台 🍶", "stock": "3", "ttl": "1.5 S", "timeout": null,'
            '\r\n\r\n"lock": "SET_LUA", "update": " Atomic", "work": ["1MS", 0]}\r\n')
    write((("\ufeff" if encoding == "utf-16-be" else "") + text).encode(encoding))
    scenario = sale("sale.json", title="秒杀", env={"LC_ALL": locale}, **QUICK)["scenario"]
    assert scenario == sale(product="茅台 🍶", title="秒杀", stock=3, ttl="1500ms", update="atomic",
                            work="1ms,0ms", **QUICK)["scenario"]
    assert scenario["product"] == "茅台 🍶" and scenario["title"] == "秒杀"


def test_a_saved_scenario_finds_its_measured_times_from_any_folder(monkeypatch):
    os.makedirs("project/data")
    write("5ms\n9ms\n", "project/data/times.txt")
    write('{"work": "@data/times.txt"}', "project/sale.json")
    first = sale("project/sale.json", **QUICK)
    assert {hold["work_ms"] for hold in first["holds"] if hold["item"]} == {5, 9}
    monkeypatch.chdir("project/data")
    again = sale("-", stdin=json.dumps(first["scenario"]), engine="virtual")
    assert again["holds"] == first["holds"]


def test_show_gives_a_file_that_runs_the_same_sale():
    shown = flashlock("show", "iphone-oversell").stdout
    assert "expect" not in json.loads(shown) and "seed" not in json.loads(shown)
    own, builtin = sale(write(shown), **QUICK), sale("iphone-oversell", **QUICK)
    assert own["totals"] == builtin["totals"]
    assert (own["exit"], builtin["exit"]) == (1, 0)


def test_the_command_that_repeats_a_sale_does():
    first = sale("--precheck", engine="virtual", product="it's $HOME", work="mix(50% 1ms, 50% 2s)",
                 fault="pause,hold=2,for=1s", expect="orders>=1", env={"FLASHLOCK_COMMAND": "fl"})
    program, command, *words = shlex.split(first["repeat"])
    assert (program, command) == ("fl", "run")
    again = sale(*words)
    assert again["scenario"] == first["scenario"] and again["holds"] == first["holds"]
