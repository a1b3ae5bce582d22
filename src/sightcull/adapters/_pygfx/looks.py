"""What pygfx's geometries and materials mean for culling."""

import weakref
from functools import cache
from typing import Any

import numpy as np
import pygfx as gfx
from numpy.typing import NDArray
from pygfx.renderers.wgpu.engine.utils import registry
from pygfx.renderers.wgpu.shaders import meshshader

from sightcull.adapters._peer.mirror import Box
from sightcull.adapters._peer.walls import Form

_PLAIN_SHADERS = frozenset(
    getattr(meshshader, f"Mesh{kind}Shader")
    for kind in ("", "Normal", "Phong", "Toon", "Standard", "Physical")
)
_PLAIN_STROKES = frozenset(
    [gfx.LineMaterial, gfx.LineSegmentMaterial, gfx.LineThinMaterial, gfx.LineThinSegmentMaterial]
)
_QUAD_AS_TRIANGLES = [0, 1, 2, 0, 2, 3]

# What was worked out from a buffer or texture, and from which revision of it.
_boxes: weakref.WeakKeyDictionary[Any, tuple[int, Box | None]] = weakref.WeakKeyDictionary()
_alphas: weakref.WeakKeyDictionary[Any, tuple[int, bool]] = weakref.WeakKeyDictionary()
_forms: weakref.WeakKeyDictionary[Any, tuple[tuple[int, int], Form]] = weakref.WeakKeyDictionary()


def revision(resource: Any) -> int:
    """A number that the resource's next update will change.

    pygfx counts no updates while a whole upload is due, and what is culled may stay in that state for ever.
    An upload of every chunk comes to the same, and is counted.
    """
    if resource._chunks_dirt_flag == 2:
        resource._chunk_mask.fill(True)
        resource._chunks_dirt_flag = 1
    return int(resource.rev)


@cache
def updates_itself(kind: Any) -> bool:
    """Whether a class runs code of its own before each draw, as text, skins and helpers do."""
    hooks = "_update_object", "_update_world_transform"
    return any(getattr(kind, name) is not getattr(gfx.WorldObject, name) for name in hooks)


def is_plain_mesh(node: Any) -> bool:
    """Whether it is drawn as the triangles of its geometry, where its matrix puts them."""
    return (
        isinstance(node, gfx.Mesh)
        and not isinstance(node, gfx.InstancedMesh | gfx.SkinnedMesh)
        and registry.get_render_function(node._self()) in _PLAIN_SHADERS
        and node.nonlinear_transform is None
        and not getattr(node.material, "wireframe", False)
        and isinstance(getattr(node.geometry, "positions", None), gfx.Buffer)
        and isinstance(getattr(node.geometry, "indices", None), gfx.Buffer)
        and all(
            getattr(node.geometry, f"morph_{name}", None) is None
            for name in ("positions", "normals", "colors")
        )
    )


def box_of(positions: Any) -> Box | None:
    rev, known = revision(positions), _boxes.get(positions)
    if known is None or known[0] != rev:
        points = positions.view
        is_sound = points is not None and positions.format == "3xf4" and points.shape[1:] == (3,)
        box = (*points.min(axis=0).tolist(), *points.max(axis=0).tolist()) if is_sound else None
        known = _boxes[positions] = rev, box
    return known[1]


def form_of(geometry: Any) -> Form:
    """Of a plain mesh. Revisions are unique over all buffers, and a new `draw_range` has a new one."""
    positions, indices = geometry.positions, geometry.indices
    revs, known = (revision(positions), revision(indices)), _forms.get(geometry)
    if known is None or known[0] != revs:
        points, faces, (first, count) = positions.view, indices.view, indices.draw_range

        def read() -> tuple[NDArray[Any], NDArray[Any]] | None:
            if (
                faces is None
                or faces.ndim != 2
                or faces.shape[1] not in (3, 4)
                or faces.dtype.kind not in "iu"
            ):
                return None
            drawn = faces[first : first + count]
            return points, (drawn[:, _QUAD_AS_TRIANGLES] if faces.shape[1] == 4 else drawn).reshape(-1, 3)

        known = _forms[geometry] = revs, Form(count, read)
    return known[1]


def is_hideable(material: Any) -> bool:
    return bool(material.depth_test and material.depth_compare in ("<", "<="))


def may_be_solid(material: Any) -> bool:
    """All that `is_solid` asks but alpha, of whose changes pygfx tells nobody."""
    return bool(
        is_hideable(material)
        and material.depth_write
        and (material.alpha_method == "opaque" or material.alpha_mode in ("auto", "blend"))
        and not material.clipping_plane_count
        and not material._gfx_use_alpha_test
    )


def is_solid(node: Any) -> bool:
    """Whether a plain mesh replaces the colour and depth of every pixel that it covers from the front."""
    return may_be_solid(node.material) and _replaces_color(node)


def deepens(material: Any) -> bool:
    """Whether it can put a greater depth in the buffer, and so uncover what is drawn after it."""
    return bool(
        material.depth_write and not (material.depth_test and material.depth_compare in ("<", "<=", "=="))
    )


def is_pane(node: Any, *, plain: bool) -> bool:
    """Whether it writes depth and lets what was drawn before it show, so that no later wall covers that."""
    material = node.material
    if not material.depth_write or material.alpha_method in ("opaque", "stochastic"):
        return False
    is_known = plain or (type(material) in _PLAIN_STROKES and not material.aa)
    return not (is_known and _replaces_color(node))


def _replaces_color(node: Any) -> bool:
    material = node.material
    if material.alpha_method == "opaque":
        return True
    uniforms, image = material.uniform_buffer.data, getattr(material, "map", None)
    colors = getattr(node.geometry, "colors", None)
    return bool(
        material.alpha_mode in ("auto", "blend")
        and uniforms["opacity"] == 1
        and uniforms["color"][3] == 1
        and (image is None or _is_opaque(image.texture))
        and (colors is None or _is_opaque(colors))
    )


def _is_opaque(resource: Any) -> bool:
    rev, known = revision(resource), _alphas.get(resource)
    if known is None or known[0] != rev:
        data, is_opaque = resource.view, False
        if data is not None:
            full = np.iinfo(data.dtype).max if data.dtype.kind in "iu" else 1
            is_opaque = data.ndim == 1 or data.shape[-1] in (1, 3) or bool((data[..., -1] == full).all())
        known = _alphas[resource] = rev, is_opaque
    return known[1]
