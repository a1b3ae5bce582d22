"""What a bake tells its caller."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class BakedLevel:
    """Made by `bake_levels`: one level of a model. Lengths are in the model's own units."""

    quality: str
    """It is "Thumb", "Low", "Medium" or "High"."""
    file: str
    """Its name in the folder."""
    byte_size: int
    """The size of that file."""
    triangles: int
    """How many it has."""
    image_size: int
    """The longest side of any texture, or 0."""
    error: float
    """The greatest distance between it and the source."""
    texel_size: float
    """The width of a texel on its surface."""
    resident_bytes: int
    """What it counts for in a memory budget."""


@dataclass(frozen=True)
class BakedModel:
    """Made by `bake_levels`: what became of one model."""

    source: str
    """Its path, as it was given."""
    status: Literal["baked", "unchanged", "failed"]
    """It is "unchanged" if the folder had its levels already."""
    levels: tuple[BakedLevel, ...] = ()
    """The coarsest first."""
    warnings: tuple[str, ...] = ()
    """What was left out, or missed its limit."""
    error: str | None = None
    """Why it failed, or None."""


@dataclass(frozen=True)
class BakeReport:
    """Made by `bake_levels`: what it did."""

    scene: Path
    """The `scene.svx.json`, for `Scene.load`."""
    models: tuple[BakedModel, ...]
    """In the order that they were given."""
    warnings: tuple[str, ...]
    """Those that are about no single model."""

    @property
    def failed(self) -> tuple[BakedModel, ...]:
        """The models that could not be baked."""
        return tuple(model for model in self.models if model.status == "failed")
