"""What a bake tells its caller."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class BakedLevel:
    """Lengths are in the model's own units."""

    quality: str
    file: str  # its name in the folder
    byte_size: int
    triangles: int
    image_size: int  # the longest side of any texture, or 0
    error: float
    texel_size: float
    resident_bytes: int


@dataclass(frozen=True)
class BakedModel:
    source: str  # as it was given
    status: Literal["baked", "unchanged", "failed"]
    levels: tuple[BakedLevel, ...] = ()  # the coarsest first
    warnings: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class BakeReport:
    scene: Path
    models: tuple[BakedModel, ...]  # in the order given
    warnings: tuple[str, ...]  # those about no single model

    @property
    def failed(self) -> tuple[BakedModel, ...]:
        return tuple(model for model in self.models if model.status == "failed")
