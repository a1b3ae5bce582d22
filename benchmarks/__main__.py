"""Run the named benchmarks, or all, and print the table that docs/performance.md holds."""

import importlib
import sys

NAMES = ("frames", "sprites", "groups", "characters", "lights", "building", "arrays", "startup")

rows = []
for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"no benchmark {name!r}; there are {', '.join(NAMES)}")
    rows += importlib.import_module(f"benchmarks.{name}").measure()
print("| measure | sightcull | against | result | target |\n|---|--:|---|---|---|")
for row in rows:
    print(f"| {' | '.join(row.cells())} |")
