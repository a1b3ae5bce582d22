"""MSFT_lod: materials, costs, errors, and what is read when."""

import gc
import pickle
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from formats.builder import SQUARE, TRIANGLE, data_uri, image_bytes
from formats.soundness import read

from sightcull import Limits
from sightcull.errors import FormatError, MissingFileError
from sightcull.formats.gltf.reader import read_gltf
from sightcull.formats.resources import Folder


def paint(gltf, *sides, **more):
    """A material with a level for each size of image, the finest first."""
    return gltf.levels(*(gltf.painted(gltf.picture(side)) for side in sides), kind="materials", **more)


def model(gltf, side, material):
    return gltf.add("nodes", mesh=gltf.grid(side, material=material))


def only_ladder(document):
    (ladder,) = set(document.ladders.values())
    return ladder


def looks(ladder):
    """Each level's triangles and the widths of its images."""
    contents = (level._content() for level in ladder.levels)
    return [(each.triangles, *sorted(image.current.size[0] for image in each.images)) for each in contents]


def test_levels_of_a_material_share_the_mesh_and_leave_other_nodes_alone(gltf):
    mesh = gltf.grid(2, material=paint(gltf, 32, 8, 2))
    gltf.add("nodes", mesh=mesh, children=[1], extensions=gltf.light())
    gltf.model()
    gltf.instances(mesh, {"TRANSLATION": gltf.accessor(SQUARE)})
    document = read(gltf)
    ladder = only_ladder(document)
    assert (len(document.ladders), len(document.models), len(document.lights)) == (5, 1, 1)
    assert looks(ladder) == [(8, 2), (8, 8), (8, 32)]
    assert ladder.levels[2]._content().parts[0][0] is ladder.base.parts[0][0]
    assert [(level.error, level.texel_size) for level in ladder.levels] == [
        (0, pytest.approx(1 / side)) for side in (2, 8, 32)
    ]


def test_materials_with_fewer_levels_wait_at_their_coarsest(gltf):
    uvs = gltf.declare(3, "VEC2")
    materials = paint(gltf, 32, 8, 2), paint(gltf, 16, 4), paint(gltf, 5)
    gltf.add("nodes", mesh=gltf.mesh(*(gltf.primitive(material=each, TEXCOORD_0=uvs) for each in materials)))
    assert looks(only_ladder(read(gltf))) == [(3, 2, 4, 5), (3, 4, 5, 8), (3, 5, 16, 32)]


def test_a_skinned_model_gets_its_finest_material(gltf):
    gltf.skinned_model(material=paint(gltf, 8, 2), TEXCOORD_0=gltf.declare(3, "VEC2"))
    document = read(gltf, "a level has a skin")
    assert (document.ladders, document.models[0][1].texture.size) == ({}, (8, 8))


def test_each_node_level_goes_through_the_levels_of_its_own_materials(gltf):
    gltf.levels(model(gltf, 4, paint(gltf, 32, 16)), model(gltf, 1, paint(gltf, 4, 2)))
    assert looks(only_ladder(read(gltf))) == [(2, 2), (2, 4), (32, 16), (32, 32)]


@pytest.mark.parametrize(
    ("sides", "expected"),
    [
        ((8, 2), [(2, 2), (8, 2), (32, 8)]),
        ((8, 4, 2), [(2, 2), (8, 4), (32, 8)]),
        ((16, 8, 4, 2), [(2, 2), (8, 4), (32, 8), (32, 16)]),
    ],
)
def test_a_material_that_node_levels_share_never_gets_coarser(gltf, sides, expected):
    material = paint(gltf, *sides)
    gltf.levels(*(model(gltf, side, material) for side in (4, 2, 1)))
    assert looks(only_ladder(read(gltf))) == expected


@pytest.mark.parametrize("form", ["glb", "data"])
def test_costs_are_those_that_are_measured_after_loading(gltf, form):
    image = gltf.add("images", uri=data_uri(image_bytes(format="WEBP", size=(64, 32))))
    both = gltf.painted(image)
    gltf.json["materials"][both]["normalTexture"] = {"index": 0}
    plain = paint(gltf, 16)
    gltf.json["textures"][1]["sampler"] = gltf.add("samplers", minFilter=9729)
    gltf.levels(model(gltf, 17, both), model(gltf, 3, plain), model(gltf, 1, paint(gltf, 2)))
    ladder = only_ladder(gltf.read(gltf.text(), "a.gltf") if form == "data" else gltf.read())
    measured = [ladder.base.cost, *(level._content(ladder.base).cost for level in ladder.levels[1:])]
    assert [level.cost for level in ladder.levels] == measured


def test_files_of_finer_levels_are_fetched_only_for_them_and_each_time_anew(gltf):
    fine = model(gltf, 2, gltf.painted(gltf.add("images", uri="fine.png")))
    gltf.levels(fine, model(gltf, 1, paint(gltf, 2)))
    level = only_ladder(gltf.read()).levels[1]
    with pytest.raises(MissingFileError, match=r'images\[0\] \("fine.png"\)'):
        level._content()
    for side in (8, 16):
        gltf.save(image_bytes(size=(side, side)), "fine.png")
        content = level._content()
        (image,) = content.images
        assert (image.current.size, image.current._patchwork) == ((side, side), None)
        assert 0 < level.cost < content.cost


def test_an_external_buffer_is_not_kept(gltf):
    gltf.levels(model(gltf, 2, paint(gltf, 8)), model(gltf, 1, paint(gltf, 2)))
    gltf.save(gltf.binary, "a.bin")
    resources = Folder(gltf.folder)
    ladder = only_ladder(read_gltf(gltf.text("a.bin").encode(), "a", resources))
    content = resources.fetch("a.bin")
    del resources
    gc.collect()
    alone = bytes(len(content))
    assert sys.getrefcount(content) == sys.getrefcount(alone)
    assert looks(ladder) == [(2, 2), (8, 8)]


@pytest.mark.parametrize("damage", ["indices", "mesh", "count", "image", "shared image"])
def test_a_damaged_finer_level_fails_only_when_it_is_loaded(gltf, damage):
    image = gltf.image(b"rubbish") if "image" in damage else gltf.picture(4)
    material = gltf.painted(image)
    indices = [0, 1, 7 if damage == "indices" else 2]
    fine = gltf.model(indices=indices, material=material, TEXCOORD_0=gltf.declare(3, "VEC2"))
    if damage == "mesh":
        gltf.json["nodes"][fine]["mesh"] = 99
    if damage == "count":
        gltf.json["accessors"][1]["count"] = 2**53
    gltf.levels(fine, gltf.model())
    if damage == "shared image":
        gltf.levels(model(gltf, 2, material), gltf.model())
    ladder = gltf.read().ladders[1]
    assert ladder.base.triangles == 1
    with pytest.raises(FormatError, match=r"^(accessors\[\d\]|nodes\[0\]\.mesh|images\[0\])"):
        ladder.levels[1]._content()


def test_a_damaged_coarsest_level_is_refused(gltf, refused):
    gltf.levels(gltf.model(), gltf.model(indices=[0, 1, 7]))
    refused("index 7 is out of range")


def test_an_atlas_is_in_memory_once_and_costs_no_ladder_anything(gltf):
    atlas, fine_atlas = gltf.picture(64), gltf.picture(128)
    model(gltf, 1, gltf.painted(atlas))
    for _ in range(2):
        gltf.levels(
            model(gltf, 3, gltf.painted(fine_atlas)), model(gltf, 2, gltf.painted(atlas)), gltf.model()
        )
    document = read(gltf)
    first, second = document.ladders.values()
    (fine,) = first.levels[2]._content().images
    ordinary = document.models[0][1].texture._image
    for ladder in (first, second):
        contents = [level._content(ladder.base) for level in ladder.levels]
        assert [content.images for content in contents] == [set(), {ordinary}, {fine}]
        assert all(level._shared == {ordinary, fine} for level in ladder.levels)
        assert [level.cost for level in ladder.levels] == [content.cost for content in contents]
        assert contents[2].cost < 2000


def test_an_image_of_the_base_is_the_same_object_in_finer_levels(gltf):
    image = gltf.picture(64)
    gltf.levels(model(gltf, 2, gltf.painted(image)), model(gltf, 1, gltf.painted(image)))
    ladder = only_ladder(read(gltf))
    finer = ladder.levels[1]._content(ladder.base)
    assert finer.images == ladder.base.images
    assert ladder.levels[1].cost == finer.cost < 4 * 64**2 < ladder.base.cost


def test_levels_load_on_several_threads_at_once_and_are_freed(gltf):
    gltf.levels(*(model(gltf, side, paint(gltf, 4 * side)) for side in (4, 2, 1)))
    ladder = only_ladder(gltf.read())
    with ThreadPoolExecutor(4) as pool:
        contents = list(pool.map(lambda level: level._content(), ladder.levels[1:] * 10))
    assert [content.triangles for content in contents] == [8, 32] * 10
    references = [weakref.ref(each) for content in contents for each in (*content.parts[0], *content.images)]
    del contents
    assert not any(reference() for reference in references)


def test_each_load_has_its_own_allowance(gltf):
    gltf.levels(gltf.add("nodes", mesh=gltf.grid(40)), gltf.model())
    level = only_ladder(gltf.read(limits=Limits(unpacked_size="1MB", unpack_ratio=0))).levels[1]
    assert [level._content().triangles for _ in range(5)] == [3200] * 5
    level = only_ladder(gltf.read(limits=Limits(unpacked_size="100kB", unpack_ratio=0))).levels[1]
    with pytest.raises(FormatError, match="past the limit"):
        level._content()


def test_a_level_can_be_pickled(gltf):
    gltf.levels(model(gltf, 2, paint(gltf, 8)), model(gltf, 1, paint(gltf, 2)))
    levels = pickle.loads(pickle.dumps(only_ladder(gltf.read()).levels))
    assert [level._content().triangles for level in levels] == [2, 8]


def test_errors_follow_the_triangles_and_the_size(gltf):
    gltf.levels(*(gltf.add("nodes", mesh=gltf.grid(side)) for side in (8, 4, 1)))
    coarse, medium, fine = (level.error for level in only_ladder(read(gltf)).levels)
    assert (coarse, fine) == (pytest.approx(4 * medium), 0)
    assert 0.01 < coarse < 0.5


@pytest.mark.parametrize("coverages", [None, [0.2, 0.2, 0.2], [1, 0, 0]])
def test_levels_that_nothing_tells_apart_still_have_falling_errors(gltf, coverages):
    plain = gltf.levels(*(gltf.add("materials") for _ in range(3)), kind="materials")
    gltf.levels(
        *(gltf.model(points, material=plain) for points in (TRIANGLE, [(0, 0, 0)] * 3, TRIANGLE, TRIANGLE)),
        coverages=coverages,
    )
    gltf.model([(0, 0, 0)] * 3, material=plain)
    assert len(read(gltf).ladders) == 2


def test_levels_of_materials_leave_the_switches_of_nodes_where_they_are(gltf):
    materials = [gltf.painted(gltf.picture(side)) for side in (64, 16, 4)]
    nodes = (model(gltf, side, material) for side, material in zip((4, 2, 1), materials, strict=True))
    gltf.levels(*nodes, coverages=[0.5, 0.05, 0.001])
    coarse, medium, _ = (level._flaw for level in only_ladder(read(gltf)).levels)
    for material in materials:
        gltf.levels(material, gltf.painted(gltf.picture(2)), kind="materials")
    flaws = [level._flaw for level in only_ladder(read(gltf)).levels]
    assert flaws[1::2] == pytest.approx([coarse, medium, 0])


def test_a_material_can_have_coverages_too(gltf):
    model(gltf, 1, paint(gltf, 8, 4, 2, coverages=[0.3, 0.1, 0]))
    gltf.levels(*(gltf.add("nodes", mesh=gltf.grid(1)) for _ in range(3)), coverages=[0.3, 0.1, 0])
    first, second = ([level._flaw for level in each.levels] for each in read(gltf).ladders.values())
    assert first == second


@pytest.mark.parametrize(
    "coverages", [[0.5], [0.1, 0.5, 0], [50, 20, 1], [0.5, "0.2"], [0.5, -1], "all", [float("nan")] * 3]
)
def test_unusable_coverages_warn_and_are_ignored(gltf, coverages):
    nodes = [gltf.add("nodes", mesh=gltf.grid(side)) for side in (4, 2, 1)]
    gltf.levels(*nodes)
    estimated = [level.error for level in only_ladder(gltf.read()).levels]
    gltf.levels(*nodes, coverages=coverages)
    ladder = only_ladder(read(gltf, "nodes[0].extras.MSFT_screencoverage"))
    assert [level.error for level in ladder.levels] == estimated
