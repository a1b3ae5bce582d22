"""One stage of a Quake 3 shader, held still: its image, its colour and how it blends."""

from typing import Literal, NamedTuple, TypeAlias

from sightcull.formats.bsp.scripts import Directives

Blend: TypeAlias = Literal["replace", "blend", "add", "add by alpha", "filter", "darken"]

_SHORT_BLENDS = {
    "add": ["gl_one", "gl_one"],
    "filter": ["gl_dst_color", "gl_zero"],
    "blend": ["gl_src_alpha", "gl_one_minus_src_alpha"],
}
_CUTOFFS = {"gt0": 1 / 255, "ge128": 0.5, "lt128": 0.5}
_FROM_LIGHT = ("vertex", "exactvertex", "lightingdiffuse")
_LARGEST = 1e6


class Stage(NamedTuple):
    image: str  # empty for plain white
    blend: Blend
    color: tuple[float, ...]
    opacity: float
    cutoff: float | None
    scale: tuple[float, float]
    clamped: bool
    is_light: bool  # the light map
    vertex_lit: bool
    # A reflection, a highlight or close-up grain: the surface is better off without it than with it alone.
    is_ornament: bool


def stage_of(directives: Directives) -> Stage:
    def words(*keywords: str) -> list[str]:
        return next((directives[each][-1] for each in keywords if each in directives), []) or [""]

    image = words("map", "clampmap")[0] or [*words("animmap", "clampanimmap"), ""][1]
    mapping, rgb, alpha = words("tcgen", "texgen")[0], words("rgbgen"), words("alphagen")
    across = down = 1.0
    for change in directives.get("tcmod", []):
        if change[:1] == ["scale"]:
            across, down = across * _number(change, 1), down * _number(change, 2)
    return Stage(
        image="" if image.startswith(("$", "*")) else image,
        blend=_blend(*[*_SHORT_BLENDS.get(words("blendfunc")[0], words("blendfunc")), ""][:2]),
        color=tuple(_level(rgb, channel) for channel in range(3)),
        opacity=_level(alpha, 0),
        cutoff=_CUTOFFS.get(words("alphafunc")[0]),
        scale=(across, down) if max(abs(across), abs(down)) < _LARGEST else (1.0, 1.0),
        clamped="clampmap" in directives or "clampanimmap" in directives,
        is_light=image == "$lightmap" or mapping == "lightmap",
        vertex_lit=rgb[0] in _FROM_LIGHT,
        is_ornament=mapping == "environment"
        or "detail" in directives
        or alpha[0] in ("lightingspecular", "portal"),
    )


def _blend(source: str, target: str) -> Blend:
    if source in ("gl_dst_color", "gl_one_minus_dst_color") or (source, target) == (
        "gl_zero",
        "gl_src_color",
    ):
        return "filter"
    if source == "gl_zero":
        return "darken"
    if target in ("", "gl_zero"):
        return "replace"
    if target in ("gl_one_minus_src_alpha", "gl_src_alpha"):
        return "blend"
    return "add by alpha" if source == "gl_src_alpha" else "add"


def _level(generator: list[str], channel: int) -> float:
    """A constant, or the mean of a wave."""
    level, generator = 1.0, [bare for word in generator if (bare := word.strip("()"))] or [""]
    if generator[0] in ("const", "constant"):
        level = _number(generator, 1 + channel)
    elif generator[0] == "wave":
        base, amplitude = _number(generator, 2), _number(generator, 3)
        low = base if "sawtooth" in "".join(generator[1:2]) else base - amplitude
        level = (_fraction(low) + _fraction(base + amplitude)) / 2
    return _fraction(level)


def _fraction(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _number(words: list[str], place: int) -> float:
    """1 for what is no number, since that changes neither a colour nor a scale."""
    try:
        number = float(words[place])
    except (IndexError, ValueError):
        return 1.0
    return number if abs(number) < _LARGEST else 1.0
