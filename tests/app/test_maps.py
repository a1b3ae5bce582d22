import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from app import pictures
from app.maps import COLORS, layer, painted, save_map

import sightcull as sc
from sightcull.app.demos import DEMOS
from sightcull.app.flat import whole

CELLS = np.random.default_rng(5).integers(3, size=(5, 7))
LAYOUTS = [
    {"orientation": "isometric"},
    {"orientation": "isometric", "infinite": 1},
    {"orientation": "staggered", "staggerindex": "even"},
    {"orientation": "hexagonal", "staggerindex": "even", "hexsidelength": 2},
    {"orientation": "hexagonal", "staggerindex": "even", "hexsidelength": 2, "staggeraxis": "x"},
]
OBJECT = '<objectgroup name="things"><object gid="2" x="{}" y="{}" width="8" height="8"/></objectgroup>'


def rendered(sightcull, path, *options):
    outcome = sightcull("render", path, "-o", "out.png", "--json", *options)
    assert (outcome.code, outcome.err) == (0, "")
    pixels = pictures.read("out.png")
    assert outcome.json["size"] == [pixels.shape[1], pixels.shape[0]]
    return pixels, outcome.json


@pytest.fixture
def layered(tmp_path):
    group = f'<group name="upper">{layer([[0, 1, 0]], name="roofs", visible=0)}</group>'
    layers = layer([[1, 2, 1]], name="soil"), group, OBJECT.format(0, 8), layer([[0, 0, 0]], name="soil")
    return save_map(tmp_path, *layers, size=(3, 1))


def test_inspect_lists_the_tile_layers_in_the_files_order(sightcull, layered):
    assert sightcull("inspect", layered, "--json").json == {
        "format": "tmx",
        "nodes": 7,
        "bounds": [[0, 0], [24, 8]],
        "tile_layers": [{"name": name, "tiles": n} for name, n in (("soil", 3), ("roofs", 1), ("soil", 0))],
        "sprites": 1,
        "labels": 0,
        "textures": 1,
        "triangles": 10,
        "warnings": [],
    }
    lines = [" ".join(line.split()) for line in sightcull("inspect", layered).out.splitlines()]
    assert lines[-5:] == [
        "bounds (0, 0) to (24, 8)",
        "tile layers 3, with 4 tiles",
        "3 soil",
        "1 roofs",
        "0 soil",
    ]


def test_inspecting_a_map_compiles_no_kernel_and_loads_no_gpu(layered):
    program = """if True:
        import sys
        from sightcull._kernels import compiler
        from sightcull.app import cli

        compiler._compile = sys.modules["wgpu"] = None
        cli.main()
    """
    assert "roofs" in subprocess.check_output([sys.executable, "-c", program, "inspect", layered], text=True)


def test_a_map_is_drawn_whole_on_transparency_with_no_parallax(sightcull, tmp_path, backend):
    path = save_map(
        tmp_path, layer(CELLS, parallaxx=0.5, parallaxy=2), size=(7, 5), backgroundcolor="#123456"
    )
    np.testing.assert_array_equal(rendered(sightcull, path)[0], painted(CELLS))


def test_what_is_on_a_half_pixel_goes_right_and_down(sightcull, tmp_path):
    pixels, _ = rendered(sightcull, save_map(tmp_path, OBJECT.format(2.5, 11.5), size=(2, 2)))
    assert np.argwhere(pixels[..., 3])[[0, -1]].tolist() == [[4, 3], [11, 10]]


@pytest.mark.parametrize("side", [13, 24, 40])
def test_a_map_in_parts_equals_it_in_one_and_counts_each_node_once(sightcull, tmp_path, monkeypatch, side):
    layers = layer(CELLS, offsetx=-3, offsety=2), OBJECT.format(9.5, 27), OBJECT.format(900, 0)
    path = save_map(tmp_path, *layers, size=(7, 5))
    at_once, one = rendered(sightcull, path)
    monkeypatch.setattr(whole, "_PART_WIDTH", side)
    monkeypatch.setattr(whole, "_PART_HEIGHT", side - 2)
    stitched, many = rendered(sightcull, path)
    np.testing.assert_array_equal(stitched, at_once)
    assert at_once.shape == (42, 59, 4)
    assert many["draw_calls"] > one["draw_calls"]
    for result in (one, many):
        assert (result["nodes"], result["drawn"], result["culled_frustum"]) == (6, 2, 1)


@pytest.mark.parametrize("cell", [(8, 8), (7, 5)])
@pytest.mark.parametrize("size", [(1, 3), (3, 1), (3, 2), (2, 3)])
@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda each: "-".join(map(str, each.values())))
def test_no_cell_is_cut_off(sightcull, tmp_path, layout, size, cell):
    start = -size[0] * layout.get("infinite", 0)
    cells = layer(np.ones(size[::-1], int), x=start, y=start)
    # Staggered cells shrink to an even size.
    tile = cell if layout["orientation"] == "isometric" else np.array(cell) // 2 * 2

    def covered(margin):
        room = (f'<objectgroup offsetx="{by}" offsety="{by}"/>' for by in (-margin, margin))
        path = save_map(tmp_path, cells, *room, size=size, cell=cell, tile=tile, **layout)
        return np.count_nonzero(rendered(sightcull, path)[0][..., 3])

    assert covered(0) == covered(20) > 0


def test_a_map_wider_than_any_texture_is_drawn_whole(sightcull, tmp_path):
    cells = np.random.default_rng(0).integers(3, size=(1, 5000))
    pixels, _ = rendered(sightcull, save_map(tmp_path, layer(cells), size=(5000, 1)))
    np.testing.assert_array_equal(pixels, painted(cells))


@pytest.mark.parametrize(
    ("size", "told"), [((9000, 9000), "72000x72000"), ((200_000, 1), "1600000x8"), ((0, 0), "0x0")]
)
def test_a_map_too_large_or_empty_to_draw_whole_asks_for_a_size(sightcull, tmp_path, size, told):
    path = save_map(tmp_path, OBJECT.format(0, 8), size=size)
    outcome = sightcull("render", path, "-o", "out.png")
    (line,) = outcome.err.splitlines()
    assert outcome.code == 2 and not Path("out.png").exists()
    assert str(path) in line and told in line and "--size" in line
    assert rendered(sightcull, path, "--size", "16x9")[1]["drawn"] == 1


def test_with_a_size_the_whole_map_is_fitted_on_its_background(sightcull, tmp_path):
    path = save_map(tmp_path, layer(CELLS, parallaxx=0.5), size=(7, 5), backgroundcolor="#0000ff")
    expected = np.where(CELLS[..., None], COLORS[CELLS], (0, 0, 255, 255)).repeat(2, axis=0).repeat(2, axis=1)
    pixels, _ = rendered(sightcull, path, "--size", "20x10")
    np.testing.assert_array_equal(pixels[:, 3:17], expected)
    assert (pixels[:, :3] == (0, 0, 255, 255)).all()


def test_a_world_is_drawn_from_its_top_left_map(sightcull, tmp_path):
    save_map(tmp_path, layer([[2]]), size=(1, 1))
    maps = [{"fileName": "map.tmx", "x": x, "y": y} for x, y in ((-16, -8), (0, 0))]
    Path("all.world").write_text(json.dumps({"type": "world", "maps": maps}))
    np.testing.assert_array_equal(rendered(sightcull, "all.world")[0], painted([[2, 0, 0], [0, 0, 2]]))


@pytest.mark.parametrize("size", [(), ("--size", "8x8")])
@pytest.mark.parametrize(("steps", "tile"), [(5, 3), (7, 1)])
def test_steps_animate_a_map(sightcull, tmp_path, size, steps, tile):
    path = save_map(tmp_path, layer([[3]]), size=(1, 1))
    np.testing.assert_array_equal(rendered(sightcull, path, "--steps", steps, *size)[0], painted([[tile]]))


@pytest.mark.parametrize("command", [["render", "-o", "out.png"], ["view"]], ids=["render", "view"])
def test_antialiasing_is_refused_for_2d(sightcull, layered, command):
    outcome = sightcull(*command, layered, "--antialias")
    assert outcome == (
        2,
        "",
        f"sightcull: {layered}: --antialias smooths 3D edges only, and this scene is 2D\n",
    )


def test_verify_tells_how_many_of_a_maps_tiles_were_culled(sightcull, tmp_path):
    path = save_map(tmp_path, layer(np.ones((40, 40), int)), size=(40, 40))
    result = sightcull("verify", path, "--size", "64x36", "--json").json
    assert result["differing_pixels"] == 0
    assert result["drawn_triangles"] + result["culled_triangles"] == 22 * 3200
    assert result["culled_triangles"] > 3 * result["drawn_triangles"]


def test_the_2d_tour_finds_wrong_bounds_that_the_first_picture_hides(sightcull, monkeypatch):
    def build(threads):
        scene = sc.Scene()
        sprite = sc.Sprite(size=20, custom_bounds=[(-8, -8), (8, 8)])
        scene.add_many(sprite, positions=np.indices((10, 10)).reshape(2, -1).T * 30)
        return scene

    monkeypatch.setitem(DEMOS, "tight", build)
    assert sightcull("verify", "demo:tight", "--size", "80x45", "--frames", 1).code == 0
    assert sightcull("verify", "demo:tight", "--size", "80x45").code == 1
    assert (pictures.read("difference.png") == (255, 0, 255, 255)).all(axis=2).any()
