"""The switches, counters and lifetime that both libraries' cullers have."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from sightcull.errors import BadValueError, ClosedError
from sightcull.geometry import checks
from sightcull.scene.culling import Culling


@dataclass(frozen=True, kw_only=True, slots=True)
class CullerStats:
    """Made by `Culler.stats`: what was done in one frame. All are 0 if the culler had no part in it."""

    objects: int = 0
    """What the library would consider drawing. A subtree that is not understood counts as one."""
    drawn: int = 0
    """Those that were handed to the library."""
    culled_frustum: int = 0
    """Those that were outside the view."""
    culled_occlusion: int = 0
    """Those that were behind occluders."""
    culled_casters: int = 0
    """Those that cast shadows and were left out of the shadow maps. It is always 0 for Panda3D."""
    occluders: int = 0
    """Those that were given to the rasteriser."""


class BaseCuller:
    def __init__(self, culling: Culling | None) -> None:
        self.culling = Culling() if culling is None else culling
        self._stats, self._closed = CullerStats(), False
        self._choices: dict[int, tuple[bool, Callable[[], object]]] = {}

    @property
    def culling(self) -> Culling:
        """Which stages run. It may change between frames, and `Culling.OFF` leaves all to the library."""
        return self._culling

    @culling.setter
    def culling(self, value: Culling) -> None:
        if checks.instance(value, "culling", Culling).occlusion == "gpu":
            raise BadValueError('occlusion="gpu" needs sightcull\'s own renderer: use "cpu" or "off"')
        self._culling = value

    @property
    def stats(self) -> CullerStats:
        """The counters of the last frame."""
        return self._stats

    def set_occluder(self, node: Any, occluder: bool | None) -> None:
        """Say whether a node and its descendants occlude: True however small or fine, False never.

        None leaves it to their size on the screen again. What is not drawn solid never occludes.
        """
        if self._closed:
            raise ClosedError("the culler is closed")
        key, is_alive = self._identify(node)
        if occluder is None:
            self._choices.pop(key, None)
        else:
            self._choices[key] = checks.flag(occluder, "occluder"), is_alive
        if len(self._choices).bit_count() == 1:  # at each doubling
            self._choices = {key: choice for key, choice in self._choices.items() if choice[1]()}
        self._read_again(key)

    def close(self) -> None:
        """Stop culling, and leave the library as it was. Closing twice is harmless."""
        if not self._closed:
            self._closed, self._choices = True, {}
            self._detach()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _choice(self, key: int) -> bool | None:
        choice = self._choices.get(key)
        # A dead node's key may be another's by now.
        return choice[0] if choice is not None and choice[1]() else None

    def _identify(self, node: Any) -> tuple[int, Callable[[], object]]:
        """Check a node, and give its key and a test of whether it still lives."""
        raise NotImplementedError

    def _read_again(self, key: int) -> None:
        raise NotImplementedError

    def _detach(self) -> None:
        raise NotImplementedError
