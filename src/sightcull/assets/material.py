"""How a surface looks: glTF's metallic-roughness model."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, Literal, NamedTuple, Self, TypeAlias, TypeVar, overload

from sightcull.assets.image import ImageVersion
from sightcull.assets.texture import Texture
from sightcull.geometry import checks
from sightcull.geometry.color import WHITE, ColorLike, rgba
from sightcull.geometry.vectors import Vector

T = TypeVar("T")

AlphaMode: TypeAlias = Literal["auto", "opaque", "mask", "blend"]
ALPHA_MODES = ("auto", "opaque", "mask", "blend")


class MaterialValues(NamedTuple):
    """A material's settings. Each edit makes a new tuple, so its identity is the material's version."""

    color: Vector
    metallic: float
    roughness: float
    emissive: Vector
    emissive_strength: float
    normal_scale: float
    occlusion_strength: float
    light_strength: float
    alpha_mode: AlphaMode
    alpha_cutoff: float
    double_sided: bool
    unlit: bool
    texture: Texture | None
    metallic_roughness_texture: Texture | None
    normal_texture: Texture | None
    occlusion_texture: Texture | None
    emissive_texture: Texture | None
    light_texture: Texture | None

    @property
    def textures(self) -> tuple[Texture | None, ...]:
        """The six maps, in the order of their fields."""
        return self[-6:]


class MaterialVersion(NamedTuple):
    """A material and its images at one moment."""

    material: "Material"
    values: MaterialValues
    images: tuple[ImageVersion | None, ...]  # one for each of `values.textures`


NO_IMAGES = (None,) * 6
COLOR_MAPS = (0, 4, 5)  # among `MaterialValues.textures`: base, emissive and light. The others hold data.


class _Setting(Generic[T]):
    """A checked attribute that lives in the material's `MaterialValues`."""

    def __init__(self, check: Callable[[Any, str], T]) -> None:
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, material: None, owner: type) -> Self: ...
    @overload
    def __get__(self, material: "Material", owner: type) -> T: ...
    def __get__(self, material: "Material | None", owner: type) -> Any:
        return self if material is None else getattr(material._values, self.name)

    def __set__(self, material: "Material", value: Any) -> None:
        change: dict[str, Any] = {self.name: self.check(value, self.name)}
        material._values = material._values._replace(**change)


def optional_texture(value: Any, name: str) -> Texture | None:
    return None if value is None else checks.instance(value, name, Texture)


_fraction = partial(checks.number, low=0, high=1)


class Material:
    """How a surface looks. Every argument is also an attribute that can change between frames.

    `color`, `texture`, the mesh's vertex colours and the node's `color` multiply. Roughness is read from the
    green of `metallic_roughness_texture`, metalness from its blue, and occlusion from the red of
    `occlusion_texture`. `alpha_mode` is "opaque", "mask" (holes where alpha is below `alpha_cutoff`),
    "blend", or "auto", which blends a model only if one of the four factors has alpha below 1.
    `light_texture`, times `light_strength`, is baked light, which replaces ambient light and studio lights.
    """

    __slots__ = ("__weakref__", "_values")

    color = _Setting(rgba)
    metallic = _Setting(_fraction)
    """From 0 to 1."""
    roughness = _Setting(_fraction)
    """From 0, a mirror, to 1, matt."""
    emissive = _Setting(rgba)
    """The colour that it gives off. It lights nothing else."""
    emissive_strength = _Setting(partial(checks.number, low=0))
    """It multiplies `emissive`, and may be above 1."""
    normal_scale = _Setting(checks.number)
    """It multiplies the tilt of `normal_texture`."""
    occlusion_strength = _Setting(_fraction)
    """From 0 to 1: how much `occlusion_texture` dims ambient or baked light."""
    light_strength = _Setting(partial(checks.number, low=0))
    alpha_mode: _Setting[AlphaMode] = _Setting(partial(checks.choice, options=ALPHA_MODES))
    alpha_cutoff = _Setting(partial(checks.number, low=0))
    double_sided = _Setting(checks.flag)
    """Whether back faces are drawn too, with their normals reversed."""
    unlit = _Setting(checks.flag)
    """Whether it ignores lights, emission and every map but `texture`."""
    texture = _Setting(optional_texture)
    metallic_roughness_texture = _Setting(optional_texture)
    normal_texture = _Setting(optional_texture)
    """Normals whose red points to the image's right, and green to its top."""
    occlusion_texture = _Setting(optional_texture)
    emissive_texture = _Setting(optional_texture)
    """An sRGB image that multiplies `emissive`."""
    light_texture = _Setting(optional_texture)

    def __init__(
        self,
        *,
        color: ColorLike = WHITE,
        metallic: float = 0.0,
        roughness: float = 0.6,
        emissive: ColorLike = (0, 0, 0),
        emissive_strength: float = 1.0,
        normal_scale: float = 1.0,
        occlusion_strength: float = 1.0,
        light_strength: float = 1.0,
        alpha_mode: AlphaMode = "auto",
        alpha_cutoff: float = 0.5,
        double_sided: bool = False,
        unlit: bool = False,
        texture: Texture | None = None,
        metallic_roughness_texture: Texture | None = None,
        normal_texture: Texture | None = None,
        occlusion_texture: Texture | None = None,
        emissive_texture: Texture | None = None,
        light_texture: Texture | None = None,
    ) -> None:
        given = locals()
        self._values = MaterialValues._make(
            vars(Material)[name].check(given[name], name) for name in MaterialValues._fields
        )

    def _version(self) -> MaterialVersion:
        values = self._values
        textures = values[-6:]
        if textures == NO_IMAGES:
            return MaterialVersion(self, values, NO_IMAGES)
        images = [None if texture is None else texture._image.current for texture in textures]
        return MaterialVersion(self, values, tuple(images))

    def __repr__(self) -> str:
        return f"<Material color={tuple(round(channel, 3) for channel in self._values.color)}>"
