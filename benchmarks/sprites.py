"""What a 2D frame costs."""

import os
from collections.abc import Iterator
from functools import partial

import pygame

from benchmarks import our_sprites, panda, pygame_chunks
from benchmarks.measure import Row, medians, seconds, short_run
from benchmarks.sprite_world import World
from benchmarks.world import SIZE
from sightcull.adapters.pygame import draw

_ROUNDS = 7
_SHAPES = {"3,000 x 100": True, "flat": False}
_CASES = {"still": None, "1,000 movers": "bulk"}


def measure() -> Iterator[Row]:
    layout = World(300_000)
    engines = {shape: our_sprites.Engine(layout, nested=nested) for shape, nested in _SHAPES.items()}
    print(f"Sprites in view: {engines['flat'].frame.stats.drawn:,}.\n")
    yield from _scene_times(layout, engines)
    yield from _whole_frames(layout, engines)
    engines.clear()
    yield from _growth()
    for shape, nested in _SHAPES.items():
        pair = [our_sprites.WorstCase(layout, nested=nested, hierarchy=each) for each in (True, False)]
        mine, theirs = medians(3 * _ROUNDS, *(short_run(each.frame_time, 5) for each in pair))
        yield Row(f"all in view and moving, {shape}", mine, "item mode", theirs, "ms", within=1.1)


def _scene_times(layout: World, engines: dict[str, our_sprites.Engine]) -> Iterator[Row]:
    plain = [our_sprites.Engine(layout, nested=nested, hierarchy=False) for nested in _SHAPES.values()]
    for case, moving in _CASES.items():
        peer = panda.SpriteEngine(layout, panda.LEAF_FOR_SPRITES)
        peer.open_view()
        contenders = [partial(peer.scene_time, bool(moving))]
        contenders += [partial(each.scene_time, moving) for each in (*engines.values(), *plain)]
        contenders += [partial(each.scene_time, "single") for each in engines.values() if moving]
        theirs, *times = medians(_ROUNDS, *map(short_run, contenders))
        peer.close_view()
        for shape, mine, item_mode in zip(engines, times[:2], times[2:4], strict=True):
            yield Row(f"2D scene time, {shape}, {case}", mine, "item mode", item_mode, "ms", faster=10)
            yield Row(f"2D scene time, {shape}, {case}", mine, "Panda3D", theirs, "ms", faster=25)
        for shape, mine in zip(engines, times[4:], strict=False):
            yield Row(
                f"2D scene time, {shape}, {case} set one by one", mine, "Panda3D", theirs, "ms", faster=25
            )


def _whole_frames(layout: World, engines: dict[str, our_sprites.Engine]) -> Iterator[Row]:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    surface = pygame.display.set_mode(SIZE)
    peer = pygame_chunks.Engine(layout, surface)

    def whole_frame(engine: our_sprites.Engine, moving: str | None) -> float:
        return engine.scene_time(moving) + seconds(lambda: draw(engine.frame, surface))

    for case, moving in _CASES.items():
        contenders = [partial(whole_frame, engine, moving) for engine in engines.values()]
        theirs, *times = medians(
            _ROUNDS, *map(short_run, [partial(peer.whole_frame, bool(moving)), *contenders])
        )
        for shape, mine in zip(engines, times, strict=True):
            yield Row(f"whole pygame frame, {shape}, {case}", mine, "chunks by hand", theirs, "ms", within=1)


def _growth() -> Iterator[Row]:
    layouts = World(3_000_000), World(30_000)
    for shape, nested in _SHAPES.items():
        pair = [our_sprites.Engine(layout, nested=nested) for layout in layouts]
        for case, moving in _CASES.items():
            large, small = medians(_ROUNDS, *(short_run(partial(each.scene_time, moving)) for each in pair))
            yield Row(f"3,000,000 sprites, {shape}, {case}", large, "30,000", small, "ms", within=1.5)
        for engine in pair:
            engine.scene.close()
