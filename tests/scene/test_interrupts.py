"""A Ctrl-C at any point of a cull, a picture or a change of the tree leaves everything fit for the next."""

import gc
import signal
import sys
import threading
from functools import partial

import numpy as np
import pytest
from render.conftest import renderer  # noqa: F401  # a fixture, found by name
from scene.lighting.tours import Tour

import sightcull as sc
from sightcull import _interrupts

pytestmark = pytest.mark.usefixtures("usual_ctrl_c")
SIZE = (32, 18)


def cut_short(action, calls):
    """What became of a Ctrl-C after so many calls: "waited", "at once", or None if there were fewer."""

    def profile(frame, event, _):
        nonlocal calls
        if event in ("call", "c_return") and frame.f_back and (calls := calls - 1) == 0:  # in no kernel
            signal.getsignal(signal.SIGINT)(signal.SIGINT, frame)

    try:
        gc.disable()  # or the finalisers of other tests' garbage are counted
        sys.setprofile(profile)
        try:
            action()
        finally:
            sys.setprofile(None)
            gc.enable()
    except KeyboardInterrupt:
        return "waited" if calls < 0 else "at once"
    assert calls > 0, "the interrupt was swallowed"
    return None


@pytest.mark.parametrize("stage", ["cull", "render"])
def test_the_next_picture_is_right(renderer, stage):  # noqa: F811
    tour, random, interrupts = Tour(15), np.random.default_rng(0), []
    scene, (camera,) = tour.scene, tour.cameras
    with sc.Renderer(shadow_cache=False) as plain:
        for step in range(10):
            tour.advance()
            tour.leaves.alpha_cutoff = random.uniform(0.3, 0.7)
            if stage == "cull":
                action = partial(scene.cull, camera, size=SIZE)
            else:
                action = partial(renderer.render, scene.cull(camera, size=SIZE))
            interrupts.append(cut_short(action, random.integers(100, 700 if stage == "cull" else 3000)))
            picture = renderer.render(scene.cull(camera, size=SIZE))
            unculled = scene.cull(camera, size=SIZE, culling=sc.Culling.OFF, passive=True)
            assert np.array_equal(picture, plain.render(unculled)), step
    assert interrupts.count("waited") > 5 and "at once" not in interrupts
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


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
    counts, fates = set(), []
    for calls in range(1, 2000, 7):
        with sc.Scene(threads=1) as scene:
            post, new, camera = scene.add(lamp_post()), lamp_post(), sc.Camera3D(position=(0, 0, 5))
            fates.append(cut_short(partial(CHANGES[change], scene, post, new), calls))
            scene.validate()
            stats, posts = scene.cull(camera).stats, scene.root.find_all(sc.Model)
            assert stats.drawn == stats.lights == len(posts) == stats.nodes / 2
            counts.add(len(posts))
        if fates[-1] is None:
            break
    assert fates[-1] is None and fates.count("waited") > 3
    assert counts == {1, {"add": 2, "add_many": 3}.get(change, 0)}


def test_a_programs_own_handler_is_left_alone():
    def own(*_):
        raise AssertionError

    look = _interrupts.shielded(lambda: signal.getsignal(signal.SIGINT))
    assert look() is not signal.default_int_handler
    signal.signal(signal.SIGINT, own)
    assert look() is own


def test_a_hook_may_keep_the_handler_and_put_it_back_later(scene):
    class Keeper(sc.Node):
        def enter_tree(self):
            self.handler = signal.signal(signal.SIGINT, signal.SIG_IGN)

        def exit_tree(self):
            signal.signal(signal.SIGINT, self.handler)

    scene.add(Keeper()).remove()
    assert cut_short(partial(scene.cull, sc.Camera3D()), 60) == "waited"
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_reading_a_file_in_a_hook_is_left_at_once(scene, tmp_path):
    class Loader(sc.Node):
        def ready(self):
            self.fate = cut_short(partial(scene.load, path), 100)

    (path := tmp_path / "empty.gltf").write_text('{"asset": {"version": "2.0"}}')
    scene.load(path)  # for its imports
    assert scene.add(Loader()).fate == "at once"


def test_a_thread_that_python_takes_for_the_main_one_can_cull(scene, monkeypatch):
    frames = []
    thread = threading.Thread(target=lambda: frames.append(scene.cull(sc.Camera3D())))
    monkeypatch.setattr(threading, "main_thread", lambda: thread)
    thread.start()
    thread.join()
    assert len(frames) == 1
