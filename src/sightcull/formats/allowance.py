"""A bound on the memory that a file can ask for, in proportion to its size."""

import os

from sightcull.errors import FormatError
from sightcull.formats.resources import Metered
from sightcull.geometry import checks

# Room to decode an 8192x8192 texture of one colour, which takes almost no bytes in a file.
BASE_BYTES = 512 * 2**20
# Photographs and Draco meshes unpack to some tens of times their size.
BYTES_PER_FILE_BYTE = 256
_LIMIT_VARIABLE = "SIGHTCULL_UNPACK_LIMIT"


class Allowance:
    """Readers spend from this before each allocation whose size a number in the file decides."""

    def __init__(self, document_size: int, resources: Metered) -> None:
        self._document_size = document_size
        self._resources = resources
        self._spent = 0
        setting = os.environ.get(_LIMIT_VARIABLE, "").strip()
        self._granted = checks.byte_size(setting, _LIMIT_VARIABLE) if setting else 0

    def spend(self, size: int, what: str, *, scratch: int = 0) -> None:
        """`size` bytes are kept. `scratch` bytes are freed again at once, so they must fit on their own."""
        self._spent += size
        needed = max(self._spent, scratch)
        read = self._document_size + self._resources.bytes_fetched
        limit = max(BASE_BYTES + BYTES_PER_FILE_BYTE * read, self._granted)
        if needed > limit:
            raise FormatError(
                f"{what} would take the unpacked size to {needed / 2**20:,.0f} MiB, "
                f"past the limit of {limit / 2**20:,.0f} MiB for {read:,} bytes of input; "
                f"if you trust the file, raise it with the environment variable {_LIMIT_VARIABLE}, "
                'a size such as "8GiB"'
            )
