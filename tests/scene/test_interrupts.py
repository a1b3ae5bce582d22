"""A Ctrl-C at any point of a cull, a picture or a change of the tree leaves everything fit for the next."""

import signal
import sys
import threading

import numpy as np
import pytest
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.lighting.tours import Tour

import sightcull as sc
from sightcull import _interrupts

pytestmark = pytest.mark.usefixtures("usual_ctrl_c")
SIZE = (32, 18)


def cut_short(action, calls):
    """Whether a Ctrl-C came after so many calls. If so, it must come out."""

    def profile(frame, event, _):
        nonlocal calls
        if event in ("call", "c_return") and frame.f_back and (calls := calls - 1) == 0:  # in no kernel
            signal.getsignal(signal.SIGINT)(signal.SIGINT, frame)

    try:
        sys.setprofile(profile)
        try:
            action()
        finally:
            sys.setprofile(None)
    except KeyboardInterrupt:
        return True
    assert calls > 0, "the interrupt was swallowed"
    return False


@pytest.mark.parametrize("stage", ["cull", "render"])
def test_the_next_picture_is_right(renderer, stage):  # noqa: F811
    tour, random, interrupts = Tour(15), np.random.default_rng(0), 0
    scene, (camera,) = tour.scene, tour.cameras
    with sc.Renderer(shadow_cache=False) as plain:
        for step in range(10):
            tour.advance()
            tour.leaves.alpha_cutoff = random.uniform(0.3, 0.7)
            if stage == "cull":
                interrupts += cut_short(lambda: scene.cull(camera, size=SIZE), random.integers(100, 700))
            else:
                frame = scene.cull(camera, size=SIZE)
                interrupts += cut_short(lambda: renderer.render(frame), random.integers(100, 3000))  # noqa: B023
            picture = renderer.render(scene.cull(camera, size=SIZE))
            unculled = scene.cull(camera, size=SIZE, culling=sc.Culling.OFF, passive=True)
            assert np.array_equal(picture, plain.render(unculled)), step
    assert interrupts > 5 and signal.getsignal(signal.SIGINT) is signal.default_int_handler


def lamp_post():
    return sc.Model(sc.box(), name="post", children=[sc.PointLight(shadows=True, shadow_size=128)])


CHANGES = {
    "add": lambda scene, post, new: scene.add(new),
    "add_many": lambda scene, post, new: scene.add_many(new, positions=[(0, 0, 0), (0, 0, 0)]),
    "detach": lambda scene, post, new: post.detach(),
    "remove": lambda scene, post, new: post.remove(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_of_the_tree_is_made_whole_or_not_at_all(change):
    counts = set()
    for calls in range(1, 2000, 7):
        with sc.Scene(threads=1) as scene:
            post, new, camera = scene.add(lamp_post()), lamp_post(), sc.Camera3D(position=(0, 0, 5))
            was_cut = cut_short(lambda: CHANGES[change](scene, post, new), calls)  # noqa: B023
            scene.validate()
            stats, posts = scene.cull(camera).stats, scene.root.find_all(sc.Model)
            assert stats.drawn == stats.lights == len(posts) == stats.nodes / 2
            counts.add(len(posts))
        if not was_cut:
            break
    assert not was_cut and counts == {1, {"add": 2, "add_many": 3}.get(change, 0)}


def test_a_programs_own_handler_is_left_alone():
    def own(*_):
        raise AssertionError

    look = _interrupts.shielded(lambda: signal.getsignal(signal.SIGINT))
    assert look() is not signal.default_int_handler
    signal.signal(signal.SIGINT, own)
    assert look() is own


def test_a_thread_that_python_takes_for_the_main_one_can_cull(scene, monkeypatch):
    frames = []
    thread = threading.Thread(target=lambda: frames.append(scene.cull(sc.Camera3D())))
    monkeypatch.setattr(threading, "main_thread", lambda: thread)
    thread.start()
    thread.join()
    assert len(frames) == 1
