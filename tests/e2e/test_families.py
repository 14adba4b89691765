"""`compare --engine real`: the three families of lock in one table."""
import pytest

from harness import SANITIZED, on_a_calm_machine, report_of
from other_servers import UserPostgres, UserZookeeper, side_by_side

pytestmark = pytest.mark.asleep
HAZARDS = ["none", "slow", "pause", "crash"]
VERDICTS = {
    ("set-lua", "read-write"): "safe corrupt corrupt safe",
    ("set-lua", "fenced"): "safe safe safe safe",
    ("postgres-row", "read-write"): "safe safe safe safe",
    ("postgres-advisory", "read-write"): "safe safe safe safe",
    ("postgres-lease", "read-write"): "safe corrupt corrupt safe",
    ("postgres-lease", "fenced"): "safe safe safe safe",
    ("zookeeper", "read-write"): "safe safe corrupt safe",
    ("zookeeper", "fenced"): "safe safe safe safe",
}


@on_a_calm_machine
def test_the_verdicts_and_the_cost_of_a_crash():
    with UserPostgres() as postgres, UserZookeeper() as zookeeper:
        reports = side_by_side(
            lambda lock: report_of("compare", engine="real", lock=lock, ttl="1s",
                                   postgres=postgres.url, zookeeper=zookeeper.hosts),
            sorted({lock for lock, _ in VERDICTS}, reverse=True))
    cells = {(row["vary"]["lock"], row["vary"]["update"], row["scenario"]): row
             for report in reports for row in report["rows"]}
    assert {line: " ".join(cells[(*line, hazard)]["verdict"] for hazard in HAZARDS)
            for line in VERDICTS} == VERDICTS

    stalls = {lock: cells[lock, "read-write", "crash"]["summary"]["stall_ms.max"]["max"]
              for lock, _ in VERDICTS}
    assert {lock for lock, stall in stalls.items() if stall < 500} == {
        "postgres-row", "postgres-advisory"}


def locks_in_grid(**keys):
    report = report_of("compare", stock=1, buyers=1, work=0, runs=1, **keys)
    return {row["vary"]["lock"] for row in report["rows"]}


@pytest.mark.cpu
@pytest.mark.skipif(SANITIZED, reason="the whole table takes minutes there")
def test_the_virtual_grid_leaves_out_the_locks_that_it_cannot_run():
    assert locks_in_grid() & {lock for lock, _ in VERDICTS} == {"set-lua"}


def test_the_real_grid_has_all_three_families():
    with UserPostgres() as postgres, UserZookeeper() as zookeeper:
        locks = locks_in_grid(engine="real", postgres=postgres.url, zookeeper=zookeeper.hosts)
    assert locks >= {lock for lock, _ in VERDICTS}
