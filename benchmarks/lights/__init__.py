"""Lights and shadows: which casters are kept, what is drawn, and what a frame then costs."""

import sys
from collections.abc import Iterator

from benchmarks.lights import against_panda, many_lamps, places, tightness, tours
from benchmarks.measure import Row


def measure() -> Iterator[Row]:
    visited = [places.Street, places.Town]
    if not places.TOWN_FILE.is_file():
        print(f"no test data at {places.TOWN_FILE}: the town is left out", file=sys.stderr)
        visited.remove(places.Town)
    yield from tightness.of_shadow_volume()
    for measure_in in (tightness.of_frames, tours.with_lights_moving, tours.in_a_still_scene):
        for place in visited:
            yield from measure_in(place)
    yield from against_panda.measure()
    yield from many_lamps.measure()
