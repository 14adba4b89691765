"""The shops whose lines the course quotes do what it says of them."""
import os
import pathlib
import shutil
import sys

import pytest

from harness import ROOT, sale

pytestmark = pytest.mark.asleep
PAUSE = ["kind=pause,hold=1,for=2s"]


@pytest.mark.parametrize("shop, faults, verdict", [
    ("unlocked", [], "corrupt"), ("blind_del", PAUSE, "corrupt"), ("watchdog", [], "safe"),
    ("watchdog", PAUSE, "corrupt"), ("fenced", PAUSE, "safe")])
def test_a_shop_of_the_course(shop, faults, verdict):
    # The shops of one folder share shop.db, and these tests run side by side.
    shutil.copytree(ROOT / "examples/shops", "shops", ignore=shutil.ignore_patterns("shop.db*"))
    # A pause is timed to a quarter of a hold, and 10 ms is too little on a busy machine.
    server = pathlib.Path("shops/serve.py")
    before, after = server.read_text().split("sleep(0.04)")
    server.write_text(before + "sleep(0.4)" + after)
    with_redis_py = {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    report = sale(shop=f"shops/{shop}.json", stock=3, buyers=12, fault=faults, env=with_redis_py)
    assert report["verdict"] == verdict, report.get("cause")
