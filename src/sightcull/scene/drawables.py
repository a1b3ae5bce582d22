"""The 3D nodes that are drawn."""

from collections.abc import Sequence
from typing import Any, Unpack
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sightcull._drawlist.drawlist import Facing
from sightcull._kernels.node_layout import DRAWABLE, NEVER_OCCLUDES, NO_SHADOW, OCCLUDES
from sightcull._store import fields
from sightcull.assets.levels import Level
from sightcull.assets.material import ALPHA_MODES, AlphaMode, Material, optional_texture
from sightcull.assets.mesh import Mesh
from sightcull.assets.shapes import unit_quad
from sightcull.assets.texture import Texture
from sightcull.errors import BadValueError
from sightcull.geometry import checks
from sightcull.geometry.vectors import Vec2, Vector, VectorLike
from sightcull.scene.colored import Colored, ColoredOptions
from sightcull.scene.columns import checked_size
from sightcull.scene.detail.opening import ladder_of
from sightcull.scene.home import admit, read, read_short, staged_state, write, write_state
from sightcull.scene.looks import Armature, Look, base_look, look_at
from sightcull.scene.stored import set_given
from sightcull.scene.tree import Tree, check_ready


class DrawableOptions(ColoredOptions, total=False):
    custom_bounds: ArrayLike | None
    bounds_margin: float
    casts_shadow: bool


class Drawable3D(Colored):
    __slots__ = ()

    _sc_kind = Colored._sc_kind | DRAWABLE

    def __init__(
        self,
        *,
        custom_bounds: ArrayLike | None = None,
        bounds_margin: float | None = None,
        casts_shadow: bool | None = None,
        **options: Unpack[ColoredOptions],
    ) -> None:
        if custom_bounds is not None:
            self._sc_home.set_bounds(self._sc_row, checks.corners(custom_bounds, "custom_bounds", 3))
        if bounds_margin is not None:
            write(self, fields.BOUNDS_MARGIN, checks.number(bounds_margin, "bounds_margin", low=0))
        set_given(self, Drawable3D, casts_shadow=casts_shadow)
        super().__init__(**options)

    @property
    def casts_shadow(self) -> bool:
        """Whether it blocks the lights that have `shadows`. At first a model does, and a billboard not."""
        return not read(self, fields.FLAGS_3D)[0] & NO_SHADOW

    @casts_shadow.setter
    def casts_shadow(self, value: bool) -> None:
        _set_flags(self, NO_SHADOW, 0 if checks.flag(value, "casts_shadow") else NO_SHADOW)

    @property
    def custom_bounds(self) -> NDArray[np.float64] | None:
        """Min and max corners in the node's own space, for culling to use in place of the real ones."""
        bounds = self._sc_home.bounds_of(self._sc_row)
        return None if bounds is None else checks.read_only(bounds)

    @custom_bounds.setter
    def custom_bounds(self, value: ArrayLike | None) -> None:
        bounds = None if value is None else checks.corners(value, "custom_bounds", 3)
        self._sc_home.set_bounds(self._sc_row, bounds)

    @property
    def bounds_margin(self) -> float:
        """Added to the bounds on every side, in the node's own space."""
        return float(read(self, fields.BOUNDS_MARGIN)[0])

    @bounds_margin.setter
    def bounds_margin(self, value: float) -> None:
        write(self, fields.BOUNDS_MARGIN, checks.number(value, "bounds_margin", low=0))


class Model(Drawable3D):
    """A mesh with a material. Models that share both are drawn in one call, whatever their `color`.

    With `levels` in place of a mesh, the coarsest first, it draws whichever the scene has loaded for it. The
    coarsest is loaded here. Models with the same levels share their memory.
    """

    __slots__ = ()

    # What was last set. Once a scene has the node, an animator may change the scene's record of them.
    _sc_morph_weights: tuple[float, ...] = ()

    def __init__(
        self,
        mesh: Mesh | None = None,
        material: Material | None = None,
        *,
        levels: Sequence[Level] | None = None,
        morph_weights: ArrayLike | None = None,
        occluder: bool | None = None,
        **options: Unpack[DrawableOptions],
    ) -> None:
        if levels is not None and mesh is not None:
            raise BadValueError("a Model takes a mesh or levels, not both")
        look = _model_look(mesh, material) if levels is None else _streamed_look(levels, material)
        self._sc_home.set_look(self._sc_row, look)
        if morph_weights is not None:
            _set_morph_weights(self, morph_weights)
        set_given(self, Model, occluder=occluder)
        super().__init__(**options)

    @property
    def occluder(self) -> bool | None:
        """Whether the CPU's occlusion culling hides things behind it. None, at first, decides by its size.

        Only what is opaque and not deformed ever does.
        """
        (flags,) = read(self, fields.FLAGS_3D)
        return bool(flags & OCCLUDES) if flags & (OCCLUDES | NEVER_OCCLUDES) else None

    @occluder.setter
    def occluder(self, value: bool | None) -> None:
        chosen = 0 if value is None else OCCLUDES if checks.flag(value, "occluder") else NEVER_OCCLUDES
        _set_flags(self, OCCLUDES | NEVER_OCCLUDES, chosen)
        if value and isinstance(tree := self._sc_home, Tree) and tree.occlusion is not None:
            tree.occlusion.chooser.some_are_forced = True

    @property
    def levels(self) -> tuple[Level, ...]:
        """Its levels of detail, the coarsest first. Most models have none, and setting `mesh` ends them."""
        streamed = _look(self).streamed
        return () if streamed is None else streamed.ladder.levels

    @levels.setter
    def levels(self, value: Sequence[Level]) -> None:
        admit(self)
        look = _look(self)
        own = look.material if look.streamed is None else look.streamed.material
        self._sc_home.set_look(self._sc_row, _streamed_look(value, own))

    @property
    def level(self) -> int | None:
        """The place in `levels` of the one that it draws, or None."""
        streamed = _look(self).streamed
        return None if streamed is None else streamed.level

    @property
    def mesh(self) -> Mesh:
        """With `levels`, that of the first part of the level that it draws."""
        return _look(self).mesh

    @mesh.setter
    def mesh(self, value: Mesh) -> None:
        _, material, _, armature, _ = _look(self)
        self._sc_home.set_look(self._sc_row, _model_look(value, material, armature))

    @property
    def material(self) -> Material | None:
        """None is a plain white surface. With `levels`, one replaces theirs, and None brings them back."""
        return _look(self).material

    @material.setter
    def material(self, value: Material | None) -> None:
        mesh, _, _, armature, streamed = _look(self)
        look = _model_look(mesh, value, armature)
        self._sc_home.set_look(self._sc_row, look_at(streamed._replace(material=value)) if streamed else look)

    @property
    def morph_weights(self) -> Vector:
        """How much of each of the mesh's morph targets is applied. Most meshes have none."""
        home, count = self._sc_home, _look(self).mesh._target_count
        weights = staged_state(self, "_sc_morph_weights")
        if weights is None:
            stored = count and isinstance(home, Tree) and home.rigs
            weights = stored.weights_at(self._sc_row) if stored else self._sc_morph_weights
        return Vector(weights if len(weights) == count else (0.0,) * count)

    @morph_weights.setter
    def morph_weights(self, value: ArrayLike) -> None:
        _set_morph_weights(self, value)


class Billboard(Drawable3D):
    """An unlit rectangle, centred on its position, that faces every camera.

    An `upright` one turns only about the world's Y axis, as a tree should. `alpha_mode` is as for a
    `Material`; "mask" needs no sorting, so it is the fastest way to cut out a shape.
    """

    __slots__ = ()

    _sc_defaults = fields.BILLBOARD_RECORD

    def __init__(
        self,
        texture: Texture | None = None,
        *,
        size: VectorLike | float = (1.0, 1.0),
        upright: bool = False,
        alpha_mode: AlphaMode = "auto",
        **options: Unpack[DrawableOptions],
    ) -> None:
        write(self, fields.SIZE, *checked_size(size))
        self._sc_home.set_look(self._sc_row, _billboard_look(texture, upright, alpha_mode))
        super().__init__(**options)

    @property
    def size(self) -> Vec2:
        """Width and height in metres, before the node's X and Y scale."""
        return Vec2(*read_short(self, fields.SIZE))

    @size.setter
    def size(self, value: VectorLike | float) -> None:
        write(self, fields.SIZE, *checked_size(value))

    @property
    def texture(self) -> Texture | None:
        """Its picture, or None for a rectangle of its `color`."""
        return optional_texture(_billboard_settings(self)["texture"], "texture")

    @texture.setter
    def texture(self, value: Texture | None) -> None:
        _change_billboard(self, texture=value)

    @property
    def upright(self) -> bool:
        return _look(self).facing == Facing.UPRIGHT

    @upright.setter
    def upright(self, value: bool) -> None:
        _change_billboard(self, upright=value)

    @property
    def alpha_mode(self) -> AlphaMode:
        mode: AlphaMode = _billboard_settings(self)["alpha_mode"]
        return mode

    @alpha_mode.setter
    def alpha_mode(self, value: AlphaMode) -> None:
        _change_billboard(self, alpha_mode=value)


# Billboards that look alike must share a material to share a draw call. No user ever sees these.
_billboard_materials: WeakValueDictionary[tuple[int, str], Material] = WeakValueDictionary()
_QUAD = unit_quad()


def _look(node: Drawable3D) -> Look:
    check_ready(node)
    look = node._sc_home.look_of(node._sc_row)
    assert isinstance(look, Look)
    return look


def _set_flags(node: Drawable3D, among: int, chosen: int) -> None:
    write(node, fields.FLAGS_3D, read(node, fields.FLAGS_3D)[0] & ~among | chosen)


def _set_morph_weights(model: Model, value: Any) -> None:
    weights = checks.numbers(value, "morph_weights, one for each target,", _look(model).mesh._target_count)
    write_state(model, "_sc_morph_weights", weights, _hand_weights_to_scene)


def _hand_weights_to_scene(model: Model) -> None:
    if isinstance(tree := model._sc_home, Tree) and tree.rigs is not None:
        tree.rigs.set_weights(model._sc_row, model._sc_morph_weights)


def _model_look(mesh: Any, material: Any, armature: Armature | None = None) -> Look:
    checked = None if material is None else checks.instance(material, "material", Material)
    return Look(checks.instance(mesh, "mesh", Mesh), checked, Facing.FIXED, armature)


def _streamed_look(levels: Any, material: Any) -> Look:
    checked = None if material is None else checks.instance(material, "material", Material)
    return base_look(ladder_of(levels), checked)


def _billboard_look(texture: Any, upright: Any, alpha_mode: Any) -> Look:
    key = id(optional_texture(texture, "texture")), checks.choice(alpha_mode, "alpha_mode", ALPHA_MODES)
    material = _billboard_materials.get(key)
    if material is None:
        material = Material(texture=texture, alpha_mode=alpha_mode, unlit=True, double_sided=True)
        _billboard_materials[key] = material
    return Look(_QUAD, material, Facing.UPRIGHT if checks.flag(upright, "upright") else Facing.CAMERA)


def _billboard_settings(node: Billboard) -> dict[str, Any]:
    _, material, facing, _, _ = _look(node)
    assert material is not None
    return {
        "texture": material.texture,
        "upright": facing == Facing.UPRIGHT,
        "alpha_mode": material.alpha_mode,
    }


def _change_billboard(node: Billboard, **change: Any) -> None:
    node._sc_home.set_look(node._sc_row, _billboard_look(**(_billboard_settings(node) | change)))
