import pytest
from formats.svx.loopback import Server
from formats.svx.museum import Museum


@pytest.fixture
def svx(tmp_path):
    return Museum(tmp_path)


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as running:
        yield running
