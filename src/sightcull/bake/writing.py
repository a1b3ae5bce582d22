"""The error for a file that cannot be written. The command line's own files give the same."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sightcull.errors import BadValueError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadValueError(f"cannot write {path}: {error.strerror or error}") from error
