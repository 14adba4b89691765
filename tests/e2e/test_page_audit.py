"""The --html page of audit, in a real browser."""
import pytest

from captures import A, B, OVERSELL, Capture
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


def test_lanes_say_how_each_hold_ended_and_no_words_lie_on_others(browser):
    capture = Capture().add(-900, A, "SET s 5").take(-900, A, "1").add(-800, A, "DEL lock:1")
    capture.take(0, A, "1").add(1, A, "GET s").take(600, B, "1").add(601, B, "GET s")
    capture.add(690, A, "SET s 4").add(700, A, "DEL lock:1")
    capture.add(790, B, "SET s 4").add(800, B, "DEL lock:1")
    flashlock("audit", capture.save(), stock_key="s", html="page.html")
    browser.open("page.html")
    assert {"released", "item 5"} <= set(browser.texts("svg text"))
    assert browser.texts(".harm") == ["deletes the lock of hold 3"]


def test_a_capture_with_no_lock_has_no_answer(browser):
    flashlock("audit", Capture().save(), html="page.html")
    browser.open("page.html")
    assert "No answer" in browser.text(".answer")
