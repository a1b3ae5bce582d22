"""Smaller copies of an image, each texel the mean of what a surface shows of it."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Pillow
from PIL import ImageDraw

from sightcull.bake.pictures import Role
from sightcull.geometry.color import to_linear, to_srgb

Size: TypeAlias = tuple[int, int]
Plane: TypeAlias = NDArray[Any]  # of float32

_PLAIN = np.linspace(0, 1, 256, dtype=np.float32)
_LINEAR = to_linear(_PLAIN).astype(np.float32)
_FLAT = np.array([0, 0, 1], np.float32)
_LARGEST_MASK = 2048
_NO_WEIGHT = 1e-6
_ROWS_AT_ONCE = 128


def fitted(size: Size, longest: int) -> Size:
    scale = min(longest / max(size), 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def islands(uv_triangles: Iterable[NDArray[Any]], size: Size) -> NDArray[np.uint8] | None:
    """1 where triangles cover the image. None if they reach beyond it, since it may then be tiled."""
    corners = np.concatenate(list(uv_triangles))
    if not (corners.min() > -0.01 and corners.max() < 1.01):
        return None
    mask = Pillow.new("L", fitted(size, _LARGEST_MASK))
    draw = ImageDraw.Draw(mask)
    texels = np.floor(corners * mask.size).clip(0, np.subtract(mask.size, 1)).astype(int)
    for triangle in texels.reshape(-1, 6).tolist():
        draw.polygon(triangle, fill=1)
    return np.asarray(mask.resize(size, Pillow.Resampling.NEAREST))


def scaled(
    pixels: NDArray[np.uint8], sizes: Sequence[Size], role: Role, covered: NDArray[np.uint8] | None = None
) -> list[NDArray[np.uint8]]:
    """RGBA pixels at each size. What is not `covered`, or is transparent, lends its colour to no texel."""
    has_alpha = role.alpha and pixels[..., 3].min() < 255
    table = _LINEAR if role.color else _PLAIN
    weights = np.ones(pixels.shape[:2], np.float32) if covered is None else covered.astype(np.float32)
    totals = _shrunk(weights, sizes)
    alphas: list[Plane | None] = [None] * len(sizes)
    if has_alpha:
        opacity = _weighted(_PLAIN, pixels[..., 3], weights)
        opacities = _shrunk(opacity, sizes)
        alphas = [_means([each], total)[0] for each, total in zip(opacities, totals, strict=True)]
        if not role.solid:
            weights, totals = opacity, opacities
    channels = [_shrunk(_weighted(table, pixels[..., channel], weights), sizes) for channel in range(3)]
    return [
        _as_bytes(_means(sums, total), alpha, role)
        for total, alpha, *sums in zip(totals, alphas, *channels, strict=True)
    ]


def _weighted(table: Plane, channel: NDArray[np.uint8], weights: Plane) -> Plane:
    values = table[channel]
    values *= weights
    return values


def _shrunk(plane: Plane, sizes: Sequence[Size]) -> list[Plane]:
    picture = Pillow.fromarray(plane)
    return [np.array(picture.resize(size, _filter(picture.size, size))) for size in sizes]


def _filter(full: Size, size: Size) -> Pillow.Resampling:
    """Pillow's box takes whole texels, which is uneven unless they divide."""
    divides = full[0] % size[0] == full[1] % size[1] == 0
    return Pillow.Resampling.BOX if divides else Pillow.Resampling.HAMMING


def _means(sums: Sequence[Plane], weights: Plane) -> list[Plane]:
    """Where there is no weight, the mean of the nearest that have some: pull-push (Gortler et al., 1996)."""
    known = weights > _NO_WEIGHT
    means = [total / np.maximum(weights, _NO_WEIGHT) for total in sums]
    if known.all() or not known.any():
        return means
    height, width = weights.shape
    half = [((width + 1) // 2, (height + 1) // 2)]
    # Sums rather than means, so that a lone texel is still known at the top.
    coarse = _means([4 * _shrunk(total, half)[0] for total in sums], 4 * _shrunk(weights, half)[0])
    for mean, around in zip(means, coarse, strict=True):
        spread = Pillow.fromarray(around).resize((width, height), Pillow.Resampling.BILINEAR)
        np.copyto(mean, np.asarray(spread), where=~known)
    return means


def _as_bytes(channels: Sequence[Plane], alpha: Plane | None, role: Role) -> NDArray[np.uint8]:
    pixels = np.full((*channels[0].shape, 4), 255, np.uint8)
    for top in range(0, len(pixels), _ROWS_AT_ONCE):
        rows = slice(top, top + _ROWS_AT_ONCE)
        values = np.stack([channel[rows] for channel in channels], axis=-1)
        if role.color:
            values = to_srgb(values)
        elif role.normal and not role.data:
            vectors = 2 * values - 1
            lengths = np.sqrt(np.einsum("ijk,ijk->ij", vectors, vectors))[..., None]
            values = np.where(lengths > 0.01, vectors / np.maximum(lengths, 0.01), _FLAT) / 2 + 0.5
        pixels[rows, :, :3] = np.rint(values.clip(0, 1) * 255)
        if alpha is not None:
            pixels[rows, :, 3] = np.rint(alpha[rows].clip(0, 1) * 255)
    return pixels
