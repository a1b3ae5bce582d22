"""Occlusion through the renderer: the picture stays the same."""

import numpy as np
import pytest
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.occlusion.maze import BOX, Maze, add_wall, merged

import sightcull as sc

RED = sc.Material(color=(1, 0, 0), unlit=True)


@pytest.fixture
def checked(renderer):  # noqa: F811
    def checked(scene, camera, size=(161, 89), rest=0):
        """The frame and its picture, which must be that with culling off after `rest` frames."""
        for _ in range(rest + 1):
            frame = scene.cull(camera, size=size)
            picture = renderer.render(frame)
        expected = renderer.render(scene.cull(camera, size=size, culling=sc.Culling.OFF, passive=True))
        assert np.array_equal(picture, expected)
        return frame, picture

    return checked


def reds(picture):
    return int((picture[..., :3] == (255, 0, 0)).all(axis=2).sum())


def add_red(scene, position, scale=1.0):
    return scene.add(sc.Model(BOX, RED, position=position, scale=scale))


def add_lamps(maze):
    for place in maze.places(12):
        maze.top.add(
            sc.PointLight(position=place, range=6, intensity=5, shadows=place[1] > 1, shadow_size=128)
        )


@pytest.mark.parametrize(("one_mesh", "origin"), [(False, 0), (True, 0), (True, 1e7)])
def test_a_tour_with_jumps_doors_and_movers_never_differs(checked, one_mesh, origin):
    maze, occluded, drawn = Maze(3, one_mesh=one_mesh, origin=origin), 0, 0
    add_lamps(maze)
    for step in range(16):
        (maze.walk if step % 4 else maze.jump)()
        if step == 12:
            maze.camera.far, maze.camera.ortho_height = 100, 4
        maze.things[:30].positions = maze.places(30)
        for door in maze.doors[::3]:
            door.position += (0, 0.2, 0)
        stats = checked(maze.scene, maze.camera)[0].stats
        occluded, drawn = occluded + stats.culled_occlusion, drawn + stats.drawn
    assert occluded > 2 * drawn


@pytest.mark.parametrize("one_mesh", [False, True])
def test_with_queries_the_picture_is_right_after_a_jump_and_once_the_camera_rests(checked, one_mesh):
    maze, occluded = Maze(4, one_mesh=one_mesh), 0
    maze.scene.culling = sc.Culling(occlusion="gpu")
    add_lamps(maze)
    for _ in range(3):
        maze.jump()
        checked(maze.scene, maze.camera)
        for _ in range(3):
            maze.walk()
            occluded += checked(maze.scene, maze.camera, rest=2)[0].stats.culled_occlusion
    assert occluded > 1000


@pytest.mark.parametrize("occlusion", ["cpu", "gpu"])
class TestCases:
    @pytest.fixture(autouse=True)
    def hidden(self, scene, occlusion):
        """Things behind the lower left of each wall, so that there are cells and the stage does not rest."""
        scene.culling = sc.Culling(occlusion=occlusion)
        places = np.random.default_rng(0).uniform((-6, -6, -30), (-2, -2, -3), (600, 3))
        scene.add_many(sc.Model(BOX, scale=0.1), positions=places)

    @pytest.fixture
    def shows_red(self, checked, scene, camera):
        def shows_red(size=(161, 89)):
            frame, picture = checked(scene, camera, size, rest=3)
            assert frame.stats.culled_occlusion > 100
            return reds(picture)

        return shows_red

    def test_an_object_that_floats_outside_the_map_is_drawn(self, scene, shows_red):
        add_wall(scene, (-10, -10, 0), (20, 20, 0.2))
        assert not shows_red()
        add_red(scene, (30, 20, -60), 3)
        assert shows_red()

    def test_a_face_that_overhangs_its_hidden_cell_is_drawn(self, scene, shows_red):
        add_wall(scene, (-10, -10, 0), (20, 20, 0.2))
        add_red(scene, (-4, -4, -20), (10, 0.5, 0.5))
        assert shows_red()

    def test_the_near_plane_may_cut_a_cell(self, scene, camera, shows_red):
        add_wall(scene)
        camera.near = 2
        add_red(scene, (0, 0, 7.6), 0.5)
        add_wall(scene, (0, 0, 9))  # it is clipped away, and so hides nothing
        assert shows_red()

    def test_a_wall_on_its_own_cell_never_hides_itself(self, scene, shows_red):
        add_wall(scene, scale=(40, 40, 0), material=RED)
        assert shows_red() == 161 * 89

    def test_an_object_shows_through_a_slit_two_pixels_wide(self, scene, shows_red):
        pixel = 20 * np.tan(0.5) / 359
        for side in (-1, 1):
            add_wall(scene, (side * (10 + pixel), 0, 0), (20, 40, 0))
        add_red(scene, (0, 0, -9))
        assert shows_red((641, 359))

    @pytest.mark.parametrize("size", [(161, 89), (641, 359)])
    def test_a_block_shows_through_an_opening_at_the_edge_of_the_screen(self, scene, shows_red, size):
        edge = 10 * np.tan(0.5) * size[0] / size[1]
        add_wall(scene, (edge * (1 - 2 / size[0]) - 20, 0, 0), (40, 40, 0))
        add_red(scene, (2 * edge, 0, -10))
        assert shows_red(size)

    def test_a_far_object_smaller_than_a_pixel_blinks_only_as_it_would(self, scene, camera, checked):
        add_wall(scene, (-10, -10, 0), (20, 20, 0.2))
        speck, seen = add_red(scene, (5, 5, -80), 0.7), set()
        for _ in range(6):
            speck.position += (0.25, 0.2, 0)
            seen.add(reds(checked(scene, camera, rest=2)[1]))
        assert seen == {0, 1}


@pytest.mark.parametrize("occlusion", ["cpu", "gpu"])
def test_touching_floor_tiles_in_an_orthographic_view_never_vanish(scene, checked, occlusion):
    scene.culling = sc.Culling(occlusion=occlusion)
    places = [(x, 0, z) for x in range(-4, 5) for z in range(-4, 5)]
    tiles = scene.add_many(sc.Model(merged([(0, 0, 0)], [(1, 0, 1)]), RED, occluder=True), positions=places)
    scene.add_many(sc.Model(BOX, scale=0.2), positions=np.subtract(places, (0.3, 2, 0.3)))
    camera = sc.Camera3D(ortho_height=14)
    for camera.position in [(0, 9, 0), (7, 9, 4)]:
        camera.look_at((0, 0, 0))
        frame, _ = checked(scene, camera, rest=2)
        assert all(frame.why(tile) == "drawn" for tile in tiles)


def test_an_occluded_object_still_casts_its_shadow(scene, checked):
    add_wall(scene, (0, -0.1, 0), (40, 0.2, 40))
    add_wall(scene, (0, 1, 0), (40, 2, 0.2), casts_shadow=False)
    box = scene.add(sc.Model(BOX, position=(0, 0.5, -2)))
    scene.add(sc.PointLight(position=(0, 1.5, -6), intensity=300, shadows=True))
    camera = sc.Camera3D(position=(0, 1.5, 6))
    frame, shaded = checked(scene, camera)
    assert frame.why(box) == "occluded"
    box.casts_shadow = False
    assert (checked(scene, camera)[1] > shaded).any()


def test_a_flattened_wall_faces_the_same_way_for_the_cpu_and_the_gpu(scene, camera, checked):
    random, flat = np.random.default_rng(0), scene.add(sc.Node3D(scale=(1, 1, 0)))
    wall = flat.add(sc.Model(sc.Mesh([(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)], [0, 1, 2, 0, 2, 3])))
    scene.add(sc.Model(BOX, RED, position=(0, 0, -4)))
    occluded = 0
    for _ in range(30):
        flat.rotation, wall.rotation = random.normal(0, 0.1, (2, 4)) + np.array([0, 0, 0, 1])
        occluded += checked(scene, sc.Camera3D(position=camera.position), (32, 18))[0].stats.culled_occlusion
    assert 0 < occluded < 30


@pytest.mark.parametrize("side", [1e2, 1e4, 1e5])
def test_a_vast_ground_hides_no_more_than_the_gpus_clipping_leaves_it(scene, checked, side):
    scene.add(sc.Model(sc.plane(), scale=side))
    places = [(x, -1, z) for x in range(-20, 20) for z in range(-20, 20)]
    scene.add_many(sc.Model(sc.plane(), RED, occluder=False), positions=places)
    camera = sc.Camera3D(near=0.01, position=(-0.41, 10, -10.83))
    camera.look_at((0, 0, 0))
    assert checked(scene, camera, (96, 54))[0].stats.culled_occlusion > 0 or side > 1e2


def test_a_vast_ground_may_miss_the_pictures_outer_pixels(scene, checked):
    scene.add(sc.Model(sc.plane(), scale=1e5))
    scene.add(sc.Model(sc.plane(), RED, position=(0, -1, 0), scale=6))
    for x, z in np.random.default_rng(0).normal(0, 0.1, (40, 2)):
        camera = sc.Camera3D(position=(x, 0.3, z))
        camera.look_at((0, 0, 0))
        checked(scene, camera, (192, 108))
