import numpy as np
import pytest
from scene.flat import oracle
from scene.flat.agreement import ITEM_MODE, check_flat_frame, check_solid_frame
from scene.flat.mirror import Mirror

import sightcull as sc


def run(mirror, rounds):
    """Returns how many drawables were seen, and how many culled."""
    seen = culled = 0
    for _ in range(rounds):
        for _ in range(mirror.choose([1, 3, 12])):
            mirror.edit()
        root = mirror.choose([mirror.roots[0], *mirror.roots])
        for _ in range(mirror.choose([0, 0, 1, 3])):  # edits pile up differently in each mode
            culling = mirror.choose([None, ITEM_MODE, sc.Culling.OFF])
            root.scene.cull(
                sc.Camera2D(**mirror.camera()), culling=culling, passive=mirror.random.random() < 0.3
            )
            mirror.edit()
        if mirror.random.random() < 0.2:
            check_solid_frame(root, mirror.camera()["layers"])
        stats = check_flat_frame(root, mirror.camera(), passive=mirror.random.random() < 0.2).stats
        seen, culled = seen + stats.drawn, culled + stats.culled_frustum
        if mirror.random.random() < 0.4:
            root.scene.validate()
    return seen, culled


@pytest.mark.parametrize(
    ("seed", "count", "origin"),
    [(0, 0, 0), (1, 20, 0), (2, 60, 0), (3, 200, 0), (4, 30, 1e10), (5, 150, 1e10)],
)
def test_frames_agree_with_the_oracle(seed, count, origin):
    seen, culled = run(Mirror(seed, count, origin), 40 if count > 100 else 70)
    assert min(seen, culled) > 40


@pytest.mark.parametrize("seed", range(3))
def test_nodes_agree_with_their_twins(seed):
    mirror = Mirror(seed, 30)
    for _ in range(10):
        for _ in range(15):
            mirror.edit()
        flat = [twin for twin in mirror.twins if issubclass(twin.kind, sc.Node2D)]
        spaces = np.array([oracle.world_space(twin)[:3] for twin in flat])[:, [1, 2, 0]]
        expected = np.stack([spaces.real, spaces.imag], axis=1)
        assert np.allclose([twin.node.world_matrix[:2] for twin in flat], expected)
        assert np.allclose(sc.Nodes(twin.node for twin in flat).world_positions, expected[:, :, 2])
        for twin in mirror.twins:
            assert twin.node.children == [child.node for child in twin.children]
        assert all(node.is_removed for node in mirror.removed)
