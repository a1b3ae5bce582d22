"""The parts of glTF's JSON that are read. Decoding checks their types and passes over everything else."""

import math
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct, field

LARGEST_FLOAT32 = 3.4028235e38

Whole: TypeAlias = Annotated[int, Meta(ge=0, le=2**53)]
# These bounds also keep out NaN and infinity.
Real: TypeAlias = Annotated[float, Meta(ge=-LARGEST_FLOAT32, le=LARGEST_FLOAT32)]
Real2: TypeAlias = tuple[Real, Real]
Real3: TypeAlias = tuple[Real, Real, Real]
Real4: TypeAlias = tuple[Real, Real, Real, Real]


class Part(Struct, rename="camel", frozen=True, gc=False):
    """Any JSON object. As a field's type, it stands for one whose presence is all that matters."""


class Asset(Part, frozen=True):
    version: str | float
    min_version: str | float | None = None
    type: Any = None  # Voyager's, whose version 1.0 is not glTF's


class Preamble(Part, frozen=True):
    """What decides whether the rest can be understood."""

    asset: Asset
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()


class Buffer(Part, frozen=True):
    byte_length: Whole
    uri: str | None = None


class Meshopt(Part, frozen=True):
    buffer: Whole
    byte_length: Whole
    byte_stride: Whole
    count: Whole
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Whole = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(Part, frozen=True):
    ext_meshopt: Meshopt | None = field(default=None, name="EXT_meshopt_compression")
    khr_meshopt: Meshopt | None = field(default=None, name="KHR_meshopt_compression")


class BufferView(Part, frozen=True):
    buffer: Whole
    byte_length: Whole
    byte_offset: Whole = 0
    byte_stride: Whole = 0
    extensions: ViewExtensions = ViewExtensions()


class SparseIndices(Part, frozen=True):
    buffer_view: Whole
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Whole = 0


class SparseValues(Part, frozen=True):
    buffer_view: Whole
    byte_offset: Whole = 0


class Sparse(Part, frozen=True):
    count: Whole
    indices: SparseIndices
    values: SparseValues


class Accessor(Part, frozen=True):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Whole
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Whole | None = None
    byte_offset: Whole = 0
    normalized: bool = False
    sparse: Sparse | None = None
    # Untyped, because nothing relies on them and exporters write null or infinity there.
    min: Any = None
    max: Any = None


class Draco(Part, frozen=True):
    buffer_view: Whole
    attributes: dict[str, Whole]


class PrimitiveExtensions(Part, frozen=True):
    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")


class Primitive(Part, frozen=True):
    attributes: dict[str, Whole]
    indices: Whole | None = None
    material: Whole | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: tuple[dict[str, Whole], ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()
    extras: Any = None


class Mesh(Part, frozen=True):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[Real, ...] | None = None
    extras: Any = None


class Image(Part, frozen=True):
    uri: str | None = None
    buffer_view: Whole | None = None


class Sampler(Part, frozen=True):
    mag_filter: int = 9729
    min_filter: int = 9987
    wrap_s: int = 10497
    wrap_t: int = 10497


class ImageChoice(Part, frozen=True):
    source: Whole | None = None


class TextureExtensions(Part, frozen=True):
    webp: ImageChoice = field(default=ImageChoice(), name="EXT_texture_webp")
    basisu: ImageChoice | None = field(default=None, name="KHR_texture_basisu")


class Texture(Part, frozen=True):
    source: Whole | None = None
    sampler: Whole | None = None
    extensions: TextureExtensions = TextureExtensions()


class TextureTransform(Part, frozen=True):
    offset: Real2 = (0.0, 0.0)
    rotation: Real = 0.0
    scale: Real2 = (1.0, 1.0)
    tex_coord: Whole | None = None


class TextureUseExtensions(Part, frozen=True):
    transform: TextureTransform = field(default=TextureTransform(), name="KHR_texture_transform")


class TextureUse(Part, frozen=True):
    index: Whole
    tex_coord: Whole = 0
    scale: Real = 1.0  # of a normal map
    strength: Real = 1.0  # of an occlusion map
    extensions: TextureUseExtensions = TextureUseExtensions()


class MetallicRoughness(Part, frozen=True):
    base_color_factor: Real4 = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureUse | None = None
    metallic_factor: Real = 1.0
    roughness_factor: Real = 1.0
    metallic_roughness_texture: TextureUse | None = None


class EmissiveStrength(Part, frozen=True):
    emissive_strength: Real = 1.0


class Lod(Part, frozen=True):
    ids: tuple[Whole, ...] = ()


class MaterialExtensions(Part, frozen=True):
    lod: Lod | None = field(default=None, name="MSFT_lod")
    unlit: Part | None = field(default=None, name="KHR_materials_unlit")
    emission: EmissiveStrength = field(default=EmissiveStrength(), name="KHR_materials_emissive_strength")


class Material(Part, frozen=True):
    pbr_metallic_roughness: MetallicRoughness = MetallicRoughness()
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    emissive_factor: Real3 = (0.0, 0.0, 0.0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Real = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = MaterialExtensions()


class Perspective(Part, frozen=True):
    yfov: Real
    znear: Real
    zfar: Real | None = None


class Orthographic(Part, frozen=True):
    ymag: Real
    znear: Real
    zfar: Real


class Camera(Part, frozen=True):
    type: Literal["perspective", "orthographic"]
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Instancing(Part, frozen=True):
    attributes: dict[str, Whole]


class LightUse(Part, frozen=True):
    light: Whole


class NodeExtensions(Part, frozen=True):
    light: LightUse | None = field(default=None, name="KHR_lights_punctual")
    instancing: Instancing | None = field(default=None, name="EXT_mesh_gpu_instancing")
    lod: Lod | None = field(default=None, name="MSFT_lod")


class Node(Part, frozen=True):
    name: str | None = None
    children: tuple[Whole, ...] = ()
    translation: Real3 = (0.0, 0.0, 0.0)
    rotation: Real4 = (0.0, 0.0, 0.0, 1.0)
    scale: Real3 = (1.0, 1.0, 1.0)
    matrix: Annotated[tuple[Real, ...], Meta(min_length=16, max_length=16)] | None = None
    mesh: Whole | None = None
    camera: Whole | None = None
    skin: Whole | None = None
    weights: tuple[Real, ...] | None = None
    extensions: NodeExtensions = NodeExtensions()


class Scene(Part, frozen=True):
    nodes: tuple[Whole, ...] = ()


class Skin(Part, frozen=True):
    joints: tuple[Whole, ...] = ()
    skeleton: Whole | None = None
    inverse_bind_matrices: Whole | None = None


class AnimationSampler(Part, frozen=True):
    input: Whole
    output: Whole
    interpolation: str = "LINEAR"


class ChannelTarget(Part, frozen=True):
    node: Whole | None = None
    path: str | None = None


class Channel(Part, frozen=True):
    sampler: Whole
    target: ChannelTarget = ChannelTarget()


class Animation(Part, frozen=True):
    name: str | None = None
    samplers: tuple[AnimationSampler, ...] = ()
    channels: tuple[Channel, ...] = ()


class Spot(Part, frozen=True):
    inner_cone_angle: Real = 0.0
    outer_cone_angle: Real = math.pi / 4


class Light(Part, frozen=True):
    type: str
    color: Real3 = (1.0, 1.0, 1.0)
    intensity: Real = 1.0
    range: Annotated[float, Meta(ge=-LARGEST_FLOAT32)] | None = None  # it may be endless, but not NaN
    spot: Spot | None = None


class Lights(Part, frozen=True):
    lights: tuple[Light, ...] = ()


class RootExtensions(Part, frozen=True):
    lights: Lights = field(default=Lights(), name="KHR_lights_punctual")


class Gltf(Preamble, frozen=True):
    scene: Whole | None = None
    scenes: tuple[Scene, ...] = ()
    nodes: tuple[Node, ...] = ()
    cameras: tuple[Camera, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    materials: tuple[Material, ...] = ()
    textures: tuple[Texture, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    images: tuple[Image, ...] = ()
    accessors: tuple[Accessor, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    skins: tuple[Skin, ...] = ()
    animations: tuple[Animation, ...] = ()
    extensions: RootExtensions = RootExtensions()


class WithExtras(Part, frozen=True):
    extras: Any = None


class Extras(Part, frozen=True):
    """These can be large, so they are decoded apart, and only for a file that has levels of detail."""

    nodes: tuple[WithExtras, ...] = ()
    materials: tuple[WithExtras, ...] = ()
