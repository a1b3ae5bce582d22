"""Whole frames of other libraries' scenes, with and without sightcull's cullers."""

from collections.abc import Iterator

from benchmarks.measure import Row, in_new_process

_CASES = "still", "1,000 movers"


def measure() -> Iterator[Row]:
    """Each library has a process of its own, since each takes over the GPU in its own way."""
    for module, name, other in (
        ("culled_pygfx", "pygfx with a Culler, 10,000 meshes", "pygfx alone"),
        ("culled_panda", "Panda3D with a Culler, 100,000 boxes behind walls", "Panda3D alone"),
    ):
        found = in_new_process(f"benchmarks.{module}")
        print(f"{name}: {found['note']}\n")
        for case, (culled, alone, *ours) in zip(_CASES, found["times"], strict=True):
            yield Row(f"{name}, {case}", culled, other, alone, "ms", faster=3)
            for own in ours:
                yield Row(f"whole frame, 10,000 meshes, {case}", own, other, alone, "ms")
