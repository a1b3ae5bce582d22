"""One file while it is being read: what every part of the reader shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sightcull.errors import FormatError
from sightcull.formats.allowance import Allowance
from sightcull.formats.gltf.schema import Gltf
from sightcull.formats.resources import Resources, decode_data_uri, is_data_uri, quoted_path
from sightcull.formats.wording import Warnings

T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    gltf: Gltf
    embedded: Mapping[int, memoryview]  # the bytes of buffers that have no uri
    resources: Resources
    allowance: Allowance
    warnings: Warnings
    as_level: bool = False  # the file is one level of detail, and its images stay packed

    def fetch(self, uri: str, place: str) -> bytes:
        try:
            return decode_data_uri(uri) if is_data_uri(uri) else self.resources.fetch(uri)
        except FormatError as error:
            raise type(error)(f"{with_file_name(place, uri)}: {error}") from error.__cause__


def with_file_name(place: str, uri: str | None) -> str:
    """A place in the JSON, with the name of the other file if it refers to one."""
    return place if uri is None or is_data_uri(uri) else f"{place} ({quoted_path(uri)})"


def look_up(items: Sequence[T], name: str, index: int, referrer: str) -> T:
    """`items[index]`, where `name` is that list's key in the JSON and `referrer` the place of the index."""
    if index >= len(items):
        raise FormatError(f"{referrer}: {name}[{index}] does not exist; the file has {len(items)}")
    return items[index]
