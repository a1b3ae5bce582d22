import os
import shutil
import signal

import pytest
from app.maps import layer, load_kernels, save_map
from app.screen import Program, virtual_display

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

# The camera rides on a player, who steps 30 pixels to the right once the user has turned the camera.
THREE_SPRITES = """
    import sightcull as sc

    class Player(sc.Node2D):
        def process(self, dt):
            if camera.rotation:
                self.position, camera.rotation = (30, 0), 0

    scene = sc.Scene(background=(0, 0, 1))
    scene.add_many(sc.Sprite(size=40, color=(1, 0, 0)), positions=[(-500, 0), (0, 0), (500, 0)])
    camera = scene.add(Player()).add(sc.Camera2D())
    sc.show(scene, size=(240, 160), title="sprites")
    print([round(value, 2) for value in camera.world_position])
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

# The display is made to look twice as dense as it is. The box is red while anything is held.
A_GAME = """
    import rendercanvas.glfw
    import sightcull as sc

    rendercanvas.glfw.get_window_content_scale = lambda window: (2, 2)

    class Player(sc.Sprite):
        pressed, released, wheel = [], [], 0

        def process(self, dt):
            now = scene.input
            self.pressed += [*now.keys_pressed, *now.buttons_pressed]
            self.released += [*now.keys_released, *now.buttons_released]
            self.wheel += now.wheel
            self.position = now.mouse - (120, 80)
            self.color = (1, 0, 0) if now.keys or now.buttons else (0, 0, 1)
            if "q" in now.keys:
                raise self.failure

    scene = sc.Scene()
    player, camera = scene.add(Player(size=20, process_group=sc.ProcessGroup())), sc.Camera2D()
    player.failure = StopIteration("over")
    try:
        sc.show(scene, camera, size=(120, 80), controls=False)
    except StopIteration as error:
        print(error is player.failure, player.wheel, tuple(camera.position), camera.zoom, [*scene.input.keys])
    print(*sorted(player.pressed), "|", *sorted(set(player.pressed) - set(player.released)))
"""


@pytest.fixture
def start():
    """Starts Python with these arguments on a display of its own."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Xvfb or xdotool is not installed")
    load_kernels()  # so that the program finds its kernels compiled, and prints no progress line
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
    program.xdotool("mousemove 177 82 click 1")
    program.wait_for_title("Model: outside (right of the view)")
    program.xdotool("key n key b key f")
    program.wait_for_title("3 drawn", "0 culled")

    program.xdotool("key r")
    program.on_window("windowsize 1 1")
    program.wait_for_patch(RED, lambda edges: edges == (0, 0, 1, 1))
    program.on_window("windowsize 4000 16")
    program.wait_for_patch(BLUE, lambda edges: edges == (0, 0, 400, 16))
    program.on_window("windowsize 32767 16")
    program.wait_for(lambda: program.on_window("getwindowname"), lambda title: "paused" in title)
    program.on_window("windowunmap --sync windowsize 320 240 windowmap --sync")
    program.wait_for_patch(BLUE, lambda edges: edges == (0, 0, 320, 240))
    program.wait_for_patch(RED, lambda edges: edges == (130, 90, 190, 150))
    program.xdotool("mousemove 60 60 mousedown 2 mousemove 90 60 mouseup 2 key Escape")
    assert program.outcome() == (0, "[-2.0, 0.0, 10.0]\n", "")


def test_the_window_pans_zooms_and_freezes_a_2d_scene_and_follows_its_camera(start, backend):
    program = start("-c", THREE_SPRITES)
    program.wait_for_title("sprites", "1 drawn", "2 culled")
    program.wait_for_patch(RED, lambda edges: edges == (100, 60, 140, 100))

    program.xdotool("mousemove 50 50 mousedown 1 mousemove 80 70 mouseup 1")
    program.wait_for_patch(RED, lambda edges: edges == (130, 80, 170, 120))
    program.xdotool("mousemove 130 80 click --repeat 2 --delay 1 4")
    program.wait_for_patch(RED, lambda edges: edges == (130, 80, 183, 133))
    program.xdotool("key r mousedown 3 mousemove 140 80 mouseup 3")
    program.wait_for_patch(RED, lambda edges: edges == (70, 60, 110, 100))
    program.xdotool("key f mousemove 120 80 click --repeat 16 --delay 1 5 key b")
    program.wait_for_patch(BOUNDS, lambda edges: edges[2] - edges[0] < 6)
    program.wait_for_title("1 drawn", "frozen", "bounds")
    program.xdotool("key b key f")
    program.wait_for_title("3 drawn", "0 culled")

    program.xdotool("key r")
    program.on_window("windowsize 320 240")
    program.wait_for_patch(RED, lambda edges: edges == (110, 100, 150, 140))
    program.xdotool("keydown a")
    program.wait_for_title("0 drawn")
    program.xdotool("keyup a key r key Escape")
    assert program.outcome() == (0, "[30.0, 0.0]\n", "")


def test_a_game_gets_keys_mouse_and_wheel_and_none_stick_when_the_focus_is_lost(start):
    program = start("-c", A_GAME)
    program.wait_for_title("sightcull")
    program.on_window("windowfocus --sync")
    program.xdotool("mousemove 50 60 click 1 click --repeat 3 --delay 1 4 click 5 mousemove 70 90")
    program.wait_for_patch(BLUE, lambda edges: edges == (60, 80, 80, 100))
    program.xdotool("key space Left Escape KP_Add KP_Enter keydown w mousedown 3")
    program.wait_for_patch(RED, lambda edges: edges == (60, 80, 80, 100))
    program.xdotool("windowfocus 0")
    program.wait_for_patch(BLUE, lambda edges: edges == (60, 80, 80, 100))
    program.xdotool("keyup w mouseup 3")
    program.on_window("windowfocus --sync")
    program.xdotool("keydown q")
    told = "True 2.0 (0.0, 0.0) 1.0 []\nescape kp_add kp_enter left left q right space w | q\n"
    assert program.outcome() == (0, told, "")


def test_the_view_command_frames_a_map_on_its_background(start, tmp_path):
    path = save_map(tmp_path, layer([[1, 1], [1, 1]]), size=(2, 2), backgroundcolor="#0000ff")
    program = start("-m", "sightcull", "view", path, "--size", "200x120")
    program.wait_for_title("map.tmx", "1 drawn")
    program.wait_for_patch(RED, lambda edges: edges == (40, 0, 160, 120))
    program.wait_for_patch(BLUE, lambda edges: edges == (0, 0, 200, 120))
    program.xdotool("mousemove 10 10 key Escape")
    assert program.outcome() == (0, "", "")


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
