"""The docs' commands run and find what their comments say; their quotes and figures are true."""
import concurrent.futures
import json
import os
import re
import subprocess
import textwrap

import pytest

from harness import PROGRAM, ROOT, SANITIZED, UserRedis, report_of
from links import broken_links

pytestmark = pytest.mark.cpu
PAGES = ["README.md", "docs/course.md", "docs/choosing.md", "docs/experiment.md",
         "docs/commands.md"]
TEXTS = {page: (ROOT / page).read_text() for page in PAGES if (ROOT / page).exists()}
REFERENCE = ROOT / "results/reference"


def commands(block):
    lines = textwrap.dedent(block).replace("\\\n", " ").splitlines()
    found = [re.fullmatch(r"(?:\$ )?(?:\./)?(?:flashlock|scripts/run) +([^#\s].*)", line)
             for line in lines]
    return tuple(match[1] for match in found if match)


BLOCKS = [(page, lines) for page, text in TEXTS.items()
          for language, block in re.findall(r"^ *```(\w*)\n(.*?)^ *```", text, re.M | re.S)
          if language != "text" and (lines := commands(block))]


def as_tested(command, redis_url):
    """A reader's servers become the test's own, and the longest sales are cut down."""
    command = re.sub(r"--redis[ =]\S+", f"--redis {redis_url}", command)
    command = re.sub(r"--(postgres|zookeeper)[ =]\S+", "", command)
    if "--engine" not in command:
        # test_scenarios.py runs these on real servers.
        command = re.sub(r"^run (iphone\S*)", r"run \1 --engine virtual", command)
    if not SANITIZED:
        return command
    command = re.sub(r"^compare( --seed \d+)?$", "compare --lock setnx", command)
    return re.sub(r"--runs \d{3,}", "--runs 100", command)


def run_block(lines, folder, redis_url):
    """Runs the lines in one folder, in turn. Gives each one's process and the reports it left."""
    (folder / "examples").symlink_to(ROOT / "examples")
    env = {name: value for name, value in os.environ.items() if not name.startswith("FLASHLOCK_")}
    results = []
    for line in lines:
        before = set(folder.glob("results/*.json"))
        done = subprocess.run(["bash", "-c", f'"$0" {as_tested(line, redis_url)}', PROGRAM],
                              cwd=folder, env=env, input="", capture_output=True, text=True,
                              timeout=600)
        new = set(folder.glob("results/*.json")) - before
        results.append((line, done, [json.loads(path.read_text()) for path in new]))
    return results


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with UserRedis() as server, concurrent.futures.ThreadPoolExecutor(3) as pool:
        return {block: pool.submit(run_block, block[1], tmp_path_factory.mktemp("docs"), server.url)
                for block in BLOCKS}


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: f"{block[0]}: {block[1][0][:40]}")
def test_a_command_finds_what_its_comment_says(block, results):
    for line, done, reports in results[block].result():
        assert done.returncode in (0, 1) and "Sanitizer" not in done.stderr, (line, done.stderr)
        if block[0] == "docs/course.md":  # A predicted answer is no failed expectation.
            assert done.returncode == 0, (line, done.stdout)
        claim = re.search(r"# (safe|at-risk|stuck|corrupt)((?:, \w+=-?\d+)*)$", line)
        if claim:
            [report] = reports
            assert report["verdict"] == claim[1], (line, done.stdout)
            for total, value in re.findall(r"(\w+)=(-?\d+)", claim[2]):
                assert report["totals"][total] == int(value), (line, done.stdout)


@pytest.mark.parametrize("page", TEXTS)
def test_a_page_has_commands(page):
    assert any(block[0] == page for block in BLOCKS)


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]),
                         ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert broken_links(page) == []


def test_each_demonstration_is_whole_and_blames_a_line_that_still_stands():
    demonstrations = re.findall(r"^## \d\. .*?(?=^## )", TEXTS["docs/course.md"], re.M | re.S)
    assert len(demonstrations) == 6
    for text in demonstrations:
        [name] = re.findall(r"^flashlock run (\S+)", text, re.M)
        assert "**Predict:**" in text and f"](images/{name}.png)" in text
        path, line = re.search(r"\(\.\./(examples/\S+)\).*```python\n(.*?)\n", text, re.S).groups()
        assert line in (ROOT / path).read_text()


def experiment_row(name):
    row = re.search(rf"^\| {name} \|(.*)\|$", TEXTS["docs/experiment.md"], re.M)[1]
    return [cell.strip() for cell in row.split("|")]


def test_the_experiment_quotes_the_reference_reports():
    first, second, third = (json.loads((REFERENCE / f"iphone-{name}.json").read_text())
                            for name in ("replay", "overrun-replay", "oversell"))
    assert {report["engine"] for report in (first, second, third)} == {"real"}
    for row, total in [("orders", "orders"), ("oversold", "oversold"),
                       ("failed releases", "failed_releases"), ("holds that overlap", "overlaps")]:
        assert experiment_row(row)[1::2] == [str(run["totals"][total]) for run in (first, second)]
    assert [float(cell.split()[0]) for cell in experiment_row("time")[1::2]] == pytest.approx(
        [run["totals"]["duration_ms"] / 1000 for run in (first, second)], abs=0.75)

    orders = [hold for hold in second["holds"] if hold["item"]]
    for row, holds in [("failed releases", [hold for hold in orders if hold["release"] != "ok"]),
                       ("finishing order", sorted(orders, key=lambda hold: hold["finished_ms"]))]:
        items = [" ".join(str(hold["item"]) for hold in holds)]
        assert experiment_row(f"{row}, ours") == experiment_row(f"{row}, published") == items
    assert (third["totals"]["orders"], third["totals"]["failed_releases"]) == (34, 19)


@pytest.mark.parametrize("name", ["iphone-replay", "iphone-overrun-replay", "iphone-oversell",
                                  "compare"])
def test_a_reference_report_can_still_be_read(name):
    saved = json.loads((REFERENCE / f"{name}.json").read_text())
    again = report_of("report", REFERENCE / f"{name}.json")
    assert (again["exit"], again["seed"]) == (0, saved["seed"])
    assert (REFERENCE / f"{name}.html").exists()
