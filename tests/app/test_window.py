import os
import shutil
import signal

import pytest
from app.screen import Program, virtual_display

import sightcull as sc

RED, BLUE, BOUNDS = (255, 0, 0), (0, 0, 255), (255, 225, 77)

# Ten pixels a metre, so that the box in the middle is 40 pixels wide and the other two are out of view.
THREE_BOXES = """
    import sightcull as sc

    scene = sc.Scene(background=(0, 0, 1))
    box = sc.Model(sc.box(4), sc.Material(color=(1, 0, 0), unlit=True))
    scene.add_many(box, positions=[(-50, 0, 0), (0, 0, 0), (50, 0, 0)])
    camera = sc.Camera3D(position=(0, 0, 10), ortho_height=16)
    sc.show(scene, camera, size=(240, 160), title="boxes", antialias=False)
    print([round(value, 2) for value in camera.position])
"""

ONE_AFTER_ANOTHER = """
    import asyncio
    import sightcull as sc

    class Fuse(sc.Node):
        steps = 0

        def process(self, dt):
            self.steps += 1
            if self.steps == 3:
                raise LookupError("burnt")

    def show(scene, title):
        try:
            sc.show(scene, size=(64, 48), title=title)
            print(title, "closed")
        except (LookupError, KeyboardInterrupt) as error:
            print(title, repr(error))

    async def in_a_notebook():
        show(sc.Scene(), "awaited")

    scene = sc.Scene()
    fuse = scene.add(Fuse())
    show(scene, "failing")
    print(fuse.steps)
    show(scene, "interrupted")
    asyncio.run(in_a_notebook())
    with sc.Renderer() as renderer:
        print(renderer.render(scene.cull(sc.Camera3D(), size=(4, 3))).shape)
"""


@pytest.fixture
def start():
    """Starts Python with these arguments on a display of its own."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Xvfb or xdotool is not installed")
    sc.Scene().close()  # so that the program finds its kernels compiled, and prints no progress line
    programs = []
    with virtual_display() as display:
        yield lambda *arguments: programs.append(Program(display, arguments)) or programs[-1]
        for program in programs:
            with program.process as process:
                process.kill()


def test_the_window_shows_the_scene_and_obeys_mouse_keys_and_resizing(start, backend):
    program = start("-c", THREE_BOXES)
    program.wait_for_title("boxes", "1 draws", "1 drawn", "2 culled")
    program.wait_for_patch(BLUE, lambda edges: edges == (0, 0, 240, 160))
    program.wait_for_patch(RED, lambda edges: edges == (100, 60, 140, 100))

    program.xdotool("mousemove 50 50 mousedown 2 mousemove 80 70 mouseup 2")
    program.wait_for_patch(RED, lambda edges: edges == (130, 80, 170, 120))
    program.xdotool("key 1")
    program.wait_for_title("3 drawn", "0 culled", "frustum off")
    program.xdotool("key 1 key f click --repeat 16 --delay 1 5 key b")
    program.wait_for_patch(BOUNDS, lambda edges: edges[2] - edges[0] < 8)
    program.wait_for_title("1 drawn", "frozen", "bounds")
    program.xdotool("key b key f")
    program.wait_for_title("3 drawn", "0 culled")

    program.xdotool("key r")
    program.on_window("windowsize 320 240")
    program.wait_for_patch(BLUE, lambda edges: edges == (0, 0, 320, 240))
    program.wait_for_patch(RED, lambda edges: edges == (130, 90, 190, 150))
    program.xdotool("mousemove 60 60 mousedown 2 mousemove 90 60 mouseup 2 key Escape")
    assert program.outcome() == (0, "[-2.0, 0.0, 10.0]\n", "")


def test_show_passes_on_errors_and_ctrl_c_and_can_be_called_again(start, backend):
    program = start("-c", ONE_AFTER_ANOTHER)
    program.wait_for_title("interrupted")
    program.process.send_signal(signal.SIGINT)
    program.wait_for_title("awaited", "0 drawn")
    program.xdotool("mousemove 10 10 key Escape")
    told = ["failing LookupError('burnt')", "3", "interrupted KeyboardInterrupt()", "awaited closed"]
    assert program.outcome() == (0, "\n".join([*told, "(3, 4, 4)", ""]), "")


def test_ctrl_c_ends_the_view_command_quietly(start, grid):
    program = start("-m", "sightcull", "view", grid(), "--size", "200x120")
    program.wait_for_title("grid.glb", "64 drawn", "0 culled")
    program.process.send_signal(signal.SIGINT)
    assert program.outcome() == (130, "", "")
