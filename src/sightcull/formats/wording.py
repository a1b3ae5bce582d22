"""Messages about a file, which stay short and on one line whatever text the file holds."""

_LONGEST_QUOTE = 200
# Python calls these unprintable, but they are ordinary in Japanese and Persian names.
_HARMLESS = "\u00a0\u3000\u200c\u200d"


def one_line(text: str) -> str:
    """`text` with line breaks and terminal control codes written as escapes."""
    return "".join(
        letter if letter.isprintable() or letter in _HARMLESS else ascii(letter)[1:-1] for letter in text
    )


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


class Warnings:
    """One line for each kind of fault, however many places have it."""

    def __init__(self) -> None:
        self._places: dict[str, dict[str, None]] = {}

    def add(self, place: str, fault: str) -> None:
        self._places.setdefault(fault, {})[place] = None

    def lines(self) -> list[str]:
        lines = []
        for fault, (first, *others) in self._places.items():
            more = f" and {len(others)} more" if others else ""
            lines.append(one_line(f"{first}{more}: {fault}"))
        return lines
