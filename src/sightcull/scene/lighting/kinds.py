"""What a look is to a shadow map. Looks that differ only in what a map cannot show are one kind."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sightcull._drawlist.batches import Facing
from sightcull._kernels.arrays import aligned_zeros, with_room
from sightcull._kernels.node_layout import NONE, TRANSLUCENT
from sightcull._kernels.shadow_layout import CASTING
from sightcull._store.table import Table
from sightcull.assets.image import ImageVersion
from sightcull.assets.material import Material, MaterialVersion
from sightcull.assets.mesh import Mesh
from sightcull.assets.texture import Texture
from sightcull.scene.looks import Armature, Look, Looks, is_deformed, parts_of
from sightcull.scene.screens.feed import FeedVersion

_BLENDED_CUTOFF = 0.5
_PLAIN = Material(alpha_mode="opaque", unlit=True, double_sided=True)._version()


class _Cutout(NamedTuple):
    alpha: float
    cutoff: float
    texture: Texture | None
    image: ImageVersion | None

    def material(self) -> MaterialVersion:
        color = 1, 1, 1, self.alpha
        material = Material(color=color, texture=self.texture, unlit=True, double_sided=True)
        material.alpha_mode, material.alpha_cutoff = "mask", self.cutoff
        return MaterialVersion(material, material._values, (self.image, *_PLAIN.images[1:]))


_Part = tuple[Mesh, Facing, Armature | None, _Cutout | None]
_Kind = tuple[_Part, ...]


class Kinds(Table[_Kind]):
    """Materials tell nobody of their edits, so each cull checks the codes of the casters that it meets."""

    def __init__(self, looks: Looks) -> None:
        super().__init__()
        self._looks = looks
        self._of_code: dict[int, int] = {}
        self._last_salt = 0
        self.castings = aligned_zeros(0, CASTING)
        self.styles: dict[int, tuple[Any, ...]] = {}  # a batch's fields apart from its range
        self.further_styles: dict[int, list[tuple[Any, ...]]] = {}  # of a kind that has several parts
        self.salts: dict[int, int] = {}
        self.retired: set[int] = set()  # the salts of kinds that have gone, for whoever keeps their meshes

    def follow_looks(self) -> None:
        self.castings = with_room(self.castings, 2 * len(self._looks.items))
        while self._looks.released:
            look = self._looks.released.pop()
            for code in (2 * look, 2 * look + TRANSLUCENT):
                if (number := self._of_code.pop(code, None)) is not None:
                    self.release(number)

    def check(self, codes: Iterable[int]) -> None:
        for code in codes:
            look, old = self._looks.items[code >> 1], self._of_code.get(code)
            default, tinted = self._looks.default_material, bool(code & TRANSLUCENT)
            if code >> 1 in self._looks.further_parts:
                kind = tuple(
                    filter(None, [_part_of(each, default, tinted) for each in parts_of(look.streamed)])
                )
            else:
                kind = (part,) if (part := _part_of(look, default, tinted)) else ()
            if old is not None and kind == self.items[old]:
                continue
            if not kind:
                self.castings["kind"][code] = NONE
                self._of_code.pop(code, None)
            else:
                number = self.acquire(kind)
                self.castings[["kind", "posed", "salt"]][code] = number, is_deformed(look), self.salts[number]
                self._of_code[code] = number
            if old is not None:
                self.release(old)

    def _added(self, number: int, item: _Kind) -> None:
        self.styles[number], *further = [
            (mesh, _PLAIN if cutout is None else cutout.material(), facing, False, False)
            for mesh, facing, _, cutout in item
        ]
        if further:
            self.further_styles[number] = further
        self.salts[number] = self._last_salt = self._last_salt + 1

    def _removing(self, number: int) -> None:
        del self.styles[number]
        self.further_styles.pop(number, None)
        self.retired.add(self.salts.pop(number))


def _part_of(look: Look, default: Material, tinted: bool) -> _Part | None:
    mesh, material, facing, armature, _ = look
    if mesh._mode != "triangles" or not len(mesh._indices):
        return None
    values, cutout = (material or default)._values, None
    if values.alpha_mode != "opaque":
        alpha, texture = values.color[3], values.texture
        cutoff = values.alpha_cutoff if values.alpha_mode == "mask" else _BLENDED_CUTOFF
        if alpha < cutoff:
            return None
        image = None if texture is None else texture._image.current
        if image is not None and image.translucent and not isinstance(image, FeedVersion):
            cutout = _Cutout(alpha, cutoff, texture, image)
        elif tinted or mesh._translucent:
            cutout = _Cutout(alpha, cutoff, None, None)
    return mesh, facing, armature, cutout
