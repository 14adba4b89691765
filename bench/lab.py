"""How soon the lab answers, as a slider moves."""
import json
import time
import urllib.request

from measure import PROGRAM, heading, median_of, show
from proxies import running


def lab() -> None:
    heading("The lab: one sale, and then 1,000")
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with running(PROGRAM, "lab") as server:
        assert server.stdout
        address = server.stdout.readline().strip()

        def milliseconds(lesson: str) -> float:
            question = json.dumps({"lesson": lesson}).encode()
            start = time.perf_counter()
            for topic in "sale", "shares":
                with browser.open(address + topic, question) as reply:
                    assert "verdict" in json.load(reply)
            return (time.perf_counter() - start) * 1000

        for lesson in "no-lock", "no-expiry", "wrong-delete", "lease-expires", "fencing":
            show(lesson, median_of(9, lambda: milliseconds(lesson)), "ms", at_most=50)
