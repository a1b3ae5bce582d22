"""What a cull found, and what it cost."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class FrameStats:
    """Made by `Frame.stats`: the counters of one cull."""

    nodes: int
    """The nodes in the tree, without the root."""
    tested: int
    """The bounds that were tested, those of whole regions too."""
    drawn: int
    """The drawables in the frame."""
    culled_frustum: int
    """Those that are shown and on the camera's layers, but outside its view or their clips."""
    culled_occlusion: int = 0
    """Those that are in the view, but behind others."""
    triangles: int
    """The triangles in the frame."""
    occluder_triangles: int = 0
    """The triangles that the CPU rasterised."""
    cells: int = 0
    """The cells of occlusion culling that are in the view."""
    cell_queries: int = 0
    """The boxes of cells that were asked about."""
    lights: int = 0
    """The light nodes that light the picture."""
    lights_skipped: int = 0
    """Those that are shown and on the camera's layers, but give its view no light."""
    shadows: int = 0
    """The lights that have a shadow."""
    shadows_over_budget: int = 0
    """Those that reach the view and want a shadow, but get none."""
    camera_textures: int = 0
    """The `CameraTexture`s whose cameras were culled for this frame."""
    memory_budget: int = 0
    """The scene's, in bytes."""
    resident_bytes: int = 0
    """The size of the levels of detail that are loaded."""
    loading_bytes: int = 0
    """What is set aside for loads in flight."""
    bytes_over_budget: int = 0
    """By how much the coarsest levels, which always stay, pass the budget."""
    pending_loads: int = 0
    """The loads that run or wait. It is 0 once the levels have settled."""
    starved_models: int = 0
    """The models that a larger budget would give a finer level."""
    ms: Mapping[str, float]
    """Milliseconds, by stage."""
