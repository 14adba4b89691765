"""Every built-in scenario does what its `expect` says, and is cured as its `about` says."""
import json
import re

import pytest

from harness import ROOT, SANITIZED, flashlock, on_a_calm_machine, sale

pytestmark = pytest.mark.cpu
SCENARIOS = {path.stem: json.loads(path.read_text())
             for path in sorted((ROOT / "scenarios").glob("*.json"))}
SEEDS = 30 if SANITIZED else 300
SPINNING = [name for name, scenario in SCENARIOS.items() if scenario.get("retry") == "0ms"]
# test_known_answers.py holds these to their `expect` on real servers.
PUBLISHED = {"iphone-replay", "iphone-overrun-replay", "iphone-oversell"}
# Those in which nothing goes wrong, so that the cure has no symptom to remove.
HEALTHY = {"iphone", "iphone-replay", "fencing", "redlock-loses-two"}


def cures(name):
    """"Fix: --a 1 --b 2, which ...; or --c 3." gives two lists of options."""
    _, _, text = SCENARIOS[name]["about"].partition("Fix: ")
    return [found.rstrip(",.; ").split() for found in re.findall(r"(?:--[a-z-]+ \S+ ?)+", text)]


def usual_verdict(name):
    """Of a list, the first: the others are for one seed in a million."""
    verdict = SCENARIOS[name]["expect"]["verdict"]
    return verdict[0] if isinstance(verdict, list) else verdict


def test_list_shows_each_scenario_in_teaching_order_with_its_verdict():
    contents = (ROOT / "scenarios/contents.txt").read_text().splitlines()
    order = [line for line in contents if line and not line.startswith("#")]
    assert sorted(order) == sorted(SCENARIOS) and len(order) >= 20
    listed = re.findall(r"^  (\S+) +(safe|at-risk|stuck|corrupt) ",
                        flashlock("list", "scenarios").stdout, re.M)
    assert listed == [(name, usual_verdict(name)) for name in order]


@pytest.mark.parametrize("name", SCENARIOS)
def test_it_says_what_to_watch_for_and_names_a_cure(name):
    scenario = SCENARIOS[name]
    assert scenario["title"] and "watch " in scenario["about"].lower() and cures(name)
    assert set(re.findall(r"\bsee ([a-z]+(?:-[a-z]+)+)", scenario["about"])) <= set(SCENARIOS)


@pytest.mark.parametrize("name", SCENARIOS)
def test_its_expect_holds_on_many_seeds(name):
    report = sale(name, engine="virtual", runs=SEEDS, seed=1)
    assert report["exit"] == 0, report["checks"]
    assert report["verdicts"][usual_verdict(name)] == SEEDS


@pytest.mark.parametrize("name, cure", [(name, " ".join(cure))
                                        for name in SCENARIOS for cure in cures(name)])
def test_its_cure_makes_every_sale_safe(name, cure):
    report = sale(name, *cure.split(), engine="virtual", runs=SEEDS, seed=1)
    assert (report["verdicts"]["safe"], report["exit"]) == (SEEDS, 0)


@pytest.mark.parametrize("name", [name for name, scenario in SCENARIOS.items()
                                  if scenario["expect"]["verdict"] == "safe"
                                  and name not in HEALTHY])
def test_the_cure_of_a_safe_sale_removes_its_cost(name):
    """A file's `expect` outlives options, and the cured sale must no longer meet it."""
    for cure in cures(name):
        assert sale(ROOT / f"scenarios/{name}.json", *cure, engine="virtual", seed=1)["exit"] == 1


@pytest.mark.parametrize("name", [
    pytest.param(name, marks=[pytest.mark.spinning] if name in SPINNING else [])
    for name in SCENARIOS if name not in PUBLISHED])
@on_a_calm_machine
def test_its_expect_holds_on_real_servers(name):
    report = sale(name, env={"FLASHLOCK_REDIS": ""})
    assert report["engine"] == "real"
    assert report["exit"] == 0, (report["cause"], report["checks"])
    assert report["totals"]["duration_ms"] < (45_000 if name.startswith("iphone") else 12_000)
