"""--lock-command: what an adapter is given, and adapters that misbehave."""
import os
import pathlib
import signal
import subprocess

import pytest

from harness import UserRedis, arguments, flashlock, sale, wait_until
from libraries import LIBRARIES

pytestmark = pytest.mark.asleep
TINY = {"stock": 1, "buyers": 2, "ttl": "1s"}
GRANTS = "echo ready; while read line; do echo ok; done"


@pytest.mark.parametrize("library", ["redis-py", "laravel", "redis-semaphore"])
def test_it_reaches_a_users_server_and_leaves_nothing_there(library):
    with UserRedis(password="p@ss/word") as server:
        report = sale(lock_command=LIBRARIES[library], stock=1, buyers=1, work="1ms", ttl="1h",
                      redis=f"redis://:p%40ss%2Fword@127.0.0.1:{server.port}/3",
                      fault="kind=crash,hold=1")
        assert len(report["holds"]) == 1 and not server.client.info("keyspace")
        assert "ttl of at most 5s" in report["no_answer"]  # nobody waits an hour for it


def test_node_redlock_does_not_take_a_servers_error_for_a_refusal():
    with UserRedis() as server:
        server.client.execute_command("ACL", "SETUSER", "default", "-@scripting")
        done = flashlock("run", lock_command=LIBRARIES["node-redlock"], redis=server.url, stock=1,
                         buyers=1, tries=1, store="memory")
        assert done.returncode == 3 and "NOPERM" in done.stderr, done.stdout + done.stderr


@pytest.mark.parametrize("library, renews", [("redis-semaphore", True), ("redis-py", False)])
def test_the_report_has_a_librarys_renewals(library, renews):
    report = sale(lock_command=LIBRARIES[library], **TINY, work="1500ms")
    assert any(renewal["hold"] == 1 for renewal in report["renewals"]) == renews


def test_each_product_and_segment_gets_an_adapter_with_its_own_key():
    keys = dict(products=3, segments=2, cart=2, lock_order="sorted", stock=9, buyers=2, purchases=2,
                work="5ms", ttl="9s", seed=1)
    report = sale(lock_command=f'echo "$FLASHLOCK_KEY" >> keys; exec {LIBRARIES["redis-py"]}',
                  **keys)
    assert (report["verdict"], report["totals"]["units_sold"]) == ("safe", 8)
    started = set(pathlib.Path("keys").read_text().split())
    assert len(started) == len({hold["key"] for hold in report["holds"]}) > 2


def test_an_eviction_reaches_a_key_that_the_library_has_prefixed():
    report = sale(lock_command=LIBRARIES["redis-semaphore"], **{**TINY, "ttl": "30s"}, work="1s",
                  fault="kind=evict,hold=1")
    assert report["verdict"] == "corrupt"


@pytest.mark.parametrize("command, keys, message", [
    ("exit 1", {}, 'did not print "ready"'),
    ("echo hello; cat", {}, 'printed "hello"'),
    ("echo ready; read line", {}, 'did not answer "acquire"'),
    ("echo ready; read line; echo maybe; cat", {}, 'with "maybe"'),
    ("echo ready; read line; echo ok; read line; echo no; cat", {}, '"release" with "no"'),
    ("echo ready; tr -d '\\n' </dev/urandom | tr -c x x", {}, "xxxx"),
    ("echo ready; read line; echo error; cat", {}, "no fault had hit"),
    (GRANTS, {"fault": "kind=late-reply,hold=1,by=1s"}, "created no key"),
    (GRANTS, {"fault": "kind=partition,hold=1,for=1s"}, "has sent nothing"),
    (GRANTS, {"fault": "kind=evict,hold=1"}, "created no key"),
    (GRANTS, {"update": "fenced"}, "ok TOKEN"),
])
def test_an_adapter_that_dies_or_talks_nonsense_ends_the_run(command, keys, message):
    done = flashlock("run", lock_command=f"seq 5000 >&2; echo last words >&2; {command}",
                     out="-", stock=1, buyers=1, work="1ms", **keys)
    said = " ".join(done.stderr.split())
    assert done.returncode == 3 and message in said and "5000 | last words" in said


def test_an_adapter_that_hangs_ends_the_run():
    done = flashlock("run", lock_command="echo ready; sleep 600", out="-", **TINY)
    assert done.returncode == 3 and "hung" in done.stderr


def test_what_it_says_of_the_password_is_not_passed_on():
    with UserRedis(password="sesame") as server:
        done = flashlock("run", lock_command="echo $FLASHLOCK_REDIS >&2", out="-", **TINY,
                         redis=f"redis://:sesame@127.0.0.1:{server.port}")
    assert "@127.0.0.1" in done.stderr and "sesame" not in done.stderr + done.stdout


def test_its_token_fences():
    counts = ("printf 'ready\\r\\n'; while read line; do if [ $line = acquire ]; "
              "then echo ok $$; else echo ok; fi; done")
    report = sale(lock_command=counts, update="fenced", work="500ms", **TINY)
    assert (report["verdict"], report["totals"]["orders"]) == ("safe", 1)


def test_an_adapter_that_never_grants_is_stuck():
    report = sale(lock_command=GRANTS.replace("echo ok", "echo no"), **{**TINY, "ttl": "50ms"})
    assert report["verdict"] == "stuck"


@pytest.mark.parametrize("keys", [
    {"engine": "virtual"}, {"on_lost_lock": "abort"},
    {"fault": "kind=partition,hold=1,for=1s", "redis": "no.sock"}], ids=str)
def test_what_an_adapter_cannot_do_is_refused(keys):
    assert flashlock("run", lock_command=GRANTS, **keys).returncode == 2


def state_of(process):
    try:
        return pathlib.Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_pause_stops_its_children_too_and_none_outlives_flashlock(ending, tmp_path):
    ids = tmp_path / "ids"
    command = f"trap '' HUP; sleep 600 & echo $$ $! >{ids}; {GRANTS}"
    with subprocess.Popen(
            arguments("run", lock_command=command, buyers=1, fault="kind=pause,hold=1,for=1m",
                      out=tmp_path / "report.json"),
            stdout=subprocess.DEVNULL, env={**os.environ, "TMPDIR": str(tmp_path)}) as program:
        try:
            family = wait_until(lambda: ids.exists() and ids.read_text().split())
            wait_until(lambda: [state_of(process) for process in family] == ["T", "T"])
        finally:
            program.send_signal(ending)
    wait_until(lambda: [state_of(process) for process in family] == ["Z", "Z"])
