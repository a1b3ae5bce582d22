"""What Panda3D's render states mean for culling."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from panda3d import core

_DEPTH = core.DepthTestAttrib
_CUTTING = core.AlphaTestAttrib, core.ClipPlaneAttrib, core.ScissorAttrib
_TELLING = (
    *_CUTTING,
    core.AntialiasAttrib,
    core.ColorBlendAttrib,
    core.ColorWriteAttrib,
    core.CullBinAttrib,
    core.CullFaceAttrib,
    core.DepthOffsetAttrib,
    core.DepthTestAttrib,
    core.DepthWriteAttrib,
    core.LogicOpAttrib,
    core.RenderModeAttrib,
    core.ShaderAttrib,
    core.StencilAttrib,
    core.TransparencyAttrib,
)
_SLOTS = [kind.get_class_slot() for kind in _TELLING]


class Verdict(NamedTuple):
    is_plain: bool  # it draws its triangles where they are, and nothing of them behind a wall
    is_solid: bool
    spoils: bool  # it can let things show that are behind a wall
    two_sided: bool
    clockwise: bool


class Style:
    """The part of a net state that culling depends on. States that agree in it have one `Style`."""

    def __init__(self, state: Any) -> None:
        self.state = state
        self._verdicts: dict[bool, Verdict] = {}

    def under(self, state: Any) -> "Style":
        """The style of a node or geom below this one, given its own state."""
        return self if state.is_empty() else _composed(self, state.this, state)

    def verdict(self, trust_shaders: bool) -> Verdict:
        if trust_shaders not in self._verdicts:
            self._verdicts[trust_shaders] = _judge(self.state, trust_shaders)
        return self._verdicts[trust_shaders]


def style_of(state: Any) -> Style:
    return _interned(core.RenderState.make_empty()).under(state)


def forget_states() -> None:
    """Or their textures would be kept alive."""
    _composed.cache_clear()


@lru_cache(maxsize=1024)
def _composed(above: Style, address: int, state: Any) -> Style:
    net, kept = above.state.compose(state), core.RenderState.make_empty()
    for slot in filter(net.has_attrib, _SLOTS):
        attrib = net.get_attrib(slot)
        if isinstance(attrib, core.ShaderAttrib):  # whose inputs may change in every frame
            attrib = attrib.clear_all_shader_inputs()
        elif isinstance(attrib, core.ClipPlaneAttrib) and attrib.get_num_on_planes():
            attrib = _some_clip_plane()
        kept = kept.set_attrib(attrib, net.get_override(slot))
    return _interned(kept)


@cache
def _some_clip_plane() -> Any:
    """It stands for the user's, which would be kept alive."""
    return core.ClipPlaneAttrib.make().add_on_plane(core.NodePath(core.PlaneNode("")))


@lru_cache(maxsize=1024)
def _interned(state: Any) -> Style:
    return Style(state)


def _judge(state: Any, trust_shaders: bool) -> Verdict:
    def attrib(kind: Any) -> Any:
        return state.get_attrib_def(kind.get_class_slot())

    test, shader = attrib(_DEPTH).mode, attrib(core.ShaderAttrib)
    writes = attrib(core.DepthWriteAttrib).mode == core.DepthWriteAttrib.M_on and test != _DEPTH.M_none
    transparency, smoothing = attrib(core.TransparencyAttrib).mode, attrib(core.AntialiasAttrib)
    smooths = smoothing.mode_type & smoothing.M_polygon and (
        smoothing.mode_type != smoothing.M_auto or smoothing.mode_quality == smoothing.M_better
    )
    blends = (
        transparency not in (core.TransparencyAttrib.M_none, core.TransparencyAttrib.M_binary)
        or attrib(core.ColorBlendAttrib).rgb_mode != core.ColorBlendAttrib.M_none
        or attrib(core.ColorWriteAttrib).channels != core.ColorWriteAttrib.C_all
        or attrib(core.LogicOpAttrib).operation != core.LogicOpAttrib.O_none
    )
    stencils, offset = state.has_attrib(core.StencilAttrib), attrib(core.DepthOffsetAttrib)
    bins = core.CullBinManager.get_global_ptr()
    opaque_bin, own_bin = bins.find_bin("opaque"), state.get_bin_index()
    is_plain = (
        test in (_DEPTH.M_less, _DEPTH.M_less_equal)
        and attrib(core.RenderModeAttrib).mode
        in (core.RenderModeAttrib.M_unchanged, core.RenderModeAttrib.M_filled)
        and (offset.offset, offset.min_value, offset.max_value) == (0, 0, 1)
        and (trust_shaders or shader.shader is None)
        and not (shader.instance_count or stencils or smooths)
    )
    is_cut = (
        transparency != core.TransparencyAttrib.M_none
        or attrib(core.AlphaTestAttrib).mode not in (_DEPTH.M_none, _DEPTH.M_always)
        or attrib(core.ClipPlaneAttrib).get_num_on_planes()
        or not attrib(core.ScissorAttrib).is_off()
    )
    deepens = test not in (_DEPTH.M_less, _DEPTH.M_less_equal, _DEPTH.M_equal, _DEPTH.M_never)
    is_early = bins.get_bin_sort(own_bin) <= bins.get_bin_sort(opaque_bin)
    culled = attrib(core.CullFaceAttrib).effective_mode
    return Verdict(
        is_plain=is_plain,
        is_solid=is_plain and writes and own_bin == opaque_bin and not (blends or is_cut),
        spoils=(writes and deepens) or (is_early and (stencils or (writes and bool(blends or smooths)))),
        two_sided=culled == core.CullFaceAttrib.M_cull_none,
        clockwise=culled == core.CullFaceAttrib.M_cull_counter_clockwise,
    )
