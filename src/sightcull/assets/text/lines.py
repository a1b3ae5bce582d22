"""Text to lines of placed units. Lengths are in 64ths of a pixel."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from operator import add
from typing import NamedTuple

from sightcull.assets.text import bidi
from sightcull.assets.text.clusters import (
    LONGEST_UNIT,
    SPACES,
    clusters,
    is_shaped_by_word,
    may_break,
    paragraphs,
)
from sightcull.assets.text.face import Face

_TAB_DIGITS = 4
_LONGEST_LIGATURE = 4


class Line(NamedTuple):
    units: Sequence[str]  # from left to right
    pens: list[int]  # where each unit starts, and then where the line ends
    right_to_left: bool


class _Paragraph(NamedTuple):
    units: Sequence[str]  # in reading order
    advances: list[int]
    kerning: list[int]  # between each unit and the next
    levels: list[int] | None  # None if all runs left to right
    base_level: int
    tab: int


def set_lines(text: str, face: Face, limit: int | None, *, justify: bool) -> list[Line]:
    """At least one line. Only a line of a single unit can be longer than `limit`."""
    lines = []
    for characters in paragraphs(text):
        paragraph = _measured(characters, face, limit)
        count = len(paragraph.units)
        if limit is None or not count:
            lines.append(_line(paragraph, 0, count, None))
        else:
            for start, stop, wrapped in _wrapped(paragraph, limit):
                lines.append(_line(paragraph, start, stop, limit if justify and wrapped else None))
    return lines


def _measured(characters: str, face: Face, limit: int | None) -> _Paragraph:
    units = clusters(characters, shaped=face.shapes)
    base_level, levels = 0, None
    if not characters.isascii():
        base_level, levels = bidi.levels_of(units) or (0, None)
        if face.shapes:
            units, levels = _with_words(units, levels, face, limit)
    units, kerning, levels = _with_ligatures(units, levels, face)
    tab = max(_TAB_DIGITS * face.advance("0"), 1)
    return _Paragraph(units, list(map(face.advance, units)), kerning, levels, base_level, tab)


def _with_words(
    units: Sequence[str], levels: list[int] | None, face: Face, limit: int | None
) -> tuple[list[str], list[int] | None]:
    """Join the letters that must be shaped together."""
    joined: list[str] = []
    joined_levels: list[int] = []
    pairs = zip(units, levels or [0] * len(units), strict=True)
    for (by_word, level), group in groupby(pairs, lambda pair: (is_shaped_by_word(pair[0]), pair[1])):
        run = [unit for unit, _ in group]
        joined += _word_pieces(run, face, limit) if by_word else run
        joined_levels += [level] * (len(joined) - len(joined_levels))
    return joined, levels and joined_levels


def _word_pieces(letters: list[str], face: Face, limit: int | None) -> list[str]:
    def fits(piece: str) -> bool:
        return len(piece) <= LONGEST_UNIT and (limit is None or face.advance(piece) <= limit)

    if fits(word := "".join(letters)):
        return [word]
    pieces = letters[:1]
    for letter in letters[1:]:
        if fits(pieces[-1] + letter):
            pieces[-1] += letter
        else:
            pieces.append(letter)
    return pieces


def _with_ligatures(
    units: Sequence[str], levels: list[int] | None, face: Face
) -> tuple[Sequence[str], list[int], list[int] | None]:
    """Join what the font draws as one glyph, mirror what runs backwards, and find the kerning."""
    if levels is None:
        found = [gap for gap in map(face.kerning, units, units[1:]) if gap is not None]
        if len(found) >= len(units) - 1:
            return units, found, None
    joined: list[str] = []
    kerning: list[int] = []
    joined_levels: list[int] = []
    for unit, level in zip(units, levels or [0] * len(units), strict=True):
        if level % 2:
            unit = bidi.MIRRORED.get(unit, unit)
        # A ligature may join the unit before it in turn, as in a font with "fi" and "ffi" but no "ff".
        gap: int | None = 0
        while joined and joined_levels[-1] == level and not level % 2:
            gap = face.kerning(joined[-1], unit)
            if gap is not None or len(joined[-1] + unit) > _LONGEST_LIGATURE:
                break
            unit = joined.pop() + unit
            del kerning[-1], joined_levels[-1]
        joined.append(unit)
        kerning.append(gap or 0)
        joined_levels.append(level)
    return joined, kerning[1:], levels and joined_levels


def _wrapped(paragraph: _Paragraph, limit: int) -> Iterator[tuple[int, int, bool]]:
    """The start and stop of each line, and whether the paragraph goes on after it."""
    units, start = paragraph.units, 0
    while start < len(units):
        stop, overflows = _fitting(paragraph, start, limit)
        if stop < len(units):
            # A break after an indent would only make an empty line.
            inked = next((place for place in range(start, stop) if units[place] not in SPACES), stop)
            breaks = (place for place in range(stop, inked, -1) if may_break(units[place - 1], units[place]))
            stop = next(breaks, stop)
        end = stop
        while overflows and end > start and units[end - 1] in SPACES:
            end -= 1
        yield start, end, stop < len(units)
        start = stop


def _fitting(paragraph: _Paragraph, start: int, limit: int) -> tuple[int, bool]:
    """The first unit after `start` that is no space and ends past `limit`, and whether anything does."""
    units, advances, kerning, _, _, tab = paragraph
    pen = 0
    for place in range(start, len(units)):
        unit = units[place]
        if unit == "\t":
            pen += _to_tab_stop(pen, tab)
        else:
            pen += advances[place] + (kerning[place - 1] if place > start else 0)
            if pen > limit and place > start and unit not in SPACES:
                return place, True
    return len(units), pen > limit


def _line(paragraph: _Paragraph, start: int, stop: int, stretched_to: int | None) -> Line:
    units = paragraph.units[start:stop]
    if not units:
        return Line(units, [0], False)
    steps = list(map(add, paragraph.advances[start:stop], [*paragraph.kerning[start : stop - 1], 0]))
    if "\t" in units:
        _reach_tab_stops(units, steps, paragraph.tab)
    if stretched_to is not None:
        _stretch_spaces(units, steps, stretched_to)
    if paragraph.levels is not None:
        order = bidi.visual_order(_line_levels(units, paragraph.levels[start:stop], paragraph.base_level))
        units, steps = [units[place] for place in order], [steps[place] for place in order]
    return Line(units, [0, *accumulate(steps)], paragraph.base_level == 1)


def _to_tab_stop(pen: int, tab: int) -> int:
    """A stop less than half a digit away would leave no gap to see, so it is passed."""
    least = tab // (2 * _TAB_DIGITS)
    return least + -(pen + least) % tab


def _reach_tab_stops(units: Sequence[str], steps: list[int], tab: int) -> None:
    pen = 0
    for place, unit in enumerate(units):
        if unit == "\t":
            steps[place] = _to_tab_stop(pen, tab)
        pen += steps[place]


def _stretch_spaces(units: Sequence[str], steps: list[int], length: int) -> None:
    """Share the missing length among the spaces, leaving the indent and all before a tab where they are."""
    spaces: list[int] = []
    inked = False
    for place, unit in enumerate(units):
        if unit == "\t":
            spaces.clear()
        elif unit != " ":
            inked = True
        elif inked:
            spaces.append(place)
    missing = max(length - sum(steps), 0)
    for rank, place in enumerate(spaces):
        steps[place] += missing * (rank + 1) // len(spaces) - missing * rank // len(spaces)


def _line_levels(units: Sequence[str], levels: list[int], base_level: int) -> list[int]:
    """Tabs, and the spaces before a tab or the line's end, run as the paragraph does."""
    trailing = True
    for place in reversed(range(len(units))):
        trailing = units[place] == "\t" or (trailing and units[place] in SPACES)
        if trailing:
            levels[place] = base_level
    return levels
