import numpy as np
import pytest

import sightcull as sc

STRIP = [(place, 0, 1, 1) for place in range(4)]
# For each column: its property on one node, a row for each of three, one for all, and bad values.
COLUMNS = {
    "positions": ("position", [(1, 2), (3, 4), (5, 6)], (7, 8), [np.ones((3, 3)), (np.nan, 0)]),
    "rotations": ("rotation", [0.5, -7, 0], 2, [np.ones((3, 4)), [0, 0, np.inf]]),
    "scales": ("scale", [(1, 2), (0, 4), (-5, 6)], (7, 8), [np.ones((2, 2))]),
    "colors": ("color", [(1, 0, 0, 1), (0, 1, 0, 0.5), (0, 0, 1, 0)], (0.5, 0.5, 0.5, 1), [(2, 0, 0)]),
    "tints": ("tint", [(1, 0, 0, 1), (0, 1, 0, 0.5), (0, 0, 1, 0)], (0.5, 0.5, 0.5, 1), [(-1, 0, 0)]),
    "visible": ("visible", [False, True, False], False, [[0, 1, 2], 0.5]),
    "layers": ("layers", [2, 0, 2**32 - 1], 4, [-1]),
    "z_indexes": ("z_index", [3, -(2**31) + 1, 0], 9, [2**31, [0.5] * 3]),
    "sizes": ("size", [(1, 2), (0, 4), (5, 6)], (7, 8), [-1, 1e39]),
    "frames": ("frame", [3, 0, 1], 2, [[0, 1, 4], -1, 1.0]),
}
EACH = pytest.mark.parametrize("column", COLUMNS)


def sprite():
    return sc.Sprite(regions=STRIP, fps=3)


@pytest.fixture(params=["in a scene", "free", "scattered"])
def three(request, scene):
    scene.step(10.1)
    if request.param == "in a scene":
        return scene.add_many(sprite(), count=6)[::-2]
    nodes = [sprite() for _ in range(3)]
    if request.param == "scattered":
        scene.add(nodes[0])
        sc.Scene().add(nodes[2])
    return sc.Nodes(nodes)


@EACH
def test_a_column_agrees_with_the_single_nodes(three, column):
    name, rows, one, _ = COLUMNS[column]
    for value, expected in [(rows, rows), (one, [one] * 3)]:
        setattr(three, column, value)
        assert [getattr(node, name) for node in three] == expected
        assert np.array_equal(getattr(three, column), expected)
    setattr(three[1], name, rows[1])
    assert np.array_equal(getattr(three, column), [one, rows[1], one])
    assert not getattr(three, column).flags.writeable


@EACH
def test_add_many_takes_a_column_and_counts_its_rows(scene, column):
    scene.step(10.1)
    _, rows, one, bad = COLUMNS[column]
    assert np.array_equal(getattr(scene.add_many(sprite(), **{column: rows}), column), rows)
    assert np.array_equal(getattr(scene.add_many(sprite(), count=2, **{column: one}), column), [one] * 2)
    for value in bad:
        with pytest.raises(sc.SightcullError, match=column):
            scene.add_many(sprite(), count=3, **{column: value})
    assert len(scene.root.children) == 5


@EACH
def test_a_bad_column_changes_no_node(three, column):
    before = getattr(three, column)
    for value in COLUMNS[column][3]:
        with pytest.raises(sc.SightcullError, match=column):
            setattr(three, column, value)
    three[2].remove()
    with pytest.raises(sc.RemovedNodeError):
        setattr(three, column, COLUMNS[column][2])
    assert np.array_equal(getattr(three[:2], column), before[:2])


@EACH
def test_an_empty_selection_of_2d_nodes_has_2d_columns(scene, see, three, column):
    _, rows, one, _ = COLUMNS[column]
    fresh = sc.Scene()
    empties = [three[:0], three[np.zeros(3, bool)], see().exited, fresh.root.find_all(sc.Sprite)]
    for empty in [*empties, fresh.add_many(sprite(), count=0), three[0].children]:
        assert getattr(empty, column).shape == (0, *np.shape(rows)[1:])
        setattr(empty, column, one)
        setattr(empty, column, getattr(empty, column))
        assert empty.world_positions.shape == (0, 2)
    setattr(sc.Nodes(), column, one)


def test_columns_take_arithmetic_and_short_forms(three):
    three.positions += (1, 2)
    three.rotations += np.pi / 2
    three.scales, three.sizes, three.tints = [[1], [2], [3]], 5, "#ff0000"
    assert [(*node.scale, *node.size, *node.tint) for node in three][2] == (3, 3, 5, 5, 1, 0, 0, 1)
    children = sc.Nodes(node.add(sc.Node2D(position=(1, 0))) for node in three)
    assert np.allclose(children.world_positions, [(1, 3), (1, 4), (1, 5)])


def test_sizes_and_frames_follow_each_sprites_own_sheet(scene, holder):
    texture = sc.Texture(np.ones((2, 6)))
    for made in (
        sc.Sprite(texture),
        sprite(),
        sc.Sprite(size=9),
        sc.Sprite(regions=STRIP, durations=(5, 1, 1, 1)),
    ):
        holder.add(made)
    texture.update(np.ones((3, 7)))
    sprites = holder.children
    assert sprites.sizes.tolist() == [[7, 3], [1, 1], [9, 9], [1, 1]]
    sprites.frames = [0, 3, 0, 2]
    with pytest.raises(sc.SightcullError, match="between 0 and 0"):
        sprites.frames = 1
    assert sprites.frames.tolist() == [0, 3, 0, 2]


def test_nodes_of_both_spaces_share_switches_and_colours_only(scene, holder):
    mixed = sc.Nodes([holder.add(sc.Sprite()), holder.add(sc.Model(sc.box()))])
    mixed.colors, mixed.layers, mixed.visible = (1, 0, 0), [2, 4], False
    assert [(node.color, node.layers, node.visible) for node in mixed] == [
        ((1, 0, 0, 1), layers, False) for layers in (2, 4)
    ]
    scene.add(holder)
    mixed.visible = True
    assert scene.cull(sc.Camera2D()).visible == mixed[:1]
    assert scene.cull(sc.Camera3D(position=(0, 0, 5))).visible == mixed[1:]
    assert (mixed[:1].positions.shape, mixed[1:].positions.shape) == ((1, 2), (1, 3))
    for nodes, cause in [(mixed, "Model, has no 2D"), (mixed[::-1], "Sprite, has no 3D")]:
        with pytest.raises(TypeError, match=f"{cause} positions"):
            nodes.positions = (1, 2)
        with pytest.raises(TypeError, match=f"{cause} world_positions"):
            _ = nodes.world_positions


@pytest.mark.parametrize(
    ("kind", "column"), [(sc.Node, "positions"), (sc.Node2D, "colors"), (sc.Polygon, "sizes")]
)
def test_a_node_that_lacks_a_column_is_named(scene, holder, kind, column):
    value = COLUMNS[column][2]
    with pytest.raises(TypeError, match=rf"nodes\[0\], this {kind.__name__}, has no {column}"):
        setattr(sc.Nodes([holder.add(kind()), holder.add(sprite())]), column, value)
    with pytest.raises(TypeError, match=f"{kind.__name__} has no {column}"):
        scene.add_many(kind(), count=1, **{column: value})
