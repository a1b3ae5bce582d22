import math
import threading

import numpy as np
import pytest
from assets.tile_oracle import LAYOUTS, TILES, random_cells
from flat_oracle import rasterise

import sightcull as sc
from sightcull.assets.tiles.grid import TileGrid
from sightcull.assets.tiles.tileset import Tileset
from sightcull.scene.flat.tile_layer import TileLayer

RED, GREEN, BLUE, WHITE, CLEAR = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255,) * 4, (0,) * 4
QUARTERS = np.array([(RED, GREEN), (BLUE, WHITE)], np.uint8)
# Tiles 1 to 3 are plain, and tile 4 has a colour in each corner.
PIXELS = np.hstack([*(np.full((2, 2, 4), color, np.uint8) for color in (RED, GREEN, BLUE)), QUARTERS])
TEXTURE = sc.Texture(PIXELS, filter="nearest", mipmaps=False)
TILESET = Tileset(TEXTURE, tile_size=(2, 2))


@pytest.fixture
def scene():
    with sc.Scene() as scene:
        yield scene


def frame_at(scene, corner=(0, 0), size=(2, 2), **options):
    return scene.cull(sc.Camera2D(position=np.add(corner, np.divide(size, 2))), size=size, **options)


def pixels_of(frame):
    return rasterise(frame._draw_list._replace(background=CLEAR))


def color_at(scene, corner=(0, 0)):
    return tuple(pixels_of(frame_at(scene, corner))[0, 0])


@pytest.mark.parametrize(
    ("flips", "expected"),
    [
        (0, QUARTERS),
        (TileLayer.FLIP_X, QUARTERS[:, ::-1]),
        (TileLayer.FLIP_Y, QUARTERS[::-1]),
        (TileLayer.FLIP_DIAGONAL, QUARTERS.swapaxes(0, 1)),
        (TileLayer.FLIP_DIAGONAL | TileLayer.FLIP_X, np.rot90(QUARTERS, -1)),
    ],
)
def test_a_cell_keeps_and_shows_its_flips(scene, flips, expected):
    layer = scene.add(TileLayer(TILESET))
    layer.set_cell((-3, 5), 4 | flips)
    assert (layer.get_tile((-3, 5)), layer.get_cell(np.array([-3, 5]))) == (4, 4 | flips)
    np.testing.assert_array_equal(pixels_of(frame_at(scene, (-6, 10))), expected)


def test_rectangles_are_read_and_written_as_rows():
    layer = TileLayer(TILESET, [[1, 2, 0], [0, 3, 0]])
    layer.set_cells([[4, 0]], at=(-1, 0))
    assert (layer.tile_count, layer.used_region) == (3, (-1, 0, 3, 2))
    assert layer.get_cells().tolist() == [[4, 0, 2], [0, 0, 3]]
    assert layer.get_cells((1, -1, 1, 4)).tolist() == [[0], [2], [3], [0]]
    layer.clear()
    assert (layer.tile_count, layer.used_region, layer.get_cells().shape) == (0, (0, 0, 0, 0), (0, 0))


@pytest.mark.parametrize("bulk", [False, True])
def test_a_tile_set_far_outside_the_old_bounds_is_drawn_in_that_frame(scene, bulk):
    layer = scene.add(sc.Node2D()).add(TileLayer(TILESET, [[1]]))
    far = (2 * 10**9, -2 * 10**9)
    assert frame_at(scene, np.multiply(far, 2)).why(layer) == "outside"
    layer.set_cells([[2]], at=far) if bulk else layer.set_cell(far, 2)
    assert color_at(scene, np.multiply(far, 2)) == GREEN


def test_later_edits_do_not_reach_a_frame(scene):
    layer = scene.add(TileLayer(TILESET, [[1]]))
    frame = frame_at(scene)
    layer.set_cell((0, 0), 2)
    assert (tuple(pixels_of(frame)[0, 0]), color_at(scene)) == (RED, GREEN)
    layer.clear()
    assert color_at(scene) == CLEAR


def test_animated_tiles_follow_the_scenes_clock(scene):
    tileset = Tileset(TEXTURE, tile_size=(2, 2), animations={1: [(2, 0.5), (3, 0.25)]})
    layer, shown = scene.add(TileLayer(tileset, [[1]])), []
    for _ in range(4):
        shown.append(color_at(scene))
        scene.step(0.25)
    assert shown == [GREEN, GREEN, BLUE, GREEN]
    assert layer.get_tile((0, 0)) == 1


def test_the_tileset_and_the_filter_can_change(scene):
    layer = scene.add(TileLayer(TILESET, [[1]], filter="linear"))
    assert frame_at(scene)._draw_list.paints[0].sampling.magnify == "linear"
    layer.tileset = other = Tileset(sc.Texture(PIXELS[:, 2:]), tile_size=(2, 2), offset=(100, 0))
    assert (layer.tileset, layer.filter, color_at(scene, (100, 0))) == (other, "linear", GREEN)
    layer.filter = "nearest"
    assert frame_at(scene, (100, 0))._draw_list.paints[0].sampling.magnify == "nearest"


EDITS = {
    "set_cell": lambda layer: layer.set_cell((0, 0), 2),
    "set_cells": lambda layer: layer.set_cells([[2]]),
    "clear": TileLayer.clear,
    "filter": lambda layer: setattr(layer, "filter", "linear"),
    "tileset": lambda layer: setattr(layer, "tileset", Tileset(TEXTURE, tile_size=(1, 1))),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("edited", range(3))
def test_copies_and_their_prototype_are_independent(scene, edit, edited):
    prototype = scene.add(TileLayer(TILESET, [[1]]))
    layers = [prototype, *scene.add_many(prototype, positions=[(10, 0), (20, 0)])]
    edit(layers[edited])
    for place, layer in enumerate(layers):
        untouched = (layer.get_tile((0, 0)), layer.filter, layer.tileset) == (1, None, TILESET)
        assert untouched == (place != edited)
        assert place == edited or color_at(scene, (10 * place, 0)) == RED


def test_a_layer_keeps_its_cells_in_another_scene(scene):
    layer = scene.add(TileLayer(TILESET, [[3]]))
    assert color_at(scene) == BLUE
    with sc.Scene() as other:
        other.add(layer).set_cell((50, 0), 2)
        assert (color_at(scene), color_at(other), color_at(other, (100, 0))) == (CLEAR, BLUE, GREEN)


@pytest.mark.parametrize("orientation", ["orthogonal", "isometric", "staggered", "hexagonal"])
def test_a_cell_is_picked_where_its_centre_is_said_to_be(scene, orientation):
    parent = scene.add(sc.Node2D(position=(40, -9), rotation=0.6, scale=(-5, 7)))
    layer = parent.add(TileLayer(TILESET, orientation=orientation, position=(3, 1), rotation=1))
    layer.set_cell((7, -3), 1)
    centre = layer.cell_center((7, -3))
    assert (*centre, 1) == pytest.approx(layer.world_matrix @ (*layer.cell_center((7, -3), local=True), 1))
    assert (
        layer.cell_at(centre) == layer.cell_at(layer.cell_center((7, -3), local=True), local=True) == (7, -3)
    )
    frame = scene.cull(sc.Camera2D(position=centre), size=(100, 100))
    assert frame.pick((50, 50)).node is layer
    assert frame.pick((5, 5)) is None


def test_the_layout_is_read_back():
    options = {"cell_size": (14, 12), "orientation": "hexagonal", "render_order": "left-up"}
    options |= {"stagger_axis": "x", "stagger_index": "even", "hex_side": 6}
    layer = TileLayer(TILESET, **options)
    assert {name: getattr(layer, name) for name in options} == options
    assert TileLayer(TILESET, cell_size=(28, 32), orientation="hexagonal").hex_side == 16
    assert (TileLayer(TILESET).cell_size, TileLayer(TILESET).hex_side) == ((2, 2), 0)


@pytest.mark.parametrize("layout", ["left-up", "isometric", "hexagonal x even"])
def test_culling_never_changes_the_picture(scene, layout):
    rng = np.random.default_rng(11)
    noise = {tile.texture: sc.Texture(rng.integers(0, 256, (90, 64, 4))) for tile in TILES.values()}
    tiles = {
        number: tile._replace(texture=tile.texture and noise[tile.texture]) for number, tile in TILES.items()
    }
    group = scene.add(sc.Node2D(clip=((-50, -30), (30, 50)), parallax=0.8, tint=(1, 0.5, 1, 0.9)))
    layer = TileLayer._of(TileGrid(Tileset._of(tiles, (12, 8)), LAYOUTS[layout]), parent=group)
    shown = 0
    for _ in range(12):
        layer.set_cells(random_cells(rng, (8, 8), filled=0.15), at=rng.integers(-10, 2, 2))
        layer.rotation, layer.scale = rng.choice([0, rng.uniform(0, 7)]), rng.choice([-1, 0.7, 2], 2)
        scene.step(rng.random())
        camera = sc.Camera2D(position=rng.uniform(-50, 50, 2), zoom=rng.uniform(0.5, 2))
        culled, whole = (
            scene.cull(camera, size=(24, 24), culling=way) for way in (sc.Culling(), sc.Culling.OFF)
        )
        np.testing.assert_array_equal(pixels_of(culled), pixels_of(whole))
        shown += pixels_of(culled).any() and len(culled._draw_list.pieces) < len(whole._draw_list.pieces)
    assert shown >= 3


def test_a_frame_holds_only_the_tiles_in_view(scene):
    scene.add(TileLayer(TILESET, np.ones((500, 500), int)))
    assert len(frame_at(scene, (501, 301), (20, 10))._draw_list.pieces) == 11 * 6


def test_a_cull_on_another_thread_sees_whole_edits(scene):
    layer, counts = scene.add(TileLayer(TILESET)), set()

    done = threading.Event()

    def watch():
        while not done.is_set():
            counts.add(len(frame_at(scene, size=(140, 140))._draw_list.pieces))

    watcher = threading.Thread(target=watch)
    watcher.start()
    for number in range(40):
        layer.set_cells(np.full((70, 70), number % 2))
    done.set()
    watcher.join()
    assert counts | {0, len(frame_at(scene, size=(140, 140))._draw_list.pieces)} == {0, 4900}


def test_a_subclass_may_shadow_any_name(scene):
    class Level(TileLayer):
        tileset = filter = used_region = get_cell = cell_size = None

    level = scene.add(Level(TILESET, [[2]], filter="nearest"))
    assert (level.get_tile((0, 0)), level.get_cells().tolist(), color_at(scene)) == (2, [[2]], GREEN)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda layer: TileLayer(TEXTURE, parent=layer), "tileset must be a Tileset"),
        (lambda layer: TileLayer(TILESET, [[5]], parent=layer), "no tile 5"),
        (lambda layer: TileLayer(TILESET, cell_size=(1.5, 2), parent=layer), "width in cell_size"),
        (lambda layer: layer.set_cell(3, 1), "cell must be 2 numbers"),
        (lambda layer: layer.set_cell((0, 0), 5), "no tile 5"),
        (lambda layer: layer.get_tile(sc.Vec2(0, 0)), "the column must be an integer"),
        (lambda layer: layer.set_cells([[2]], at=(0, 0, 0)), "at must be 2 numbers"),
        (lambda layer: layer.get_cells((0, 0)), "region must be 4 numbers"),
        (lambda layer: layer.cell_center((0, 2**40)), "the row must be between"),
        (lambda layer: layer.cell_at((math.nan, 0)), "point must be finite"),
        (lambda layer: TileLayer(TILESET, scale=0).cell_at((0, 0)), "scale is zero"),
        (lambda layer: setattr(layer, "filter", "cubic"), "filter must be one of"),
        (lambda layer: setattr(layer, "tileset", Tileset(TEXTURE, tile_size=(8, 2))), "no tile 3"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(scene, call, message):
    layer = scene.add(TileLayer(TILESET, [[3]]))
    with pytest.raises(sc.SightcullError, match=message):
        call(layer)
    assert (layer.get_cells().tolist(), len(layer.children), color_at(scene)) == ([[3]], 0, BLUE)


@pytest.mark.parametrize("use", [*EDITS.values(), TileLayer.get_cells], ids=[*EDITS, "get_cells"])
def test_a_removed_layer_raises(scene, use):
    layer = scene.add(TileLayer(TILESET, [[3]]))
    layer.remove()
    with pytest.raises(sc.RemovedNodeError):
        use(layer)
