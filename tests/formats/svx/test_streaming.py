"""Documents in a running scene."""

import pytest
from formats.svx.loopback import Reply
from formats.svx.museum import SIZES

import sightcull as sc

SIZE = (640, 480)


def settle(scene, camera):
    assert scene.wait_for_detail(camera, size=SIZE, timeout=60)
    return scene.cull(camera, size=SIZE)


@pytest.fixture
def scene():
    with sc.Scene(memory_budget="1GB") as opened:
        yield opened


def test_the_sea_turtle_refines_as_the_camera_nears_and_survives_its_missing_level(scene, data):
    root = scene.load(data / "svx/sea_turtle/scene.svx.json")
    turtle, camera = root.find("sea_turtle"), root.find("Camera")
    start = camera.position
    camera.position = start * 10
    assert (settle(scene, camera).why(turtle), turtle.level) == ("drawn", 0)
    camera.position = start
    assert (settle(scene, camera).stats.triangles, turtle.level) == (150_000, 1)
    camera.position = start * 0.3
    with pytest.warns(sc.SightcullWarning, match="sea_turtle-150k-4096-high.glb.*no such file") as caught:
        frame = settle(scene, camera)
    assert (len(caught), turtle.level, frame.stats.pending_loads) == (1, 2, 0)
    assert turtle.material.texture.size == (2048, 2048)


def test_a_model_with_a_pose_and_another_unit_is_ranked_where_it_is_drawn(svx, scene):
    svx.scene["units"] = "cm"
    # Each node stands where the other's pose draws it.
    for name, node_z, pose_z in (("near", -200_000, 1000), ("far", 0, -1000)):
        levels = [svx.level(quality, name) for quality in SIZES]
        model = svx.model(*levels, units="m", translation=[0, 0, pose_z])
        svx.node(name, translation=[0, 0, node_z], model=model, scale=[2, 2, 2])
    svx.node("tiny", model=svx.model(*(svx.level(quality, "tiny") for quality in SIZES), units="mm"))
    root = scene.load(svx.save())
    near, far, tiny = map(root.find, ("near", "far", "tiny"))
    assert (near.world_position, far.world_position) == ((0, 0, 0), (0, 0, -2000))
    settle(scene, scene.add(sc.Camera3D(position=(0, 0, 5), far=5000)))
    assert (near.level, far.level, tiny.level) == (3, 0, 0)


def test_a_model_that_the_server_failed_at_first_arrives_later(svx, scene, server):
    svx.exhibit("Thumb", "High", boundingBox={"min": [-1, -1, 0], "max": [1, 1, 0]})
    svx.camera()
    server.routes["*.glb"], told = Reply.cut_short, set()
    with pytest.warns(sc.SightcullWarning, match="cut short.*tried again"):
        root = scene.load(server.url(svx.save().name), progress=lambda name, *_: told.add(name))
    assert root.find("a").level is None
    server.routes.clear()
    assert settle(scene, root.find("camera")).stats.triangles == 2
    assert root.find("a").level == 1
    assert server.url("a-High.glb") in told


def test_a_hidden_model_and_a_light_that_is_off_can_be_switched_on(svx, scene):
    svx.exhibit("Thumb", visible=False)
    svx.light("directional", "key")
    svx.light("ambient", "fill", enabled=False)
    root, camera = scene.load(svx.save()), scene.add(sc.Camera3D(position=(0, 0, 5)))
    stats = settle(scene, camera).stats
    assert (stats.drawn, stats.lights) == (0, 1)
    root.find("a").visible = root.find("fill").visible = True
    stats = settle(scene, camera).stats
    assert (stats.drawn, stats.lights) == (1, 5)
