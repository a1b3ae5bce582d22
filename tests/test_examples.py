"""Each example runs in a process of its own, and shows what it would show unculled."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from app.screen import virtual_display
from render.processes import run

import sightcull as sc
import sightcull.adapters.pygame  # fills the kernel cache, so that no program prints progress

EXAMPLES = Path(__file__).parent.parent / "examples"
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
