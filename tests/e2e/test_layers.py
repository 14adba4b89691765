"""A folder of src/ includes only those below it, and the sale's code knows neither world."""
import re

import pytest

from harness import ROOT

pytestmark = pytest.mark.cpu
LAYERS = """cli lab render shop study sale lock store world history result scenario traffic
            base""".split()


def includes():
    for path in sorted((ROOT / "src").rglob("*.[ch]")):
        for name in re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT / "src"), name


def test_includes_point_downwards():
    upwards = [(str(path), name) for path, name in includes()
               if name.split("/")[0] in LAYERS[:LAYERS.index(path.parts[0])]]
    assert upwards == []


def test_buyers_locks_and_stores_know_neither_world():
    forbidden = re.compile(r"world/(real|virtual|driver)|pthread|time\.h|socket|hiredis")
    assert [(str(path), name) for path, name in includes()
            if path.parts[0] in ("sale", "lock", "store") and forbidden.search(name)] == []
