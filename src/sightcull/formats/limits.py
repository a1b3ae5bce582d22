"""How much one load may ask for."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from sightcull.errors import FormatError
from sightcull.geometry import checks

LimitName: TypeAlias = Literal["file_size", "download_size", "objects", "nodes", "nesting", "image_pixels"]


@dataclass(frozen=True, init=False)
class Limits:
    """What a file may ask for. Past any of these, loading stops with a `FormatError` that names it.

    `file_size` holds for each file, and `download_size` also for each from the web. `objects` is the JSON
    objects and arrays or the XML elements in one file, and `nesting` how deep they lie in one another.
    `nodes` is what one load adds to the scene, and `image_pixels` the width times the height of one image.
    A file may unpack to `unpacked_size` bytes of memory, plus `unpack_ratio` times the bytes that are read.

    Sizes are bytes, or text such as "20GB". Levels of detail keep to the limits of the load that found them.
    """

    file_size: int
    download_size: int
    objects: int
    nesting: int
    nodes: int
    image_pixels: int
    unpacked_size: int
    unpack_ratio: int

    def __init__(
        self,
        *,
        file_size: int | str = "16GB",
        download_size: int | str = "2GB",  # a reply need not tell its size, so this much may really arrive
        objects: int = 20_000_000,
        nesting: int = 200,
        nodes: int = 5_000_000,
        image_pixels: int = 32_768**2,
        unpacked_size: int | str = "512MiB",  # room to decode 8192x8192 pixels of one colour
        unpack_ratio: int = 256,  # photographs and Draco meshes unpack to some tens of times their size
    ) -> None:
        vars(self).update(
            file_size=checks.byte_size(file_size, "file_size"),
            download_size=checks.byte_size(download_size, "download_size"),
            objects=checks.integer(objects, "objects", low=1),
            nesting=checks.integer(nesting, "nesting", low=1),
            nodes=checks.integer(nodes, "nodes", low=1),
            image_pixels=checks.integer(image_pixels, "image_pixels", low=1),
            unpacked_size=checks.byte_size(unpacked_size, "unpacked_size"),
            unpack_ratio=checks.integer(unpack_ratio, "unpack_ratio", low=0),
        )


DEFAULT_LIMITS = Limits()


class LimitError(FormatError):
    """A reader that passes over a damaged part of a file does not pass over this."""


def check_limit(limits: Limits, name: LimitName, found: int, finding: str) -> None:
    """`finding` is a clause that gives the figure, such as "it has 12 nodes"."""
    if found > (limit := getattr(limits, name)):
        raise past_limit(name, finding, f"{limit:,}")


def past_limit(name: str, finding: str, limit: str) -> FormatError:
    return LimitError(
        f"{finding}, past the limit of {limit}; if you trust the file, "
        f"raise it with limits=sc.Limits({name}=...) or --limit {name}=..."
    )
