"""Quake 3's shader scripts, as lines of words. Only the shaders that a map asks for are taken apart."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from sightcull.errors import FormatError
from sightcull.formats.bsp.archives import plain_name
from sightcull.formats.bsp.game import Game
from sightcull.formats.resources import quoted_path

# The words after each keyword, each time that it is used. All are in lower case.
Directives: TypeAlias = dict[str, list[list[str]]]

_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_BRACE = re.compile(r"[{}]")
_MOST_STAGES = 8  # as in the game
_BYTES_PER_LETTER = 64


class Shader(NamedTuple):
    general: Directives
    stages: list[Directives]


class Scripts:
    """Of two shaders with one name, that from the later archive or file counts, and in one file the first."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._bodies: dict[str, str] = {}
        for name in game.names_in("scripts", ".shader"):
            try:
                content = game.fetch(name)
                game.allowance.spend(0, "the script", scratch=_BYTES_PER_LETTER * len(content))
            except FormatError as error:
                game.warnings.add(quoted_path(name), f"{error}, so it is passed over")
                continue
            text = _COMMENT.sub(" ", content.decode("utf-8-sig", errors="replace").lower())
            for shader, body in _blocks(text):
                self._bodies.setdefault(shader, body)

    def get(self, name: str) -> Shader | None:
        body = self._bodies.get(without_suffix(name))
        if body is None:
            return None
        general, *rest = _BRACE.split(body)
        return Shader(
            _directives("\n".join([general, *rest[1::2]])), [*map(_directives, rest[::2][:_MOST_STAGES])]
        )


def without_suffix(name: str) -> str:
    return re.sub(r"\.[a-z]{3,4}$", "", plain_name(name))


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each name and what its braces hold. A stray closing brace is passed over, as is a block left open."""
    depth = start = end = 0
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            start = start if depth else brace.end()
            depth += 1
            continue
        if depth == 1 and (before := text[end : start - 1].split()):
            yield without_suffix(before[-1].strip('"')), text[start : brace.start()]
        depth = max(depth - 1, 0)
        end = end if depth else brace.end()


def _directives(text: str) -> Directives:
    directives: Directives = {}
    for line in re.sub(r'[()"]', " ", text).splitlines():
        if words := line.split():
            directives.setdefault(words[0], []).append(words[1:])
    return directives
