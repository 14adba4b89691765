"""Real lock libraries, through the adapters in examples/, meet every hazard beside our presets."""
import pytest

from harness import flashlock, on_a_calm_machine, sale
from libraries import LIBRARIES

pytestmark = pytest.mark.asleep
TINY = {"stock": 1, "buyers": 2, "ttl": "1s"}
SLOW = "1500ms,20ms"


def struck(fault, work="20ms"):
    return {"fault": f"kind={fault},hold=1", "work": work}


# The scenario's keys; the verdict of a library that does not renew; and of one that does.
HAZARDS = {
    "slow": ({"work": SLOW}, "corrupt", "safe"),
    "pause": (struck("pause,at=before-write,for=1500ms"), "corrupt", "corrupt"),
    "crash": (struck("crash"), "safe", "safe"),
    "partition": (struck("partition,for=1400ms", SLOW), "corrupt", "corrupt"),
    "short-partition": (struck("partition,for=300ms"), "safe", "safe"),
    "disconnect": (struck("disconnect,for=1400ms", SLOW), "corrupt", "corrupt"),
    "late-reply": (struck("late-reply,by=1400ms", "800ms"), "corrupt", "corrupt"),
    "lost-reply": (struck("lost-reply"), "safe", "safe"),
    "release-error": (struck("release-error"), "safe", "safe"),
    "renew-error": (struck("renew-error", SLOW), None, "corrupt"),
    "forgotten-release": (struck("forgotten-release"), "safe", "stuck"),
    "evict": (struck("evict", "700ms"), "corrupt", "corrupt"),
    "restart": (struck("restart", "700ms"), "corrupt", "corrupt"),
    "failover": (struck("failover", "700ms"), "corrupt", "corrupt"),
    "clock-jump": (struck("clock-jump,by=5s", "700ms"), "corrupt", "corrupt"),
}
CASES = [pytest.param(library, keys, verdict, id=f"{library}-{hazard}")
         for hazard, (keys, *verdicts) in HAZARDS.items() for library in LIBRARIES
         if (verdict := verdicts[library == "redis-semaphore"])]


@pytest.mark.parametrize("library, keys, verdict", CASES)
@on_a_calm_machine
def test_a_real_library_fares_as_its_preset(library, keys, verdict):
    keys = {"like": library, **TINY, **keys}
    real, ours = sale(lock_command=LIBRARIES[library], **keys), sale(engine="virtual", **keys)
    assert real["verdict"] == ours["verdict"] == verdict
    for total in "orders", "overlaps", "overruns", "failed_releases":
        assert real["totals"][total] == ours["totals"][total], total
    assert "stalled" not in real["cause"]


@pytest.mark.parametrize("library", ["redis-py", "laravel"])
def test_a_real_library_with_no_ttl_is_stuck_after_a_crash_as_its_preset_is(library):
    keys = {"like": library, "stock": 1, "buyers": 2, **struck("crash")}
    real = sale(lock_command=f"FLASHLOCK_TTL_MS=0 {LIBRARIES[library]}", ttl="100ms", **keys)
    assert real["verdict"] == sale(engine="virtual", **keys)["verdict"] == "stuck"


def second_grant_ms(**keys):
    report = sale(lock_command=LIBRARIES["redis-py"], stock=2, buyers=2, retry="10ms", **keys)
    first, second = report["holds"][:2]
    return second["acquired_ms"] - first["acquired_ms"]


def test_a_partition_delivers_the_release_late_and_a_disconnect_never_does():
    assert 300 <= second_grant_ms(ttl="10s", **struck("partition,for=300ms")) < 5000
    assert second_grant_ms(ttl="1s", **struck("disconnect,for=900ms")) > 900


def test_a_grant_whose_reply_is_lost_stays_on_the_server():
    assert second_grant_ms(ttl="1s", **struck("lost-reply")) > 900


def test_a_library_that_dies_of_a_fault_is_told_to_answer_error():
    command = ("echo ready; read line; redis-cli -s ${FLASHLOCK_REDIS#unix://} "
               "SET $FLASHLOCK_KEY me >&2")
    done = flashlock("run", lock_command=command, stock=1, buyers=1, **struck("lost-reply"))
    assert done.returncode == 3 and 'must answer "error"' in " ".join(done.stderr.split())


def test_a_release_that_frees_another_buyers_lock_is_seen():
    redis = "redis-cli -s ${FLASHLOCK_REDIS#unix://}"
    command = (f"echo ready; while read line; do if [ $line = release ]; then {redis} DEL "
               f"$FLASHLOCK_KEY >&2; echo ok; else {redis} SET $FLASHLOCK_KEY x NX PX 2000 "
               "| sed 's/OK/ok/; s/^$/no/'; fi; done")
    report = sale(lock_command=command, stock=2, buyers=2, ttl="2s", work="3s,1500ms")
    assert report["holds"][0]["release"] == "foreign"
