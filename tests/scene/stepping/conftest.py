import pytest

import sightcull as sc


@pytest.fixture(params=[1, 3], ids=["one thread", "three threads"])
def scene(request):
    with sc.Scene(threads=request.param) as opened:
        yield opened
