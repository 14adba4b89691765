"""Measures flashlock against its speed goals. Run it on an idle machine, by scripts/bench."""
import os
import sys
import tempfile

import measure
from captures import audit
from cliffs import cliffs
from commands import readers, stores, studies
from lab import lab
from orders import orders
from proxies import proxy
from real_sales import queue, real
from shops import shop
from virtual_sales import scale, virtual
from waits import waits

SECTIONS = {section.__name__: section for section in (
    real, proxy, virtual, waits, queue, scale, studies, stores, readers, audit, lab, shop, orders,
    cliffs)}


def main() -> int:
    chosen = sys.argv[1:] or list(SECTIONS)
    if not set(chosen) <= set(SECTIONS):
        print(f"usage: scripts/bench [{'|'.join(SECTIONS)}]...", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)  # hunt saves its finds where it runs
        for name in chosen:
            SECTIONS[name]()
    print(f"\n{len(measure.missed)} goals missed")
    return 1 if measure.missed else 0


if __name__ == "__main__":
    sys.exit(main())
