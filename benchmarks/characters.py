"""Animated characters: two threads against one, and one thread against pygfx."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import sightcull as sc
from benchmarks.measure import DATA, Row, median_round, medians, seconds, short_run

_DT = 1 / 60
# pygfx cannot copy a character and takes up to half a second to load one, so a few stand for many, in turns.
_PYGFX_LOADS = 20
_CHARACTERS = {
    "Foxes": ("gltf/khronos/Fox/glTF-Binary/Fox.glb", "Run"),
    "robots": ("gltf/godot/robot_player/player.glb", "run"),
}


def _places(count: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(-1, 1, (count, 3)) * (500, 0, 500)


def _phases(count: int) -> list[float]:
    return np.random.default_rng(1).random(count).tolist()


def _ours(path: Path, clip: str, count: int, threads: int, *, walking: bool = False) -> Callable[[], float]:
    """A frame leaves every character sampled, posed, and with its bounds in the index."""
    scene = sc.Scene(threads=threads)
    prototype = scene.load(path)
    crowd = scene.add_many(prototype, positions=_places(count))
    prototype.remove()
    for animator, phase in zip(scene.root.find_all(sc.Animator), _phases(count), strict=True):
        animator.play(clip, start=phase)

    def walk(nodes, dt):
        nodes.positions += (dt, 0, 0)

    if walking:
        scene.add(sc.BatchProcessor(crowd, walk))
    tree = scene._tree

    def frame():
        scene.step(_DT)
        with tree.lock:
            tree.commit()

    frame()
    return partial(seconds, frame)


def _pygfx(path: Path, clip: str, count: int) -> Callable[[], float]:
    """As in its skinning example."""
    import pygfx

    mixer, world, skeletons = pygfx.AnimationMixer(), pygfx.Scene(), []
    for place, phase in zip(_places(_PYGFX_LOADS), _phases(_PYGFX_LOADS), strict=True):
        file = pygfx.load_gltf(path, quiet=True)
        file.scene.local.position = place
        action = mixer.clip_action(next(each for each in file.animations if each.name == clip))
        action.play()
        action.time = phase
        world.add(file.scene)
        skinned = file.scene.iter(lambda each: isinstance(each, pygfx.SkinnedMesh))
        skeletons += {id(mesh.skeleton): mesh.skeleton for mesh in skinned}.values()

    def frame(world=world):  # a child does not keep its parent alive
        for _ in range(count // _PYGFX_LOADS):
            mixer.update(_DT)
            for skeleton in skeletons:
                skeleton.update()

    frame()
    return partial(seconds, frame)


def measure() -> Iterator[Row]:
    if not DATA.is_dir():
        print(f"no test data at {DATA}: the characters are left out", file=sys.stderr)
        return
    for name, (file, clip) in _CHARACTERS.items():
        ours = partial(_ours, DATA / file, clip)
        for count, walking in ((100, False), (1000, False), (1000, True)):
            two, one = median_round(
                101, *(short_run(ours(count, threads, walking=walking)) for threads in (2, 1))
            )
            label = f"{count:,} {name}{' that also walk' * walking}, 2 threads"
            yield Row(label, two, "1 thread", one, "ms", faster=None if walking else 1.7)
        for count in (100, 1000):
            one, peer = medians(3, short_run(ours(count, 1)), short_run(_pygfx(DATA / file, clip, count), 1))
            yield Row(f"{count:,} {name}, 1 thread", one, "pygfx", peer, "ms", faster=10)
