"""`python -m tools.reference` writes docs/api.md from the docstrings."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tools import surface
from tools.surface import Call, Member

PAGE = Path(__file__).parent.parent / "docs" / "api.md"
_WIDTH = 110
_INTRODUCTION = """\
# API reference

All that `sightcull` and the modules of `sightcull.adapters` export. Every other submodule, and every name
with an underscore, is private. `python -m tools.reference` writes this page from the docstrings.

The [command line](command-line.md) and the attributes that [Tiled](tiled.md#how-nodes-map) and
[Quake](quake.md#nodes) maps give their nodes are public too. A class that is "made by" something has no
public constructor. Such classes, `Reason`, the stages in `ms` and JSON results may gain members.

| in a type | means |
|---|---|
| `VectorLike` | any sequence of numbers |
| `ColorLike` | sRGB as `(r, g, b)` or `(r, g, b, a)` in 0..1, or text such as `"#ff8800"` |
| `Vector` | a `tuple[float, ...]` whose arithmetic works on each component |
| `ArrayLike`, `NDArray` | as in `numpy.typing` |

A node's keyword that is left at None gives the property its first value."""


def page() -> str:
    names = sorted(surface.exports(), key=lambda name: ("." in name, name.lower()))
    blocks = [_INTRODUCTION, ", ".join(map(_link, names)).replace(", ", ",\n")]
    for name in names:
        blocks += [f"## {name}", *_entry(surface.exports()[name])]
    return "\n\n".join(blocks) + "\n"


def _link(name: str) -> str:
    return f"[`{name}`](#{name.lower().replace('.', '')})" if name in surface.exports() else f"`{name}`"


def _entry(thing: Any) -> Iterator[str]:
    is_class = inspect.isclass(thing)
    call = surface.constructor_of(thing) if is_class else surface.call_of(thing)
    if call is not None:
        yield f"```py\n{_signature(thing.__name__, call, width=_WIDTH)}\n```"
    yield surface.doc_of(thing)
    if not is_class:
        return
    bases = surface.bases_of(thing)
    nearest = [base for base in bases if not any(base in other.__mro__[1:] for other in bases)]
    if nearest:
        yield f"Derives from {' and '.join(_link(base.__name__) for base in nearest)}."
    if call is not None and call.passed_on:
        yield _options(call, nearest[0] if nearest else None)
    members = [*surface.members_of(thing)]
    for kind, lead in ("attribute", "Attributes"), ("read-only", "Read-only attributes"):
        if names := [f"`{each.name}`" for each in members if each.kind == kind and not each.doc]:
            yield textwrap.fill(f"{lead}, as above: {', '.join(names)}.", _WIDTH)
    if described := [_member(each) for each in members if each.doc]:
        yield "\n".join(described)


def _options(call: Call, base: type | None) -> str:
    above = base and surface.constructor_of(base)
    shared = {*above.passed_on, *(each.name for each in above.parameters)} if above else set()
    own = ", ".join(f"`{name}`" for name in call.passed_on if name not in shared)
    parts = filter(None, [own, shared and f"the keywords of `{base.__name__}`"])
    return textwrap.fill(f"`options` are {' and '.join(parts)}.", _WIDTH)


def _signature(name: str, call: Call, *, width: int | None = None) -> str:
    parts, starred = [], False
    for each in call.parameters:
        if each.position is None and each.by_keyword and not starred:
            parts.append("*")
        starred = each.position is None
        parts.append(f"{each.name}: {each.type}" + ("" if each.default is None else f" = {each.default}"))
    parts += ["**options"] * bool(call.passed_on)
    returns = "" if call.returns in ("", "None") else f" -> {call.returns}"
    line = f"{name}({', '.join(parts)}){returns}"
    if width is None or len(line) <= width:
        return line
    return "".join([f"{name}(\n", *(f"    {part},\n" for part in parts), f"){returns}"])


def _member(member: Member) -> str:
    if member.call is not None:
        head = _signature(member.name, member.call)
    else:
        head = member.name + (member.type and f"{' =' if member.kind == 'constant' else ':'} {member.type}")
    note = f" ({member.kind})" if member.kind in ("read-only", "class method") else ""
    return f"- `{head}`{note}\\\n{textwrap.indent(member.doc, '  ')}"


def undocumented() -> Iterator[str]:
    """A member that is also an argument may be left to its class's docstring."""
    for name, thing in surface.exports().items():
        if not (doc := surface.doc_of(thing)):
            yield name
        if inspect.isclass(thing):
            call = surface.constructor_of(thing)
            described = (
                {each.name for each in call.parameters} & set(re.findall(r"`(\w+)`", doc)) if call else ()
            )
            for member in surface.members_of(thing):
                if not member.doc and member.name not in described:
                    yield f"{name}.{member.name}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
