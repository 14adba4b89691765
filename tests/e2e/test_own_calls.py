"""calls.json, and scripts whose replies differ from what they do to the key."""
import json

import pytest

from harness import ROOT, flashlock, on_a_calm_machine, report_of, sale

pytestmark = pytest.mark.cpu
SMALL = {"stock": 2, "buyers": 2, "work": "10ms", "ttl": "1s", "engine": "virtual", "seed": 1}
SET_NX = "redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])"
IS_OURS = "redis.call('GET', KEYS[1]) == ARGV[1]"
EXTEND = "redis.call('PEXPIRE', KEYS[1], ARGV[2])"
PLAIN = {"acquire": f"return {SET_NX}",
         "release": f"return {IS_OURS} and redis.call('DEL', KEYS[1])"}
NIL_MEANS_YES = {"acquire": f"if {SET_NX} then return nil end return redis.call('PTTL', KEYS[1])"}
RENEW_RETURNS_ZERO = {"renew": f"if not ({IS_OURS}) then return 1 end {EXTEND} return 0"}

# Each keeps to the conventions of a well-known library.
STYLES = {
    "counted hash": {
        "acquire": """
            local entries = redis.call('HGET', KEYS[1], ARGV[2])
            if not entries and redis.call('HLEN', KEYS[1]) > 0 then
              return redis.call('PTTL', KEYS[1])
            end
            redis.call('HSET', KEYS[1], ARGV[2], (entries or 0) + 1)
            redis.call('PEXPIRE', KEYS[1], ARGV[1])""",
        "release": """
            local entries = tonumber(redis.call('HGET', KEYS[1], ARGV[2]))
            if not entries then return end
            if entries > 1 then redis.call('HSET', KEYS[1], ARGV[2], entries - 1) return 0 end
            redis.call('PUBLISH', KEYS[2], ARGV[1])
            return redis.call('UNLINK', KEYS[1])""",
        "renew": "return redis.call('HGET', KEYS[1], ARGV[2]) and "
                 "redis.call('PEXPIRE', KEYS[1], ARGV[1])",
        "calls": {"acquire": {"args": ["{ttl_ms}", "{owner}"], "yes": [None]},
                  "release": {"keys": ["{key}", "news:{{key}}"], "args": [0, "{owner}"],
                              "yes": [0, 1]},
                  "renew": {"args": ["{ttl_ms}", "{owner}"]}}},
    "deadline by the buyer's clock": {
        "acquire": """
            redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, ARGV[1])
            if redis.call('ZCARD', KEYS[1]) > 0 then return false end
            redis.call('ZADD', KEYS[1], ARGV[1] + ARGV[3], ARGV[2])
            return redis.call('PEXPIREAT', KEYS[1], string.format('%.0f', ARGV[1] + ARGV[3]))""",
        "release": "return redis.call('ZREM', KEYS[1], ARGV[1]) == 1",
        "renew": """
            if redis.call('ZADD', KEYS[1], 'XX', 'CH', ARGV[1] + ARGV[3], ARGV[2]) == 0 then
              return false
            end
            return redis.call('PEXPIREAT', KEYS[1], string.format('%.0f', ARGV[1] + ARGV[3]))""",
        "calls": {name: {"args": ["{now_ms}", "{owner}", "{ttl_ms}"]}
                  for name in ("acquire", "renew")}},
    "seconds and status replies": {
        "acquire": "return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', ARGV[2]) or 'BUSY'",
        "release": f"return {IS_OURS} and redis.call('DEL', KEYS[1]) or -1",
        "renew": f"return {IS_OURS} and redis.call('EXPIRE', KEYS[1], ARGV[2])",
        "calls": {"acquire": {"args": ["{owner}:note", "{ttl_s}"], "yes": ["OK"]},
                  "release": {"args": ["{owner}:note"], "yes": [True]},
                  "renew": {"args": ["{owner}:note", "{ttl_s}"]}}},
}


@pytest.fixture
def lock(tmp_path):
    def make(calls=None, **scripts):
        for name, text in {**PLAIN, **scripts}.items():
            (tmp_path / f"{name}.lua").write_text(text)
        if calls is not None:
            text = calls if isinstance(calls, str) else json.dumps(calls)
            (tmp_path / "calls.json").write_bytes(text.encode())
        return tmp_path
    return make


def gist(report):
    return report["verdict"], [(hold["release"], hold["overran"]) for hold in report["holds"]]


def told(report):
    return " ".join(step["text"] for step in report["steps"])


@pytest.mark.parametrize("engine", ["virtual", pytest.param("real", marks=pytest.mark.asleep)])
@pytest.mark.parametrize("style", STYLES)
@on_a_calm_machine
def test_a_library_s_conventions_run_as_our_own_lock_does(style, engine, lock):
    keys = {**SMALL, "engine": engine, "lock_script": lock(**STYLES[style])}
    assert gist(sale(**{**keys, "work": "1300ms,10ms"})) == ("safe", [("ok", False)] * 2)
    assert gist(sale(fault="kind=pause,hold=1,for=2s", **keys)) == \
        ("corrupt", [("lost", True), ("ok", False)])


def test_a_release_that_only_lowers_the_count_is_a_stall(lock):
    report = sale(lock_script=lock(**STYLES["counted hash"]), fault="kind=lost-reply,hold=1",
                  **{**SMALL, "buyers": 1, "purchases": 2})
    assert (report["verdict"], report["totals"]["failed_releases"]) == ("safe", 0)
    assert report["timing"]["stall_ms"]["max"] == pytest.approx(1000, abs=20)


def test_a_release_that_frees_the_key_and_returns_nothing_is_ok(lock):
    silent = lock(release=f"if {IS_OURS} then redis.call('UNLINK', KEYS[1]) end")
    assert gist(sale(lock_script=silent, **SMALL)) == ("safe", [("ok", False)] * 2)
    believed = sale(lock_script=silent, on_lost_lock="compensate", **SMALL)
    assert believed["totals"]["cancelled_orders"] == 2


def test_a_release_that_frees_nothing_is_lost_whatever_it_returns(lock):
    minus_one = lock(release=f"return {IS_OURS} and redis.call('DEL', KEYS[1]) or -1")
    assert gist(sale(lock_script=minus_one, **{**SMALL, "buyers": 1, "work": "1500ms"})) == \
        ("at-risk", [("lost", True)])


@pytest.mark.parametrize("scripts, fix", [
    (NIL_MEANS_YES, {"acquire": {"yes": [None]}}),
    (RENEW_RETURNS_ZERO, {"renew": {"yes": [0]}}),
], ids=["acquire", "renew"])
def test_a_yes_that_looks_like_a_no_is_refused_with_its_fix(scripts, fix, lock):
    done = flashlock("run", lock_script=lock(**scripts), **SMALL)
    assert done.returncode == 2
    assert f"calls.json: {json.dumps(fix)}" in " ".join(done.stderr.split())
    keys = {**SMALL, "work": "1500ms", "renew": "auto" if "renew" in scripts else "off"}
    assert gist(sale(lock_script=lock(calls=fix, **scripts), **keys)) == \
        gist(sale(lock="set-lua", **keys))


def test_an_acquire_that_never_answers_is_refused(lock):
    done = flashlock("run", lock_script=lock(acquire=SET_NX), **SMALL)
    assert done.returncode == 2 and "whether the lock was free or not" in done.stderr


def test_a_renewal_that_sets_an_absent_key_again_then_deletes_its_own(lock):
    reviving = lock(renew=f"return {IS_OURS} and {EXTEND} or {SET_NX}")
    report = sale(lock_script=reviving, fault="kind=pause,hold=1,for=2s",
                  **{**SMALL, "work": "500ms,10ms"})
    assert gist(report) == ("corrupt", [("ok", True), ("ok", False)])
    assert "finds the key gone, and sets it again" in told(report)
    assert [span[0] for span in report["holds"][0]["spans"]].count("lapsed") == 1


@pytest.mark.parametrize("scripts", [
    {"acquire": "return redis.call('SET', KEYS[1], 1, 'NX', 'PX', ARGV[2])",
     "release": "return redis.call('DEL', KEYS[1])"},
    {name: text.replace("KEYS[1]", "KEYS[1] .. ':x'") for name, text in PLAIN.items()},
    {"release": f"return {IS_OURS} and redis.call('PEXPIRE', KEYS[1], 1)"},
], ids=["no owner", "another key", "released by expiry"])
def test_a_key_that_does_not_show_its_holder_is_no_finding(scripts, lock):
    report = sale(lock_script=lock(**scripts), **SMALL)
    assert (gist(report), report["findings"]) == (("safe", [("ok", False)] * 2), [])


@pytest.mark.parametrize("calls, message", [
    ("[]", "it must be an object"),
    ('{"acquire": {"yes": [1],}}', "line 1"),
    ({"Acquire": {}}, 'did you mean "acquire"'),
    ({"acquire": []}, "acquire: it must be an object"),
    ({"acquire": {"argv": []}}, "args"),
    ({"acquire": {"args": "{owner}"}}, "acquire.args: it must be a list"),
    ({"acquire": {"args": [None]}}, "a text or a number"),
    ({"acquire": {"args": ["{ttl}"]}}, "is not a placeholder"),
    ({"acquire": {"args": ["x"] * 40}}, "at most 32"),
    ({"release": {"keys": ["{key}", "channel"]}}, 'release.keys: "channel" must contain {key}'),
    ({"release": {"yes": []}}, "no reply would mean yes"),
    ({"release": {"yes": [0.5]}}, "a whole number"),
    ({"renew": {}}, "there is no"),
    ({"release": {"args": ["{owner}", "{ttl_s}"]}}, "1500ms is not whole seconds"),
], ids=str)
def test_a_slip_in_the_file_is_named(calls, message, lock):
    done = flashlock("run", lock_script=lock(calls=calls), **{**SMALL, "ttl": "1500ms"})
    said = " ".join(done.stderr.split())
    assert done.returncode == 2 and "calls.json" in said and message in said


def test_the_file_reads_alike_as_people_save_it(lock):
    calls = '\ufeff{\r\n"acquire": {"yes": [false]}\r\n}\r\n'
    assert sale(lock_script=lock(calls=calls, **NIL_MEANS_YES), **SMALL)["verdict"] == "safe"


@pytest.mark.parametrize("engine", ["virtual", pytest.param("real", marks=pytest.mark.asleep)])
@on_a_calm_machine
def test_a_renewal_that_moves_no_expiry_is_not_told_as_one(engine):
    report = sale(lock_script=ROOT / "examples/wrong/renew-wrong-key", engine=engine, seed=1,
                  stock=1, buyers=2, ttl="400ms", work="700ms")
    assert "but the key's expiry did not change" in report["cause"]
    assert report["holds"][0]["lease_end_ms"] == \
        pytest.approx(report["holds"][0]["acquired_ms"] + 400, abs=1)
    assert not any("renews its lease" in step["text"] for step in report["steps"])


def test_a_hunt_tells_a_repeated_renewal_once():
    found = report_of("hunt", lock_script=ROOT / "examples/wrong/renew-wrong-key", hazards="slow",
                      ttl="10s", tries=1, seed=1)
    told = [step for step in found["steps"] if "hold 1 is told that its lease is renewed" in step]
    assert len(told) == 1 and told[0].endswith("This happens again.")


@pytest.mark.parametrize("script, lease_end", [("no-expiry", None), ("ttl-too-long", 1000000),
                                               ("renew-drops-expiry", None),
                                               ("renew-adds-up", 2000)])
def test_a_hold_s_lease_is_the_one_that_its_key_has(script, lease_end):
    report = sale(**{**SMALL, "work": "500ms"}, lock_script=ROOT / "examples/wrong" / script)
    assert report["holds"][0]["lease_end_ms"] == (lease_end and pytest.approx(lease_end, abs=3))
