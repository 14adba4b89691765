"""The --html page of audit, in a real browser."""
import pytest

from captures import A, OVERSELL, Capture
from harness import flashlock

pytestmark = pytest.mark.cpu
pytest_plugins = ["browser"]


def test_the_page_names_the_lock_the_clock_time_the_lines_and_the_clients(browser):
    flashlock("audit", OVERSELL, stock_key="stock:*", html="page.html")
    browser.open("page.html")
    assert "Corrupt" in browser.text(".answer")
    assert "lock:*" in browser.texts("tbody th") and A in browser.texts("td")
    last = browser.texts(".finding")[-1]
    assert "22:13:21" in last and "Lines: 9, 12" in last


def test_a_capture_with_no_lock_has_no_answer(browser):
    flashlock("audit", Capture().save(), html="page.html")
    browser.open("page.html")
    assert "No answer" in browser.text(".answer")
