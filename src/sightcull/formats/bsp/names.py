"""Names and text inside a game, which declare no encoding."""

import json
import re
import unicodedata


def text_of(content: bytes) -> str:
    """What is not Unicode has Quake's own coloured letters or an editor's code page. No byte is lost."""
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        return content.decode("latin-1")


def name_of(field: bytes) -> str:
    """What follows a name's end is whatever the compiler's memory held."""
    return text_of(field.partition(b"\0")[0])


def plain_name(name: str) -> str:
    """What all spellings of a name have in common: case, slashes and the form of accents mean nothing."""
    parts = unicodedata.normalize("NFC", name.casefold()).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", "."))


def without_suffix(name: str) -> str:
    return re.sub(r"\.[a-z]{3,4}$", "", plain_name(name))


def is_twin(name: str) -> bool:
    """Whether it is one of the files in which macOS keeps another's attributes, under the same suffix."""
    return name.rpartition("/")[2].startswith("._")
