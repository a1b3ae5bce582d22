"""Pictures within a picture."""

from typing import TYPE_CHECKING, NamedTuple

from sightcull.assets.image import Image

if TYPE_CHECKING:
    from sightcull._drawlist.drawlist import DrawList
    from sightcull._drawlist.flatlist import FlatList


class Inset(NamedTuple):
    """In the list that holds this, and in its overlay, the pixels of `image` are the picture of `draw_list`.

    That list may have insets of its own. They form no cycle, and several may hold the same list.
    """

    image: Image
    draw_list: "DrawList | FlatList"


def lists_to_draw(draw_list: "DrawList | FlatList") -> list["DrawList | FlatList"]:
    """It and the lists of its insets at any depth, each once and after those that it shows."""
    found: dict[int, DrawList | FlatList] = {}

    def visit(outer: "DrawList | FlatList") -> None:
        for _, inner in outer.insets:
            if id(inner) not in found:
                visit(inner)
                found[id(inner)] = inner

    visit(draw_list)
    return [*found.values(), draw_list]
