"""The lab's page, used as a student would, in each browser."""
import json
import shlex

import pytest

from harness import report_of, wait_until
from lab import Lab

pytestmark = pytest.mark.cpu
pytest_plugins = ["browser"]
SLIDER = "[data-key=ttl]"


@pytest.fixture(scope="module")
def lab():
    with Lab() as started:
        yield started


def answered(browser):
    browser.js("""(async () => {
        do await new Promise((resolve) => setTimeout(resolve, 10));
        while (document.querySelector('[aria-busy]') || !document.querySelector('.bench'));
    })()""")


def visit(browser, lab, state="", size=(1280, 720)):
    browser.resize(*size)
    browser.do("goto", "about:blank")
    browser.do("goto", f"{lab.address}#{state}")
    answered(browser)


def click(browser, selector, index=0):
    browser.click(selector, index)
    answered(browser)


def press_enter(browser):
    if browser.name == "chromium":
        browser.press("Enter")
    else:  # A headless Firefox has no active window, so no key presses any page's button.
        browser.js("document.activeElement.click()")
    answered(browser)


def enter(browser, name, text):
    browser.js(f"((e) => (e.focus(), e.select()))(document.querySelector('[name={name}]'))")
    browser.do("keyboard.type", text)
    answered(browser)


def choose(browser, name, value):
    browser.do("select", f"[name={name}]", value)
    answered(browser)


def reload_at_its_address(browser, lab, words):
    wait_until(lambda: words in browser.js("location.hash"))
    visit(browser, lab, browser.js("location.hash")[1:])


def saved(browser, selector):
    """The text of the file that a button would download."""
    browser.js("""(() => {
        HTMLAnchorElement.prototype.click = () => {};
        window.file = new Promise((resolve) => (URL.createObjectURL = resolve));
    })()""")
    browser.click(selector)
    return browser.js("file.then((blob) => blob.text())")


def test_the_sale_follows_its_knobs_and_the_address_keeps_them(browser, lab):
    visit(browser, lab)
    assert "Corrupt" in browser.text(".answer") and "100%" in browser.text(".many li")
    click(browser, ".pin")
    browser.do("focus", SLIDER)
    browser.press(*["ArrowRight"] * 8)
    answered(browser)
    assert browser.each("[name=ttl]", "e.value") == ["1000ms"]
    reload_at_its_address(browser, lab, "ttl=1000ms")
    assert [text[2:] for text in browser.texts(".answer")] == ["Safe", "Corrupt"]
    assert [text[1:] for text in browser.texts(".many .badge")] == ["Safe", "Corrupt"]

    click(browser, ".unpin")
    lanes = browser.box(".scroller")
    browser.do("mouse.click", lanes["x"] + lanes["width"] / 4, lanes["y"] + 15)
    answered(browser)
    assert browser.each("[name=fault]", "e.value") == ["pause,hold=1,for=2000ms"]
    assert "Corrupt" in browser.text(".answer")
    again = report_of(*shlex.split(browser.text(".command code"))[1:])
    assert again["cause"] == browser.text(".cause")
    assert json.loads(saved(browser, ".save-scenario")) == again["scenario"]
    assert "Hold 1 was paused" in saved(browser, ".save-page")
    click(browser, ".remove")
    assert "Safe" in browser.text(".answer")


def test_the_verdict_does_not_wait_for_slow_shares(browser):
    """Each of these shares would hold one of the connections for all of its 10 s."""
    with Lab() as lab:
        visit(browser, lab)
        sale_came_first = browser.js("""(async () => {
            const { Follower } = await import(new URL('src/lab/page/server.js', location).href);
            const [part, shown] = [document.createElement('p'), []];
            const shares = new Follower('shares', part, (many) => shown.push(many));
            const keys = { ttl: '3ms', renew: '1ms', work: '1h' };
            for (let i = 0; i < 6; i++) shares.send({ keys });
            await new Promise((resolve) => new Follower('sale', part, resolve).ask({ keys: {} }));
            return shown.length === 0;
        })()""")
        assert sale_came_first
        browser.do("goto", "about:blank")


def test_bad_input_is_explained_beside_its_field_and_stays_text(browser, lab):
    visit(browser, lab, "lesson=fencing")
    enter(browser, "ttl", "<b>1")
    assert "<b>1" in browser.text("#problem-ttl") and not browser.texts("#problem-ttl b")
    assert len(browser.texts(".sale.stale")) == 1
    enter(browser, "ttl", "1s")
    assert not browser.text("#problem-ttl") and not browser.texts(".stale")
    enter(browser, "fault", "x")
    assert "kind of fault" in browser.text(".faults .problem")


def test_a_class_can_vote_on_each_change(browser, lab):
    def is_hidden():
        seen = browser.js("document.body.innerText")
        return browser.text(".answer") == "Vote" and "such sales" not in seen and "Fix:" not in seen
    visit(browser, lab, "lesson=paused-holder&vote")
    assert is_hidden() and browser.text(".caption h2") == "paused-holder"
    click(browser, ".show-answer")
    assert "Corrupt" in browser.text(".answer") and "Fix:" in browser.js("document.body.innerText")
    choose(browser, "update", "fenced")
    assert is_hidden()


def test_a_game_is_played_by_keyboard_and_undone(browser, lab):
    visit(browser, lab, "mode=play")
    browser.do("focus", ".offer")
    for _ in range(2):
        press_enter(browser)
    assert browser.texts(".turns code") == ['GET stock → "1"',
                                            "SET lock buyer-1.1 NX PX 600 → OK"]
    click(browser, ".offer.fault")
    reload_at_its_address(browser, lab, "moves=0,0,1")
    assert browser.texts(".doing") == ["is paused", "has not come yet"]
    assert browser.texts(".server tbody tr")[0] == "lockbuyer-1.1600 ms"
    click(browser, ".undo")
    assert browser.texts(".doing")[0] == "has just read the stock"
    click(browser, ".let-go")
    assert report_of(*shlex.split(browser.text(".command code"))[1:])["totals"]["orders"] >= 1


def test_challenges_are_won_by_hints_or_shown_to_be_impossible(browser, lab):
    visit(browser, lab, "mode=challenge")
    for _ in range(4):
        click(browser, ".hint")
        press_enter(browser)
    assert browser.text(".advice h2") == "You sold 2 of 1."
    click(browser, ".challenge", 5)
    click(browser, ".hint")
    assert browser.text(".advice h2").startswith("It cannot be done")

    click(browser, ".challenge", 8)
    click(browser, ".attack")
    assert "Not solved" in browser.text(".advice")
    choose(browser, "update", "fenced")
    assert not browser.text(".advice")
    click(browser, ".attack")
    assert browser.text(".advice h2").startswith("Solved")


def test_every_challenge_but_fencing_can_be_won_and_no_defence_starts_safe(browser, lab):
    visit(browser, lab, "mode=challenge")
    results = browser.js("""(async () => {
        const load = (name) => import(new URL(`src/lab/page/${name}.js`, location).href);
        const [{ ask }, all] = await Promise.all(['server', 'challenges'].map(load));
        const results = {};
        for (const one of all.CHALLENGES) {
            const answer = await ask(one.knobs ? 'attack' : 'hint', all.challengeQuestion(one));
            results[one.title] = answer.result;
        }
        return results;
    })()""")
    assert [title for title, result in results.items() if result != "found"] == ["Fencing"]


@pytest.mark.parametrize("state", ["pin&pin.lesson=fencing", "mode=play&players=3&moves=0,0"])
def test_it_fits_a_narrow_window(browser, lab, state):
    visit(browser, lab, state, size=(360, 700))
    assert browser.js("document.documentElement.scrollWidth") <= 360
