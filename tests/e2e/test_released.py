"""Reports and scenarios that a released flashlock saved still open, whole."""
import json

import pytest

from harness import ROOT, flashlock, sale

pytestmark = pytest.mark.cpu
SAVED = sorted((ROOT / "tests/released").glob("*/*.json"))
SCENARIOS = [path for path in SAVED if path.name.startswith("scenario-")]
REPORTS = [path for path in SAVED if path not in SCENARIOS]


def read(path):
    return json.loads(path.read_text())


def lost(old, new, place=""):
    """The places of the values in `old` that `new` lacks or has changed."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [loss for key in old for loss in lost(old[key], new.get(key), f"{place}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [loss for n in range(len(old)) for loss in lost(old[n], new[n], f"{place}/{n}")]
    return [] if old == new else [place]


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.stem)
def test_a_report_opens_with_every_value(path, tmp_path):
    done = flashlock("report", path, out=tmp_path / "again.json", html=tmp_path / "page.html")
    assert done.returncode != 2, done.stderr
    assert done.stdout and (tmp_path / "page.html").stat().st_size
    assert lost(read(path), read(tmp_path / "again.json")) == []


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_a_scenario_still_breaks_its_lock(path):
    assert sale(path, engine="virtual")["verdict"] == "corrupt"


@pytest.mark.parametrize("path", [path for path in REPORTS if "totals" in read(path)],
                         ids=lambda path: path.stem)
def test_the_scenario_in_a_report_still_runs_with_every_key(path, tmp_path):
    saved = read(path)["scenario"]
    (tmp_path / "scenario.json").write_text(json.dumps(saved))
    assert lost(saved, sale(tmp_path / "scenario.json", engine="virtual")["scenario"]) == []
