"""A bound on the memory that a file can ask for, in proportion to its size."""

from sightcull.errors import FormatError
from sightcull.formats.resources import Resources

# Room for eight 4096x4096 textures of one colour, which take almost no bytes in a file.
BASE_BYTES = 512 * 2**20
# Photographs and Draco meshes unpack to some tens of times their size.
BYTES_PER_FILE_BYTE = 256


class Allowance:
    """Readers spend from this before each allocation whose size a number in the file decides."""

    def __init__(self, document_size: int, resources: Resources) -> None:
        self._document_size = document_size
        self._resources = resources
        self._spent = 0

    def spend(self, size: int, what: str, *, scratch: int = 0) -> None:
        """`size` bytes are kept. `scratch` bytes are freed again at once, so they must fit on their own."""
        self._spent += size
        needed = max(self._spent, scratch)
        read = self._document_size + self._resources.bytes_fetched
        limit = BASE_BYTES + BYTES_PER_FILE_BYTE * read
        if needed > limit:
            raise FormatError(
                f"{what} would take the unpacked size to {needed / 2**20:,.0f} MiB, "
                f"past the limit of {limit / 2**20:,.0f} MiB for {read:,} bytes of input"
            )
