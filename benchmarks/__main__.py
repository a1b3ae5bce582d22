"""Run the named benchmarks, or all, and print the table that docs/performance.md holds."""

import importlib
import sys

NAMES = (
    "frames", "change", "building", "arrays", "startup", "city", "adapters", "sprites", "sprite_peers",
    "groups", "characters", "lights", "occlusion", "rasteriser", "detail", "loading", "loading_maps",
)  # fmt: skip

rows = []
for argument in sys.argv[1:] or NAMES:
    name, *part = argument.split(":", 1) if argument.startswith(("occlusion:", "detail:")) else [argument]
    if name not in NAMES:
        sys.exit(f"no benchmark {name!r}; there are {', '.join(NAMES)}")
    rows += importlib.import_module(f"benchmarks.{name}").measure(*part)
print("| measure | sightcull | against | result | target |\n|---|--:|---|---|---|")
for row in rows:
    print(f"| {' | '.join(row.cells())} |")
