import os
import signal

import pytest

import calm

# The kinds of test, each with how many of it run at once for each core. See docs/testing.md.
WORKERS_A_CORE = {"cpu": 1, "asleep": 3, "tight": 3, "spinning": 1, "alone": 0}
MOST_CORES = 4


def is_worker(config):
    return hasattr(config, "workerinput")


def pytest_configure(config):
    # A shell's background job ignores SIGINT, and its children would inherit that.
    if not is_worker(config):
        signal.signal(signal.SIGINT, signal.default_int_handler)
    for kind in WORKERS_A_CORE:
        config.addinivalue_line("markers", f"{kind}: a kind of test; see docs/testing.md")


def pytest_addoption(parser):
    parser.addoption("--kind", choices=list(WORKERS_A_CORE), help="run only this kind of test")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    cores = min(len(os.sched_getaffinity(0)), MOST_CORES)
    return WORKERS_A_CORE[config.getoption("kind") or "alone"] * cores


def kind_of(test):
    """A test's own mark comes first, then on_a_calm_machine, and then the mark of its file."""
    own, of_file = ([mark.name for mark in node.own_markers if mark.name in WORKERS_A_CORE]
                    for node in (test, test.getparent(pytest.Module)))
    tight = ["tight"] if hasattr(test.function, "has_tight_timing") else []
    return [*own, *tight, *of_file, "alone"][0]


def shares_a_fixture(test):
    return any(definitions[-1].scope == "module"
               for definitions in test._fixtureinfo.name2fixturedefs.values())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if kind := config.getoption("kind"):
        config.hook.pytest_deselected(items=[test for test in items if kind_of(test) != kind])
        items[:] = [test for test in items if kind_of(test) == kind]
        # One worker takes all that share a fixture, so it is made once. These long jobs go first.
        items.sort(key=shares_a_fixture, reverse=True)
        for test in filter(shares_a_fixture, items):
            test.add_marker(pytest.mark.xdist_group(test.path.stem))


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder, and sees none of the user's own servers."""
    monkeypatch.chdir(tmp_path)
    for name in ("REDIS", "POSTGRES", "ZOOKEEPER", "COMMAND"):
        monkeypatch.delenv("FLASHLOCK_" + name, raising=False)


@pytest.fixture(autouse=True, scope="session")
def turns(request, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    calm.turns = calm.Turns(folder.parent if is_worker(request.config) else folder)
    return calm.turns


@pytest.fixture(autouse=True)
def turn(turns):
    turns.take()
    yield
    turns.leave()
