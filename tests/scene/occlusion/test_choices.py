"""What occludes, what a frame says about it, and when the stage rests. None of it needs a GPU."""

import gc
import weakref

import numpy as np
import pytest
from scene.animation.puppets import Puppet
from scene.occlusion.maze import BOX, Maze, add_wall, merged

import sightcull as sc

FRUSTUM_ONLY = sc.Culling(occlusion="off")
QUAD = sc.Mesh([(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)], [0, 1, 2, 0, 2, 3])


@pytest.fixture
def crate(scene):
    return scene.add(sc.Model(BOX, position=(0, 0, -5)))


def why(scene, camera, node):
    return scene.cull(camera, passive=True).why(node)


def test_a_frame_explains_and_counts_what_is_occluded(scene, camera, crate):
    wall, camera.layers = add_wall(scene), 1
    others = [
        scene.add(sc.Model(BOX, **each))
        for each in ({"position": (0, 0, 50)}, {"position": (0, 0, -5), "layers": 2})
    ]
    frame = scene.cull(camera)
    assert [frame.why(node) for node in (wall, crate, *others)] == [
        "drawn",
        "occluded",
        "outside",
        "other layer",
    ]
    stats = frame.stats
    assert (stats.drawn, stats.culled_occlusion, stats.culled_frustum, stats.triangles) == (1, 1, 1, 12)
    assert stats.occluder_triangles >= 2
    for culling in (FRUSTUM_ONLY, sc.Culling(frustum=False), sc.Culling.OFF):
        assert scene.cull(camera, culling=culling).why(crate) == "drawn"
    assert scene.cull(camera).exited == [others[0]]


@pytest.mark.parametrize(
    "options",
    [
        {"color": (1, 1, 1, 0.9)},
        {"material": sc.Material(alpha_mode="blend")},
        {"material": sc.Material(alpha_mode="mask")},
        {"material": sc.Material(texture=sc.Texture(np.full((1, 1, 4), 0.9)))},
        {"visible": False},
        {"layers": 2},
    ],
)
@pytest.mark.parametrize("occluder", [None, True])
def test_glass_a_grate_and_what_is_not_drawn_never_occlude(scene, camera, crate, options, occluder):
    camera.layers = 1
    add_wall(scene, occluder=occluder, **options)
    assert why(scene, camera, crate) == "drawn"


def test_billboards_and_deformed_models_never_occlude(scene, camera, crate):
    scene.add(sc.Billboard(size=50))
    puppet = Puppet.added_to(scene)
    puppet.root.scale, puppet.root.position, puppet.skin.occluder = 100, (0, -20, 1), True
    assert why(scene, camera, crate) == "drawn"


def test_a_wall_occludes_with_the_faces_that_are_drawn(scene, camera, crate):
    material = sc.Material()
    wall = scene.add(sc.Model(QUAD, material))
    for wall.scale, facing in [(1, True), ((-1, 1, 1), True), ((-1, 1, -1), False), ((1, 1, -1), False)]:
        for material.double_sided in (False, True):
            assert why(scene, camera, crate) == ("occluded" if facing or material.double_sided else "drawn")
    material.color = (1, 1, 1, 0.5)
    assert why(scene, camera, crate) == "drawn"


def test_a_model_can_opt_out_and_in(scene, camera, crate):
    wall = add_wall(scene, occluder=False)
    sc.Nodes([wall]).casts_shadow = False
    assert (wall.occluder, wall.casts_shadow, why(scene, camera, crate)) == (False, False, "drawn")
    wall.occluder, wall.scale, crate.scale = None, (0.1, 0.1, 0.01), 0.01
    size = (4000, 4000)
    assert scene.cull(camera, size=size, passive=True).why(crate) == "drawn"
    wall.occluder = True
    assert scene.cull(camera, size=size, passive=True).why(crate) == "occluded"
    with sc.Scene() as other:
        copies = [other.add_many(node, count=1)[0] for node in (wall, crate)]
        assert other.cull(sc.Camera3D(position=(0, 0, 10)), size=size).why(copies[1]) == "occluded"


def test_a_door_that_opens_shows_the_room_in_that_frame(scene, camera, crate):
    door = add_wall(scene)
    for _ in range(3):
        assert scene.cull(camera).why(crate) == "occluded"
    cells = scene._tree.occlusion.layout.cells
    door.position = (21, 0, 0)
    assert scene.cull(camera).why(crate) == "drawn"
    assert scene._tree.occlusion.layout.cells is cells


def test_a_level_of_one_mesh_is_culled_by_clusters():
    maze = Maze(0, rooms=12, things=0, one_mesh=True)
    for door in maze.doors:
        door.remove()
    counts = np.zeros(3)
    for _ in range(10):
        maze.jump()
        cullings = sc.Culling(), FRUSTUM_ONLY, sc.Culling.OFF
        counts += [maze.scene.cull(maze.camera, culling=each).stats.triangles for each in cullings]
    assert counts[2] == 10 * maze.level.mesh.triangle_count
    assert 0 < 2 * counts[0] < counts[1] < 0.8 * counts[2]


def test_cells_change_no_result_and_propagation_saves_queries():
    maze, queries, cells = Maze(1, rooms=10, things=4000), 0, 0
    for step in range(60):
        (maze.walk if step % 15 else maze.jump)()
        maze.things[:40].positions = maze.places(40)
        frame = maze.scene.cull(maze.camera, size=(320, 180))
        assert frame.visible == maze.scene.cull(maze.camera, size=(320, 180), passive=True).visible
        queries, cells = queries + frame.stats.cell_queries, cells + frame.stats.cells
    assert 0 < queries < 0.6 * cells
    boxes, visible = frame._occlusion.cells()
    assert len(boxes) == frame.stats.cells > visible.sum() > 0


def test_cells_follow_the_size_that_is_set_and_a_scene_that_grows():
    maze = Maze(2)

    def layout():
        for _ in range(3):
            maze.scene.cull(maze.camera, size=(64, 36))
        cells = maze.scene._tree.occlusion.layout.cells
        return len(cells), cells["room"][0, 3]

    count, _ = layout()
    maze.scene.cell_size = 20
    assert layout()[0] < count / 10
    maze.scene.add_many(sc.Model(BOX), positions=maze.places(9000) * 5)
    assert layout()[1] > 4 * maze.side
    with pytest.raises(sc.SightcullError, match="cell_size"):
        maze.scene.cell_size = 0


def test_it_backs_off_in_the_open_and_is_at_full_strength_after_a_jump_or_a_change_of_culling(scene):
    scene.add_many(sc.Model(BOX, scale=0.1), positions=np.random.default_rng(0).uniform(-20, 20, (300, 3)))
    wall, camera = add_wall(scene, (0, 0, 45), visible=False), sc.Camera3D(position=(0, 0, 50))

    def runs(count):
        return [scene.cull(camera, size=(64, 36))._occlusion is not None for _ in range(count)]

    assert sum(runs(200)) < 12
    for wake in (
        lambda: setattr(camera, "position", (0, 0, 58)),
        lambda: setattr(camera, "rotation", sc.Quat.from_euler(y=0.5)),
        lambda: setattr(scene, "culling", sc.Culling(hierarchy=False)),
    ):
        while not runs(1)[0]:
            pass
        assert scene.cull(camera, passive=True)._occlusion is not None
        wake()
        assert runs(2) == [True, False]
    wall.visible, wall.scale = True, 1e3 * sc.Vec3(1, 1, 1e-3)
    assert runs(134)[-5:] == [True] * 5


def test_resting_and_waking_make_nothing_enter_or_exit(scene, camera, crate):
    add_wall(scene)
    scene.add_many(sc.Model(BOX, scale=0.01), positions=[(x / 10, 0, 3) for x in range(20)])
    first, *frames = (scene.cull(camera) for _ in range(20))
    assert len(first.entered) == 22 and {frame.why(crate) for frame in frames} == {"drawn", "occluded"}
    assert not any(len(frame.entered) + len(frame.exited) for frame in frames)


def test_a_model_does_not_hide_its_own_custom_bounds(scene, camera):
    model = scene.add(sc.Model(sc.box(), scale=4, custom_bounds=[(-0.4,) * 3, (0.4,) * 3]))
    assert why(scene, camera, model) == "drawn"


def test_a_new_camera_never_takes_over_the_rest_of_a_dead_one(scene, crate):
    for _ in range(50):
        gc.collect(0)
        assert scene.cull(sc.Camera3D(), size=(64, 36))._occlusion is not None


def test_one_hidden_statue_among_many_small_things_is_worth_it(scene, camera):
    scene.add_many(sc.Model(BOX, position=(0, 0, 5), scale=0.01), count=50)
    statue = scene.add(sc.Model(sc.sphere(), position=(0, 0, -5)))
    add_wall(scene)
    assert [scene.cull(camera).why(statue) for _ in range(5)] == ["occluded"] * 5


@pytest.mark.parametrize("shadows", [False, True])
def test_an_occluded_lamp_is_skipped_and_one_that_lights_what_is_seen_is_not(scene, camera, shadows):
    add_wall(scene, (0, -2, 0), (40, 1, 40))
    add_wall(scene)
    lamps = [scene.add(sc.PointLight(position=(0, 0, z), range=4, shadows=shadows)) for z in (-9, -3, -20, 4)]
    frame = scene.cull(camera)
    assert [frame.why(each) for each in lamps] == ["occluded", "drawn", "occluded", "drawn"]
    assert (frame.stats.lights, frame.stats.lights_skipped, frame.stats.shadows) == (2, 2, 2 * shadows)
    assert frame._draw_list.lighting.lamps["position"][:, 2].tolist() == [-3, 4]
    assert sorted(frame._draw_list.lighting.lamp_shadows) == [0, 1] * shadows


def test_an_occluded_lamp_leaves_its_share_of_the_budget_to_no_other(scene, camera):
    add_wall(scene)
    scene.add(sc.PointLight(position=(0, 0, -9), range=4, intensity=1e4, shadows=True))
    seen, scene.shadow_budget = scene.add(sc.PointLight(position=(0, 0, 4), shadows=True)), "2MB"
    assert [scene.cull(camera, culling=each).casters(seen) for each in (sc.Culling(), sc.Culling.OFF)] == [
        None,
        None,
    ]


def test_the_rasteriser_lets_go_of_a_mesh_that_has_gone(scene, camera, crate):
    wall = scene.add(sc.Model(merged([(0, 0, 0)], [(40, 40, 1)])))
    mesh = weakref.ref(wall.mesh)
    assert why(scene, camera, crate) == "occluded"
    wall.remove()
    gc.collect()
    assert (mesh(), why(scene, camera, crate)) == (None, "drawn")
    assert len(scene._tree.occlusion.chooser._numbers) == 1


def test_extreme_objects_and_cameras_are_kept(scene, camera, crate):
    add_wall(scene, (0, 0, -9))
    endless = add_wall(scene, scale=1e200).add(sc.Model(sc.sphere(), scale=1e200))
    for scene.culling in (sc.Culling(), sc.Culling(occlusion="gpu")):
        for eye in [
            camera,
            sc.Camera3D(position=(1e30, 0, 0)),
            sc.Camera3D(ortho_height=1e-30, near=-1e300, far=1e300),
        ]:
            assert [scene.cull(eye).why(endless) for _ in range(3)] == ["drawn"] * 3
