"""What one file has asked for so far, held against the limits."""

from sightcull.assets.image import declared_size
from sightcull.formats.limits import check_limit, past_limit
from sightcull.formats.resources import Metered

# Of the bytes of pixels that are decoded and dropped again, this share counts. It stands for the time.
PASSING_SHARE = 1 / 16


class Allowance:
    """Readers spend from this before each allocation whose size a number in the file decides."""

    def __init__(self, document_size: int, resources: Metered) -> None:
        self.limits = resources.access.limits
        self._document_size = document_size
        self._resources = resources
        self._spent = 0
        self._nodes = 0

    def spend(self, size: int, what: str, *, scratch: int = 0) -> None:
        """`size` bytes are kept. `scratch` bytes are freed again at once, so they must fit on their own."""
        self._spent += size
        needed = max(self._spent, scratch)
        read = self._document_size + self._resources.bytes_fetched
        limit = self.limits.unpacked_size + self.limits.unpack_ratio * read
        if needed > limit:
            raise past_limit(
                "unpacked_size",
                f"{what} would take the unpacked size to {needed:,} bytes",
                f"{limit:,} for {read:,} bytes of input",
            )

    def credit(self, size: int) -> None:
        """For input that has not come through its resources."""
        self._document_size += size

    def add_nodes(self, count: int, what: str) -> None:
        self._nodes += count
        check_limit(self.limits, "nodes", self._nodes, f"{what} would make {self._nodes:,} nodes in all")

    def check_image(self, width: int, height: int) -> None:
        pixels = width * height
        check_limit(self.limits, "image_pixels", pixels, f"{width}x{height} pixels come to {pixels:,}")

    def image_size(self, encoded: bytes) -> tuple[int, int]:
        """The width and height of an image file, if there is room to decode it. Nothing is spent for good."""
        width, height = declared_size(encoded)
        self.check_image(width, height)
        # Pillow has a copy of its own on the way to an array.
        self.spend(0, f"{width}x{height} pixels", scratch=8 * width * height)
        return width, height
