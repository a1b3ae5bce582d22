"""A feed is active only while the last frame of some active camera shows it."""

import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

from sightcull.scene.screens.feed import Feed

if TYPE_CHECKING:
    from sightcull.scene.scene import Scene

_Showing: TypeAlias = tuple[weakref.ref[Feed], weakref.ref["Scene"]]


class Showings(dict[int, set[_Showing]]):
    """By the identity of a camera, the feeds in its last frame and the scenes that they see."""

    def note(self, scene: "Scene", camera: int, shown: Iterable[tuple[Feed, "Scene"]]) -> None:
        """The caller holds no lock."""
        with scene._tree.lock:
            before, active = set[_Showing]().union(*self.values()), scene._sights.identities(scene._tree)
            self[camera] = {(weakref.ref(feed), weakref.ref(seen)) for feed, seen in shown}
            for each in [each for each, showings in self.items() if not showings or each not in active]:
                del self[each]
            ended = before.difference(*self.values())
        for feed, seen in ended:
            _rest(feed(), seen())


def _rest(feed: Feed | None, scene: "Scene | None") -> None:
    """At once, or the next cull would still plan levels of detail for it."""
    if scene is not None:
        with scene._tree.lock:
            if feed is not None:
                scene._sights.forget(feed)
            if scene._tree.detail is not None:
                scene._tree.detail.wind_down(scene._memory_budget, scene._detail_tolerance)
