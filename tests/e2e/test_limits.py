"""Every stated limit is refused by name, under a cap on memory and processor time."""
import gzip
import json
import os
import pathlib
import resource
import shlex
import subprocess

import pytest

from harness import ROOT, SANITIZED, arguments

pytestmark = [pytest.mark.cpu,
              pytest.mark.skipif(SANITIZED, reason="the sanitizers need a vast address space")]


def capped(line, megabytes=400, seconds=10, stdin=subprocess.DEVNULL):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    return subprocess.run(arguments(*shlex.split(line)), stdin=stdin, capture_output=True,
                          text=True, preexec_fn=cap, timeout=300)


def assert_refused(done, limit):
    assert done.returncode == 2 and limit in " ".join(done.stderr.split()), done.stderr
    assert not os.path.exists("results")


@pytest.mark.parametrize("line, limit", [
    ("run --stock 10000001", "10,000,000"),
    ("run --purchases 10000001", "10,000,000"),
    ("run --buyers 10001", "10,000"),
    ("run --engine virtual --buyers 100001", "100,000"),
    ("run --engine virtual --buyers 1000001 --arrival 1/s", "1,000,000"),
    ("run --hosts 1000001", "1,000,000"),
    ("run --pool 1000001", "1,000,000"),
    ("run --lock redlock --nodes 16", "15"),
    ("run --products 100001", "100,000"),
    ("run --products 50001 --segments 2", "100,000"),
    ("run --segments 1001", "1,000"),
    ("run --products 20 --cart 11", "to 10"),
    ("run --quantity 101", "to 100"),
    ("run --resends 11", "to 10"),
    ("hunt --depth 7", "to 6"),
    ("run --shop /dev/zero", "1 MB"),
    ("audit /dev/zero", "512 MB"),
    ("run --ttl 1001h", "1000h"),
    ("run --runs 1000000001", "1,000,000,000"),
    ("run --engine virtual --jobs 1025", "1,024"),
    ("compare" + "".join(f" --vary {key}=1,2,3,4,5,6,7,8,9"
                         for key in ("stock", "buyers", "hosts", "purchases")), "2,000"),
    ("run /dev/zero", "4 MB"),
    ("run --work @/dev/zero", "/dev/zero"),
    ("report /dev/zero", "/dev/zero"),
])
def test_an_option(line, limit):
    assert_refused(capped(line), limit)


def test_too_many_repeats_at_once():
    done = capped("run --engine virtual --buyers 12000 --client-timeout 1ms --resends 10",
                  megabytes=6000)
    assert done.returncode == 3 and "100,000 repeats" in done.stderr, done.stderr


def test_returns_that_wait_take_little_memory():
    done = capped("run --engine virtual --stock 100000 --buyers 10 --purchases 10000 --work 1ms "
                  "--update atomic --unpaid 100% --return-after 1h")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("key, make, limit", [
    ("title", lambda: "x" * 1001, "1,000"),
    ("product", lambda: "x" * 10001, "10,000"),
    ("about", lambda: "x" * 100001, "100,000"),
    ("work", lambda: [0] * 100001, "100,000"),
    ("work", lambda: [0] * 300000, "too many values"),
    ("work", lambda: json.loads("[" * 17 + "]" * 17), "nested"),
    ("work", lambda: "mix(" + ", ".join(["0.5% 1s"] * 200) + ")", "100"),
    ("work", lambda: "mix(100% " * 9 + "1s" + ")" * 9, "nested"),
    ("faults", lambda: [{"kind": "crash", "hold": 1}] * 101, "100"),
])
def test_a_scenario(key, make, limit):
    pathlib.Path("sale.json").write_text(json.dumps({key: make()}))
    assert_refused(capped("run sale.json"), limit)


@pytest.mark.parametrize("make, limit", [
    (lambda: b"5ms\n" + b"7" * (2 << 20), "1 MB"),
    (lambda: gzip.compress(b"5ms\n") + gzip.compress((b" " * 999 + b"\n") * 1000) * 10000, "200"),
    (lambda: b"".join(b'hold_seconds_bucket{le="%d"} 1\n' % n for n in range(1, 1000002)),
     "1,000,000 buckets"),
    (lambda: b"Percentage served,Time in ms\n" + b"".join(
        b"%.3f,%d\n" % (n / 10.24, n + 1) for n in range(1025)), "1,024 percentiles"),
], ids=["line", "gzip", "buckets", "percentiles"])
def test_measured_times(make, limit):
    pathlib.Path("times").write_bytes(make())
    assert_refused(capped("run --work @times"), limit)


def test_measured_times_that_never_end():
    with subprocess.Popen(["yes", "5ms"], stdout=subprocess.PIPE) as endless:
        done = capped("run --work @-", megabytes=1500, seconds=60, stdin=endless.stdout)
        endless.kill()
    assert_refused(done, "100,000,000 times")


def test_endless_text_is_no_capture():
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        done = capped("audit -", stdin=endless.stdout)
        endless.kill()
    assert_refused(done, "no line of MONITOR's output")


def test_more_held_locks_than_an_audit_follows():
    pathlib.Path("capture").write_text("".join(
        f'1700000000.000000 [0 10.0.0.1:1] "SET" "l:{n}" "1" "NX"\n' for n in range(250001)))
    done = capped("audit capture --lock-key 'l:*' --out -", megabytes=600)
    assert done.returncode == 3 and "250,000" in json.loads(done.stdout)["no_answer"]


@pytest.mark.parametrize("script, limit", [
    ("while true do end", "1 s"),
    ("while true do pcall(function() while true do end end) end", "1 s"),
    ("local s = 'x' while true do s = s .. s end", "64 MB"),
    ("local t = {} for i = 1, 200 do t = {t} end return t", "100"),
    ("for i = 1, 1e9 do redis.call('SET', 'k' .. i, string.rep('x', 8e6)) end", "512 MB"),
])
def test_a_script(script, limit):
    os.mkdir("lock")
    pathlib.Path("lock/acquire.lua").write_text(script)
    pathlib.Path("lock/release.lua").symlink_to(ROOT / "examples/right/release.lua")
    done = capped("run --engine virtual --lock-script lock", megabytes=1000)
    said = " ".join((done.stdout + done.stderr).split())
    assert done.returncode == 3 and "acquire.lua" in said, said
    assert limit in said or "1 s" in said, said  # on a slow machine, the time runs out first


def test_no_memory_for_the_buyers_stacks():
    done = capped("run --engine virtual --buyers 100000 --stock 1 --work 1m --ttl 1h",
                  megabytes=1500)
    assert done.returncode == 3 and "flashlock: out of memory" in done.stderr, done.stderr


def test_no_room_for_a_thread():
    done = subprocess.run(["bash", "-c", 'ulimit -s 4000000 -v 2000000 && exec "$@"', "bash",
                           *arguments("run", engine="virtual")], capture_output=True, text=True)
    assert done.returncode == 3 and "flashlock: out of threads" in done.stderr, done.stderr
