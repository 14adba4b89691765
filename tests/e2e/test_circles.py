"""No files of src/ call each other in a circle. A table may still list what calls back to it."""
import collections
import graphlib
import pathlib
import subprocess

import pytest

from harness import PROGRAM, ROOT

pytestmark = pytest.mark.cpu
OBJECTS = pathlib.Path(PROGRAM).parent / "CMakeFiles/flashlock_core.dir"


@pytest.mark.skipif(not OBJECTS.is_dir(), reason="the program is not in its build folder")
def test_no_files_call_each_other_in_a_circle():
    objects = [f"{path.relative_to(ROOT)}.o" for path in (ROOT / "src").rglob("*.c")]
    built = [name for name in objects if (OBJECTS / name).exists()]
    symbols = subprocess.run(["nm", "-A", "-g", "-P", *built], cwd=OBJECTS, check=True,
                             capture_output=True, text=True).stdout
    rows = [line.split()[:3] for line in symbols.splitlines()]
    home = {name: file for file, name, kind in rows if kind == "T"}
    calls = collections.defaultdict(set)
    for file, name, kind in rows:
        if kind == "U" and name in home:
            calls[file].add(home[name])
    assert len(calls) > 100
    graphlib.TopologicalSorter(calls).prepare()  # Its error names the circle.
