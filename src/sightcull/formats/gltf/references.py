"""Indices that are checked ahead of any reading, and also where the scene does not use them."""

from sightcull.formats.gltf.schema import Animation, Gltf, Primitive, Skin
from sightcull.formats.gltf.source import look_up
from sightcull.formats.wording import shortened


def check_references(gltf: Gltf) -> None:
    """Those of nodes to skins and lights, and all that skins and animations hold."""
    for index, node in enumerate(gltf.nodes):
        if node.skin is not None:
            look_up(gltf.skins, "skins", node.skin, f"nodes[{index}].skin")
        if light := node.extensions.light:
            place = f"nodes[{index}].extensions.KHR_lights_punctual.light"
            look_up(gltf.extensions.lights.lights, "lights", light.light, place)
    for index, skin in enumerate(gltf.skins):
        _check_skin(gltf, skin, f"skins[{index}]")
    for index, animation in enumerate(gltf.animations):
        _check_animation(gltf, animation, f"animations[{index}]")


def check_primitive_references(gltf: Gltf, primitive: Primitive, place: str) -> None:
    for name, index in primitive.attributes.items():
        _check_accessor(gltf, index, f"{place}.attributes.{shortened(name)}")
    for order, target in enumerate(primitive.targets):
        for name, index in target.items():
            _check_accessor(gltf, index, f"{place}.targets[{order}].{shortened(name)}")
    if primitive.indices is not None:  # Draco data stands in for these, so they may never be read
        _check_accessor(gltf, primitive.indices, f"{place}.indices")


def _check_skin(gltf: Gltf, skin: Skin, place: str) -> None:
    for joint in skin.joints:
        look_up(gltf.nodes, "nodes", joint, f"{place}.joints")
    if skin.skeleton is not None:
        look_up(gltf.nodes, "nodes", skin.skeleton, f"{place}.skeleton")
    if skin.inverse_bind_matrices is not None:
        _check_accessor(gltf, skin.inverse_bind_matrices, f"{place}.inverseBindMatrices")


def _check_animation(gltf: Gltf, animation: Animation, place: str) -> None:
    for order, sampler in enumerate(animation.samplers):
        _check_accessor(gltf, sampler.input, f"{place}.samplers[{order}].input")
        _check_accessor(gltf, sampler.output, f"{place}.samplers[{order}].output")
    for order, channel in enumerate(animation.channels):
        referrer = f"{place}.channels[{order}]"
        look_up(animation.samplers, f"{place}.samplers", channel.sampler, f"{referrer}.sampler")
        if channel.target.node is not None:
            look_up(gltf.nodes, "nodes", channel.target.node, f"{referrer}.target.node")


def _check_accessor(gltf: Gltf, index: int, referrer: str) -> None:
    """Follows it to its buffers, without opening them."""
    accessor = look_up(gltf.accessors, "accessors", index, referrer)
    views = {"bufferView": accessor.buffer_view}
    if sparse := accessor.sparse:
        views["sparse.indices.bufferView"] = sparse.indices.buffer_view
        views["sparse.values.bufferView"] = sparse.values.buffer_view
    for key, number in views.items():
        if number is not None:
            view = look_up(gltf.buffer_views, "bufferViews", number, f"accessors[{index}].{key}")
            look_up(gltf.buffers, "buffers", view.buffer, f"bufferViews[{number}].buffer")
