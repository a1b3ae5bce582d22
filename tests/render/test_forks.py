import os
import textwrap

import pytest
from render.processes import run

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the system cannot fork")

PRELUDE = """
import gc, os, signal, sys, threading, warnings
from render.lists import RED, frame, group
from sightcull import GpuError, Material, Renderer, Texture

warnings.filterwarnings("ignore", ".*multi-threaded.*", DeprecationWarning)

def in_child(work):
    if os.fork() == 0:
        signal.alarm(30)
        work()
        sys.stdout.flush()
        os._exit(0)
    assert os.wait()[1] == 0

def red():
    return frame(group(Material(unlit=True, texture=Texture([[RED]]))))
"""


def run_forking(program):
    return run(PRELUDE + textwrap.dedent(program)).splitlines()


def test_a_child_forked_after_the_device_opened_is_told_to_use_spawn(backend):
    lines = run_forking("""
        from sightcull.render.lock import using_gpu
        renderer = Renderer()
        renderer.render(red())

        def child():
            for attempt in (Renderer, lambda: renderer.render(red()), lambda: renderer.present(red())):
                try:
                    attempt()
                except GpuError as error:
                    print(error)

        def occupy():
            with using_gpu():
                busy.set()
                done.wait()

        busy, done = threading.Event(), threading.Event()
        threading.Thread(target=occupy, daemon=True).start()
        busy.wait()
        in_child(child)
        done.set()
        print(renderer.render(red())[0, 0].tolist())
    """)
    assert ['"spawn"' in line for line in lines[:-1]] == [True] * 3
    assert lines[-1] == "[255, 0, 0, 255]"


def test_a_child_drops_what_it_inherited_without_calling_the_driver(backend):
    lines = run_forking("""
        from wgpu.backends.wgpu_native import _helpers
        renderers, frames = [Renderer(), Renderer()], [red()]
        renderers[0].render(frames[0])
        renderers[1].render(frames[0])

        def child():
            calls = []
            sys.setprofile(lambda at, *_: at.f_code.co_filename == _helpers.__file__ and calls.append(1))
            frames.clear()
            renderers[0].close()
            renderers.clear()
            gc.collect()
            print(len(calls))

        in_child(child)
        child()
    """)
    assert lines[0] == "0" and int(lines[1]) > 0


def test_a_child_forked_before_the_device_opened_draws(backend):
    lines = run_forking("""
        import sightcull.render.driver

        def draw():
            print(Renderer().render(red())[0, 0].tolist())

        in_child(draw)
        draw()
    """)
    assert lines == ["[255, 0, 0, 255]"] * 2
