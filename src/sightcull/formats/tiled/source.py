"""One load while it runs: what every part of the reader shares, and where in which file it stands."""

import posixpath
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from sightcull.assets.texture import Sampling, Texture
from sightcull.errors import FormatError, MissingFileError
from sightcull.formats.allowance import Allowance
from sightcull.formats.images import decoded_texture
from sightcull.formats.resources import Resources, decode_data_uri, is_data_uri, quoted_path, refuse_address
from sightcull.formats.tiled import schema
from sightcull.formats.tiled.parsing import parse
from sightcull.formats.web_addresses import is_web, joined
from sightcull.formats.wording import Warnings, quoted

T = TypeVar("T")

_UNBLURRED = Sampling("nearest", "nearest", None, "repeat", "repeat")


class Source:
    def __init__(self, folder: Path | str, resources: Resources, allowance: Allowance) -> None:
        self.folder = folder  # or the map's URL; only for the values of properties that name files
        self.resources = resources
        self.allowance = allowance
        self.warnings = Warnings()
        self.missing: dict[str, None] = {}  # warnings that are never merged, as each names two files
        self.known: dict[Hashable, Any] = {}  # what is made once and shared


class Place(NamedTuple):
    """A part of a file. In a `with`, it puts its name before the message of any `FormatError`."""

    source: Source
    folder: str  # of the file, from the folder of the first
    above: str = ""
    name: str = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, FormatError) and self.name:
            raise type(error)(f"{self.name}: {error}") from error.__cause__

    @property
    def whole_name(self) -> str:
        return f"{self.above}: {self.name}" if self.above else self.name

    def at(self, name: str) -> "Place":
        return Place(self.source, self.folder, self.whole_name, name)

    def at_part(self, kind: str, raw: schema.Raw) -> "Place":
        """A layer, object or the like, before it is checked, by its name or else its id."""
        name, number = raw.get("name"), raw.get("id")
        if isinstance(name, str) and name:
            return self.at(f"{kind} {quoted(name)}")
        return self.at(f"{kind} {number}" if isinstance(number, int) and abs(number) < 2**32 else kind)

    def warn(self, fault: str) -> None:
        self.source.warnings.add(self.whole_name or "the map", fault)

    def spend(self, size: int, what: str, *, scratch: int = 0) -> None:
        self.source.allowance.spend(size, what, scratch=scratch)

    def path_to(self, name: str) -> str:
        """From the folder of the first file. As in Tiled, ".." undoes a name without looking at the disk."""
        return posixpath.normpath(posixpath.join(self.folder, name.replace("\\", "/")))

    def file(self, name: str) -> Path | str:
        """The value of a property that names a file. A map from the web gives URLs, never local paths."""
        if isinstance(folder := self.source.folder, Path):
            return name if "://" in name else folder / self.path_to(name)
        return name if is_web(name) else joined(folder, self._uri(name).replace(":", "%3A"))

    def fetch(self, name: str) -> bytes:
        return self.source.resources.fetch(self._uri(name))

    def read(self, kind: str, name: str, make: Callable[[schema.Raw, "Place"], T]) -> T:
        """What `make` makes of another file, which must be of this kind. It is made once for the load."""
        folder, known = posixpath.dirname(self.path_to(name)), self.source.known
        with self.at(f"{kind} {quoted_path(name)}")._replace(folder=folder) as place:
            key = kind, self._identity(name)
            if key not in known:
                parsed = parse(self.fetch(name), self.source.allowance.limits, place.warn)
                if parsed.kind != kind:
                    raise FormatError(f"it is a {parsed.kind}, not a {kind}")
                known[key] = make(parsed.tree, place)
            made: T = known[key]
            return made

    def texture(self, owner: schema.Pictured) -> Texture:
        """The owner's image with its colour key. Each is decoded once."""
        name, known, embedded = owner.image, self.source.known, is_data_uri(owner.image)
        with self.at("the embedded image" if embedded else f"image {quoted_path(name)}") as place:
            color = schema.color(owner.transparentcolor, "the transparent colour")
            key = "image", name if embedded else self._identity(name), color
            if key not in known:
                encoded = decode_data_uri(name) if embedded else self.fetch(name)
                known[key] = place._decoded(encoded, color)
            texture: Texture = known[key]
            return texture

    def _uri(self, name: str) -> str:
        """Tiled writes plain paths, in which "%20" is no space."""
        return self.path_to(name).replace("%", "%25").replace("#", "%23").replace("?", "%3F")

    def _identity(self, name: str) -> Hashable:
        key = "name", self.folder, name  # thousands of objects may ask for one template
        if key not in self.source.known:
            try:
                self.source.known[key] = self.source.resources.identity(self._uri(name))
            except MissingFileError:
                refuse_address(name)  # which the folder before it has hidden
                raise
        identity: Hashable = self.source.known[key]
        return identity

    def _decoded(self, encoded: bytes, color: tuple[float, ...] | None) -> Texture:
        texture = decoded_texture(encoded, self.source.allowance)
        if color is not None:
            pixels = texture.pixels.copy()
            key = np.array([round(255 * channel) for channel in color[:3]] + [255], np.uint8)
            pixels[pixels.view(np.uint32)[..., 0] == key.view(np.uint32)] = 0
            del texture  # before the next copy is made
            texture = Texture(pixels)
        return texture._sampled(_UNBLURRED)
