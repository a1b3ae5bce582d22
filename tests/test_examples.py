"""Each example is played, and shows what it would show unculled. Another library's gets its own process."""

import inspect
import math
import os
import runpy
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from app.screen import virtual_display
from render.processes import run

import sightcull as sc
import sightcull.adapters.pygame  # fills the kernel cache, so that no program prints progress

EXAMPLES = Path(__file__).parent.parent / "examples"
SHOW, SIZE = sc.show, (160, 90)
HEADLESS = {
    "PYTHONPATH": str(EXAMPLES),
    "PYTHONDONTWRITEBYTECODE": "1",
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "PYGLET_HEADLESS": "1",
    "ARCADE_HEADLESS": "1",
}


@pytest.fixture(autouse=True)
def kernels():
    with sc.Scene() as scene:
        scene.add(sc.Sprite())
        scene.cull(sc.Camera2D())
    sc.Index2D()


@cache
def has_egl():
    command = [sys.executable, "-c", "import pyglet; pyglet.window.Window(8, 8)"]
    return subprocess.run(command, env=os.environ | HEADLESS, capture_output=True).returncode == 0


@pytest.fixture
def egl():
    if not os.environ.get("CI") and not has_egl():
        pytest.skip("no OpenGL over EGL")


def test_the_pygame_game_is_played():
    program = """
        import pygame, sightcull as sc
        from pygame_game import Game, draw

        game, (screen, unculled) = Game(trees=3000), (pygame.Surface((320, 180)) for _ in range(2))
        pictures = set()
        for step in range(20):
            game.camera.zoom, score = 0.5 + step / 8, game.score
            frame = game.play(screen, (1, 0.5), 0.1)
            assert 1 < frame.stats.drawn < 300
            if game.score == score:  # or a coin has gone since
                draw(game.scene.cull(game.camera, size=(320, 180), culling=sc.Culling.OFF), unculled)
                assert screen.get_buffer().raw == unculled.get_buffer().raw
                pictures.add(screen.get_buffer().raw)
        assert len(pictures) > 15

        score, game.player.position = game.score, game.scene.root.find("coin").position
        for _ in range(2):
            game.play(screen, (0, 0), 0)
        print(game.score - score)
    """
    assert run(program, **HEADLESS) == "1"


def test_the_pygame_game_runs_until_it_is_closed():
    program = """
        import pygame, runpy

        events = [pygame.Event(pygame.QUIT), pygame.Event(pygame.MOUSEWHEEL, y=1)]
        pygame.display.flip = lambda: pygame.event.post(events.pop())
        runpy.run_module("pygame_game", run_name="__main__")
        print(events)
    """
    assert run(program, **HEADLESS) == "[]"


def test_pyglet_shows_the_same_from_fewer_sprites(egl):
    program = """
        import pyglet
        from pyglet_culling import Forest

        def picture():
            return bytes(pyglet.image.get_buffer_manager().get_color_buffer().get_image_data().get_bytes())

        culled, pictures = Forest(side=30, size=(320, 180)), set()
        for drag in [(0, 0), (-7, 3), (-31, -45), (300, 0), (-600, -500), (1, 1), (250, 333), (13, -2)]:
            culled.on_mouse_drag(0, 0, *drag, 0, 0)
            culled.fly(0.3)
            culled.on_draw()
            seen = picture()
            assert 0 < sum(sprite.batch is culled.shown for sprite in culled.sprites) < 100

            batches = [sprite.batch for sprite in culled.sprites]
            for sprite in culled.sprites:
                sprite.batch = culled.shown
            culled.clear()
            culled.shown.draw()
            assert picture() == seen
            for sprite, batch in zip(culled.sprites, batches):
                sprite.batch = batch
            pictures.add(seen)
        print(len(pictures))
    """
    assert run(program, **HEADLESS) == "8"


def test_arcade_shows_the_same_from_fewer_sprites(egl):
    program = """
        import arcade
        from arcade_culling import Meadow

        meadow, everything, pictures = Meadow(count=4000, size=(320, 180)), arcade.SpriteList(), set()
        everything.extend(meadow.sprites)
        arriving = meadow.movers[0]
        for step, drag in enumerate([(0, 0), (-7, 3), (-31, -45), (300, 0), (-600, -500), (1, 1), (250, 33)]):
            meadow.on_mouse_drag(0, 0, *drag, 0, 0)
            meadow.on_mouse_scroll(0, 0, 0, (3, -4)[step % 2])
            arriving.position = meadow.camera.position if step % 3 else (0, 0)
            meadow.on_update(0.1)
            meadow.on_draw()
            seen = arcade.get_image().tobytes()
            assert 0 < len(meadow.shown) < 400 and (arriving in meadow.shown) == bool(step % 3)

            meadow.clear()
            everything.draw()
            assert arcade.get_image().tobytes() == seen
            pictures.add(seen)
        print(len(pictures))
    """
    assert run(program, **HEADLESS) == "7"


@pytest.mark.parametrize("library", ["pyglet", "arcade"])
def test_a_window_runs_until_it_is_closed(library):
    if not os.environ.get("CI") and not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    program = f"""
        import runpy, {library}, pyglet

        def flip(window, frames=[]):
            frames.append(window)
            if len(frames) == 3:
                print(len(window.in_view) > 100)
                pyglet.clock.schedule_once(lambda dt: window.close() or pyglet.app.exit(), 0)

        pyglet.window.Window.flip = flip
        runpy.run_module("{library}_culling", run_name="__main__")
    """
    with virtual_display() as display:
        windowed = HEADLESS | {"DISPLAY": display, "PYGLET_HEADLESS": None, "ARCADE_HEADLESS": None}
        assert run(program, **windowed) == "True"


def test_the_lantern_throws_shadows_that_move():
    with sc.Scene() as scene:  # compiles the kernels of lights
        scene.add(sc.PointLight())
        scene.cull(sc.Camera3D())
    program = """
        import runpy, sightcull as sc

        def show(scene, camera, title):
            def picture(**options):
                return renderer.render(scene.cull(camera, size=(160, 90), **options)).astype(int)

            renderer, pictures = sc.Renderer(), set()
            for _ in range(3):
                scene.step(0.5)
                seen = picture()
                assert (seen == picture(culling=sc.Culling.OFF, passive=True)).all()
                pictures.add(seen.tobytes())
            for name in ("sun", "lantern"):
                scene.root.find(name).shadows = False
                shaded, seen = seen, picture()
                assert ((seen - shaded).max(axis=2) > 15).sum() > 100, name
            print(len(pictures))

        sc.show = show
        runpy.run_module("shadows", run_name="__main__")
    """
    assert run(program, **HEADLESS) == "3"


class Player:
    """Stands in for the window, and for whoever is at it."""

    def __init__(self, scene, camera, **options):
        inspect.signature(SHOW).bind(scene, camera, **options)
        assert options["controls"] is False  # or the viewer would move the camera too
        self.scene, self.camera = scene, camera

    def hold(self, *keys, seconds=0.1):
        self.scene.input = sc.Input(keys=keys)
        for _ in range(round(seconds / 0.1)):
            self.scene.step(0.1)
        self.scene.input = sc.Input()

    def look(self):
        return self.scene.cull(self.camera, size=SIZE)

    def picture(self):
        with sc.Renderer() as renderer:
            seen = renderer.render(self.look())
            unculled = self.scene.cull(self.camera, size=SIZE, culling=sc.Culling.OFF, passive=True)
            assert (seen == renderer.render(unculled)).all()
        return seen

    @property
    def text(self):
        return self.scene.root.find_all(sc.Label)[0].text


def played(monkeypatch, start, play):
    """`start` runs an example, which Esc must end once `play` has had its turn."""

    def show(scene, camera, **options):
        with scene:
            play(player := Player(scene, camera, **options))
            player.hold("escape")

    monkeypatch.setattr(sc, "show", show)
    with pytest.raises(SystemExit), warnings.catch_warnings(action="error", category=sc.SightcullWarning):
        start()


def as_a_program(monkeypatch, name):
    monkeypatch.setattr(sys, "argv", [name])
    return lambda: runpy.run_path(EXAMPLES / name, run_name="__main__")


def test_the_tiled_game_has_walls_coins_a_score_and_a_camera_that_follows(monkeypatch):
    def play(player):
        hero = player.scene.root.find("player")
        player.hold()
        assert (hero.position, player.text) == ((72, 152), "Score: 0")
        player.hold("right", seconds=1.5)  # over a coin, and into a wall at x = 160
        assert (hero.position.x, player.text) == (pytest.approx(155, abs=1.4), "Score: 1")
        player.hold("d", "s", seconds=1)  # along that wall, into a corner
        assert hero.position == pytest.approx((155, 185), abs=1.4)
        assert player.look().pick((SIZE[0] / 2, SIZE[1] / 2)).node is hero
        assert len(np.unique(player.picture().reshape(-1, 4), axis=0)) > 10

        for coin in player.scene.root.find("things").children:
            if coin.class_name == "Coin":
                hero.position = coin.position
                player.hold()
        assert player.text == "All 10 coins!"

    played(monkeypatch, as_a_program(monkeypatch, "tiled_game.py"), play)


def test_the_walk_is_stopped_by_a_door_opens_it_and_climbs_the_stairs(monkeypatch):
    def play(player):
        player.hold("w", seconds=1.7)
        assert player.camera.world_position == pytest.approx((0, 1.65, -4.67), abs=0.01)
        far_lamp = player.scene.root.find_all(sc.PointLight)[-1]
        assert player.look().why(far_lamp) == "occluded"
        player.hold("e", seconds=0.6)
        player.hold("w", seconds=2.7)
        x, y, z = player.camera.world_position
        assert abs(x) < 0.1 and y == pytest.approx(2.65) and z < -12
        assert player.look().why(far_lamp) == "drawn"

        for mouse in (0, 0), (math.pi / 0.004, 0):  # half a turn
            player.scene.input = sc.Input(mouse=mouse)
            player.scene.step(0)
        assert player.camera.world_matrix[2, 2] == pytest.approx(-1)
        red, _, blue, _ = player.picture().mean(axis=(0, 1))
        assert red > blue > 40  # the warm lamps of the first rooms

    played(monkeypatch, as_a_program(monkeypatch, "building_walk.py"), play)


def test_the_gallery_refines_what_is_near_within_its_budget(monkeypatch):
    if not os.environ.get("CI"):
        pytest.importorskip("meshoptimizer")

    def play(player):
        def levels():
            assert player.scene.wait_for_detail(player.camera, size=(1280, 720))
            stats = player.scene.cull(player.camera).stats
            assert stats.resident_bytes <= stats.memory_budget
            return [scan.level for scan in scans]

        scans = [model for model in player.scene.root.find_all(sc.Model) if model.levels]
        for scan in scans:
            low, high = scan.measure_bounds()
            assert (low[1], max(high - low)) == pytest.approx((0, 1), abs=1e-5)
        coarsest = player.scene.cull(player.camera, passive=True).stats.resident_bytes
        finest = len(scans[0].levels) - 1
        player.scene.memory_budget = coarsest + scans[0].levels[-1].cost * 11 // 10  # room for one

        player.hold("up", seconds=1.5)
        first, second = levels()
        assert first == finest > second
        player.hold("space", "left", seconds=1.5)  # round to where the first is behind the camera
        first, second = levels()
        assert first < finest == second
        player.hold()
        assert player.text == f"stone-2: level {finest + 1} of {finest + 1}"
        assert player.look().pick((SIZE[0] / 2, SIZE[1] / 2)).node is scans[1]

    main = runpy.run_path(EXAMPLES / "scan_gallery.py")["main"]
    main.__globals__.update(STONES=2, STONE_TEXELS=256)
    monkeypatch.setattr("sightcull.bake.distance._SAMPLES", 256)
    with ThreadPoolExecutor(1) as pool:  # a process would take seconds to start
        monkeypatch.setattr(sc, "bake_levels", partial(sc.bake_levels, executor=pool))
        played(monkeypatch, main, play)
