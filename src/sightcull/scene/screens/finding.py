"""Which feeds some surfaces show."""

from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sightcull._drawlist.drawlist import DrawList
from sightcull._drawlist.flatlist import FlatList
from sightcull._kernels.node_layout import LOOK_SHIFT
from sightcull.assets.material import NO_IMAGES, MaterialValues
from sightcull.scene.screens.feed import Feed, FeedVersion

if TYPE_CHECKING:
    from sightcull.scene.tree import Tree

_IMAGE, _IMAGES = attrgetter("image"), attrgetter("images")


def feeds_in(draw_list: DrawList | FlatList) -> list[Feed]:
    """Each once, in the order of its first use."""
    if isinstance(draw_list, FlatList):
        return _painted(draw_list)
    feeds = [] if draw_list.overlay is None else _painted(draw_list.overlay)
    # Every cull comes here, so the usual answer is found in C.
    textured = [batch.material for batch in draw_list.batches if batch.material.images is not NO_IMAGES]
    if textured and FeedVersion in map(type, filter(None, chain.from_iterable(map(_IMAGES, textured)))):
        mapped = _mapped({id(each): each.values for each in textured}.values())
        return list(dict.fromkeys(chain(mapped, feeds)))
    return feeds


def feeds_at(tree: "Tree", rows: NDArray[Any], layers: int) -> Iterator[Feed]:
    """Those of the 3D drawables among these rows of the index that are on the layers."""
    rows = rows[tree.resolved["layers"][rows] & layers != 0]
    numbers = np.flatnonzero(np.bincount(tree.resolved["batch"][rows] >> LOOK_SHIFT)).tolist()
    materials = [tree.looks.items[number].material for number in numbers]
    return _mapped(material._values for material in materials if material is not None)


def _mapped(materials: Iterable[MaterialValues]) -> Iterator[Feed]:
    for values in materials:
        for texture in (values.texture,) if values.unlit else values.textures:
            if texture is not None and isinstance(texture._image, Feed):
                yield texture._image


def _painted(flat: FlatList) -> list[Feed]:
    if Feed not in map(type, map(_IMAGE, flat.paints)):
        return []
    images, named = enumerate(map(_IMAGE, flat.paints)), flat.pieces["paint"]
    return list(dict.fromkeys(each for place, each in images if isinstance(each, Feed) and place in named))
