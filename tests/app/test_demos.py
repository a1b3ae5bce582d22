import pytest

from sightcull.app.demos import DEMOS

# The frames to compare, and counters that must pass these numbers, or the comparison would tell little.
CHECKS = {
    "field": (3, {"culled": 100_000}),
    "sprites": (3, {"culled": 890_000}),
    "crowd": (3, {"culled_triangles": 100_000}),
    "lights": (1, {"culled_lights": 0, "culled_casters": 0, "casters": 0}),
    "dungeon": (1, {"culled_occlusion": 1000, "culled_lights": 100}),
    "gallery": (1, {"culled_occlusion": 50, "refined": 0}),
    "city": (1, {"culled_occlusion": 10_000, "culled_lights": 0, "culled_casters": 10_000, "casters": 0}),
}


@pytest.mark.parametrize("name", DEMOS)
def test_every_demo_verifies(sightcull, name):
    frames, least = CHECKS[name]
    outcome = sightcull("verify", f"demo:{name}", "--frames", frames, "--size", "160x90", "--json")
    result = outcome.json | {"refined": sum(outcome.json["levels_drawn"][1:])}
    assert (outcome.code, result["differing_pixels"], result["warnings"]) == (0, 0, [])
    assert result["drawn_triangles"] > 0
    assert not {key: result[key] for key, number in least.items() if result[key] <= number}
