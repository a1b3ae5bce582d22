"""The parts of a document that are read. What is `Any` here is typed later, where a fault only warns."""

from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta as Limits

from sightcull.formats.gltf.schema import LARGEST_FLOAT32

MEDIA_TYPE = "application/si-dpo-3d.document+json"
METRES = {
    "mm": 0.001,
    "cm": 0.01,
    "m": 1.0,
    "km": 1000.0,
    "in": 0.0254,
    "ft": 0.3048,
    "yd": 0.9144,
    "mi": 1609.344,
}

Index: TypeAlias = Annotated[int, Limits(ge=0)]
Number: TypeAlias = Annotated[float, Limits(ge=-LARGEST_FLOAT32, le=LARGEST_FLOAT32)]
Amount: TypeAlias = Annotated[float, Limits(ge=0, le=LARGEST_FLOAT32)]
Vector3: TypeAlias = tuple[Number, Number, Number]
Vector4: TypeAlias = tuple[Number, Number, Number, Number]
Matrix: TypeAlias = Annotated[list[Number], Limits(min_length=16, max_length=16)]
Color: TypeAlias = tuple[Amount, Amount, Amount]
Units: TypeAlias = Literal["inherit", "mm", "cm", "m", "km", "in", "ft", "yd", "mi"]


class Part(msgspec.Struct, rename="camel", frozen=True):
    pass


class Scene(Part, frozen=True):
    nodes: tuple[Index, ...] = ()
    units: Units = "inherit"
    setup: Any = None


class Node(Part, frozen=True):
    name: str | None = None
    children: tuple[Index, ...] = ()
    matrix: Matrix | None = None
    translation: Vector3 | None = None
    rotation: Vector4 | None = None
    scale: Vector3 | None = None
    model: Index | None = None
    camera: Index | None = None
    light: Index | None = None
    meta: Any = None


class Perspective(Part, frozen=True):
    yfov: Number  # degrees, whatever Voyager's schema says
    znear: Number = 0.1
    zfar: Number | None = None


class Orthographic(Part, frozen=True):
    ymag: Number  # the whole height, unlike glTF's
    znear: Number
    zfar: Number


class Camera(Part, frozen=True):
    type: Literal["perspective", "orthographic"]
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None
    auto_near_far: bool = True


class Lamp(Part, frozen=True):
    distance: Amount = 0  # which is endless
    decay: Amount = 1
    angle: Amount = 45  # degrees from the axis
    penumbra: Amount = 0.5


class Hemisphere(Part, frozen=True):
    ground: Color | None = None
    ground_color: Color | None = None


class Light(Part, frozen=True):
    type: str
    enabled: bool = True
    color: Color = (1, 1, 1)
    intensity: Amount = 1
    shadow_enabled: bool = False
    cast_shadow: bool = False
    shadow_resolution: Any = None
    point: Lamp = Lamp()
    spot: Lamp = Lamp()
    hemisphere: Hemisphere = Hemisphere()


class Model(Part, frozen=True):
    derivatives: tuple[dict[str, Any], ...] = ()
    units: Units = "cm"
    visible: bool = True
    translation: Vector3 | None = None
    rotation: Vector4 | None = None
    bounding_box: Any = None


class Svx(Part, frozen=True):
    scene: Index
    scenes: tuple[Scene, ...]
    nodes: tuple[Node, ...] = ()
    cameras: tuple[Camera, ...] = ()
    lights: tuple[Light, ...] = ()
    models: tuple[Model, ...] = ()
    metas: Any = ()
    setups: Any = ()


class About(Part, frozen=True):
    type: str


class Preamble(Part, frozen=True):
    asset: About


class Box(Part, frozen=True):
    min: Vector3
    max: Vector3


class Asset(Part, frozen=True):
    uri: Annotated[str, Limits(min_length=1)]
    type: str
    map_type: str | None = None
    byte_size: Any = None
    num_faces: Any = None
    image_size: Any = None
    sightcull: Any = None


class Derivative(Part, frozen=True):
    quality: str = "Medium"
    assets: tuple[Asset, ...] = ()


class Measures(Part, frozen=True):
    """What `sightcull bake` has measured of an asset."""

    version: Literal[1]
    error: Amount
    texel_size: Amount
    resident_bytes: Annotated[int, Limits(ge=0, le=2**50)]


class Orbit(Part, frozen=True):
    orbit: Vector3 = (-25, -25, 0)  # degrees about X, Y and Z
    offset: Vector3 = (0, 0, 100)
    pivot: Vector3 = (0, 0, 0)


class Navigation(Part, frozen=True):
    enabled: bool = True
    auto_zoom: bool = False
    lights_follow_camera: bool = False
    orbit: Orbit | None = None


class Setup(Part, frozen=True):
    navigation: Navigation = Navigation()


class Collection(Part, frozen=True):
    title: str | None = None
    titles: dict[str, str | None] = msgspec.field(default_factory=dict)


class Meta(Part, frozen=True):
    collection: Collection = Collection()
