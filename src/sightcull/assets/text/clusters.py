"""What Unicode says about characters: which belong together, which need shaping, where a line may end."""

import re
import unicodedata
from collections.abc import Sequence

# Pillow draws a cluster or a shaped word as one image, whose size this bounds.
LONGEST_UNIT = 32

# They take no room, but allow a break or have a direction.
ZERO_WIDTH = frozenset("\u200b\u200e\u200f\u061c")
# A line may end after these, and they may hang past its end.
SPACES = frozenset(" \t\u200b\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u205f\u3000")

_NEW_LINE = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
_CONTROLS = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u202a-\u202e\u2060-\u206f\ufeff]")
_SHAPING_HINTS = re.compile("[\u034f\u200c\u200d\ufe00-\ufe0f\U000e0000-\U000e01ef]")
_EXTENDERS = re.compile(
    "[\u200c\u200d"  # joiners
    "\u0e30-\u0e33\u0e45\u0eb0-\u0eb3"  # the Thai and Lao vowels that are written after their consonant
    "\u1160-\u11ff\uff9e\uff9f"  # Hangul vowels and finals, and half-width voicing marks
    "\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]"  # skin tones and tags
)
_LEADING_VOWELS = re.compile("[\u0e40-\u0e44\u0ec0-\u0ec4]")
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
# From Hebrew and Arabic to Sinhala, then Mongolian, presentation forms, and the rarer right-to-left scripts.
_WORD_SCRIPTS = re.compile(
    "[\u0590-\u0dff\u1800-\u18af\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001eeff]"
)
_HANGUL = re.compile("[\u1100-\u11ff\u3130-\u318f\uac00-\ud7ff]")
_VIRAMA = 9  # the combining class of the signs that stack two consonants
_HYPHENS = frozenset("-\u2010\u2013\u2014")
_GLUE = frozenset("\xa0\u2007\u202f")
# Beside closing punctuation: small kana, and the marks that lengthen or repeat a sound.
_NEVER_FIRST = frozenset("ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮヵヶー々ゝゞヽヾ")


def paragraphs(text: str) -> list[str]:
    """The text between line ends, without the control characters."""
    return [text] if text.isprintable() else [_CONTROLS.sub("", each) for each in _NEW_LINE.split(text)]


def clusters(paragraph: str, *, shaped: bool) -> Sequence[str]:
    """What a reader takes for single characters. Unless they will be `shaped`, marks are composed here."""
    if paragraph.isascii():
        return paragraph
    if not shaped:
        paragraph = unicodedata.normalize("NFC", _SHAPING_HINTS.sub("", paragraph))
    found: list[str] = []
    for character in paragraph:
        if found and not character.isascii() and _extends(found[-1], character):
            found[-1] += character
        else:
            found.append(character)
    return found


def _extends(cluster: str, character: str) -> bool:
    if len(cluster) >= LONGEST_UNIT or cluster == "\t" or cluster in ZERO_WIDTH:
        return False
    category = unicodedata.category(character)
    if category[0] == "M" or _EXTENDERS.match(character) or _FLAG.fullmatch(cluster + character):
        return True
    if category == "Lo":
        return unicodedata.combining(cluster[-1]) == _VIRAMA or _LEADING_VOWELS.fullmatch(cluster) is not None
    return category == "So" and cluster[-1] == "\u200d"


def is_shaped_by_word(unit: str) -> bool:
    """Whether the letters around it can change its form."""
    return unit[0].isalpha() and _WORD_SCRIPTS.match(unit) is not None


def may_break(before: str, after: str) -> bool:
    """Whether a line may end between two units."""
    if after in SPACES:
        return False
    if before in SPACES:
        return True
    last, first = before[-1], after[0]
    if last in _HYPHENS:
        return first.isalpha()
    if not (_is_ideographic(before[0]) or _is_ideographic(first)) or last in _GLUE or first in _GLUE:
        return False
    closes = first in _NEVER_FIRST or unicodedata.category(first) in ("Pe", "Pf", "Po", "Pd")
    return not closes and unicodedata.category(last) not in ("Ps", "Pi")


def _is_ideographic(character: str) -> bool:
    """Korean is as wide, but has spaces between its words."""
    return unicodedata.east_asian_width(character) in ("W", "F") and not _HANGUL.match(character)
