"""Culls a pygfx scene for pygfx's own renderer, and leaves the picture as it was."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sightcull.adapters._peer.culler import BaseCuller, CullerStats
from sightcull.adapters._peer.sight import Sight
from sightcull.adapters._peer.walls import Occlusion
from sightcull.errors import BadTypeError, BadValueError, MissingExtraError
from sightcull.geometry import checks
from sightcull.scene.culling import Culling

try:
    import pygfx as gfx
    from pygfx.renderers.wgpu.engine import renderer as engine

    from sightcull.adapters._pygfx.follower import Follower
    from sightcull.adapters._pygfx.listing import CulledScene
except ImportError as error:
    raise MissingExtraError(
        "sightcull.adapters.pygfx needs pygfx 0.17: pip install 'sightcull[pygfx]'"
    ) from error

__all__ = ["Culler", "CullerStats"]

_FLAT_SCENE = engine.FlatScene


class Culler(BaseCuller):
    """From now until `close()`, `renderer.render(scene, camera)` draws only what can change the picture.

    It serves any camera and viewport, and follows all edits by itself. The scene is not altered, and the
    renderer draws other scenes as before. It is a context manager.
    """

    def __init__(self, renderer: Any, scene: Any, *, culling: Culling | None = None) -> None:
        super().__init__(culling)
        if isinstance(renderer, gfx.WorldObject):
            raise BadTypeError("the renderer comes first: Culler(renderer, scene)")
        self._renderer = checks.instance(renderer, "renderer", gfx.WgpuRenderer)
        self._scene = checks.instance(scene, "scene", gfx.WorldObject)
        self._hook = _Hook.of(renderer)
        if id(scene) in self._hook.cullers:
            raise BadValueError("this scene already has a Culler for this renderer: close that one first")
        self._follower: Follower | None = None
        self._occlusion = Occlusion()
        self._follow().follow()  # now, so that no frame waits for it
        self._hook.cullers[id(scene)] = self

    def _follow(self) -> Follower:
        if self._follower is None:
            self._follower = Follower(self._scene, self._choice)
        return self._follower

    def _render(self, render: Callable[..., None], camera: Any, options: dict[str, Any]) -> None:
        made: list[CulledScene] = []

        def flatten(*arguments: Any) -> Any:
            if arguments[0] is not self._scene or self._closed or not (sight := self._sight(camera, options)):
                return _FLAT_SCENE(*arguments)
            follower, self._follower = self._follow(), None  # an interrupted one is not to be trusted
            made.append(CulledScene(follower, self._occlusion, self.culling, camera, sight, arguments))
            self._follower = follower
            return made[-1]

        with _flattening(flatten if self.culling.frustum or self.culling.casters else _FLAT_SCENE):
            render(self._scene, camera, **options)
        self._stats = made[-1].stats if made else CullerStats()

    def _sight(self, camera: Any, options: dict[str, Any]) -> Sight | None:
        """At the size that pygfx draws at before it filters, where each pixel is one sample."""
        size = self._renderer.physical_size
        if rect := options.get("rect"):
            ratio = size[1] / self._renderer.logical_size[1]
            size = tuple(int(side * ratio + 0.4999) for side in rect[2:])
        return Sight.of(camera.projection_matrix @ camera.world.inverse_matrix, camera.world.position, size)

    def _identify(self, node: Any) -> tuple[int, Callable[[], object]]:
        return id(node), weakref.ref(checks.instance(node, "node", gfx.WorldObject)._self())

    def _read_again(self, key: int) -> None:
        if self._follower is not None:
            self._follower.read_again(key)

    def _detach(self) -> None:
        self._hook.remove(id(self._scene))
        self._follower = None


@contextmanager
def _flattening(flatten: Any) -> Iterator[None]:
    """The renderer has no hook for making its draw list, so the name that it calls is lent for the time."""
    before, engine.FlatScene = engine.FlatScene, flatten
    try:
        yield
    finally:
        engine.FlatScene = before


class _Hook:
    """Stands in for two methods of one renderer, while any of its scenes has a culler."""

    _NAME = "_sightcull_hook"

    def __init__(self, renderer: Any) -> None:
        self.cullers: dict[int, Culler] = {}
        self._renderer, self._render, self._dispatch = renderer, renderer.render, renderer.dispatch_event
        self._ours = {self._NAME: self, "render": self.render, "dispatch_event": self.dispatch_event}
        self._theirs = {name: value for name, value in vars(renderer).items() if name in self._ours}
        vars(renderer).update(self._ours)

    @classmethod
    def of(cls, renderer: Any) -> "_Hook":
        return vars(renderer).get(cls._NAME) or cls(renderer)

    def render(self, scene: Any, camera: Any, **options: Any) -> None:
        if culler := self.cullers.get(id(scene)):
            culler._render(self._render, camera, options)
        else:
            self._render(scene, camera, **options)

    def dispatch_event(self, event: Any) -> None:
        """A handler of "before_render" may draw the same scene in some other way."""
        with _flattening(_FLAT_SCENE):
            self._dispatch(event)

    def remove(self, key: int) -> None:
        del self.cullers[key]
        attributes = vars(self._renderer)
        # If something has wrapped these in turn, they stay, and pass everything on.
        if not self.cullers and all(attributes.get(name) is ours for name, ours in self._ours.items()):
            for name in self._ours:
                del attributes[name]
            attributes.update(self._theirs)
