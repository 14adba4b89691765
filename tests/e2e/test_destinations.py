"""Where reports go: checked first, written whole, and never over anything that matters."""
import concurrent.futures
import json
import os
import pathlib
import resource
import subprocess

import pytest

from harness import SANITIZED, UserRedis, arguments, flashlock

pytestmark = pytest.mark.cpu
QUICK = {"engine": "virtual", "seed": 1}


def verdict_in(path):
    return json.loads(pathlib.Path(path).read_text())["verdict"]


def run_limited(limit, amount, **keys):
    return subprocess.run(arguments("run", **QUICK, **keys), capture_output=True, text=True,
                          preexec_fn=lambda: resource.setrlimit(limit, (amount, amount)))


@pytest.mark.parametrize("path", ["missing/r.json", ".", "new/", "kept.json/r.json", "x" * 300,
                                  "/proc/r.json", "loop"])
def test_a_path_that_cannot_be_written_is_refused_before_the_sale(path):
    pathlib.Path("kept.json").write_text("earlier")
    os.symlink("loop", "loop")
    done = flashlock("run", out="kept.json", markdown="new.md", junit=path, work="1h", seconds=30)
    assert done.returncode == 2 and "--junit" in done.stderr and path in done.stderr
    assert sorted(os.listdir()) == ["kept.json", "loop"]
    assert pathlib.Path("kept.json").read_text() == "earlier"


def test_a_file_in_the_way_of_results_is_refused():
    pathlib.Path("results").touch()
    done = flashlock("run", **QUICK)
    assert done.returncode == 2 and "--out" in done.stderr


@pytest.mark.parametrize("keys, cause", [
    ({"out": "./sale.json"}, "is an input"),
    ({"out": "link"}, "is an input"),
    ({"markdown": "times.txt"}, "is an input"),
    ({"out": "r", "junit": "./r"}, "--out also writes"),
    ({"out": "-", "junit": "/dev/stdout"}, "--out also writes"),
])
def test_an_output_overwrites_no_input_and_no_other_output(keys, cause):
    pathlib.Path("sale.json").write_text('{"work": "@times.txt"}')
    pathlib.Path("times.txt").write_text("5ms\n")
    os.symlink("sale.json", "link")
    done = flashlock("run", "sale.json", **keys)
    assert done.returncode == 2 and cause in done.stderr


def test_runs_at_once_each_get_a_new_report():
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda seed: flashlock("run", engine="virtual", seed=seed), range(16)))
    seeds = [json.loads(path.read_text())["seed"] for path in pathlib.Path("results").iterdir()]
    assert sorted(seeds) == list(range(16))


@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_standard_output_carries_nothing_but_the_report(path):
    done = flashlock("run", "try-once", out=path)
    assert json.loads(done.stdout)["verdict"] == "safe" and "safe" in done.stderr.lower()
    assert os.listdir() == []


def test_standard_output_is_appended_to_when_the_shell_says_so():
    pathlib.Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        subprocess.run(arguments("run", out="/dev/stdout", **QUICK), stdout=log, check=True)
    assert pathlib.Path("log").read_text().startswith("earlier\n{")


def test_devices_pipes_and_links_stay_what_they_are():
    assert flashlock("run", out="/dev/null", junit="/dev/null", **QUICK).returncode == 0
    assert pathlib.Path("/dev/null").is_char_device()

    os.mkfifo("pipe")
    with subprocess.Popen(arguments("run", out="pipe", **QUICK), stdout=subprocess.DEVNULL):
        assert verdict_in("pipe") == "safe"
    assert pathlib.Path("pipe").is_fifo()

    os.mkdir("folder")
    os.symlink("target.json", "folder/link")
    flashlock("run", out="folder/link", **QUICK)
    assert os.path.islink("folder/link") and verdict_in("folder/target.json") == "safe"


def test_a_replaced_file_keeps_its_permissions():
    pathlib.Path("r.json").touch(0o600)
    flashlock("run", out="r.json", **QUICK)
    assert verdict_in("r.json") == "safe" and os.stat("r.json").st_mode & 0o777 == 0o600


def test_a_failed_write_is_exit_3_and_harms_no_earlier_file():
    pathlib.Path("r.json").write_text("earlier")
    done = run_limited(resource.RLIMIT_FSIZE, 1000, out="r.json")
    assert done.returncode == 3 and "cannot write r.json" in done.stderr
    assert "safe" in done.stdout.lower()
    assert os.listdir() == ["r.json"] and pathlib.Path("r.json").read_text() == "earlier"

    assert run_limited(resource.RLIMIT_FSIZE, 1000).returncode == 3
    assert os.listdir("results") == []
    done = flashlock("run", out="/dev/full", **QUICK)
    assert done.returncode == 3 and "No space left" in done.stderr


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need a vast address space")
@pytest.mark.parametrize("megabytes", [48, 64, 128])
def test_running_out_of_memory_is_exit_3(megabytes):
    done = run_limited(resource.RLIMIT_AS, megabytes << 20, stock=10000000, buyers=1,
                       purchases=10000000, work="1ms", out="/dev/null")
    assert done.returncode == 3 and "memory" in done.stdout + done.stderr


def test_report_shows_what_the_run_showed_and_writes_nothing_unasked():
    shown = flashlock("run", "iphone-overrun", ttl="900ms", out="-", **QUICK)
    pathlib.Path("r.json").write_text(shown.stdout)
    again = flashlock("report", "r.json")
    assert (shown.returncode, again.returncode) == (1, 0)
    assert "at-risk" in again.stdout.lower() and again.stdout in shown.stderr
    assert os.listdir() == ["r.json"]
    assert flashlock("report", "r.json", markdown="r.json").returncode == 2


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_password_reaches_neither_the_report_nor_the_screen(by_variable):
    with UserRedis(password="open@sesame") as server:
        url = server.url.replace("//", "//:open%40sesame@")
        how = {"env": {"FLASHLOCK_REDIS": f" {url} "}} if by_variable else {"redis": url}
        done = flashlock("run", "try-once", out="-", **how)
        assert server.client.info("commandstats")["cmdstat_set"]["calls"] >= 100
    assert done.returncode == 0 and "sesame" not in done.stdout + done.stderr
