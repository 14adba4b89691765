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
    assert browser.text(".answer") == f"{report['ttl_ms']:,} ms"
    crossing = (centre(browser.box("line.answered"))[0], centre(browser.box(".tuning .target"))[1])
    points = browser.each(".tuning .risk circle", "e.getBoundingClientRect().toJSON()")
    index = [point["ttl_ms"] for point in report["curve"]].index(report["ttl_ms"])
    assert centre(points[index]) == pytest.approx(crossing, abs=2)
    assert len(browser.texts(".cost circle")) == len(points) and browser.texts(".tuning .bin")
    browser.do("mouse.move", *crossing)
    assert browser.text(".tip strong") == f"TTL {report['ttl_ms']:,} ms"
