"""What the viewer shows of levels of detail: a tint for each model's level, and a gauge of the budget."""

from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sightcull._drawlist.drawlist import Batch, DrawList
from sightcull.app.reports import size_text
from sightcull.app.solid.overlays import with_image, zoom_of
from sightcull.assets.material import Material
from sightcull.assets.texture import Texture
from sightcull.scene.frame import Frame
from sightcull.scene.frame_stats import FrameStats

TINTS = ((70, 130, 255), (70, 235, 110), (255, 225, 50), (255, 60, 60))  # from the coarsest to the finest
RESIDENT, LOADING, OVER = (110, 190, 255), (255, 190, 70), (255, 90, 90)

_WIDTH, _PADDING, _LINE, _BAR, _FONT_SIZE = 280, 8, 19, 10, 14
_PANEL, _EMPTY, _TEXT = (0, 0, 0, 200), (75, 75, 80), (235, 235, 235)
_CLAY = {sides: Material(double_sided=sides, alpha_mode="opaque")._version() for sides in (False, True)}


class _Reading(NamedTuple):
    resident: int
    loading: int
    budget: int
    pending: int
    trouble: str
    has_legend: bool


class DetailView:
    """It keeps the gauge's image while the figures stay the same."""

    def __init__(self) -> None:
        self.tints = False
        self._font, self._texture = ImageFont.load_default(_FONT_SIZE), Texture(np.zeros((1, 1)))
        self._drawn: _Reading | None = None

    def over(self, draw_list: DrawList, frame: Frame) -> DrawList:
        """`frame` is the scene's last, and the scene is locked."""
        stats = frame.stats
        figures = stats.resident_bytes, stats.loading_bytes, stats.memory_budget, stats.pending_loads
        if (reading := _Reading(*figures, trouble(stats), self.tints)) != self._drawn:
            self._texture.update(np.asarray(self._gauge(reading)))
            self._drawn = reading
        if self.tints:
            draw_list = _tinted(draw_list, frame)
        size = np.multiply(self._texture.size, zoom_of(draw_list.viewpoint.size))
        return with_image(draw_list, self._texture, (0, 0), size)

    def _gauge(self, reading: _Reading) -> Image.Image:
        resident, loading, budget, pending, trouble, has_legend = reading
        lines = [(f"{size_text(resident)} of {size_text(budget)} in memory", _TEXT)]
        lines += [(f"{size_text(loading)} loading, {pending:,} pending", LOADING if pending else _TEXT)]
        lines += [(trouble, OVER)] if trouble else []
        top = 2 * _PADDING + _BAR
        panel = Image.new("RGBA", (_WIDTH, top + _LINE * (len(lines) + has_legend) + _PADDING // 2), _PANEL)
        draw, span = ImageDraw.Draw(panel), _WIDTH - 2 * _PADDING
        filled = OVER if resident > budget else RESIDENT
        for amount, color in ((budget, _EMPTY), (resident + loading, LOADING), (resident, filled)):
            if length := round(span * min(amount / budget, 1)):
                draw.rectangle((_PADDING, _PADDING, _PADDING + length - 1, _PADDING + _BAR - 1), color)
        for text, color in lines:
            draw.text((_PADDING, top - 2), text, color, self._font)
            top += _LINE
        if has_legend:
            draw.text((_PADDING, top - 2), "coarsest", _TEXT, self._font)
            draw.text((_WIDTH - _PADDING, top - 2), "finest", _TEXT, self._font, anchor="ra")
            for left, color in zip(range(76, _WIDTH, 37), TINTS, strict=False):
                draw.rectangle((left, top + 1, left + 33, top + 12), color)
        return panel


def trouble(stats: FrameStats) -> str:
    """Empty if the budget gives all that is wanted."""
    if stats.bytes_over_budget:
        return f"{size_text(stats.bytes_over_budget)} over budget"
    return f"{stats.starved_models:,} starved" if stats.starved_models else ""


def _tinted(draw_list: DrawList, frame: Frame) -> DrawList:
    """The frame's instances come first in `draw_list`, and the viewer's lines after them."""
    detail, own = frame._tree.detail, frame._draw_list
    assert detail is not None
    assert isinstance(own, DrawList)
    levels, counts = detail.levels_at(own.keys)
    places = np.flatnonzero(levels >= 0)
    fineness = 1 - (counts - 1 - levels)[places] / np.maximum(counts[places] - 1, 1)
    instances = draw_list.instances.copy()
    colors = instances["color"][places] & np.uint32(0xFF000000)
    for shift, channel in zip((0, 8, 16), np.transpose(TINTS), strict=True):
        colors |= (
            np.interp(fineness, np.linspace(0, 1, len(TINTS)), channel).round().astype(np.uint32) << shift
        )
    instances["color"][places] = colors
    is_tinted = np.zeros(len(instances), np.bool_)
    is_tinted[places] = True
    before = np.r_[0, is_tinted.cumsum()].tolist()
    batches = tuple(
        _in_clay(batch) if before[batch.stop] - before[batch.start] == batch.stop - batch.start else batch
        for batch in draw_list.batches
    )
    return draw_list._replace(instances=instances, batches=batches)


def _in_clay(batch: Batch) -> Batch:
    """A tint cannot be told on a coloured texture. One that may shape the outline has to stay."""
    values = batch.material.values
    if batch.blended or values.alpha_mode == "mask":
        return batch
    return batch._replace(material=_CLAY[values.double_sided])
