"""The --html page of tune, in a real browser."""
import pytest

from browser import centre
from harness import report_of

pytestmark = pytest.mark.cpu
pytest_plugins = ["browser"]


def test_the_risk_curve_meets_its_target_at_the_answer(browser):
    report = report_of("tune", stock=3, buyers=5, work="exp(100ms)", risk="10%", seed=1,
                       html="page.html")
    browser.open("page.html")
    assert browser.text(".answer") == f"TTL {report['marks']['round_ms']:,} ms"
    assert "a crashed holder blocks all other buyers for" in browser.text(".banner")
    points = browser.each(".tuning .risk circle", "e.getBoundingClientRect().toJSON()")
    ttls = [point["ttl_ms"] for point in report["curve"]]
    crossing = centre(points[ttls.index(report["ttl_ms"])])
    assert crossing[1] == pytest.approx(centre(browser.box(".tuning .target"))[1], abs=2)
    assert centre(browser.box("line.answered"))[0] == \
        pytest.approx(centre(points[ttls.index(report["marks"]["round_ms"])])[0], abs=2)
    assert len(browser.texts(".cost circle")) == len(points) and browser.texts(".tuning .bin")
    browser.do("mouse.move", *crossing)
    assert browser.text(".tip strong") == f"TTL {report['ttl_ms']:,} ms"


def test_a_far_ttl_neither_flattens_the_chart_nor_prints_endless_digits(browser):
    report_of("tune", like="spring", work="exp(20ms)", seed=1, runs=5, html="page.html")
    browser.open("page.html")
    cells = browser.texts("td")
    assert "<0.0001%" in cells and max(map(len, cells)) < 40
    assert any(text.endswith("60,000 ms →") for text in browser.texts(".tuning .marker"))
    chart = browser.box(".tuning")
    assert centre(browser.box("line.answered"))[0] > chart["x"] + chart["width"] / 3
