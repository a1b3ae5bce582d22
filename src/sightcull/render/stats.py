"""What a picture cost."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sightcull._drawlist.stage_times import StageTimes


@dataclass(frozen=True, kw_only=True)
class RenderStats:
    """Made by `Renderer.stats`: the counters of its last picture."""

    draw_calls: int = 0
    """Those of the picture and of its shadow maps."""
    shadow_passes: int = 0
    """The shadow maps that were drawn. Each face of a light and each cascade is one."""
    shadow_casters: int = 0
    """The objects drawn into them, counted once for each map."""
    occlusion_queries: int = 0
    """The boxes that were tested against the picture's depth."""
    uploaded_bytes: int = 0
    """What was sent to the device."""
    ms: Mapping[str, float] = field(default_factory=StageTimes)
    """Milliseconds, by stage."""
