"""--shop: a whole row of hazards, and HTTP buyers beside hey, on a server that does nothing."""
import json
import os
import pathlib
import re
import shutil
import time

from measure import PROGRAM, ROOT, flashlock, heading, median_of, run, show
from proxies import running

PORT = 26381
URL = f"http://127.0.0.1:{PORT}"
REQUESTS, CONNECTIONS = 200_000, 50
HAPROXY_CONFIG = f"""
global
    nbthread 1
    maxconn 10100
    ulimit-n 20000
    no strict-limits
frontend nothing
    mode http
    timeout client 1m
    bind 127.0.0.1:{PORT}
    http-request return status 200 content-type text/plain string 1
"""
SHOP = {"url": URL, "reset": {"request": "GET /"}, "stock": {"request": "GET /"},
        "buy": {"request": "GET /buy", "ordered": {"status": 200}}, "writes_within": "0s"}
ONE_CORE = ("taskset", "-c", min(os.sched_getaffinity(0)))


def seconds_of(buyers: int, purchases: int) -> float:
    """The whole run, with its start, its books and its report."""
    done = run(*ONE_CORE, PROGRAM, "run", "--shop", "nothing.json", "--stock", 1,
               "--buyers", buyers, "--purchases", purchases, "--out", "-",
               exit_codes=(3,))  # a stock that never moves gives no verdict
    if done.report["totals"]["orders"] != buyers * purchases:
        raise SystemExit(f"some requests failed: {done.report['shop']['answers']}")
    return done.seconds


def rate_of_hey() -> float:
    output = run(*ONE_CORE, "hey", "-n", REQUESTS, "-c", CONNECTIONS, URL + "/buy").output
    return float(re.findall(r"Requests/sec:\s*([\d.]+)", output)[0])


def shop() -> None:
    heading("A shop against each hazard, with a TTL of 1 s")
    shutil.copytree(ROOT / "examples/shops", "shops")
    os.environ["PATH"] = "/usr/bin:" + os.environ["PATH"]  # the python3 that has Debian's redis
    show("the whole row", flashlock("compare --shop shops/right.json").seconds, "s", at_most=30)

    heading("HTTP buyers on one core, against HAProxy's fixed answer (median of 3)")
    pathlib.Path("nothing.cfg").write_text(HAPROXY_CONFIG)
    pathlib.Path("nothing.json").write_text(json.dumps(SHOP))
    with running("/usr/sbin/haproxy", "-q", "-f", "nothing.cfg"):
        time.sleep(1)
        theirs = median_of(3, rate_of_hey)
        ours = median_of(3, lambda: REQUESTS / seconds_of(CONNECTIONS, REQUESTS // CONNECTIONS))
        show("hey", theirs, "a second")
        show("ours", ours, "a second")
        show("  of hey's rate", 100 * ours / theirs, "%", at_least=100)
        show("10,000 buyers at once", seconds_of(10_000, 1), "s")
