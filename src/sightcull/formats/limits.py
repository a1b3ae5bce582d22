"""How much one load may ask for."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What a file may ask for. Past any of these, loading stops with a `FormatError` that names it."""
