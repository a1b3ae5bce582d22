"""Which versions and extensions are read, which are passed over, and which are refused."""

from sightcull.errors import FormatError
from sightcull.formats.gltf.schema import Gltf, Preamble
from sightcull.formats.wording import Warnings, shortened

_READ = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
    "MSFT_lod",
}
# The geometry is whole without these, so a file loads even if it requires them.
_DISPENSABLE = {
    "KHR_animation_pointer": "channels that animate through a pointer are left out",
    "KHR_texture_basisu": "KTX2 textures are not decoded; a fallback image is used where there is one",
}


def refuse_unsupported(preamble: Preamble) -> None:
    version, least = str(preamble.asset.version), preamble.asset.min_version
    if "si-dpo-3d" in str(preamble.asset.type):
        raise FormatError("it is a Voyager scene, but a glTF model is needed")
    if version.partition(".")[0] != "2":
        raise FormatError(f"asset.version: glTF {shortened(version)} is not supported, only 2.0")
    if least is not None and str(least) not in ("2", "2.0"):
        raise FormatError(f"asset.minVersion: glTF {shortened(str(least))} is not supported, only 2.0")
    lacking = sorted(set(preamble.extensions_required) - _READ - set(_DISPENSABLE))
    if lacking:
        raise FormatError(f"extensionsRequired: sightcull does not support {shortened(', '.join(lacking))}")


def warn_of_unsupported(gltf: Gltf, warnings: Warnings) -> None:
    for name in (*gltf.extensions_used, *gltf.extensions_required):
        warn_of_extension(name, warnings)


def warn_of_extension(name: str, warnings: Warnings) -> None:
    if name in _DISPENSABLE:
        warnings.add(name, _DISPENSABLE[name])
    elif name not in _READ:
        warnings.add("extensionsUsed", f"{shortened(name)} is not supported and is ignored")
