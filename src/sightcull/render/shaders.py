"""WGSL files, with `#if NAME`, `#else` and `#endif` lines so that a shader holds only what it uses."""

from collections.abc import Collection
from functools import cache
from pathlib import Path


@cache
def _lines(name: str) -> list[str]:
    return (Path(__file__).parent / "wgsl" / f"{name}.wgsl").read_text(encoding="utf-8").splitlines()


def shader_source(names: Collection[str], features: Collection[str]) -> str:
    """The files joined, without the parts whose feature is not in `features`."""
    kept = []
    conditions: list[bool] = []
    for line in (line for name in names for line in _lines(name)):
        match line.split():
            case ["#if", feature]:
                conditions.append(feature in features)
            case ["#else"]:
                conditions[-1] = not conditions[-1]
            case ["#endif"]:
                conditions.pop()
            case _ if all(conditions):
                kept.append(line)
    return "\n".join(kept)
