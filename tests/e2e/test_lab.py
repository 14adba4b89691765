"""The lab's server: who may ask, what they may ask, and that its answers are those of `run`."""
import json
import os
import pathlib
import random
import re
import resource
import select
import shlex
import signal
import time

import pytest

from harness import ROOT, SANITIZED, flashlock, report_of, wait_until
from lab import Lab

pytestmark = pytest.mark.cpu
FAULTS = "slow,pause,crash,failover"


@pytest.fixture(scope="module")
def lab():
    with Lab() as started:
        yield started


def assert_replays(report):
    again = report_of(*shlex.split(report["repeat"])[1:])
    assert [again[part] for part in ("verdict", "totals", "holds")] == \
        [report[part] for part in ("verdict", "totals", "holds")]


# ---- The server ----

def test_it_listens_on_loopback_alone_at_a_new_address_each_time(lab):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", lab.address)
    listening = [line.split()[1] for name in ("tcp", "tcp6")
                 if (table := pathlib.Path("/proc/net", name)).exists()
                 for line in table.read_text().splitlines() if line.split()[3] == "0A"]
    assert [one for one in listening if one.endswith(f":{lab.port:04X}")] == \
        [f"0100007F:{lab.port:04X}"]
    with Lab() as other:
        assert other.root != lab.root
    taken = flashlock("lab", port=lab.port)
    assert taken.returncode == 3 and "give another --port" in taken.stderr


def test_every_request_needs_the_token(lab):
    wrong = lab.root[:-2] + "x/"
    for path in "/", "/sale", "/src/lab/page/main.js", wrong, wrong + "sale", lab.root[:-2]:
        for method in "GET", "POST", "OPTIONS", "DELETE":
            status, body = lab.request(method, path)
            assert status == 403 and lab.root[1:9] not in body
    assert lab.request("GET", lab.root)[0] == 200
    assert lab.request("GET", lab.root[:-1])[0] == 302


def test_host_and_origin_must_be_its_own(lab):
    def status(**headers):
        return lab.request("POST", lab.root + "sale", "{}", **headers)[0]
    here = f"localhost:{lab.port}"
    assert status(Host=here, Origin=f"http://{here}") == 200
    for host in "shop.example", f"localhost.example:{lab.port}", "localhost", f"{here}0", "":
        assert status(Host=host) == 403
    for origin in "null", "http://shop.example", "http://127.0.0.1", f"http://{here}":
        assert status(Origin=origin) == 403


def test_it_serves_only_the_files_of_its_page(lab):
    assert lab.request("GET", lab.root + "src/render/page/dom.js")[0] == 200
    for path in "src/lock/queue.lua", "src/lab/page/../page/main.js", "eslint.config.js", "sale":
        assert lab.request("GET", lab.root + path)[0] == 404


def test_a_question_can_name_no_file():
    pathlib.Path("times.txt").write_text("10ms\n20ms\n")
    for name in "sale.json", "fencing":
        pathlib.Path(name).write_text('{"stock": 77}')
    with Lab() as lab:
        for key in "work", "retry":
            refusal = lab.ask("sale", keys={key: " @times.txt"})
            assert refusal["field"] == key and "cannot name a file" in refusal["error"]
        for name in "sale.json", "-":
            assert "not a built-in" in lab.ask("sale", lesson=name)["error"]
        assert lab.ask("sale", lesson="fencing")["scenario"]["stock"] == 3
    with Lab("sale.json", work="@times.txt", work_unit="ms") as lab:
        report = lab.ask("sale", keys={"buyers": "2"})
        assert (report["scenario"]["stock"], report["work_file"]["count"]) == (77, 2)


@pytest.mark.parametrize("question, field, words", [
    ({"keys": {"ttl": "5"}}, "ttl", "unit"),
    ({"keys": {"on_lost_lock": "x"}}, "on_lost_lock", "ignore"),
    ({"keys": {"buyers": "1001"}}, "buyers", "1,000"),
    ({"keys": {"lock": "zookeeper"}}, "lock", "real"),
    ({"keys": {"lock": "none", "update": "fenced"}}, "update", "token"),
    ({"keys": {"stock": 3}}, "stock", "quotes"),
    ({"faults": ["kind=pause,hold=1"]}, "faults", "for"),
    ({"faults": ["kind=crash,hold=1"] * 21}, "faults", "20"),
    ({"keys": {"products": "100000"}}, None, "command line"),
    ({"keys": {"lock-script": "examples/right"}}, None, "command line"),
    ({"engine": "real"}, None, "engine"),
    ({"moves": [0] * 201}, None, "200"),
])
def test_a_bad_question_is_refused_beside_its_field(lab, question, field, words):
    refusal = lab.ask("sale", **question)
    assert refusal.get("field") == field and words in refusal["error"]


def test_a_question_must_be_small_json(lab):
    for body in b"", b"[]", b"{", b"\xff\x00", b"[" * 5000:
        assert "error" in json.loads(lab.request("POST", lab.root + "sale", body)[1])
    assert lab.request("POST", lab.root + "sale", **{"Content-Length": "20000"})[0] == 413


def test_slow_questions_hold_up_neither_the_next_nor_the_end():
    endless = json.dumps({"keys": {"ttl": "3ms", "renew": "1ms", "work": "1h"}})
    with Lab() as lab:
        slow = [lab.send("POST", lab.root + "shares", endless) for _ in range(9)]
        [ended], _, _ = select.select([one.sock for one in slow], [], [], 60)
        [first] = [one for one in slow if one.sock is ended]
        assert "to make room" in json.load(first.getresponse())["error"]
        slow.pop().close()
        assert lab.ask("sale")["verdict"] == "corrupt"
        assert len(select.select([one.sock for one in slow], [], [], 0)[0]) <= 2


@pytest.mark.asleep
def test_a_question_has_10_s_and_512_mb():
    endless = json.dumps({"keys": {"ttl": "3ms", "renew": "1ms", "work": "1h"}})
    with Lab() as lab:
        asked = lab.send("POST", lab.root + "shares", endless)
        children = pathlib.Path(f"/proc/{lab.process.pid}/task/{lab.process.pid}/children")
        wait_until(children.read_text)
        worker = int(children.read_text())
        wait_until(lambda: os.getpriority(os.PRIO_PROCESS, worker) > os.nice(0) or os.nice(0) == 19)
        assert SANITIZED or resource.prlimit(worker, resource.RLIMIT_DATA) == (512 << 20,) * 2
        os.kill(worker, signal.SIGSTOP)  # Its time runs on, and costs no CPU.
        time.sleep(10)
        os.kill(worker, signal.SIGCONT)
        assert "more than 10 s" in json.load(asked.getresponse())["error"]


@pytest.mark.parametrize("words, message", [
    (["--lock-command", "true"], "virtual time"), (["--port", "65536"], "--port"),
    (["no-such-sale"], "no such file"), (["--lock", "zookeeper"], "real")])
def test_a_lab_that_cannot_work_does_not_start(words, message):
    done = flashlock("lab", *words)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


# ---- Sales ----

def test_a_sale_and_its_shares_are_those_of_run(lab):
    question = {"lesson": "paused-holder", "keys": {"work": "0ms..700ms"},
                "faults": ["kind=pause,chance=20%,for=1s"]}
    assert_replays(lab.ask("sale", **question))
    many = lab.ask("shares", **question)
    assert many["runs"] == 1000 and 0 < many["verdicts"]["corrupt"] < 1000
    assert report_of(*shlex.split(many["repeat"])[1:])["verdicts"] == many["verdicts"]


@pytest.mark.parametrize("lesson, cure", [
    ("cart-deadlock", {"lock_order": "sorted"}), ("paid-twice", {"dedupe": "atomic"}),
    ("return-overwritten", {"restock": "locked"}), ("hot-product", {"segments": "10"})])
def test_a_lesson_on_whole_orders_can_be_cured_on_the_page(lab, lesson, cure):
    cured = lab.ask("sale", lesson=lesson, keys=cure)
    assert cured["verdict"] == "safe"
    assert cured["totals"] != lab.ask("sale", lesson=lesson)["totals"]


def test_a_saved_page_has_no_expectations_and_none_of_the_lab(lab):
    page = lab.ask("page", lesson="fencing")["html"]
    report = json.loads(re.search(r'(?s)id="report">(.*?)</script>', page)[1])
    assert report["verdict"] == "safe" and not report.get("checks")
    assert "fetch(" not in page and lab.root not in page


# ---- Games ----

def game(hazards=FAULTS, **keys):
    return {"keys": {"stock": "1", "buyers": "2", "lock": "set-lua", "ttl": "1s", "work": "100ms",
                     **keys},
            "hazards": hazards, "moves": []}


def play(lab, question, *turns):
    """Each turn is a buyer and the words of one of its offers. Returns the board after them."""
    for turn in turns:
        offers = lab.ask("play", **question)["position"]["offers"]
        question["moves"].append([(one["buyer"], one["text"]) for one in offers].index(turn))
    return lab.ask("play", **question)


def test_a_game_shows_commands_keys_and_beliefs(lab):
    question = game()
    read = "Next command to the stock"
    board = play(lab, question, (1, "Arrive"), (1, read), (1, "Pause"), (2, "Arrive"))
    assert [[(one["request"], one["reply"]) for one in turn["commands"]]
            for turn in board["turns"]] == [
        [("SET lock buyer-1.1 NX PX 1000", "OK")], [("GET stock", '"1"')], [],
        [("SET lock buyer-2.1 NX PX 1000", "nil")]]
    assert board["position"]["keys"][:2] == [
        {"name": "lock", "value": "buyer-1.1", "left_ms": 1000}, {"name": "stock", "value": "1"}]

    board = play(lab, question, (2, read), (0, "Wait: a key expires"),
                 (2, "Try the lock again"))
    assert board["position"]["keys"][0]["value"] == "buyer-2.1"
    assert board["position"]["buyers"] == [
        {"doing": "is paused", "believes": True, "stock_read": 1},
        {"doing": "has a command on its way", "believes": True}]


def follow_hints(lab, question):
    while "position" in (board := lab.ask("play", **question)):
        question["moves"].append(lab.ask("hint", **question)["move"])
    return board["report"]


@pytest.mark.parametrize("question", [
    game("none", lock="none"), game("none", update="release-first"), game("slow"),
    game("slow,pause", lock="watchdog"), game(lock="setnx")], ids=lambda one: one["keys"]["lock"])
def test_hints_win_a_game_which_then_replays(lab, question):
    report = follow_hints(lab, question)
    assert report["totals"]["orders"] == 2 and len(report["strikes"]) <= 1
    assert_replays(report)


def test_a_game_that_cannot_be_won_is_called_so(lab):
    assert lab.ask("hint", **game(update="fenced"))["result"] == "impossible"
    assert lab.ask("hint", **game("slow", lock="watchdog"))["result"] == "impossible"
    spoilt = game("slow")
    play(lab, spoilt, (1, "Arrive"), (1, "Next command to the stock"), (1, "Finish the work"))
    assert lab.ask("hint", **spoilt)["is_too_late"]
    hopeless = {**game(update="fenced"), "moves": [0, 0, 1]}
    assert lab.ask("hint", **hopeless)["is_too_late"] is False


@pytest.mark.parametrize("lock", ["set-get-del", "setnx-expire", "watchdog", "queue", "redlock"])
def test_a_random_game_replays_with_the_commands_that_it_showed(lab, lock):
    choices = random.Random(lock)
    for _ in range(2):
        question = game(FAULTS + ",partition,evict,restart", lock=lock, buyers="3", stock="2",
                        nodes="3")
        while "position" in (board := lab.ask("play", **question)):
            shown = [one["request"] for turn in board["turns"] for one in turn["commands"]]
            question["moves"].append(choices.randrange(len(board["position"]["offers"]))
                                     if len(question["moves"]) < 25 else -1)
        trace = flashlock(*shlex.split(board["report"]["repeat"])[1:], "--trace").stdout
        rest = "".join(trace.split())
        for request in shown:
            _, found, rest = rest.partition("".join(request.split()))
            assert found, (request, trace)


def test_every_plain_lesson_can_be_played(lab):
    setup = json.loads(re.search(r'id="setup">(.*?)</script>', lab.request("GET", lab.root)[1])[1])
    for lesson in sum(setup["lessons"].values(), []):
        question = {"lesson": lesson, "hazards": FAULTS, "moves": [0]}
        board = lab.ask("play", **question)
        if board.get("error", "").startswith("a game has one product"):
            continue
        assert "stock" in [key["name"] for key in board["position"]["keys"]]
        assert lab.ask("play", **{**question, "moves": [0, -1]})["report"]["totals"]["orders"] > 0


def test_a_sale_that_the_search_does_not_cover_is_no_game():
    with Lab(products=2) as lab:
        for topic in "play", "hint", "attack":
            assert "one product" in lab.ask(topic, **game())["error"]


def test_a_move_that_is_not_on_offer_is_refused(lab):
    for moves in [1], [-2], [-1, 0], [0.5]:
        assert lab.ask("play", **{**game(), "moves": moves})["error"].startswith("moves: ")
    assert "has no" in lab.ask("play", **game("all"))["error"]


def test_the_search_attacks_a_defence(lab):
    for question, verdict in (game("slow"), "corrupt"), (game("crash", lock="setnx"), "stuck"):
        attack = lab.ask("attack", **question)
        assert (attack["result"], attack["report"]["verdict"]) == ("found", verdict)
        assert_replays(attack["report"])
    assert lab.ask("attack", **game("slow,crash", renew="auto"))["result"] == "impossible"


def test_it_works_on_the_users_own_lock():
    with Lab(lock_script=ROOT / "examples/wrong/renew-wrong-key") as lab:
        assert lab.ask("sale", lesson="no-lock")["scenario"]["lock"] == "own"
        report = follow_hints(lab, game("slow", lock="own"))
        assert report["totals"]["oversold"] == 1
        assert_replays(report)


def test_a_search_that_is_not_complete_clears_nothing():
    with Lab(lock_script=ROOT / "tests/locks/clock-lease") as lab:
        assert lab.ask("hint", **game("none", lock="own"))["result"] == "unknown"
