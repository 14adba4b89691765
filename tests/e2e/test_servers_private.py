"""The Redis servers that flashlock starts for itself."""
import os
import pathlib
import resource
import shutil
import signal
import stat
import subprocess

import pytest

from harness import SANITIZED, arguments, flashlock, sale, wait_until
from running import ENDLESS, RunningSale, assert_no_answer, await_selling

pytestmark = pytest.mark.asleep
QUICK = dict(stock=3, buyers=5, work=0, ttl="60s")


def test_it_saves_nothing_and_admits_no_other_user():
    with RunningSale(**ENDLESS) as running:
        client = running.private_client()
        for name, value in dict(port="0", save="", appendonly="no", hz="500").items():
            assert client.config_get(name) == {name: value}
        [folder] = running.tmp.iterdir()
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        status = pathlib.Path(f"/proc/{running.servers()[0]}/status").read_text()
        assert "SigBlk:\t0000000000000000" in status


def test_a_finished_sale_leaves_no_server_and_no_folder():
    with RunningSale(lock="redlock", runs=3, **QUICK) as running:
        assert running.finish() == 0, running.said
        assert running.servers() == [] and list(running.tmp.iterdir()) == []


def test_servers_die_with_a_killed_flashlock():
    with RunningSale(lock="redlock", **ENDLESS) as running:
        wait_until(lambda: len(list(running.tmp.glob("*/redis.sock"))) == 5)
        assert len(running.servers()) == 5
        running.process.kill()
        wait_until(lambda: not running.servers())


def test_a_later_run_removes_what_a_killed_one_left_and_nothing_else(tmp_path):
    with RunningSale(**ENDLESS) as killed:
        killed.private_client()
    [left] = killed.tmp.iterdir()
    with RunningSale(**ENDLESS) as live:
        live.private_client()
        [in_use] = live.tmp.iterdir()
        elsewhere = shutil.copytree(left, tmp_path / "elsewhere", ignore=lambda *_: ["redis.sock"])
        spared = [in_use, *(live.tmp / name for name in (
            "flashlock-linked", "flashlock-nomark", "flashlock-backup-of-mine"))]
        spared[1].symlink_to(elsewhere)
        spared[2].mkdir()
        shutil.copytree(elsewhere, spared[3])
        if os.geteuid() == 0:
            spared.append(shutil.copytree(elsewhere, live.tmp / "flashlock-others"))
            shutil.chown(spared[-1], "nobody")
        left.rename(live.tmp / "flashlock-killed")

        assert sale(env={"TMPDIR": str(live.tmp)}, **QUICK)["verdict"] == "safe"
        assert sorted(live.tmp.iterdir()) == sorted(spared)
        assert (elsewhere / "server.log").exists()


def test_a_restarted_server_dies_with_a_killed_flashlock():
    """With this seed the first buyer comes after 600 ms, so there is time to see both servers."""
    with RunningSale(store="memory", fault="kind=restart,hold=1", seed=4,
                     **{**ENDLESS, "arrival": "5/s"}) as running:
        seen = set()
        wait_until(lambda: seen.update(running.servers()) or len(seen) == 2)
        running.process.kill()
        wait_until(lambda: not running.servers())


@pytest.mark.tight
def test_ctrl_c_at_the_terminal_spares_the_server_until_the_stock_is_read():
    with RunningSale(**ENDLESS) as running:
        await_selling(running.private_client())
        os.killpg(running.process.pid, signal.SIGINT)
        assert running.finish() == 3
        assert running.seconds_to_end < 3
        report = running.report()
        assert report["verdict"] == "inconclusive"
        assert report["totals"]["final_stock"] == ENDLESS["stock"] - report["totals"]["orders"]
        assert running.servers() == [] and list(running.tmp.iterdir()) == []


def test_a_server_that_dies_is_named():
    with RunningSale(**ENDLESS) as running:
        await_selling(running.private_client())
        os.kill(running.servers()[0], signal.SIGKILL)
        assert running.finish() == 3
        assert "private Redis server closed the connection" in running.said
        assert "The end of its log: " in running.said and "See its log" not in running.said
        assert running.report()["verdict"] == "inconclusive"


def test_a_suspended_flashlock_does_not_blame_its_server():
    with RunningSale(**ENDLESS) as running:
        client = running.private_client()
        await_selling(client)
        client.client_pause(6500)
        with pytest.raises(subprocess.TimeoutExpired):
            running.finish(0.3)
        running.process.send_signal(signal.SIGSTOP)
        with pytest.raises(subprocess.TimeoutExpired):
            running.finish(5.5)
        running.process.send_signal(signal.SIGCONT)
        with pytest.raises(subprocess.TimeoutExpired):
            running.finish(1.5)


def test_with_no_server_program_it_says_what_to_install(tmp_path):
    assert_no_answer(flashlock("run", env={"PATH": str(tmp_path)}, **QUICK),
                     "Install the package redis-server")
    assert sale(env={"PATH": str(tmp_path)}, lock="local", hosts=1, store="memory",
                **QUICK)["verdict"] == "safe"


def test_valkey_server_will_do(tmp_path):
    (tmp_path / "valkey-server").symlink_to(shutil.which("redis-server"))
    assert sale(env={"PATH": str(tmp_path)}, **QUICK)["verdict"] == "safe"


def test_a_server_whose_clock_will_not_move_gives_no_answer(tmp_path):
    program = tmp_path / "redis-server"
    program.write_text(f'#!/bin/sh\nunset LD_PRELOAD\nexec {shutil.which("redis-server")} "$@"\n')
    program.chmod(0o755)
    assert_no_answer(flashlock("run", env={"PATH": str(tmp_path)},
                               fault="kind=clock-jump,hold=1,by=1m", **QUICK), "did not move")


def test_a_server_that_will_not_start_is_quoted(tmp_path):
    program = tmp_path / "redis-server"
    program.write_text("#!/bin/sh\necho 'libjemalloc is missing' >&2\nexit 1\n")
    program.chmod(0o755)
    assert_no_answer(flashlock("run", env={"PATH": str(tmp_path)}, **QUICK),
                     "did not start (libjemalloc is missing)")


def test_tmpdir_may_be_long_or_relative_but_must_exist(tmp_path):
    deep = tmp_path / ("秒杀 " + "x" * 200)
    deep.mkdir()
    for folder in (deep, deep.name):
        assert sale(env={"TMPDIR": str(folder)}, **QUICK)["verdict"] == "safe"
        assert list(deep.iterdir()) == []
    assert_no_answer(flashlock("run", env={"TMPDIR": str(deep / "gone")}, **QUICK), "Set TMPDIR")


def run_limited(kind, soft, hard, **keys):
    return subprocess.run(arguments("run", **{**QUICK, **keys}), capture_output=True, text=True,
                          timeout=120, preexec_fn=lambda: resource.setrlimit(kind, (soft, hard)))


def test_the_open_file_limit_is_raised_or_named():
    raised = run_limited(resource.RLIMIT_NOFILE, 64, 400, buyers=300)
    assert raised.returncode == 0, raised.stderr
    pathlib.Path("results").rename("earlier")
    assert_no_answer(run_limited(resource.RLIMIT_NOFILE, 64, 64, buyers=300), "ulimit -n")


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs terabytes of address space")
def test_running_out_of_threads_is_named():
    room = 600 << 20
    assert_no_answer(run_limited(resource.RLIMIT_AS, room, room, buyers=10000, lock="local",
                                 store="memory"), "cannot start another thread", "fewer buyers")


@pytest.mark.alone
def test_two_thousand_buyers():
    report = sale(buyers=500 if SANITIZED else 2000, stock=20, work="1ms", ttl="60s", retry="50ms")
    assert (report["verdict"], report["totals"]["orders"]) == ("safe", 20)
