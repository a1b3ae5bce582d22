"""Levels as a property of a model."""

import copy
import pickle

import numpy as np
import pytest
from lod.stand_ins import COSTS, Scan, add, painted, settle

import sightcull as sc
from sightcull.assets.content import content_of
from sightcull.bake.glb import write_glb


def test_a_cost_counts_geometry_every_texture_and_mipmaps():
    mesh, image = sc.Mesh(np.eye(3)), sc.Texture(np.zeros((4, 8, 3), np.uint8))
    geometry, pixels, mipmaps = 2 * 36 + 3 * (4 + 2), 4 * 32, 4 * (8 + 2 + 1)
    assert content_of([mesh, mesh]).cost == geometry
    # An array cannot be decoded again, so it stays beside the GPU's copies: one as colour and one as data.
    material = sc.Material(texture=image, emissive_texture=image, normal_texture=image)
    assert content_of((mesh, material)).cost == geometry + pixels + 2 * (pixels + mipmaps)


def test_levels_can_be_gltf_files(scene, camera, tmp_path):
    for name, mesh in (("coarse", sc.box()), ("fine", sc.sphere())):
        (tmp_path / f"{name}.glb").write_bytes(write_glb([(mesh, sc.Material())]))
    levels = [sc.Level(tmp_path / "coarse.glb", error=0.2), sc.Level(str(tmp_path / "fine.glb"))]
    model = scene.add(sc.Model(levels=pickle.loads(pickle.dumps(levels)), position=(0, 0, -3)))
    assert model.mesh.triangle_count == 12
    assert settle(scene, camera).stats.triangles == sc.sphere().triangle_count


def test_a_coarsest_level_that_fails_gives_way_to_the_next(scene, camera, tmp_path):
    missing = sc.Level(tmp_path / "gone.glb", error=1)
    with pytest.warns(sc.SightcullWarning, match="gone.glb: no such file") as told:
        model = scene.add(sc.Model(levels=[missing, *Scan((1, 3)).levels], position=(0, 0, -3)))
    assert (model.level, [each.filename for each in told]) == (1, [__file__])
    settle(scene, camera)
    assert model.level == 2
    with pytest.raises(FileNotFoundError, match="gone.glb"):
        sc.Model(levels=[missing])


def test_a_material_replaces_those_of_all_levels_until_it_is_none(scene, camera):
    model, own = add(scene, (0, 0, -20)), sc.Material(color="#ff0000")
    settle(scene, camera)
    model.material = own
    assert model.level == 2
    camera.position = (0, 0, -17)
    settle(scene, camera)
    assert (model.level, model.material) == (3, own)
    model.material = None
    assert model.material.texture.size == (128, 128)


def test_a_mesh_ends_the_levels_and_levels_replace_a_mesh(scene, camera):
    model = add(scene, (0, 0, -3))
    levels = model.levels
    settle(scene, camera)
    model.mesh = sc.sphere()
    assert (model.levels, model.level, settle(scene, camera).stats.resident_bytes) == ((), None, 0)
    model.levels = levels
    settle(scene, camera)
    assert model.level == 3


def test_a_model_that_goes_to_another_scene_starts_coarse_under_that_budget(scene, camera):
    model = add(scene, (0, 0, -3))
    settle(scene, camera)
    with sc.Scene(memory_budget=COSTS[0] + COSTS[1]) as other:
        twin = other.add_many(model, count=1)[0]
        other.add(model)
        assert (model.level, twin.level, scene.cull(camera).stats.resident_bytes) == (0, 0, 0)
        settle(other, sc.Camera3D())
        assert (model.level, twin.level) == (1, 1)
    assert copy.deepcopy(model.scan.levels[0]) is model.scan.levels[0]


def test_a_threaded_group_can_move_a_model_and_give_it_levels_but_cannot_wait(scene, camera):
    scan = Scan()

    class Visitor(sc.Model):
        def process(self, dt):
            self.position += (0, 0, 9)
            if not self.levels:
                self.levels = scan.levels
            with pytest.raises(sc.ThreadGuardError):
                scene.wait_for_detail()

    model, found = scene.add(Visitor(sc.box(), position=(0, 0, -30), process_group=sc.ProcessGroup())), []
    for _ in range(3):
        scene.step(0.1)
        settle(scene, camera)
        found.append(model.level)
    assert found == [2, 2, 3]


def test_a_level_of_several_parts_is_one_node_that_is_picked_by_any_of_them(scene, camera):
    beside = sc.Mesh(np.add(sc.box().positions, (2, 0, 0)), sc.box().indices)
    levels = [sc.Level(sc.box, error=1), sc.Level(lambda: [painted(4, (9, 9, 9)), beside])]
    model = scene.add(sc.Model(levels=levels, position=(-2, 0, -5)))
    camera.fov_y = 0.1
    assert scene.cull(camera).why(model) == sc.Reason.OUTSIDE
    frame = settle(scene, camera)
    assert (list(frame.visible), frame.stats.drawn, frame.stats.triangles) == ([model], 1, 24)
    assert frame.pick((640, 360)).node is scene.pick((0, 0, 0), (0, 0, -1)).node is model
    model.remove()
    assert not any(scene._tree.looks.items)


def test_a_scene_with_no_levels_has_nothing_to_wait_for(scene, camera):
    assert scene.wait_for_detail(camera, timeout=0)
    assert scene.cull(sc.Camera2D()).stats.memory_budget == 100_000_000


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sc.Model(), "mesh"),
        (lambda: sc.Model(sc.box(), levels=Scan().levels), "not both"),
        (lambda: sc.Model(levels=[]), "1 to 32 levels"),
        (lambda: sc.Model(levels=sc.Level(sc.box)), "a list"),
        (lambda: sc.Model(levels=[sc.box()]), "Level"),
        (lambda: sc.Model(levels=Scan().levels[::-1]), "coarsest to the finest"),
        (lambda: sc.Model(levels=[sc.Level(sc.box), sc.Level(sc.sphere)]), "must fall"),
        (lambda: sc.Model(levels=[sc.Level(lambda: "a mesh")]), "must return a Mesh"),
        (lambda: sc.Level(sc.box()), "a path or a function"),
        (lambda: sc.Level(sc.box, cost="big"), "cost"),
        (lambda: sc.Level(sc.box, error=-1), "error"),
        (lambda: sc.Scene(memory_budget="half"), "memory_budget"),
        (lambda: sc.Scene(detail_tolerance=-1), "detail_tolerance"),
        (lambda: sc.Scene().wait_for_detail(timeout=-1), "timeout"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, message):
    with pytest.raises(sc.SightcullError, match=message):
        make()
