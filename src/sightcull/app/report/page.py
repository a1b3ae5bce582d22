"""Joining the report's files and figures into one page that needs nothing else."""

import base64
import hashlib
import html
import json
from collections.abc import Mapping
from importlib.resources import files
from string import Template
from typing import Any

from sightcull.formats.wording import one_line

# They become one module, in this order.
_SCRIPTS = "text.js", "charts.js", "map.js", "sections.js", "main.js"


def page(title: str, data: Mapping[str, Any]) -> str:
    """Text from files reaches the page as JSON alone, and the policy lets nothing but our own script run."""
    style, script = _read("report.css"), "\n".join(map(_read, _SCRIPTS))
    content = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return Template(_read("report.html")).substitute(
        title=html.escape(one_line(title)),
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}",
        style=style,
        script=script,
        data=content.replace("<", "\\u003c"),  # or a name could end the element that holds it
    )


def _read(name: str) -> str:
    return (files(__package__) / "web" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
