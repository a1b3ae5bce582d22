"""What a picture cost."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sightcull._drawlist.stage_times import StageTimes


@dataclass(frozen=True, kw_only=True)
class RenderStats:
    """The counters of a renderer's last picture."""

    draw_calls: int = 0
    shadow_passes: int = 0
    shadow_casters: int = 0
    occlusion_queries: int = 0
    uploaded_bytes: int = 0
    ms: Mapping[str, float] = field(default_factory=StageTimes)  # by stage
