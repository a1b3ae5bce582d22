"""Every property of the 2D nodes, in every way that it can be set."""

import math

import numpy as np
import pytest

import sightcull as sc

TEXTURE = sc.Texture(np.ones((8, 16)))
SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]
RECT, NAN = ((-1, -2), (3, 4)), math.nan
BAD_PAIRS = [(1, 2, 3), (0, NAN), "12", {1, 2}, (1, None)]
BAD_RECTS = [(0, 0, 1, 1), ((1, 0), (0, 1)), ((0, 0), (math.inf, 1)), "all"]
BAD_FLAGS = [2, "yes", 1.0]
BAD_COLORS = [(2, 0, 0), (0, 1), "red", (NAN, 0, 0)]
BAD_FILTERS = ["cubic", 1]

# For each class and name: the value at first, another, and bad ones.
TABLE = {
    sc.Node2D: {
        "position": ((0, 0), (1.5, -1e10), [*BAD_PAIRS, 1]),
        "rotation": (0, -7.5, [NAN, "1", (1,)]),
        "scale": ((1, 1), (-2, 0), BAD_PAIRS),
        "visible": (True, False, BAD_FLAGS),
        "layers": (1, 2**32 - 2, [-1, 2**32, 1.0]),
        "world_position": ((0, 0), (3, 4), BAD_PAIRS),
        "world_matrix": (
            np.eye(3),
            [[2, 0, 5], [0, -3, 6], [0, 0, 1]],
            [np.eye(4), np.ones((3, 3)), np.tri(3).T],
        ),
        "tint": ((1, 1, 1, 1), (0.1, 0.2, 0.3, 0.4), BAD_COLORS),
        "z_index": (0, 1 - 2**31, [2**31, 0.5]),
        "z_relative": (True, False, BAD_FLAGS),
        **dict.fromkeys(["behind_parent", "y_sort", "top_level", "screen_fixed"], (False, True, BAD_FLAGS)),
        "clip": (None, RECT, BAD_RECTS),
        "parallax": ((1, 1), (0.5, -2), BAD_PAIRS),
        **dict.fromkeys(["parallax_origin", "screen_anchor"], ((0, 0), (0.5, 3), BAD_PAIRS)),
    },
    sc.Sprite: {
        "color": ((1, 1, 1, 1), (0.1, 0.2, 0.3, 0.4), BAD_COLORS),
        "custom_bounds": (None, RECT, BAD_RECTS),
        "bounds_margin": (0, 2.5, [-1, NAN, (1, 1)]),
        "texture": (None, TEXTURE, ["a.png", np.ones((2, 2))]),
        "size": ((1, 1), (0.1, 0), [*BAD_PAIRS, -1, 1e39]),
        "region": (None, (1, 2, 3, 4), [(0, 0, 0, 1), (-1, 0, 1, 1), RECT]),
        "regions": ((None,), ((0, 0, 1, 1), (1, 0, 1, 1)), [5, (0, 0, 1, 1), [(TEXTURE, (9, 0, 8, 8))]]),
        "durations": ((1,), (0.25,), [(1, 1), (0,), (-1,), 1]),
        "frame": (0, 0, [1, -1, 0.0]),
        "fps": (0, -0.1, [NAN, 1e7, "1"]),
        "loop": (True, False, BAD_FLAGS),
        "pivot": ((0.5, 0.5), (0, 2), BAD_PAIRS),
        **dict.fromkeys(["flip_x", "flip_y"], (False, True, BAD_FLAGS)),
        "filter": (None, "nearest", BAD_FILTERS),
        "repeat": ((False, False), (True, False), [*BAD_FLAGS, (True,) * 3]),
    },
    sc.Polygon: {
        "points": (np.zeros((0, 2)), SQUARE, [SQUARE[:2], [(0, 0, 0)] * 3, [(NAN, 0)] * 3]),
        "holes": ((), (), [5, "none", [(0, 0)]]),
        "triangles": (
            np.zeros((0, 3)),
            np.zeros((0, 3)),
            [[(0, 1, 9)], [(0, 1, -1)], [(0.0, 1, 2)], (0, 1, 2)],
        ),
        "texture": (None, TEXTURE, ["a.png"]),
        "uvs": (None, np.zeros((0, 2)), [SQUARE[:3]]),
        "filter": (None, "linear", BAD_FILTERS),
        "bones": ((), (sc.Node2D(),), [sc.Node2D(), [sc.Node3D()], [sc.Node2D(), sc.Node2D()]]),
        "weights": (None, None, [[1, 1, 1, 1]]),
    },
    sc.Camera2D: {"zoom": (1, 0.25, [0, -1, NAN, (1, 1)])},
}
EACH = pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in TABLE for name in TABLE[kind]])


def state(node):
    names = [name for kind in TABLE if isinstance(node, kind) for name in TABLE[kind]]
    return {name: repr(getattr(node, name)) for name in names}


def test_the_table_has_every_property():
    for kind in TABLE:
        found = {name for name in dir(kind) if hasattr(getattr(kind, name), "__set__") and name[0] != "_"}
        shared = {*dir(sc.Node), "color", "custom_bounds", "bounds_margin"}
        assert found - shared == set(state(kind())) - shared


@EACH
def test_a_property_reads_back_however_it_was_set_and_wherever_the_node_goes(scene, holder, kind, name):
    first, other, _ = TABLE[kind][name]
    assigned, given = holder.add(kind()), kind(parent=holder, **{name: other})
    assert np.array_equal(getattr(assigned, name), first)
    setattr(assigned, name, other)
    assert np.array_equal(getattr(assigned, name), other)
    assert state(given) == state(assigned) == state(scene.add_many(given, count=1)[0])
    assert state(sc.Scene().add(given)) == state(assigned)


@EACH
def test_a_bad_value_is_named_and_changes_nothing(holder, kind, name):
    node = holder.add(kind(SQUARE) if kind is sc.Polygon else kind(scale=2))
    before = state(node)
    for bad in TABLE[kind][name][2]:
        with pytest.raises(sc.SightcullError, match=name.removesuffix("s")):
            setattr(node, name, bad)
        with pytest.raises(sc.SightcullError, match=name.removesuffix("s")):
            kind(parent=holder, children=[node], **{name: bad})
    assert (state(node), holder.children) == (before, [node])


@EACH
def test_a_removed_node_raises_and_leaves_its_successor_alone(holder, kind, name):
    node = holder.add(kind())
    node.remove()
    successor = holder.add(kind())
    with pytest.raises(sc.RemovedNodeError):
        getattr(node, name)
    with pytest.raises(sc.RemovedNodeError):
        setattr(node, name, TABLE[kind][name][1])
    assert state(successor) == state(kind())


@EACH
def test_a_subclass_may_set_a_property_before_it_calls_init(scene, kind, name):
    other = TABLE[kind][name][1]

    class Early(kind):
        def __init__(self):
            setattr(self, name, other)
            super().__init__()

    assert state(scene.add(Early())) == state(kind(**{name: other}))


def test_subclasses_that_shadow_everything_are_culled_as_their_bases_are(scene):
    def hostile(kind):
        def refuse(*_):
            raise AssertionError("the engine used a public name")

        names = [name for name in dir(kind) if name[0] != "_" and name != "process"]
        specials = dict.fromkeys(["__eq__", "__hash__", "__bool__", "__setattr__"], refuse)
        return type("Hostile", (kind,), dict.fromkeys(names, property(refuse, refuse)) | specials)

    def frame_of(made):
        with sc.Scene() as scene:
            bone = made(sc.Node2D)(world_position=(5, 5), parent=scene.root, y_sort=True, clip=RECT)
            options = {
                "regions": [(0, 0, 2, 2), (2, 0, 4, 4)],
                "frame": 1,
                "fps": 2,
                "loop": False,
                "size": 3,
            }
            sprite = made(sc.Sprite)(TEXTURE, color="#ff0000", pivot=(0, 0), parent=bone, **options)
            made(sc.Polygon)(SQUARE, texture=TEXTURE, uvs=SQUARE, bones=[bone], parent=scene.root)
            scene.add_many(sprite, positions=[(9, 9), (9000, 0)], frames=0)
            sc.Nodes([bone]).rotations = 1
            frame = scene.cull(made(sc.Camera2D)(zoom=2, position=(1, 1)))
            scene.validate()
            return frame._draw_list.pieces.tobytes(), frame.stats.drawn, frame.why(sprite)

    assert frame_of(hostile) == frame_of(lambda kind: kind)


def test_getters_give_values_that_cannot_be_changed_in_place():
    given = np.array(SQUARE, float)
    node = sc.Polygon(given, uvs=given, clip=given[::2], bones=[sc.Node2D()], weights=given[:, 0])
    before = state(node)
    given += 1
    for name in ("points", "triangles", "uvs", "weights", "clip", "world_matrix", "position", "tint"):
        with pytest.raises((TypeError, ValueError), match="read-only|assignment"):
            getattr(node, name)[0] = 0
    assert state(node) == before
    node.position += (1, 2)
    node.scale *= 3
    assert (repr(node.position), repr(node.scale)) == ("Vec2(1.0, 2.0)", "Vec2(3.0, 3.0)")


def test_one_number_stands_for_both_axes_and_none_clears():
    node = sc.Sprite(scale=2, size=3, parallax=0.5, repeat=True, clip=RECT, custom_bounds=RECT)
    assert (node.scale, node.size, node.parallax, node.repeat) == ((2, 2), (3, 3), (0.5, 0.5), (True, True))
    node.size = node.clip = node.custom_bounds = None
    assert (node.size, node.clip, node.custom_bounds) == ((1, 1), None, None)


@pytest.mark.parametrize("free", [{}, {"top_level": True}, {"screen_fixed": True}])
def test_world_values_can_be_set_below_any_parent(holder, free):
    holder.position, holder.rotation, holder.scale = (5, 6), 0.7, (-2, 2)
    parent, wanted = (
        holder.add(sc.Node3D(position=(9, 9, 9))),
        sc.Node2D(rotation=2, scale=(3, -4)).world_matrix,
    )
    assert sc.Node2D(parent=parent, world_position=(1, 2), **free).world_position == pytest.approx((1, 2))
    node = sc.Node2D(parent=parent, world_matrix=wanted, **free)
    assert np.allclose(node.world_matrix, wanted)
    assert (node.position == (0, 0)) == bool(free)
    node.look_at(sc.Node2D(position=(-3, 4)))
    assert sc.Vec2(*node.world_matrix[:2, 0]).normalized() == pytest.approx((-0.6, 0.8))
    node.scale = -1
    node.look_at((0, 7))
    assert sc.Vec2(*node.world_matrix[:2, 0]).normalized() == pytest.approx((0, 1))


@pytest.mark.parametrize("rotation", [0, 0.7])
def test_world_values_are_refused_below_a_scale_of_zero_however_it_is_turned(holder, rotation):
    holder.rotation, holder.scale = 0.3, (0, 1)
    node = holder.add(sc.Node2D(rotation=rotation)).add(sc.Node2D())
    with pytest.raises(sc.SightcullError, match="scale is zero"):
        node.world_position = (5, 5)
    assert node.position == (0, 0)


@pytest.mark.parametrize(
    "options",
    [
        {"position": (0, 0), "world_position": (0, 0)},
        {"scale": 2, "world_matrix": np.eye(3)},
        {"region": (0, 0, 1, 1), "regions": [(0, 0, 1, 1)]},
        {"region": (0, 0, 1, 1), "repeat": True},
    ],
)
def test_keywords_that_contradict_each_other_are_refused(options):
    with pytest.raises(sc.SightcullError, match=[*options][-1]):
        sc.Sprite(**options)
