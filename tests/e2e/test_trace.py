"""--trace shows each command and reply, folds futile polls, and changes nothing."""
import json
import re
import subprocess
import time

import pytest

from harness import ROOT, arguments, flashlock, sale

pytestmark = pytest.mark.cpu
both_engines = pytest.mark.parametrize("engine", ["real", "virtual"])


def trace(*words, **keys):
    """The lines as (seconds, who, text), and the report."""
    done = flashlock("run", *words, "--trace", out="-", **keys)
    lines = re.findall(r"^ *([\d.]+) s  (buyer \d+|hold \d+|flashlock|worker) +(.*)$",
                       done.stderr, re.M)
    return [(float(at), who, text) for at, who, text in lines], json.loads(done.stdout)


def texts(lines, who=""):
    return [text for _, speaker, text in lines if speaker.startswith(who)]


@both_engines
def test_a_purchase_reads_like_the_lock_s_source(engine):
    lines, _ = trace(engine=engine, stock=1, buyers=1, work="200ms")
    assert texts(lines, "buyer 1") == [
        "SET lock buyer-1.1 NX PX 1000 -> OK",
        'GET stock -> "1"',
        "SET stock 0 XX KEEPTTL -> OK",
        "EVAL src/lock/delete_if_owner.lua 1 lock buyer-1.1 -> 1",
    ]
    assert (ROOT / "src/lock/delete_if_owner.lua").exists()
    assert [at >= 0.2 for at, who, _ in lines if who == "buyer 1"] == [False, False, True, True]


@both_engines
@pytest.mark.parametrize("retry", ["0", "1ms..9ms"])
def test_every_poll_is_either_shown_or_counted(engine, retry):
    lines, report = trace(engine=engine, stock=2, buyers=4, work="200ms", retry=retry)
    said = texts(lines, "buyer")
    folded = sum(int(text.split()[1].replace(",", "")) for text in said if "failed poll" in text)
    shown = sum(" lock " in text for text in said)
    assert folded > 20 and len(said) < 40
    assert folded + shown == report["totals"]["lock_round_trips"]


@pytest.mark.parametrize("words", ["iphone-oversell", "redlock-bare-majority", "compensation-works",
                                   "--lock watchdog --buyers 300 --stock 40"])
def test_a_traced_sale_is_the_same_sale_and_is_told_in_order(words):
    lines, report = trace(*words.split(), engine="virtual", seed=3)
    plain = sale(*words.split(), engine="virtual", seed=3)
    assert (report["holds"], report["totals"]) == (plain["holds"], plain["totals"])
    times = [at for at, _, _ in lines]
    assert len(times) > 20 and times == sorted(times)


@pytest.mark.parametrize("words, wanted", [
    ("wrong-delete", r'MULTI; GET lock; DEL lock; EXEC -> \["buyer-\d\.1", 1\]'),
    ("redlock-loses-two", r"node 5: SET lock buyer-\d\.2 NX PX 10000 -> OK"),
    ("paused-holder", r"FAULT: pause 750ms"),
    ("paused-holder", r'\(listening\) -> \["message", "lock"'),
    ("fencing --lock queue", r"BLPOP lock:buyer-\d\.1 \S+ -> \(waits\)"),
    ("--fault kind=disconnect,hold=1,for=2s", r"EVAL .* -> \(no answer"),
    ("--fault kind=partition,hold=1,for=3s", r"EVAL .* -> \(timed out"),
])
def test_it_shows(words, wanted):
    lines, _ = trace(*words.split(), engine="virtual", seed=1)
    assert any(re.match(wanted, text) for text in texts(lines))


@pytest.mark.parametrize("lock, wanted", [
    ("postgres-row", ["SELECT 1 FROM stock WHERE id = 1 FOR UPDATE -> 1", "COMMIT"]),
    ("postgres-lease", ["INSERT INTO lease", "more failed polls", "DELETE FROM lease"]),
    ("zookeeper", ["create -e -s buyer-1.1- -> ok", "delete buyer-"]),
])
def test_postgres_and_zookeeper_are_traced_too(lock, wanted):
    lines, _ = trace(lock=lock, store="postgres", stock=2, buyers=2, work="500ms", ttl="5s")
    said = "\n".join(texts(lines, "buyer"))
    assert all(words in said for words in [*wanted, "UPDATE stock SET quantity = 0"]), said


@both_engines
def test_a_script_s_reply_cannot_steer_the_terminal(engine, tmp_path):
    (tmp_path / "acquire.lua").write_text(r'return "\27[2J\n\255" .. string.rep("x", 100000)')
    (tmp_path / "release.lua").write_text("return 1")
    lines, _ = trace(engine=engine, lock_script=tmp_path, stock=1, buyers=1, work="1ms")
    [line] = [text for text in texts(lines) if "acquire.lua" in text]
    assert line.isprintable() and "[2J" in line and 'x..."' in line and len(line) < 1000


@pytest.mark.tight
def test_a_reader_that_stalls_holds_no_buyer_up(tmp_path):
    command = arguments("run", "--trace", out=tmp_path / "sale.json", stock=1000, buyers=1,
                        purchases=1000, work="0", ttl="10s")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.read(1)
        time.sleep(4)
        assert len(process.stdout.read()) > 200_000, "more than a pipe holds"
    report = json.loads((tmp_path / "sale.json").read_text())
    starts = [hold["acquired_ms"] for hold in report["holds"]]
    assert report["totals"]["orders"] == 1000
    assert max(later - earlier for earlier, later in zip(starts, starts[1:])) < 2000


def test_many_sales_cannot_be_traced():
    done = flashlock("run", "--trace", runs=2, engine="virtual")
    assert done.returncode == 2 and "--seed" in done.stderr
