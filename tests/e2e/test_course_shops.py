"""The shops whose lines the course quotes do what it says of them."""
import os
import sys

import pytest

from harness import ROOT, sale

pytestmark = pytest.mark.asleep
PAUSE = ["kind=pause,hold=1,for=2s"]


@pytest.mark.parametrize("shop, faults, verdict", [
    ("unlocked", [], "corrupt"), ("blind_del", PAUSE, "corrupt"), ("watchdog", [], "safe"),
    ("watchdog", PAUSE, "corrupt"), ("fenced", PAUSE, "safe")])
def test_a_shop_of_the_course(shop, faults, verdict):
    with_redis_py = {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    report = sale(shop=ROOT / f"examples/shops/{shop}.json", stock=3, buyers=12, fault=faults,
                  env=with_redis_py)
    assert report["verdict"] == verdict
