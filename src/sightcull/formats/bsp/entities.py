"""The text that lists a map's entities: blocks in braces, of keys and values in quotes."""

import re
from typing import TypeAlias

from sightcull.errors import FormatError
from sightcull.formats.bsp.game import Game
from sightcull.formats.bsp.names import text_of
from sightcull.formats.bsp.space import FARTHEST
from sightcull.formats.wording import quoted

Entity: TypeAlias = dict[str, str]

_TOKEN = re.compile(r'"(?P<quoted>[^"]*)"|//[^\n]*|(?P<brace>[{}"])|(?P<word>[^\0- {}"]+)')
_BYTES_PER_ENTITY, _BYTES_PER_KEY = 2000, 200


def parse_entities(lump: bytes, game: Game) -> list[Entity]:
    lump = lump.partition(b"\0")[0]
    size = _BYTES_PER_ENTITY * lump.count(b"{") + _BYTES_PER_KEY * len(lump) // 16
    game.allowance.spend(size, "the entities")
    text = text_of(lump.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    entities: list[Entity] = []
    words: list[str] | None = None
    for token in _TOKEN.finditer(text):
        brace = token["brace"]
        if token.lastgroup is None:
            continue
        if words is None and brace == "{":
            words = []
        elif words is not None and brace is None:
            words.append(token[token.lastgroup])
        elif words is not None and brace == "}" and len(words) % 2 == 0:
            entities.append(dict(zip(words[::2], words[1::2], strict=True)))
            words = None
        else:
            line = text.count("\n", 0, token.start()) + 1
            raise FormatError(f"line {line} of the entities: {_fault(token[0], words)}")
    if words is not None:
        raise FormatError("the last of the entities has no closing brace")
    return entities


def _fault(token: str, words: list[str] | None) -> str:
    if token == '"':
        return "a quotation mark is never closed"
    if words is None:
        return f"{quoted(token.strip(chr(34)))} is outside any entity"
    return f"the key {quoted(words[-1])} has no value" if token == "}" else "an entity starts inside another"


def numbers_in(entity: Entity, key: str, count: int, game: Game) -> list[float] | None:
    """None if the entity lacks the key, or with a warning if its value is not that many numbers."""
    words = entity.get(key, "").split()
    if not words:
        return None
    try:
        numbers = [float(word) for word in words]
    except ValueError:
        numbers = []
    if len(numbers) == count and all(abs(number) <= FARTHEST for number in numbers):
        return numbers
    place = f"{quoted(entity.get('classname', ''))} with {quoted(entity[key])}"
    game.warnings.add(
        place, f'"{key}" is not {"a number" if count == 1 else f"{count} numbers"}, so it is ignored'
    )
    return None
