import select
import socket

import pytest
from formats.builder import Builder

from sightcull.errors import FormatError
from sightcull.formats.reading import read_document


@pytest.fixture
def shunned():
    """The address of a socket of the test's own, which nothing may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        assert not select.select([listener], [], [], 0)[0]


@pytest.fixture
def gltf(tmp_path):
    return Builder(tmp_path)


@pytest.fixture
def refused(gltf):
    """Asserts that a file (by default what `gltf` holds) is refused in one line with these words in it."""

    def check(*words, path=None, error=FormatError, **options):
        path = path or gltf.save()
        with pytest.raises(error) as caught:
            read_document(path, **options)
        start, _, cause = str(caught.value).partition(f"{path}: ")
        assert start == ""
        assert cause.isprintable()
        for word in words:
            assert word in cause

    return check
