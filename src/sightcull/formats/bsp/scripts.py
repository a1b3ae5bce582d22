"""Quake 3's shader scripts, as lines of words. Only the shaders that a map asks for are taken apart."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from sightcull.errors import FormatError
from sightcull.formats.bsp.game import Game, naming
from sightcull.formats.bsp.names import text_of, without_suffix
from sightcull.formats.resources import quoted_path

# The words after each keyword, each time that it is used. All are in lower case.
Directives: TypeAlias = dict[str, list[list[str]]]

_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_BRACE = re.compile(r"[{}]")
_WORD = re.compile(r'"[^"\r\n]+"|[^\s\0- "]+')
_MOST_STAGES = 8  # as in the game
_BYTES_PER_LETTER, _BYTES_PER_BLOCK = 64, 400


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
            except FormatError as error:
                game.pass_over(name, error)
                continue
            with naming(name):
                size = _BYTES_PER_BLOCK * (content.count(b"{") + content.count(b"}"))
                game.allowance.spend(size, "its shaders", scratch=_BYTES_PER_LETTER * len(content))
            for shader, body in _blocks(_COMMENT.sub(" ", text_of(content).lower())):
                self._bodies.setdefault(shader, body)

    def get(self, name: str) -> Shader | None:
        """By a plain name without its suffix."""
        body = self._bodies.get(name)
        if body is None:
            return None
        self._game.allowance.spend(_BYTES_PER_LETTER * len(body), f"the shader {quoted_path(name)}")
        general, *rest = _BRACE.split(body)
        return Shader(
            _directives("\n".join([general, *rest[1::2]])), [*map(_directives, rest[::2][:_MOST_STAGES])]
        )


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each name and what its braces hold. A stray closing brace is passed over, as is a block left open."""
    depth = start = end = 0
    for brace in _BRACE.finditer(text):
        if brace[0] == "{":
            start = start if depth else brace.end()
            depth += 1
            continue
        if depth == 1 and (before := _WORD.findall(text, end, start - 1)):
            yield without_suffix(before[-1].strip('"')), text[start : brace.start()]
        depth = max(depth - 1, 0)
        end = end if depth else brace.end()


def _directives(text: str) -> Directives:
    directives: Directives = {}
    for line in text.replace("\r", "\n").split("\n"):
        if words := [word.strip('"') for word in _WORD.findall(line)]:
            directives.setdefault(words[0], []).append(words[1:])
    return directives
